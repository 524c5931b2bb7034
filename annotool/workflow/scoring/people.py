"""Scores against the annotators' votes: the human ceiling, and the systems on gray items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from annotool.formats.predictions.base import Predictions
from annotool.kinds import Kind
from annotool.kinds.scoring import Comparison, Outputs, Scoring, ScoringInput
from annotool.model.answers import Answers, in_use
from annotool.model.arrays import FloatArray, IntArray
from annotool.model.deferred import Deferred
from annotool.model.estimate import Estimate
from annotool.model.gold import MAJORITY, Rule
from annotool.stats.grouping import renumber
from annotool.stats.item_statistics import ItemStatistics
from annotool.stats.ragged import offsets_of, ranges
from annotool.workflow.scoring.joining import gold_by_query, joined, system_by_query
from annotool.workflow.scoring.plan import Plan
from annotool.workflow.scoring.reference import Reference
from annotool.workflow.scoring.scorecard import Ceiling, CeilingRow

# A whole crowd may have answered a control item, and each vote meets all the others.
_MAX_VOTES_PER_ITEM = 100
_MAX_ANNOTATORS = 100
_MAX_WITH_INTERVALS = 12


@dataclass(frozen=True)
class VoteScoring:
    """`reference` has a row for each of the project's items, and its task the systems' labels too.

    `plan` has the settled options.
    """

    reference: Reference
    kind: Kind
    measure: str
    plan: Plan

    def compared(
        self, scoring: Scoring, items: IntArray, wanted: Outputs, said: Outputs
    ) -> Comparison:
        chosen = self.reference.items.subset(items)
        sides = _trimmed(wanted), [_trimmed(said)]
        scoring_input = ScoringInput(
            self.reference.task, self.plan.options, chosen, *sides, ["The system"]
        )
        return scoring.compare(scoring.prepare(scoring_input))[0]

    def estimate(self, statistics: ItemStatistics, measure: str) -> Estimate:
        return statistics.estimates(intervals=self.plan.intervals, seed=self.plan.seed)[measure]


def by_item(
    statistics: ItemStatistics, items: IntArray, weights: FloatArray | None = None
) -> ItemStatistics:
    """An item's rows together weigh 1, and are resampled together."""
    place = renumber(items)[1]
    shares = np.ones(len(items)) if weights is None else weights
    shares = shares / np.bincount(place, shares)[place]
    return statistics.grouped(place, shares if statistics.divisible else None)


def _trimmed(outputs: Outputs) -> Outputs:
    """Without the values that no row has."""
    if not isinstance(outputs.values, list):
        return outputs
    return Outputs(*in_use(outputs.values, outputs.value), outputs.scores)


def human_ceiling(scoring: VoteScoring) -> Ceiling | None:
    reference = scoring.reference
    if reference.version is None:
        return None
    votes, sampled = _overlapping(scoring, reference.version.votes)
    if not len(votes):
        return None
    own, wanted, weights = _targets(scoring, votes)
    items, annotator = votes.item[own], votes.annotator[own]
    said = Outputs(votes.values, votes.value[own])
    comparison = scoring.compared(scoring.kind.scoring.for_votes, items, wanted, said)
    measure = scoring.measure if scoring.measure in comparison.measures else comparison.headline[0]
    on_gold, answers = np.isin(items, reference.scored), np.bincount(votes.annotator)

    def estimate(scoring: VoteScoring, rows: IntArray) -> Estimate:
        if not len(rows):
            return Estimate(None, undefined="no such item has several votes")
        statistics = by_item(comparison.statistics_of(rows, measure), items[rows], weights[rows])
        return scoring.estimate(statistics, measure)

    def row(scoring: VoteScoring, name: str, count: int, rows: IntArray) -> CeilingRow:
        gold_only = estimate(scoring, rows[on_gold[rows]])
        return CeilingRow(name, count, gold_only, estimate(scoring, rows))

    people = int(np.count_nonzero(answers))
    intervals = scoring.plan.intervals and people <= _MAX_WITH_INTERVALS
    each = replace(scoring, plan=replace(scoring.plan, intervals=intervals))
    busiest = np.argsort(-answers, kind="stable")[: min(_MAX_ANNOTATORS, people)].tolist()
    rows = Deferred[Sequence[CeilingRow]](
        lambda: [
            row(each, votes.annotators[n], int(answers[n]), np.flatnonzero(annotator == n))
            for n in busiest
        ],
    )
    everyone = row(scoring, "All annotators", len(votes), np.arange(len(own)))
    return Ceiling(measure, everyone, rows, people, sampled)


