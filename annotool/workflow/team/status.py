"""How far each annotator has come."""

from collections.abc import Mapping

import numpy as np

from annotool.model.answer import State
from annotool.model.arrays import IntArray
from annotool.model.progress import Progress
from annotool.reports.team.status import Person, StatusResult, TaskStatus
from annotool.storage import annotators, assignments, items, tasks
from annotool.storage.bulk import NULL
from annotool.storage.merging.conflicts import find_conflicts
from annotool.storage.revision_columns import Columns
from annotool.storage.workload import read_states
from annotool.workflow.project import Project


def status(project: Project, task: str | None, progress: Progress) -> StatusResult:
    with project.database.read() as tx:
        stored = tasks.read_all(tx) if task is None else [tasks.read(tx, task)]
        names, item_count = annotators.names_by_id(tx), items.count(tx)
        given = assignments.read(tx)
    rows = read_states(project.database, [entry.id for entry in stored], progress)
    with project.database.read() as tx:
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
    votes = (rows["state"] == State.ANSWERED) & (rows["round"] == 1)
    progress_of_tasks = []
    for entry in stored:
        counts = np.bincount(rows["item_id"][votes & (rows["task_id"] == entry.id)])
        answered = (int(counts.sum()), int((counts > 0).sum()), int((counts > 1).sum()))
        progress_of_tasks.append(TaskStatus(entry.task.name, entry.task.kind, *answered))
    return StatusResult(project.name, item_count, progress_of_tasks, people, conflicts)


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
    latest = int(rows["answered_at"].max(initial=NULL))
    return Person(
        name,
        done=len(done),
        left=left,
        skipped=np.unique(rows["item_id"][rows["state"] == State.SKIPPED]),
        unsure=np.unique(rows["item_id"][rows["unsure"] == 1]),
        seconds_an_item=float(np.median(spent[spent > 0])) if spent.any() else None,
        last_answer=None if latest == NULL else latest,
    )
