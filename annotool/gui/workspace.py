"""What the pages of one open project share."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from enum import Flag, auto
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from annotool.gui import settings
from annotool.gui.jobs import Failed, Runner, worker
from annotool.gui.language import tr
from annotool.gui.media.loading import MediaLoader
from annotool.gui.widgets import confirm, tell, toast
from annotool.gui.widgets.progress import wait_for
from annotool.model.errors import is_server_url
from annotool.model.messages import Notice
from annotool.model.progress import Progress
from annotool.model.task import Task

if TYPE_CHECKING:
    from annotool.workflow.desk import Desk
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
    """How the window reaches the project: by reads, and by writes that say what they changed.

    An `AnnotoolError` that nobody catches ends the click or key press that caused it, and is shown
    in a dialog. Catch it only to show it some better way.
    """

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

    def in_worker(self, work: Callable[..., T]) -> Callable[[Progress], T]:
        """`work(project, progress=...)` as work for the worker, which opens the project anew.

        `work` and its outcome must pickle: use a function from outside `gui`, or a `partial`.
        """
        from annotool.workflow.briefs import address_of, on_project

        return partial(on_project, address_of(self._project), work)

    def read_in_worker(
        self,
        runner: Runner,
        work: Callable[..., T],
        done: Callable[[T], object],
        failed: Failed | None = None,
    ) -> None:
        """`read_later` for statistics. The outcome is copied to this process, so keep it small."""
        runner.start(partial(worker().run, self.in_worker(work)), done, failed)

    def write_in_worker(
        self,
        title: str,
        work: Callable[..., T],
        changes: Change,
        done: Callable[[T], object] | None = None,
        failed: Failed | None = None,
    ) -> None:
        """`write_later` for statistics. The outcome is copied to this process."""
        job = self.in_worker(work)

        def write(project: Project, progress: Progress) -> T:
            project.database.refuse_replaced()
            return worker().run(job, progress)

        self.write_later(title, write, changes, done, failed)


class Workspace(QObject):
    task_chosen = Signal()
    annotator_changed = Signal()
    page_requested = Signal(str)
    import_requested = Signal(list)
    export_requested = Signal()
    new_task_requested = Signal()
    # The project's file was replaced, and has to be opened again.
    reopen_requested = Signal()

    def __init__(self, project: Project, window: QWidget) -> None:
        super().__init__(window)
        self._window = window
        self.location = project.location
        self.on_server = is_server_url(self.location)
        # Whose package or limited login this is. Either has only the desk.
        self.package_for = project.package_for
        self.is_package = self.package_for is not None and not self.on_server
        self.name = project.name
        if self.package_for:
            self.name = tr("{project} for {name}", project=project.name, name=self.package_for)
        self.operations = Operations(project, window)
        self.media = MediaLoader(project.media, self)
        # Whoever is at the desk. While someone is, only the desk shows.
        self.annotator: str | None = None
        # The desk that began to open at launch, until the page takes it.
        self.resumed_desk: Future[Desk] | None = None
        self.tasks = project.tasks
        self._task_name: str | None = self.recall("task")
        # Connected before any page is, so that pages find the tasks up to date.
        self.operations.changed.connect(self._follow)

    @property
    def task(self) -> Task | None:
        """The task that the pages are about. None while the project has none."""
        chosen = [task for task in self.tasks if task.name == self._task_name]
        return next(iter(chosen or self.tasks), None)

    def choose_task(self, name: str) -> None:
        before, self._task_name = self.task, name
        if self.task != before:
            self.remember("task", name)
            self.task_chosen.emit()

    def go_to(self, page: str) -> None:
        self.page_requested.emit(page)

    def reload(self) -> None:
        """Catch up with what other people or programs did to the project."""
        self.operations.changed.emit(Change.ALL)

    def set_annotator(self, name: str | None) -> None:
        if name != self.annotator:
            self.annotator = name
            self.annotator_changed.emit()

    def may_see_answers(self) -> bool:
        """Ask this before showing others' answers or the gold. It ends any turn at the desk."""
        if self.package_for is not None:
            return False
        if self.annotator is not None and confirm(
            self._window,
            tr("Stop annotating as {name}?", name=self.annotator),
            tr(
                "The rest of the project shows other people's answers and the gold standard. "
                "Answers given after seeing those are no longer independent. Nothing that you "
                "entered is lost."
            ),
            tr("Stop annotating"),
        ):
            self.set_annotator(None)
        return self.annotator is None

    def import_files(self, paths: Sequence[Path] = ()) -> None:
        if self.may_see_answers():
            self.import_requested.emit(list(paths))

    def add_task(self) -> None:
        self.new_task_requested.emit()

    def export(self) -> None:
        if self.may_see_answers():
            self.export_requested.emit()

    def toast(self, text: str) -> None:
        toast(self._window, text)

    def announce(self, summary: str, notices: Sequence[Notice] = ()) -> None:
        """Say what was done: in a toast, or in a dialog if there are notices to read."""
        if notices:
            parent = QApplication.activeModalWidget() or self._window
            tell(parent, "Done", "\n\n".join([summary, *map(str, notices)]))
        else:
            self.toast(summary)

    def recall(self, name: str, default: Any = None) -> Any:
        """What was remembered for this project on this computer."""
        return settings.recall_for(self.location, name, default)

    def remember(self, name: str, value: Any) -> None:
        settings.remember_for(self.location, name, value)

    def _follow(self, changes: Change) -> None:
        if Change.TASKS in changes:
            self.tasks = self.operations.read(lambda project: project.tasks)
