"""All that a rule looks at, as of one moment."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotool.model.answers import SKIPPED, Answers
from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.progress import Progress
from annotool.stats.aggregation.voting import vote_entropy
from annotool.storage import annotators, assignments
from annotool.storage.assignments import Assignments
from annotool.storage.database import Tx
from annotool.storage.gold_builds import unsure_items
from annotool.storage.snapshot import take_snapshot
from annotool.storage.tasks import StoredTask
from annotool.workflow.project import Project


@dataclass(frozen=True)
class Evidence:
    stored: StoredTask
    votes: Answers
    # Revisions from this id on came later.
    answers_end: int
    grounds: str
    # For each item: its votes flagged unsure; an assigned answer is missing; somebody skipped it.
    unsure: IntArray
    pending: BoolArray
    skipped: BoolArray

    @cached_property
    def answer_count(self) -> IntArray:
        return np.bincount(self.votes.item, minlength=len(self.pending))

    @cached_property
    def unsure_share(self) -> FloatArray:
        return self.unsure / np.maximum(self.answer_count, 1)

    @cached_property
    def entropy(self) -> FloatArray:
        return vote_entropy(self.votes.item, self.votes.value, len(self.pending))


def gather(project: Project, task: str | None, progress: Progress) -> Evidence:
    stored, answers, end = take_snapshot(project.database, task, progress=progress)
    with project.database.read() as tx:
        assigned, names = assignments.read(tx), annotators.names_by_id(tx)
    first = answers if answers.round is None else answers.where(answers.round == 1)
    unsure, waiting, skipped = (
        np.bincount(items, minlength=len(answers.items))
        for items in (
            unsure_items(project.database, stored, end),
            _awaited(first, assigned, names),
            first.item[first.value == SKIPPED],
        )
    )
    grounds = _digest(stored, assigned)
    return Evidence(stored, first.votes(), end, grounds, unsure, waiting > 0, skipped > 0)


def _awaited(first: Answers, assigned: Assignments, names: Mapping[int, str]) -> IntArray:
    """The item of each first-round assignment that has neither an answer nor a skip."""
    asked = assigned.where((assigned.round == 1) & (assigned.item_id < len(first.items)))
    if not len(asked.item_id):
        return asked.item_id
    ids = {name: key for key, name in names.items()}
    annotator_id = np.array([ids.get(name, -1) for name in first.annotators], np.int64)
    done = np.append(np.sort(annotator_id[first.annotator] << 32 | first.item), -1)
    wanted = asked.annotator_id << 32 | asked.item_id
    return asked.item_id[done[np.searchsorted(done[:-1], wanted)] != wanted]


def grounds_now(tx: Tx, stored: StoredTask) -> str:
    return _digest(stored, assignments.read(tx))


def _digest(stored: StoredTask, assigned: Assignments) -> str:
    """Changes with all but the answers that could change what a rule says."""
    task = stored.task
    scale = (task.label_names, task.scale, task.declared) if stored.kind.ordered else ()
    digest = hashlib.sha256(repr((sorted(stored.label_uids.values()), scale)).encode())
    first = assigned.where(assigned.round == 1)
    digest.update(np.sort(first.annotator_id << 32 | first.item_id).tobytes())
    return digest.hexdigest()
