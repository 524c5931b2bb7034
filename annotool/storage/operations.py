"""The log of the lead's operations, each with the changes that it made.

A use case writes through `record`, and need not say what it changed: the first write to a table
notes how it stood, and the difference is stored with the operation. `undoing.py` reverses it.
Most tables are compared row by row. The large ones only grow, and are compared by their `FLAGS`.
"""

import re
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Integer, Row, Table, cast, event, func, insert, select

from annotool.model.arrays import IntArray
from annotool.model.errors import InputError
from annotool.model.operation import Operation, person
from annotool.storage import tables
from annotool.storage.bulk import gathered, scattered
from annotool.storage.changes import Cells, Changes, Flags, Rows, packed, unpacked
from annotool.storage.database import Database, Tx
from annotool.storage.tables import UNDONE, metadata, next_id, operation

# By table, the columns that can change, each with the value that hides a row. 0 stands for NULL
# and for false. Adding a row counts as a change from that value.
FLAGS: dict[str, dict[str, int]] = {
    "item": {"removed": 1, "retired": 0, "revision": 0},
    "revision": {"outdated": UNDONE},
    "ruling": {"undone": 1},
    "decision": {"withdrawn_by": 0},
}

# Their rows mean nothing unless another row points at them, or can be worked out again.
_IGNORED = {
    *(tables.value, tables.item_revision, tables.import_batch, tables.gold_part),
    *(tables.gold_build, tables.media, tables.prediction_set, tables.write_log, operation),
}
_WRITE = re.compile(r'(INSERT INTO|UPDATE|DELETE FROM) "?(\w+)')
_LISTED = select(*(column for column in operation.c if column.name != "changes"))


class Logged(NamedTuple):
    operation: Operation
    changes: Changes
    # Revisions and rulings from these ids on came later.
    answers_end: int
    rulings_end: int


class _Recording:
    """How each table stood before this transaction first wrote to it."""

    def __init__(self, tx: Tx, summary: str, by: str | None) -> None:
        self.summary, self.by = summary, by
        self.relied_on: dict[str, IntArray] = {}
        self._tx = tx
        self._rows: dict[Table, set[Cells]] = {}
        self._ends: dict[Table, int] = {}
        self._flags: dict[Table, dict[str, IntArray]] = {}

    def notice(self, _tx: Tx, _cursor: Any, statement: str, *_: Any) -> None:
        write = _WRITE.match(statement)
        if write is None or (table := metadata.tables[write[2]]) in _IGNORED:
            return
        if table.name not in FLAGS:
            if table not in self._rows:
                self._rows[table] = _all_rows(self._tx, table)
            return
        if table not in self._ends:
            self._ends[table] = next_id(self._tx, table)
        if write[1] == "UPDATE" and table not in self._flags:
            self._flags[table] = {
                name: read_flag(self._tx, table, name, 0, self._ends[table])
                for name in FLAGS[table.name]
            }

    def changes(self) -> Changes:
        found = Changes(relied_on=self.relied_on)
        for table, before in self._rows.items():
            if (after := _all_rows(self._tx, table)) != before:
                differing = list(before - after), list(after - before)
                found.rows.append(Rows(table.name, table.c.keys(), *differing))
        for table in self._ends:
            found.flags += [flags for flags in self._changed_flags(table) if len(flags.ids)]
        return found

    def _changed_flags(self, table: Table) -> Iterator[Flags]:
        old_end, end = self._ends[table], next_id(self._tx, table)
        updated = self._flags.get(table)
        start = 0 if updated else old_end
        for name, hidden in FLAGS[table.name].items():
            added = np.full(end - old_end, hidden)
            before = np.append(updated[name], added) if updated else added
            after = read_flag(self._tx, table, name, start, end)
            rows = np.flatnonzero(before != after)
            yield Flags(table.name, name, start + rows, before[rows], after[rows])


_recordings: dict[Tx, _Recording] = {}


