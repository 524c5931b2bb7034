"""A list of items, worst first, beside the one that is being decided."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from annotool.gui.browsing import ItemRows
from annotool.gui.pages.gold.case_view import CaseView
from annotool.gui.theme import PADDING, theme
from annotool.gui.widgets import (
    Button,
    Choice,
    Dialog,
    EmptyState,
    Text,
    ask_text,
    column,
    form,
    holding,
    row,
)
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Change, Workspace
from annotool.model.arrays import IntArray
from annotool.model.messages import counted
from annotool.model.values import Value
from annotool.workflow.browsing import summaries
from annotool.workflow.gold.adjudication import Case, Queue, Review

T = TypeVar("T")

_LIST_WIDTH = 290


class AcceptDialog(Dialog):
    def __init__(self, parent: QWidget, review: Review, listed: IntArray) -> None:
        self._review, self._listed = review, listed
        self._least = QSpinBox(suffix="%", maximum=100, value=60)
        self._reason = QLineEdit(placeholderText="Optional")
        self._outcome = Text(role="strong", wrap=True)
        about = (
            "Takes the rule's proposal as your decision, for the items in the list. "
            "Ties and items that are decided already stay as they are."
        )
        fields = form({"Least confidence": self._least, "Reason": self._reason})
        parts = Text(about, wrap=True), fields, self._outcome
        super().__init__(parent, "Accept many proposals", *parts, action="Accept")
        self._least.valueChanged.connect(self._count)
        self._count()

    @property
    def reason(self) -> str:
        return self._reason.text().strip()

    def _count(self) -> None:
        self.chosen = self._review.acceptable(self._listed, self._least.value() / 100)
        self._outcome.setText(f"{len(self.chosen):,} of {counted(len(self._listed), 'item')}")
        self.action_button.setEnabled(len(self.chosen) > 0)


class Adjudication(QWidget):
    ruled = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        # True while this view's own write is being announced.
        self.writing = False
        self._workspace = workspace
        self._review: Review
        self._case: Case | None = None
        self._view: CaseView | None = None
        self._items: IntArray = np.empty(0, int)
        self._gray_reason = ""
        # By task, the rulings that were made here. Undo reaches no further back.
        self._rulings: dict[str, list[int]] = defaultdict(list)
        self._queue = Choice("Show", {queue.value: queue for queue in Queue})
        self._label = Choice("Proposed label")
        for choice in self._queue, self._label:
            choice.chosen.connect(lambda: self._show_list(0))
        self._list = DataTable("Items", sortable=False)
        self._list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.row_chosen.connect(self._show_case)
        self._accept = Button("Accept many…", self._accept_many, icon="checks")
        self._undo_button = Button("Undo", self._undo, icon="arrow-counter-clockwise", tip="Ctrl+Z")
        undo = QShortcut(QKeySequence.StandardKey.Undo, self, self._undo_button.click)
        undo.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        undo.setAutoRepeat(False)
        buttons = row((self._accept, 1), self._undo_button)
        self._side = side = holding(column(self._queue, self._label, (self._list, 1), buttons))
        side.setFixedWidth(theme().scaled(_LIST_WIDTH))
        self._empty = EmptyState("checks", "")
        self._empty.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._main = column((self._empty, 1))
        self.setLayout(row(side, (self._main, 1), gap=PADDING))

    def show_review(self, review: Review) -> None:
        same_task = self._view is not None and self._view.task == review.task
        self._review = review
        if not same_task:
            self._replace_view(CaseView(review.task))
        self._label.set_options({"Any proposed label": None} | {n: n for n in review.labels})
        self._label.setVisible(bool(review.labels))
        self._show_list(self._position if same_task else 0)

    def can_leave(self) -> bool:
        return self._view is None or self._view.can_leave()

    def showEvent(self, event: QShowEvent) -> None:
        self.take_keys()

    def take_keys(self) -> None:
        (self._view if self._view and self._case else self._empty).setFocus()

    @property
    def _position(self) -> int:
        return self._list.current_row or 0

    def _replace_view(self, view: CaseView) -> None:
        if self._view:
            self._view.hide()
            self._view.deleteLater()
        self._view = view
        self._main.addWidget(view, 1)
        view.decided.connect(self._decide)
        view.gray_wanted.connect(self._mark_gray)
        view.reopen_wanted.connect(lambda: self._rule(self._review.reopen))
        view.stepped.connect(lambda by: self._list.select_row(self._position + by))
        # Nothing may lead away from an edit unasked.
        view.editing_changed.connect(self._side.setDisabled)

    def _show_list(self, position: int) -> None:
        self._items = self._review.queue(self._queue.value, self._label.value)
        read = self._workspace.operations.read
        rows = ItemRows(
            self._items, None, lambda wanted: read(lambda p: summaries(p, None, wanted))
        )
        self._list.show_rows(rows.columns, rows, stretch=1)
        self._accept.setEnabled(len(self._review.acceptable(self._items, 0)) > 0)
        self._undo_button.setEnabled(bool(self._rulings[self._review.task.name]))
        assert self._view
        self._view.setVisible(len(rows) > 0)
        self._empty.setVisible(not rows)
        if rows:
            self._list.select_row(min(position, len(rows) - 1))
            return
        self._case = None
        self._view.end_edit()
        self._empty.setFocus()
        if self._queue.value is Queue.OPEN and self._label.value is None:
            self._empty.say("Nothing needs a decision", self._next_step())
        else:
            self._empty.say("No items in this list")

    def _next_step(self) -> str:
        if pending := self._review.counts["pending"]:
            return (
                f"Assigned answers are still missing for {counted(pending, 'item')}. "
                f"To decide without them, choose “{Queue.PENDING.value}” on the left."
            )
        return "Freeze a version when you are ready."

    def _show_case(self, position: int) -> None:
        assert self._view
        self._case = self._review.case(int(self._items[position]))
        self._view.show_case(self._case.explanation, f"{position + 1:,} of {len(self._items):,}")

    def _decide(self, values: Sequence[Value], reason: str) -> None:
        self._rule(lambda case: self._review.decide(case, values, reason))

    def _mark_gray(self, reason: str) -> None:
        caption = "Why is this item left out of the gold standard?"
        given = reason or ask_text(
            self, "Mark gray", caption, self._gray_reason, action="Mark gray"
        )
        if given:
            self._gray_reason = given
            self._rule(lambda case: self._review.mark_gray(case, given))

    def _rule(self, act: Callable[[Case], int]) -> None:
        """Rule on the item in sight, and go on to the next."""
        case, position = self._case, self._position
        assert case
        self._rulings[self._review.task.name].append(self._write(lambda: act(case)))
        stays = case.explanation.item.index in self._review.queue(self._queue.value)
        self._show_list(position + stays)

    def _accept_many(self) -> None:
        dialog = AcceptDialog(self, self._review, self._items)
        if dialog.ask():
            chosen, reason = dialog.chosen, dialog.reason
            rulings = self._rulings[self._review.task.name]
            self._workspace.operations.write_later(
                "Accepting",
                lambda project, progress: rulings.append(self._review.accept(chosen, reason)),
                Change.GOLD,
                lambda _: self._workspace.toast(f"Accepted {counted(len(chosen), 'proposal')}."),
            )

    def _undo(self) -> None:
        rulings = self._rulings[self._review.task.name]
        indexes = self._write(lambda: self._review.undo(rulings[-1]))
        rulings.pop()
        listed = self._review.queue(self._queue.value, self._label.value)
        places = np.flatnonzero(np.isin(listed, indexes))
        self._show_list(int(places[0]) if len(places) else self._position)
        self._workspace.toast(f"Undid the last change to {counted(len(indexes), 'item')}.")

    def _write(self, work: Callable[[], T]) -> T:
        self.writing = True
        try:
            result = self._workspace.operations.write(lambda project: work(), Change.GOLD)
        finally:
            self.writing = False
        self.ruled.emit()
        return result
