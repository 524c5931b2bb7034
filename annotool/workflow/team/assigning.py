"""Sharing items among annotators."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from annotool.kinds.consensus import disputed_items
from annotool.model import eligibility
from annotool.model.arrays import BoolArray, IntArray
from annotool.model.batch import Batch, Purpose
from annotool.model.errors import InputError
from annotool.model.messages import Notice, counted, listed
from annotool.model.serialising import json_keys
from annotool.model.task import clean_name
from annotool.model.typed_text import comma_separated
from annotool.reports.blocks import Block, Paragraph, Section, Table
from annotool.reports.result import Result
from annotool.stats.allocation import allocate
from annotool.storage import annotators, assignments, batches, decisions, operations, samples
from annotool.storage import items as stored_items
from annotool.storage import tasks as stored_tasks
from annotool.storage.assignments import Assignments, read_workload
from annotool.storage.database import Database, Tx
from annotool.storage.revisions import joint_keys
from annotool.storage.snapshot import take_snapshot
from annotool.storage.tasks import StoredTask

DEFAULT_PER_ITEM = 2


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


def population(tx: Tx, sample: str | None, ids: Sequence[str] | None) -> IntArray:
    """The named items, or the sample's, or all."""
    if ids is not None and sample is not None:
        raise InputError("items_and_sample", "Name items or give {option.sample}, not both.")
    if ids is not None:
        items: IntArray = np.array(stored_items.indexes_of(tx, as_names(ids)), np.int64)
    elif sample is not None:
        items = samples.read(tx, sample).items
    else:
        items = np.arange(stored_items.count(tx))
    if not len(items):
        raise InputError("no_items", "There are no items to assign. Import some first.")
    return np.unique(items)


def past_samples(database: Database, result: AssignResult) -> AssignResult:
    """Whoever has just drawn a sample may expect it to be what is assigned."""
    with database.read() as tx:
        names = samples.names(tx)
    if not result.added or not names:
        return result
    notice = Notice(
        "all_items",
        "All items were assigned, not only the sample {name!r}, which takes {option.sample}.",
        name=names[-1],
    )
    return replace(result, notices=[*result.notices, notice])


def still_disputed(database: Database, task: str | None) -> IntArray:
    """The items whose votes differ, and on which the lead has not ruled."""
    stored, answers, _ = take_snapshot(database, task)
    with database.read() as tx:
        decided = decisions.in_force(tx, stored).item
    return np.setdiff1d(disputed_items(eligibility.votes(answers)), decided)


def share_out(
    plan: "Plan", items: IntArray, per_item: int | None, overlap: float, sample: str | None
) -> None:
    _check_share(overlap)
    people = len(plan.names)
    per_item = min(DEFAULT_PER_ITEM, people) if per_item is None else per_item
    if not 1 <= per_item <= people:
        raise InputError(
            "too_few_annotators",
            "With {people}, no item can have {per_item}.",
            people=counted(people, "annotator"),
            per_item=per_item,
        )
    items = np.setdiff1d(items, stored_items.retired(plan.tx))
    held = plan.count(items, plan.complete)
    # Items that several people hold already are the first to count toward the overlap.
    draw = np.lexsort([plan.random.random(len(items)), plan.count(items, plan.voting) < 2])
    wanted = np.ones(len(items), dtype=int)
    wanted[draw[: round(overlap * len(items))]] = per_item
    plan.hand_out(*plan.choose(items, wanted - held), Purpose.INDEPENDENT, sample)


def one_more_opinion(plan: "Plan", disputed: IntArray) -> None:
    waiting = plan.count(disputed, plan.voting & ~plan.started) > 0
    plan.hand_out(*plan.choose(disputed, np.where(waiting, 0, 1)), Purpose.TIE_BREAK)


