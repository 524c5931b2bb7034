"""Starting the desktop app. The order of the imports here is what keeps the launch short."""

from __future__ import annotations

import signal
import sys
from pathlib import Path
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
    desk = None
    if location:
        from annotool.gui.resuming import resume_desk

        desk = resume_desk(location)
    if obstacle := why_no_window():
        raise AnnotoolError(
            "no_window",
            "No window can open. {obstacle} Every step is also a command: see annotool --help.",
            obstacle=obstacle,
        )
    with using_vocabulary(WINDOW):
        _show_window(location, desk)


def _show_window(location: str | None, desk: Future[Desk] | None) -> None:
    from PySide6.QtCore import Qt, QTimer
    from PySide6.QtGui import QIcon
    from PySide6.QtWidgets import QApplication

    from annotool.gui import jobs, settings
    from annotool.gui.desktop import Application, register_file_type
    from annotool.gui.errors import ErrorReporter
    from annotool.gui.language import set_language
    from annotool.gui.theme import APP_ICON, theme
    from annotool.gui.window import MainWindow

    application = QApplication.instance() or Application(["annotool", "-style", "Fusion"])
    QApplication.setDesktopFileName("annotool")
    QApplication.setWindowIcon(QIcon(str(APP_ICON)))
    set_language(settings.recall("language"))
    theme().apply(settings.recall("theme"), settings.recall("zoom"))
    # Every answer is on disk already, so Ctrl-C may simply end the process.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.excepthook = ErrorReporter()
    window = MainWindow()

    def start() -> None:
        window.start(location)
        if window.view:
            window.view.workspace.resumed_desk = desk
        if getattr(sys, "frozen", False):
            register_file_type(Path(sys.executable).with_stem("annotool-app"))

    if isinstance(application, Application):
        # Queued, so that a file which started the app opens after the window has appeared.
        application.file_opened.connect(window.opener.open, Qt.ConnectionType.QueuedConnection)
    QTimer.singleShot(0, start)
    application.exec()
    jobs.stop_all(_SECONDS_TO_STOP)
