"""Who is to answer which items. In a project without assignments, everyone answers everything."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sqlalchemy import ColumnElement, bindparam, delete, exists, func, select

from annotool.model.arrays import MISSING, BoolArray, IntArray
from annotool.model.batch import Batch, Purpose
from annotool.model.eligibility import FIRST_PURPOSES
from annotool.model.progress import Progress
from annotool.storage import annotators, batches, items, tasks
from annotool.storage.bulk import gathered, insert_columns, scattered
from annotool.storage.database import Database, Tx
from annotool.storage.revisions import (
    KEY,
    STANDING,
    Columns,
    joint_keys,
    read_columns,
    read_within,
    standing_before,
)
from annotool.storage.tables import annotator, assignment, guidelines, next_id, revision
from annotool.storage.tasks import StoredTask

# These come on top of a person's work, and do not say which items are theirs.
EXTRAS = (Purpose.REDO, Purpose.PRACTICE, Purpose.AUDIT)
_TURN = ("annotator_id", "item_id", "round")
OCCASION = ("batch_uid", "purpose")


class Assignments(NamedTuple):
    annotator_id: IntArray
    item_id: IntArray
    round: IntArray
    batch_uid: IntArray
    purpose: IntArray

    @classmethod
    def of(
        cls,
        batch: Batch,
        annotator_id: IntArray,
        item_id: IntArray,
        round: IntArray,
        purpose: Purpose | None = None,
    ) -> "Assignments":
        """Rows of one batch, by default with its purpose."""
        purposes = np.full(len(item_id), batch.purpose if purpose is None else purpose)
        return cls(annotator_id, item_id, round, np.full(len(item_id), batch.uid), purposes)

    def where(self, rows: BoolArray | IntArray) -> "Assignments":
        return Assignments(*(column[rows] for column in self))


def any_made(tx: Tx, annotator_id: int | None = None) -> bool:
    """Whether each desk shows only what is assigned to it, or at least this annotator's does.

    An auditor gets only the audit, also where everyone else answers everything.
    """
    shares = assignment.c.purpose.not_in([purpose.value for purpose in EXTRAS])
    audits = (assignment.c.annotator_id == annotator_id) & (
        assignment.c.purpose == Purpose.AUDIT.value
    )
    return bool(tx.scalar(select(exists().where(shares | audits))))


def assignees(tx: Tx) -> list[str]:
    """Who has an assignment. Nobody, while everyone answers everything."""
    if not any_made(tx):
        return []
    holds_some = exists().where(assignment.c.annotator_id == annotator.c.id)
    return list(tx.scalars(select(annotator.c.name).where(holds_some).order_by(annotator.c.id)))


def read(tx: Tx, annotator_id: int | None = None) -> Assignments:
    query = select(*(gathered(tx, assignment.c[name]) for name in Assignments._fields))
    if annotator_id is not None:
        query = query.where(assignment.c.annotator_id == annotator_id)
    return Assignments(*map(scattered, tx.execute(query).one()))


def batches_of(tx: Tx, annotator_id: int) -> dict[int, int]:
    """How many assignments someone has in each batch, by its uid."""
    counts = select(assignment.c.batch_uid, func.count()).filter_by(annotator_id=annotator_id)
    return dict(tx.execute(counts.group_by(assignment.c.batch_uid)).all())


def add(tx: Tx, new: Assignments) -> None:
    insert_columns(tx, assignment, new._asdict())


def hand_out(
    tx: Tx, batch: Batch, annotator_id: IntArray, item_id: IntArray, purpose: Purpose | None = None
) -> Assignments:
    """Give each annotator the item beside them, by default with the batch's purpose.

    An independent answer, a tie-break or a control is asked for in round 1. Anything else takes
    the next round that the person has not had on the item, from 2 on.
    """
    purpose = batch.purpose if purpose is None else purpose
    rounds = np.ones(len(item_id), np.int64)
    if purpose not in (*FIRST_PURPOSES, Purpose.CONTROL):
        held = vars(read_workload(tx))
        new = {"annotator_id": annotator_id, "item_id": item_id}
        held_keys, new_keys = joint_keys(list(new), held, new)
        keys, place = np.unique(np.concatenate([held_keys, new_keys]), return_inverse=True)
        last = np.ones(len(keys), np.int64)
        np.maximum.at(last, place[: len(held_keys)], held["round"])
        rounds += last[place[len(held_keys) :]]
    rows = Assignments.of(batch, annotator_id, item_id, rounds, purpose)
    add(tx, rows)
    return rows


def with_controls(tx: Tx, rows: Columns) -> IntArray:
    """The purposes of revisions from a package, which does not know which items are controls."""
    query = select(*(gathered(tx, assignment.c[name]) for name in _TURN))
    found = tx.execute(query.where(assignment.c.purpose == Purpose.CONTROL.value)).one()
    keys, control_keys = joint_keys(
        _TURN, rows, dict(zip(_TURN, map(scattered, found), strict=True))
    )
    is_control = np.isin(keys, control_keys) & (rows["purpose"] == MISSING)
    return np.where(is_control, Purpose.CONTROL, rows["purpose"])


def remove(tx: Tx, old: Assignments) -> None:
    names = Assignments._fields
    rows = [dict(zip(names, row, strict=True)) for row in np.column_stack(old).tolist()]
    if rows:
        this_row = (assignment.c[name] == bindparam(name) for name in names)
        tx.execute(delete(assignment).where(*this_row), rows)


@dataclass(frozen=True)
class Workload:
    """One row for each annotator, item, round and task that is asked for or done."""

    annotator_id: IntArray
    item_id: IntArray
    round: IntArray
    # 0 in a project that has no task yet.
    task_id: IntArray
    # MISSING for work that was not handed out.
    batch_uid: IntArray
    purpose: IntArray
    assigned: BoolArray
    # Its row among the answers and skips that the workload was made from, or MISSING.
    answer: IntArray
    # Its item is retired, its task is archived, or a later redo or audit has taken its place.
    dropped: BoolArray
    # The annotator's work does not count.
    excluded: BoolArray

    def __len__(self) -> int:
        return len(self.item_id)

    @property
    def done(self) -> BoolArray:
        return self.answer != MISSING

    @property
    def is_open(self) -> BoolArray:
        return ~self.done & ~self.dropped & ~self.excluded

    def where(self, rows: BoolArray | IntArray) -> "Workload":
        return Workload(**{name: column[rows] for name, column in vars(self).items()})

    def turns(self) -> tuple["Workload", IntArray]:
        """The first row of each annotator, item and round, and every row's place among those."""
        [keys] = joint_keys(_TURN, vars(self))
        _, first, turn = np.unique(keys, return_index=True, return_inverse=True)
        return self.where(first), turn


