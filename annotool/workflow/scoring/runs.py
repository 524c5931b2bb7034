"""The systems' outputs that a project keeps, each scored against a gold version."""

from __future__ import annotations

import hashlib
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np

from annotool.formats.predictions.archive import packed, unpacked
from annotool.formats.predictions.base import Predictions
from annotool.formats.spelling import unify
from annotool.kinds import Form
from annotool.kinds.relevance import QUERY_ID
from annotool.kinds.scoring import Scores
from annotool.model.errors import InputError, ProjectError
from annotool.model.gold_version import Run
from annotool.model.messages import Notice, counted, listed
from annotool.model.task import Task
from annotool.reports.blocks import Block, Paragraph, Section, Table
from annotool.reports.content import local_time
from annotool.reports.result import Result, json_data
from annotool.storage import runs, tasks
from annotool.storage.tasks import StoredTask
from annotool.workflow.scoring.inputs import Sides, coerced
from annotool.workflow.scoring.joining import items_by_order
from annotool.workflow.scoring.result import ScoreResult
from annotool.workflow.scoring.scorecard import Rows
from annotool.workflow.scoring.titles import title_of

if TYPE_CHECKING:
    from annotool.workflow.project import Project


@dataclass(frozen=True)
class RunList(Result):
    runs: Sequence[Run]

    @property
    def title(self) -> str:
        return counted(len(self.runs), "run")

    def sections(self) -> Sequence[Section]:
        return [Section("Runs", self._blocks)]

    def to_json(self) -> dict[str, Any]:
        return {"runs": [json_data(vars(run)) for run in self.runs]}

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
    """`project.score` keeps a run of each system. A name stands for one output of one task."""

    def __init__(self, project: Project) -> None:
        self._database = project.database

    def list(self, task: str | None = None) -> RunList:
        """The runs of one task or of all, oldest first."""
        with self._database.read() as tx:
            return RunList(runs.read_all(tx, task))

    def remove(self, *names: str, task: str | None = None) -> int:
        """Forget the named outputs and their scores. Returns how many runs that was."""
        with self._database.write() as tx:
            chosen = _named(runs.read_all(tx, task), names)
            if len(owners := dict.fromkeys(run.task for run in chosen)) > 1:
                raise InputError(
                    f"The tasks {listed(owners)} each have such a run. Choose one with --task."
                )
            runs.remove(tx, [run.id for run in chosen])
        return len(chosen)

    def outputs(self, task: Task, names: Sequence[str] = ()) -> Sequence[Predictions]:
        """The named outputs, or all of the task's, with labels called as this `task` calls them."""
        with self._database.read() as tx:
            stored, present = tasks.read(tx, task.name), runs.read_all(tx, task.name)
            if not present:
                raise InputError(f"The task {task.name!r} has no runs yet. Name a system's file.")
            chosen = {run.name: run for run in (_named(present, names) if names else present)}
            data = {name: runs.output_of(tx, run.id) for name, run in chosen.items()}
        return [_renamed(unpacked(content, name), stored, task) for name, content in data.items()]

    def entries(self, sides: Sides, names: Sequence[str], positive: str | None) -> dict[str, bytes]:
        """The first systems' outputs, each under its name or, if that is another's, a new one."""
        assert sides.reference.version is not None
        taken = {run.name: run.digest for run in self.list(sides.reference.version.info.task).runs}
        entries = {}
        for name, listing in zip(names, sides.systems, strict=False):
            content = packed(_self_contained(listing, sides, positive))
            digest = _digest(content)
            numbered = (f"{name} ({n})" if n > 1 else name for n in count(1))
            free = next(n for n in numbered if taken.get(n, digest) == digest)
            taken[free], entries[free] = "", content
        return entries

    def keep(self, result: ScoreResult, entries: dict[str, bytes], version_id: int) -> ScoreResult:
        """A project that cannot be written to still gives its scores."""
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
            notice = Notice("run_not_kept", f"The run was not kept. {error}")
            return replace(result, notices=[*result.notices, notice])
        return result


def _self_contained(listing: Predictions, sides: Sides, positive: str | None) -> Predictions:
    """With what only this call knew: the items that its rows are, and the label of its score."""
    if listing.ids is None and not (sides.kind.scoring.by_query and QUERY_ID in listing.fields):
        chosen = sides.reference.items.subset(items_by_order(sides.reference, listing))
        listing = replace(listing, ids=chosen.ids)
    outputs = listing.outputs
    if outputs.scores and not (outputs.scores.labels or len(outputs.values)) and positive:
        labels = [unify([str(positive)], sides.reference.task.label_names)[str(positive)]]
        outputs = replace(outputs, scores=replace(outputs.scores, labels=labels))
    return replace(listing, outputs=outputs)


def _renamed(listing: Predictions, stored: StoredTask, task: Task) -> Predictions:
    """A run outlives the renaming and merging of labels. The scores of merged labels are joined."""
    kind, called = stored.kind, partial(stored.name_among, task.label_names)
    if listing.outputs.columnar or not kind.uses_labels or not stored.former_names:
        return listing
    # Compound values come back from their archive as bare lists.
    outputs = (coerced(listing, task, kind) if Form.JSON in kind.forms else listing).outputs
    scores = outputs.scores
    names = {label: called(label) for label in kind.labels_among(outputs.values)}
    if scores and scores.labels:
        labels = list(dict.fromkeys(new := list(map(called, scores.labels))))
        columns = [scores.matrix[:, np.equal(new, label)] for label in labels]
        scores = Scores(labels, np.column_stack(list(map(kind.scoring.merge_scores, columns))))
    values = [kind.relabel(value, names) for value in outputs.values]
    return replace(listing, outputs=replace(outputs, values=values, scores=scores))


def _named(present: Sequence[Run], names: Sequence[str]) -> list[Run]:
    known = dict.fromkeys(run.name for run in present)
    if unknown := [name for name in names if name not in known]:
        others = f", only {listed(known, 20)}" if known else ""
        raise InputError(f"There is no run {listed(unknown)}{others}.")
    return [run for name in dict.fromkeys(names) for run in present if run.name == name]


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
