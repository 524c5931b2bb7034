"""The unsure flags that can send an item to the gray zone."""

from annotool.model.answer import State
from annotool.model.arrays import IntArray
from annotool.storage.database import Database
from annotool.storage.revision_columns import current_before, read_columns
from annotool.storage.tables.answers import revision
from annotool.storage.tasks import StoredTask


def unsure_items(database: Database, stored: StoredTask, end: int) -> IntArray:
    """The item of each flagged vote as of `end`. Far quicker than a snapshot with details."""
    column = revision.c
    vote = (column.task_id == stored.id) & (column.round == 1) & (column.state == State.ANSWERED)
    flagged = (column.unsure == 1) & vote & current_before(end)
    return read_columns(database.read, end, flagged, ("item_id",))["item_id"]
