"""Long work during which the window must not be used, such as an import."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QDialog, QWidget

from annotool.gui.jobs import Failed, Runner
from annotool.gui.theme import MARGIN, PADDING, theme
from annotool.gui.widgets.layout import column
from annotool.gui.widgets.progress import PATIENCE_MS, ProgressStrip
from annotool.gui.widgets.text import Text
from annotool.model.progress import Progress

T = TypeVar("T")

_INPUT = {
    QEvent.Type.KeyPress,
    QEvent.Type.ShortcutOverride,
    QEvent.Type.MouseButtonPress,
    QEvent.Type.MouseButtonDblClick,
    QEvent.Type.Drop,
}


def wait_for(
    parent: QWidget,
    title: str,
    work: Callable[[Progress], T],
    done: Callable[[T], object],
    failed: Failed | None = None,
) -> None:
    """Start `work` and return at once. The user can only watch it, or stop it."""
    _Waiting(parent, title).runner.start(work, done, failed)


class _Waiting(QDialog):
    """Shows only if the work takes a while. Until then it swallows input, so that a double click
    cannot start the work twice."""

    def __init__(self, parent: QWidget, title: str) -> None:
        super().__init__(parent.window())
        self.runner = Runner(self)
        self._behind = parent.window().windowHandle()
        self.setWindowTitle(title)
        self.setWindowModality(Qt.WindowModality.ApplicationModal)
        self.setMinimumWidth(theme().scaled(480))
        strip = ProgressStrip(self.runner)
        self.setLayout(column(Text(title, "heading"), strip, gap=PADDING, margin=MARGIN))
        strip.show()
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._patience.timeout.connect(self._appear)
        self.runner.busy_changed.connect(self._follow)

    def _follow(self, busy: bool) -> None:
        self._swallow_input(busy)
        if busy:
            self._patience.start()
        else:
            self._patience.stop()
            had_keys = self.isActiveWindow()
            self.hide()
            if had_keys and self._behind:
                # Not every window system hands the keyboard back by itself.
                self._behind.requestActivate()
            self.deleteLater()

    def _appear(self) -> None:
        self._swallow_input(False)
        self.show()

    def _swallow_input(self, swallow: bool) -> None:
        if self._behind:
            (self._behind.installEventFilter if swallow else self._behind.removeEventFilter)(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _INPUT:
            event.accept()
            return True
        return False

    def reject(self) -> None:
        self.runner.cancel()
