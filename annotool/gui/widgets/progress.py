"""Showing how far a background job has got, with a way to stop it."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from annotool.gui.jobs import Runner
from annotool.gui.theme import theme
from annotool.gui.widgets.buttons import Button
from annotool.gui.widgets.layout import row
from annotool.gui.widgets.text import ElidedText

# Work that ends sooner shows nothing, rather than a flicker.
PATIENCE_MS = 250

_STEPS = 1000


class ProgressStrip(QWidget):
    """Shows itself while `runner` is busy."""

    def __init__(self, runner: Runner, *, cancellable: bool = True) -> None:
        super().__init__()
        self._stage = ElidedText("Working…", "muted")
        self._bar = QProgressBar()
        self._bar.setAccessibleName("Progress")
        self._bar.setFixedWidth(theme().scaled(160))
        stop = [Button("Stop", runner.cancel, role="quiet")] if cancellable else []
        self.setLayout(row((self._stage, 1), self._bar, *stop))
        self._patience = QTimer(self, singleShot=True, interval=PATIENCE_MS)
        self._patience.timeout.connect(self.show)
        runner.busy_changed.connect(self._follow)
        runner.progressed.connect(self._show_progress)
        self.hide()

    def _follow(self, busy: bool) -> None:
        if busy:
            self._show_progress("Working", 0, 0)
            self._patience.start()
        else:
            self._patience.stop()
            self.hide()

    def _show_progress(self, stage: str, done: int, total: int) -> None:
        self._stage.setText(f"{stage}…")
        self._bar.setRange(0, _STEPS if total else 0)
        self._bar.setValue(_STEPS * done // total if total else 0)
