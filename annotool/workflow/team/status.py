"""How far each annotator has come."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from annotool.model.answers import Conflict, State
from annotool.model.arrays import MISSING, BoolArray, IntArray
from annotool.model.batch import Batch, Purpose
from annotool.model.progress import Progress
from annotool.model.selection import Selection
from annotool.model.serialising import json_keys
from annotool.reports.blocks import Block, Cell, Content, Figure, Figures, Section, Table
from annotool.reports.content import iso_time, local_time
from annotool.reports.result import Result
from annotool.storage import annotators, assignments, batches, items, tasks
from annotool.storage.assignments import Workload, WorkRecords, read_states
from annotool.storage.conflicts import find_conflicts
from annotool.storage.database import Database
from annotool.storage.revisions import Columns, joint_keys, rows_where, voted_items
from annotool.storage.tasks import StoredTask
from annotool.workflow.team.inbox import questions
from annotool.workflow.team.known_gold import Accuracy, accuracies
from annotool.workflow.team.packages import conflict_blocks

_PEOPLE = (
    "Annotator",
    "Done",
    "Left",
    "Redos left",
    "Done, %",
    "Controls right",
    "Practice right",
    "Skipped",
    "Unsure",
    "Seconds per item",
    "Hours left",
    "Last answer",
)
_TASKS = ("Task", "Kind", "Answers", "Items answered", "By two or more", "Unassigned")
_BATCHES = ("Batch", "Purpose", "Tasks", "Annotators", "Items", "Done", "Left")
_JUDGED = (Purpose.CONTROL, Purpose.PRACTICE)


class TaskStatus(NamedTuple):
    name: str
    kind: str
    answers: int
    items_answered: int
    items_answered_twice: int
    # None while everyone answers everything.
    unassigned: int | None


@json_keys("name", "purpose", "tasks", "annotators", "done", "left", items="item_count")
@dataclass(frozen=True)
class BatchStatus:
    name: str
    purpose: str
    tasks: Sequence[str]
    annotators: int
    # Their indexes.
    items: IntArray
    # Counted once for each annotator of an item.
    done: int
    left: int

    @property
    def item_count(self) -> int:
        return len(self.items)

    def row(self) -> list[Content | Cell]:
        items = Cell(len(self.items), Selection(f"The items of {self.name}", self.items))
        purpose, tasks = self.purpose.replace("_", "-"), ", ".join(self.tasks)
        return [self.name, purpose, tasks, self.annotators, items, self.done, self.left]


@json_keys(
    "name",
    "done",
    "left",
    "redos",
    "excluded",
    "seconds_an_item",
    controls="controls_counts",
    practice="practice_counts",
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
    # How many of those left were sent back.
    redos: int = 0
    excluded: bool = False
    controls: Accuracy | None = None
    practice: Accuracy | None = None

    def row(self) -> list[Content | Cell]:
        pace, last = self.seconds_an_item, self.last_answer
        return [
            f"{self.name} (excluded)" if self.excluded else self.name,
            self.done,
            self.left,
            self.redos or None,
            100 * self.done // (self.done + self.left) if self.done + self.left else None,
            _accuracy_cell(self.controls, f"Controls that {self.name} got wrong"),
            _accuracy_cell(self.practice, f"Practice items that {self.name} got wrong"),
            Cell(len(self.skipped), Selection(f"Skipped by {self.name}", self.skipped)),
            Cell(len(self.unsure), Selection(f"{self.name} was unsure", self.unsure)),
            pace,
            pace and pace * self.left / 3600,
            None if last is None else local_time(last),
        ]

    @property
    def controls_counts(self) -> dict[str, float] | None:
        return _accuracy_json(self.controls)

    @property
    def practice_counts(self) -> dict[str, float] | None:
        return _accuracy_json(self.practice)

    @property
    def skipped_count(self) -> int:
        return len(self.skipped)

    @property
    def unsure_count(self) -> int:
        return len(self.unsure)

    @property
    def last_answer_time(self) -> str | None:
        return None if self.last_answer is None else iso_time(self.last_answer)


def _accuracy_cell(found: Accuracy | None, description: str) -> Cell | None:
    if found is None:
        return None
    text = f"{found.right:,} of {found.answered:,} ({found.right / found.answered:.0%})"
    return Cell(text, Selection(description, found.wrong) if len(found.wrong) else None)


def _accuracy_json(found: Accuracy | None) -> dict[str, float] | None:
    if found is None:
        return None
    return {
        "answered": found.answered,
        "right": found.right,
        "accuracy": found.right / found.answered,
    }


@json_keys(
    "name",
    "counts",
    "tasks",
    "annotators",
    "batches",
    "questions",
    "conflicts",
    unassigned="unassigned_count",
)
@dataclass(frozen=True)
class StatusResult(Result):
    name: str
    items: int
    tasks: Sequence[TaskStatus]
    annotators: Sequence[Person]
    conflicts: Sequence[Conflict]
    batches: Sequence[BatchStatus]
    # The indexes of the items that nobody has for any task. None while everyone has all.
    unassigned: IntArray | None
    # How many wait for a reply.
    questions: int

    @property
    def unassigned_count(self) -> int | None:
        return None if self.unassigned is None else len(self.unassigned)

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
        figures = [Figure(name.capitalize(), count) for name, count in self.counts.items()]
        if (unassigned := self.unassigned) is not None:
            behind = Selection("Unassigned items", unassigned) if len(unassigned) else None
            figures.append(Figure("Unassigned items", len(unassigned), selection=behind))
        if self.questions:
            figures.append(Figure("Questions waiting", self.questions))
        tables = [
            _table("Annotators", _PEOPLE, [person.row() for person in self.annotators]),
            _table("Batches", _BATCHES, [batch.row() for batch in self.batches]),
            _table("Tasks", _TASKS, self.tasks),
        ]
        return [
            Figures(figures),
            *conflict_blocks(self.conflicts),
            *(table for table in tables if table.rows),
        ]


def _table(title: str, columns: Sequence[str], rows: Sequence[Sequence[Content | Cell]]) -> Table:
    """Without its empty columns: imported answers, for one, often come without times."""
    known = [any(cell is not None for cell in cells) for cells in zip(*rows, strict=True)]
    return Table(
        title, [*compress(columns, known)], [[*compress(r, known)] for r in rows], decimals=1
    )


def status(database: Database, task: str | None, progress: Progress) -> StatusResult:
    with database.read() as tx:
        stored = tasks.read_all(tx) if task is None else [tasks.read(tx, task)]
    task_ids = [entry.id for entry in stored]
    rows = read_states(database, task_ids, progress)
    with database.read() as tx:
        # Read after the answers, so that it knows every item and annotator of theirs.
        names, excluded = annotators.people(tx), annotators.excluded(tx)
        in_use = np.ones(items.count(tx), bool)
        in_use[items.retired(tx)] = False
        handed_out, shared_out = batches.read_all(tx), assignments.any_made(tx)
        records = WorkRecords.of(tx, assignments.read(tx), rows)
    work = records.workload()
    no_desk = {*excluded, *work.annotator_id[work.purpose == Purpose.AUDIT].tolist()}
    with database.read() as tx:
        conflicts = find_conflicts(tx)
        waiting = sum(not question.replies for question in questions(tx))
    work = work.where(np.isin(work.task_id, task_ids or [0]))
    has_judged = np.isin(work.purpose[work.done], _JUDGED).any()
    judged = accuracies(database, stored, _JUDGED) if has_judged else {}
    own_rows, own_work = _rows_of(rows["annotator_id"], names), _rows_of(work.annotator_id, names)
    people = []
    for person, name in names.items():
        theirs = work.where(own_work[person])
        open_to_all = None if shared_out or person in no_desk else in_use
        done, left, redos = _progress(theirs, open_to_all, max(len(stored), 1))
        answers = rows_where(rows, own_rows[person])
        people.append(
            replace(
                _person(name, done, left, answers),
                redos=redos,
                excluded=person in excluded,
                controls=judged.get((name, Purpose.CONTROL)),
                practice=judged.get((name, Purpose.PRACTICE)),
            )
        )

    def unassigned(of: Workload) -> IntArray | None:
        free = in_use.copy()
        free[of.item_id[~of.excluded]] = False
        return np.flatnonzero(free) if shared_out else None

    progress_of_tasks = []
    for entry in stored:
        counts = np.bincount(voted_items(database, entry))
        answered = (int(counts.sum()), int((counts > 0).sum()), int((counts > 1).sum()))
        free = unassigned(work.where(work.task_id == entry.id))
        count = None if free is None else len(free)
        progress_of_tasks.append(TaskStatus(entry.task.name, entry.task.kind, *answered, count))
    return StatusResult(
        database.name,
        int(in_use.sum()),
        progress_of_tasks,
        people,
        conflicts,
        [*_batches(handed_out, work, stored)],
        unassigned(work),
        waiting,
    )


def _batches(
    handed_out: Sequence[Batch], work: Workload, stored: Sequence[StoredTask]
) -> Iterator[BatchStatus]:
    own_rows = _rows_of(work.batch_uid, {batch.uid: batch.name for batch in handed_out})
    for batch in handed_out:
        if len(own := work.where(own_rows[batch.uid])):
            turns, turn = own.turns()
            left = len(np.unique(turn[own.is_open]))
            done = len(turns) - len(np.unique(turn[~own.done]))
            names = [entry.task.name for entry in stored if batch.covers(entry.uid)]
            people, indexes = len(np.unique(turns.annotator_id)), np.unique(turns.item_id)
            yield BatchStatus(batch.name, batch.purpose.word, names, people, indexes, done, left)


def _progress(
    work: Workload, open_to_all: BoolArray | None, task_count: int
) -> tuple[int, int, int]:
    """One person's turns that are done, those that are left, and the redos among the latter.

    A turn is an item in a round. `open_to_all` marks the items that need no assignment.
    """
    asked = work.where(~work.dropped & (work.done | work.is_open))
    turns, turn = asked.turns()
    left = np.bincount(turn[~asked.done], minlength=len(turns)) > 0
    unseen = 0
    if open_to_all is not None:
        sent_back = (work.purpose == Purpose.REDO) & (work.round > 1)
        covered = work.where(work.done & (work.round == 1) | sent_back)
        pairs = np.unique(covered.task_id * len(open_to_all) + covered.item_id)
        lacking = np.bincount(pairs % len(open_to_all), minlength=len(open_to_all)) < task_count
        lacking &= open_to_all
        lacking[work.item_id[work.purpose == Purpose.PRACTICE]] = False
        begun = (turns.round == 1) & lacking[turns.item_id]
        left |= begun
        unseen = int(lacking.sum() - begun.sum())
    redos = int((left & (turns.purpose == Purpose.REDO) & (turns.round > 1)).sum())
    return int((~left).sum()), int(left.sum()) + unseen, redos


def _rows_of(column: IntArray, names: Mapping[int, str]) -> dict[int, IntArray]:
    order = np.argsort(column, kind="stable")
    starts, ends = (np.searchsorted(column[order], list(names), side) for side in ("left", "right"))
    return {person: order[a:b] for person, a, b in zip(names, starts, ends, strict=True)}


def _person(name: str, done: int, left: int, rows: Columns) -> Person:
    [keys] = joint_keys(("item_id", "round"), rows)
    turn = np.unique(keys, return_inverse=True)[1]
    spent = np.bincount(turn, np.maximum(rows["milliseconds"], 0)) / 1000
    latest = int(rows["answered_at"].max(initial=MISSING))
    return Person(
        name,
        done=done,
        left=left,
        skipped=np.unique(rows["item_id"][rows["state"] == State.SKIPPED]),
        unsure=np.unique(rows["item_id"][rows["unsure"] == 1]),
        seconds_an_item=float(np.median(spent[spent > 0])) if spent.any() else None,
        last_answer=None if latest == MISSING else latest,
    )
