"""Moving whole columns in and out, without an object per row."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import zip_longest
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Table, Text, cast, func

from annotool.model.arrays import MISSING, IntArray
from annotool.model.errors import ProjectError
from annotool.model.progress import Progress, silent
from annotool.storage.tables import item

# Rows per read: few enough that a save never waits more than a few milliseconds for one to end.
SHORT_READ_SIZE = 5_000
# Rows between two reports of progress.
BATCH_SIZE = 20_000
_ROWS_PER_STATEMENT = 200
MAX_IN_LIST = 900
# In pages.
_SORT_CACHE_SIZE = 500

to_json = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":")).encode


def insert_columns(
    tx: Connection,
    table: Table,
    columns: Mapping[str, Sequence[Any] | IntArray],
    progress: Progress = silent,
    stage: str = "Saving",
) -> None:
    """Insert parallel columns. In an integer array, `MISSING` stands for SQL's NULL."""
    if table is item and tx.dialect.name == "postgresql":
        _refuse_nul(columns)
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
        cells: list[Any] = [None] * (count * len(varying))
        for position, column in enumerate(varying):
            cells[position :: len(varying)] = _plain(column[start : start + count])
        # Many rows per statement cost half as much as one each.
        full, rest = divmod(count, _ROWS_PER_STATEMENT)
        width = _ROWS_PER_STATEMENT * len(varying)
        if full:
            groups = [tuple(cells[n * width : (n + 1) * width]) for n in range(full)]
            tx.exec_driver_sql(head + ", ".join([row] * _ROWS_PER_STATEMENT), groups)
        if rest:
            tx.exec_driver_sql(head + ", ".join([row] * rest), tuple(cells[full * width :]))


@contextmanager
def indexed_afterwards(tx: Connection, table: Table) -> Iterator[None]:
    """Drop the table's indexes, and build them again at the end, within the transaction.

    On a server they stay, as dropping one would lock out everyone who reads the table.
    """
    if tx.dialect.name != "sqlite":
        yield
        return
    for index in table.indexes:
        index.drop(tx)
    yield
    # SQLite sorts short runs and merges them twice as fast as it sorts everything in memory.
    with _pragma(tx, "temp_store", "FILE"), _pragma(tx, "cache_size", _SORT_CACHE_SIZE):
        for index in table.indexes:
            index.create(tx)


@contextmanager
def _pragma(tx: Connection, name: str, setting: object) -> Iterator[None]:
    before = tx.exec_driver_sql(f"PRAGMA {name}").scalar()
    tx.exec_driver_sql(f"PRAGMA {name} = {setting}")
    yield
    tx.exec_driver_sql(f"PRAGMA {name} = {before}")


def _refuse_nul(items: Mapping[str, Sequence[Any] | IntArray]) -> None:
    """Name the item, which the driver's own error cannot. Fields are JSON, which escapes it."""
    for key, text in zip_longest(items["key"], items.get("text", ())):
        if "\0" in f"{key}{text}":
            raise ProjectError(
                "nul_in_text",
                "The item {id!r} holds the character U+0000, which PostgreSQL cannot store. "
                "Remove it from the data.",
                id=key,
            )


def _literal(column: Sequence[Any] | IntArray) -> str | None:
    """SQL for an integer column that holds one value throughout, which then needs no binding."""
    if not isinstance(column, np.ndarray) or not len(column) or column.min() != column.max():
        return None
    return "NULL" if column[0] == MISSING else str(int(column[0]))


def _plain(column: Sequence[Any] | IntArray) -> Sequence[Any]:
    if not isinstance(column, np.ndarray):
        return column
    if not (missing := column == MISSING).any():
        return column.tolist()
    cells = column.astype(object)
    cells[missing] = None
    return cells.tolist()


def gathered(tx: Connection, column: ColumnElement[Any]) -> ColumnElement[str]:
    """An aggregate of a whole integer column as one string: five times faster than its rows."""
    if getattr(column, "nullable", False):
        column = func.coalesce(column, MISSING)
    if tx.dialect.name != "sqlite":
        column = cast(column, Text)
    return func.aggregate_strings(column, ",")


def scattered(joined: str | None) -> IntArray:
    """The integers that `gathered` joined."""
    return np.fromstring(joined or "", dtype=np.int64, sep=",")


def in_batches(keys: Sequence[Any], size: int = MAX_IN_LIST) -> Iterator[Sequence[Any]]:
    """Slices, by default short enough for an IN list."""
    return (keys[start : start + size] for start in range(0, len(keys), size))
