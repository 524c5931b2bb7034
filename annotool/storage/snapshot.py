"""A task's current answers as of one moment, read without holding up anyone's saves."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, func, select

from annotool.model.answers import Answers, State
from annotool.model.arrays import FloatArray, IntArray
from annotool.model.progress import Progress, silent
from annotool.model.values import Value
from annotool.stats.grouping import renumber
from annotool.storage import annotators, tasks, values
from annotool.storage.bulk import NULL, gathered, scattered
from annotool.storage.database import Database, Tx
from annotool.storage.ids import next_id
from annotool.storage.items import stored_items
from annotool.storage.tables import revision
from annotool.storage.tasks import StoredTask

# Few enough that a save never waits longer than a few milliseconds for a read to end.
_ROWS_A_READ = 5_000
_ROWS_A_LONG_READ = 200_000

Columns = dict[str, NDArray[Any]]

# What a revision takes along to another file: whose answer it is, its ancestry, what it says.
KEY = ("item_id", "annotator_id", "task_id", "round")
LINEAGE = ("uid", "parent_uid", "settles_uid", "depth")
DETAILS = ("unsure", "note", "milliseconds", "answered_at", "guidelines_revision")
CONTENT = ("state", "value_id", *DETAILS)

_NOT_WITHDRAWN = revision.c.state != State.WITHDRAWN
# True of the current answers and skips.
STANDING = revision.c.replaced_by.is_(None) & _NOT_WITHDRAWN

_VALUES_A_READ = 10_000
_WHOSE = ("item_id", "annotator_id")

_STATES = ("item_id", "round", "task_id", "state")


def standing_before(end: int) -> ColumnElement[bool]:
    """True of the revisions that were `STANDING` when the next free id was `end`."""
    return _NOT_WITHDRAWN & (revision.c.replaced_by.is_(None) | (revision.c.replaced_by >= end))


def read_columns(
    door: Callable[[], AbstractContextManager[Tx]],
    end: int,
    condition: ColumnElement[bool],
    names: Sequence[str],
    rare: Sequence[str] = (),
    progress: Progress = silent,
    rows_a_read: int = _ROWS_A_READ,
) -> Columns:
    """Columns of the revisions before id `end`, each part read in its own turn through `door`.

    Integers have `NULL` for NULL, and notes the empty string. A `rare` column costs little where
    it is empty.
    """
    parts: list[Columns] = []
    for start in range(0, max(end, 1), rows_a_read):
        progress("Loading answers", start, end)
        ids = revision.c.id.between(start, min(start + rows_a_read, end) - 1)
        with door() as tx:
            parts.append(_read_part(tx, ids & condition, names, rare))
    return {name: np.concatenate([part.pop(name) for part in parts]) for name in (*names, *rare)}


def read_within(
    tx: Tx, condition: ColumnElement[bool], names: Sequence[str], rare: Sequence[str] = ()
) -> Columns:
    """`read_columns` for a caller who holds a transaction already."""
    end = next_id(tx, revision)
    return read_columns(
        lambda: nullcontext(tx), end, condition, names, rare, silent, _ROWS_A_LONG_READ
    )


def joint_keys(names: Sequence[str], *tables: Mapping[str, IntArray]) -> list[IntArray]:
    """One integer a row for the named columns together, comparable between the tables."""
    sizes = [max(int(table[name].max(initial=0)) for table in tables) + 1 for name in names]
    return [np.asarray(np.ravel_multi_index([t[name] for name in names], sizes)) for t in tables]


def _read_part(
    tx: Tx, condition: ColumnElement[bool], names: Sequence[str], rare: Sequence[str]
) -> Columns:
    rows = select(revision).where(condition).order_by(revision.c.id)
    # SQLite scans in order of id already, and a subquery would double the cost.
    scans_in_order = tx.dialect.name == "sqlite"
    source = (revision if scans_in_order else rows.subquery()).c
    where = [condition] if scans_in_order else []
    gathering = [gathered(tx, source[name]) for name in names]
    row = tx.execute(select(*gathering, *(func.count(source[n]) for n in rare)).where(*where)).one()
    part: Columns = {name: scattered(joined) for name, joined in zip(names, row, strict=False)}
    size = len(part[names[0]])
    for name, filled in zip(rare, row[len(names) :], strict=True):
        if name == "note":
            part[name] = np.full(size, "", dtype=object)
            if filled:
                notes = rows.with_only_columns(func.coalesce(revision.c.note, ""))
                part[name][:] = tx.scalars(notes).all()
        elif filled:
            part[name] = scattered(tx.scalar(select(gathered(tx, source[name])).where(*where)))
        else:
            part[name] = np.full(size, NULL, dtype=np.int8)
    return part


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
    annotator_ids, annotator_codes = _dense(columns.pop("annotator_id"))
    value_ids, value_codes = _dense(columns.pop("value_id"))
    answers = Answers(
        stored.task,
        stored_items(database),
        [names[annotator_id] for annotator_id in annotator_ids.tolist()],
        (),
        columns.pop("item_id").astype(np.int32),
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
    moment, guidelines = np.full((2, len(votes)), NULL)
    moment[vote], guidelines[vote] = (found[name][row] for name in times)
    return replace(votes, answered_at=_known(moment, 1), guidelines_revision=guidelines.clip(0))


def _stored_values(database: Database, stored: StoredTask, ids: IntArray) -> Iterator[Value]:
    for start in range(0, len(ids), _VALUES_A_READ):
        with database.read() as tx:
            payloads = values.payloads_of(tx, ids[start : start + _VALUES_A_READ].tolist())
        yield from values.decode(stored, payloads)


def _dense(ids: IntArray) -> tuple[IntArray, IntArray]:
    """The distinct ids, and each one's position among them: SKIPPED for NULL."""
    distinct, place = renumber(ids - NULL)
    nulls = int(0 in distinct[:1])
    return distinct[nulls:] + NULL, (place - nulls).astype(np.int32, copy=False)


def _details(columns: Columns) -> dict[str, Any]:
    return {
        "unsure": columns["unsure"] == 1,
        "note": columns["note"] if columns["note"].any() else None,
        "seconds": _known(columns["milliseconds"], 1000),
        "answered_at": _known(columns["answered_at"], 1),
        "guidelines_revision": np.maximum(columns["guidelines_revision"], 0),
    }


def _known(column: IntArray, per_second: int) -> FloatArray | None:
    known = column != NULL
    return np.where(known, column / per_second, np.nan) if known.any() else None


def states(tx: Tx, annotator_id: int) -> Columns:
    """What was answered and what skipped, oldest first."""
    return read_within(tx, (revision.c.annotator_id == annotator_id) & STANDING, _STATES)


def in_full(database: Database, annotator_id: int, progress: Progress = silent) -> Columns:
    """`states` with values, flags and notes, in reads too short to hold up a save."""
    with database.read() as tx:
        end = next_id(tx, revision)
    wanted = (revision.c.annotator_id == annotator_id) & standing_before(end)
    names = (*_STATES, "value_id")
    return read_columns(database.read, end, wanted, names, ("unsure", "note"), progress)
