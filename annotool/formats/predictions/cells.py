"""A column of a table as values, ids or numbers."""

import numpy as np
import polars as pl

from annotool.formats.cell_parsing import NULLS
from annotool.formats.predictions.base import BLANK
from annotool.formats.tables import Table
from annotool.formats.tables.coding import as_numbers, coded
from annotool.kinds.scoring import Outputs
from annotool.model.arrays import FloatArray


def coded_cells(cells: pl.Series) -> Outputs:
    """
    >>> coded_cells(pl.Series(["b", None, "b"])).value.tolist()
    [0, 1, 0]
    """
    distinct, codes = coded(cells.fill_null(BLANK))
    return Outputs(distinct.to_list(), codes.astype(np.int64))


def ids_in(table: Table, column: str) -> pl.Series:
    cells = table.frame[column]
    if cells.has_nulls():
        raise table.error(f"The row has no {column!r}.", cells.is_null().arg_true()[0])
    return cells


def numbers_in(table: Table, column: str) -> FloatArray:
    """With NaN for an empty cell."""
    cells = table.frame[column]
    numbers = as_numbers(cells)
    unread = (numbers.is_null() & cells.is_not_null()).arg_true()
    odd = unread.filter(~cells.gather(unread).str.strip_chars().str.to_lowercase().is_in(NULLS))
    if len(odd):
        raise table.error(f"{cells[odd[0]]!r} in the column {column!r} is not a number.", odd[0])
    return numbers.to_numpy()
