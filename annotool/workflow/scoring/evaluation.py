"""From the sides as they were read to a result."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations

from annotool import __version__
from annotool.formats.predictions.normalizing import labels_used
from annotool.kinds import Kind
from annotool.kinds.measures import Needs, merit, needs
from annotool.kinds.scoring import Breakdown, Comparison, ScoringInput
from annotool.model.deferred import Deferred
from annotool.model.estimate import Estimate
from annotool.model.items import Items
from annotool.model.messages import Message, Notice
from annotool.stats.resampling import METHOD, RESAMPLES
from annotool.stats.significance import draws_for, paired_test
from annotool.workflow.scoring import joining
from annotool.workflow.scoring.inputs import Sides
from annotool.workflow.scoring.joining import (
    Joined,
    gold_by_query,
    joined,
    system_by_query,
)
from annotool.workflow.scoring.people import VoteScoring, against_shares, beside_people, on_gray
from annotool.workflow.scoring.plan import Plan
from annotool.workflow.scoring.reference import Reference, with_vote_shares
from annotool.workflow.scoring.result import ScoreResult
from annotool.workflow.scoring.scorecard import (
    Analysis,
    BaselineScore,
    PairedTest,
    ScoredGold,
    SystemScore,
    corrected_p,
)
from annotool.workflow.scoring.slices import Slicer

_HASH_SHOWN = 12


def evaluate(sides: Sides, names: Sequence[str], plan: Plan) -> ScoreResult:
    kind, reference, predictions = sides.kind, sides.reference, sides.systems
    if kind.scoring.by_query:
        predictions = [system_by_query(rows, reference, kind) for rows in predictions]
        reference = gold_by_query(reference, kind)
    elif kind.scoring.label_scores and any(rows.outputs.scores for rows in predictions):
        reference = with_vote_shares(reference, kind)
    reference = reference.grouped_by(plan.group)
    systems = [joined(reference, rows, kind) for rows in predictions]
    coverages, notices = _checked(
        replace(sides, reference=reference, systems=predictions), names, systems
    )
    outputs = [system.outputs for system in systems]
    caseless = any(rows.caseless for rows in (reference.rows, *predictions))
    prepared = kind.scoring.prepare(
        ScoringInput(
            reference.task,
            replace(plan.options, lowercase=plan.options.lowercase or caseless),
            reference.scored_items,
            reference.scored_part(reference.rows.outputs),
            list(map(reference.scored_part, outputs)),
            names,
            notices,
            reference.design_of(reference.scored),
        )
    )
    comparisons = kind.scoring.compare(prepared)
    measures = [plan.measures_of(comparison, kind) for comparison in comparisons]
    headline = plan.headline_of(comparisons, measures, kind)

    # Votes are about items, even where the scores are about queries.
    labelled = replace(sides.reference if kind.scoring.by_query else reference, task=prepared.task)
    votes = VoteScoring(labelled, kind, headline[0], replace(plan, options=prepared.options))
    with_votes = against_shares(votes, outputs) if len(reference.with_votes) else comparisons
    rankings = sides.systems if kind.scoring.by_query else ()
    gray_scores = Deferred(partial(on_gray, votes, outputs, rankings))
    scores = [
        SystemScore(
            name,
            _estimates(comparisons[n], with_votes[n], measures[n], plan),
            {"items": len(prepared.gold), **coverages[n]},
            comparisons[n],
            Deferred(partial(_breakdown, comparisons[n], measures[n], plan, prepared.items)),
            Deferred(partial(_nth, gray_scores, n)),
            with_votes[n],
        )
        for n, name in enumerate(names)
    ]
    if needs(headline[0], Needs.VOTES) and len(reference.with_votes):
        slicer = Slicer(reference, kind, with_votes, reference.with_votes, headline[0], plan)
    else:
        slicer = Slicer(reference, kind, comparisons, reference.scored, headline[0], plan)
    analysis = Analysis(
        prepared.task,
        prepared.items,
        reference.items,
        None if kind.scoring.by_query else reference.scored,
        Deferred(partial(_signature, reference, kind, comparisons[0], measures[0], plan)),
        Deferred(partial(beside_people, votes, dict(zip(names, outputs, strict=True)))),
        Deferred(partial(_baseline, comparisons[0], headline, plan)),
        Deferred(slicer.all),
    )
    return ScoreResult(
        kind.name,
        _summary(reference, kind),
        headline,
        scores,
        _paired_tests(scores, plan.tested(headline), plan),
        None if plan.by is None else slicer.by_field(plan.by),
        prepared.notices,
        analysis,
        _understood(sides),
    )


def _estimates(
    on_gold: Comparison, with_votes: Comparison, measures: Sequence[str], plan: Plan
) -> dict[str, Estimate]:
    found: dict[str, Estimate] = {}
    for comparison, of_votes in (on_gold, False), (with_votes, True):
        own = [name for name in measures if needs(name, Needs.VOTES) == of_votes]
        found |= comparison.estimates(own, plan.intervals, plan.seed, plan.progress)
    return {name: found[name] for name in measures}


def _baseline(comparison: Comparison, headline: Sequence[str], plan: Plan) -> BaselineScore | None:
    measures = [name for name in headline if not needs(name, Needs.SCORES)]
    if not measures or (baseline := comparison.baseline()) is None:
        return None
    scores = baseline.comparison.estimates(measures, plan.intervals, plan.seed)
    return BaselineScore(baseline.answer, scores)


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
    for name, rows, system in zip(names, sides.systems, systems, strict=True):
        counts, remarks = joining.coverage(name, reference, system, kind)
        strays = joining.label_notices(name, rows.outputs, known, kind, typed=not rows.verbatim)
        coverages.append(counts)
        notices += [*rows.notices, *remarks, *strays]
    return coverages, list(dict.fromkeys(notices))


def _breakdown(
    comparison: Comparison, measures: Sequence[str], plan: Plan, items: Items
) -> Breakdown | None:
    found = comparison.breakdown(measures, plan.intervals, plan.seed)
    return replace(found, names=list(items.ids)) if found and found.names is None else found


def _summary(reference: Reference, kind: Kind) -> ScoredGold:
    nouns = kind.scoring.row_nouns(reference.rows.outputs)
    version, groups = reference.version and reference.version.info, reference.groups
    return ScoredGold(
        reference.name,
        len(reference.scored),
        nouns,
        reference.gray_count,
        reference.gray_count / (reference.gray_count + reference.gold_count),
        version.name if version else None,
        reference.split,
        reference.parts is not None,
        reference.weights is not None,
        reference.version.sampling.description if reference.version else "",
        groups.field if groups else None,
        groups.count(reference.scored) if groups else None,
        reference.version.audit if reference.version else None,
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
                first.statistics(measure),
                second.statistics(measure),
                measure,
                draws=draws_for(len(pairs)),
                seed=plan.seed,
                progress=plan.progress,
            )
            for first, second in pairs
        ]
        corrected = corrected_p([p for _, p in outcomes])
        tests += [
            PairedTest(measure, a.name, b.name, *outcome, p_corrected)
            for (a, b), outcome, p_corrected in zip(pairs, outcomes, corrected, strict=True)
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
        "weighted": None if reference.weights is None else "yes",
        "group": reference.groups and reference.groups.field,
        **comparison.settings(measures),
        "intervals": f"{METHOD},{RESAMPLES}" if plan.intervals else None,
        "seed": plan.seed if plan.intervals else None,
    }
    return "|".join(f"{name}:{part}" for name, part in parts.items() if part is not None)
