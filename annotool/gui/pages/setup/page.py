"""Tasks with their labels and guidelines, and the people who answer them."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QLineEdit, QPlainTextEdit, QStackedWidget, QWidget

from annotool.gui.page import Page
from annotool.gui.pages.setup.labels import LabelsTab
from annotool.gui.pages.setup.span_details import SpanDetailsTab
from annotool.gui.pages.setup.task import TaskTab
from annotool.gui.theme import GAP
from annotool.gui.widgets import (
    STRETCH,
    Button,
    Card,
    EmptyState,
    MenuButton,
    Tabs,
    Text,
    ask_text,
    column,
    confirm,
    holding,
    row,
)
from annotool.gui.widgets.markdown import MarkdownView
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Change, Workspace
from annotool.kinds import kind_named
from annotool.model.errors import AnnotoolError
from annotool.model.task import Task

_TYPING_PAUSE_MS = 150
_PLACEHOLDER = (
    "Say how to answer, and how to settle the hard cases.\n\n"
    "This is Markdown: # for a heading, **bold**, - for a list."
)


class AnnotatorsTab(QWidget):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._operations = workspace.operations
        self._names: list[str] = []
        self._new = QLineEdit(placeholderText="New annotator")
        self._new.setAccessibleName("New annotator")
        self._new.returnPressed.connect(self._add)
        self.table = DataTable("Annotators")
        self.table.cell_activated.connect(self._rename)
        self._on_chosen = holding(
            row(
                Button("Rename…", self._rename, icon="pencil-simple"),
                Button("Remove…", self._remove, icon="trash"),
            )
        )
        self.setLayout(
            column(
                row((self._new, 1), Button("Add", self._add), STRETCH, self._on_chosen),
                (self.table, 1),
                Text("Share the items out among them on the Team page.", "caption"),
                gap=GAP + 2,
            )
        )

    def refresh(self) -> None:
        place = self.table.current_row or 0
        self._names = self._operations.read(lambda project: project.annotators)
        self.table.show_rows(["Annotator"], [[name] for name in self._names])
        self.table.select_row(min(place, len(self._names) - 1))
        self._on_chosen.setEnabled(bool(self._names))

    @property
    def _chosen(self) -> str:
        return self._names[self.table.current_row or 0]

    def _add(self) -> None:
        if name := self._new.text().strip():
            self._operations.write(lambda project: project.setup.add_annotator(name), Change.TEAM)
            self._new.clear()

    def _rename(self) -> None:
        name = self._chosen

        def rename(new_name: str) -> None:
            self._operations.write(
                lambda project: project.setup.rename_annotator(name, new_name),
                Change.TEAM | Change.ANSWERS,
            )

        ask_text(self, f"Rename {name}", "New name", name, action="Rename", on_accept=rename)

    def _remove(self) -> None:
        name = self._chosen
        text = "Their assignments go too. Someone who has given answers can only be excluded."
        if confirm(self, f"Remove {name}?", text, "Remove", danger=True):
            self._operations.write(lambda p: p.setup.remove_annotator(name), Change.TEAM)


class GuidelinesTab(QWidget):
    """Each save is a revision that answers refer to, so it saves on request or on leaving."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self._workspace = workspace
        self._task: Task | None = None
        self._editor = QPlainTextEdit(tabChangesFocus=True, placeholderText=_PLACEHOLDER)
        self._editor.setAccessibleName("Guidelines")
        self._preview = MarkdownView("Preview")
        self._state = Text(role="caption", wrap=True)
        self._save = Button("Save guidelines", self.save, role="primary")
        self._revert = Button("Discard changes", self._show_stored)
        QShortcut(QKeySequence.StandardKey.Save, self, self.save)
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._show_preview)
        self._editor.textChanged.connect(self._pause.start)
        self._editor.modificationChanged.connect(self._show_state)
        self.setLayout(
            column(
                (
                    row(
                        (self._editor, 1),
                        (Card(Text("Preview", "overline"), self._preview), 1),
                        gap=GAP + 4,
                    ),
                    1,
                ),
                row((self._state, 1), self._revert, self._save),
                gap=GAP + 2,
            )
        )

    def show_task(self, task: Task) -> None:
        self._task = task
        if not self._edited and self._editor.toPlainText() != task.guidelines:
            self._show_stored()
        self._show_state()

    def save(self) -> bool:
        """False if it failed, and the user would rather keep the text on screen."""
        task, text = self._task, self._editor.toPlainText()
        if task is None or not self._edited:
            return True
        try:
            self._task = self._workspace.operations.write(
                lambda project: project.setup.change_task(task.name, guidelines=text), Change.TASKS
            )
        except AnnotoolError as error:
            title = "The guidelines were not saved"
            if not confirm(self, title, str(error), "Discard changes", danger=True):
                return False
            self._show_stored()
        else:
            self._editor.document().setModified(False)
            self._workspace.toast(
                f"Saved revision {self._task.guidelines_revision} of the guidelines"
            )
        return True

    def hideEvent(self, event: QHideEvent) -> None:
        # Another tab may rename or remove the task.
        if not event.spontaneous():
            self.save()

    @property
    def _edited(self) -> bool:
        return self._editor.document().isModified()

    def _show_stored(self) -> None:
        self._editor.setPlainText(self._task.guidelines if self._task else "")
        self._show_preview()
        self._show_state()

    def _show_preview(self) -> None:
        self._preview.show_markdown(self._editor.toPlainText())

    def _show_state(self) -> None:
        revision = self._task.guidelines_revision if self._task else 0
        in_force = f"Revision {revision} is in force. " if revision else ""
        self._state.setText(f"{in_force}Each answer records the revision that it was given under.")
        self._save.setEnabled(self._edited)
        self._revert.setEnabled(self._edited)


