"""Moving whole columns in and out, without an object per row."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Table, Text, cast, func

from annotool.model.arrays import IntArray
from annotool.model.progress import Progress, silent

NULL = -1

# Rows per read: few enough that a save never waits more than a few milliseconds for one to end.
SHORT_READ_SIZE = 5_000
# Rows between two reports of progress.
BATCH_SIZE = 20_000
_ROWS_PER_STATEMENT = 50
_MAX_IN_LIST = 900

to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def insert_columns(
    tx: Connection,
    table: Table,
    columns: Mapping[str, Sequence[Any] | IntArray],
    progress: Progress = silent,
    stage: str = "Saving",
) -> None:
    """Insert parallel columns. In an integer array, `NULL` stands for SQL's NULL."""
    total = len(next(iter(columns.values())))
    literals = {name: _literal(column) for name, column in columns.items()}
    varying = [column for name, column in columns.items() if literals[name] is None]
    quote = tx.dialect.identifier_preparer.quote
    mark = "?" if tx.dialect.paramstyle == "qmark" else "%s"
    head = f"INSERT INTO {quote(table.name)} ({', '.join(map(quote, columns))}) VALUES "
    row = f"({', '.join(literal or mark for literal in literals.values())})"
    for start in range(0, total, BATCH_SIZE):
        progress(stage, start, total)
        count = min(BATCH_SIZE, total - start)
        parts = [_plain(column[start : start + count]) for column in varying]
        cells = tuple(chain.from_iterable(zip(*parts, strict=True)))
        # Many rows per statement cost half as much as one each.
        full, rest = divmod(count, _ROWS_PER_STATEMENT)
        width = _ROWS_PER_STATEMENT * len(varying)
        if full:
            groups = [cells[n * width : (n + 1) * width] for n in range(full)]
            tx.exec_driver_sql(head + ", ".join([row] * _ROWS_PER_STATEMENT), groups)
        if rest:
            tx.exec_driver_sql(head + ", ".join([row] * rest), cells[full * width :])


def _literal(column: Sequence[Any] | IntArray) -> str | None:
    """SQL for an integer column that holds one value throughout, which then needs no binding."""
    if not isinstance(column, np.ndarray) or not len(column) or column.min() != column.max():
        return None
    return "NULL" if column[0] == NULL else str(int(column[0]))


def _plain(column: Sequence[Any] | IntArray) -> Sequence[Any]:
    if not isinstance(column, np.ndarray):
        return column
    missing = column == NULL
    cells = column.astype(object)
    cells[missing] = None
    return cells.tolist()


def gathered(tx: Connection, column: ColumnElement[Any]) -> ColumnElement[str]:
    """An aggregate of a whole integer column as one string: five times faster than its rows."""
    if getattr(column, "nullable", False):
        column = func.coalesce(column, NULL)
    if tx.dialect.name != "sqlite":
        column = cast(column, Text)
    return func.aggregate_strings(column, ",")


def scattered(joined: str | None) -> IntArray:
    """The integers that `gathered` joined."""
    return np.fromstring(joined or "", dtype=np.int64, sep=",")


def in_batches(keys: Sequence[Any], size: int = _MAX_IN_LIST) -> Iterator[Sequence[Any]]:
    """Slices, by default short enough for an IN list."""
    return (keys[start : start + size] for start in range(0, len(keys), size))
