"""All that a rule looks at, as of one moment."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotool.model.answers import SKIPPED, Answers
from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.progress import Progress
from annotool.stats.aggregation.tally import vote_entropy
from annotool.storage import annotators, assignments
from annotool.storage.database import Tx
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
    # For each item: an assigned answer is missing; somebody passed over it.
    pending: BoolArray
    skipped: BoolArray

    @cached_property
    def answer_count(self) -> IntArray:
        return np.bincount(self.votes.item, minlength=len(self.pending))

    @cached_property
    def unsure_share(self) -> FloatArray:
        if self.votes.unsure is None:
            return np.zeros(len(self.pending))
        flags = np.bincount(self.votes.item[self.votes.unsure], minlength=len(self.pending))
        return flags / np.maximum(self.answer_count, 1)

    @cached_property
    def entropy(self) -> FloatArray:
        return vote_entropy(self.votes.item, self.votes.value, len(self.pending))


def gather(project: Project, task: str | None, progress: Progress) -> Evidence:
    stored, answers, end = take_snapshot(project.database, task, details=True, progress=progress)
    with project.database.read() as tx:
        assigned, names = assignments.read(tx), annotators.names_by_id(tx)
    count, ids = len(answers.items), {name: key for key, name in names.items()}
    first = answers if answers.round is None else answers.where(answers.round == 1)
    asked = assigned.where((assigned.round == 1) & (assigned.item_id < count))
    annotator_id = np.array([ids.get(name, -1) for name in answers.annotators], np.int64)
    done = annotator_id[first.annotator] * count + first.item
    waiting = asked.item_id[~np.isin(asked.annotator_id * count + asked.item_id, done)]
    pending = np.bincount(waiting, minlength=count) > 0
    skipped = np.bincount(first.item[first.value == SKIPPED], minlength=count) > 0
    return Evidence(stored, first.votes(), end, _digest(stored, assigned), pending, skipped)


def grounds_now(tx: Tx, stored: StoredTask) -> str:
    return _digest(stored, assignments.read(tx))


def _digest(stored: StoredTask, assigned: assignments.Assignments) -> str:
    """Changes with all but the answers that could change what a rule says."""
    task = stored.task
    scale = (task.label_names, task.scale, task.declared) if stored.kind.ordered else ()
    digest = hashlib.sha256(repr((sorted(stored.label_uids.values()), scale)).encode())
    first = assigned.where(assigned.round == 1)
    digest.update(np.sort(first.annotator_id << 32 | first.item_id).tobytes())
    return digest.hexdigest()
