"""All the answers to one task as integer-coded columns, from a file or from a project alike."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import count
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray
from annotool.model.batch import Batch, Purpose
from annotool.model.coded_tuples import CodedTuples
from annotool.model.columnar import taken
from annotool.model.frames import frame_cells
from annotool.model.items import Item, Items
from annotool.model.lazy import LazyList, made
from annotool.model.preferences import order_text
from annotool.model.serialising import json_keys
from annotool.model.task import Task
from annotool.model.values import Value

if TYPE_CHECKING:
    import polars as pl

SKIPPED = MISSING

_COLUMNS = (
    *("item", "annotator", "value", "round", "replaced"),
    *("unsure", "note", "seconds", "answered_at", "guidelines_revision"),
    *("purpose", "batch", "assisted", "by_model", "excluded", "retired", "shown"),
)


class State(IntEnum):
    """Stored as numbers. An item never seen has no revision at all."""

    ANSWERED = 0
    SKIPPED = 1
    # Taken back, as by undo: the item counts as not seen.
    WITHDRAWN = 2


@dataclass(frozen=True)
class Answer:
    """`value` is None unless the state is ANSWERED; "nothing to mark" is the empty tuple."""

    task: str
    item: int
    annotator: str
    value: Value | None
    state: State = State.ANSWERED
    round: int = 1
    unsure: bool = False
    note: str = ""
    seconds: float | None = None
    # A model's suggestion was on screen.
    assisted: bool = False
    # The note asks the lead for a reply.
    question: bool = False
    # The order in which the item's candidates were on screen, as `preferences.order_code` gives it.
    shown: int | None = field(default=None, kw_only=True)
    # The model's predictions that suggested to this desk, also where the item was kept blind.
    prediction_uid: int | None = None


@dataclass(frozen=True)
class Revision:
    """An answer as it was stored at one moment."""

    id: int
    answer: Answer
    current: bool
    # Unix time, where it is known.
    answered_at: float | None
    guidelines_revision: int | None
    # Which content of the item was on screen, counted from 0.
    item_revision: int = 0
    # It was given on other content or another scale than today's, and cannot count.
    outdated: bool = False
    purpose: Purpose = Purpose.INDEPENDENT


class AnswerRow(NamedTuple):
    """One row of `Answers`, with the item's id and the annotator's name in place of codes."""

    item: str
    annotator: str
    # None for a skip.
    value: Value | None
    round: int


@dataclass(frozen=True)
class Answers:
    """The answers to one task as columns, with one row per answer, in no fixed order.

    `item`, `annotator` and `value` index `items`, `annotators` and `values`, any of which may
    hold entries that no row uses. Each distinct value is listed once, so two answers are equal
    exactly when their codes are. An optional column is None where nothing is known of it.
    """

    task: Task
    items: Items
    annotators: Sequence[str]
    values: Sequence[Value]
    item: IntArray
    annotator: IntArray
    # SKIPPED where the annotator passed over the item.
    value: IntArray
    # 1 for the first pass.
    round: IntArray | None = None
    # A later row overrules this one, which is history.
    replaced: BoolArray | None = None
    unsure: BoolArray | None = None
    # Strings, empty for no note.
    note: NDArray[np.object_] | None = None
    # NaN where unknown; `answered_at` is Unix time.
    seconds: FloatArray | None = None
    answered_at: FloatArray | None = None
    # 0 where unknown.
    guidelines_revision: IntArray | None = None
    # Nobody knows who gave the votes, and `annotator` is only a vote's place within its item.
    anonymous: bool = False
    # Each row's `Purpose` as recorded. Read `purposes`, which fills in the rest.
    purpose: IntArray | None = None
    # An index into `batches`, or MISSING for an answer that was not handed out.
    batch: IntArray | None = None
    batches: Sequence[Batch] = ()
    # A model's suggestion was on screen.
    assisted: BoolArray | None = None
    # The annotator is a model; the annotator is excluded; the item is retired.
    by_model: BoolArray | None = None
    excluded: BoolArray | None = None
    retired: BoolArray | None = None
    # As for `Answer`, and MISSING where unknown.
    shown: IntArray | None = None

    @property
    def purposes(self) -> IntArray:
        """Each row's `Purpose`. A later round is a repeat, unless it was asked for otherwise."""
        recorded = np.zeros(len(self), np.int8) if self.purpose is None else self.purpose
        if self.round is None:
            return recorded
        is_first = (recorded == Purpose.INDEPENDENT) | (recorded == Purpose.TIE_BREAK)
        return np.where(is_first & (self.round > 1), np.int8(Purpose.REPEAT), recorded)

    def __len__(self) -> int:
        return len(self.item)

    def __iter__(self) -> Iterator[AnswerRow]:
        return map(AnswerRow, *self._decoded().values())

    def to_frame(self) -> "pl.DataFrame":
        """A polars frame with one row per answer: `item`, `annotator`, `value` and `round`.

        A skip has a null value, a set of labels is a list, and spans are a list of structs. If
        any span has gaps, attributes or relations, each has a field `details` with them as JSON.
        The optional columns, such as `unsure` and `note`, follow where they are known.
        """
        import polars as pl

        columns = self._decoded()
        distinct = pl.Series([*frame_cells(self.values), None], strict=False)
        details = {name: getattr(self, name) for name in _COLUMNS if name not in columns}
        known = {name: column.tolist() for name, column in details.items() if column is not None}
        if self.purpose is not None:
            known["purpose"] = [Purpose(code).word for code in self.purposes.tolist()]
        if self.shown is not None:
            known["shown"] = [order_text(code) or None for code in known["shown"]]
        if self.batch is not None:
            names = [*(batch.name for batch in self.batches), None]
            known["batch"] = [names[code] for code in known["batch"]]
        frame = pl.DataFrame({**columns, "value": distinct.gather(self.value), **known})
        return frame.fill_nan(None)

    def _decoded(self) -> dict[str, list[Any]]:
        ids, values = self.items.ids, [*self.values, None]
        return {
            "item": [ids[index] for index in self.item.tolist()],
            "annotator": [self.annotators[code] for code in self.annotator.tolist()],
            "value": [values[code] for code in self.value.tolist()],
            "round": [1] * len(self) if self.round is None else self.round.tolist(),
        }

    def where(self, rows: BoolArray | IntArray) -> Self:
        """Select `rows`. The codes of items, annotators and values do not change."""
        columns = {name: getattr(self, name) for name in _COLUMNS}
        kept: dict[str, Any] = {
            name: column[rows] for name, column in columns.items() if column is not None
        }
        return replace(self, **kept)

    def votes(self, round: int = 1) -> Self:
        """The answers of one `round` that count: at most one per item and annotator."""
        counts = self.value != SKIPPED
        if self.round is not None:
            counts &= self.round == round
        elif round != 1:
            counts[:] = False
        if self.replaced is not None:
            counts &= ~self.replaced
        return self if counts.all() else self.where(counts)

    def current(self) -> Self:
        """The answers without the rows that later rows have replaced."""
        return self if self.replaced is None else replace(self.where(~self.replaced), replaced=None)

    def trimmed(self) -> Self:
        """Without the values that no row has.

        :meta private:
        """
        values, codes = in_use(self.values, self.value)
        return replace(self, values=values, value=codes)

    def among(self, indexes: IntArray) -> Self:
        """The answers to the items at these sorted `indexes`. Other items are not listed."""
        if len(indexes) == len(self.items):
            return self
        kept, part = self.where(np.isin(self.item, indexes)), self.items.subset(indexes)
        items = Items(lambda: part.ids, lambda: part.texts, lambda: part.fields, length=len(part))
        return replace(kept, items=items, item=np.searchsorted(indexes, kept.item).astype(np.int32))

    def with_values(self, values: Iterable[Value], task: Task | None = None) -> Self:
        """Put `values` in place of the present ones. Those that are now equal share a code.

        :meta private:
        """
        if isinstance(values, list) and _are_surely_distinct(values):
            return replace(self, task=task or self.task, values=values)
        distinct, codes = code_values(values)
        recoded = self.value
        if not np.array_equal(codes, np.arange(len(codes))):
            # SKIPPED is -1, so it finds itself in the last place.
            recoded = np.append(codes, np.int32(SKIPPED))[recoded]
        return replace(self, task=task or self.task, values=distinct, value=recoded)


