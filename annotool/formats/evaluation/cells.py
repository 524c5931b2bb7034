"""A column of a table as values, or as numbers."""

import numpy as np
import polars as pl

from annotool.formats.evaluation.listing import BLANK
from annotool.formats.tables import Table
from annotool.formats.typing_habits import NULLS
from annotool.kinds.scoring import Outputs
from annotool.model.arrays import FloatArray


def coded_cells(cells: pl.Series) -> Outputs:
    """
    >>> coded_cells(pl.Series(["b", None, "b"])).value.tolist()
    [0, 1, 0]
    """
    cells = cells.fill_null(BLANK)
    distinct = cells.unique(maintain_order=True)
    codes = cells.cast(pl.Enum(distinct)).to_physical().to_numpy().astype(np.int64)
    return Outputs(distinct.to_list(), codes)


def as_numbers(cells: pl.Series) -> pl.Series:
    """Null wherever a cell is no number. A decimal comma is as good as a point."""
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() == cells.null_count():
        return numbers
    return cells.str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False)


def numbers_in(table: Table, column: str) -> FloatArray:
    """With NaN for an empty cell."""
    cells = table.frame[column]
    numbers = as_numbers(cells)
    unread = (numbers.is_null() & cells.is_not_null()).arg_true()
    odd = unread.filter(~cells.gather(unread).str.strip_chars().str.to_lowercase().is_in(NULLS))
    if len(odd):
        raise table.error(f"{cells[odd[0]]!r} in the column {column!r} is not a number.", odd[0])
    return numbers.to_numpy()
