"""New assignments, worked out against what everyone holds now, and then stored."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from annotool.model.arrays import BoolArray, IntArray
from annotool.model.batch import Batch, Purpose
from annotool.model.errors import InputError
from annotool.model.messages import Notice, counted, listed
from annotool.model.serialising import json_keys
from annotool.model.task import clean_name
from annotool.model.typed_text import as_names
from annotool.reports.blocks import Block, Paragraph, Section, Table
from annotool.reports.result import Result
from annotool.stats.allocation import allocate
from annotool.storage import annotators, assignments, batches, operations
from annotool.storage import tasks as stored_tasks
from annotool.storage.assignments import EXTRAS, Assignments, Workload, WorkRecords
from annotool.storage.database import Database, Reading, Tx, within
from annotool.storage.revisions import joint_keys
from annotool.storage.tasks import StoredTask


class Share(NamedTuple):
    name: str
    added: int
    # Assigned and not finished, the added ones included.
    to_do: int


@json_keys("added", "batch", "preview", "annotators", "notices")
@dataclass(frozen=True)
class AssignResult(Result):
    annotators: Sequence[Share]
    notices: Sequence[Notice]
    # The name of the batch that was made.
    batch: str | None = None
    # Nothing was written.
    preview: bool = False

    @property
    def title(self) -> str:
        return "Assignment"

    @property
    def added(self) -> int:
        return sum(share.added for share in self.annotators)

    @property
    def summary(self) -> str:
        if not self.added:
            return (
                "There is nothing new to assign." if self.preview else "Nothing new was assigned."
            )
        people = sum(share.added > 0 for share in self.annotators)
        what = f"{counted(self.added, 'assignment')}, to {counted(people, 'annotator')}"
        batch = f", as “{self.batch}”" if self.batch else ""
        return f"{'This would make' if self.preview else 'Made'} {what}{batch}."

    def sections(self) -> Sequence[Section]:
        return [Section(self.title, self._blocks)]

    def _blocks(self) -> list[Block]:
        table = Table("By annotator", ("Annotator", "Added", "To do"), self.annotators)
        return [Paragraph(self.summary), table]


def refuse_excluded(tx: Tx, names: Sequence[str]) -> None:
    known = annotators.names_by_id(tx)
    if barred := [known[id] for id in annotators.excluded(tx) if known[id] in names]:
        raise InputError(
            "annotator_excluded",
            "The work of {names} is excluded, so new answers would not count.",
            names=listed(barred),
        )


def shares_of(names: Sequence[str], ids: IntArray, takers: IntArray, work: Workload) -> list[Share]:
    """`takers` has the annotator of each new assignment, and `work` includes those assignments."""
    to_do = work.where(work.is_open).turns()[0].annotator_id
    added, left = (np.bincount(of, minlength=ids.max() + 1)[ids].tolist() for of in (takers, to_do))
    return list(map(Share, names, added, left))


@contextmanager
def planning(
    database: Database,
    names: Sequence[str],
    *,
    tasks: Sequence[str] | None = None,
    batch: str | None = None,
    message: str = "",
    seed: int,
    preview: bool,
) -> Iterator["Plan"]:
    """A `preview` only reads, so that nobody's save waits for it."""
    database.refuse_package()
    people = [clean_name(name, "annotator") for name in as_names(names)]
    if not people:
        raise InputError("no_annotators", "Name at least one annotator to take the items.")
    with nullcontext() if preview else operations.record(database, "assign") as writing:
        reading = within(writing) if writing else database.read
        with reading() as tx:
            named = [tasks] if isinstance(tasks, str) else dict.fromkeys(tasks or ())
            chosen = [stored_tasks.read(tx, name) for name in named] or stored_tasks.read_all(tx)
            people = annotators.as_known(tx, people)
        yield Plan(reading, writing, people, chosen, batch, message, seed)


