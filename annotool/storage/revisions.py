"""Saving revisions, and reading those of one item."""

import secrets
import time
from collections.abc import Sequence
from typing import Any

from sqlalchemy import Row, bindparam, insert, select, update

from annotool.model.answers import Answer, Revision, State
from annotool.model.arrays import IntArray
from annotool.model.progress import Progress, silent
from annotool.storage import annotators, values
from annotool.storage.bulk import in_batches, insert_columns
from annotool.storage.database import Tx
from annotool.storage.ids import next_id
from annotool.storage.snapshot import KEY, STANDING, Columns
from annotool.storage.tables import annotator, item, revision, value
from annotool.storage.tasks import StoredTask

UID_BITS = 63

# Building a statement takes longer than running it, and a key press waits for these.
_CURRENT = select(revision.c.id, revision.c.uid, revision.c.depth).filter_by(
    replaced_by=None, **{name: bindparam(name) for name in KEY}
)
_INSERT = insert(revision).values(
    item_revision=select(item.c.revision).where(item.c.id == bindparam("item")).scalar_subquery()
)
_IN_FULL = (
    select(revision, annotator.c.name, value.c.payload)
    .join(annotator)
    .outerjoin(value, value.c.id == revision.c.value_id)
    .order_by(revision.c.id)
)


def append(tx: Tx, stored: StoredTask, answer: Answer, settles_uid: int | None = None) -> int:
    """Make `answer` the current one, and return its revision's id."""
    key = {
        "item_id": answer.item,
        "annotator_id": annotators.id_of(tx, answer.annotator),
        "task_id": stored.id,
        "round": answer.round,
    }
    parent = tx.execute(_CURRENT, key).one_or_none()
    value_id = None if answer.value is None else values.ids_for(tx, stored, [answer.value]).item()
    new_id = next_id(tx, revision)
    row = {
        **key,
        "id": new_id,
        "item": answer.item,
        "uid": secrets.randbits(UID_BITS),
        "parent_uid": parent.uid if parent else None,
        "settles_uid": settles_uid,
        "depth": parent.depth + 1 if parent else 0,
        "state": int(answer.state),
        "value_id": value_id,
        "unsure": 1 if answer.unsure else None,
        "note": answer.note or None,
        "milliseconds": None if answer.seconds is None else round(answer.seconds * 1000),
        "answered_at": int(time.time()),
        "guidelines_revision": stored.task.guidelines_revision or None,
    }
    tx.execute(_INSERT, row)
    if parent:
        tx.execute(update(revision).where(revision.c.id == parent.id).values(replaced_by=new_id))
    return new_id


def insert_revisions(tx: Tx, columns: Columns, progress: Progress = silent) -> None:
    notes = {"note": [note or None for note in columns["note"]]} if "note" in columns else {}
    insert_columns(tx, revision, {**columns, **notes}, progress, "Saving answers")


def mark_replaced(tx: Tx, old_ids: IntArray, new_ids: IntArray) -> None:
    pairs = zip(old_ids.tolist(), new_ids.tolist(), strict=True)
    if rows := [{"old": old, "replaced_by": new} for old, new in pairs]:
        tx.execute(update(revision).where(revision.c.id == bindparam("old")), rows)


def of_item(
    tx: Tx, stored: StoredTask, item: int, *, by: str | None = None, history: bool = False
) -> list[Revision]:
    """The item's current answers and skips or, with `history`, every revision. Oldest first."""
    query = _IN_FULL.where(revision.c.item_id == item, revision.c.task_id == stored.id)
    if by is not None:
        query = query.where(annotator.c.name == by)
    if not history:
        query = query.where(STANDING)
    return [_revision(stored, row) for row in tx.execute(query)]


def by_id(tx: Tx, stored: StoredTask, ids: Sequence[int]) -> dict[int, Revision]:
    return {
        row.id: _revision(stored, row)
        for batch in in_batches(ids)
        for row in tx.execute(_IN_FULL.where(revision.c.id.in_(batch)))
    }


def _revision(stored: StoredTask, row: Row[*tuple[Any, ...]]) -> Revision:
    answer = Answer(
        stored.task.name,
        row.item_id,
        row.name,
        None if row.payload is None else values.decode(stored, [row.payload])[0],
        State(row.state),
        row.round,
        bool(row.unsure),
        row.note or "",
        None if row.milliseconds is None else row.milliseconds / 1000,
    )
    return Revision(
        row.id, answer, row.replaced_by is None, row.answered_at, row.guidelines_revision
    )
