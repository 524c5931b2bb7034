"""What every page has: a heading, the choice of task, and a `refresh` that comes when needed."""

from typing import ClassVar

from PySide6.QtCore import QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from annotool.gui.language import tr
from annotool.gui.theme import MARGIN, PADDING
from annotool.gui.widgets import Choice, ElidedText, Text, column, holding, row
from annotool.gui.workspace import Change, Workspace
from annotool.model.errors import AnnotoolError
from annotool.model.task import Task


class Page(QWidget):
    """A subclass builds its widgets into `body` and `toolbar`, and reads data only in `refresh`."""

    # Without a title, the page has no heading and lays out all of itself.
    title: ClassVar[str] = ""
    purpose: ClassVar[str] = ""
    # The changes that put the page out of date.
    watches: ClassVar[Change] = Change.ALL
    # The page is about one task, which its heading lets the user choose.
    per_task: ClassVar[bool] = True

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.workspace = workspace
        self.operations = workspace.operations
        self.toolbar = row()
        self.body = column(gap=PADDING - 4)
        self._stale = True
        self._refresh_soon = QTimer(self, singleShot=True, interval=0)
        self._refresh_soon.timeout.connect(self._catch_up)
        self._task_choice = Choice(tr("Task"))
        self._task_choice.chosen.connect(self._choose_task)
        self._task_chooser = holding(row(Text(tr("Task"), "muted"), self._task_choice))
        names = column(Text(self.title, "title"), ElidedText(self.purpose, "muted"), gap=0)
        heading = holding(row((names, 1), self._task_chooser, self.toolbar, gap=PADDING))
        layout = column(heading, (self.body, 1), gap=PADDING - 4)
        layout.setContentsMargins(MARGIN, PADDING, MARGIN, PADDING)
        self.setLayout(layout)
        heading.setVisible(bool(self.title))
        self.operations.changed.connect(self._follow)
        if self.per_task:
            workspace.task_chosen.connect(self.invalidate)

    @property
    def task(self) -> Task | None:
        return self.workspace.task

    def refresh(self) -> None:
        """Show the project as it is now. Called only while the page is in sight."""
        raise NotImplementedError

    def can_leave(self) -> bool:
        """Asked before another page or task shows or the project closes: save, or ask, here."""
        return True

    def invalidate(self) -> None:
        """Refresh once the present event is over, or else when the page next shows."""
        self._stale = True
        self._refresh_soon.start()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._refresh_soon.start()

    def _follow(self, changes: Change) -> None:
        if changes & self.watches or (self.per_task and Change.TASKS in changes):
            self.invalidate()

    def _catch_up(self) -> None:
        if self._stale and self.isVisible():
            self._stale = False
            self._show_tasks()
            try:
                self.refresh()
            except AnnotoolError:
                self._stale = True
                raise

    def _show_tasks(self) -> None:
        self._task_choice.set_options([task.name for task in self.workspace.tasks])
        self._task_choice.value = self.task and self.task.name
        self._task_chooser.setVisible(self.per_task and len(self.workspace.tasks) > 1)

    def _choose_task(self, name: str) -> None:
        if self.can_leave():
            self.workspace.choose_task(name)
        self._show_tasks()
