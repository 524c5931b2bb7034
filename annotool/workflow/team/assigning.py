"""Sharing items among annotators."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from annotool.kinds.consensus import disputed_items
from annotool.model import eligibility
from annotool.model.arrays import BoolArray, IntArray
from annotool.model.batch import Purpose
from annotool.model.errors import InputError
from annotool.model.messages import Notice, counted
from annotool.model.serialising import json_keys
from annotool.model.task import clean_name
from annotool.model.typed_text import comma_separated
from annotool.reports.blocks import Block, Paragraph, Section, Table
from annotool.reports.result import Result
from annotool.stats.allocation import allocate
from annotool.storage import annotators, assignments, batches, decisions, samples
from annotool.storage.assignments import Assignments, read_workload
from annotool.storage.database import Database, Tx
from annotool.storage.items import count as item_count
from annotool.storage.snapshot import take_snapshot

DEFAULT_PER_ITEM = 2


class Share(NamedTuple):
    name: str
    added: int
    # Assigned and not started, the added ones included.
    to_do: int


@json_keys("added", "batch", "annotators", "notices")
@dataclass(frozen=True)
class AssignResult(Result):
    annotators: Sequence[Share]
    notices: Sequence[Notice]
    # The name of the batch that was made.
    batch: str | None = None

    @property
    def title(self) -> str:
        return "Assignment"

    @property
    def added(self) -> int:
        return sum(share.added for share in self.annotators)

    @property
    def summary(self) -> str:
        if not self.added:
            return "Nothing new was assigned."
        people = sum(share.added > 0 for share in self.annotators)
        return f"Made {counted(self.added, 'assignment')}, to {counted(people, 'annotator')}."

    def sections(self) -> Sequence[Section]:
        return [Section(self.title, self._blocks)]

    def _blocks(self) -> list[Block]:
        table = Table("By annotator", ("Annotator", "Added", "To do"), self.annotators)
        return [Paragraph(self.summary), table]


def population(database: Database, sample: str | None) -> IntArray:
    with database.read() as tx:
        items = np.arange(item_count(tx)) if sample is None else samples.read(tx, sample).items
    if not len(items):
        raise InputError("no_items", "There are no items to assign. Import some first.")
    return np.sort(items)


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
    database: Database,
    names: Sequence[str],
    items: IntArray,
    per_item: int | None,
    overlap: float,
    seed: int,
    sample: str | None = None,
    batch: str | None = None,
) -> AssignResult:
    _check_share(overlap)
    with _planning(database, names, seed) as plan:
        people = len(plan.names)
        per_item = min(DEFAULT_PER_ITEM, people) if per_item is None else per_item
        if not 1 <= per_item <= people:
            raise InputError(
                "too_few_annotators",
                "With {people}, no item can have {per_item}.",
                people=counted(people, "annotator"),
                per_item=per_item,
            )
        held = plan.count(items, plan.first_round)
        # Items that several people hold already are the first to count toward the overlap.
        draw = np.lexsort([np.random.default_rng(seed).random(len(items)), held < 2])
        wanted = np.ones(len(items), dtype=int)
        wanted[draw[: round(overlap * len(items))]] = per_item
        plan.hand_out(*plan.choose(items, wanted - held), Purpose.INDEPENDENT, batch, sample)
        return plan.result()


def one_more_opinion(
    database: Database, names: Sequence[str], disputed: IntArray, seed: int, batch: str | None
) -> AssignResult:
    with _planning(database, names, seed) as plan:
        waiting = plan.count(disputed, plan.first_round & ~plan.workload.started) > 0
        plan.hand_out(*plan.choose(disputed, np.where(waiting, 0, 1)), Purpose.TIE_BREAK, batch)
        return plan.result()


def hand_over(database: Database, name: str, others: Sequence[str], seed: int) -> AssignResult:
    with database.read() as tx:
        name, *others = annotators.as_known(tx, [name, *_listed(others)])
    with _planning(database, others, seed) as plan:
        rows = plan.workload.rows
        undone = (rows.annotator_id == annotators.id_of(plan.tx, name)) & ~plan.workload.started
        left = rows.where(undone & plan.first_round)
        people, items = plan.choose(left.item_id, np.ones(len(left.item_id), dtype=int))
        # The work stays in its batch, with its purpose.
        moved = left.where(np.searchsorted(left.item_id, items))
        plan.add(moved._replace(annotator_id=people))
        stuck = np.setdiff1d(left.item_id, items)
        assignments.remove(plan.tx, rows.where(undone & ~np.isin(rows.item_id, stuck)))
        return plan.result()


def hidden_repeats(
    database: Database, names: Sequence[str], share: float, seed: int, batch: str | None
) -> AssignResult:
    _check_share(share)
    random = np.random.default_rng(seed)
    with _planning(database, names, seed) as plan:
        rows = plan.workload.rows
        chosen = []
        for person in plan.ids:
            own = rows.item_id[(rows.annotator_id == person) & plan.first_round]
            repeated = rows.item_id[
                (rows.annotator_id == person) & (rows.purpose == Purpose.REPEAT)
            ]
            more = max(0, round(share * len(own)) - len(repeated))
            chosen.append(random.permutation(np.setdiff1d(own, repeated))[:more])
        people = np.repeat(plan.ids, [len(items) for items in chosen])
        plan.hand_out(people, np.concatenate(chosen), Purpose.REPEAT, batch)
        return plan.result()


def _listed(names: Sequence[str]) -> Sequence[str]:
    """One string holds names as the command takes them, separated by commas."""
    return comma_separated(names) if isinstance(names, str) else names


def _check_share(share: float) -> None:
    if not 0 <= share <= 1:
        raise InputError(
            "bad_share", "A share lies between 0 and 1, so {share:g} cannot be one.", share=share
        )


@contextmanager
def _planning(database: Database, names: Sequence[str], seed: int) -> Iterator["_Plan"]:
    people = [clean_name(name, "annotator") for name in _listed(names)]
    if not people:
        raise InputError("no_annotators", "Name at least one annotator to take the items.")
    with database.write() as tx:
        yield _Plan(tx, annotators.as_known(tx, people), seed)


class _Plan:
    """New assignments for some people, made against what everyone holds now."""

    def __init__(self, tx: Tx, names: Sequence[str], seed: int) -> None:
        self.tx = tx
        self.names = names
        self.ids = annotators.ids_for(tx, names)
        self.workload = read_workload(tx)
        self.first_round = self.workload.rows.round == 1
        self._seed = seed
        self._batch: str | None = None
        self._added = np.zeros(self.ids.max() + 1, dtype=int)
        self._notices: list[Notice] = []

    def count(self, items: IntArray, rows: BoolArray) -> IntArray:
        """How many of these rows of the workload each item has."""
        size = int(items.max(initial=0)) + 1
        return np.bincount(self.workload.rows.item_id[rows], minlength=size)[items]

    def choose(self, items: IntArray, more: IntArray) -> tuple[IntArray, IntArray]:
        """For each item, `more` of the people who lack it: their ids, and the item for each."""
        holders = self._holders(items)
        chosen, people = allocate(holders, np.maximum(more, 0), len(self.ids), self._seed)
        if short := int((np.bincount(chosen, minlength=len(items)) < more).sum()):
            template = "{items} could not be given out, as these annotators hold them already."
            self._notices.append(Notice("nobody_left", template, items=counted(short, "item")))
        return self.ids[people], items[chosen]

    def hand_out(
        self,
        people: IntArray,
        items: IntArray,
        purpose: Purpose,
        name: str | None,
        sample: str | None = None,
    ) -> None:
        """Assign these as a new batch, unless there are none."""
        if len(items):
            batch = batches.create(self.tx, purpose, name=name, sample=sample)
            assignments.hand_out(self.tx, batch, people, items)
            self._added += np.bincount(people, minlength=len(self._added))
            self._batch = batch.name

    def add(self, new: Assignments) -> None:
        assignments.add(self.tx, new)
        self._added += np.bincount(new.annotator_id, minlength=len(self._added))

    def result(self) -> AssignResult:
        rows, started = self.workload.rows, self.workload.started
        to_do = np.bincount(rows.annotator_id[~started], minlength=len(self._added))
        shares = [
            Share(name, int(self._added[person]), int(self._added[person] + to_do[person]))
            for name, person in zip(self.names, self.ids, strict=True)
        ]
        if self._added.any() and not self.workload.assigned.any():
            message = "From now on, each desk shows only what is assigned to its annotator."
            self._notices.append(Notice("first_assignment", message))
        return AssignResult(shares, self._notices, self._batch)

    def _holders(self, items: IntArray) -> list[tuple[int, ...]]:
        """For each item, the positions among `names` of those who hold it."""
        rows = self.workload.rows.where(self.first_round)
        rows = rows.where(np.isin(rows.annotator_id, self.ids) & np.isin(rows.item_id, items))
        position = {person: n for n, person in enumerate(self.ids.tolist())}
        held: dict[int, tuple[int, ...]] = dict.fromkeys(items.tolist(), ())
        for person, item in zip(rows.annotator_id.tolist(), rows.item_id.tolist(), strict=True):
            held[item] += (position[person],)
        return list(held.values())