def _are_surely_distinct(values: list[Value]) -> bool:
    """Values mostly are. Sorting their hashes takes a third of the time that coding them does."""
    hashes = np.sort(np.fromiter(map(hash, [*values, None]), np.int64))
    return bool(np.diff(hashes).all())


def in_use(values: Sequence[Value], codes: IntArray) -> tuple[Sequence[Value], IntArray]:
    """The values that the codes name, in the same order, and the codes into them."""
    present = np.zeros(codes.max(initial=0) + 2, bool)
    present[codes] = True
    rows = np.flatnonzero(present[:-1])
    recoded = np.append(np.cumsum(present[:-1], dtype=np.int32) - 1, np.int32(SKIPPED))
    if isinstance(values, LazyList) and (some := values.only(rows)) is not None:
        return some, recoded[codes]
    return made(values) if len(rows) == len(values) else taken(values, rows), recoded[codes]


def code_values(values: Iterable[Value | None]) -> tuple[Sequence[Value], IntArray]:
    """The distinct values in order of appearance, and each one's code. None is SKIPPED."""
    if isinstance(values, Sequence) and isinstance(coded := made(values), CodedTuples):
        return coded.distinct()
    codes = defaultdict[Any, int](count().__next__, {None: SKIPPED})
    column = np.fromiter(map(codes.__getitem__, values), np.int32)
    return list(codes)[1:], column


@json_keys(
    item="item.id",
    task="current.answer.task",
    annotator="current.answer.annotator",
    current="current_text",
    rival="rival_text",
)
@dataclass(frozen=True)
class Conflict:
    """An answer edited in two copies. Both are kept, and `current` stands until one is chosen."""

    item: Item
    current: Revision
    rival: Revision
    # The two in words.
    current_text: str
    rival_text: str
