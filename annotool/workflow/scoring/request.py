"""`annotool.score`: reading the gold and the systems, and keeping the runs."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from typing import Any

from annotool.formats.detect import TABLE_FORMATS
from annotool.formats.options import ReadOptions
from annotool.formats.predictions.file_formats import FORMAT_SYNONYMS, TEXT_FORMATS
from annotool.kinds.scoring import ScoreOptions
from annotool.model.defaults import SEED
from annotool.model.errors import InputError
from annotool.model.messages import listed
from annotool.model.progress import Progress, silent
from annotool.model.typed_text import comma_separated
from annotool.workflow.locations import is_project, using_project
from annotool.workflow.scoring.evaluation import evaluate
from annotool.workflow.scoring.inputs import Reader, names_of
from annotool.workflow.scoring.plan import Plan
from annotool.workflow.scoring.reference import frozen_reference
from annotool.workflow.scoring.result import (
    ScoreResult,
)

_FORMATS = (*TABLE_FORMATS, *TEXT_FORMATS, *FORMAT_SYNONYMS)
_SPEECH_FORMATS = ("kaldi", "trn")


def score(
    gold: Any,
    *systems: Any,
    kind: str | None = None,
    measures: str | Sequence[str] | None = None,
    intervals: bool = True,
    rank_by: str | None = None,
    names: Sequence[str] | None = None,
    references: Sequence[Any] = (),
    by: str | None = None,
    task: str | None = None,
    gold_version: str | None = None,
    split: str | None = None,
    runs: Sequence[str] = (),
    keep: bool = True,
    gold_column: str | int | None = None,
    system_column: str | int | None = None,
    seed: int = SEED,
    progress: Progress = silent,
    **options: Any,
) -> ScoreResult:
    """Score each system against the gold and, with several, test their differences.

    `gold` and a system are paths, data frames, or sequences of labels, numbers, texts, tags or
    spans. `gold` may also be a project: then its frozen `gold_version`, the latest by default,
    is used, each system is kept as a run, and kept `runs` can be named beside them. `references`
    are further right texts, and `by` names an item field to break the scores down by. `options`
    are those of `ScoreOptions`, such as `positive`, and of reading files, such as `labels`.

    >>> result = score(["spam", "ham", "ham"], ["spam", "ham", "spam"])
    >>> result.systems[0].measures["precision"].value
    0.5
    """
    scoring, reading = _divided(options | {"kind": kind})
    asked = comma_separated(measures) if isinstance(measures, str) else list(measures or ())
    plan = Plan(asked, rank_by, scoring, intervals, seed, by, progress)
    columns = [None if column is None else str(column) for column in (gold_column, system_column)]
    reader = Reader(reading, None if plan.wants_all else asked, columns[0], columns[1], progress)
    if names is not None and len(set(names)) != max(len(systems), 1):
        raise InputError("Give one name for each system, and no name twice.")
    if is_project(gold):
        with using_project(gold) as project:
            reference = frozen_reference(project, gold_version, task, split)
            assert reference.version is not None
            info, names = reference.version.info, list(names or names_of(systems))
            kept = project.runs.outputs(reference.task, runs) if runs or not systems else []
            sides = reader.against_version(reference, [*systems, *kept])
            # Now without the bytes that they were read from.
            kept = sides.systems[len(systems) :]
            sides = reader.with_references(sides, references)
            entries = project.runs.entries(sides, names, scoring.positive) if keep else {}
            names = [*(entries or names), *(listing.source for listing in kept)]
            result = evaluate(sides, names, replace(plan, samples=project.samples.all))
            return project.runs.keep(result, entries, info.id) if entries else result
    if gold_version or split or runs:
        raise InputError("Gold versions, splits and kept runs need a project as the gold.")
    sides = reader.with_references(reader.against_file(gold, systems), references)
    is_speech = sides.reference.rows.format in _SPEECH_FORMATS
    if is_speech and sides.kind.scoring.measure_named("wer") and not asked:
        plan = replace(plan, rank_by=rank_by or "wer")
    return evaluate(sides, names or names_of(systems or [gold]), plan)


def _divided(options: Mapping[str, Any]) -> tuple[ScoreOptions, ReadOptions]:
    own = {option.name for option in fields(ScoreOptions)}
    given = {name: choice for name, choice in options.items() if choice is not None}
    reading = ReadOptions.of(**{name: given[name] for name in given.keys() - own})
    if reading.format not in (None, *_FORMATS):
        raise InputError(
            f"There is no format {reading.format!r}. Choose from {listed(_FORMATS, 30)}."
        )
    return ScoreOptions(**{name: given[name] for name in given.keys() & own}), reading
