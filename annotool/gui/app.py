"""Starting the desktop app."""

import gc
import signal
import sys

from PySide6.QtCore import QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from annotool.gui import jobs, settings
from annotool.gui.errors import ErrorReporter
from annotool.gui.theme import APP_ICON, theme
from annotool.gui.window import MainWindow

_SECONDS_TO_STOP = 5
# After each call into Qt or SQLite, the UI thread waits this long for a busy job to yield.
_THREAD_TURN_SECONDS = 0.0002


def run(location: str | None = None) -> None:
    """Show the window until it is closed, on the project or data file at `location`."""
    # Start-up makes many objects and no garbage. Frozen, they also never slow a later collection.
    gc.disable()
    application = QApplication.instance() or QApplication(["annotool"])
    QApplication.setDesktopFileName("annotool")
    QApplication.setWindowIcon(QIcon(str(APP_ICON)))
    theme().apply(settings.recall("theme"), settings.recall("zoom"))
    # Every answer is on disk already, so Ctrl-C may simply end the process.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.setswitchinterval(_THREAD_TURN_SECONDS)
    sys.excepthook = ErrorReporter()
    window = MainWindow()
    QTimer.singleShot(0, lambda: _start(window, location))
    application.exec()
    jobs.stop_all(_SECONDS_TO_STOP)


def _start(window: MainWindow, location: str | None) -> None:
    try:
        if location:
            window.opener.open_anything([location])
    finally:
        if window.view is None:
            window.show_welcome()
        window.show()
        gc.freeze()
        gc.enable()
