"""What happens to an error that nobody caught: the user is told, and the app goes on."""

import platform
import sys
import time
import traceback
from contextlib import suppress
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import qVersion
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from annotool import __version__
from annotool.gui.widgets import Button, tell, toast
from annotool.gui.widgets.dialogs import Message
from annotool.model.errors import AnnotoolError, InputError, OutputError, ProjectError
from annotool.workflow.home import home_folder

_TITLES = {
    InputError: "That did not work",
    OutputError: "The file was not written",
    ProjectError: "The project cannot be used",
}
_MOST_LOG_BYTES = 1_000_000


def log_path() -> Path:
    return home_folder() / "errors.log"


class ErrorReporter:
    """Stands in for `sys.excepthook`, which Qt calls for whatever a slot or an event raises."""

    def __init__(self) -> None:
        self._showing = False

    def __call__(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        details = "" if isinstance(error, AnnotoolError) else _logged(error)
        # An error in painting comes again with every frame.
        if self._showing:
            return
        self._showing = True
        parent = QApplication.activeModalWidget() or QApplication.activeWindow()
        try:
            if details:
                _BugReport(parent, details).ask()
            else:
                tell(parent, _TITLES.get(kind, _TITLES[InputError]), str(error))
        finally:
            self._showing = False


class _BugReport(Message):
    def __init__(self, parent: QWidget | None, details: str) -> None:
        self._details = QPlainTextEdit(details, readOnly=True)
        self._details.setAccessibleName("Details")
        super().__init__(
            parent,
            "Something went wrong in annotool",
            "This is a fault of the program, not of your data. What was saved is safe, and you "
            f"can go on working. The details are also in {log_path()}.",
            self._details,
        )
        self.buttons.insertWidget(0, Button("Copy details", self._copy, icon="copy"))
        self.resize(680, 440)

    def _copy(self) -> None:
        QApplication.clipboard().setText(self._details.toPlainText())
        toast(self, "Copied")


def _logged(error: BaseException) -> str:
    details = (
        f"annotool {__version__}, Python {platform.python_version()}, Qt {qVersion()}, "
        f"{sys.platform}, {time.strftime('%Y-%m-%d %H:%M:%S')}\n"
        + "".join(traceback.format_exception(error))
    )
    path = log_path()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size > _MOST_LOG_BYTES:
            path.replace(path.with_suffix(".old.log"))
        with path.open("a", encoding="utf-8", errors="backslashreplace") as log:
            log.write(details + "\n")
    return details
