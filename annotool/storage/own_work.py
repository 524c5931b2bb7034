"""One annotator's current answers to all tasks, as columns."""

from sqlalchemy import ColumnElement

from annotool.model.answer import State
from annotool.model.progress import Progress, silent
from annotool.storage.database import Database, Tx
from annotool.storage.ids import next_id
from annotool.storage.revision_columns import Columns, current_before, read_columns, read_within
from annotool.storage.tables.answers import revision

_STATES = ("item_id", "round", "task_id", "state")


def states(tx: Tx, annotator_id: int) -> Columns:
    """What was answered and what skipped, oldest first."""
    return read_within(tx, _own(annotator_id) & revision.c.replaced_by.is_(None), _STATES)


def in_full(database: Database, annotator_id: int, progress: Progress = silent) -> Columns:
    """`states` with values, flags and notes, in reads too short to hold up a save."""
    with database.read() as tx:
        end = next_id(tx, revision)
    wanted, names = _own(annotator_id) & current_before(end), (*_STATES, "value_id")
    return read_columns(database.read, end, wanted, names, ("unsure", "note"), progress)


def _own(annotator_id: int) -> ColumnElement[bool]:
    return (revision.c.annotator_id == annotator_id) & (revision.c.state != State.WITHDRAWN)
