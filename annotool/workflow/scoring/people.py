"""Scores against the annotators' votes: systems beside people, and on the gray items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from annotool.formats.predictions.base import Predictions
from annotool.kinds import Kind
from annotool.kinds.measures import Needs, needs
from annotool.kinds.scoring import Comparison, Outputs, ScoringInput
from annotool.model import eligibility
from annotool.model.answers import Answers, in_use
from annotool.model.arrays import FloatArray, IntArray
from annotool.model.columnar import concatenated
from annotool.model.estimate import Estimate
from annotool.model.gold import MAJORITY, Rule
from annotool.model.ragged import offsets_of, ranges
from annotool.stats.grouping import renumber
from annotool.stats.item_statistics import ItemDesign, ItemStatistics
from annotool.stats.significance import paired_test
from annotool.workflow.scoring.joining import gold_by_query, joined, system_by_query
from annotool.workflow.scoring.plan import Plan
from annotool.workflow.scoring.reference import Reference
from annotool.workflow.scoring.scorecard import AgainstPeople, People, corrected_p

# A whole crowd may have answered a control item, and each vote meets all the others.
_MAX_VOTES_PER_ITEM = 100

_NO_GRAY_PREDICTIONS = "the system has no predictions for gray items"


@dataclass(frozen=True)
class VoteScoring:
    """`reference` has a row for each of the gold's items, and its task the systems' labels too.

    `plan` has the settled options.
    """

    reference: Reference
    kind: Kind
    measure: str
    plan: Plan

    def compared(
        self, items: IntArray, wanted: Outputs, said: Sequence[Outputs], design: ItemDesign
    ) -> list[Comparison]:
        """Each row of the sides is about one of the `items`, which may repeat."""
        scoring, chosen = self.kind.scoring, self.reference.items.subset(items)
        sides = _trimmed(wanted), list(map(_trimmed, said))
        names = ["The system"] * len(said)
        task, options = self.reference.task, self.plan.options
        scoring_input = ScoringInput(task, options, chosen, *sides, names, design=design)
        return scoring.compare(scoring.prepare(scoring_input))

    def by_item(self, items: IntArray, shares: FloatArray) -> ItemDesign:
        """An item's rows share its weight, and are resampled together."""
        design, place = self.reference.design_of(items), renumber(items)[1]
        weights = shares / np.bincount(place, shares)[place] * design.relative_weights(len(items))
        return ItemDesign(weights, place if design.groups is None else design.groups)


def _per_item(comparison: Comparison, measure: str, items: IntArray) -> ItemStatistics:
    """The statistics under a design `by_item`, in which an item counts once and not per row."""
    design, count = comparison.design, len(np.unique(items))
    assert design.groups is not None
    weights = comparison.weights * count / len(items)
    return replace(comparison.by_row(measure).grouped(design.groups, weights), n=count)


def _trimmed(outputs: Outputs) -> Outputs:
    """Without the values that no row has."""
    if outputs.numeric or outputs.columnar:
        return outputs
    return Outputs(*in_use(outputs.values, outputs.value), outputs.scores)


def against_shares(scoring: VoteScoring, systems: Sequence[Outputs]) -> Sequence[Comparison]:
    """Each system on all the items with votes, for the measures that need no gold value."""
    reference, rows = scoring.reference, scoring.reference.with_votes
    said = [system.take(rows) for system in systems]
    wanted = reference.rows.outputs.take(rows)
    return scoring.compared(rows, wanted, said, reference.design_of(rows))


def beside_people(scoring: VoteScoring, systems: dict[str, Outputs]) -> People | None:
    """People and systems against the same targets: for each answer, what the other answers say.

    It takes independent answers, on gold and gray items alike. The gold items alone are those on
    which the answer that is left out agreed, and a tie-break exists only where it did not.
    """
    reference, version = scoring.reference, scoring.reference.version
    if version is None or scoring.kind.scoring.by_query:
        return None
    # A version of release 0.1 has only its votes, among which tie-breaks have to be recognised.
    recorded = version.independent
    votes = eligibility.independent(version.votes) if recorded is None else recorded
    votes, sampled = _overlapping(scoring, votes)
    if not len(votes):
        return None
    own, wanted, shares = _targets(scoring, votes)
    items = votes.item[own]
    sides = [Outputs(votes.values, votes.value[own]), *(s.take(items) for s in systems.values())]
    people, *others = scoring.compared(items, wanted, sides, scoring.by_item(items, shares))
    measure = people.headline[0] if needs(scoring.measure, Needs.SCORES) else scoring.measure
    human, gray = _per_item(people, measure, items), np.isin(items, reference.gray)

    def beside(name: str, said: Outputs, comparison: Comparison) -> AgainstPeople:
        if gray.any() and not said.answered[gray].any():
            unknown = Estimate(None, undefined=_NO_GRAY_PREDICTIONS)
            return AgainstPeople(name, unknown, unknown)
        statistics = _per_item(comparison, measure, items)
        score = scoring.plan.estimate(statistics, measure)
        return AgainstPeople(name, score, *_lead(statistics, human, measure, scoring.plan))

    rows = list(map(beside, systems, sides[1:], others))
    corrected = corrected_p([row.p for row in rows])
    rows = [replace(row, p_corrected=p) for row, p in zip(rows, corrected, strict=True)]
    return People(measure, scoring.plan.estimate(human, measure), len(votes), sampled, rows)


def _lead(
    system: ItemStatistics, people: ItemStatistics, measure: str, plan: Plan
) -> tuple[Estimate, float | None]:
    lead = system.values()[measure] - people.values()[measure]
    if not plan.intervals and np.isfinite(lead):
        return Estimate(lead), None
    return paired_test(system, people, measure, seed=plan.seed)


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
        Outputs(concatenated(consensus.values, votes.values), value),
        weights,
    )


def on_gray(
    scoring: VoteScoring, systems: Sequence[Outputs], rankings: Sequence[Predictions]
) -> Sequence[Estimate | None]:
    """`systems` have a row for each item. Where rows are queries, their `rankings` are used."""
    reference = scoring.reference
    if reference.version is None or not len(reference.gray) or needs(scoring.measure, Needs.VOTES):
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
            return Estimate(None, undefined=_NO_GRAY_PREDICTIONS)
        design = scoring.by_item(votes.item, np.ones(len(votes)))
        [comparison] = scoring.compared(votes.item, wanted, [said.take(votes.item)], design)
        statistics = _per_item(comparison, scoring.measure, votes.item)
        return scoring.plan.estimate(statistics, scoring.measure)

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
    queries = gold_by_query(widened, kind).grouped_by(plan.group)
    said = joined(queries, system_by_query(system, widened, kind), kind).outputs
    wanted, said = queries.scored_part(queries.rows.outputs), queries.scored_part(said)
    design = queries.design_of(queries.scored)
    comparison = kind.scoring.comparison(reference.task, wanted, said, plan.options, design)
    return plan.estimate(comparison.statistics(scoring.measure), scoring.measure)
