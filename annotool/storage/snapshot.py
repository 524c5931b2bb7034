"""A task's current answers as of one moment, read without holding up anyone's saves."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, bindparam, or_, select

from annotool.model.answers import Answers
from annotool.model.arrays import MISSING, FloatArray, IntArray
from annotool.model.batch import Batch, Purpose
from annotool.model.progress import Progress, silent
from annotool.stats.grouping import renumber
from annotool.storage import annotators, batches, items, operations, tasks, values
from annotool.storage.bulk import SHORT_READ_SIZE
from annotool.storage.database import Database
from annotool.storage.revisions import (
    DETAILS,
    Columns,
    joint_keys,
    read_columns,
    rows_where,
    standing_before,
)
from annotool.storage.tables import next_id, revision
from annotool.storage.tasks import StoredTask

_WHOSE = ("item_id", "annotator_id")
_TURN = (*_WHOSE, "round")
_TIMES = ("answered_at", "guidelines_revision", "batch_uid")
# Searching rows takes a fraction of the time of reading them.
_SCAN_SIZE = 5 * SHORT_READ_SIZE


class Snapshot(NamedTuple):
    stored: StoredTask
    answers: Answers
    # Every later revision has this id or a higher one.
    end: int


def take_snapshot(
    database: Database,
    task: str | None = None,
    *,
    details: bool = False,
    batch_uids: Collection[int] | None = None,
    progress: Progress = silent,
) -> Snapshot:
    """Everyone's answers and skips of every round, for `eligibility` to choose from.

    An answer that a redo has overwritten is there too, marked as replaced. `details` adds unsure
    flags, notes, times and batches. `batch_uids` keeps only the work of those batches.
    """
    with database.read() as tx:
        stored, end = tasks.read(tx, task), next_id(tx, revision)
        last_undo = operations.last_undo(tx)
        names, handed_out = annotators.names_by_id(tx), batches.read_all(tx)
        set_aside = {
            "by_model": ("annotator_id", annotators.models(tx)),
            "excluded": ("annotator_id", list(annotators.excluded(tx))),
            "retired": ("item_id", items.retired(tx).tolist()),
        }
    rare = ("purpose", "assisted", "shown", *((*DETAILS, "batch_uid") if details else ()))
    columns = _read_answers(database, stored, end, ("value_id",), rare, progress, batch_uids)
    with database.read() as tx:
        is_torn = operations.last_undo(tx) != last_undo
    if is_torn:
        # An undo changed revisions between the short reads.
        return take_snapshot(
            database, task, details=details, batch_uids=batch_uids, progress=progress
        )
    annotator_ids, annotator_codes = _dense(columns["annotator_id"])
    value_ids, value_codes = _dense(columns["value_id"])
    optional: dict[str, Any] = {
        "round": columns["round"].astype(np.int16) if columns["round"].max(initial=1) > 1 else None,
        "purpose": _unless_blank(np.maximum(columns["purpose"], 0).astype(np.int8)),
        "assisted": _unless_blank(columns["assisted"] == 1),
        "shown": columns["shown"] if (columns["shown"] != MISSING).any() else None,
        "replaced": columns.get("replaced"),
        **{flag: np.isin(columns[name], ids) for flag, (name, ids) in set_aside.items() if ids},
        **(_details(columns) | _batches(columns["batch_uid"], handed_out) if details else {}),
    }
    answers = Answers(
        stored.task,
        items.stored_items(database),
        [names[annotator_id] for annotator_id in annotator_ids.tolist()],
        (),
        columns["item_id"].astype(np.int32),
        annotator_codes,
        value_codes,
        **optional,
    )
    return Snapshot(stored, answers.with_values(values.read_many(database, stored, value_ids)), end)


def _read_answers(
    database: Database,
    stored: StoredTask,
    end: int,
    filled: Sequence[str],
    rare: Sequence[str],
    progress: Progress,
    batch_uids: Collection[int] | None = None,
) -> Columns:
    """The standing revisions, after the last one of each answer from before it became a redo.

    They have the `filled` and the `rare` columns, besides the item, the annotator and the round.
    """
    names, of_task = (*_TURN, *filled), revision.c.task_id == stored.id
    if batch_uids is not None:
        of_task &= revision.c.batch_uid.in_(batch_uids)
    now = read_columns(database.read, end, of_task & standing_before(end), names, rare, progress)
    overwrote = (now["purpose"] == Purpose.REDO) & (now["round"] == 1)
    if not overwrote.any():
        return now
    not_redo = revision.c.purpose.is_distinct_from(Purpose.REDO.value)
    replaced = (revision.c.replaced_by < end) & revision.c.outdated.is_(None)
    names = tuple(dict.fromkeys([*names, "value_id", "depth"]))
    before = read_columns(database.read, end, of_task & replaced & not_redo, names, rare, progress)
    keys, redo_keys = joint_keys(_TURN, before, now)
    latest_first = np.argsort(-before["depth"], kind="stable")
    last = latest_first[np.unique(keys[latest_first], return_index=True)[1]]
    kept = np.isin(keys[last], redo_keys[overwrote]) & (before["value_id"][last] != MISSING)
    rows = np.sort(last[kept])
    columns = {name: np.concatenate([before[name][rows], now[name]]) for name in now}
    return columns | {"replaced": np.arange(len(columns["round"])) < len(rows)}


def with_times(database: Database, votes: Answers) -> Answers:
    """With when each first answer was last given, under which guidelines, and in which batch."""
    with database.read() as tx:
        stored, end = tasks.read(tx, votes.task.name), next_id(tx, revision)
        ids = {name: number for number, name in annotators.names_by_id(tx).items()}
        handed_out = batches.read_all(tx)
    if (shared := _shared_times(database, stored, end)) is not None:
        moment, guidelines, batch_uid = (np.broadcast_to(cell, len(votes)) for cell in shared)
    else:
        moment, guidelines, batch_uid = _times_of(database, stored, end, votes, ids)
    return replace(
        votes,
        answered_at=_known(moment, 1),
        guidelines_revision=_unless_blank(guidelines.clip(0)),
        **_batches(batch_uid, handed_out),
    )


def _shared_times(database: Database, stored: StoredTask, end: int) -> list[int] | None:
    """The `_TIMES` of all the task's revisions if they are the same, as after a single import."""
    columns = [revision.c[name] for name in _TIMES]
    part = select(*columns).where(
        revision.c.task_id == stored.id, revision.c.id.between(bindparam("low"), bindparam("high"))
    )
    shared = None
    for low in range(0, end, _SCAN_SIZE):
        ids = {"low": low, "high": min(low + _SCAN_SIZE, end) - 1}
        with database.read() as tx:
            if (shared := shared or tx.execute(part.limit(1), ids).first()) is None:
                continue
            differs = or_(*map(ColumnElement.is_distinct_from, columns, shared))
            if tx.execute(part.where(differs).limit(1), ids).first():
                return None
    return None if shared is None else [MISSING if cell is None else cell for cell in shared]


