"""Reading items to look through them: all in turn, or a few with their answers."""

from collections.abc import Iterator, Sequence

from sqlalchemy import func, select

from annotool.model.answers import State
from annotool.model.progress import Progress
from annotool.model.values import Value
from annotool.storage import items, values
from annotool.storage.database import Database, Tx
from annotool.storage.tables import item, revision
from annotool.storage.tasks import StoredTask

_ROWS_A_READ = 2_000

# An item's index, id, text, and its fields as JSON.
RawItem = tuple[int, str, str | None, str | None]


def scan(database: Database, progress: Progress, stage: str) -> Iterator[RawItem]:
    """Every item in order. Only a few are held at a time, and no save waits for long."""
    with database.read() as tx:
        count = items.count(tx)
    for start in range(0, count, _ROWS_A_READ):
        progress(stage, start, count)
        part = item.c.id.between(start, min(start + _ROWS_A_READ, count) - 1)
        with database.read() as tx:
            rows = tx.execute(items.CONTENTS.where(part).order_by(item.c.id)).all()
        yield from rows


def votes_on(tx: Tx, stored: StoredTask, indexes: Sequence[int]) -> list[tuple[int, Value, int]]:
    """An item, a value, and how many gave it. Merged labels can list a value twice."""
    rows = tx.execute(
        select(revision.c.item_id, revision.c.value_id, func.count())
        .where(revision.c.item_id.in_(indexes))
        .filter_by(task_id=stored.id, round=1, state=State.ANSWERED, replaced_by=None)
        .group_by(revision.c.item_id, revision.c.value_id)
        .order_by(revision.c.item_id, revision.c.value_id)
    ).all()
    given = values.read(tx, stored, [value_id for _, value_id, _ in rows])
    return [(index, value, count) for (index, _, count), value in zip(rows, given, strict=True)]
