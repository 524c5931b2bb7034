"""Looking for anything in a project that annotool would not have written."""

from collections import deque
from collections.abc import Iterator

from sqlalchemy import case, func, inspect, select

from annotool.model.answers import State
from annotool.model.errors import InputError
from annotool.model.messages import counted
from annotool.storage import items, tasks, values
from annotool.storage.database import Database, Tx
from annotool.storage.tables import item, metadata, revision


def faults_of(database: Database) -> list[str]:
    with database.read() as tx:
        # Our own rules mean nothing in a file whose structure is broken.
        return database.backend.damage(tx) or list(_missing_tables(tx)) or list(_broken_rules(tx))


def _missing_tables(tx: Tx) -> Iterator[str]:
    for name in sorted(set(metadata.tables) - set(inspect(tx).get_table_names())):
        yield f"The table {name!r} is missing."


def _broken_rules(tx: Tx) -> Iterator[str]:
    if gaps := items.count(tx) - tx.execute(select(func.count(item.c.id))).scalar_one():
        yield f"{counted(gaps, 'item is', 'items are')} missing."
    key = (revision.c.item_id, revision.c.annotator_id, revision.c.task_id, revision.c.round)
    current = func.sum(case((revision.c.replaced_by.is_(None), 1), else_=0))
    unsettled = select(*key).group_by(*key).having(current != 1).subquery()
    if count := tx.scalar(select(func.count()).select_from(unsettled)):
        yield f"{counted(count, 'answer has', 'answers have')} no current revision, or several."
    mismatch = (revision.c.state == State.ANSWERED) == revision.c.value_id.is_(None)
    if count := tx.scalar(select(func.count()).where(mismatch)):
        yield f"{counted(count, 'revision has', 'revisions have')} a value at odds with its state."
    for name in tasks.names(tx):
        try:
            deque(values.each(tx, tasks.read(tx, name)), maxlen=0)
        except (InputError, KeyError, TypeError, ValueError):
            yield f"The task {name!r} has settings or values that cannot be read."
