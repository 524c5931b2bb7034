"""What each annotator holds: the items assigned to them, and those that they answered anyway."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from annotool.model.arrays import BoolArray
from annotool.model.progress import Progress
from annotool.storage import assignments
from annotool.storage.assignments import Assignments
from annotool.storage.database import Database, Tx
from annotool.storage.ids import next_id
from annotool.storage.revision_columns import (
    KEY,
    STANDING,
    Columns,
    joint_keys,
    read_columns,
    read_within,
    standing_before,
)
from annotool.storage.tables.answers import revision


@dataclass(frozen=True)
class Workload:
    """One row for each annotator, item and round."""

    rows: Assignments
    assigned: BoolArray
    # At least one task is answered or skipped.
    started: BoolArray


def read_workload(tx: Tx) -> Workload:
    names = Assignments._fields
    given, done = assignments.read(tx)._asdict(), read_within(tx, STANDING, names)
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
