"""Who is to answer which items. In a project without assignments, everyone answers everything."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from sqlalchemy import ColumnElement, bindparam, delete, exists, func, select

from annotool.model.arrays import MISSING, BoolArray, IntArray
from annotool.model.batch import Batch, Purpose
from annotool.model.eligibility import FIRST_PURPOSES
from annotool.model.progress import Progress
from annotool.storage import annotators, batches, items, tasks
from annotool.storage.bulk import gathered, insert_columns, scattered
from annotool.storage.database import Database, Reading, Tx
from annotool.storage.revisions import (
    KEY,
    STANDING,
    Columns,
    joint_keys,
    read_columns,
    read_within,
    rows_where,
    standing_before,
)
from annotool.storage.tables import annotator, assignment, guidelines, next_id, revision
from annotool.storage.tasks import StoredTask

# These come on top of a person's work, and do not say which items are theirs.
EXTRAS = (Purpose.REDO, Purpose.PRACTICE, Purpose.AUDIT)
_TURN = ("annotator_id", "item_id", "round")
# The columns of an answer that say for which hand-out it was given.
OCCASION = ("batch_uid", "purpose")


class Assignments(NamedTuple):
    annotator_id: IntArray
    item_id: IntArray
    round: IntArray
    batch_uid: IntArray
    purpose: IntArray

    @classmethod
    def joined(cls, parts: Sequence["Assignments"]) -> "Assignments":
        empty = cls(*np.zeros((len(cls._fields), 0), np.int64))
        return cls(*map(np.concatenate, zip(empty, *parts, strict=True)))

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


def hand_out(tx: Tx, batch: Batch, annotator_id: IntArray, item_id: IntArray) -> None:
    """Give each annotator the item beside them, with the batch's purpose."""
    add(tx, read_workload(tx).new_assignments(batch, annotator_id, item_id, batch.purpose))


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

    def new_assignments(
        self, batch: Batch, annotator_id: IntArray, item_id: IntArray, purpose: Purpose
    ) -> Assignments:
        """The rows that give each annotator the item beside them.

        An independent answer, a tie-break or a control is asked for in round 1. Anything else
        takes the next round that the person has not had on the item, from 2 on.
        """
        rounds = np.ones(len(item_id), np.int64)
        if purpose not in (*FIRST_PURPOSES, Purpose.CONTROL):
            held = self.where(np.isin(self.item_id, item_id))
            new = {"annotator_id": annotator_id, "item_id": item_id}
            held_keys, new_keys = joint_keys(list(new), vars(held), new)
            keys, place = np.unique(np.concatenate([held_keys, new_keys]), return_inverse=True)
            last = np.ones(len(keys), np.int64)
            np.maximum.at(last, place[: len(held)], held.round)
            rounds += last[place[len(held) :]]
        uids, purposes = np.full(len(item_id), batch.uid), np.full(len(item_id), purpose)
        return Assignments(annotator_id, item_id, rounds, uids, purposes)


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
    return WorkRecords.of(tx, given, done).workload()


@dataclass(frozen=True)
class WorkRecords:
    """All that a `Workload` is worked out from, so that this needs no open transaction."""

    given: Assignments
    # Answers and skips, with their `KEY`, batch and purpose.
    done: Columns
    # By uid.
    task_ids: Mapping[str, int]
    batches: Sequence[Batch]
    retired: IntArray
    excluded: Sequence[int]

    @classmethod
    def of(cls, tx: Tx, given: Assignments, done: Columns) -> Self:
        task_ids = {stored.uid: stored.id for stored in tasks.read_all(tx)} or {"": 0}
        excluded = list(annotators.excluded(tx))
        return cls(given, done, task_ids, batches.read_all(tx), items.retired(tx), excluded)

    @classmethod
    def read(cls, reading: Reading) -> Self:
        """Everyone's. The answers load in short reads."""
        with reading() as tx:
            end = next_id(tx, revision)
        done = read_columns(reading, end, standing_before(end), KEY, OCCASION)
        with reading() as tx:
            return cls.of(tx, read(tx), done)

    def of_annotators(self, ids: IntArray) -> Self:
        given = self.given.where(np.isin(self.given.annotator_id, ids))
        done = rows_where(self.done, np.isin(self.done["annotator_id"], ids))
        return replace(self, given=given, done=done)

    def workload(self) -> Workload:
        """Where two batches ask for the same answer, it belongs to the earlier one."""
        given, done, task_ids = self.given, self.done, self.task_ids
        uids = np.array([batch.uid for batch in self.batches], np.int64)
        by_uid = np.argsort(uids)
        position = by_uid[np.searchsorted(uids[by_uid], given.batch_uid)]
        covers = np.array([[batch.covers(uid) for uid in task_ids] for batch in self.batches], bool)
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
        dropped |= np.isin(rows["item_id"], self.retired)
        excluded = np.isin(rows["annotator_id"], self.excluded)
        assigned = first < len(asked_keys)
        return Workload(
            **rows, assigned=assigned, answer=answer, dropped=dropped, excluded=excluded
        )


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