class Plan:
    """New assignments of some tasks for some people. Nothing is written before `finish`.

    Without a `writing` transaction, it is only a preview.
    """

    def __init__(
        self,
        reading: Reading,
        writing: Tx | None,
        names: Sequence[str],
        tasks: Sequence[StoredTask],
        batch: str | None,
        message: str,
        seed: int,
    ) -> None:
        self.reading, self._writing, self.names, self.tasks = reading, writing, names, tasks
        self.random = np.random.default_rng(seed)
        self.notices: list[Notice] = []
        # What `finish` is to store besides the new assignments.
        self.other_writes: list[Callable[[Tx], None]] = []
        self._name, self._message, self._seed = batch, message.strip(), seed
        self._batch: Batch | None = None
        self._new = Assignments.joined([])
        self._records = WorkRecords.read(reading)
        with reading() as tx:
            refuse_excluded(tx, names)
            self.ids = annotators.expected_ids(tx, names)
            self._was_shared_out, set_aside = assignments.any_made(tx), annotators.set_aside(tx)
        self.retired = self._records.retired
        self.workload = work = self._records.workload()
        work = work.where(np.isin(work.task_id, [stored.id for stored in tasks] or [0]))
        # One row for each annotator and item that they have been given, in any round.
        [keys] = joint_keys(("annotator_id", "item_id"), vars(work))
        _, first, pair = np.unique(keys, return_index=True, return_inverse=True)
        self.held = work.where(first)
        counts = (work.round == 1) & (work.purpose != Purpose.CONTROL)
        counts &= ~np.isin(work.annotator_id, set_aside)
        task_count = np.bincount(pair[counts], minlength=len(first))
        # They are asked for a vote on some of the tasks; on all of them; and have begun.
        self.voting, self.complete = task_count > 0, task_count == max(len(tasks), 1)
        self.started = np.bincount(pair[counts & work.done], minlength=len(first)) > 0

    def count(self, items: IntArray, rows: BoolArray) -> IntArray:
        """How many of these rows of `held` each item has."""
        size = int(items.max(initial=0)) + 1
        return np.bincount(self.held.item_id[rows], minlength=size)[items]

    def choose(self, items: IntArray, more: IntArray) -> tuple[IntArray, IntArray]:
        """For each of the sorted items, `more` people who lack it: their ids, and their items.

        Those who hold only some of an item's tasks come first, for the rest.
        """
        ours = np.isin(self.held.annotator_id, self.ids) & np.isin(self.held.item_id, items)
        begun = self.held.where(ours & self.voting & ~self.complete)
        begun = begun.where(np.lexsort([self.random.random(len(begun)), begun.item_id]))
        place = np.searchsorted(items, begun.item_id)
        taken = np.arange(len(place)) - np.searchsorted(place, place) < more[place]
        more = np.maximum(more - np.bincount(place[taken], minlength=len(items)), 0)
        people, given = self.choose_others(items, more, self.held.where(ours))
        return np.append(begun.annotator_id[taken], people), np.append(begun.item_id[taken], given)

    def choose_others(
        self, items: IntArray, more: IntArray, held: Workload
    ) -> tuple[IntArray, IntArray]:
        """`choose`, among those who have no row for the item in `held`."""
        chosen, people = allocate(self._holders(items, held), more, len(self.ids), self._seed)
        if short := int((np.bincount(chosen, minlength=len(items)) < more).sum()):
            template = "{items} could not be given out, as these annotators hold them already."
            self.notices.append(Notice("nobody_left", template, items=counted(short, "item")))
        return self.ids[people], items[chosen]

    def hand_out(
        self, people: IntArray, items: IntArray, purpose: Purpose, sample: str | None = None
    ) -> None:
        """Assign these in the plan's batch, which the first of them creates."""
        if not len(items):
            return
        if self._batch is None:
            uids = [stored.uid for stored in self.tasks]
            with self.reading() as tx:
                self._batch = batches.draft(
                    tx, purpose, name=self._name, tasks=uids, sample=sample, message=self._message
                )
        self.add(self.workload.new_assignments(self._batch, people, items, purpose))

    def add(self, new: Assignments) -> None:
        self._new = Assignments.joined([self._new, new])

    @property
    def takers(self) -> IntArray:
        """The ids of those who have been given something."""
        return np.unique(self._new.annotator_id)

    def finish(self) -> AssignResult:
        """Store the plan, unless it is a preview."""
        new, made = self._new, [self._batch] if self._batch else []
        if not self._was_shared_out and not np.isin(new.purpose, EXTRAS).all():
            message = "From now on, each desk shows only what is assigned to its annotator."
            self.notices.append(Notice("first_assignment", message))
        theirs = self._records.of_annotators(self.ids)
        after = replace(
            theirs, given=Assignments.joined([theirs.given, new]), batches=[*theirs.batches, *made]
        )
        shares = shares_of(self.names, self.ids, new.annotator_id, after.workload())
        result = AssignResult(shares, self.notices, made[0].name if made else None)
        if (tx := self._writing) is None:
            return replace(result, preview=True)
        annotators.ids_for(tx, self.names)
        batches.adopt(tx, made)
        assignments.add(tx, new)
        for write in self.other_writes:
            write(tx)
        operations.describe(tx, result.summary.removesuffix("."))
        return result

    def _holders(self, items: IntArray, held: Workload) -> list[tuple[int, ...]]:
        """For each item, the positions among `names` of those who hold it."""
        position = {person: n for n, person in enumerate(self.ids.tolist())}
        holders: dict[int, tuple[int, ...]] = dict.fromkeys(items.tolist(), ())
        ours = held.where(np.isin(held.annotator_id, self.ids))
        pairs = zip(ours.annotator_id.tolist(), ours.item_id.tolist(), strict=True)
        for person, item in dict.fromkeys(pairs):
            holders[item] += (position[person],)
        return list(holders.values())
