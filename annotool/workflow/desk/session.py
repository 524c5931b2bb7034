"""Labelling, one item at a time."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from annotool.files import rescue_folder
from annotool.kinds.shown import added_parts, replaced_parts, shown_media
from annotool.model.answers import Answer, State
from annotool.model.batch import Purpose
from annotool.model.errors import InputError
from annotool.model.items import Item
from annotool.model.media import Media
from annotool.model.messages import listed
from annotool.model.progress import Progress, silent
from annotool.model.task import Task, clean_name
from annotool.model.typed_text import evenly_spaced
from annotool.model.values import Value
from annotool.storage import annotators, assignments, items, predictions, revisions
from annotool.storage.database import Database, Tx
from annotool.storage.journal import saving_answers
from annotool.storage.tasks import StoredTask, definitions
from annotool.storage.tasks import read as read_task
from annotool.storage.tasks import read_all as read_all_tasks
from annotool.workflow.desk.arrangement import Arrangement
from annotool.workflow.desk.briefing import Briefing, News, OwnFeedback, SeenRecord
from annotool.workflow.desk.clock import Clock
from annotool.workflow.desk.drafts import Drafts, own_file
from annotool.workflow.desk.item_names import SAMPLE_SIZE, ItemNames
from annotool.workflow.desk.other_packages import OtherPackages
from annotool.workflow.desk.own_answers import Flag, OwnAnswer, find_own_answers
from annotool.workflow.desk.queue import Queue
from annotool.workflow.desk.sheet import Sheet, Standing
from annotool.workflow.desk.suggesting import Offer, Suggestions

# The codes of the errors with which a save is refused because the screen is out of date.
ITEM_CHANGED = "item_changed"
TASK_CHANGED = "task_changed"


class _Change(NamedTuple):
    position: int
    # As it was on screen.
    item: Item
    before: list[Answer]
    after: list[Answer]
    # All that the annotator had put down, also what a skip left unsaved.
    sheet: Sheet


class Desk:
    """One annotator's session. Get it from `Project.desk`. It opens at the first unfinished item.

    A method that saves returns when the change is on disk. If it raises an error, nothing was
    saved. The desk never shows other people's answers, and shows gold only for practice items.

    In a preference task, candidates come in the annotator's own order, without their systems. The
    letters of all rankings here refer to that order.

    An answer belongs to the content that was shown. If the item has changed since then, saving
    raises the error `item_changed`, and the desk shows the new content. Open a new desk after the
    errors `task_changed` (a task's scale or kind has changed) and `not_yours` (the item is no
    longer assigned to this limited login).

    Attributes:
        annotator: The annotator's name, as it is stored.
        tasks: The tasks of this session.
        item: The current item, or None if no item is left.
        position: The current item's position in the queue, from 0.
        briefing: What is shown with the item: `replies`, a redo's `message` and `earlier` values,
            and the `solutions` of a practice item after it was answered.
    """

    def __init__(self, database: Database, annotator: str, tasks: Sequence[str] = ()) -> None:
        self._database = database
        with database.read() as tx:
            chosen = [read_task(tx, name) for name in tasks] or read_all_tasks(tx)
            # Asking for the only task raises the usual message where there is none.
            self._stored = {stored.task.name: stored for stored in chosen or [read_task(tx)]}
            self._definitions = definitions(tx)
        annotator_id, self.annotator = sign_in(database, annotator)
        self.tasks = [stored.task for stored in chosen]
        self.clock = Clock()
        self._queue = Queue(database, annotator_id, self.annotator, chosen)
        with database.read() as tx:
            whose = database.uid, annotators.uid_of(tx, annotator_id)
            self._drafts = Drafts(*whose, chosen)
            self._feedback = OwnFeedback(tx, annotator_id)
            self._arrangement = Arrangement(whose[1], read_all_tasks(tx, archived=True))
            replies = self._arrangement.replies(self._feedback.replies(tx))
            self._seen = SeenRecord(own_file("seen", *whose), chosen, replies)
            for stored in self._seen.unknown_tasks():
                self._seen.start(stored, assignments.last_guidelines(tx, annotator_id, stored))
            self._names = ItemNames(items.some_ids(tx, SAMPLE_SIZE), self.tasks)
            self._suggestions = Suggestions(tx, annotator_id, chosen)
            self._as_opened = self._from_the_lead(tx)
        self.other_packages = OtherPackages(database, own_file("packages", *whose))
        self._undoable: list[_Change] = []
        self._redoable: list[_Change] = []
        # None past the last item.
        self.item: Item | None = None
        # This and `_answers` are as the project has them.
        self._stored_item: Item | None = None
        self.position = 0
        self._answers: dict[str, Answer] = {}
        self.briefing = Briefing()
        # The positions that have a draft.
        self.unsaved = self._queue.find(self._drafts.turns())
        self.go_to(min(self.unsaved, default=self._queue.next_open(0)))

    @property
    def standing(self) -> Standing:
        """The progress: `done`, `skipped`, `left`, `total` and `seconds_left`."""
        return Standing(self._queue.done, self._queue.skipped, len(self._queue), self.clock.pace)

    @property
    def asked(self) -> list[Task]:
        """The tasks for which the current item was assigned."""
        return [stored.task for stored in self._queue.asked(self.position)] if self.item else []

    def upcoming_media(self) -> Callable[[], list[Media]]:
        """A function that any thread may call: it finds what the next open item plays or shows.

        :meta private:
        """
        position = self._queue.next_open(self.position + 1)
        indexes = [self._queue[position].item] if position < len(self._queue) else []

        def find() -> list[Media]:
            with self._database.read() as tx:
                found = items.read(tx, indexes)
            return [media for item in found for media in shown_media(self.tasks, item).values()]

        return find

    def name_of(self, item: Item) -> str:
        """The name to show for `item`: its id, or a code if ids could reveal the answer."""
        return self._names.of(item.id)

    @property
    def news(self) -> News:
        """The changes to guidelines and labels, and the replies, since `mark_news_read`."""
        return self._seen.news()

    def mark_news_read(self) -> None:
        """Record that the annotator has read the current `news`."""
        self._seen.mark_read()

    def is_behind(self) -> bool:
        """Whether tasks, batches or feedback have changed, which only a new desk shows."""
        with self._database.read() as tx:
            return self._from_the_lead(tx) != self._as_opened

    def _from_the_lead(self, tx: Tx) -> object:
        person = self._queue.annotator_id
        tasks = [stored.task for stored in read_all_tasks(tx)]
        suggesting = [model for model in predictions.read_all(tx) if model.blind_share]
        return (
            tasks,
            assignments.batches_of(tx, person),
            OwnFeedback(tx, person).entries,
            suggesting,
        )

    @property
    def saved(self) -> Sheet:
        """This annotator's saved values, unsure flag and note for the current item."""
        return self._arrangement.sheet(self._item, self._answers.values()) if self.item else Sheet()

    @property
    def skipped(self) -> bool:
        """Whether the annotator has skipped any task of the current item."""
        return any(answer.state is State.SKIPPED for answer in self._answers.values())

    @property
    def draft(self) -> Sheet:
        """The current item's latest answer, saved or not. Set it to keep unfinished work."""
        kept = self._drafts.get(self.item, self._round) if self.item else None
        if kept is None:
            return self.saved
        asked = {t.name: kept.values[t.name] for t in self.asked if t.name in kept.values}
        return replace(kept, values={**self.saved.values, **asked})

    @draft.setter
    def draft(self, sheet: Sheet) -> None:
        self._set_draft(self.position, self._item, None if sheet == self.saved else sheet)

    @property
    def starting_values(self) -> dict[str, Value]:
        """For a redo, the earlier values, to be corrected or confirmed.

        One with a retired label is left out, unless it is marked on the text and can be relabelled.
        """
        valid: dict[str, Value] = {}
        for name, value in self.briefing.earlier.items():
            kind, task = self._stored[name].kind, self._stored[name].task
            with suppress(InputError):
                check = kind.check if kind.needs_text else kind.check_new
                valid[name] = check(task, value, self._item.text or "")
        return valid

    @property
    def suggestions(self) -> dict[str, Value]:
        """A model's values for the item, by task. Whatever is then saved counts as assisted."""
        return {
            name: self._arrangement.value(self._item, name, own.value)
            for name, own in self._offers().items()
            if own.value is not None
        }

    def _offers(self) -> dict[str, Offer]:
        """An answer that was once given unassisted never gets a suggestion later."""
        if self.item is None or self._round > 1 or self.briefing.is_redo:
            return {}
        return {
            stored.task.name: offer
            for stored in self._queue.asked(self.position)
            if stored.task.name not in self.saved.values
            and (offer := self._suggestions.offer(stored, self.item))
        }

    def keep_drafts(self) -> None:
        """Write the drafts to disk, for the next session."""
        self._drafts.write()

    def answer(
        self,
        value: Any,
        *,
        unsure: bool = False,
        note: str = "",
        question: bool = False,
        seconds: float | None = None,
    ) -> None:
        """Save an answer, and move to the next item if every asked task has a value.

        A practice item stays on the desk until `resume`, with its solutions in `briefing`.

        Args:
            value: The value, or a dict of values by task name.
            unsure: Flag the answer as unsure.
            note: A note to store with the answer.
            question: Send the note to the lead's inbox.
            seconds: The time spent. By default, the time since the item was shown.
        """
        if not isinstance(value, Mapping):
            asked = self.asked or self.tasks
            if len(asked) > 1:
                raise InputError(
                    "value_per_task",
                    "Give a value for each of {tasks}, as a dict.",
                    tasks=listed(task.name for task in asked),
                )
            value = {asked[0].name: value}
        self._save(self._checked(value), Sheet({}, unsure, note, question), seconds)

    def skip(
        self,
        keeping: Mapping[str, Any] | None = None,
        *,
        unsure: bool = False,
        note: str = "",
        question: bool = False,
        seconds: float | None = None,
    ) -> None:
        """Skip the current item's tasks that have no value. If all have one, skip them all.

        `keeping` holds values to save for some tasks, by task name. `unsure`, `note`, `question`
        and `seconds` are as for `answer`.
        """
        kept = {**self.saved.values, **self._checked(keeping or {})}
        if len(kept) == len(self.asked):
            kept = {}
        values = {task.name: kept.get(task.name) for task in self.asked}
        self._save(values, Sheet({}, unsure, note, question), seconds)

    def go_to(self, position: int) -> None:
        """Go to a `position`, counted from 0. After the last position, `item` is None."""
        position = max(0, min(position, len(self._queue)))
        if position == len(self._queue):
            self._arrive(position, None, {}, Briefing())
        else:
            with self._database.read() as tx:
                self._arrive(position, *self._read(tx, position))

    def go_to_item(self, item: Item) -> None:
        """Go to `item`. Nothing happens if it is not in this annotator's queue."""
        if (position := self._queue.position_of(item.index)) is not None:
            self.go_to(position)

    def back(self) -> None:
        """Go to the previous item, without saving."""
        self.go_to(self.position - 1)

    def forward(self) -> None:
        """Go to the next item, without saving."""
        self.go_to(self.position + 1)

    def resume(self) -> None:
        """Go to the first item that still needs an answer."""
        self.go_to(self._queue.next_open(0))

    def go_to_unsaved(self) -> None:
        """Go to the next item that has an unsaved draft."""
        later = {position for position in self.unsaved if position > self.position}
        self.go_to(min(later or self.unsaved, default=self.position))

    @property
    def can_undo(self) -> bool:
        """Whether this session has a save to undo."""
        return bool(self._undoable)

    @property
    def can_redo(self) -> bool:
        """Whether this session has an undone save to redo."""
        return bool(self._redoable)

    def undo(self) -> Sheet:
        """Undo this session's last save, go to its item, and return the undone answer."""
        if not self._undoable:
            raise InputError("nothing_to_undo", "There is nothing to undo.")
        change = self._undoable[-1]
        self._write(change.position, change.item, change.before, move_on=False)
        self._redoable.append(self._undoable.pop())
        return change.sheet

    def redo(self) -> None:
        """Save the last undone answer again."""
        if not self._redoable:
            raise InputError("nothing_to_redo", "There is nothing to redo.")
        change = self._redoable[-1]
        self._write(change.position, change.item, change.after, move_on=True)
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
        """List this annotator's answers, the latest first.

        Args:
            search: Only the answers that match this text.
            only: Only the answers with this flag, such as "unsure".
            label: Only the answers with this label.
            task: The task of `label`. By default, the desk's first task.
        """
        with_label = None if label is None else (self._task(task or self.tasks[0].name), label)
        return find_own_answers(
            self._queue, self._arrangement, self.position, search, only, with_label, progress
        )

    @property
    def _item(self) -> Item:
        if self._stored_item is None:
            raise InputError(
                "empty_desk", "There is no item on {name}'s desk.", name=self.annotator
            )
        return self._stored_item

    @property
    def _round(self) -> int:
        return self._queue[self.position].round

    def _task(self, name: str) -> StoredTask:
        if name not in self._stored:
            raise InputError(
                "unknown_task",
                "The desk has no task {name!r}, only {tasks}.",
                name=name,
                tasks=listed(self._stored),
            )
        return self._stored[name]

    def _checked(self, values: Mapping[str, Any]) -> dict[str, Value]:
        text, checked = self._item.text or "", {}
        for name, raw in values.items():
            stored = self._task(name)
            if stored.task not in self.asked:
                raise InputError(
                    "task_not_asked", "The task {name!r} is not asked for on this item.", name=name
                )
            checked[name] = stored.kind.check_new(stored.task, raw, text)
            stored.kind.check_fit(checked[name], self._item)
        return checked

    def _save(
        self, values: Mapping[str, Value | None], remarks: Sheet, seconds: float | None
    ) -> None:
        """A value of None is a skip. An answer given again as it stands adds no revision."""
        item, position = self._item, self.position
        if self.briefing.solutions:
            raise InputError(
                "already_tried", "This practice item has been tried, and its answer is shown."
            )
        note = remarks.note.strip()
        if remarks.question and not note:
            raise InputError("empty_question", "Write your question in the note.")
        spent = self.clock.seconds if seconds is None else seconds
        before, after, offers = [], [], self._offers()
        for name, value in values.items():
            unseen = Answer(name, item.index, self.annotator, None, State.WITHDRAWN, self._round)
            old = self._answers.get(name, unseen)
            state = State.SKIPPED if value is None else State.ANSWERED
            new = replace(
                old,
                value=self._arrangement.stored_value(item, name, value),
                state=state,
                unsure=remarks.unsure,
                note=note,
                question=remarks.question,
            )
            if new != old and (offer := offers.get(name)):
                assisted = new.assisted or offer.value is not None
                new = replace(new, assisted=assisted, prediction_uid=offer.prediction_uid)
            if new != old:
                before.append(old)
                new = replace(new, shown=self._arrangement.order_code(item, name))
                after.append(replace(new, seconds=(old.seconds or 0) + spent / len(values)))
        sheet = replace(
            remarks, values={**self.draft.values, **self._arrangement.sheet(item, after).values}
        )
        first_time = not self._answers
        is_practice = self.briefing.is_practice
        self._write(position, item, after, move_on=not is_practice)
        # A try cannot be taken back once the right answer has been shown.
        if after and not is_practice:
            self._undoable.append(_Change(position, item, before, after, sheet))
            self._redoable.clear()
            if first_time:
                self.clock.count(spent)

    def _write(
        self, position: int, seen: Item, answers: Sequence[Answer], *, move_on: bool
    ) -> None:
        """The next item is read in the same transaction, so nothing can fail after the commit."""
        queue = self._queue
        states = {answer.task: answer.state for answer in answers}
        with (
            queue.recording(position, states),
            saving_answers(self._database, rescue_folder()) as tx,
        ):
            self._require_same_tasks(tx)
            self._require_same_item(tx, position, seen)
            for answer in answers:
                stored = self._stored[answer.task]
                told = self._follows_feedback(tx, stored, seen, answer)
                if self._database.backend.is_limited:
                    revisions.append_as_login(tx, stored, answer, after_feedback=told)
                else:
                    person = queue.annotator_id
                    revisions.append(tx, stored, answer, annotator_id=person, after_feedback=told)
            stays = not move_on or queue.is_open(position)
            target = position if stays else queue.next_open(position + 1)
            found = self._read(tx, target) if target < len(queue) else (None, {}, Briefing())
        self._set_draft(position, seen, None)
        self._arrive(target, *found)

    def _follows_feedback(self, tx: Tx, stored: StoredTask, item: Item, answer: Answer) -> bool:
        """An answer that keeps its value after feedback is still the one that was given blind."""
        if not self._feedback.gives_away(item, stored):
            return False
        standing = revisions.of_item(tx, stored, item.index, by=self._queue.annotator_id)
        before = [r.answer.value for r in standing if r.answer.round == answer.round]
        return before != [answer.value]

    def _read(self, tx: Tx, position: int) -> tuple[Item, dict[str, Answer], Briefing]:
        queue, turn = self._queue, self._queue[position]
        item, answers = queue.read(tx, position)
        is_open = queue.is_open(position)
        if turn.purpose in (Purpose.REPEAT, Purpose.AUDIT) and is_open:
            return item, answers, Briefing()
        briefing = Briefing(replies=self._feedback.replies_on(item))
        if turn.purpose is Purpose.REDO:
            earlier = {
                answer.task: answer.value
                for stored in queue.asked(position)
                for revision in revisions.of_item(tx, stored, item.index, by=queue.annotator_id)
                if (answer := revision.answer).round < turn.round and answer.value is not None
            }
            briefing = replace(briefing, is_redo=True, message=turn.message, earlier=earlier)
        elif turn.purpose is Purpose.PRACTICE:
            solutions = {} if is_open else self._feedback.solutions(tx, item, queue.asked(position))
            briefing = replace(
                briefing, is_practice=True, message=turn.message, solutions=solutions
            )
        return item, answers, briefing

    def _require_same_tasks(self, tx: Tx) -> None:
        if (current := definitions(tx)) == self._definitions:
            return
        by_uid = {stored.uid: stored for stored in read_all_tasks(tx)}
        for name, shown in self._stored.items():
            if shown.uid not in by_uid or not _takes_same_answers(shown, by_uid[shown.uid]):
                raise InputError(
                    TASK_CHANGED,
                    "The task {task!r} was changed while this desk was open. Open the desk "
                    "again to see it as it is now.",
                    task=name,
                )
        self._definitions = current

    def _require_same_item(self, tx: Tx, position: int, seen: Item) -> None:
        [item] = items.read(tx, [seen.index])
        added = any(added_parts(task, seen, item) for task in self.tasks)
        if not added and not replaced_parts(self.tasks, seen, item):
            return
        # What was saved on the old content must not come back by undo or redo.
        for changes in (self._undoable, self._redoable):
            changes[:] = [change for change in changes if change.item.index != item.index]
        self._arrive(position, *self._read(tx, position))
        raise InputError(
            ITEM_CHANGED,
            "This item was changed after it came up. Read it again, and then answer.",
        )

    def _set_draft(self, position: int, item: Item, sheet: Sheet | None) -> None:
        self._drafts.put(item, self._queue[position].round, sheet)
        (self.unsaved.discard if sheet is None else self.unsaved.add)(position)

    def _arrive(
        self, position: int, item: Item | None, answers: dict[str, Answer], briefing: Briefing
    ) -> None:
        if item is not None and not item.id:
            # Nothing is left of an item that the lead has taken back from a limited login.
            self._queue = self._queue.renewed()
            self._undoable, self._redoable = [], []
            self.unsaved = self._queue.find(self._drafts.turns())
            self.resume()
            return
        self.position, self._stored_item, self._answers = position, item, answers
        self.item = item and self._arrangement.item(item)
        self.briefing = self._arrangement.briefing(item, briefing) if item else briefing
        self.clock.reset()


