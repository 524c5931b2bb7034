"""Finding and settling conflicts: revisions that are not current, and that nothing follows."""

from dataclasses import replace

import numpy as np
from sqlalchemy import select

from annotool.model.answer import Revision
from annotool.model.conflict import Conflict
from annotool.storage import items, revisions, tasks
from annotool.storage.database import Tx
from annotool.storage.revision_columns import read_within
from annotool.storage.tables.answers import revision
from annotool.storage.tasks import StoredTask


def find_conflicts(tx: Tx) -> list[Conflict]:
    lineage = read_within(
        tx,
        revision.c.replaced_by.is_not(None) | (revision.c.depth > 0),
        ("id", "item_id", "task_id", "uid", "parent_uid", "settles_uid", "replaced_by"),
    )
    followed = np.concatenate([lineage["parent_uid"], lineage["settles_uid"]])
    loose = (lineage["replaced_by"] >= 0) & ~np.isin(lineage["uid"], followed)
    stored = {entry.id: entry for entry in tasks.read_all(tx)}
    conflicts = []
    for rival_id, index, task_id in zip(
        *(lineage[name][loose].tolist() for name in ("id", "item_id", "task_id")), strict=True
    ):
        current, rival = _both(tx, stored[task_id], index, rival_id)
        if replace(current.answer, seconds=None) != replace(rival.answer, seconds=None):
            [item], kind = items.read(tx, [index]), stored[task_id].kind
            ours, theirs = (kind.describe_answer(e.answer, item.text) for e in (current, rival))
            conflicts.append(Conflict(item, current, rival, (ours, theirs)))
    return conflicts


def settle(tx: Tx, conflict: Conflict, *, take_rival: bool) -> None:
    """Add a revision that follows both, and says what the chosen one said."""
    rival_uid = tx.scalar(select(revision.c.uid).where(revision.c.id == conflict.rival.id))
    stored = tasks.read(tx, conflict.rival.answer.task)
    current, rival = _both(tx, stored, conflict.item.index, conflict.rival.id)
    revisions.append(tx, stored, (rival if take_rival else current).answer, rival_uid)


def _both(tx: Tx, stored: StoredTask, item: int, rival_id: int) -> tuple[Revision, Revision]:
    history = revisions.of_item(tx, stored, item, history=True)
    rival = next(entry for entry in history if entry.id == rival_id)
    current = {(e.answer.annotator, e.answer.round): e for e in history if e.current}
    return current[rival.answer.annotator, rival.answer.round], rival
