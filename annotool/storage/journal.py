"""Getting a session's answers back into a project whose file was replaced while it was open.

A sync client can put an older copy in a project's place. So the answers that are saved through an
open database also stay in memory, with the rows that they point at. After a replacement they are
written out as a small project, which is merged like any package.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from sqlalchemy import Table, bindparam, func, insert, select

from annotool.model.defaults import PROJECT_SUFFIX
from annotool.model.errors import REPLACED, AnnotoolError, ProjectError
from annotool.model.messages import Plural
from annotool.storage.database import Database, Tx, lay_out
from annotool.storage.merging import held_by, merge_changeset, read_changeset
from annotool.storage.revisions import KEY
from annotool.storage.sqlite import SqliteFile
from annotool.storage.tables import (
    annotator,
    item,
    item_revision,
    label,
    new_uid,
    next_id,
    revision,
    task,
    value,
)

Row = dict[str, Any]

_TABLES = (revision, item, task, annotator, value)
_SAVED_SINCE = (
    select(*_TABLES)
    .select_from(revision.join(item).join(task).join(annotator))
    .outerjoin(value, value.c.id == revision.c.value_id)
    .where(revision.c.id >= bindparam("first"))
    .order_by(revision.c.id)
)
_LABEL_COUNT = select(func.count()).select_from(label)


@dataclass
class _Journal:
    # Each saved revision's row, and the rows that it points at.
    saves: list[dict[Table, Row]] = field(default_factory=list)
    labels: list[Row] = field(default_factory=list)


_journals = WeakKeyDictionary[Database, _Journal]()


@contextmanager
def saving_answers(database: Database, rescue_folder: Path) -> Iterator[Tx]:
    """A `Database.write` whose revisions are written back if the file is later replaced."""
    if database.backend.is_limited:
        # A login could merge nothing. What a restore replaces on a server is kept as a backup.
        with database.write_as_login() as tx:
            yield tx
        return
    journal = _journals.setdefault(database, _Journal())
    try:
        with database.write() as tx:
            first = next_id(tx, revision)
            yield tx
            saves = [
                {table: {c.name: row[c] for c in table.c} for table in _TABLES}
                for row in tx.execute(_SAVED_SINCE, {"first": first}).mappings()
            ]
            # Labels are only ever added, even by a rename.
            if tx.scalar(_LABEL_COUNT) != len(journal.labels):
                journal.labels = [dict(row) for row in tx.execute(select(label)).mappings()]
    except ProjectError as error:
        if error.code == REPLACED:
            recover(database, rescue_folder)
        raise
    journal.saves += saves


def recover(database: Database, rescue_folder: Path) -> None:
    """If the file was replaced, write the session's answers back and raise `project_replaced`.

    Where the new file cannot take them, they are left in a file in `rescue_folder`.
    """
    journal = _journals.get(database)
    if journal is None or not journal.saves or not database.was_replaced():
        return
    path = rescue_folder / f"answers-{new_uid()}{PROJECT_SUFFIX}"
    _write_project(path, database, journal)
    location = database.backend.location
    count = len({_key(save[revision]) for save in journal.saves})
    answers = Plural("{count:,} answer", "{count:,} answers", count)
    merged = _merge(path, database)
    journal.saves.clear()
    if not merged:
        raise ProjectError(
            REPLACED,
            "{location} was replaced by another file while it was open, which cannot take this "
            "session's work. Your {answers} can be merged from {path}.",
            location=location,
            answers=answers,
            path=path,
        ) from None
    path.unlink()
    raise ProjectError(
        REPLACED,
        "{location} was replaced by another file while it was open. This session's work "
        "({answers}) was written back into it. Open it again.",
        location=location,
        answers=answers,
    ) from None


def _merge(path: Path, replaced: Database) -> bool:
    """Whether the file that now stands in the project's place took the answers at `path`."""
    try:
        present = Database(replaced.backend)
        if present.uid != replaced.uid or present.package_for not in (None, replaced.package_for):
            return False
        changeset = read_changeset(Database(SqliteFile(path)), held_by(present))
        with present.write() as tx:
            merge_changeset(tx, changeset)
    except AnnotoolError:
        return False
    return True


def _write_project(path: Path, database: Database, journal: _Journal) -> None:
    saves = journal.saves
    # Item ids have to run from 0 without gaps.
    item_ids = {old: new for new, old in enumerate({save[item]["id"] for save in saves})}
    items = [{**save[item], "id": item_ids[save[item]["id"]]} for save in saves]
    latest = {row["id"]: row for row in items}
    earlier = {
        (row["id"], row["revision"]): {**row, "item_id": row["id"], "corrects": None}
        for row in items
        if row["revision"] != latest[row["id"]]["revision"]
    }
    current = {_key(save[revision]): save[revision]["id"] for save in saves}
    revisions = [
        {
            **row,
            "item_id": item_ids[row["item_id"]],
            "replaced_by": None if current[_key(row)] == row["id"] else current[_key(row)],
        }
        for row in (save[revision] for save in saves)
    ]
    task_ids = {save[task]["id"] for save in saves}
    with SqliteFile(path).creating() as tx:
        lay_out(tx, database.uid, database.name, database.package_for)
        for table in (task, annotator, value):
            rows = {save[table]["id"]: save[table] for save in saves}
            _insert(tx, table, [row for id, row in rows.items() if id is not None])
        _insert(tx, label, [row for row in journal.labels if row["task_id"] in task_ids])
        _insert(tx, item, list(latest.values()))
        _insert(tx, item_revision, list(earlier.values()))
        _insert(tx, revision, revisions)
    path.chmod(0o600)


def _insert(tx: Tx, table: Table, rows: Sequence[Row]) -> None:
    if rows:
        tx.execute(insert(table), [{c.name: row[c.name] for c in table.c} for row in rows])


def _key(row: Row) -> tuple[int, ...]:
    return tuple(row[name] for name in KEY)
