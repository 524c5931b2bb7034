import pytest
from PySide6.QtWidgets import QWidget

from annotool.gui.editors import editor_for
from annotool.gui.widgets import STRETCH, column
from annotool.model.items import Item
from tests.gui.driving import settle


@pytest.fixture
def open_editor(qtbot, user):
    """An editor in an active window. `editor.signals` lists what it has emitted."""

    def open_editor(task, text="Ann met Bob", value=None, **fields):
        window, editor = QWidget(), editor_for(task)
        qtbot.addWidget(window)
        window.setLayout(column(editor, STRETCH))
        window.resize(700, 500)
        editor.owner, editor.signals = window, []
        for name in ("changed", "finished", "lacking"):
            getattr(editor, name).connect(lambda *_, name=name: editor.signals.append(name))
        editor.show_item(Item(0, "a", text, fields), value)
        with qtbot.waitActive(window):
            window.show()
            window.activateWindow()
        editor.setFocus()
        settle()
        return editor

    return open_editor
