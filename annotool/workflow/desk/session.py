"""Labelling, one item at a time."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import median
from typing import TYPE_CHECKING, Any, NamedTuple

from annotool.model.answers import Answer, State
from annotool.model.errors import InputError
from annotool.model.items import Item
from annotool.model.messages import listed
from annotool.model.progress import Progress, silent
from annotool.model.typed_text import evenly_spaced
from annotool.model.values import Value
from annotool.storage import annotators, revisions
from annotool.storage.tasks import StoredTask
from annotool.storage.tasks import read as read_task
from annotool.storage.tasks import read_all as read_all_tasks
from annotool.workflow.desk.drafts import Drafts
from annotool.workflow.desk.own_answers import Flag, OwnAnswer, find_own_answers
from annotool.workflow.desk.queue import Queue
from annotool.workflow.desk.sheet import Sheet, Standing

if TYPE_CHECKING:
    from annotool.workflow.project import Project


_RECENT_ITEMS = 30
_FEWEST_FOR_A_PACE = 3


class _Change(NamedTuple):
    position: int
    before: list[Answer]
    after: list[Answer]
    # All that the annotator had put down, also what a skip left unsaved.
    sheet: Sheet


class Desk:
    """One annotator's session on `tasks`, by default all. It opens where they left off.

    A new name joins the project. A method that saves returns once the change is on disk; if it
    raises, the desk is as it was. Nothing here tells of anyone else's answers, or of the gold.
    """

    def __init__(self, project: Project, annotator: str, tasks: Sequence[str] = ()) -> None:
        self._database = database = project.database
        with database.read() as tx:
            chosen = [read_task(tx, name) for name in tasks] or read_all_tasks(tx)
            # Asking for the only task raises the usual message where there is none.
            self._stored = {stored.task.name: stored for stored in chosen or [read_task(tx)]}
        annotator_id, self.annotator = sign_in(project, annotator)
        self.tasks = [stored.task for stored in chosen]
        self.clock = Clock()
        self._queue = Queue(database, annotator_id, self.annotator, chosen)
        with database.read() as tx:
            self._drafts = Drafts(database.uid, annotators.uid_of(tx, annotator_id), chosen)
        self._undoable: list[_Change] = []
        self._redoable: list[_Change] = []
        # None past the last item.
        self.item: Item | None = None
        self.position = 0
        self._answers: dict[str, Answer] = {}
        # The positions that have a draft.
        self.unsaved = self._queue.find(self._drafts.turns())
        self.go_to(min(self.unsaved, default=self._queue.next_open(0)))

    @property
    def standing(self) -> Standing:
        return Standing(self._queue.done, self._queue.skipped, len(self._queue), self.clock.pace)

    @property
    def saved(self) -> Sheet:
        """What the project holds of this annotator's for the item on the desk."""
        return Sheet.of(self._answers.values())

    @property
    def skipped(self) -> bool:
        return any(answer.state is State.SKIPPED for answer in self._answers.values())

    @property
    def draft(self) -> Sheet:
        """The answer as it was last left, saved or not. Set it to keep half-made work."""
        kept = self._drafts.get(self.item, self._round) if self.item else None
        if kept is None:
            return self.saved
        return replace(kept, values={**self.saved.values, **kept.values})

    @draft.setter
    def draft(self, sheet: Sheet) -> None:
        self._set_draft(self.position, self._item, None if sheet == self.saved else sheet)

    def keep_drafts(self) -> None:
        """Write the drafts down for the next session."""
        self._drafts.write()

    def answer(
        self, value: Any, *, unsure: bool = False, note: str = "", seconds: float | None = None
    ) -> None:
        """Save a value, or a dict of values by task, and go on once every task has one.

        Without `seconds`, the time since the item came up is recorded.
        """
        if not isinstance(value, Mapping):
            if len(self.tasks) > 1:
                raise InputError(f"Give a value for each of {listed(self._stored)}, as a dict.")
            value = {self.tasks[0].name: value}
        self._save(self._checked(value), unsure, note, seconds)

    def skip(
        self,
        keeping: Mapping[str, Any] | None = None,
        *,
        unsure: bool = False,
        note: str = "",
        seconds: float | None = None,
    ) -> None:
        """Pass over the tasks with no value, saved or in `keeping`; over all if each has one."""
        kept = {**self.saved.values, **self._checked(keeping or {})}
        if len(kept) == len(self.tasks):
            kept = {}
        self._save({name: kept.get(name) for name in self._stored}, unsure, note, seconds)

    def go_to(self, position: int) -> None:
        """Positions count from 0. The one after the last is the empty desk."""
        position = max(0, min(position, len(self._queue)))
        if position == len(self._queue):
            self._arrive(position, None, {})
        else:
            with self._database.read() as tx:
                self._arrive(position, *self._queue.read(tx, position))

    def back(self) -> None:
        self.go_to(self.position - 1)

    def forward(self) -> None:
        """Look at the next item, leaving this one as it is."""
        self.go_to(self.position + 1)

    def resume(self) -> None:
        """Go to the first open item."""
        self.go_to(self._queue.next_open(0))

    def go_to_unsaved(self) -> None:
        later = {position for position in self.unsaved if position > self.position}
        self.go_to(min(later or self.unsaved, default=self.position))

    @property
    def can_undo(self) -> bool:
        return bool(self._undoable)

    @property
    def can_redo(self) -> bool:
        return bool(self._redoable)

    def undo(self) -> Sheet:
        """Take back this session's last save by a new revision, go to its item, and return it."""
        if not self._undoable:
            raise InputError("There is nothing to undo.")
        change = self._undoable[-1]
        self._write(change.position, change.before, move_on=False)
        self._redoable.append(self._undoable.pop())
        return change.sheet

    def redo(self) -> None:
        if not self._redoable:
            raise InputError("There is nothing to redo.")
        change = self._redoable[-1]
        self._write(change.position, change.after, move_on=True)
        self._undoable.append(self._redoable.pop())

    def answers(
        self,
        search: str = "",
        *,
        only: Flag | None = None,
        label: str | None = None,
        task: str | None = None,
        progress: Progress = silent,
    ) -> Sequence[OwnAnswer]:
        """One's own work, the latest first. `label` is one of `task`, by default of the first."""
        with_label = None if label is None else (self._task(task or self.tasks[0].name), label)
        return find_own_answers(self._queue, self.position, search, only, with_label, progress)

    @property
    def _item(self) -> Item:
        if self.item is None:
            raise InputError(f"There is no item on {self.annotator}'s desk.")
        return self.item

    @property
    def _round(self) -> int:
        return self._queue[self.position].round

    def _task(self, name: str) -> StoredTask:
        if name not in self._stored:
            raise InputError(f"The desk has no task {name!r}, only {listed(self._stored)}.")
        return self._stored[name]

    def _checked(self, values: Mapping[str, Any]) -> dict[str, Value]:
        return {
            name: self._task(name).kind.check(self._task(name).task, raw, self._item.text or "")
            for name, raw in values.items()
        }

    def _save(
        self, values: Mapping[str, Value | None], unsure: bool, note: str, seconds: float | None
    ) -> None:
        """A value of None is a skip. An answer given again as it stands adds no revision."""
        index, position = self._item.index, self.position
        spent = self.clock.seconds if seconds is None else seconds
        before, after = [], []
        for name, value in values.items():
            unseen = Answer(name, index, self.annotator, None, State.WITHDRAWN, self._round)
            old = self._answers.get(name, unseen)
            state = State.SKIPPED if value is None else State.ANSWERED
            new = replace(old, value=value, state=state, unsure=unsure, note=note.strip())
            if new != old:
                before.append(old)
                after.append(replace(new, seconds=(old.seconds or 0) + spent / len(values)))
        sheet = Sheet({**self.draft.values, **Sheet.of(after).values}, unsure, note)
        first_time = not self._answers
        self._write(position, after, move_on=True)
        if after:
            self._undoable.append(_Change(position, before, after, sheet))
            self._redoable.clear()
            if first_time:
                self.clock.count(spent)

    def _write(self, position: int, answers: Sequence[Answer], *, move_on: bool) -> None:
        """The next item is read in the same transaction, so nothing can fail after the commit."""
        queue = self._queue
        states = {answer.task: answer.state for answer in answers}
        with queue.recording(position, states), self._database.write() as tx:
            for answer in answers:
                revisions.append(tx, self._stored[answer.task], answer)
            done = self.item if position == self.position else queue.read(tx, position)[0]
            stays = not move_on or queue.is_open(position)
            target = position if stays else queue.next_open(position + 1)
            found = queue.read(tx, target) if target < len(queue) else (None, {})
        if done is not None:
            self._set_draft(position, done, None)
        self._arrive(target, *found)

    def _set_draft(self, position: int, item: Item, sheet: Sheet | None) -> None:
        self._drafts.put(item, self._queue[position].round, sheet)
        (self.unsaved.discard if sheet is None else self.unsaved.add)(position)

    def _arrive(self, position: int, item: Item | None, answers: dict[str, Answer]) -> None:
        self.position, self.item, self._answers = position, item, answers
        self.clock.reset()