def hand_over(plan: "Plan", name: str) -> None:
    """Only first answers pass to others. A repeat goes with its item, and a redo is personal."""
    own = assignments.read(plan.tx, annotators.id_of(plan.tx, name))
    work = plan.workload
    begun = work.where(work.done & np.isin(work.annotator_id, own.annotator_id[:1]))
    own_keys, begun_keys = joint_keys(("item_id", "round", "batch_uid"), own._asdict(), vars(begun))
    undone = own.where(~np.isin(own_keys, begun_keys) & (own.purpose != Purpose.REDO))
    left = undone.where(np.isin(undone.purpose, eligibility.FIRST_PURPOSES))
    wanted = np.unique(left.item_id)
    people, items = plan.choose(wanted, np.ones(len(wanted), dtype=int), finishing=False)
    # The work stays in its batch, with its purpose.
    moved, by_item = left.where(np.isin(left.item_id, items)), np.argsort(items)
    takers = people[by_item[np.searchsorted(items[by_item], moved.item_id)]]
    plan.add(moved._replace(annotator_id=takers))
    assignments.remove(plan.tx, undone.where(~np.isin(undone.item_id, np.setdiff1d(wanted, items))))


def hidden_repeats(plan: "Plan", share: float) -> None:
    _check_share(share)
    work, chosen = plan.workload, []
    for person in plan.ids:
        own = np.unique(plan.held.item_id[(plan.held.annotator_id == person) & plan.complete])
        theirs = work.where(work.annotator_id == person)
        repeated = np.unique(theirs.item_id[theirs.purpose == Purpose.REPEAT])
        redone = theirs.item_id[theirs.purpose == Purpose.REDO]
        more = max(0, round(share * len(own)) - len(repeated))
        chosen.append(plan.random.permutation(np.setdiff1d(own, [*repeated, *redone]))[:more])
    people = np.repeat(plan.ids, [len(items) for items in chosen])
    plan.hand_out(people, np.concatenate(chosen), Purpose.REPEAT)


def as_names(names: Sequence[str]) -> Sequence[str]:
    """One string holds names as the command takes them, separated by commas."""
    return comma_separated(names) if isinstance(names, str) else names


def refuse_excluded(tx: Tx, names: Sequence[str]) -> None:
    known = annotators.names_by_id(tx)
    if barred := [known[id] for id in annotators.excluded(tx) if known[id] in names]:
        raise InputError(
            "annotator_excluded",
            "The work of {names} is excluded, so new answers would not count.",
            names=listed(barred),
        )


def _check_share(share: float) -> None:
    if not 0 <= share <= 1:
        raise InputError(
            "bad_share", "A share lies between 0 and 1, so {share:g} cannot be one.", share=share
        )


def result_of(
    tx: Tx,
    people: IntArray,
    takers: IntArray,
    made: Sequence[Batch],
    notices: Sequence[Notice] = (),
) -> AssignResult:
    """`takers` has the annotator of each new assignment."""
    names, work = annotators.names_by_id(tx), read_workload(tx)
    to_do = work.where(work.is_open).turns()[0].annotator_id
    added, left = (np.bincount(ids, minlength=max(names) + 1) for ids in (takers, to_do))
    shares = [Share(names[n], int(added[n]), int(left[n])) for n in people.tolist()]
    return AssignResult(shares, notices, ", ".join(batch.name for batch in made) or None)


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
    """A plan that is carried out when the block ends, unless it is a `preview`."""
    database.refuse_package()
    people = [clean_name(name, "annotator") for name in as_names(names)]
    if not people:
        raise InputError("no_annotators", "Name at least one annotator to take the items.")
    with database.rehearse() if preview else operations.record(database, "assign") as tx:
        named = [tasks] if isinstance(tasks, str) else dict.fromkeys(tasks or ())
        chosen = [stored_tasks.read(tx, name) for name in named] or stored_tasks.read_all(tx)
        yield Plan(tx, annotators.as_known(tx, people), chosen, batch, message, seed, preview)


