"""From the sides as they were read to a result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

from annotool import __version__
from annotool.formats.predictions.normalizing import labels_used
from annotool.kinds import Kind
from annotool.kinds.measures import merit
from annotool.kinds.scoring import Breakdown, Comparison, ScoringInput
from annotool.model.deferred import Deferred
from annotool.model.estimate import Estimate
from annotool.model.items import Items
from annotool.model.messages import Message, Notice
from annotool.stats.resampling import METHOD, RESAMPLES
from annotool.stats.significance import draws_for, holm, paired_test
from annotool.workflow.scoring import joining, slices
from annotool.workflow.scoring.inputs import Sides
from annotool.workflow.scoring.joining import (
    Joined,
    gold_by_query,
    joined,
    system_by_query,
)
from annotool.workflow.scoring.people import VoteScoring, human_ceiling, on_gray
from annotool.workflow.scoring.plan import Plan
from annotool.workflow.scoring.reference import Reference, with_vote_shares
from annotool.workflow.scoring.result import ScoreResult
from annotool.workflow.scoring.scorecard import (
    Analysis,
    PairedTest,
    ScoredGold,
    SystemScore,
)

_HASH_SHOWN = 12


def evaluate(sides: Sides, names: Sequence[str], plan: Plan) -> ScoreResult:
    kind, reference, listings = sides.kind, sides.reference, sides.systems
    if kind.scoring.by_query:
        listings = [system_by_query(listing, reference, kind) for listing in listings]
        reference = gold_by_query(reference)
    elif kind.scoring.label_scores and any(listing.outputs.scores for listing in listings):
        reference = with_vote_shares(reference, kind)
    systems = [joined(reference, listing, kind) for listing in listings]
    coverages, notices = _checked(
        replace(sides, reference=reference, systems=listings), names, systems
    )
    caseless = any(listing.caseless for listing in (reference.rows, *listings))
    scoring_input = ScoringInput(
        reference.task,
        replace(plan.options, lowercase=plan.options.lowercase or caseless),
        reference.scored_items,
        reference.scored_part(reference.rows.outputs),
        [reference.scored_part(system.outputs) for system in systems],
        names,
        notices,
    )
    scoring_input = kind.scoring.prepare(scoring_input)
    comparisons = kind.scoring.compare(scoring_input)
    measures = [plan.measures_of(comparison, kind) for comparison in comparisons]
    headline = plan.headline_of(comparisons, measures, kind)
    labelled = replace(sides.reference, task=scoring_input.task)
    votes = VoteScoring(labelled, kind, headline[0], replace(plan, options=scoring_input.options))
    rankings = sides.systems if kind.scoring.by_query else ()
    gray_scores = Deferred(
        partial(on_gray, votes, [system.outputs for system in systems], rankings)
    )
    population = slices.PopulationScorer(reference, kind, plan)
    scores = [
        SystemScore(
            name,
            comparison.estimates(own, plan.intervals, plan.seed, plan.progress),
            {"items": len(scoring_input.gold), **coverage},
            comparison,
            Deferred(partial(_breakdown, comparison, own, plan, scoring_input.items)),
            Deferred(partial(_nth, gray_scores, n)),
            Deferred(partial(population.estimates, comparison, own)),
        )
        for n, (name, comparison, own, coverage) in enumerate(
            zip(names, comparisons, measures, coverages, strict=True)
        )
    ]
    slicer = slices.Slicer(reference, kind, comparisons, headline[0], plan)
    analysis = Analysis(
        scoring_input.task,
        scoring_input.items,
        reference.items,
        None if kind.scoring.by_query else reference.scored,
        Deferred(partial(_signature, reference, kind, comparisons[0], measures[0], plan)),
        Deferred(partial(human_ceiling, votes)),
        Deferred(slicer.all),
        Deferred(lambda: population.sample_name),
    )
    return ScoreResult(
        kind.name,
        _summary(reference, kind),
        headline,
        scores,
        _paired_tests(scores, plan.tested(headline), plan),
        None if plan.by is None else slicer.by_field(plan.by),
        scoring_input.notices,
        analysis,
        _understood(sides),
    )


def _understood(sides: Sides) -> list[Message]:
    return [
        Message("understood", "{file}: {columns}.", file=rows.source, columns=rows.understood)
        for rows in (sides.reference.rows, *sides.systems)
        if rows.understood
    ]


def _nth(scores: Deferred[Sequence[Estimate | None]], system: int) -> Estimate | None:
    return scores()[system]


def _checked(
    sides: Sides, names: Sequence[str], systems: Sequence[Joined]
) -> tuple[list[dict[str, int]], list[Notice]]:
    reference, kind = sides.reference, sides.kind
    known = reference.task.label_names or labels_used(reference.rows.outputs, kind)
    coverages, notices = [], list(reference.notices)
    for name, listing, system in zip(names, sides.systems, systems, strict=True):
        counts, remarks = joining.coverage(name, reference, system, kind)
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
    return replace(found, names=list(items.ids)) if found and found.names is None else found


def _summary(reference: Reference, kind: Kind) -> ScoredGold:
    nouns = kind.scoring.row_nouns(reference.rows.outputs)
    version = reference.version and reference.version.info
    return ScoredGold(
        reference.name,
        len(reference.scored),
        nouns,
        reference.gray_count,
        reference.gray_count / (reference.gray_count + reference.gold_count),
        version.name if version else None,
        reference.split,
        bool(reference.version and reference.version.split_plan),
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
                first.comparison.statistics(measure),
                second.comparison.statistics(measure),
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
    reference: Reference, kind: Kind, comparison: Comparison, measures: Sequence[str], plan: Plan
) -> str:
    parts = {
        "annotool": __version__,
        "kind": kind.name,
        "gold": reference.digest()[:_HASH_SHOWN],
        "split": reference.split,
        "n": len(reference.scored),
        **comparison.settings(measures),
        "intervals": f"{METHOD},{RESAMPLES}" if plan.intervals else None,
        "seed": plan.seed if plan.intervals else None,
    }
    return "|".join(f"{name}:{part}" for name, part in parts.items() if part is not None)
