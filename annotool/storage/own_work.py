"""One annotator's current answers to all tasks, as columns."""

from annotool.model.progress import Progress, silent
from annotool.storage.database import Database, Tx
from annotool.storage.ids import next_id
from annotool.storage.revision_columns import (
    STANDING,
    Columns,
    read_columns,
    read_within,
    standing_before,
)
from annotool.storage.tables.answers import revision

_STATES = ("item_id", "round", "task_id", "state")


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
