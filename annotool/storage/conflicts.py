"""Answers that were edited in two copies: finding them after a merge, and choosing one."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from sqlalchemy import or_, select

from annotool.model.answers import Conflict
from annotool.model.arrays import IntArray
from annotool.model.errors import InputError
from annotool.storage import (
    items,
    revisions,
    tasks,
)
from annotool.storage.bulk import gathered, scattered
from annotool.storage.database import Tx
from annotool.storage.revisions import (
    KEY,
    read_within,
)
from annotool.storage.tables import UNDONE, revision

_SAID = ("state", "value_id", "unsure", "note")


def find_conflicts(tx: Tx) -> list[Conflict]:
    """The answers that were edited in two copies, and between which nobody has chosen yet."""
    task_id, rival_id, current_id = _rivals(tx)
    conflicts = []
    for stored in tasks.read_all(tx, archived=True):
        pairs = np.column_stack([current_id, rival_id])[task_id == stored.id]
        found = revisions.by_id(tx, stored, np.unique(pairs).tolist())
        differing = [
            (found[current], found[rival])
            for current, rival in pairs.tolist()
            # Two stored values are one where their labels have been merged.
            if replace(found[current].answer, seconds=None)
            != replace(found[rival].answer, seconds=None)
        ]
        about = items.read(tx, [rival.answer.item for _, rival in differing])
        for item, (current, rival) in zip(about, differing, strict=True):
            ours = stored.kind.describe_answer(current.answer, item.text)
            theirs = stored.kind.describe_answer(rival.answer, item.text)
            conflicts.append(Conflict(item, current, rival, ours, theirs))
    return sorted(conflicts, key=lambda conflict: conflict.rival.id)


def _rivals(tx: Tx) -> tuple[IntArray, IntArray, IntArray]:
    """Each one's task, its id, and the id of the current revision, which says something else."""
    rival, current = revision.alias("rival"), revision.alias("counting")
    columns = rival.c.uid, rival.c.task_id, rival.c.id, current.c.id
    query = select(*(gathered(tx, column) for column in columns)).where(
        rival.c.replaced_by.is_not(None),
        rival.c.outdated.is_(None),
        current.c.replaced_by.is_(None),
        *(rival.c[name] == current.c[name] for name in KEY),
        or_(*(rival.c[name].is_distinct_from(current.c[name]) for name in _SAID)),
    )
    uid, task_id, rival_id, current_id = map(scattered, tx.execute(query).one())
    loose = np.ones(len(uid), bool)
    if len(uid):
        loose = ~np.isin(uid, _followed(tx))
    return task_id[loose], rival_id[loose], current_id[loose]


def _followed(tx: Tx) -> IntArray:
    """The uids of the revisions that a later one follows. An undone one only passes that on."""
    rows = read_within(tx, revision.c.depth > 0, ("uid", "parent_uid", "settles_uid", "outdated"))
    counts = rows["outdated"] != UNDONE
    while True:
        followed = np.concatenate([rows["parent_uid"][counts], rows["settles_uid"][counts]])
        if not (more := ~counts & np.isin(rows["uid"], followed)).any():
            return followed
        counts |= more


def settle(tx: Tx, conflicts: Iterable[Conflict], *, take_rival: bool) -> None:
    """For each, add a revision that follows both, and says what the chosen one said."""
    stored_tasks = {stored.id: stored for stored in tasks.read_all(tx, archived=True)}
    for conflict in conflicts:
        # Read again: the answer, its labels or any name may have changed since they were shown.
        row = tx.execute(select(revision).filter_by(id=conflict.rival.id, outdated=None)).first()
        if row is None:
            raise InputError(
                "item_changed",
                "The item {id!r} has changed, so neither answer can be chosen any more.",
                id=conflict.item.id,
            )
        stored = stored_tasks[row.task_id]
        history = revisions.of_item(tx, stored, row.item_id, by=row.annotator_id, history=True)
        current = next(e for e in history if e.current and e.answer.round == row.round)
        rival = next(e for e in history if e.id == row.id)
        revisions.append(tx, stored, (rival if take_rival else current).answer, settles_uid=row.uid)
