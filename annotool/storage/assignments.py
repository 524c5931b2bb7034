"""Who is to answer which items. In a project without assignments, everyone answers everything."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sqlalchemy import bindparam, delete, exists, select

from annotool.model.arrays import MISSING, BoolArray, IntArray
from annotool.model.batch import Batch, Purpose
from annotool.model.eligibility import FIRST_PURPOSES
from annotool.model.progress import Progress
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
from annotool.storage.tables import annotator, assignment, next_id, revision


class Assignments(NamedTuple):
    annotator_id: IntArray
    item_id: IntArray
    round: IntArray
    # MISSING in a `Workload`, for work that was not handed out.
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


def any_made(tx: Tx) -> bool:
    return bool(tx.scalar(select(exists().select_from(assignment))))


def assignees(tx: Tx) -> list[str]:
    holds_some = exists().where(assignment.c.annotator_id == annotator.c.id)
    return list(tx.scalars(select(annotator.c.name).where(holds_some).order_by(annotator.c.id)))


def read(tx: Tx, annotator_id: int | None = None) -> Assignments:
    query = select(*(gathered(tx, assignment.c[name]) for name in Assignments._fields))
    if annotator_id is not None:
        query = query.where(assignment.c.annotator_id == annotator_id)
    return Assignments(*map(scattered, tx.execute(query).one()))


def add(tx: Tx, new: Assignments) -> None:
    insert_columns(tx, assignment, new._asdict())


def hand_out(
    tx: Tx, batch: Batch, annotator_id: IntArray, item_id: IntArray, purpose: Purpose | None = None
) -> Assignments:
    """Give each annotator the item beside them, by default with the batch's purpose.

    An independent answer or a tie-break is asked for in round 1. Anything else takes the next
    round that the person has not had on the item, from 2 on.
    """
    purpose = batch.purpose if purpose is None else purpose
    rounds = np.ones(len(item_id), np.int64)
    if purpose not in FIRST_PURPOSES:
        held = read_workload(tx).rows._asdict()
        new = {"annotator_id": annotator_id, "item_id": item_id}
        held_keys, new_keys = joint_keys(list(new), held, new)
        keys, place = np.unique(np.concatenate([held_keys, new_keys]), return_inverse=True)
        last = np.ones(len(keys), np.int64)
        np.maximum.at(last, place[: len(held_keys)], held["round"])
        rounds += last[place[len(held_keys) :]]
    rows = Assignments.of(batch, annotator_id, item_id, rounds, purpose)
    add(tx, rows)
    return rows


def remove(tx: Tx, old: Assignments) -> None:
    names = Assignments._fields
    rows = [dict(zip(names, row, strict=True)) for row in np.column_stack(old).tolist()]
    if rows:
        this_row = (assignment.c[name] == bindparam(name) for name in names)
        tx.execute(delete(assignment).where(*this_row), rows)


@dataclass(frozen=True)
class Workload:
    """One row for each annotator, item and round."""

    rows: Assignments
    assigned: BoolArray
    # At least one task is answered or skipped.
    started: BoolArray


def read_workload(tx: Tx) -> Workload:
    names, turn = Assignments._fields, ("annotator_id", "item_id", "round")
    given, done = read(tx)._asdict(), read_within(tx, STANDING, turn, ("batch_uid", "purpose"))
    unrecorded = np.where(done["round"] == 1, Purpose.INDEPENDENT, Purpose.REPEAT)
    done["purpose"] = np.where(done["purpose"] == MISSING, unrecorded, done["purpose"])
    given_keys, done_keys = joint_keys(turn, given, done)
    keys, first = np.unique(np.concatenate([given_keys, done_keys]), return_index=True)
    rows = Assignments(*(np.concatenate([given[name], done[name]])[first] for name in names))
    return Workload(rows, first < len(given_keys), np.isin(keys, done_keys))


def read_states(database: Database, task_ids: Sequence[int], progress: Progress) -> Columns:
    """These tasks' current answers and skips, with their flags and times but not their values."""
    with database.read() as tx:
        end = next_id(tx, revision)
    wanted = revision.c.task_id.in_(task_ids) & standing_before(end)
    rare = ("unsure", "milliseconds", "answered_at")
    return read_columns(database.read, end, wanted, (*KEY, "state"), rare, progress)