def _takes_same_answers(shown: StoredTask, now: StoredTask) -> bool:
    """A scale that nobody declared may grow, but must still hold all that the desk offers."""
    old, new = shown.task, now.task
    if shown.kind.value_type(old) != now.kind.value_type(new) or old.is_rescaled_in(new):
        return False
    if old.scale and new.scale:
        return new.scale.low <= old.scale.low and old.scale.high <= new.scale.high
    return old.scale == new.scale


def sign_in(database: Database, name: str) -> tuple[int, str]:
    """The annotator's id and name. "anna " is the project's "Anna", not a second person."""
    with database.read() as tx:
        ids = {known: number for number, known in annotators.names_by_id(tx).items()}
        typed = name if name in ids else clean_name(evenly_spaced(name), "annotator")
        [chosen] = annotators.as_known(tx, [typed])
    if database.backend.is_limited:
        if chosen not in ids:
            raise InputError("login_for_another", "This login is not for {name!r}.", name=name)
    elif database.package_for not in (None, chosen):
        raise InputError(
            "package_for_another",
            "This package is for {owner!r}, not for {name!r}.",
            owner=database.package_for,
            name=name,
        )
    if chosen in ids:
        return ids[chosen], chosen
    with database.write() as tx:
        return annotators.ids_for(tx, [chosen]).item(), chosen
