"""Backing the open project up now and then, out of the user's way."""

from PySide6.QtCore import QObject, QTimer

from annotool.gui.jobs import Runner
from annotool.gui.workspace import Workspace
from annotool.model.errors import AnnotoolError

_FIRST_MS = 20_000
_EVERY_MS = 10 * 60_000


class RoutineBackups(QObject):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._workspace = workspace
        self._warned = False
        self._runner = Runner(self)
        self.timer = QTimer(self)
        self.timer.timeout.connect(self._back_up)
        self.timer.start(_FIRST_MS)

    def _back_up(self) -> None:
        self.timer.setInterval(_EVERY_MS)
        self._workspace.operations.read_later(
            self._runner, lambda project, _: project.safety.routine(), lambda _: None, self._warn
        )

    def _warn(self, error: AnnotoolError) -> None:
        if not self._warned:
            self._warned = True
            self._workspace.toast(f"No automatic backup was made: {error}")
