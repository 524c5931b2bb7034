"""All the answers to one task as integer-coded columns, from a file or from a project alike."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import chain, count, islice
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.items import Item, Items
from annotool.model.task import Task
from annotool.model.values import Value

SKIPPED = -1

_VALUES_A_TURN = 2000

_COLUMNS = (
    *("item", "annotator", "value", "round", "replaced"),
    *("unsure", "note", "seconds", "answered_at", "guidelines_revision"),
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


@dataclass(frozen=True)
class Revision:
    """An answer as it was stored at one moment."""

    id: int
    answer: Answer
    current: bool
    # Unix time, where it is known.
    answered_at: float | None
    guidelines_revision: int | None


@dataclass(frozen=True)
class Answers:
    """One row an answer, in no set order. Statistics start from `votes()`.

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
    # A later row of the same file overrules this one, which is history.
    replaced: BoolArray | None = None
    unsure: BoolArray | None = None
    # Strings, empty for no note.
    note: NDArray[np.object_] | None = None
    # NaN where unknown; `answered_at` is Unix time.
    seconds: FloatArray | None = None
    answered_at: FloatArray | None = None
    # 0 where unknown.
    guidelines_revision: IntArray | None = None

    def __len__(self) -> int:
        return len(self.item)

    def where(self, rows: BoolArray | IntArray) -> Self:
        """The chosen rows, with every code unchanged."""
        columns = {name: getattr(self, name) for name in _COLUMNS}
        kept: dict[str, Any] = {
            name: column[rows] for name, column in columns.items() if column is not None
        }
        return replace(self, **kept)

    def votes(self, round: int = 1) -> Self:
        """What counts: at most one row an item and annotator, each with a value."""
        counts = self.value != SKIPPED
        if self.round is not None:
            counts &= self.round == round
        elif round != 1:
            counts[:] = False
        if self.replaced is not None:
            counts &= ~self.replaced
        return self if counts.all() else self.where(counts)

    def trimmed(self) -> Self:
        """Without the values that no row has."""
        values, codes = in_use(self.values, self.value)
        return replace(self, values=values, value=codes)

    def with_values(self, values: Iterable[Value], task: Task | None = None) -> Self:
        """Put `values` in place of the present ones. Those that are now equal share a code."""
        distinct, codes = code_values(values)
        # SKIPPED is -1, so it finds itself in the last place.
        recoded = np.append(codes, np.int32(SKIPPED))[self.value]
        return replace(self, task=task or self.task, values=distinct, value=recoded)


def in_use(values: Sequence[Value], codes: IntArray) -> tuple[list[Value], IntArray]:
    """The values that the codes name, in the same order, and the codes into them."""
    present = np.zeros(len(values) + 1, bool)
    present[codes] = True
    recoded = np.append(np.cumsum(present[:-1], dtype=np.int32) - 1, np.int32(SKIPPED))
    return [values[code] for code in np.flatnonzero(present[:-1]).tolist()], recoded[codes]


def code_values(values: Iterable[Value | None]) -> tuple[list[Value], IntArray]:
    """The distinct values in order of appearance, and each one's code. None is SKIPPED."""
    codes = defaultdict[Any, int](count().__next__, {None: SKIPPED})
    rest = iter(values)
    # Between batches, other threads get a turn: a million spans would freeze the window.
    batches = iter(lambda: list(islice(rest, _VALUES_A_TURN)), [])
    column = np.fromiter(map(codes.__getitem__, chain.from_iterable(batches)), np.int32)
    return list(codes)[1:], column


@dataclass(frozen=True)
class Conflict:
    """Both revisions are kept, and `current` counts until someone chooses."""

    item: Item
    current: Revision
    rival: Revision
    # The two in words, in that order.
    wordings: tuple[str, str]
