"""The lists of items that a lead works through, worst first."""

from collections.abc import Sequence
from enum import Enum
from typing import NamedTuple

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.errors import InputError
from annotool.model.gold import NO_RULING, Basis, Rule, RulingKind, Status, has_status
from annotool.model.messages import listed
from annotool.model.progress import Progress, silent
from annotool.model.task import Task
from annotool.model.values import Value
from annotool.storage import decisions, gold_builds, items
from annotool.storage.database import Database
from annotool.workflow.gold import deciding
from annotool.workflow.gold.building import current_outcome
from annotool.workflow.gold.deciding import Act
from annotool.workflow.gold.explaining import Explanation, explain_now
from annotool.workflow.gold.summary import Holdings, status_counts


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

    def holds(self, basis: IntArray, stale: BoolArray) -> BoolArray:
        decided = (basis == Basis.DECIDED) | (basis == Basis.IMPORTED)
        match self:
            case Queue.OPEN:
                return has_status(basis, Status.OPEN) | stale
            case Queue.STALE:
                return stale
            case Queue.GRAY:
                return has_status(basis, Status.GRAY)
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


class Case(NamedTuple):
    """One item as the lead sees it."""

    explanation: Explanation
    # An answer that comes after this moment makes the decision stale, even before it is made.
    answers_end: int


class Review:
    """Every method that changes something returns its ruling's id, for `undo`."""

    def __init__(self, database: Database, task: str | None, progress: Progress = silent) -> None:
        self._database = database
        self._outcome = current_outcome(database, task, progress)
        self._stored, self._by_rule = self._outcome.stored, self._outcome.standing
        standing = self._outcome.decided(database)
        self._basis, self._stale = standing.basis, standing.stale
        self._decided = standing.ruling != NO_RULING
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
        return status_counts(self._basis, frozen=False) | {"stale": int(self._stale.sum())}

    def queue(self, queue: Queue, label: str | None = None) -> IntArray:
        """Items' indexes, worst first. With a `label`, those whose proposal holds it."""
        chosen = queue.holds(self._basis, self._stale)
        if label is not None:
            chosen = chosen & self._holdings.holding(label, self._by_rule.value)
        return self._order[chosen[self._order]]

    def case(self, index: int) -> Case:
        with self._database.read() as tx:
            [item] = items.read(tx, [index])
            return Case(explain_now(tx, self._outcome, item), gold_builds.answers_end(tx))

    def decide(self, case: Case, values: Sequence[Value], reason: str = "") -> int:
        item = case.explanation.item
        checked = deciding.checked_values(self._stored, values, item.text)
        return self._rule([item.index] * len(checked), checked, Act(None, reason, case.answers_end))

    def mark_gray(self, case: Case, reason: str) -> int:
        return self._rule(
            [case.explanation.item.index], [None], Act(None, reason, case.answers_end)
        )

    def reopen(self, case: Case) -> int:
        """Take back a gray mark, or else every decision on the item."""
        explanation = case.explanation
        with self._database.write() as tx:
            ruling = deciding.begin(tx, self._stored, Act())
            gray = explanation.basis is Basis.MARKED
            decisions.withdraw(tx, self._stored, ruling, [explanation.item.index], gray_only=gray)
        self._catch_up([explanation.item.index])
        return ruling

    def acceptable(self, among: IntArray, min_confidence: float) -> IntArray:
        """Those whose proposal can be taken in bulk: neither tied nor decided already."""
        return among[(deciding.acceptable(self._by_rule, min_confidence) & ~self._decided)[among]]

    def accept(self, indexes: IntArray, reason: str = "") -> int:
        chosen = indexes.tolist()
        act = Act(None, reason, self._outcome.answers_end, RulingKind.IN_BULK)
        return self._rule(chosen, [self._by_rule.value_of(index) for index in chosen], act)

    def undo(self, ruling: int) -> list[int]:
        """Returns the items that it touched."""
        with self._database.write() as tx:
            indexes = decisions.undo(tx, ruling)
        self._catch_up(indexes)
        return indexes

    def _rule(self, indexes: Sequence[int], values: Sequence[Value | None], act: Act) -> int:
        with self._database.write() as tx:
            ruling = deciding.rule_on(tx, self._stored, indexes, values, act)
        self._catch_up(indexes)
        return ruling

    def _catch_up(self, indexes: Sequence[int]) -> None:
        with self._database.read() as tx:
            decided = decisions.in_force_on(tx, self._stored, indexes)
        self._basis[indexes] = self._by_rule.basis[indexes]
        self._stale[indexes] = self._decided[indexes] = False
        rows = np.isin(decided.item, indexes)
        item = decided.item[rows]
        self._basis[item], self._stale[item] = decided.basis[rows], decided.stale[rows]
        self._decided[item] = True