def _times_of(
    database: Database, stored: StoredTask, end: int, votes: Answers, ids: Mapping[str, int]
) -> IntArray:
    """A row for each of the `_TIMES`, with a column for each vote. `ids` are the annotators'."""
    found = _read_answers(database, stored, end, ("answered_at",), ("purpose", *_TIMES[1:]), silent)
    found = rows_where(found, (found["round"] == 1) & (found["purpose"] != Purpose.REDO))
    # Someone who was renamed meanwhile gets an id that no revision has.
    unknown = count(max(ids.values(), default=0) + 1)
    annotator = np.array([ids.get(name, next(unknown)) for name in votes.annotators], int)
    own = {"item_id": votes.item, "annotator_id": annotator[votes.annotator]}
    ours, theirs = joint_keys(_WHOSE, own, found)
    _, vote, row = np.intersect1d(ours, theirs, assume_unique=True, return_indices=True)
    times = np.full((len(_TIMES), len(votes)), MISSING)
    times[:, vote] = [found[name][row] for name in _TIMES]
    return times


def _batches(uids: IntArray, known: Sequence[Batch]) -> dict[str, Any]:
    if not known:
        return {}
    distinct, place = np.unique(uids, return_inverse=True)
    positions = {batch.uid: position for position, batch in enumerate(known)}
    codes = np.array([positions.get(uid, MISSING) for uid in distinct.tolist()], np.int32)
    return {"batch": codes[place], "batches": known} if (codes != MISSING).any() else {}


def _unless_blank(column: NDArray[Any]) -> NDArray[Any] | None:
    return column if column.any() else None


def _dense(ids: IntArray) -> tuple[IntArray, IntArray]:
    """The distinct ids, and each one's position among them: MISSING stays so."""
    distinct, place = renumber(ids - MISSING)
    nulls = int(0 in distinct[:1])
    return distinct[nulls:] + MISSING, (place - nulls).astype(np.int32, copy=False)


def _details(columns: Columns) -> dict[str, Any]:
    return {
        "unsure": columns["unsure"] == 1,
        "note": columns["note"] if columns["note"].any() else None,
        "seconds": _known(columns["milliseconds"], 1000),
        "answered_at": _known(columns["answered_at"], 1),
        "guidelines_revision": np.maximum(columns["guidelines_revision"], 0),
    }


def _known(column: IntArray, per_second: int) -> FloatArray | None:
    known = column != MISSING
    return np.where(known, column / per_second, np.nan) if known.any() else None