@contextmanager
def record(database: Database, kind: str, summary: str = "") -> Iterator[Tx]:
    """A `Database.write` that goes into the log, unless it changes nothing.

    `kind` is one word, such as "import". `summary` says in the past tense what was done.
    """
    with database.write() as tx, recording(tx, kind, summary):
        yield tx


@contextmanager
def recording(tx: Tx, kind: str, summary: str, undoes: int | None = None) -> Iterator[None]:
    """`record` for a caller who holds a write transaction already."""
    _recordings[tx] = noted = _Recording(tx, summary, None)
    event.listen(tx, "before_cursor_execute", noted.notice)
    try:
        yield
    finally:
        event.remove(tx, "before_cursor_execute", noted.notice)
        del _recordings[tx]
    changes = noted.changes()
    if changes.rows or changes.flags or undoes:
        row = {
            "id": max(next_id(tx, operation), 1),
            "kind": kind,
            "summary": noted.summary.replace("\0", ""),
            "made_by": person(noted.by),
            "made_at": int(time.time()),
            "undone": False,
            "undoes": undoes,
            "answers_end": next_id(tx, tables.revision),
            "rulings_end": next_id(tx, tables.ruling),
            "changes": packed(changes),
        }
        tx.execute(insert(operation), row)


def describe(tx: Tx, summary: str, by: str | None = None) -> None:
    """Set the summary of the operation in progress, if there is one, and who makes it."""
    if noted := _recordings.get(tx):
        noted.summary, noted.by = summary, by


def rely_on(tx: Tx, table: Table, ids: IntArray) -> None:
    """Note rows that the operation in progress gives again. Undoing another cannot take them."""
    if len(ids) and (noted := _recordings.get(tx)):
        noted.relied_on[table.name] = np.union1d(noted.relied_on.get(table.name, ids), ids)


def read_all(tx: Tx) -> list[Operation]:
    """Oldest first."""
    return [_operation(row) for row in tx.execute(_LISTED.order_by(operation.c.id))]


def latest(tx: Tx) -> Operation | None:
    row = tx.execute(_LISTED.order_by(operation.c.id.desc()).limit(1)).first()
    return None if row is None else _operation(row)


def last_undo(tx: Tx) -> int:
    """The id of the latest undo, or 0. Only an undo changes answers without adding revisions."""
    return tx.scalar(select(func.max(operation.c.id)).where(operation.c.undoes.is_not(None))) or 0


def load(tx: Tx, id: int) -> Logged:
    known = 0 < id < next_id(tx, operation)
    if not known:
        raise InputError(
            "unknown_operation",
            "The project has no operation {id}. {action.log} lists those that it has.",
            id=id,
        )
    return next(load_where(tx, operation.c.id == id))


def load_where(tx: Tx, *conditions: Any) -> Iterator[Logged]:
    for row in tx.execute(select(operation).where(*conditions).order_by(operation.c.id)).all():
        yield Logged(_operation(row), unpacked(row.changes), row.answers_end, row.rulings_end)


def read_flag(tx: Tx, table: Table, name: str, start: int, end: int) -> IntArray:
    """One of the `FLAGS`, for each id from `start` to before `end`."""
    number = cast(table.c[name], Integer)
    query = select(gathered(tx, table.c.id), gathered(tx, number))
    wanted = (table.c.id >= start, table.c.id < end, number != 0)
    ids, numbers = map(scattered, tx.execute(query.where(*wanted)).one())
    flag = np.zeros(end - start, np.int32)
    flag[ids - start] = numbers
    return flag


def _all_rows(tx: Tx, table: Table) -> set[Cells]:
    return set(map(tuple, tx.execute(select(table))))


def _operation(row: Row[*tuple[Any, ...]]) -> Operation:
    return Operation(
        row.id, row.kind, row.summary, row.made_by, row.made_at, row.undone, row.undoes
    )
