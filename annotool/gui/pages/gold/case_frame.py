"""What the views of one case share: its heading, the reason, and an edit that is never lost."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from annotool.gui.editors import editor_for
from annotool.gui.editors.keys import ENTER, drop_unflagged_repeats
from annotool.gui.theme import GAP
from annotool.gui.widgets import (
    STRETCH,
    Button,
    Card,
    CheckBox,
    ElidedText,
    Text,
    column,
    confirm,
    row,
    set_role,
    toast,
)
from annotool.model.answers import Answer
from annotool.model.task import Task
from annotool.model.values import Value
from annotool.workflow.gold.adjudication import Draft
from annotool.workflow.gold.explaining import Explanation

_DRAFT_PAUSE_MS = 1000


def remarks(answers: Sequence[Answer], *, named: bool) -> list[str]:
    """Who was unsure, and each note."""
    lines = []
    if unsure := [answer.annotator for answer in answers if answer.unsure]:
        lines.append(f"Unsure: {', '.join(unsure) if named else len(unsure)}")
    for answer in answers:
        if answer.note:
            lines.append(f"{answer.annotator}: “{answer.note}”" if named else f"“{answer.note}”")
    return lines


class CaseFrame(QWidget):
    """It only asks for rulings and drafts to be written, by its signals."""

    # The values, the main one first, and the reason.
    decided = Signal(object, str)
    gray_wanted = Signal(str)
    reopen_wanted = Signal()
    stepped = Signal(int)
    editing_changed = Signal(bool)
    # The `draft` is another one than the one that was last kept.
    draft_changed = Signal()

    def __init__(self, task: Task, keys: str) -> None:
        super().__init__()
        self.task, self._keys = task, keys
        self._explanation: Explanation
        self._is_editing = False
        # What an edit begins from. While the editor holds the same, there is nothing to lose.
        self._unedited: Value | None = None
        self._drafting = QTimer(self, singleShot=True, interval=_DRAFT_PAUSE_MS)
        self._drafting.timeout.connect(self.draft_changed)
        self.setAccessibleName("Dispute")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._title, self._place = ElidedText(role="heading"), Text(role="muted")
        self._verdict = Text(wrap=True)
        self._names = CheckBox("Show names")
        self._editor = editor_for(task)
        self._editor.finished.connect(self._save_edit)
        self._editor.changed.connect(self._drafting.start)
        self._editor.lacking.connect(lambda advice: toast(self, advice))
        save = Button("Save", self._editor.finish, role="primary")
        self._editing = Card(
            (self._editor, 1), row(STRETCH, Button("Cancel", self._cancel_edit), save)
        )
        self._reason = QLineEdit(placeholderText="Reason (optional)")
        self._reason.setAccessibleName("Reason")
        self._reopen = Button("Reopen", self._ask_to_reopen, tip="Take back the item's decisions")
        self._hint = ElidedText(role="caption")

    @property
    def draft(self) -> Draft | None:
        """The edit on screen, if it has changed anything."""
        if not self._is_editing or self._editor.value() == self._unedited:
            return None
        return Draft(self._editor.value(), self._reason.text())

    def end_edit(self) -> None:
        """Close the editor. A draft that was kept stays kept."""
        self._is_editing = False
        self._drafting.stop()
        self.setFocus()
        self._editing.hide()
        self.editing_changed.emit(False)
        self._hint.setText(self._keys)

    def showEvent(self, event: QShowEvent) -> None:
        drop_unflagged_repeats(self.window().windowHandle())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._reason.hasFocus() and event.key() in (*ENTER, Qt.Key.Key_Escape):
            (self._editor if self._is_editing else self).setFocus()
        elif self._is_editing:
            # Esc also lets go of a selection, so one press too many must not lose the edit.
            if event.key() == Qt.Key.Key_Escape:
                self._cancel_edit()
        elif not self._use_key(event):
            event.ignore()

    def _use_key(self, event: QKeyEvent) -> bool:
        """Act on a key outside an edit, and say whether it was one of this view's."""
        raise NotImplementedError

    def _save_edit(self) -> None:
        raise NotImplementedError

    def _lay_out(self, middle: Sequence[Any], buttons: Sequence[QWidget]) -> None:
        heading = row((self._title, 1), self._place, self._names, gap=2 * GAP)
        footer = row((self._reason, 1), self._reopen, *buttons)
        self.setLayout(column(heading, self._verdict, *middle, self._hint, footer))

    def _show_heading(self, explanation: Explanation, place: str) -> None:
        self._explanation = explanation
        self._title.setText(f"Item {explanation.item.id}")
        self._place.setText(place)
        self._verdict.setText(explanation.verdict)
        set_role(self._verdict, "warning" if explanation.stale else "muted")
        self._reopen.setVisible(explanation.ruling is not None)
        self._reason.clear()
        self.end_edit()

    def _begin_edit(self, start: Value | None) -> None:
        self._editing.show()
        self.editing_changed.emit(True)
        self._editor.show_item(self._explanation.item, start)
        self._is_editing, self._unedited = True, self._editor.value()
        keys = [*self._editor.keys(), ("Esc", "cancel")]
        self._hint.setText("  ·  ".join(f"{key}: {what}" for key, what in keys))
        self._editor.setFocus()

    def _resume(self, start: Value | None, draft: Draft) -> None:
        self._begin_edit(start)
        self._editor.set_value(draft.value)
        self._reason.setText(draft.reason)
        toast(self, "This is the edit that you had not saved.")

    def _may_discard_edit(self) -> bool:
        text = f"Your edit of item {self._explanation.item.id} is not saved."
        return not self.draft or confirm(self, "Discard the edit?", text, "Discard", danger=True)

    def _cancel_edit(self) -> bool:
        """Whether the edit, if there was one, is gone."""
        if not self._is_editing:
            return True
        if discards := self._may_discard_edit():
            self.end_edit()
            self.draft_changed.emit()
        return discards

    def _ask_to_reopen(self) -> None:
        if self._may_discard_edit():
            self.reopen_wanted.emit()

    def _gray_item(self) -> None:
        if self._may_discard_edit():
            self.gray_wanted.emit(self._reason.text().strip())
