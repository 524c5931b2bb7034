"""Finding one's own answers again."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal, overload

import numpy as np

from annotool.kinds.shown import shown_fields
from annotool.model.answers import State
from annotool.model.arrays import MISSING, BoolArray, IntArray
from annotool.model.items import Item
from annotool.model.progress import Progress
from annotool.model.typed_text import caseless
from annotool.model.values import Value
from annotool.storage import items, revisions, values
from annotool.storage.bulk import in_batches
from annotool.storage.database import Database
from annotool.storage.revisions import Columns
from annotool.storage.tasks import StoredTask
from annotool.workflow.desk.arrangement import Arrangement
from annotool.workflow.desk.queue import Queue
from annotool.workflow.desk.sheet import Sheet

Flag = Literal["unsure", "skipped", "noted"]


@dataclass(frozen=True)
class OwnAnswer:
    """`position` is what `Desk.go_to` takes."""

    position: int
    item: Item
    sheet: Sheet
    skipped: bool


@dataclass(frozen=True)
class OwnAnswers(Sequence[OwnAnswer]):
    """Each entry is read when it is asked for."""

    queue: Queue
    positions: IntArray
    arrangement: Arrangement

    def __len__(self) -> int:
        return len(self.positions)

    @overload
    def __getitem__(self, index: int) -> OwnAnswer: ...
    @overload
    def __getitem__(self, index: slice) -> list[OwnAnswer]: ...
    def __getitem__(self, index: int | slice) -> OwnAnswer | list[OwnAnswer]:
        if isinstance(index, slice):
            return [self[n] for n in range(len(self))[index]]
        position = int(self.positions[index])
        with self.queue.database.read() as tx:
            item, answers = self.queue.read(tx, position)
        skipped = any(answer.state is State.SKIPPED for answer in answers.values())
        sheet = self.arrangement.sheet(item, answers.values())
        return OwnAnswer(position, self.arrangement.item(item), sheet, skipped)


def find_own_answers(
    queue: Queue,
    arrangement: Arrangement,
    on_desk: int,
    search: str,
    flag: Flag | None,
    label: tuple[StoredTask, str] | None,
    progress: Progress,
) -> OwnAnswers:
    """The turns that pass every filter, the latest first."""
    database = queue.database
    own = revisions.in_full(database, queue.annotator_id, progress)
    position = queue.positions(own["item_id"], own["round"])
    listed = (position >= 0) & np.isin(own["task_id"], [stored.id for stored in queue.tasks])
    if on_desk < len(queue):
        # The item on the desk may be a repeat, whose first answer must stay out of sight.
        listed &= (own["item_id"] != queue[on_desk].item) | (position == on_desk)
    if flag:
        listed &= np.isin(position, position[_flagged(own, flag)])
    if label:
        listed &= np.isin(position, position[_labelled(database, own, *label)])
    if words := search.strip():
        candidates = {name: column[listed] for name, column in own.items()}
        listed[listed.copy()] = _mentioning(database, queue.tasks, candidates, words, progress)
    latest_first = position[listed][::-1]
    once = np.sort(np.unique(latest_first, return_index=True)[1])
    return OwnAnswers(queue, latest_first[once], arrangement)


def _flagged(own: Columns, flag: Flag) -> BoolArray:
    if flag == "skipped":
        return own["state"] == State.SKIPPED
    return own["unsure"] == 1 if flag == "unsure" else own["note"] != ""


def _labelled(database: Database, own: Columns, stored: StoredTask, label: str) -> BoolArray:
    found = _values(database, stored, own)
    return np.isin(own["value_id"], [n for n, v in found if label in stored.kind.labels_in(v)])


def _mentioning(
    database: Database, tasks: Sequence[StoredTask], own: Columns, words: str, progress: Progress
) -> BoolArray:
    """Searches the note, the value, the id and what the desk shows, but no hidden field."""
    wanted, plain_tasks = caseless(words), [stored.task for stored in tasks]
    indexes, hits = np.unique(own["item_id"]).tolist(), []
    for batch in in_batches(indexes):
        progress("Searching", batch[0], indexes[-1])
        with database.read() as tx:
            found = items.read(tx, batch)
        hits += [
            item.index
            for item in found
            if wanted == caseless(item.id)
            or wanted in caseless("\n".join(shown_fields(plain_tasks, item).values()))
        ]
    value_ids = [
        value_id
        for stored in tasks
        for value_id, value in _values(database, stored, own)
        # A stored ranking has other letters than the desk shows.
        if not stored.kind.ranks_candidates and wanted in caseless(stored.kind.describe(value))
    ]
    noted = np.array([wanted in caseless(note) for note in own["note"]], dtype=bool)
    return noted | np.isin(own["item_id"], hits) | np.isin(own["value_id"], value_ids)


def _values(database: Database, stored: StoredTask, own: Columns) -> Iterator[tuple[int, Value]]:
    ids = np.unique(own["value_id"][(own["task_id"] == stored.id) & (own["value_id"] != MISSING)])
    for batch in in_batches(ids.tolist()):
        with database.read() as tx:
            found = values.read(tx, stored, batch)
        yield from zip(batch, found, strict=True)
