"""Tasks with their labels and guidelines, and the people who answer them."""

from PySide6.QtWidgets import QStackedWidget

from annotool.gui.operations import Change
from annotool.gui.page import Page
from annotool.gui.pages.setup.annotators import AnnotatorsTab
from annotool.gui.pages.setup.guidelines import GuidelinesTab
from annotool.gui.pages.setup.labels import LabelsTab
from annotool.gui.pages.setup.task import TaskTab
from annotool.gui.widgets import Button, EmptyState, Tabs
from annotool.gui.workspace import Workspace
from annotool.kinds import kind_named


class SetupPage(Page):
    title = "Set-up"
    purpose = "What annotators are asked, and how. No change here loses an answer."
    watches = Change.TASKS | Change.TEAM | Change.ITEMS

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.toolbar.addWidget(Button("New task…", self._add_task, icon="plus"))
        self._labels = LabelsTab(workspace)
        self._guidelines = GuidelinesTab(workspace)
        self._settings = TaskTab(workspace)
        self._annotators = AnnotatorsTab(workspace)
        self._tabs = Tabs()
        self._labels_tab = self._tabs.add("Labels", self._labels)
        self._tabs.add("Guidelines", self._guidelines)
        self._tabs.add("Task", self._settings)
        self._tabs.add("Annotators", self._annotators)
        self._no_task = EmptyState(
            "sliders-horizontal",
            "What should annotators be asked?",
            "A task is one question about every item: a label, a rating, spans or a written text. "
            "Importing labels sets a task up too.",
            Button("Set up a task…", self._add_task, role="primary"),
            Button("Import labels…", workspace.import_files),
        )
        self._stack = QStackedWidget()
        self._stack.addWidget(self._tabs)
        self._stack.addWidget(self._no_task)
        self.body.addWidget(self._stack, 1)

    def refresh(self) -> None:
        self._stack.setCurrentWidget(self._tabs if self.task else self._no_task)
        if task := self.task:
            self._tabs.setTabVisible(self._labels_tab, kind_named(task.kind).uses_labels)
            self._labels.show_task(task)
            self._guidelines.show_task(task)
            self._settings.show_task(task)
            self._annotators.refresh()

    def can_leave(self) -> bool:
        # A field that is being edited saves when it loses the focus.
        self.setFocus()
        return self._guidelines.save()

    def _add_task(self) -> None:
        if self.can_leave():
            self.workspace.add_task()
