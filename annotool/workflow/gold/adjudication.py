"""The lists of items that a lead works through, worst first, and their unsaved edits."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

import numpy as np

from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray
from annotool.model.errors import InputError
from annotool.model.gold import Basis, Rule, Status, has_status, in_dispute
from annotool.model.items import Item
from annotool.model.messages import counted, listed
from annotool.model.progress import Progress, silent
from annotool.model.task import Task
from annotool.model.values import Value
from annotool.storage import decisions, gold_builds, items, operations, standings, undoing
from annotool.storage.database import Database
from annotool.workflow.desk.drafts import Drafts
from annotool.workflow.desk.sheet import Sheet
from annotool.workflow.gold import deciding
from annotool.workflow.gold.building import current_outcome
from annotool.workflow.gold.deciding import Act
from annotool.workflow.gold.disputes import Disputes, Verdicts, add_verdicts
from annotool.workflow.gold.explaining import Explanation, examine
from annotool.workflow.gold.summary import Holdings, status_counts

# The desk keeps drafts by round, and the lead has only one.
_DRAFT_ROUND = 1


class Queue(Enum):
    """A list of items to work through. The values are captions."""

    OPEN = "Needs a decision"
    STALE = "Stale decisions"
    GRAY = "Gray zone"
    DOUBTFUL = "Gold, least certain first"
    SINGLE = "Gold on one answer"
    DECIDED = "Decided"
    PENDING = "Waiting for answers"

    @classmethod
    def named(cls, name: str) -> "Queue":
        if name.upper() not in cls.__members__:
            names = listed(queue.name.lower() for queue in cls)
            raise InputError(
                "unknown_list",
                "There is no list of items called {name!r}. Choose from {known}.",
                name=name,
                known=names,
            )
        return cls[name.upper()]

    def holds(self, basis: IntArray, stale: BoolArray, partly_gray: BoolArray) -> BoolArray:
        decided = (basis == Basis.DECIDED) | (basis == Basis.IMPORTED)
        match self:
            case Queue.OPEN:
                return has_status(basis, Status.OPEN) | stale
            case Queue.STALE:
                return stale
            case Queue.GRAY:
                return has_status(basis, Status.GRAY) | partly_gray
            case Queue.DOUBTFUL:
                return has_status(basis, Status.GOLD) & ~decided
            case Queue.SINGLE:
                return basis == Basis.SINGLE
            case Queue.DECIDED:
                return decided | (basis == Basis.ACCEPTED)
            case Queue.PENDING:
                return basis == Basis.PENDING


def worst_first(chosen: BoolArray, confidence: FloatArray) -> IntArray:
    items = np.flatnonzero(chosen)
    return items[np.argsort(confidence[items], kind="stable")]


class Draft(NamedTuple):
    """An edit that is not a decision yet. An empty editor gives None, which is not kept."""

    value: Value | None
    reason: str = ""


class Case(NamedTuple):
    """One item as the lead sees it."""

    explanation: Explanation
    # An answer that comes after this moment makes the decision stale, even before it is made.
    answers_end: int
    draft: Draft | None
    disputes: Disputes | None = None


class Review:
    """Where every item of a task stands, kept up to date as the lead decides.

    It is plain data, so the worker can make it. Every method that rules returns the ruling's id,
    for `undo`.
    """

    def __init__(self, database: Database, task: str | None, progress: Progress = silent) -> None:
        self._outcome = current_outcome(database, task, progress)
        self._stored, self._by_rule = self._outcome.stored, self._outcome.standing
        standing = self._outcome.decided(database)
        self._basis, self._stale = standing.basis.copy(), standing.stale.copy()
        self._decided, self._partly_gray = standing.ruling != MISSING, standing.partly_gray
        self._order = worst_first(np.ones(len(standing), bool), self._by_rule.confidence)
        self._holdings = Holdings(self.task, self._by_rule.values)

    @property
    def task(self) -> Task:
        return self._stored.task

    @property
    def rule(self) -> Rule:
        return self._outcome.rule

    @property
    def labels(self) -> list[str]:
        return self._holdings.labels

    @property
    def counts(self) -> dict[str, int]:
        flagged = {"stale": self._stale, "conflicts": self._basis == Basis.CONFLICT}
        flagged["partly"] = in_dispute(self._basis) & bool(self._stored.kind.parts)
        flagged["partly_gray"] = self._partly_gray
        counts = status_counts(self._basis, frozen=False)
        return counts | {name: int(chosen.sum()) for name, chosen in flagged.items()}

    def queue(self, queue: Queue, label: str | None = None) -> IntArray:
        """Items' indexes, worst first. With a `label`, those whose proposal holds it."""
        chosen = queue.holds(self._basis, self._stale, self._partly_gray)
        if label is not None:
            chosen = chosen & self._holdings.holding(label, self._by_rule.value)
        return self._order[chosen[self._order]]

    def case(self, database: Database, index: int) -> Case:
        with database.read() as tx:
            [item] = items.read(tx, [index])
            explanation, disputes = examine(tx, self._outcome, item)
            end = gold_builds.answers_end(tx)
        sheet = self._drafts(database).get(item, _DRAFT_ROUND)
        draft = Draft(sheet.values[self.task.name], sheet.note) if sheet and sheet.values else None
        return Case(explanation, end, draft, disputes)

    def keep_draft(self, database: Database, item: Item, draft: Draft | None) -> None:
        """Keep an edit on this computer, for the next `case` of its item. None drops it."""
        sheet = None
        if draft is not None:
            values = {} if draft.value is None else {self.task.name: draft.value}
            sheet = Sheet(values, note=draft.reason)
        drafts = self._drafts(database)
        drafts.put(item, _DRAFT_ROUND, sheet)
        drafts.write()

    def decide(
        self, database: Database, case: Case, values: Sequence[Value], reason: str = ""
    ) -> int:
        item = case.explanation.item
        checked = deciding.checked_values(self._stored, values, item)
        with operations.record(database, "ruling", f"Decided the item {item.id}") as tx:
            deciding.refuse_changed(tx, self._outcome, np.array([item.index]))
            act = Act(None, reason, case.answers_end)
            ruling = deciding.rule_on(tx, self._stored, [item.index] * len(checked), checked, act)
            if case.disputes:
                gray = deciding.gray_verdicts(case.disputes.states)
                add_verdicts(tx, self._stored, ruling, item.index, gray)
        self._catch_up(database, [item.index])
        return ruling

    def settle(
        self, database: Database, case: Case, verdicts: Verdicts, reason: str = ""
    ) -> tuple[int, set[int]]:
        """Decide on parts. Returns the ruling's id, and the case's disputes that it changed."""
        item, disputes = case.explanation.item, case.disputes
        assert disputes
        with operations.record(database, "ruling", f"Settled a dispute in {item.id}") as tx:
            act = Act(None, reason, case.answers_end)
            ruling = deciding.settle(tx, self._outcome, item, verdicts, act)
        changed = disputes.note(verdicts, ruling)
        self._basis[item.index], self._stale[item.index] = disputes.standing_after_decision
        self._decided[item.index], self._partly_gray[item.index] = True, bool(disputes.gray)
        return ruling.id, changed

    def mark_gray(self, database: Database, case: Case, reason: str) -> int:
        item = case.explanation.item
        with operations.record(database, "ruling", f"Marked the item {item.id} gray") as tx:
            act = Act(None, reason, case.answers_end)
            ruling = deciding.rule_on(tx, self._stored, [item.index], [None], act)
        self._catch_up(database, [item.index])
        return ruling

    def reopen(self, database: Database, case: Case) -> int:
        """Take back a gray mark, or else every decision on the item."""
        item, gray = case.explanation.item, case.explanation.basis is Basis.MARKED
        with operations.record(database, "ruling", f"Reopened the item {item.id}") as tx:
            ruling = deciding.begin(tx, self._stored, Act())
            decisions.withdraw(tx, self._stored, ruling, [item.index], gray_only=gray)
        self._catch_up(database, [item.index])
        return ruling

    def acceptable(self, among: IntArray, min_confidence: float) -> IntArray:
        """Those whose proposal can be taken in bulk: neither tied nor decided already."""
        undecided = ~self._decided | in_dispute(self._basis)
        return among[(deciding.acceptable(self._by_rule, min_confidence) & undecided)[among]]

    def accept(
        self, database: Database, indexes: IntArray, reason: str = "", min_confidence: float = 0
    ) -> int:
        summary = f"Accepted the proposal for {counted(len(indexes), 'item')}"
        with operations.record(database, "ruling", summary) as tx:
            ruling = deciding.accept(tx, self._outcome, indexes, min_confidence, None, reason)
        self._catch_up(database, indexes.tolist())
        return ruling

    def undo(self, database: Database, ruling: int) -> list[int]:
        """Take back a ruling, and return the items that it touched."""
        with database.write() as tx:
            indexes = undoing.undo_ruling(tx, ruling)
        self._catch_up(database, indexes)
        return indexes

    def _drafts(self, database: Database) -> Drafts:
        return Drafts(database.uid, f"adjudicator of {self._stored.uid}", [self._stored])

    def _catch_up(self, database: Database, indexes: Sequence[int]) -> None:
        with database.read() as tx:
            if len(indexes) == 1:
                now, rows = standings.of_item(tx, self._stored, self._by_rule, indexes[0])[0], [0]
            else:
                now, rows = standings.decided(tx, self._stored, self._by_rule), list(indexes)
        self._basis[indexes], self._stale[indexes] = now.basis[rows], now.stale[rows]
        self._decided[indexes] = now.ruling[rows] != MISSING
        self._partly_gray[indexes] = now.partly_gray[rows]
