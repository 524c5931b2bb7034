"""Starting the desktop app. The order of the imports here is what keeps the launch short."""

from __future__ import annotations

import builtins
import gc
import signal
import sys
from contextlib import suppress
from typing import TYPE_CHECKING

from annotool.gui.display import why_no_window
from annotool.gui.wording import WINDOW
from annotool.model.errors import AnnotoolError
from annotool.model.messages import using_vocabulary

if TYPE_CHECKING:
    from concurrent.futures import Future

    from annotool.workflow.desk import Desk

_SECONDS_TO_STOP = 5


def run(location: str | None = None) -> None:
    """Show the window until it is closed, on the project or data file at `location`."""
    # Start-up makes many objects and no garbage.
    gc.disable()
    try:
        desk = None
        if location:
            from annotool.gui.resuming import resume_desk

            desk = resume_desk(location)
        _load_qt()
        if obstacle := why_no_window():
            raise AnnotoolError(
                f"No window can open. {obstacle} Every step is also a command: see annotool --help."
            )
        with using_vocabulary(WINDOW):
            _show_window(location, desk)
    finally:
        gc.enable()


def _load_qt() -> None:
    """PySide would read the source of every later import, for `__feature__`s that we do not use."""
    plain_import = builtins.__import__
    # `why_no_window` explains this failure.
    with suppress(ImportError):
        import PySide6.QtCore  # noqa: F401
    builtins.__import__ = plain_import


def _show_window(location: str | None, desk: Future[Desk] | None) -> None:
    from PySide6.QtCore import QTimer
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    from annotool.gui import jobs, settings
    from annotool.gui.errors import ErrorReporter
    from annotool.gui.theme import APP_ICON, theme
    from annotool.gui.window import MainWindow

    application = QApplication.instance() or QApplication(["annotool", "-style", "Fusion"])
    QApplication.setDesktopFileName("annotool")
    QApplication.setWindowIcon(QIcon(str(APP_ICON)))
    theme().apply(settings.recall("theme"), settings.recall("zoom"))
    # Every answer is on disk already, so Ctrl-C may simply end the process.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.excepthook = ErrorReporter()
    window = MainWindow()

    def start() -> None:
        # Left out of later collections, which would otherwise cost a frame or two each.
        gc.freeze()
        try:
            window.start(location)
            if window.view:
                window.view.workspace.resumed_desk = desk
        finally:
            gc.enable()

    QTimer.singleShot(0, start)
    application.exec()
    jobs.stop_all(_SECONDS_TO_STOP)
