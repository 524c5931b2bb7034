"""Who is to answer which items. In a project without assignments, everyone answers everything."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sqlalchemy import bindparam, delete, exists, select

from annotool.model.arrays import BoolArray, IntArray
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
    names = Assignments._fields
    given, done = read(tx)._asdict(), read_within(tx, STANDING, names)
    given_keys, done_keys = joint_keys(names, given, done)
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
