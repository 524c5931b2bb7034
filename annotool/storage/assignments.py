"""Who is to answer which items. In a project without assignments, everyone answers everything."""

from typing import NamedTuple

from sqlalchemy import exists, select

from annotool.model.arrays import IntArray
from annotool.storage.bulk import gathered, scattered
from annotool.storage.database import Tx
from annotool.storage.tables.project import assignment


class Assignments(NamedTuple):
    annotator_id: IntArray
    item_id: IntArray
    round: IntArray


def any_made(tx: Tx) -> bool:
    return bool(tx.scalar(select(exists().select_from(assignment))))


def read(tx: Tx, annotator_id: int | None = None) -> Assignments:
    query = select(*(gathered(tx, assignment.c[name]) for name in Assignments._fields))
    if annotator_id is not None:
        query = query.where(assignment.c.annotator_id == annotator_id)
    return Assignments(*map(scattered, tx.execute(query).one()))
