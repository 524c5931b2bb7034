"""Writing a task's guidelines, beside how annotators will see them."""

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from annotool.gui.operations import Change
from annotool.gui.theme import GAP
from annotool.gui.widgets import Button, Card, Text, column, confirm, row
from annotool.gui.widgets.markdown import MarkdownView
from annotool.gui.workspace import Workspace
from annotool.model.errors import AnnotoolError
from annotool.model.task import Task

_TYPING_PAUSE_MS = 150
_PLACEHOLDER = (
    "Say what each label means, and how to settle the hard cases.\n\n"
    "This is Markdown: # for a heading, **bold**, - for a list."
)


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
                (row((self._editor, 1), (Card(self._preview), 1), gap=GAP + 4), 1),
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
