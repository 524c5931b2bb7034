"""Where each item stands on its way to the gold standard, and why."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from datetime import UTC, datetime
from enum import Enum, IntEnum
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from annotool.model.answers import code_values
from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray
from annotool.model.coded_tuples import CodedTuples
from annotool.model.columnar import concatenated, ranked, taken
from annotool.model.errors import InputError
from annotool.model.item_values import ItemValues
from annotool.model.messages import listed
from annotool.model.parts import Part
from annotool.model.ragged import ranges
from annotool.model.serialising import json_keys
from annotool.model.values import Value

UNANIMOUS, MAJORITY, MODEL = RULES = ("unanimous", "majority", "model")
MEDIAN, MEAN = AVERAGES = ("median", "mean")

_SHARES = ("threshold", "gray_share", "min_agreement", "min_confidence", "max_unsure")


@dataclass(frozen=True)
class Rule:
    """How votes become gold. `Gold.build` documents each setting."""

    name: str = UNANIMOUS
    # For `majority`, the share of votes that a value needs. None asks for more than half.
    threshold: float | None = None
    # An item with fewer answers goes to the lead.
    min_votes: int = 1
    # Ratings agree when they lie within `tolerance` of their average. None fits it to the scale.
    average: str = MEDIAN
    tolerance: float | None = None

    # The rest send items to the gray zone. `gray_share` takes the least certain ones.
    gray_share: float | None = None
    min_agreement: float | None = None
    min_confidence: float | None = None
    # In bits.
    max_entropy: float | None = None
    # The share of an item's answers that may be flagged unsure.
    max_unsure: float | None = None

    def __post_init__(self) -> None:
        if self.name not in RULES:
            raise InputError(
                "unknown_rule",
                "There is no rule {name!r}. Choose from {known}.",
                name=self.name,
                known=listed(RULES),
            )
        if self.average not in AVERAGES:
            raise InputError(
                "unknown_average",
                "There is no average {name!r}. Choose from {known}.",
                name=self.average,
                known=listed(AVERAGES),
            )
        for name, number in asdict(self).items():
            if not isinstance(number, int | float):
                continue
            if name in _SHARES:
                check_share(name, number)
            elif not 0 <= number < float("inf"):
                raise InputError(
                    "negative_setting",
                    "The setting {name!r} must be 0 or more, not {number:g}.",
                    name=name,
                    number=number,
                )
        if self.threshold is not None and self.name != MAJORITY:
            raise InputError(
                "threshold_without_majority", "{option.threshold} goes with {option.rule:majority}."
            )

    @property
    def unsure_limit(self) -> float:
        """Half by default, but a gray share of 0 asks that nothing be set aside."""
        if self.max_unsure is not None:
            return self.max_unsure
        return 1.0 if self.gray_share == 0 else 0.5

    def backs(self, confidence: FloatArray) -> BoolArray:
        """Whether each share of the votes, or probability, is enough."""
        if self.name == UNANIMOUS:
            return np.equal(confidence, 1)
        return confidence > 0.5 if self.threshold is None else reaches(confidence, self.threshold)

    def __str__(self) -> str:
        """The rule's signature, which versions store and cards quote.

        >>> str(Rule("majority", threshold=0.75, min_votes=3))
        'majority --threshold 0.75 --min-votes 3'
        """
        defaults = asdict(Rule(self.name))
        options = (
            f"--{name.replace('_', '-')} {part if isinstance(part, str) else format(part, 'g')}"
            for name, part in asdict(self).items()
            if part != defaults[name]
        )
        return " ".join([self.name, *options])


def reaches(confidence: FloatArray, least: float) -> BoolArray:
    """Whether each is `least` or more. People write two votes in three as 0.67, and mean it."""
    return confidence >= (2 / 3 if 2 / 3 < least <= 0.67 else least)


def check_share(name: str, number: float) -> None:
    if not 0 <= number <= 1:
        raise InputError(
            "not_a_share",
            "The setting {name!r} is a share from 0 to 1, not {number:g}.",
            name=name,
            number=number,
        )


def rule_in_words(rule: Rule | str) -> str:
    """A rule or its signature, for reading in any interface.

    >>> rule_in_words(Rule("majority", threshold=0.75, min_votes=3))
    'majority, threshold 0.75, min votes 3'
    """
    return re.sub(r" --([a-z-]+)", lambda found: f", {found[1].replace('-', ' ')}", str(rule))


class Status(Enum):
    GOLD = "gold"
    GRAY = "gray"
    # Needs the lead.
    OPEN = "open"
    PENDING = "pending"
    UNANSWERED = "unanswered"


class Basis(IntEnum):
    """Why an item has its status. Stored as numbers, whose tens give the status."""

    UNANSWERED = 0
    # It keeps its row, and counts nowhere.
    RETIRED = 1

    UNANIMOUS = 10
    MAJORITY = 11
    AVERAGE = 12
    MODEL = 13
    SINGLE = 14
    DECIDED = 15
    IMPORTED = 16
    ACCEPTED = 17
    # Only in a version: some of its parts were unresolved, and are gray.
    PARTLY = 18

    MARKED = 20
    UNSURE = 21
    LOW_AGREEMENT = 22
    HIGH_ENTROPY = 23
    LOW_CONFIDENCE = 24

    DISPUTED = 30
    TIED = 31
    TOO_FEW = 32
    SKIPPED = 33
    CONFLICT = 34
    RETIRED_LABEL = 35

    PENDING = 40

    @property
    def status(self) -> Status:
        return _STATUS_BY_TENS[self // 10]

    @property
    def word(self) -> str:
        """The name in exports and JSON."""
        return self.name.lower()


# Nothing but differing answers keeps such an item from being gold.
IN_DISPUTE = (Basis.DISPUTED, Basis.TIED)
_STATUS_BY_TENS = (Status.UNANSWERED, Status.GOLD, Status.GRAY, Status.OPEN, Status.PENDING)


def has_status(basis: IntArray, *statuses: Status) -> BoolArray:
    return np.repeat([status in statuses for status in _STATUS_BY_TENS], 10)[basis]


def in_dispute(basis: IntArray) -> BoolArray:
    return np.isin(basis, IN_DISPUTE)


class RulingKind(Enum):
    BY_HAND = "by_hand"
    # Proposals that were taken unseen.
    IN_BULK = "in_bulk"
    IMPORTED = "imported"


@json_keys("by", "reason", at="time")
@dataclass(frozen=True)
class Ruling:
    """One act of the lead, on one item or on many."""

    id: int
    by: str
    # Unix time.
    at: int
    reason: str
    kind: RulingKind

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.at, UTC)


@json_keys("values", "taken_back", by="ruling.by", at="ruling.time", reason="ruling.reason")
@dataclass(frozen=True)
class PastDecision:
    ruling: Ruling
    # Empty for gray.
    values: tuple[Value, ...]
    taken_back: bool


@dataclass(frozen=True)
class Decisions:
    """The decisions in force, one row per item. `value` is MISSING for gray."""

    item: IntArray
    values: Sequence[Value]
    value: IntArray
    rulings: Mapping[int, Ruling]
    ruling: IntArray
    # An answer changed after the decision.
    stale: BoolArray
    # The further accepted values of the few items that have several.
    alternatives: Mapping[int, tuple[Value, ...]]
    # The positions among `values` of those that have a retired label.
    retired_values: Sequence[int] = ()

    def __len__(self) -> int:
        return len(self.item)

    def known(self, count: int) -> dict[int, Value]:
        """The values that may teach a model, by item, among the first `count` items."""
        # What was accepted unseen would only teach the model its own opinion.
        seen = (self.basis != Basis.ACCEPTED) & (self.value != MISSING) & (self.item < count)
        rows = zip(self.item[seen].tolist(), self.value[seen].tolist(), strict=True)
        return {item: self.values[code] for item, code in rows}

    @property
    def basis(self) -> IntArray:
        def of_kind(kind: RulingKind) -> BoolArray:
            return np.isin(self.ruling, [r.id for r in self.rulings.values() if r.kind is kind])

        cases = {
            Basis.MARKED: self.value == MISSING,
            Basis.RETIRED_LABEL: np.isin(self.value, self.retired_values),
            Basis.IMPORTED: of_kind(RulingKind.IMPORTED),
            Basis.ACCEPTED: of_kind(RulingKind.IN_BULK),
        }
        return np.select(list(cases.values()), list(cases), Basis.DECIDED)


class PartState(NamedTuple):
    """Where one part stands. With the status gold it is settled, be it `kept` or dropped."""

    basis: Basis = Basis.UNANIMOUS
    kept: bool = True
    confidence: float = 1.0
    ruling: int = MISSING
    # An answer that came after the decision speaks against it.
    stale: bool = False

    @property
    def status(self) -> Status:
        return self.basis.status

    @property
    def in_gold(self) -> bool:
        return self.kept and self.status is Status.GOLD


@dataclass(frozen=True)
class PartStanding:
    """Where the parts of items stand, in the order of the items.

    A part of an item's value that has no row here is beyond doubt.
    """

    parts: Sequence[Part]
    part: IntArray
    item: IntArray
    basis: IntArray
    kept: BoolArray
    confidence: FloatArray

    def __len__(self) -> int:
        return len(self.item)

    @property
    def columns(self) -> tuple[NDArray[Any], ...]:
        return self.part, self.item, self.basis, self.kept, self.confidence

    def has(self, *statuses: Status) -> BoolArray:
        return has_status(self.basis, *statuses)

    def where(self, rows: BoolArray | IntArray | slice) -> Self:
        return type(self)(self.parts, *(column[rows] for column in self.columns))

    def rows_of(self, item: int) -> Self:
        return self.where(slice(*np.searchsorted(self.item, [item, item + 1])))

    def among(self, items: IntArray) -> tuple[Self, IntArray]:
        """The rows of these items, and how many each has."""
        starts, ends = (self.item.searchsorted(items, side) for side in ("left", "right"))
        return self.where(ranges(starts, ends - starts)), ends - starts

    def parts_of(self, items: IntArray) -> CodedTuples:
        """For each of these items, its parts that have a row."""
        rows, sizes = self.among(items)
        return CodedTuples.sized(self.parts, rows.part, sizes).trimmed()

    def in_order(self) -> Self:
        """By item and then by part, with a part of its own for each row."""
        parts, rank = ranked(self.parts)
        keys = self.item * np.int64(len(parts)) + rank[self.part]
        rows = self.where(np.argsort(keys, kind="stable"))
        return replace(rows, parts=taken(self.parts, rows.part), part=np.arange(len(rows)))

    def replacing(self, items: IntArray, new: Self) -> Self:
        """With `new` rows in place of those of these items."""
        old = self.where(~np.isin(self.item, items))
        used, part = np.unique(old.part, return_inverse=True)
        kept = taken(old.parts, used) if len(used) else []
        old, new = replace(old, part=part), replace(new, part=new.part + len(kept))
        columns = map(np.concatenate, zip(old.columns, new.columns, strict=True))
        both = type(self)(concatenated(kept, new.parts), *columns)
        return both.where(np.argsort(both.item, kind="stable"))


_NO_ROWS = np.empty(0, np.int64)
NO_PARTS = PartStanding([], _NO_ROWS, _NO_ROWS, _NO_ROWS, np.empty(0, bool), np.empty(0))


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
    # The proposal is arbitrary: another value ties with it, or a merge conflict is unsettled.
    tied: BoolArray
    ruling: IntArray
    stale: BoolArray
    rulings: Mapping[int, Ruling] = field(default_factory=dict)
    alternatives: Mapping[int, tuple[Value, ...]] = field(default_factory=dict)
    parts: PartStanding = NO_PARTS

    @classmethod
    def undecided(
        cls,
        basis: IntArray,
        values: Sequence[Value],
        value: IntArray,
        confidence: FloatArray,
        tied: BoolArray,
        parts: PartStanding = NO_PARTS,
    ) -> Self:
        ruling, stale = np.full(len(basis), MISSING), np.zeros(len(basis), bool)
        return cls(basis, values, value, confidence, tied, ruling, stale, parts=parts)

    def __len__(self) -> int:
        return len(self.basis)

    def has(self, *statuses: Status) -> BoolArray:
        return has_status(self.basis, *statuses)

    @property
    def partly_gray(self) -> BoolArray:
        """The items that have a gray part."""
        return np.bincount(self.parts.item[self.parts.has(Status.GRAY)], minlength=len(self)) > 0

    def value_of(self, item: int) -> Value | None:
        return None if self.value[item] == MISSING else self.values[self.value[item]]

    def values_of(self, items: IntArray) -> Sequence[Value]:
        """The values of these items, which all have one."""
        codes = self.value[items]
        assert MISSING not in codes
        return taken(self.values, codes)

    def best_value(self, item: int) -> Value | None:
        """The gold value, or else the proposal unless it is only one of several that tie."""
        arbitrary = self.tied[item] and Basis(self.basis[item]).status is not Status.GOLD
        return None if arbitrary else self.value_of(item)

    def references(self, item: int) -> tuple[Value, ...]:
        """Every accepted value of a gold item, the main one first."""
        return (self.values[self.value[item]], *self.alternatives.get(item, ()))

    def only(self, item: int) -> Self:
        """The rule's outcome for one item, as item 0."""
        row, value = slice(item, item + 1), self.value_of(item)
        values, code = ([], MISSING) if value is None else ([value], 0)
        own = self.parts.rows_of(item)
        return self.undecided(
            self.basis[row],
            values,
            np.array([code]),
            self.confidence[row],
            self.tied[row],
            replace(own, item=own.item - item),
        )

    def under(self, decisions: Decisions) -> Self:
        """With the lead's decisions in place of what the rule said of those items."""
        if not len(decisions):
            return self
        # Items that were added after the rule ran have no row here.
        rows = decisions.item < len(self)
        item, decided, ruled = decisions.item[rows], decisions.value[rows], decisions.ruling[rows]
        gold = decided != MISSING
        values, codes = code_values(concatenated(self.values, decisions.values))
        own_value = np.append(codes[: len(self.values)], MISSING)[self.value]
        basis = _with(self.basis, item, decisions.basis[rows])
        value = _with(own_value, item[gold], codes[len(self.values) :][decided[gold]])
        # Nobody looked at a proposal that was taken in bulk, so it is only as sure as the rule is.
        by_rule = np.where(value == own_value, self.confidence, 0)
        sure = _with(self.confidence, item[gold], 1.0)
        return replace(
            self,
            basis=basis,
            values=values,
            value=value,
            confidence=np.where(basis == Basis.ACCEPTED, by_rule, sure),
            tied=_with(self.tied, item[gold], False) | (basis == Basis.RETIRED_LABEL),
            ruling=_with(self.ruling, item, ruled),
            stale=_with(self.stale, item, decisions.stale[rows]),
            rulings=decisions.rulings,
            alternatives=decisions.alternatives,
            parts=self.parts.where(~np.isin(self.parts.item, item[gold])),
        )

    def with_values(self, changed: ItemValues) -> Self:
        """With other values for some items."""
        values, codes = code_values(concatenated(self.values, changed.value))
        value = np.append(codes[: len(self.values)], MISSING)[self.value]
        value[changed.item] = codes[len(self.values) :]
        return replace(self, values=values, value=value)


def _with(column: NDArray[Any], rows: IntArray, cells: ArrayLike) -> NDArray[Any]:
    changed = column.copy()
    changed[rows] = cells
    return changed
