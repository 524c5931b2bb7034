"""What one file says, before it is joined to the gold's items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from annotool.formats.options import ReadOptions
from annotool.kinds import Kind
from annotool.kinds.scoring import Outputs
from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.errors import InputError
from annotool.model.messages import Notice

# The value of an empty cell, whose meaning depends on the kind.
BLANK = ""

_MOST_NUMBERS_AS_LABELS = 200


def are_measurements(numbers: FloatArray) -> bool:
    """So many of them have fractions that they are no labels, and can stay in their array."""
    first = numbers[: 5 * _MOST_NUMBERS_AS_LABELS]
    fractional = np.unique(first[first != first.round()])
    return len(fractional) > _MOST_NUMBERS_AS_LABELS and not np.isinf(numbers).any()


@dataclass(frozen=True)
class Predictions:
    """One row a record, with its value as it was written. Without `ids`, order is all there is."""

    source: str
    outputs: Outputs
    ids: Sequence[str] | None = None
    # A pandas index of integers, which may be ids or may merely count.
    index: IntArray | None = None
    # What a row is called, and the format where it is a text file's.
    unit: str = "row"
    format: str | None = None
    # Where the file itself settles them.
    kind: Kind | None = None
    labels: Sequence[str] = ()
    # The header of the column that the values come from.
    column: str = ""
    lines: IntArray | None = None
    texts: Sequence[str | None] | None = None
    fields: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    # Rows that a gold export marks as gray.
    gray: BoolArray | None = None
    # Only items with a span are listed, so any other has none.
    marks_only: bool = False
    # Letter case means nothing, in ids or in texts.
    caseless: bool = False
    # Nobody typed the labels, so two spellings are two labels.
    verbatim: bool = False
    notices: Sequence[Notice] = ()

    def __len__(self) -> int:
        return len(self.outputs)

    def error(self, cause: str, row: int | None = None) -> InputError:
        line = None if row is None or self.lines is None else int(self.lines[row])
        return InputError(cause, self.source, line)


@dataclass(frozen=True)
class Request:
    """Which side is being read, and what is known of it beforehand."""

    options: ReadOptions
    is_gold: bool
    # The column that holds the values, by name or by number.
    column: str | None = None
    # The kind, where an option or a project settles it.
    kind: Kind | None = None
    # The gold's format and labels, which guide the reading of a system's file.
    like: str | None = None
    labels: Sequence[str] = ()
    # One file holds both sides.
    combined: bool = False
    # The gold's file is named as a system's too, and so may hold both.
    named_twice: bool = False
