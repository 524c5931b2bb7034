"""An annotator's turns in order, with the state of each task in each."""

import zlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import compress
from typing import NamedTuple

import numpy as np

from annotool.model.answers import Answer, State
from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray
from annotool.model.batch import Purpose
from annotool.model.items import Item
from annotool.stats.grouping import renumber
from annotool.storage import assignments, batches, items, revisions
from annotool.storage.assignments import Workload
from annotool.storage.database import Database, Tx
from annotool.storage.revisions import KEY
from annotool.storage.tasks import StoredTask

# At least this share of the first round lies between an item and its repeat, where there is room.
_REPEAT_GAP = 0.3
# The state of a task that a turn does not ask for.
_UNASKED = -1
# Open turns of these kinds come before all others, in this order.
_URGENT = (Purpose.REDO, Purpose.PRACTICE)


def own_order(
    annotator: str, item: IntArray, round: IntArray, done_at: IntArray, *, file_order: bool
) -> IntArray:
    """Arrange the turns, each an item in a round: those done as they were done, then the others.

    `done_at` grows with time, and is `MISSING` for an open turn. The open first-round turns keep
    their order from one session to the next, also when items are added. Repeats are strewn among
    them.
    """
    seed = zlib.crc32(annotator.encode())
    done, repeat = done_at != MISSING, round > 1
    finished = np.flatnonzero(done)
    finished = finished[np.argsort(done_at[finished], kind="stable")]
    first = np.flatnonzero(~done & ~repeat)
    rank = item[first] if file_order else _shuffled(item[first], item[repeat], seed)
    ahead = np.concatenate([finished, first[np.argsort(rank, kind="stable")]])
    repeats = np.flatnonzero(~done & repeat)
    places = _places_of_repeats(item, round, ahead, done, repeats, seed)
    by_place = np.argsort(places, kind="stable")
    slots = np.minimum(places[by_place], len(ahead)).astype(np.int64)
    return np.insert(ahead, slots, repeats[by_place])


def _shuffled(items: IntArray, repeated: IntArray, seed: int) -> FloatArray:
    """Items that will come again come early enough to leave room for the gap."""
    return _draws(items, seed) * np.where(np.isin(items, repeated), 1 - 1.5 * _REPEAT_GAP, 1)


def _places_of_repeats(
    item: IntArray, round: IntArray, ahead: IntArray, done: BoolArray, repeats: IntArray, seed: int
) -> FloatArray:
    last_seen = np.full(item.max(initial=0) + 1, -len(ahead))
    np.maximum.at(last_seen, item[ahead], np.arange(len(ahead)))
    finished = int(done.sum())
    earliest = np.maximum(last_seen[item[repeats]] + 1 + _REPEAT_GAP * len(ahead), finished)
    # Fresh draws in each session keep the repeats spread evenly over what is left.
    draws = _draws(item[repeats] + round[repeats] * len(last_seen), seed + finished)
    return earliest + draws * np.maximum(len(ahead) + 1 - earliest, 0)


def _draws(numbers: IntArray, seed: int) -> FloatArray:
    """For each number a fixed draw from [0, 1), by the SplitMix64 mixing function."""
    mixed = (numbers.astype(np.uint64) + np.uint64(seed << 31)) * np.uint64(0x9E3779B97F4A7C15)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed = (mixed ^ (mixed >> np.uint64(shift))) * np.uint64(factor)
    return (mixed >> np.uint64(11)) / 2**53


class Turn(NamedTuple):
    """One showing of an item."""

    item: int
    round: int
    purpose: Purpose
    # That of its batch.
    message: str


def _open_to_all(tx: Tx, annotator_id: int, work: Workload) -> IntArray:
    """The items that are asked for without an assignment."""
    if assignments.any_made(tx, annotator_id):
        return np.arange(0)
    wanted = np.ones(items.count(tx), bool)
    wanted[items.retired(tx)] = wanted[work.item_id[work.purpose == Purpose.PRACTICE]] = False
    return np.flatnonzero(wanted)


