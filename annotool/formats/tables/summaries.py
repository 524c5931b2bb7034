"""The totals and the like that people add under a table."""

import math
import re
from itertools import takewhile

import numpy as np
import polars as pl

from annotool.formats.cell_parsing import number_in
from annotool.formats.tables import names
from annotool.formats.tables.coding import as_numbers
from annotool.formats.tables.table import Table

_MAX_SUMMARY_ROWS = 10


def without_summary_rows(table: Table, id_column: str) -> Table:
    """They are the last rows, and follow a gap or numbered rows, or else sum up their columns."""
    foot = table.frame.tail(_MAX_SUMMARY_ROWS)
    ids = foot.select(pl.coalesce(foot[id_column], pl.all())).to_series().to_list()
    count = len(list(takewhile(lambda id: names.SUMMARY_WORDS & {*names.words(id)}, ids[::-1])))
    if not 0 < count < len(ids):
        return table
    first = len(table) - count
    follows_gap = table.lines[first] > table.lines[first - 1] + 1
    if not (follows_gap or _numbering_ends(ids[:-count], ids[-count:])):
        # In a list of words, "total" and "mean" are items like any other.
        cells = table.frame.drop(id_column)
        first = next((n for n in range(first, len(table)) if _sums_up(cells, n)), len(table))
    return table.where(np.arange(len(table)) < first)


def _numbering_ends(above: list[str], below: list[str]) -> bool:
    has_digit = re.compile(r"\d").search
    return above[-1].isdecimal() or (all(map(has_digit, above)) and not any(map(has_digit, below)))


def _sums_up(frame: pl.DataFrame, row: int) -> bool:
    figures = [(cell, column.head(row)) for column in frame if (cell := column[row])]
    return bool(figures) and all(_is_figure_of(cell, above.drop_nulls()) for cell, above in figures)


def _is_figure_of(cell: str, column: pl.Series) -> bool:
    """Any number under words. Under numbers, their sum, their count or their rounded mean."""
    figure, numbers = number_in(cell.rstrip("% ")), as_numbers(column).drop_nulls().to_numpy()
    if figure is None or not len(numbers):
        return figure is not None
    is_mean = not figure.is_integer() and abs(figure - numbers.mean()) <= 0.05
    return is_mean or figure == len(numbers) or math.isclose(figure, numbers.sum())
