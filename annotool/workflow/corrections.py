"""Correcting the course of a campaign: its items, whose work counts, and what is handed out.

Nothing here deletes an answer, and each step is one operation in the history.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np

from annotool.model.arrays import BoolArray
from annotool.model.batch import Purpose
from annotool.model.defaults import SEED
from annotool.model.eligibility import FIRST_PURPOSES
from annotool.model.errors import InputError
from annotool.model.messages import Notice, counted, listed
from annotool.model.serialising import json_keys
from annotool.model.typed_text import as_names
from annotool.reports.blocks import Paragraph, Section
from annotool.reports.result import Result
from annotool.storage import annotators, assignments, batches, items, operations, tasks
from annotool.storage.assignments import Assignments, Workload
from annotool.storage.conflicts import find_conflicts
from annotool.storage.correcting import Corrected, correct_text
from annotool.storage.database import Database, Tx, within
from annotool.storage.revisions import joint_keys
from annotool.workflow.team.plan import Plan
from annotool.workflow.team.redoing import send_back

_REDO_MESSAGE = "The text of this item was corrected. Please answer it again."


@json_keys("action", "count", "notices")
@dataclass(frozen=True)
class Correction(Result):
    """What one correction did, and to how many items, answers or assignments."""

    action: str
    count: int
    summary: str
    notices: Sequence[Notice] = ()

    @property
    def title(self) -> str:
        return self.action.capitalize()

    def sections(self) -> Sequence[Section]:
        return [Section("", [Paragraph(f"{self.summary}.")])]


class Corrections:
    """Correct items, exclude annotators and cancel assignments. No answer is deleted."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def retire_items(self, ids: str | Sequence[str]) -> Correction:
        """Leave the items with these `ids` out of desks, samples, gold and all figures.

        Their answers are kept, and versions that are frozen already do not change.
        """
        return self._set_retired(ids, retired=True)

    def restore_items(self, ids: str | Sequence[str]) -> Correction:
        """Make the retired items with these `ids` active again, with their answers."""
        return self._set_retired(ids, retired=False)

    def edit_item(self, id: str, *, text: str, redo: bool = False) -> Correction:
        """Correct an item's text. Its answers and gold are kept, also in unmerged packages.

        Spans move with their words. Where a span's new place is not certain, the whole answer is
        withdrawn and sent back for a redo, and such a decision is taken back.

        Args:
            id: The item.
            text: Its new text.
            redo: The meaning has changed: withdraw every answer and decision, and ask again.
        """
        if not text.strip():
            raise InputError("empty_text", "The new text is empty. To drop an item, retire it.")
        with self._operation("edit") as tx:
            [old] = items.read(tx, items.indexes_of(tx, [id]))
            if old.text == text:
                return Correction("edited", 0, f"The item {id!r} has this text already")
            if any(conflict.item.index == old.index for conflict in find_conflicts(tx)):
                raise InputError(
                    "item_in_conflict",
                    "Two copies disagree about an answer to {id!r}. First choose one with "
                    "{action.settle}.",
                    id=id,
                )
            corrected = correct_text(tx, old, text, keep_answers=not redo)
            asked = _ask_again(tx, old.index, corrected)
            notices = list(_edit_notices(corrected, asked))
            return _done(tx, "edited", 1, f"Corrected the text of the item {id!r}", notices)

    def exclude(
        self, name: str, *, reason: str = "", reassign_to: Sequence[str] = (), seed: int = SEED
    ) -> Correction:
        """Leave an annotator's answers out of every figure and of the gold. They are kept.

        Args:
            name: The annotator.
            reason: Why, for the history and for reports.
            reassign_to: Who takes the items that this annotator answered or was to answer.
            seed: The same seed gives the same new assignment.
        """
        with self._operation("exclude") as tx:
            [name], reason = annotators.as_known(tx, [name]), reason.strip()
            person = annotators.id_of(tx, name)
            reason = reason or annotators.excluded(tx).get(person, "")
            annotators.set_excluded(tx, person, True, reason)
            work = assignments.read_workload(tx, person)
            answers = int(work.done.sum())
            summary = f"Excluded {name} with {counted(answers, 'answer')}"
            summary += f" ({reason})" if reason else ""
            notices: list[Notice] = []
            if reassign_to:
                added, notices = _hand_out_again(tx, person, as_names(reassign_to), seed)
                summary += f", and made {counted(added, 'new assignment')}"
            return _done(tx, "excluded", answers, summary, notices)

    def include(self, name: str) -> Correction:
        """Let the answers of the excluded annotator `name` count again."""
        with self._operation("include") as tx:
            [name] = annotators.as_known(tx, [name])
            person = annotators.id_of(tx, name)
            if person not in annotators.excluded(tx):
                raise InputError("not_excluded", "{name!r} is not excluded.", name=name)
            annotators.set_excluded(tx, person, False)
            answers = int(assignments.read_workload(tx, person).done.sum())
            summary = f"Included {name} again, with {counted(answers, 'answer')}"
            return _done(tx, "included", answers, summary)

    def excluded(self) -> dict[str, str]:
        """The excluded annotators, each with the reason."""
        with self._database.read() as tx:
            names = annotators.names_by_id(tx)
            return {names[person]: reason for person, reason in annotators.excluded(tx).items()}

    def unassign(
        self, *, batch: str | None = None, annotator: str | None = None, preview: bool = False
    ) -> Correction:
        """Cancel the assignments that nobody has started. All answers are kept.

        Args:
            batch: Only those of this batch.
            annotator: Only this person's.
            preview: Count them, and write nothing.
        """
        with self._database.rehearse() if preview else self._operation("unassign") as tx:
            if annotator is not None:
                [annotator] = annotators.as_known(tx, [annotator])
            person = None if annotator is None else annotators.id_of(tx, annotator)
            chosen, work = assignments.read(tx, person), assignments.read_workload(tx, person)
            if batch is not None:
                chosen = chosen.where(chosen.batch_uid == batches.read(tx, batch).uid)
            started = _started(chosen, work.where(work.done))
            was_shared_out = assignments.any_made(tx)
            assignments.remove(tx, chosen.where(~started))
            notices = []
            if was_shared_out and not assignments.any_made(tx):
                template = "With no assignment left, every desk but a login's shows every item."
                notices.append(Notice("no_assignments", template))
            count = int((~started).sum())
            summary = f"{'This would take' if preview else 'Took'} back "
            summary += counted(count, "assignment") + (f" from {annotator}" if annotator else "")
            summary += f" in “{batch}”" if batch else ""
            return _done(tx, "unassigned", count, summary, notices)

    def _set_retired(self, ids: str | Sequence[str], *, retired: bool) -> Correction:
        named = [ids] if isinstance(ids, str) else list(dict.fromkeys(map(str, ids)))
        if not named:
            raise InputError("no_items_named", "Name at least one item.")
        with self._operation("retire" if retired else "restore") as tx:
            indexes = np.array(items.indexes_of(tx, named))
            changes = np.isin(indexes, items.retired(tx)) != retired
            items.set_retired(tx, indexes[changes].tolist(), retired)
            changed = [id for id, chosen in zip(named, changes, strict=True) if chosen]
            notices = []
            if others := [id for id, chosen in zip(named, changes, strict=True) if not chosen]:
                template = "Retired already: {ids}." if retired else "Not retired: {ids}."
                notices.append(Notice("unchanged_items", template, ids=listed(others)))
            action = "retired" if retired else "restored"
            summary = f"{action.capitalize()} {counted(len(changed), 'item')}"
            summary += f": {listed(changed, 3)}" if changed else ""
            return _done(tx, action, len(changed), summary, notices)

    @contextmanager
    def _operation(self, kind: str) -> Iterator[Tx]:
        self._database.refuse_package()
        with operations.record(self._database, kind) as tx:
            yield tx


