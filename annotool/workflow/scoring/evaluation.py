"""From the sides as they were read to a result."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from functools import cache, partial
from itertools import combinations
from typing import Any

from annotool import __version__
from annotool.formats.detect import TABLE_FORMATS
from annotool.formats.evaluation.file_formats import FORMAT_SYNONYMS, TEXT_FORMATS
from annotool.formats.options import ReadOptions
from annotool.kinds import Kind
from annotool.kinds.scoring import Breakdown, Comparison, Contest, ScoreOptions
from annotool.model.defaults import SEED
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import Notice, listed
from annotool.model.progress import Progress, silent
from annotool.model.typed_text import comma_separated
from annotool.stats.resampling import METHOD, RESAMPLES
from annotool.stats.scoring.significance import draws_for, holm, paired_test
from annotool.workflow.locations import is_project, using_project
from annotool.workflow.scoring import joining, slices
from annotool.workflow.scoring.inputs import Reader, Sides, names_of
from annotool.workflow.scoring.joining import Joined, joined, labels_used
from annotool.workflow.scoring.people import VoteScoring, human_ceiling, on_gray
from annotool.workflow.scoring.plan import Plan
from annotool.workflow.scoring.reference import Standard, frozen_standard, with_vote_shares
from annotool.workflow.scoring.result import (
    Analysis,
    PairedTest,
    ScoredGold,
    ScoreResult,
    SystemScore,
)
from annotool.workflow.scoring.titles import merit

_HASH_SHOWN = 12

_FORMATS = (*TABLE_FORMATS, *TEXT_FORMATS, *FORMAT_SYNONYMS)
_SPEECH_FORMATS = ("kaldi", "trn")


def evaluate(sides: Sides, names: Sequence[str], plan: Plan) -> ScoreResult:
    kind, standard, listings = sides.kind, sides.standard, sides.systems
    if kind.scoring.by_query:
        from annotool.workflow.scoring.joining import gold_by_query, system_by_query

        listings = [system_by_query(listing, standard, kind) for listing in listings]
        standard = gold_by_query(standard)
    elif kind.scoring.label_scores and any(listing.outputs.scores for listing in listings):
        standard = with_vote_shares(standard, kind)
    systems = [joined(standard, listing, kind) for listing in listings]
    coverages, notices = _checked(
        replace(sides, standard=standard, systems=listings), names, systems
    )
    caseless = any(listing.caseless for listing in (standard.listing, *listings))
    contest = Contest(
        standard.task,
        replace(plan.options, lowercase=plan.options.lowercase or caseless),
        standard.scored_items,
        standard.scored_part(standard.listing.outputs),
        [standard.scored_part(system.outputs) for system in systems],
        names,
        notices,
    )
    contest = kind.scoring.prepare(contest)
    comparisons = kind.scoring.compare(contest)
    measures = [plan.measures_of(comparison, kind) for comparison in comparisons]
    headline = plan.headline_of(comparisons, measures, kind)
    labelled = replace(sides.standard, task=contest.task)
    votes = VoteScoring(labelled, kind, headline[0], replace(plan, options=contest.options))
    rankings = sides.systems if kind.scoring.by_query else ()
    gray_scores = cache(partial(on_gray, votes, [system.outputs for system in systems], rankings))
    population = slices.PopulationScorer(standard, kind, plan)
    scores = [
        SystemScore(
            name,
            comparison.estimates(own, plan.intervals, plan.seed, plan.progress),
            {"items": len(contest.gold), **coverage},
            comparison,
            cache(partial(_breakdown, comparison, own, plan, contest.items)),
            partial(lambda n: gray_scores()[n], n),
            cache(partial(population.estimates, comparison, own)),
        )
        for n, (name, comparison, own, coverage) in enumerate(
            zip(names, comparisons, measures, coverages, strict=True)
        )
    ]
    slicer = slices.Slicer(standard, kind, comparisons, headline[0], plan)
    analysis = Analysis(
        contest.task,
        contest.items,
        standard.items,
        None if kind.scoring.by_query else standard.scored,
        cache(partial(_signature, standard, kind, comparisons[0], measures[0], plan)),
        cache(partial(human_ceiling, votes)),
        cache(slicer.all),
        lambda: population.sample_name,
    )
    return ScoreResult(
        kind.name,
        _summary(standard, kind),
        headline,
        scores,
        _paired_tests(scores, plan.tested(headline), plan),
        None if plan.by is None else slicer.by_field(plan.by),
        contest.notices,
        analysis,
    )


def _checked(
    sides: Sides, names: Sequence[str], systems: Sequence[Joined]
) -> tuple[list[dict[str, int]], list[Notice]]:
    standard, kind = sides.standard, sides.kind
    known = standard.task.label_names or labels_used(standard.listing.outputs, kind)
    coverages, notices = [], list(standard.notices)
    for name, listing, system in zip(names, sides.systems, systems, strict=True):
        counts, remarks = joining.coverage(name, standard, system, kind)
        strays = joining.label_notices(
            name, listing.outputs, known, kind, typed=not listing.verbatim
        )
        coverages.append(counts)
        notices += [*listing.notices, *remarks, *strays]
    return coverages, list(dict.fromkeys(notices))


def _breakdown(
    comparison: Comparison, measures: Sequence[str], plan: Plan, items: Items
) -> Breakdown | None:
    found = comparison.breakdown(measures, plan.intervals, plan.seed)
    return replace(found, names=items.ids) if found and found.names is None else found


def _summary(standard: Standard, kind: Kind) -> ScoredGold:
    nouns = kind.scoring.row_nouns(standard.listing.outputs)
    version = standard.version and standard.version.info
    return ScoredGold(
        standard.name,
        len(standard.scored),
        nouns,
        standard.gray_count,
        standard.gray_count / (standard.gray_count + standard.gold_count),
        version.name if version else None,
        standard.split,
        bool(standard.version and standard.version.split_plan),
    )


def _paired_tests(
    scores: Sequence[SystemScore], measures: Sequence[str], plan: Plan
) -> list[PairedTest]:
    """Every pair on each measure, the better system first. A measure's tests are one family."""
    tests = []
    for measure in measures:
        entrants = [system for system in scores if measure in system.measures]
        ranked = sorted(entrants, key=lambda system: -merit(measure, system.measures[measure]))
        pairs = list(combinations(ranked, 2))
        outcomes = [
            paired_test(
                first.comparison.tally(measure),
                second.comparison.tally(measure),
                measure,
                draws=draws_for(len(pairs)),
                seed=plan.seed,
                progress=plan.progress,
            )
            for first, second in pairs
        ]
        corrected = iter(holm([p for _, p in outcomes if p is not None]))
        tests += [
            PairedTest(measure, a.name, b.name, lead, p, None if p is None else next(corrected))
            for (a, b), (lead, p) in zip(pairs, outcomes, strict=True)
        ]
    return tests


def _signature(
    standard: Standard, kind: Kind, comparison: Comparison, measures: Sequence[str], plan: Plan
) -> str:
    parts = {
        "annotool": __version__,
        "kind": kind.name,
        "gold": standard.digest()[:_HASH_SHOWN],
        "split": standard.split,
        "n": len(standard.scored),
        **comparison.settings(measures),
        "intervals": f"{METHOD},{RESAMPLES}" if plan.intervals else None,
        "seed": plan.seed if plan.intervals else None,
    }
    return "|".join(f"{name}:{part}" for name, part in parts.items() if part is not None)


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
            standard = frozen_standard(project, gold_version, task, split)
            assert standard.version is not None
            info, names = standard.version.info, list(names or names_of(systems))
            kept = project.runs.outputs(standard.task, runs) if runs or not systems else []
            sides = reader.against_version(standard, [*systems, *kept])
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
    is_speech = sides.standard.listing.format in _SPEECH_FORMATS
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
