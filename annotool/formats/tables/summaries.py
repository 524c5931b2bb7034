"""The totals and the like that people add under a table."""

from itertools import takewhile

import numpy as np
import polars as pl

from annotool.formats.tables import names
from annotool.formats.tables.table import Table

_MOST_SUMMARY_ROWS = 10


def without_summary_rows(table: Table, id_column: str) -> Table:
    """They are the last rows, and follow a gap or numbered rows."""
    foot = table.frame.tail(_MOST_SUMMARY_ROWS)
    ids = foot.select(pl.coalesce(foot[id_column], pl.all())).to_series().to_list()
    count = len(list(takewhile(lambda id: names.SUMMARY_WORDS & {*names.words(id)}, ids[::-1])))
    if not 0 < count < len(ids):
        return table
    follows_gap = table.lines[-count] > table.lines[-count - 1] + 1
    if follows_gap or ids[-count - 1].isdecimal():
        return table.where(np.arange(len(table)) < len(table) - count)
    return table
