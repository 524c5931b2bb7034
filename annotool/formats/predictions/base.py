"""What one side of a comparison says, before it is joined to the gold's items."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from annotool.formats.cell_parsing import list_in
from annotool.formats.options import ReadOptions
from annotool.formats.tables.coding import coded
from annotool.kinds import Kind
from annotool.kinds.scoring import Outputs
from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import Message, Notice

# The value of an empty cell, whose meaning depends on the kind.
BLANK = ""

_MAX_NUMBERS_AS_LABELS = 200


@dataclass(frozen=True)
class Predictions:
    """One row per record, each with a value, scores or both. The gold's rows have this form too."""

    source: str
    # As in "csv" or "conll"; "values" for a Python sequence.
    format: str
    outputs: Outputs
    # One per row. They are numbered, unless `has_ids`.
    items: Items
    has_ids: bool = False
    # Names the columns that were used.
    understood: Message | None = None
    # A pandas index of integers, which may be ids or may merely count.
    index: IntArray | None = None
    # What a row is called.
    unit: str = "row"
    # Where the file itself settles them.
    kind: Kind | None = None
    labels: Sequence[str] = ()
    # The headers of the columns that the values and the ids come from.
    column: str = ""
    id_columns: Sequence[str] = ()
    lines: IntArray | None = None
    # Rows that a gold export marks as gray.
    gray: BoolArray | None = None
    # In one of annotool's gold exports, the columns on how items were sampled, split and voted on.
    exported: Items | None = None
    # Only items with a span are listed, so any other has none.
    marks_only: bool = False
    # Letter case means nothing, in ids or in texts.
    caseless: bool = False
    # Nobody typed the labels, so two spellings are two labels.
    verbatim: bool = False
    notices: Sequence[Notice] = ()

    def __len__(self) -> int:
        return len(self.outputs)

    @property
    def ids(self) -> Sequence[str] | None:
        """None where the order of the rows is all there is."""
        return self.items.ids if self.has_ids else None

    def error(
        self, code: str, template: str, /, row: int | None = None, **parameters: Any
    ) -> InputError:
        line = None if row is None or self.lines is None else int(self.lines[row])
        return InputError(code, template, file=self.source, line=line, **parameters)


@dataclass(frozen=True)
class SideOptions(ReadOptions):
    """The usual reading options, and the column of each side's values."""

    gold_column: str | None = None
    system_column: str | None = None


@dataclass(frozen=True)
class Side:
    """Which side is being read, and what is known of it beforehand."""

    options: SideOptions
    is_gold: bool
    # Where an option or a project settles it.
    kind: Kind | None = None
    # Once it is read, the gold and its labels guide the reading of other files.
    gold: Predictions | None = None
    labels: Sequence[str] = ()
    # One file holds both sides.
    combined: bool = False
    # The gold's file is named as a system's too, and so may hold both.
    named_twice: bool = False
    # The column of CoNLL-U that a project's task is about.
    task_column: str | None = None

    @property
    def column(self) -> str | None:
        """The column that the user chose for this side, or for both."""
        own = self.options.gold_column if self.is_gold else self.options.system_column
        return own or next(iter(self.options.label_columns or ()), None)

    def choosing(self, column: str) -> dict[str, str]:
        """The options that choose a column for this side."""
        return {"gold_column" if self.is_gold else "system_column": column}

    @property
    def gold_format(self) -> str | None:
        if self.gold is None:
            return None
        ranks = self.gold.format == "project" and self.kind and self.kind.scoring.by_query
        return "trec" if ranks else self.gold.format


def coded_cells(cells: pl.Series) -> Outputs:
    """
    >>> coded_cells(pl.Series(["b", None, "b"])).value.tolist()
    [0, 1, 0]
    """
    distinct, codes = coded(cells.fill_null(BLANK))
    return Outputs(distinct.to_list(), codes.astype(np.int64))


def entries_in(raw: Any) -> list[Any] | None:
    """The entries of a list, an array or a cell that holds a list. None for anything else."""
    if isinstance(raw, str):
        return list_in(raw)
    return list(raw) if hasattr(raw, "__iter__") else None


def are_measurements(numbers: FloatArray) -> bool:
    """Whether so many have fractions that they are no labels, and can stay in their array."""
    first = numbers[: 5 * _MAX_NUMBERS_AS_LABELS]
    fractional = np.unique(first[first != first.round()])
    return len(fractional) > _MAX_NUMBERS_AS_LABELS and not np.isinf(numbers).any()