def _overlapping(scoring: VoteScoring, votes: Answers) -> tuple[Answers, bool]:
    """The votes of items that have several, item by item; and whether those were sampled."""
    items, random = scoring.reference.scored_and_gray, np.random.default_rng(scoring.plan.seed)
    given = np.bincount(votes.item, minlength=len(scoring.reference.items))
    items, counts = random.permutation(items[given[items] > 1]), given.clip(max=_MAX_VOTES_PER_ITEM)
    most = scoring.kind.scoring.max_vote_pairs
    kept = items[: 1 + np.searchsorted(np.cumsum(counts[items] * (counts[items] - 1)), most)]
    rows = random.permutation(np.flatnonzero(np.isin(votes.item, kept)))
    rows = rows[np.argsort(votes.item[rows], kind="stable")]
    kept.sort()
    rows = rows[ranges(offsets_of(given[kept])[:-1], counts[kept])]
    chosen = votes.where(rows[np.lexsort((rows, votes.item[rows]))])
    return chosen.trimmed(), bool(len(chosen) < given[items].sum())


def _targets(scoring: VoteScoring, votes: Answers) -> tuple[IntArray, Outputs, FloatArray]:
    """What each vote is set against, with a weight: the others' consensus or, on a tie, each of
    their votes. Leaving the ties out would leave out the hard items."""
    _, place, counts = np.unique(votes.item, return_inverse=True, return_counts=True)
    fellow = ranges(offsets_of(counts)[place], counts[place])
    own = np.repeat(np.arange(len(votes)), counts[place])
    own, fellow = own[fellow != own], fellow[fellow != own]
    # Each vote becomes an item, which has the other votes on that vote's item.
    others = replace(votes.where(fellow), items=votes.items.subset(votes.item), item=own)
    consensus = scoring.kind.consensus.vote(others, Rule(MAJORITY))
    settled, split = np.flatnonzero(~consensus.tied), consensus.tied[own]
    value = np.append(consensus.value[settled], len(consensus.values) + others.value[split])
    weights = np.append(np.ones(len(settled)), 1 / (counts[place] - 1)[own[split]])
    return (
        np.append(settled, own[split]),
        Outputs([*consensus.values, *votes.values], value),
        weights,
    )


def on_gray(
    scoring: VoteScoring, systems: Sequence[Outputs], rankings: Sequence[Predictions]
) -> Sequence[Estimate | None]:
    """`systems` have a row for each item. Where rows are queries, their `rankings` are used."""
    reference, facet = scoring.reference, scoring.kind.scoring
    if reference.version is None or not len(reference.gray):
        return [None] * len(systems)
    votes = reference.version.votes
    votes = votes.where(np.isin(votes.item, reference.gray))
    if not len(votes):
        return [Estimate(None, undefined="the gray items have no votes")] * len(systems)
    if rankings:
        return [_with_gray_documents(scoring, system, votes.trimmed()) for system in rankings]
    votes = votes.where(np.argsort(votes.item, kind="stable")).trimmed()
    wanted = Outputs(votes.values, votes.value)

    def score(said: Outputs) -> Estimate:
        if not said.answered[votes.item].any():
            return Estimate(None, undefined="the system has no predictions for gray items")
        comparison = scoring.compared(facet, votes.item, wanted, said.take(votes.item))
        per_item = by_item(comparison.statistics(scoring.measure), votes.item)
        return scoring.estimate(per_item, scoring.measure)

    return [score(said) for said in systems]


def _with_gray_documents(scoring: VoteScoring, system: Predictions, votes: Answers) -> Estimate:
    """A document has no score apart from its ranking, so the gray ones rejoin that."""
    reference, kind, plan = scoring.reference, scoring.kind, scoring.plan
    gold, voted = reference.rows.outputs, kind.consensus.vote(votes, Rule(MAJORITY))
    value = np.where(voted.value < 0, gold.value, len(gold.values) + voted.value)
    widened = replace(
        reference,
        rows=replace(reference.rows, outputs=Outputs([*gold.values, *voted.values], value)),
        scored=np.union1d(reference.scored, votes.item),
        gray=reference.gray[:0],
    )
    queries = gold_by_query(widened)
    said = joined(queries, system_by_query(system, widened, kind), kind).outputs
    wanted, said = queries.scored_part(queries.rows.outputs), queries.scored_part(said)
    comparison = kind.scoring.comparison(reference.task, wanted, said, plan.options)
    return comparison.estimates([scoring.measure], plan.intervals, plan.seed)[scoring.measure]
