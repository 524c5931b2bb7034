"""How far each annotator has come."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from annotool.model.answers import Conflict, State
from annotool.model.arrays import MISSING, IntArray
from annotool.model.progress import Progress
from annotool.model.selection import Selection
from annotool.model.serialising import json_keys
from annotool.reports.blocks import Block, Cell, Content, Figure, Figures, Section, Table
from annotool.reports.content import iso_time, local_time
from annotool.reports.result import Result
from annotool.storage import annotators, assignments, items, tasks
from annotool.storage.assignments import read_states
from annotool.storage.database import Database
from annotool.storage.merging import find_conflicts
from annotool.storage.revisions import Columns, voted_items
from annotool.workflow.team.packages import conflict_blocks

_PEOPLE = (
    "Annotator",
    "Done",
    "Left",
    "Done, %",
    "Skipped",
    "Unsure",
    "Seconds per item",
    "Hours left",
    "Last answer",
)
_TASKS = ("Task", "Kind", "Answers", "Items answered", "By two or more")


class TaskStatus(NamedTuple):
    name: str
    kind: str
    answers: int
    items_answered: int
    items_answered_twice: int


@json_keys(
    "name",
    "done",
    "left",
    "seconds_an_item",
    skipped="skipped_count",
    unsure="unsure_count",
    last_answer="last_answer_time",
)
@dataclass(frozen=True)
class Person:
    """An item is done once each of its tasks is answered or skipped."""

    name: str
    done: int
    left: int
    # The items' indexes.
    skipped: IntArray
    unsure: IntArray
    # The median, which a coffee break does not move.
    seconds_an_item: float | None
    # Unix time.
    last_answer: int | None

    def row(self) -> list[Content | Cell]:
        pace, last = self.seconds_an_item, self.last_answer
        return [
            self.name,
            self.done,
            self.left,
            100 * self.done // (self.done + self.left) if self.done + self.left else None,
            Cell(len(self.skipped), Selection(f"Skipped by {self.name}", self.skipped)),
            Cell(len(self.unsure), Selection(f"{self.name} was unsure", self.unsure)),
            pace,
            pace and pace * self.left / 3600,
            None if last is None else local_time(last),
        ]

    @property
    def skipped_count(self) -> int:
        return len(self.skipped)

    @property
    def unsure_count(self) -> int:
        return len(self.unsure)

    @property
    def last_answer_time(self) -> str | None:
        return None if self.last_answer is None else iso_time(self.last_answer)


@json_keys("name", "counts", "tasks", "annotators", "conflicts")
@dataclass(frozen=True)
class StatusResult(Result):
    name: str
    items: int
    tasks: Sequence[TaskStatus]
    annotators: Sequence[Person]
    conflicts: Sequence[Conflict]

    @property
    def title(self) -> str:
        return f"Status of {self.name}"

    @property
    def counts(self) -> dict[str, int]:
        answers = sum(task.answers for task in self.tasks)
        return {"items": self.items, "annotators": len(self.annotators), "answers": answers}

    def sections(self) -> Sequence[Section]:
        return [Section("Progress", self._blocks)]

    def _blocks(self) -> list[Block]:
        people = [person.row() for person in self.annotators]
        # Imported answers often come without times.
        known = [any(cell is not None for cell in cells) for cells in zip(*people, strict=True)]
        rows = [list(compress(row, known)) for row in people]
        tables = [
            Table("Annotators", list(compress(_PEOPLE, known)), rows, decimals=1),
            Table("Tasks", _TASKS, self.tasks),
        ]
        return [
            Figures([Figure(name.capitalize(), count) for name, count in self.counts.items()]),
            *conflict_blocks(self.conflicts),
            *(table for table in tables if table.rows),
        ]


def status(database: Database, task: str | None, progress: Progress) -> StatusResult:
    with database.read() as tx:
        stored = tasks.read_all(tx) if task is None else [tasks.read(tx, task)]
        names, item_count = annotators.names_by_id(tx), items.count(tx)
        given = assignments.read(tx)
    rows = read_states(database, [entry.id for entry in stored], progress)
    with database.read() as tx:
        conflicts = find_conflicts(tx)
    own_rows = _by_person(rows["annotator_id"], names)
    own_slots = _by_person(given.annotator_id, names)
    slots = given.round * item_count + given.item_id
    people = [
        _person(
            name,
            {column: cells[own_rows[person]] for column, cells in rows.items()},
            slots[own_slots[person]] if len(slots) else None,
            item_count,
            len(stored),
        )
        for person, name in names.items()
    ]
    progress_of_tasks = []
    for entry in stored:
        counts = np.bincount(voted_items(database, entry))
        answered = (int(counts.sum()), int((counts > 0).sum()), int((counts > 1).sum()))
        progress_of_tasks.append(TaskStatus(entry.task.name, entry.task.kind, *answered))
    return StatusResult(database.name, item_count, progress_of_tasks, people, conflicts)


def _by_person(column: IntArray, names: Mapping[int, str]) -> dict[int, IntArray]:
    order = np.argsort(column, kind="stable")
    starts, ends = (np.searchsorted(column[order], list(names), side) for side in ("left", "right"))
    return {person: order[a:b] for person, a, b in zip(names, starts, ends, strict=True)}


def _person(
    name: str, rows: Columns, assigned: IntArray | None, item_count: int, task_count: int
) -> Person:
    """A slot is an item in a round. It is done once every task is answered or skipped."""
    slots, slot_of, filled = np.unique(
        rows["round"] * item_count + rows["item_id"], return_inverse=True, return_counts=True
    )
    done = slots[filled == task_count]
    if assigned is None:
        left = item_count - int((done < 2 * item_count).sum())
    else:
        left = len(np.setdiff1d(assigned, done))
    spent = np.bincount(slot_of, np.maximum(rows["milliseconds"], 0), len(slots)) / 1000
    latest = int(rows["answered_at"].max(initial=MISSING))
    return Person(
        name,
        done=len(done),
        left=left,
        skipped=np.unique(rows["item_id"][rows["state"] == State.SKIPPED]),
        unsure=np.unique(rows["item_id"][rows["unsure"] == 1]),
        seconds_an_item=float(np.median(spent[spent > 0])) if spent.any() else None,
        last_answer=None if latest == MISSING else latest,
    )