def _done(
    tx: Tx, action: str, count: int, summary: str, notices: Sequence[Notice] = ()
) -> Correction:
    operations.describe(tx, summary)
    return Correction(action, count, summary, notices)


def _started(chosen: Assignments, done: Workload) -> BoolArray:
    """Which assignments have an answer or a skip, to any task of their batch."""
    both = chosen._asdict(), dict(vars(done))
    uids = np.union1d(chosen.batch_uid, done.batch_uid)
    for rows in both:
        rows["batch"] = np.searchsorted(uids, rows["batch_uid"])
    keys, done_keys = joint_keys(("annotator_id", "item_id", "round", "batch"), *both)
    return np.isin(keys, done_keys)


def _ask_again(tx: Tx, index: int, corrected: Corrected) -> int:
    """Send the withdrawn votes back to the people who gave them. Returns how many."""
    absent = annotators.set_aside(tx)
    active = {stored.id for stored in tasks.read_all(tx)}
    lost = [
        (who, task) for who, task in corrected.votes_lost if who not in absent and task in active
    ]
    if lost:
        people, task_ids = np.array(lost).T
        send_back(tx, people, np.full(len(lost), index), task_ids, _REDO_MESSAGE)
    return len(lost)


def _edit_notices(corrected: Corrected, asked: int) -> Iterator[Notice]:
    if corrected.kept:
        yield Notice(
            "answers_kept",
            "{answers} carried over. If the meaning has changed, undo this and edit with "
            "{option.redo:True}.",
            answers=counted(corrected.kept, "answer was", "answers were"),
        )
    if corrected.withdrawn:
        yield Notice(
            "answers_withdrawn",
            "{answers} withdrawn, and {asked:,} sent back for a redo.",
            answers=counted(corrected.withdrawn, "answer was", "answers were"),
            asked=asked,
        )
    if corrected.reopened:
        yield Notice(
            "decision_withdrawn",
            "The decision on this item was taken back in {tasks}.",
            tasks=listed(corrected.reopened),
        )