def sign_in(project: Project, name: str) -> tuple[int, str]:
    """The annotator's id and name. "anna " is the project's "Anna", not a second person."""
    names = project.annotators
    with project.database.read() as tx:
        [chosen] = annotators.as_known(tx, [name if name in names else evenly_spaced(name)])
    if project.package_for not in (None, chosen):
        raise InputError(f"This package is for {project.package_for!r}, not for {name!r}.")
    if chosen not in names:
        chosen = project.setup.add_annotator(name)
    with project.database.read() as tx:
        return annotators.id_of(tx, chosen), chosen


class Clock:
    def __init__(self) -> None:
        self._spent = 0.0
        self._since: float | None = time.monotonic()
        self._recent: deque[float] = deque(maxlen=_RECENT_ITEMS)

    @property
    def seconds(self) -> float:
        return self._spent + (0 if self._since is None else time.monotonic() - self._since)

    @property
    def pace(self) -> float | None:
        """Seconds an item of late. Being a median, it ignores a break for coffee."""
        return median(self._recent) if len(self._recent) >= _FEWEST_FOR_A_PACE else None

    def count(self, seconds: float) -> None:
        self._recent.append(seconds)

    def reset(self) -> None:
        self._spent = 0.0
        if self._since is not None:
            self._since = time.monotonic()

    def pause(self) -> None:
        self._spent, self._since = self.seconds, None

    def resume(self) -> None:
        self._spent, self._since = self.seconds, time.monotonic()
