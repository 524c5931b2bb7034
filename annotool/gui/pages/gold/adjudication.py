"""A list of items, worst first, beside the one that is being decided."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeySequence, QShortcut, QShowEvent
from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from annotool.gui.browsing import ItemRows
from annotool.gui.item_actions import ItemActions, groups_of
from annotool.gui.jobs import Runner
from annotool.gui.key_names import key_names
from annotool.gui.pages.gold.case_view import CaseView
from annotool.gui.pages.gold.parts_view import PartsView, PreparedText
from annotool.gui.theme import PADDING, theme
from annotool.gui.widgets import (
    Button,
    Choice,
    Dialog,
    EmptyState,
    Text,
    ask_text,
    column,
    confirm,
    form,
    holding,
    row,
)
from annotool.gui.widgets.table import DataTable
from annotool.gui.workspace import Change, Workspace
from annotool.kinds import kind_named
from annotool.model.arrays import IntArray
from annotool.model.errors import OutputError
from annotool.model.items import Item
from annotool.model.messages import counted
from annotool.model.parts import Part
from annotool.model.progress import Progress, silent
from annotool.model.values import Value
from annotool.workflow.browsing import summaries
from annotool.workflow.gold.adjudication import Case, Draft, Queue, Review
from annotool.workflow.gold.disputes import Verdicts
from annotool.workflow.project import Project

T = TypeVar("T")

_LIST_WIDTH = 290
# A text of more characters may have so many spans that reading or saving them would be felt.
_LONG_TEXT = 20_000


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

    @property
    def least(self) -> float:
        return self._least.value() / 100

    def _count(self) -> None:
        self.chosen = self._review.acceptable(self._listed, self.least)
        self._outcome.setText(f"{len(self.chosen):,} of {counted(len(self._listed), 'item')}")
        self.action_button.setEnabled(len(self.chosen) > 0)


class _UndoStep(NamedTuple):
    """A ruling that can be undone. One that was slow to make is slow to undo."""

    ruling: int
    slow: bool
    # A part of the dispute that it settled.
    anchor: Part | None = None


class Adjudication(QWidget):
    """The Adjudicate tab. Each ruling is saved before the next item shows."""

    ruled = Signal()

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        # True while this view's own write is being announced.
        self.writing = False
        self._workspace = workspace
        self._review: Review
        self._case: Case | None = None
        self._loader = Runner(self)
        self._view: CaseView | PartsView | None = None
        # Where in its text the next case opens, and whether it goes on from there.
        self._start: tuple[Part | None, bool] = None, False
        self._items: IntArray = np.empty(0, int)
        self._gray_reason = ""
        # By task, the rulings that were made here. Undo reaches no further back.
        self._rulings: dict[str, list[_UndoStep]] = defaultdict(list)
        self._queue = Choice("Show", {queue.value: queue for queue in Queue})
        self._label = Choice("Proposed label")
        for choice in self._queue, self._label:
            choice.chosen.connect(lambda: self._show_list(0))
        self._list = DataTable("Items", sortable=False)
        self._list.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.row_chosen.connect(self._show_case)
        self._accept = Button("Accept many…", self._accept_many, icon="checks")
        self._undo_button = Button(
            "Undo", self._undo, icon="arrow-counter-clockwise", tip=key_names("Ctrl+Z")
        )
        undo = QShortcut(QKeySequence.StandardKey.Undo, self, self._undo_button.click)
        undo.setContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        undo.setAutoRepeat(False)
        actions = ItemActions(
            workspace, lambda: groups_of(self._items[self._position :][:1], self._items)
        )
        buttons = row((self._accept, 1), self._undo_button)
        self._side = side = holding(
            column(self._queue, self._label, (self._list, 1), actions, buttons)
        )
        side.setFixedWidth(theme().scaled(_LIST_WIDTH))
        self._empty = EmptyState("checks", "")
        self._empty.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self._main = column((self._empty, 1))
        self.setLayout(row(side, (self._main, 1), gap=PADDING))

    def show_review(self, review: Review) -> None:
        """An edit that is under way goes on, if its item is still in the list."""
        same_task = self._view is not None and self._view.task == review.task
        position = self._position if same_task else 0
        edited = self._case if same_task and self.edited_item is not None else None
        self._put_case_away()
        self._review = review
        if not same_task:
            by_parts = kind_named(review.task.kind).parts
            task, media = review.task, self._workspace.media
            self._replace_view(PartsView(task) if by_parts else CaseView(task, media))
        self._label.set_options({"Any proposed label": None} | {n: n for n in review.labels})
        self._label.setVisible(bool(review.labels))
        self._show_list(self._place_of([edited.explanation.item.index]) if edited else position)

    @property
    def edited_item(self) -> str | None:
        """The id of the item on screen, if it has an edit that is not saved."""
        return self._case.explanation.item.id if self._case and self._draft else None

    def can_leave(self) -> bool:
        try:
            self._keep_draft()
        except OutputError as error:
            return confirm(self, "Your edit cannot be kept", str(error), "Discard", danger=True)
        return True

    def showEvent(self, event: QShowEvent) -> None:
        self.take_keys()

    def take_keys(self) -> None:
        (self._view if self._view and self._case else self._empty).setFocus()

    @property
    def _position(self) -> int:
        return self._list.current_row or 0

    @property
    def _draft(self) -> Draft | None:
        return self._view.draft if self._view else None

    def _keep_draft(self) -> None:
        if self._case:
            item, draft = self._case.explanation.item, self._draft
            self._workspace.operations.read(
                lambda project: self._review.keep_draft(project.database, item, draft)
            )

    def _keep_draft_quietly(self) -> None:
        # The edit is still on screen, and leaving the page will say what is wrong.
        with suppress(OutputError):
            self._keep_draft()

    def _put_case_away(self) -> None:
        self._keep_draft_quietly()
        self._loader.drop()
        self._case = None
        if self._view:
            self._view.end_edit()

    def _place_of(self, indexes: Sequence[int]) -> int:
        """The place in the list of the first of these items, or else the present place."""
        listed = self._review.queue(self._queue.value, self._label.value)
        places = np.flatnonzero(np.isin(listed, indexes))
        return int(places[0]) if len(places) else self._position

    def _replace_view(self, view: CaseView | PartsView) -> None:
        if self._view:
            self._view.hide()
            self._view.deleteLater()
        self._view = view
        self._main.addWidget(view, 1)
        view.decided.connect(self._decide)
        if isinstance(view, PartsView):
            view.settled.connect(self._settle)
            view.edited.connect(self._save_edit)
        view.gray_wanted.connect(self._mark_gray)
        view.reopen_wanted.connect(
            lambda: self._rule(lambda project, case: self._review.reopen(project.database, case))
        )
        view.stepped.connect(lambda by: self._list.select_row(self._position + by))
        view.draft_changed.connect(self._keep_draft_quietly)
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
        self._put_case_away()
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
        self._put_case_away()
        view, review, index = self._view, self._review, int(self._items[position])
        assert view

        (anchor, go_on), self._start = self._start, (None, False)

        def load(project: Project, progress: Progress = silent) -> Case | PreparedText:
            case = review.case(project.database, index)
            return PartsView.prepare(case) if case.disputes else case

        def show(loaded: Case | PreparedText) -> None:
            place = f"{position + 1:,} of {len(self._items):,}"
            view.setEnabled(True)
            if isinstance(view, PartsView) and isinstance(loaded, PreparedText):
                self._case = loaded.case
                view.show_case(loaded, place, anchor, on=go_on)
            elif isinstance(view, CaseView) and isinstance(loaded, Case):
                self._case = loaded
                view.show_case(loaded, place)

        operations = self._workspace.operations
        if _is_long(operations.read(lambda project: project.items_by_index[index])):
            # No key may act on the case that is still in sight.
            self.setFocus()
            view.setEnabled(False)
            operations.read_later(self._loader, load, show)
        else:
            show(operations.read(load))

    def _decide(self, values: Sequence[Value], reason: str) -> None:
        self._rule(
            lambda project, case: self._review.decide(project.database, case, values, reason)
        )

    def _settle(self, verdicts: Verdicts, reason: str) -> None:
        """Decide on some parts. This is quick in a text of any length, so no key is lost."""
        view = self._view
        assert isinstance(view, PartsView)
        self._rule_on_parts(lambda: verdicts, reason, view.show_settled, slow=False)

    def _save_edit(self, verdicts: Callable[[], Verdicts], reason: str) -> None:
        view, case = self._view, self._case
        assert isinstance(view, PartsView) and case

        def reload(changed: set[int]) -> None:
            self._start = view.anchor, True
            self._show_case(self._position)

        self._rule_on_parts(verdicts, reason, reload, slow=_is_long(case.explanation.item))

    def _rule_on_parts(
        self,
        verdicts: Callable[[], Verdicts],
        reason: str,
        stay: Callable[[set[int]], None],
        *,
        slow: bool,
    ) -> None:
        """Rule, and go on to the next item once this one has nothing left to decide."""
        case, view, review = self._case, self._view, self._review
        assert case and case.disputes and isinstance(view, PartsView)
        item, disputes, anchor = case.explanation.item, case.disputes, view.anchor
        was_waiting = bool(disputes.waiting)

        def settle(project: Project) -> tuple[int, set[int]] | None:
            given = verdicts()
            return review.settle(project.database, case, given, reason) if given else None

        def go_on(made: tuple[int, set[int]] | None) -> None:
            view.end_edit()
            if made is None:
                return
            self._rulings[review.task.name].append(_UndoStep(made[0], _is_long(item), anchor))
            self._undo_button.setEnabled(True)
            finished = was_waiting and not disputes.waiting
            if finished and item.index not in review.queue(self._queue.value):
                self._show_list(self._position)
                self._workspace.toast(f"Item {item.id} has no dispute left.")
            else:
                stay(made[1])

        self._write(settle, go_on, slow=slow)

    def _mark_gray(self, reason: str) -> None:
        caption = "Why is this item left out of the gold standard?"
        given = reason or ask_text(
            self, "Mark gray", caption, self._gray_reason, action="Mark gray"
        )
        if given:
            self._gray_reason = given
            self._rule(lambda project, case: self._review.mark_gray(project.database, case, given))

    def _rule(self, act: Callable[[Project, Case], int]) -> None:
        """Rule on the item in sight, and go on to the next."""
        case, position, view = self._case, self._position, self._view
        assert case and view
        item = case.explanation.item

        def go_on(ruling: int) -> None:
            self._rulings[self._review.task.name].append(_UndoStep(ruling, _is_long(item)))
            view.end_edit()
            stays = item.index in self._review.queue(self._queue.value)
            self._show_list(position + stays)

        self._write(lambda project: act(project, case), go_on, slow=_is_long(item))

    def _accept_many(self) -> None:
        dialog = AcceptDialog(self, self._review, self._items)
        if dialog.ask():
            chosen, reason, least = dialog.chosen, dialog.reason, dialog.least

            def show_accepted(ruling: int) -> None:
                self._rulings[self._review.task.name].append(_UndoStep(ruling, slow=True))
                self._show_list(self._position)
                self._workspace.toast(f"Accepted {counted(len(chosen), 'proposal')}.")

            self._write(
                lambda project: self._review.accept(project.database, chosen, reason, least),
                show_accepted,
                slow=True,
            )

    def _undo(self) -> None:
        rulings = self._rulings[self._review.task.name]

        def show_undone(indexes: list[int]) -> None:
            self._start = rulings.pop().anchor, False
            self._show_list(self._place_of(indexes))
            self._workspace.toast(f"Undid the last change to {counted(len(indexes), 'item')}.")

        ruling, slow, _ = rulings[-1]
        self._write(
            lambda project: self._review.undo(project.database, ruling), show_undone, slow=slow
        )

    def _write(
        self, work: Callable[[Project], T], done: Callable[[T], None], *, slow: bool
    ) -> None:
        """Write, in the background if it is `slow`, and tell the other pages."""
        operations = self._workspace.operations

        def finish(result: T) -> None:
            self.writing = True
            try:
                operations.changed.emit(Change.GOLD)
            finally:
                self.writing = False
            self.ruled.emit()
            done(result)

        if slow:
            operations.write_later(
                "Saving", lambda project, _: work(project), Change.NOTHING, finish
            )
        else:
            finish(operations.write(work, Change.NOTHING))


def _is_long(item: Item) -> bool:
    return len(item.text or "") > _LONG_TEXT