def _hand_out_again(
    tx: Tx, leaver: int, names: Sequence[str], seed: int
) -> tuple[int, list[Notice]]:
    """Give each of the leaver's items to one more person, for the same tasks and purpose.

    Returns the number of new assignments, and notices.
    """
    if not assignments.any_made(tx):
        raise InputError(
            "nothing_assigned",
            "Nothing is assigned, so every desk shows every item already. Leave out "
            "{option.reassign_to}, or share the items out with {action.assign}.",
        )
    names = annotators.as_known(tx, names)
    work = assignments.read_workload(tx, leaver)
    work = work.where(np.isin(work.purpose, FIRST_PURPOSES))
    work = work.where(~np.isin(work.item_id, items.retired(tx)))
    called = f"In place of {annotators.names_by_id(tx)[leaver]}"
    stored_tasks = tasks.read_all(tx)
    indexes, place = np.unique(work.item_id, return_inverse=True)
    # For each item: whether it was a tie-break, and which tasks were asked.
    asked = np.zeros((len(indexes), 1 + len(stored_tasks)), bool)
    asked[place[work.purpose == Purpose.TIE_BREAK], 0] = True
    for column, stored in enumerate(stored_tasks, 1):
        asked[place[work.task_id == stored.id], column] = True
    taken = {batch.name for batch in batches.read_all(tx)}
    if called in taken:
        raise InputError(
            "handed_out_again",
            "These items were handed out again already, as {batch!r}. Add more with "
            "{action.assign}.",
            batch=called,
        )
    added = 0
    notices: list[Notice] = []
    for number, choice in enumerate(np.unique(asked[asked[:, 1:].any(axis=1)], axis=0), 1):
        chosen = [stored for stored, wanted in zip(stored_tasks, choice[1:], strict=True) if wanted]
        name = called if number == 1 else f"{called} ({number})"
        plan = Plan(within(tx), tx, names, chosen, name, "", seed)
        wanted = indexes[(asked == choice).all(axis=1)]
        purpose = Purpose.TIE_BREAK if choice[0] else Purpose.INDEPENDENT
        plan.hand_out(*plan.choose(wanted, np.ones(len(wanted), int)), purpose)
        result = plan.finish()
        added, notices = added + result.added, [*notices, *result.notices]
    return added, notices
