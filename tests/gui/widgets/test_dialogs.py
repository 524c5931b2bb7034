from pathlib import Path

import pytest
from PySide6.QtWidgets import QApplication

from annotool.gui.widgets import Dialog, Text, choose_save_file
from tests.gui.driving import named
from tests.gui.hands import press


@pytest.mark.parametrize(("focus", "goes_ahead"), [(None, True), ("Cancel", False)])
def test_enter_does_what_the_focused_button_says(qtbot, user, focus, goes_ahead):
    done = []
    dialog = Dialog(None, "Go on?", Text("Well?"), action="Go", on_accept=lambda: done.append(1))
    qtbot.addWidget(dialog)
    with qtbot.waitActive(dialog):
        dialog.show()
    if focus:
        named(dialog, focus).setFocus()
    assert QApplication.focusWidget().text() == (focus or "Go")
    press("Return")
    assert (bool(done), dialog.isVisible()) == (goes_ahead, False)


def test_a_file_is_offered_beside_the_project_under_a_name_that_every_system_takes(
    project, open_window, user
):
    window = open_window()
    window.opener.open(project.location)
    user.getSaveFileName = lambda parent, title, start, kinds: (start, "")
    path = choose_save_file(window, "Save", "<a>/b: 9 items?.html")
    assert path == Path(project.location).with_name("-a-b- 9 items-.html")
    window.close()
