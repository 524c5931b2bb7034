"""Showing how far a background job has got, with a way to stop it."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from annotool.gui.jobs import Failed, Runner
from annotool.gui.language import tr
from annotool.gui.theme import MARGIN, PADDING, theme
from annotool.gui.widgets.buttons import Button
from annotool.gui.widgets.layout import column, row
from annotool.gui.widgets.text import ElidedText, Text
from annotool.model.messages import translatable
from annotool.model.progress import Progress

# Work that ends sooner shows nothing, rather than a flicker.
SHOW_AFTER_MS = 250

_STEPS = 1000

T = TypeVar("T")

_INPUT = {
    QEvent.Type.KeyPress,
    QEvent.Type.ShortcutOverride,
    QEvent.Type.MouseButtonPress,
    QEvent.Type.MouseButtonDblClick,
    QEvent.Type.Drop,
}


class ProgressStrip(QWidget):
    """Shows itself while `runner` is busy."""

    def __init__(self, runner: Runner, *, cancellable: bool = True) -> None:
        super().__init__()
        self._stage = ElidedText(tr("Working") + "…", "muted")
        self._bar = QProgressBar()
        self._bar.setAccessibleName(tr("Progress"))
        self._bar.setFixedWidth(theme().scaled(160))
        stop = [Button(tr("Stop"), runner.cancel, role="quiet")] if cancellable else []
        self.setLayout(row((self._stage, 1), self._bar, *stop))
        self._delay = QTimer(self, singleShot=True, interval=SHOW_AFTER_MS)
        self._delay.timeout.connect(self.show)
        runner.busy_changed.connect(self._follow)
        runner.progressed.connect(self._show_progress)
        self.hide()

    def _follow(self, busy: bool) -> None:
        if busy:
            self._show_progress(translatable("Working"), 0, 0)
            self._delay.start()
        else:
            self._delay.stop()
            self.hide()

    def _show_progress(self, stage: str, done: int, total: int) -> None:
        self._stage.setText(f"{tr(stage)}…")
        self._bar.setRange(0, _STEPS if total else 0)
        self._bar.setValue(_STEPS * done // total if total else 0)


def wait_for(
    parent: QWidget,
    title: str,
    work: Callable[[Progress], T],
    done: Callable[[T], object],
    failed: Failed | None = None,
) -> None:
    """Start `work` and return at once. The user can only watch it, or stop it."""
    _ProgressDialog(parent, title).runner.start(work, done, failed)


class _ProgressDialog(QDialog):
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
        self._delay = QTimer(self, singleShot=True, interval=SHOW_AFTER_MS)
        self._delay.timeout.connect(self._appear)
        self.runner.busy_changed.connect(self._follow)

    def _follow(self, busy: bool) -> None:
        self._swallow_input(busy)
        if busy:
            self._delay.start()
        else:
            self._delay.stop()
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
