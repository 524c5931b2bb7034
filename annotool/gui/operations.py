"""The two doors from the window to the project: reads, and writes that say what they changed.

An `AnnotoolError` that nobody catches ends the click or key press that caused it, and is shown
in a dialog. Catch it only to show it some better way.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import Flag, auto
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from annotool.gui.jobs import Failed, Runner
from annotool.gui.widgets.waiting import wait_for
from annotool.model.progress import Progress

if TYPE_CHECKING:
    from annotool.workflow.project import Project

T = TypeVar("T")


class Change(Flag):
    NOTHING = 0
    ITEMS = auto()
    ANSWERS = auto()
    # Tasks with their labels and guidelines.
    TASKS = auto()
    # Annotators and assignments.
    TEAM = auto()
    # Decisions, the gray zone and gold versions.
    GOLD = auto()
    RUNS = auto()
    SAMPLES = auto()
    ALL = ITEMS | ANSWERS | TASKS | TEAM | GOLD | RUNS | SAMPLES


class Operations(QObject):
    changed = Signal(Change)

    def __init__(self, project: Project, window: QWidget) -> None:
        super().__init__(window)
        self._project = project
        self._window = window

    def read(self, work: Callable[[Project], T]) -> T:
        """For what takes a few milliseconds on a project of any size."""
        return work(self._project)

    def write(self, work: Callable[[Project], T], changes: Change) -> T:
        """Likewise quick. It is on disk when this returns."""
        result = work(self._project)
        self.changed.emit(changes)
        return result

    def read_later(
        self,
        runner: Runner,
        work: Callable[[Project, Progress], T],
        done: Callable[[T], object],
        failed: Failed | None = None,
    ) -> None:
        """Read off the UI thread, in place of whatever `runner` was doing."""
        runner.start(lambda progress: work(self._project, progress), done, failed)

    def write_later(
        self,
        title: str,
        work: Callable[[Project, Progress], T],
        changes: Change,
        done: Callable[[T], object] | None = None,
        failed: Failed | None = None,
    ) -> None:
        """Write off the UI thread, behind a progress dialog. Writing a file changes NOTHING."""

        def finish(result: T) -> None:
            self.changed.emit(changes)
            if done:
                done(result)

        wait_for(
            QApplication.activeModalWidget() or self._window,
            title,
            lambda progress: work(self._project, progress),
            finish,
            failed,
        )
