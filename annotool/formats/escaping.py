"""The escape of `model.spreadsheet`, for whole columns of a CSV file."""

import polars as pl

from annotool.model.spreadsheet import NEEDS_ESCAPE, NUMBER

_MARK = "'"


def needs_escape(cells: pl.Series) -> pl.Series:
    starts_so = cells.str.contains(NEEDS_ESCAPE).fill_null(False)
    return starts_so & ~cells.str.contains(NUMBER) if starts_so.any() else starts_so


def escaped(cells: pl.Series) -> pl.Series:
    """
    >>> escaped(pl.Series(["=1+1", "-1", "it's", "'@home"])).to_list()
    ["'=1+1", '-1', "it's", "''@home"]
    """
    risky = needs_escape(cells)
    return (_MARK + cells).zip_with(risky, cells).alias(cells.name) if risky.any() else cells


def unescaped(frame: pl.DataFrame) -> pl.DataFrame:
    """Undo `escaped` in each column of text."""
    return frame.with_columns(_unescaped(column) for column in frame if column.dtype == pl.String)


def _unescaped(cells: pl.Series) -> pl.Series:
    marked = cells.str.starts_with(_MARK)
    if not marked.any():
        return cells
    risky = needs_escape(cells)
    if (risky & ~marked).any():
        # Whatever wrote this column did not escape it, so its quotes are part of the text.
        return cells
    return cells.str.slice(1).zip_with(risky, cells)