class Plan:
    """New assignments of some tasks for some people, made against what everyone holds now."""

    def __init__(
        self,
        tx: Tx,
        names: Sequence[str],
        tasks: Sequence[StoredTask],
        batch: str | None,
        message: str,
        seed: int,
        preview: bool,
    ) -> None:
        self.tx, self.names, self.tasks = tx, names, tasks
        self.ids = annotators.ids_for(tx, names)
        self.random = np.random.default_rng(seed)
        self.workload = work = read_workload(tx)
        self.notices: list[Notice] = []
        self.batch: Batch | None = None
        self._name, self._message, self._seed, self._preview = batch, message.strip(), seed, preview
        self._takers = np.zeros(0, np.int64)
        self._was_shared_out = assignments.any_made(tx)
        excluded = list(annotators.excluded(tx))
        refuse_excluded(tx, names)
        work = work.where(np.isin(work.task_id, [stored.id for stored in tasks] or [0]))
        # One row for each annotator and item that they have been given, in any round.
        [keys] = joint_keys(("annotator_id", "item_id"), vars(work))
        _, first, pair = np.unique(keys, return_index=True, return_inverse=True)
        self.held = work.where(first)
        counts = (work.round == 1) & (work.purpose != Purpose.CONTROL)
        counts &= ~np.isin(work.annotator_id, [*excluded, *annotators.models(tx)])
        task_count = np.bincount(pair[counts], minlength=len(first))
        # They are asked for a vote on some of the tasks; on all of them; and have begun.
        self.voting, self.complete = task_count > 0, task_count == max(len(tasks), 1)
        self.started = np.bincount(pair[counts & work.done], minlength=len(first)) > 0

    def count(self, items: IntArray, rows: BoolArray) -> IntArray:
        """How many of these rows of `held` each item has."""
        size = int(items.max(initial=0)) + 1
        return np.bincount(self.held.item_id[rows], minlength=size)[items]

    def choose(
        self, items: IntArray, more: IntArray, *, finishing: bool = True
    ) -> tuple[IntArray, IntArray]:
        """For each of the sorted items, `more` people who lack it: their ids, and their items.

        With `finishing`, those who hold only some of an item's tasks come first, for the rest.
        """
        ours = np.isin(self.held.annotator_id, self.ids) & np.isin(self.held.item_id, items)
        partial = self.held.where(ours & self.voting & ~self.complete & finishing)
        partial = partial.where(np.lexsort([self.random.random(len(partial)), partial.item_id]))
        place = np.searchsorted(items, partial.item_id)
        taken = np.arange(len(place)) - np.searchsorted(place, place) < more[place]
        more = np.maximum(more - np.bincount(place[taken], minlength=len(items)), 0)
        chosen, people = allocate(self._holders(items, ours), more, len(self.ids), self._seed)
        if short := int((np.bincount(chosen, minlength=len(items)) < more).sum()):
            template = "{items} could not be given out, as these annotators hold them already."
            self.notices.append(Notice("nobody_left", template, items=counted(short, "item")))
        return (
            np.concatenate([partial.annotator_id[taken], self.ids[people]]),
            np.concatenate([partial.item_id[taken], items[chosen]]),
        )

    def hand_out(
        self, people: IntArray, items: IntArray, purpose: Purpose, sample: str | None = None
    ) -> None:
        """Assign these in the plan's batch, which the first of them creates."""
        if not len(items):
            return
        self.batch = self.batch or batches.create(
            self.tx,
            purpose,
            name=self._name,
            tasks=[stored.uid for stored in self.tasks],
            sample=sample,
            message=self._message,
        )
        assignments.hand_out(self.tx, self.batch, people, items, purpose)
        self._takers = np.concatenate([self._takers, people])

    def add(self, new: Assignments) -> None:
        assignments.add(self.tx, new)
        self._takers = np.concatenate([self._takers, new.annotator_id])

    @property
    def takers(self) -> IntArray:
        """The ids of those who have been given something."""
        return np.unique(self._takers)

    def result(self) -> AssignResult:
        if not self._was_shared_out and assignments.any_made(self.tx):
            message = "From now on, each desk shows only what is assigned to its annotator."
            self.notices.append(Notice("first_assignment", message))
        made = [self.batch] if self.batch else []
        result = result_of(self.tx, self.ids, self._takers, made, self.notices)
        operations.describe(self.tx, result.summary.removesuffix("."))
        return replace(result, preview=self._preview)

    def _holders(self, items: IntArray, rows: BoolArray) -> list[tuple[int, ...]]:
        """For each item, the positions among `names` of those who hold it."""
        position = {person: n for n, person in enumerate(self.ids.tolist())}
        held: dict[int, tuple[int, ...]] = dict.fromkeys(items.tolist(), ())
        ours = self.held.where(rows)
        for person, item in zip(ours.annotator_id.tolist(), ours.item_id.tolist(), strict=True):
            held[item] += (position[person],)
        return list(held.values())
