"""Where each item stands on its way to the gold standard, and why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum
from typing import Self

import numpy as np

from annotool.model.answers import code_values
from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.values import Value

NO_VALUE = -1
NO_RULING = -1


class Status(Enum):
    GOLD = "gold"
    GRAY = "gray"
    # Needs the lead.
    OPEN = "open"
    PENDING = "pending"
    UNANSWERED = "unanswered"


class Basis(IntEnum):
    """Stored as numbers, whose tens give the status."""

    UNANSWERED = 0

    UNANIMOUS = 10
    MAJORITY = 11
    AVERAGE = 12
    MODEL = 13
    SINGLE = 14
    DECIDED = 15
    IMPORTED = 16

    MARKED = 20
    UNSURE = 21
    LOW_AGREEMENT = 22
    HIGH_ENTROPY = 23
    LOW_CONFIDENCE = 24

    DISPUTED = 30
    TIED = 31
    TOO_FEW = 32
    SKIPPED = 33

    PENDING = 40

    @property
    def status(self) -> Status:
        return _STATUS_BY_TENS[self // 10]

    @property
    def word(self) -> str:
        """The name in exports and JSON."""
        return self.name.lower()


_STATUS_BY_TENS = (Status.UNANSWERED, Status.GOLD, Status.GRAY, Status.OPEN, Status.PENDING)


@dataclass(frozen=True)
class Ruling:
    """One act of the lead, on one item or on many."""

    id: int
    by: str
    # Unix time.
    at: int
    reason: str
    imported: bool


@dataclass(frozen=True)
class Decisions:
    """The decisions in force, one row an item. `value` is NO_VALUE for gray."""

    item: IntArray
    values: Sequence[Value]
    value: IntArray
    rulings: Mapping[int, Ruling]
    ruling: IntArray
    # An answer changed after the decision.
    stale: BoolArray
    # The further accepted values of the few items that have several.
    alternatives: Mapping[int, tuple[Value, ...]]

    def __len__(self) -> int:
        return len(self.item)


@dataclass(frozen=True)
class Standing:
    """One row for every item of the project, in the order of their indexes.

    Only where the status is gold is `value` a gold value. Elsewhere it is at most a proposal.
    """

    basis: IntArray
    values: Sequence[Value]
    value: IntArray
    # The share of votes behind the value or, under the model, its probability. NaN for no value.
    confidence: FloatArray
    ruling: IntArray
    stale: BoolArray
    rulings: Mapping[int, Ruling] = field(default_factory=dict)
    alternatives: Mapping[int, tuple[Value, ...]] = field(default_factory=dict)

    @classmethod
    def undecided(
        cls, basis: IntArray, values: Sequence[Value], value: IntArray, confidence: FloatArray
    ) -> Self:
        ruling, stale = np.full(len(basis), NO_RULING), np.zeros(len(basis), bool)
        return cls(basis, values, value, confidence, ruling, stale)

    def __len__(self) -> int:
        return len(self.basis)

    def has(self, *statuses: Status) -> BoolArray:
        return np.isin(self.basis, [basis for basis in Basis if basis.status in statuses])

    def value_of(self, item: int) -> Value | None:
        return None if self.value[item] == NO_VALUE else self.values[self.value[item]]

    def references(self, item: int) -> tuple[Value, ...]:
        """Every accepted value of a gold item, the main one first."""
        return (self.values[self.value[item]], *self.alternatives.get(item, ()))

    def under(self, decisions: Decisions) -> Self:
        """With the lead's decisions in place of what the rule said of those items."""
        values, codes = code_values([*self.values, *decisions.values])
        value = np.append(codes[: len(self.values)], NO_VALUE)[self.value]
        gold = decisions.value != NO_VALUE
        value[decisions.item[gold]] = codes[len(self.values) :][decisions.value[gold]]
        confidence = self.confidence.copy()
        confidence[decisions.item[gold]] = 1.0
        imports = [ruling.id for ruling in decisions.rulings.values() if ruling.imported]
        basis, ruling, stale = self.basis.copy(), self.ruling.copy(), self.stale.copy()
        basis[decisions.item] = np.select(
            [~gold, np.isin(decisions.ruling, imports)],
            [Basis.MARKED, Basis.IMPORTED],
            Basis.DECIDED,
        )
        ruling[decisions.item] = decisions.ruling
        stale[decisions.item] = decisions.stale
        columns = replace(self, basis=basis, values=values, value=value, confidence=confidence)
        return replace(
            columns,
            ruling=ruling,
            stale=stale,
            rulings=decisions.rulings,
            alternatives=decisions.alternatives,
        )