class SetupPage(Page):
    title = "Set-up"
    purpose = "What annotators are asked, and how. No change here loses an answer."
    watches = Change.TASKS | Change.TEAM | Change.ITEMS

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._archived = MenuButton("Archived tasks", icon="archive")
        self.toolbar.addWidget(self._archived)
        self.toolbar.addWidget(Button("New task…", self._add_task, icon="plus"))
        self._labels = LabelsTab(workspace)
        self._details = SpanDetailsTab(workspace)
        self._guidelines = GuidelinesTab(workspace)
        self._settings = TaskTab(workspace)
        self._annotators = AnnotatorsTab(workspace)
        self._tabs = Tabs()
        self._labels_tab = self._tabs.add("Labels", self._labels)
        self._details_tab = self._tabs.add("Attributes and relations", self._details)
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
        archived = self.operations.read(lambda project: project.setup.archived_tasks())
        self._archived.menu().clear()
        for entry in archived:
            self._archived.add(f"Bring back {entry.name}", partial(self._restore, entry.name))
        self._archived.setVisible(bool(archived))
        self._stack.setCurrentWidget(self._tabs if self.task else self._no_task)
        if task := self.task:
            kind = kind_named(task.kind)
            self._tabs.setTabVisible(self._labels_tab, kind.uses_labels)
            self._tabs.setTabVisible(self._details_tab, "attributes" in kind.task_settings)
            self._details.show_task(task)
            self._labels.show_task(task)
            self._guidelines.show_task(task)
            self._settings.show_task(task)
            self._annotators.refresh()

    def can_leave(self) -> bool:
        # A field that is being edited saves when it loses the focus.
        self.setFocus()
        return self._guidelines.save()

    def _restore(self, name: str) -> None:
        if self.can_leave():
            self.operations.write(lambda project: project.setup.restore_task(name), Change.ALL)
            self.workspace.choose_task(name)

    def _add_task(self) -> None:
        if self.can_leave():
            self.workspace.add_task()
