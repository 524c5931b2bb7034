"""The systems' outputs that a project keeps, each scored against a gold version."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count

import numpy as np

from annotool.formats.options import ReadOptions
from annotool.formats.predictions.archive import packed, unpacked
from annotool.formats.predictions.base import Predictions
from annotool.formats.predictions.normalizing import normalized
from annotool.formats.spelling import unify
from annotool.kinds import Form
from annotool.kinds.measures import title_of
from annotool.kinds.scoring import Scores, Sentences
from annotool.model.errors import InputError, ProjectError
from annotool.model.gold_version import Run
from annotool.model.items import QUERY_ID, Items
from annotool.model.messages import Notice, counted, listed
from annotool.model.task import Task
from annotool.reports.blocks import Block, Paragraph, Section, Table
from annotool.reports.content import local_time
from annotool.reports.result import Result
from annotool.storage import runs, tasks
from annotool.storage.database import Database
from annotool.storage.tasks import StoredTask
from annotool.workflow.scoring.inputs import Sides
from annotool.workflow.scoring.joining import items_by_order
from annotool.workflow.scoring.result import ScoreResult
from annotool.workflow.scoring.scorecard import Rows


@dataclass(frozen=True)
class RunList(Result):
    runs: Sequence[Run]

    @property
    def title(self) -> str:
        return counted(len(self.runs), "run")

    def sections(self) -> Sequence[Section]:
        return [Section("Runs", self._blocks)]

    def _blocks(self) -> list[Block]:
        if not self.runs:
            return [Paragraph("Scoring a system against the project keeps it as a run.")]
        rows: Rows = [
            [
                run.task,
                run.name,
                run.gold_version + (f", {run.split}" if run.split else ""),
                title_of(run.measure),
                run.score,
                local_time(run.scored_at),
            ]
            for run in self.runs
        ]
        return [Table("", ["Task", "Run", "Gold", "Measure", "Score", "Scored"], rows, whole=True)]


class Runs:
    """The runs of a project. A run is a system's output for one task, as `score` stored it."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def list(self, task: str | None = None) -> RunList:
        """List the runs of one task or of all tasks, oldest first."""
        with self._database.read() as tx:
            return RunList(runs.read_all(tx, task))

    def remove(self, *names: str, task: str | None = None) -> int:
        """Remove the runs with these `names`, and their scores. Returns the number removed."""
        with self._database.write() as tx:
            chosen = _named(runs.read_all(tx, task), names)
            if len(owners := dict.fromkeys(run.task for run in chosen)) > 1:
                raise InputError(
                    "run_in_several_tasks",
                    "The tasks {tasks} each have such a run. Choose one with {option.task}.",
                    tasks=listed(owners),
                )
            runs.remove(tx, [run.id for run in chosen])
        return len(chosen)

    def outputs(self, task: Task, names: Sequence[str] = ()) -> Sequence[Predictions]:
        """The named outputs, or all of the task's, with labels called as this `task` calls them.

        :meta private:
        """
        with self._database.read() as tx:
            stored, present = tasks.read(tx, task.name), runs.read_all(tx, task.name)
            if not present:
                raise InputError(
                    "no_runs",
                    "The task {task!r} has no runs yet. Name a system's file.",
                    task=task.name,
                )
            chosen = {run.name: run for run in (_named(present, names) if names else present)}
            data = {name: runs.output_of(tx, run.id) for name, run in chosen.items()}
        return [_renamed(unpacked(content, name), stored, task) for name, content in data.items()]

    def entries(self, sides: Sides, names: Sequence[str], positive: str | None) -> dict[str, bytes]:
        """The first systems' outputs, each under its name or, if that is another's, a new one.

        :meta private:
        """
        assert sides.reference.version is not None
        taken = {run.name: run.digest for run in self.list(sides.reference.version.info.task).runs}
        entries = {}
        for name, system in zip(names, sides.systems, strict=False):
            content = packed(_self_contained(system, sides, positive))
            digest = _digest(content)
            numbered = (f"{name} ({n})" if n > 1 else name for n in count(1))
            free = next(n for n in numbered if taken.get(n, digest) == digest)
            taken[free], entries[free] = "", content
        return entries

    def keep(self, result: ScoreResult, entries: dict[str, bytes], version_id: int) -> ScoreResult:
        """A project that cannot be written to still gives its scores.

        :meta private:
        """
        signature, lead, now = result.signature, result.headline[0], int(time.time())
        try:
            with self._database.write() as tx:
                for system, (name, content) in zip(result.systems, entries.items(), strict=False):
                    measure = lead if lead in system.measures else next(iter(system.measures))
                    summary = runs.Summary(measure, system.measures[measure], signature, now)
                    runs.add(
                        tx, version_id, result.gold.split, name, _digest(content), content, summary
                    )
        except ProjectError as error:
            notice = Notice("run_not_kept", "The run was not kept. {cause}", cause=error.cause)
            return replace(result, notices=[*result.notices, notice])
        return result


def _self_contained(system: Predictions, sides: Sides, positive: str | None) -> Predictions:
    """With what only this call knew: the items that its rows are, and the label of its score."""
    if system.ids is None and not (sides.kind.scoring.by_query and QUERY_ID in system.items.fields):
        chosen = sides.reference.items.subset(items_by_order(sides.reference, system))
        system = replace(system, items=Items(chosen.ids), has_ids=True)
    outputs = system.outputs
    if outputs.scores and not (outputs.scores.labels or len(outputs.values)) and positive:
        labels = [unify([str(positive)], sides.reference.task.label_names)[str(positive)]]
        outputs = replace(outputs, scores=replace(outputs.scores, labels=labels))
    return replace(system, outputs=outputs)


def _renamed(system: Predictions, stored: StoredTask, task: Task) -> Predictions:
    """A run outlives the renaming and merging of labels. The scores of merged labels are joined."""
    kind, called = stored.kind, partial(stored.name_among, task.label_names)
    if kind.is_tag_per_token and isinstance(sentences := system.outputs.values, Sentences):
        tags = replace(sentences.tags, vocabulary=list(map(called, sentences.tags.vocabulary)))
        outputs = replace(system.outputs, values=replace(sentences, tags=tags))
        return replace(system, outputs=outputs)
    if system.outputs.columnar or not kind.uses_labels or not stored.former_names:
        return system
    # Compound values come back from their archive as bare lists.
    if Form.JSON in kind.forms:
        system = normalized(
            replace(system, verbatim=True), task, kind, ReadOptions(), Task(task.name, "")
        )
    outputs = system.outputs
    scores = outputs.scores
    names = {label: called(label) for label in kind.labels_among(outputs.values)}
    if scores and scores.labels:
        labels = list(dict.fromkeys(new := list(map(called, scores.labels))))
        columns = [scores.matrix[:, np.equal(new, label)] for label in labels]
        scores = Scores(labels, np.column_stack(list(map(kind.scoring.merge_scores, columns))))
    values = [kind.relabel(value, names) for value in outputs.values]
    return replace(system, outputs=replace(outputs, values=values, scores=scores))


def _named(present: Sequence[Run], names: Sequence[str]) -> list[Run]:
    known = dict.fromkeys(run.name for run in present)
    if unknown := [name for name in names if name not in known]:
        raise InputError(
            "no_such_run",
            "There is no run {unknown}. The project's runs: {known}.",
            unknown=listed(unknown),
            known=listed(known, 20) or "none",
        )
    return [run for name in dict.fromkeys(names) for run in present if run.name == name]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
