"""A system's score on the gray items, which have votes and no gold value."""

from dataclasses import replace

import numpy as np

from annotool.formats.evaluation.listing import Listing
from annotool.kinds.scoring import Outputs
from annotool.model.answers import Answers
from annotool.model.estimate import Estimate
from annotool.model.gold_rule import MAJORITY, Rule
from annotool.workflow.scoring.joining import joined
from annotool.workflow.scoring.votes import VoteScoring


def on_gray(scoring: VoteScoring, system: Listing) -> Estimate | None:
    standard = scoring.standard
    if standard.version is None or not len(standard.gray):
        return None
    votes = standard.version.votes
    votes = votes.where(np.isin(votes.item, standard.gray)).trimmed()
    if not len(votes):
        return Estimate(None, undefined="the gray items have no votes")
    if scoring.kind.scoring.by_query:
        return _with_gray_documents(scoring, system, votes)
    said = joined(standard, system, scoring.kind).outputs.take(votes.item)
    if not said.answered.any():
        return Estimate(None, undefined="the system has no predictions for gray items")
    wanted = Outputs(votes.values, votes.value)
    comparison = scoring.compared(scoring.kind.scoring, votes.item, wanted, said)
    return scoring.by_item(comparison, scoring.measure, votes.item)


def _with_gray_documents(scoring: VoteScoring, system: Listing, votes: Answers) -> Estimate:
    """A document has no score apart from its ranking, so the gray ones rejoin that."""
    from annotool.workflow.scoring.queries import gold_by_query, system_by_query

    standard, kind, plan = scoring.standard, scoring.kind, scoring.plan
    gold, voted = standard.listing.outputs, kind.consensus.vote(votes, Rule(MAJORITY))
    value = np.where(voted.value < 0, gold.value, len(gold.values) + voted.value)
    widened = replace(
        standard,
        listing=replace(standard.listing, outputs=Outputs([*gold.values, *voted.values], value)),
        scored=np.union1d(standard.scored, votes.item),
        gray=standard.gray[:0],
    )
    queries = gold_by_query(widened)
    said = joined(queries, system_by_query(system, widened, kind), kind).outputs
    wanted, said = queries.scored_part(queries.listing.outputs), queries.scored_part(said)
    comparison = kind.scoring.comparison(standard.task, wanted, said, plan.options)
    return comparison.estimates([scoring.measure], plan.intervals, plan.seed)[scoring.measure]
