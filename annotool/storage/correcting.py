"""Correcting an item's text under the answers and gold that it has.

Most answers still hold. One that points into the text is moved where its kind is certain of the
new place, and withdrawn where not.
"""

import secrets
from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import RowMapping, insert, select, update

from annotool.model.answers import State
from annotool.model.batch import Purpose
from annotool.model.eligibility import VOTING_PURPOSES
from annotool.model.gold import RulingKind
from annotool.model.items import Item
from annotool.model.operation import person
from annotool.model.values import Value
from annotool.storage import decisions, item_revisions, items, operations, revisions, tasks, values
from annotool.storage.database import Tx
from annotool.storage.revisions import UID_BITS
from annotool.storage.tables import next_id, revision, ruling
from annotool.storage.tasks import StoredTask


class Corrected(NamedTuple):
    # Answers that still hold, moved or not, and those that were withdrawn.
    kept: int
    withdrawn: int
    # The annotator's and the task's id for each withdrawn vote.
    votes_lost: list[tuple[int, int]]
    # The tasks in which the item's decision was taken back.
    reopened: list[str]


def correct_text(tx: Tx, old: Item, text: str, *, keep_answers: bool) -> Corrected:
    """Without `keep_answers`, the text counts as another one, and no answer or decision stays."""
    new = items.prepared(tx, replace(old, text=text), old)
    if keep_answers:
        item_revisions.correct(tx, new)
    else:
        item_revisions.replace_content(tx, [new])
    correction = _Correction(tx, old, new, keep_answers)
    for stored in tasks.read_all(tx, archived=True):
        # Before the answers move, which would make every decision look stale.
        outrun = decisions.outrun(tx, stored, [old.index], retired=True).get(old.index, {})
        correction.carry_answers(stored)
        correction.carry_decisions(stored, outrun)
    return Corrected(
        correction.kept,
        correction.withdrawn,
        list(dict.fromkeys(correction.votes_lost)),
        correction.reopened,
    )


class _Correction:
    def __init__(self, tx: Tx, old: Item, new: Item, keep_answers: bool) -> None:
        self.tx, self.old, self.new, self.keep_answers = tx, old, new, keep_answers
        self.kept = self.withdrawn = 0
        self.votes_lost: list[tuple[int, int]] = []
        self.reopened: list[str] = []

    def carry_answers(self, stored: StoredTask) -> None:
        tx = self.tx
        here = (revision.c.item_id == self.old.index) & (revision.c.task_id == stored.id)
        # A skip may well have been for the very mistake.
        revisions.withdraw(tx, here & (revision.c.state == State.SKIPPED))
        query = select(revision).where(here, revision.c.outdated.is_(None))
        order = revision.c.annotator_id, revision.c.round, revision.c.depth
        rows = tx.execute(query.order_by(*order)).mappings().all()
        for (who, round), chain in groupby(rows, lambda row: (row["annotator_id"], row["round"])):
            counting = _counting(list(chain))
            if self.keep_answers and not stored.kind.needs_text:
                self.kept += bool(counting)
                continue
            own = here & (revision.c.annotator_id == who) & (revision.c.round == round)
            operations.rely_on(tx, revision, np.array([row["id"] for row in counting], np.int64))
            given = values.read(tx, stored, [row["value_id"] for row in counting])
            moved = [self._moved(stored, value) for value in given]
            first_new = next_id(tx, revision)
            if counting and moved[-1] is not None:
                pairs = zip(counting, moved, strict=True)
                self._append(stored, [(row, value) for row, value in pairs if value is not None])
                self.kept += 1
            elif counting:
                revisions.withdraw(tx, own)
                self.withdrawn += 1
                if revisions.purpose_of(counting[-1]["purpose"], round) in VOTING_PURPOSES:
                    self.votes_lost.append((who, stored.id))
            item_revisions.outdate_history(tx, own & (revision.c.id < first_new))

    def carry_decisions(self, stored: StoredTask, outrun: Mapping[int, int]) -> None:
        """Decisions beneath those in force are taken back, so that no undo uncovers them.

        `outrun` has the `answers_end` of the rulings that are stale, and have to stay so.
        """
        if self.keep_answers and not stored.kind.needs_text:
            return
        tx, index = self.tx, self.old.index
        in_force = decisions.rulings_for(tx, stored, index)
        if not in_force:
            return
        operations.rely_on(tx, ruling, np.array([entry.ruling.id for entry in in_force]))
        end, withdrawn, lost = next_id(tx, revision), False, not self.keep_answers
        for made, given, verdicts in in_force if self.keep_answers else ():
            moved = [self._moved(stored, value) for value in given]
            lost |= None in moved
            if verdicts:
                verdicts = [v for v, new in zip(verdicts, moved, strict=True) if new is not None]
                moved = [new for new in moved if new is not None]
            if None in moved or (given and not moved):
                continue
            seen = None if made.kind is RulingKind.IMPORTED else outrun.get(made.id, end)
            new = decisions.add_ruling(tx, stored, made.kind, made.by, made.reason, seen)
            if not withdrawn:
                decisions.withdraw(tx, stored, new, [index], gray_only=False)
                withdrawn = True
            decided = moved or [None]
            decisions.add(tx, stored, new, np.full(len(decided), index), decided, verdicts)
        if not withdrawn:
            reason = "The text was changed"
            new = decisions.add_ruling(tx, stored, RulingKind.BY_HAND, person(), reason, end)
            decisions.withdraw(tx, stored, new, [index], gray_only=False)
        if lost:
            self.reopened.append(stored.task.name)

    def _moved(self, stored: StoredTask, value: Value) -> Value | None:
        if not self.keep_answers:
            return None
        return stored.kind.carry_over(value, self.old, self.new)

    def _append(self, stored: StoredTask, moved: list[tuple[RowMapping, Value]]) -> None:
        """Add these revisions again after the last of them, with all but their values as before."""
        tx, parent = self.tx, dict(moved[-1][0])
        number = items.revisions_of(tx, np.array([self.new.index])).item()
        for row, value in moved:
            new: dict[str, Any] = {
                **row,
                "id": next_id(tx, revision),
                "uid": secrets.randbits(UID_BITS),
                "parent_uid": parent["uid"],
                "settles_uid": None,
                "depth": parent["depth"] + 1,
                "value_id": values.ids_for(tx, stored, [value]).item(),
                "item_revision": number,
                "replaced_by": None,
            }
            tx.execute(insert(revision), new)
            tx.execute(update(revision).filter_by(id=parent["id"]).values(replaced_by=new["id"]))
            parent = new


def _counting(chain: list[RowMapping]) -> list[RowMapping]:
    """Of one answer's revisions: the current one, after the one that it overwrote as a redo."""
    current = next(row for row in chain if row["replaced_by"] is None)
    if current["state"] != State.ANSWERED:
        return []
    if (current["round"], current["purpose"]) != (1, Purpose.REDO):
        return [current]
    first = [row for row in chain if row["purpose"] != Purpose.REDO][-1:]
    return [*(row for row in first if row["state"] == State.ANSWERED), current]