class Queue:
    """A turn is kept as a key: `(round - 1) * item count + item`. A position counts turns."""

    def __init__(
        self, database: Database, annotator_id: int, annotator: str, tasks: Sequence[StoredTask]
    ) -> None:
        self.database, self.tasks = database, tasks
        self.annotator_id, self._annotator = annotator_id, annotator
        with database.read() as tx:
            self._item_count = max(items.count(tx), 1)
            own = revisions.read_within(
                tx, assignments.standing_of(annotator_id), (*KEY, "state"), assignments.OCCASION
            )
            work = assignments.workload_of(tx, assignments.read(tx, annotator_id), own)
            unassigned = _open_to_all(tx, annotator_id, work)
            self._messages = {batch.uid: batch.message for batch in batches.read_all(tx)}
        work = work.where(np.isin(work.task_id, [stored.id for stored in tasks]))
        # A redo that is still open when the next one comes passes its message on.
        overtaken = work.where(work.dropped & ~work.done & (work.purpose == Purpose.REDO))
        self._overtaken: dict[int, list[int]] = defaultdict(list)
        for item, uid in zip(overtaken.item_id.tolist(), overtaken.batch_uid.tolist(), strict=True):
            self._overtaken[item].append(uid)
        keys, turn = renumber(np.concatenate([self._keys(work.item_id, work.round), unassigned]))
        states = np.full((len(tasks), len(keys)), _UNASKED, dtype=np.int8)
        states[:, turn[len(work) :]] = State.WITHDRAWN
        turn = turn[: len(work)]
        # What they answered stays theirs to correct, assigned or not. MISSING finds the last place.
        state = np.append(own["state"], State.WITHDRAWN)[work.answer]
        for row, stored in zip(states, tasks, strict=True):
            of_task = work.task_id == stored.id
            row[turn[of_task]] = np.where(work.dropped, _UNASKED, state)[of_task]
            taken_over = work.item_id[of_task & (work.purpose == Purpose.REDO) & (work.round > 1)]
            row[np.isin(keys, taken_over)] = _UNASKED
        done_at, purpose, batch = np.zeros((3, len(keys)), np.int64)
        np.maximum.at(done_at, turn, work.answer)
        done_at[(states == State.WITHDRAWN).any(axis=0)] = MISSING
        # A first answer that was changed after feedback is stored as a redo, but was not sent back.
        purpose[turn], batch[turn] = np.where(work.round > 1, work.purpose, 0), work.batch_uid
        asked = np.flatnonzero((states != _UNASKED).any(axis=0))
        order = asked[self._order(annotator, keys[asked], done_at[asked], purpose[asked])]
        self._turns: IntArray = keys[order]
        self._purposes, self._batches = purpose[order].astype(np.int8), batch[order]
        self._states = states[:, order]
        self._open = done_at[order] == MISSING
        self._skipped = ~self._open & (self._states == State.SKIPPED).any(axis=0)

    def renewed(self) -> "Queue":
        """The same person's queue, as the project has it now."""
        return Queue(self.database, self.annotator_id, self._annotator, self.tasks)

    def _order(
        self, annotator: str, keys: IntArray, done_at: IntArray, purpose: IntArray
    ) -> IntArray:
        earlier_rounds, item = np.divmod(keys, self._item_count)
        is_open = done_at == MISSING
        urgent = [np.flatnonzero(is_open & (purpose == each)) for each in _URGENT]
        rest = np.flatnonzero(~(is_open & np.isin(purpose, _URGENT)))
        file_order = any(stored.task.file_order for stored in self.tasks)
        rounds = earlier_rounds[rest] + 1
        rest = rest[own_order(annotator, item[rest], rounds, done_at[rest], file_order=file_order)]
        finished = int((~is_open).sum())
        return np.concatenate([rest[:finished], *urgent, rest[finished:]])

    def _keys(self, item: IntArray, round: IntArray) -> IntArray:
        return (round - 1) * self._item_count + item

    def __len__(self) -> int:
        return len(self._turns)

    def __getitem__(self, position: int) -> Turn:
        earlier_rounds, item = divmod(int(self._turns[position]), self._item_count)
        uids = [*self._overtaken.get(item, ()), int(self._batches[position])]
        message = "\n".join(dict.fromkeys(self._messages.get(uid, "") for uid in uids))
        return Turn(item, earlier_rounds + 1, Purpose(self._purposes[position]), message)

    def asked(self, position: int) -> list[StoredTask]:
        """The tasks of this turn's batch that are on this desk."""
        return [*compress(self.tasks, self._states[:, position] != _UNASKED)]

    def position_of(self, item: int) -> int | None:
        """The item's last turn that is not a hidden repeat."""
        shown = (self._turns % self._item_count == item) & (self._purposes != Purpose.REPEAT)
        return int(np.flatnonzero(shown)[-1]) if shown.any() else None

    @property
    def done(self) -> int:
        return len(self) - int(np.count_nonzero(self._open))

    @property
    def skipped(self) -> int:
        return int(np.count_nonzero(self._skipped))

    def positions(self, item: IntArray, round: IntArray) -> IntArray:
        """Where each of these turns is, or `MISSING` for one that is not in the queue."""
        size = self._item_count * int(round.max(initial=1))
        found = np.full(max(size, self._turns.max(initial=0) + 1), MISSING)
        found[self._turns] = np.arange(len(self))
        known = item < self._item_count
        return np.where(known, found[self._keys(item * known, round)], MISSING)

    def find(self, turns: Sequence[tuple[str, int]]) -> set[int]:
        """The positions of those of these item ids and rounds that are in the queue."""
        with self.database.read() as tx:
            indexes = items.find(tx, [item_id for item_id, _ in turns])
        known = [(indexes[item_id], round) for item_id, round in turns if item_id in indexes]
        return set(self.positions(*np.array(known).T).tolist()) - {MISSING} if known else set()

    def read(self, tx: Tx, position: int) -> tuple[Item, dict[str, Answer]]:
        """The turn's item, and its answers and skips by task."""
        turn = self[position]
        answers = {
            stored.task.name: revision.answer
            for stored, state in zip(self.tasks, self._states[:, position], strict=True)
            if state not in (State.WITHDRAWN, _UNASKED)
            for revision in revisions.of_item(tx, stored, turn.item, by=self.annotator_id)
            if revision.answer.round == turn.round
        }
        return items.read(tx, [turn.item])[0], answers

    def next_open(self, start: int) -> int:
        """The first open turn from `start` on, coming round; the length where none is left."""
        for first in (start, 0):
            rest = self._open[first:]
            if len(rest) and rest[found := int(rest.argmax())]:
                return first + found
        return len(self)

    def is_open(self, position: int) -> bool:
        return bool(self._open[position])

    @contextmanager
    def recording(self, position: int, states: Mapping[str, State]) -> Iterator[None]:
        """Give the turn's tasks these states, and their old ones again if the block fails."""
        before = self._states[:, position].tolist()
        pairs = zip(self.tasks, before, strict=True)
        self._set(position, [states.get(stored.task.name, old) for stored, old in pairs])
        try:
            yield
        except BaseException:
            self._set(position, before)
            raise

    def _set(self, position: int, states: list[int]) -> None:
        self._states[:, position] = states
        self._open[position] = State.WITHDRAWN in states
        self._skipped[position] = State.WITHDRAWN not in states and State.SKIPPED in states
