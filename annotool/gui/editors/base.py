"""What every editor does."""

from typing import ClassVar

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from annotool.gui.editors.keys import ENTER, drop_unflagged_repeats
from annotool.model.items import Item
from annotool.model.task import Task
from annotool.model.values import Span, Value

# Keys, and what they do.
KeyHelp = list[tuple[str, str]]


class Editor(QWidget):
    """Makes one task's value for one item. Keys that it has no use for go on to its parent.

    Only the user's actions emit signals: `changed` for each edit, then `finished` when they are
    done with the value, or `lacking` with what to do when they ask to finish too soon.
    """

    changed = Signal()
    finished = Signal()
    lacking = Signal(str)

    # The editor draws the item's text itself.
    shows_text: ClassVar[bool] = False
    # One key makes the whole value, so there is never work in progress.
    instant: bool = False
    # The value is being typed, so its changes come letter by letter.
    typed: bool = False

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.task = task
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(task.name)

    def show_item(self, item: Item, value: Value | None = None) -> None:
        self.set_value(value)

    def set_value(self, value: Value | None) -> None:
        raise NotImplementedError

    def value(self) -> Value | None:
        """A valid, canonical value, or None while there is no answer yet."""
        raise NotImplementedError

    def draft(self) -> Value | None:
        """What to keep for later: the value or, where the kind has such, an unfinished one."""
        return self.value()

    def point_at(self, span: Span) -> None:
        """Bring these characters of the text into view, ready to be changed."""

    def keys(self) -> KeyHelp:
        raise NotImplementedError

    def advice(self) -> str:
        """What to do to give an answer."""
        raise NotImplementedError

    def use_key(self, event: QKeyEvent) -> bool:
        """Act on a key, and say whether it was one of this editor's."""
        return False

    def finish(self) -> None:
        if self.value() is None:
            self.lacking.emit(self.advice())
        else:
            self.finished.emit()

    def showEvent(self, event: QShowEvent) -> None:
        drop_unflagged_repeats(self.window().windowHandle())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.use_key(event):
            event.accept()
        elif event.key() not in ENTER:
            event.ignore()
        elif not event.isAutoRepeat():
            self.finish()
