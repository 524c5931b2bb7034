"""Who is to answer which items. In a project without assignments, everyone answers everything."""

from typing import NamedTuple

import numpy as np
from sqlalchemy import bindparam, delete, exists, select

from annotool.model.arrays import BoolArray, IntArray
from annotool.storage.bulk import gathered, insert_columns, scattered
from annotool.storage.database import Tx
from annotool.storage.tables.project import annotator, assignment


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
