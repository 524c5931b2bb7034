"""What happens to an error that nobody caught: the user is told, and the app goes on."""

import platform
import sys
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QTimer, qVersion
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from annotool import __version__
from annotool.files import home_folder
from annotool.gui.language import tr, translated
from annotool.gui.widgets import Button, toast
from annotool.gui.widgets.dialogs import Message
from annotool.model.errors import AnnotoolError, InputError, OutputError, ProjectError
from annotool.model.messages import translatable

_TITLES: dict[type[BaseException], str] = {
    InputError: translatable("That did not work"),
    OutputError: translatable("The file was not written"),
    ProjectError: translatable("The project cannot be used"),
}
_MAX_LOG_BYTES = 1_000_000


def log_path() -> Path:
    return home_folder() / "errors.log"


class ErrorReporter:
    """Stands in for `sys.excepthook`, which Qt calls for whatever a slot or an event raises."""

    def __init__(self) -> None:
        self._bugs_seen: set[str] = set()
        self._showing = False

    def __call__(
        self, kind: type[BaseException], error: BaseException, trace: TracebackType | None
    ) -> None:
        if isinstance(error, AnnotoolError):
            title = _TITLES.get(kind, _TITLES[InputError])
            self._show(lambda parent: Message(parent, tr(title), translated(error)))
            return
        details = _logged(error)
        # A bug in painting comes again with every frame, and no dialog can open in the midst of it.
        place = "".join(traceback.format_tb(trace)[-1:])
        if place not in self._bugs_seen:
            self._bugs_seen.add(place)
            QTimer.singleShot(0, lambda: self._show(lambda parent: _BugReport(parent, details)))
        elif window := QApplication.activeWindow():
            text = tr("The same fault came up again. Help has the error log.")
            QTimer.singleShot(0, window, lambda: toast(window, text))

    def _show(self, dialog: Callable[[QWidget | None], Message]) -> None:
        if self._showing:
            return
        self._showing = True
        try:
            dialog(QApplication.activeModalWidget() or QApplication.activeWindow()).ask()
        finally:
            self._showing = False


class _BugReport(Message):
    def __init__(self, parent: QWidget | None, details: str) -> None:
        self._details = QPlainTextEdit(details, readOnly=True)
        self._details.setAccessibleName(tr("Details"))
        super().__init__(
            parent,
            tr("Something went wrong in annotool"),
            tr(
                "This is a fault of the program, not of your data. What was saved is safe, and you "
                "can go on working. The details are also in {path}.",
                path=log_path(),
            ),
            self._details,
        )
        self.buttons.insertWidget(0, Button(tr("Copy details"), self._copy, icon="copy"))
        self.resize(680, 440)

    def _copy(self) -> None:
        QApplication.clipboard().setText(self._details.toPlainText())
        toast(self, tr("Copied"))


def _logged(error: BaseException) -> str:
    details = (
        f"annotool {__version__}, Python {platform.python_version()}, Qt {qVersion()}, "
        f"{sys.platform}, {time.strftime('%Y-%m-%d %H:%M:%S')}\n"
        + "".join(traceback.format_exception(error))
    )
    path = log_path()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists() and path.stat().st_size > _MAX_LOG_BYTES:
            path.replace(path.with_suffix(".old.log"))
        with path.open("a", encoding="utf-8", errors="backslashreplace") as log:
            log.write(details + "\n")
    return details
