"""Keeping batches. A batch goes by its uid, so its answers need no translation between files."""

import json
import secrets
import time
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any

from sqlalchemy import Row, exists, func, insert, select, update

from annotool.model.batch import Batch, Purpose
from annotool.model.errors import InputError
from annotool.model.messages import listed
from annotool.model.task import clean_name
from annotool.storage.database import Tx
from annotool.storage.tables import ACTIVE_TASK, batch, revision, task

_UID_BITS = 48
_DEFAULT_NAMES = {
    Purpose.INDEPENDENT: "Batch",
    Purpose.REPEAT: "Repeats",
    Purpose.TIE_BREAK: "Tie-breaks",
    Purpose.REDO: "Redo",
    Purpose.AUDIT: "Audit",
    Purpose.CONTROL: "Controls",
    Purpose.PRACTICE: "Practice",
}


def read_all(tx: Tx) -> list[Batch]:
    """Oldest first."""
    return [batch_of(row) for row in tx.execute(select(batch).order_by(batch.c.position))]


def read(tx: Tx, name: str) -> Batch:
    known = {entry.name: entry for entry in read_all(tx)}
    if name not in known:
        if known:
            template = "The project has no batch called {name!r}. Its batches are {known}."
        else:
            template = "The project has no batch called {name!r}. Nothing has been assigned yet."
        raise InputError("unknown_batch", template, name=name, known=listed(known))
    return known[name]


def batch_of(row: Row[*tuple[Any, ...]]) -> Batch:
    tasks = tuple(json.loads(row.tasks))
    purpose = Purpose(row.purpose)
    return Batch(row.uid, row.name, purpose, tasks, row.sample, row.message, row.created_at)


def draft(
    tx: Tx,
    purpose: Purpose,
    *,
    name: str | None = None,
    tasks: Sequence[str] | None = None,
    sample: str | None = None,
    message: str = "",
) -> Batch:
    """A batch that is not stored yet. `tasks` are uids: by default, those of all tasks."""
    taken = set(tx.scalars(select(batch.c.name)))
    if name is None:
        numbered = (f"{_DEFAULT_NAMES[purpose]} {number}" for number in count(1))
        name = next(candidate for candidate in numbered if candidate not in taken)
    elif (name := clean_name(name, "batch")) in taken:
        raise InputError("batch_exists", "There is a batch called {name!r} already.", name=name)
    if tasks is None:
        tasks = tx.scalars(select(task.c.uid).where(ACTIVE_TASK).order_by(task.c.id)).all()
    uid = secrets.randbits(_UID_BITS)
    return Batch(uid, name, purpose, tuple(tasks), sample, message, int(time.time()))


def create(
    tx: Tx,
    purpose: Purpose,
    *,
    name: str | None = None,
    tasks: Sequence[str] | None = None,
    message: str = "",
) -> Batch:
    """Add a `draft`."""
    new = draft(tx, purpose, name=name, tasks=tasks, message=message)
    adopt(tx, [new])
    return new


def close_to_new_tasks(tx: Tx) -> None:
    """A batch from before the first task covers every task, but none added after answers came."""
    if tx.scalar(select(exists().select_from(revision))):
        present = json.dumps(tx.scalars(select(task.c.uid).order_by(task.c.id)).all())
        tx.execute(update(batch).filter_by(tasks="[]").values(tasks=present))


def adopt(tx: Tx, batches: Iterable[Batch]) -> None:
    """Add those that the project lacks. One whose name is taken gets a number after it."""
    names = dict(tx.execute(select(batch.c.uid, batch.c.name)).all())
    first = tx.execute(select(func.coalesce(func.max(batch.c.position) + 1, 0))).scalar_one()
    for position, new in enumerate((b for b in batches if b.uid not in names), first):
        numbered = (f"{new.name} ({n})" if n > 1 else new.name for n in count(1))
        names[new.uid] = next(name for name in numbered if name not in names.values())
        stored = {"name": names[new.uid], "purpose": int(new.purpose), "position": position}
        tx.execute(insert(batch), {**vars(new), **stored, "tasks": json.dumps(new.tasks)})
