"""A task's current answers as of one moment, read without holding up anyone's saves."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from annotool.model.answers import Answers
from annotool.model.arrays import MISSING, FloatArray, IntArray
from annotool.model.progress import Progress, silent
from annotool.model.values import Value
from annotool.stats.grouping import renumber
from annotool.storage import annotators, tasks, values
from annotool.storage.bulk import SHORT_READ_SIZE, in_batches
from annotool.storage.database import Database
from annotool.storage.items import stored_items
from annotool.storage.revisions import DETAILS, Columns, joint_keys, read_columns, standing_before
from annotool.storage.tables import next_id, revision
from annotool.storage.tasks import StoredTask

_WHOSE = ("item_id", "annotator_id")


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
    progress: Progress = silent,
) -> Snapshot:
    """Answers and skips of every round. `details` adds unsure flags, notes and times."""
    with database.read() as tx:
        stored, end = tasks.read(tx, task), next_id(tx, revision)
        names = annotators.names_by_id(tx)
    columns = read_columns(
        database.read,
        end,
        (revision.c.task_id == stored.id) & standing_before(end),
        ("item_id", "annotator_id", "value_id", "round"),
        DETAILS if details else (),
        progress,
    )
    annotator_ids, annotator_codes = _dense(columns["annotator_id"])
    value_ids, value_codes = _dense(columns["value_id"])
    answers = Answers(
        stored.task,
        stored_items(database),
        [names[annotator_id] for annotator_id in annotator_ids.tolist()],
        (),
        columns["item_id"].astype(np.int32),
        annotator_codes,
        value_codes,
        round=columns["round"].astype(np.int16) if columns["round"].max(initial=1) > 1 else None,
    ).with_values(_stored_values(database, stored, value_ids))
    return Snapshot(stored, replace(answers, **_details(columns)) if details else answers, end)


def with_times(database: Database, votes: Answers) -> Answers:
    """With when each vote was last given, and under which revision of the guidelines."""
    with database.read() as tx:
        stored, end = tasks.read(tx, votes.task.name), next_id(tx, revision)
        ids = {name: number for number, name in annotators.names_by_id(tx).items()}
    dated = revision.c.answered_at.is_not(None) | revision.c.guidelines_revision.is_not(None)
    first_round = (revision.c.task_id == stored.id) & (revision.c.round == 1) & standing_before(end)
    times = ("answered_at", "guidelines_revision")
    found = read_columns(database.read, end, dated & first_round, _WHOSE, times)
    if not len(found["item_id"]):
        return votes
    # Someone who was renamed meanwhile gets an id that no revision has.
    unknown = count(max(ids.values(), default=0) + 1)
    annotator = np.array([ids.get(name, next(unknown)) for name in votes.annotators], int)
    own = {"item_id": votes.item, "annotator_id": annotator[votes.annotator]}
    ours, theirs = joint_keys(_WHOSE, own, found)
    _, vote, row = np.intersect1d(ours, theirs, assume_unique=True, return_indices=True)
    moment, guidelines = np.full((2, len(votes)), MISSING)
    moment[vote], guidelines[vote] = (found[name][row] for name in times)
    return replace(votes, answered_at=_known(moment, 1), guidelines_revision=guidelines.clip(0))


def _stored_values(database: Database, stored: StoredTask, ids: IntArray) -> Iterator[Value]:
    for batch in in_batches(ids.tolist(), SHORT_READ_SIZE):
        with database.read() as tx:
            payloads = values.payloads_of(tx, batch)
        yield from values.decode(stored, payloads)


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
