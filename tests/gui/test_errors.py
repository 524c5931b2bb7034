import sys

from PySide6.QtWidgets import QApplication

from annotool.gui.errors import ErrorReporter, log_path
from annotool.gui.widgets import Button
from tests.gui.driving import click


def test_a_bug_is_logged_and_shown_and_the_window_goes_on(project, open_window, user, monkeypatch):
    def copy_and_close(dialog):
        click(dialog, "Copy details")
        dialog.accept()

    window = open_window(project)
    window.view.page.toolbar.addWidget(button := Button("Divide", lambda: 1 / 0))
    button.show()
    user.does(copy_and_close)
    with monkeypatch.context() as patch:
        patch.setattr(sys, "excepthook", ErrorReporter())
        click(window, "Divide")
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    assert QApplication.clipboard().text() in log_path().read_text(encoding="utf-8")
    click(window, "Set-up")
    assert window.view.page.title == "Set-up"