def read_workload(tx: Tx, annotator_id: int | None = None) -> Workload:
    wanted = STANDING if annotator_id is None else standing_of(annotator_id)
    return workload_of(tx, read(tx, annotator_id), read_within(tx, wanted, KEY, OCCASION))


def of_task(tx: Tx, stored: StoredTask) -> Assignments:
    """The assignments that ask for this task, less those that a `Workload` has as dropped."""
    work = workload_of(tx, read(tx), dict.fromkeys((*KEY, *OCCASION), np.arange(0)))
    work = work.where((work.task_id == stored.id) & ~work.dropped)
    return Assignments(*(getattr(work, name) for name in Assignments._fields))


def standing_of(annotator_id: int) -> ColumnElement[bool]:
    return STANDING & (revision.c.annotator_id == annotator_id)


def workload_of(tx: Tx, given: Assignments, done: Columns) -> Workload:
    """Match assignments with answers and skips, which have `KEY`, a batch and a purpose.

    Where two batches ask for the same answer, it belongs to the earlier one.
    """
    task_ids = {stored.uid: stored.id for stored in tasks.read_all(tx)} or {"": 0}
    known = batches.read_all(tx)
    uids = np.array([batch.uid for batch in known], np.int64)
    by_uid = np.argsort(uids)
    position = by_uid[np.searchsorted(uids[by_uid], given.batch_uid)]
    covers = np.array([[batch.covers(uid) for uid in task_ids] for batch in known], bool)
    oldest_first = np.argsort(position, kind="stable")
    row, task = np.nonzero(covers.reshape(-1, len(task_ids))[position[oldest_first]])
    asked = given.where(oldest_first[row])._asdict()
    asked["task_id"] = np.array([*task_ids.values()])[task]

    unrecorded = np.where(done["round"] == 1, Purpose.INDEPENDENT, Purpose.REPEAT)
    done = done | {"purpose": np.where(done["purpose"] == MISSING, unrecorded, done["purpose"])}
    asked_keys, done_keys = joint_keys(KEY, asked, done)
    keys, first = np.unique(np.concatenate([asked_keys, done_keys]), return_index=True)
    rows = {name: np.concatenate([asked[name], done[name]])[first] for name in asked}
    answer = np.full(len(keys), MISSING)
    answer[np.searchsorted(keys, done_keys)] = np.arange(len(done_keys))
    dropped = _asked_again_later(rows) | ~np.isin(rows["task_id"], [*task_ids.values()])
    dropped |= np.isin(rows["item_id"], items.retired(tx))
    excluded = np.isin(rows["annotator_id"], list(annotators.excluded(tx)))
    assigned = first < len(asked_keys)
    return Workload(**rows, assigned=assigned, answer=answer, dropped=dropped, excluded=excluded)


def _asked_again_later(rows: Columns) -> BoolArray:
    again = np.isin(rows["purpose"], (Purpose.REDO, Purpose.AUDIT))
    if not again.any():
        return again
    [keys] = joint_keys(("annotator_id", "item_id", "task_id"), rows)
    answers, place = np.unique(keys, return_inverse=True)
    last = np.zeros(len(answers), np.int64)
    np.maximum.at(last, place[again], rows["round"][again])
    return rows["round"] < last[place]


def last_guidelines(tx: Tx, annotator_id: int, stored: StoredTask) -> str:
    """The guidelines under which someone last answered, or else today's."""
    at_desks = revision.c.import_batch_id.is_(None) & (revision.c.task_id == stored.id)
    latest = select(revision.c.guidelines_revision).where(standing_of(annotator_id), at_desks)
    row = tx.execute(latest.order_by(revision.c.id.desc()).limit(1)).first()
    if row is None:
        return stored.task.guidelines
    text = select(guidelines.c.markdown).filter_by(task_id=stored.id, revision=row[0])
    return tx.scalar(text) or ""


def read_states(database: Database, task_ids: Sequence[int], progress: Progress) -> Columns:
    """These tasks' current answers and skips, with their flags and times but not their values."""
    with database.read() as tx:
        end = next_id(tx, revision)
    wanted = revision.c.task_id.in_(task_ids) & standing_before(end)
    rare = ("unsure", "milliseconds", "answered_at", *OCCASION)
    return read_columns(database.read, end, wanted, (*KEY, "state"), rare, progress)
