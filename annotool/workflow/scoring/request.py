"""`annotool.score`: reading the gold and the systems, and keeping the runs."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack, cast

from annotool.formats.choices import settled
from annotool.formats.options import TaskKeywords
from annotool.formats.predictions.base import SideOptions
from annotool.kinds.scoring import ScoreOptions
from annotool.model.defaults import SEED
from annotool.model.errors import InputError
from annotool.model.progress import Progress, silent
from annotool.model.typed_text import as_names
from annotool.workflow.locations import is_project, using_database
from annotool.workflow.scoring.evaluation import evaluate
from annotool.workflow.scoring.inputs import Inputs, Sides, names_of
from annotool.workflow.scoring.plan import Plan
from annotool.workflow.scoring.reference import Reference, frozen_reference
from annotool.workflow.scoring.result import ScoreResult
from annotool.workflow.scoring.slices import BATCH, first_batches

if TYPE_CHECKING:
    from annotool.storage.database import Database

_SPEECH_FORMATS = ("kaldi", "trn")


def score(
    gold: Any,
    *systems: Any,
    measures: str | Sequence[str] | None = None,
    intervals: bool = True,
    rank_by: str | None = None,
    names: Sequence[str] | None = None,
    references: Sequence[Any] = (),
    by: str | None = None,
    group: str | None = None,
    gold_version: str | None = None,
    split: str | None = None,
    runs: Sequence[str] = (),
    keep: bool = True,
    gold_column: str | int | None = None,
    system_column: str | int | None = None,
    positive: str | None = None,
    threshold: float | None = None,
    beta: float | None = None,
    strict: bool = False,
    slot_costs: tuple[float, float, float] | None = None,
    tokenize: str | None = None,
    lowercase: bool = False,
    stem: bool = False,
    relevance_level: float | None = None,
    exponential_gain: bool = False,
    seed: int = SEED,
    progress: Progress = silent,
    **reading: Unpack[TaskKeywords],
) -> ScoreResult:
    """Score each system against the gold and, with several, test their differences.

    Args:
        gold: A project, a path, a data frame, or a sequence of labels, numbers, texts, tags or
            spans. With no system, a file has to hold both sides, and a project compares its runs.
        systems: Paths, data frames, sequences, or the names of a project's models.
        measures: The measures to give, or "all". By default, those that fit.
        intervals: Whether to give 95% intervals and tests.
        rank_by: The measure that ranks and tests the systems.
        names: What to call the systems. By default, their files' names.
        references: Further texts that are right, in the form of the gold.
        by: An item field, "agreement" or "batch", to break the scores down by.
        group: The field whose items are resampled together, or "none". By default, the one that
            the version's splits keep together, or one with a name like "document" or "speaker".
        gold_version: The project's frozen version. By default, the latest.
        split: "train", "dev", "test" or "all". By default, the test part of a version with splits.
        runs: Kept runs to score beside the systems.
        keep: Whether the project keeps each system as a run.
        gold_column: The column of the gold's values, by name or by number from 1.
        system_column: The column of each system's values.
        positive: The label that precision and recall are about.
        threshold: The score from which a label is given. By default, 0.5.
        beta: Also give F-beta, with this weight on recall.
        strict: Whether a span of tags has to open with B or S.
        slot_costs: The costs of a wrong type, wrong boundaries and both, in the slot error rate.
        tokenize: BLEU's tokens ("13a", "intl", "zh", "char" or "none"), or with "ascii" ROUGE's.
            By default, they follow the references' script.
        lowercase: Whether to ignore letter case in texts.
        stem: Whether ROUGE applies Porter's stemmer.
        relevance_level: The lowest relevant grade. By default, 1.
        exponential_gain: Whether nDCG's gain is 2^grade - 1.
        seed: For the intervals and tests.
        progress: Is told of each step.
        reading: The options of every reader, such as `kind`, `task`, `labels` and `item_column`.

    >>> result = score(["spam", "ham", "ham"], ["spam", "ham", "spam"])
    >>> result.systems[0].measures["precision"].value
    0.5
    """
    scoring = ScoreOptions(
        positive=positive,
        threshold=threshold,
        beta=ScoreOptions.beta if beta is None else beta,
        strict=strict,
        slot_costs=ScoreOptions.slot_costs if slot_costs is None else slot_costs,
        tokenize=tokenize,
        lowercase=lowercase,
        stem=stem,
        relevance_level=relevance_level,
        exponential_gain=exponential_gain,
    )
    options = SideOptions.of(
        **reading,
        gold_column=None if gold_column is None else str(gold_column),
        system_column=None if system_column is None else str(system_column),
    )
    asked = as_names(measures or ())
    plan = Plan(asked, rank_by, scoring, intervals, seed, by, group, progress)
    inputs = Inputs(systems, references, () if plan.wants_all else asked, split, progress)
    if names is not None and len(set(names)) != max(len(systems), 1):
        raise InputError("bad_names", "Give one name for each system, and no name twice.")
    if is_project(gold):
        from annotool.workflow.scoring.stored_models import with_models

        with using_database(gold) as database:
            reference = frozen_reference(database, gold_version, options.task).within(split)
            inputs = replace(inputs, systems=with_models(database, reference, systems))
            names = list(names or names_of(inputs.systems))
            return _against_version(database, reference, inputs, options, plan, names, runs, keep)
    if gold_version or runs:
        raise InputError("needs_project", "Gold versions and kept runs need a project as the gold.")
    sides = _settled(partial(inputs.against_file, gold), options)
    if sides.reference.rows.format in _SPEECH_FORMATS:
        plan = replace(plan, options=replace(scoring, speech=True))
    return evaluate(sides, names or names_of(systems or [gold]), plan)


def _settled(read: Callable[[SideOptions], Sides], options: SideOptions) -> Sides:
    return settled(lambda tried: read(cast(SideOptions, tried)), options)


def _against_version(
    database: Database,
    reference: Reference,
    inputs: Inputs,
    options: SideOptions,
    plan: Plan,
    names: Sequence[str],
    wanted_runs: Sequence[str],
    keep: bool,
) -> ScoreResult:
    from annotool.workflow.scoring.runs import Runs
    from annotool.workflow.scoring.stored_models import with_blind_scores

    assert reference.version is not None
    runs = Runs(database)
    kept = runs.outputs(reference.task, wanted_runs) if wanted_runs or not inputs.systems else []
    inputs = replace(inputs, systems=[*inputs.systems, *kept])
    sides = _settled(partial(inputs.against_version, reference), options)
    entries = runs.entries(sides, names, plan.options.positive) if keep else {}
    if plan.by == BATCH and not sides.kind.scoring.by_query:
        plan = replace(plan, batches=first_batches(database, reference.version))
    result = evaluate(sides, [*(entries or names), *(run.source for run in kept)], plan)
    result = with_blind_scores(database, result, sides, plan)
    return runs.keep(result, entries, reference.version.info.id) if entries else result
