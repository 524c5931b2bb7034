"""One annotator's current answers to all tasks, as columns."""

from collections.abc import Sequence

from annotool.model.answer import State
from annotool.model.progress import Progress, silent
from annotool.storage.database import Database
from annotool.storage.ids import next_id
from annotool.storage.revision_columns import Columns, current_before, read_columns
from annotool.storage.tables.answers import revision


def read(
    database: Database,
    annotator_id: int,
    names: Sequence[str],
    rare: Sequence[str] = (),
    progress: Progress = silent,
) -> Columns:
    """Answers and skips, oldest first."""
    with database.read() as tx:
        end = next_id(tx, revision)
    own = (revision.c.annotator_id == annotator_id) & (revision.c.state != State.WITHDRAWN)
    return read_columns(database.read, end, own & current_before(end), names, rare, progress)
