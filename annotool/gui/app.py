"""Starting the desktop app."""

import signal
import sys

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from annotool import Project
from annotool.gui import jobs
from annotool.gui.errors import ErrorReporter
from annotool.gui.theme import theme
from annotool.gui.theme.current import IMAGES
from annotool.gui.window import MainWindow


def run(location: str | None = None) -> int:
    application = QApplication(["annotool"])
    application.setWindowIcon(QIcon(str(IMAGES / "annotool.svg")))
    theme().apply()
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.excepthook = ErrorReporter()
    window = MainWindow()
    window.show()
    if location:
        window.show_project(Project.open(location))
    status = application.exec()
    jobs.stop_all(5)
    return status
