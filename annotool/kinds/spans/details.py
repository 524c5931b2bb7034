"""Voting on the attributes and relations of spans that are already chosen."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from annotool.model.values import AttributeValue, Relation, Span, Spans, joined_spans


class DetailVote(NamedTuple):
    """The vote on one attribute of a span, or on one relation.

    The voters are those who marked the span, or both ends of the relation: the others were never
    asked. `outcome` is the bare span with only that detail, or None if having none leads.
    """

    span: Span
    outcome: Span | None
    # Of the voters, the share that is behind the outcome.
    share: float
    # No option has more than half of the voters.
    tied: bool


def detail_votes(spans: Iterable[Span], answers: Sequence[Spans]) -> list[DetailVote]:
    """A vote on each attribute and relation that any of the `answers` gives the chosen `spans`."""
    chosen = {span.bare for span in spans}
    markers: defaultdict[Span, set[int]] = defaultdict(set)
    attributes: defaultdict[tuple[Span, str], Counter[AttributeValue]] = defaultdict(Counter)
    relations: Counter[tuple[Span, Relation]] = Counter()
    for voter, answer in enumerate(answers):
        for span in answer:
            if (bare := span.bare) in chosen:
                markers[bare].add(voter)
                for name, value in span.attributes:
                    attributes[bare, name][value] += 1
                relations.update((bare, r) for r in span.relations if r.target in chosen)
    votes = []
    for (span, name), values in attributes.items():
        [(value, count)] = values.most_common(1)
        voters = len(markers[span])
        outcome = span._replace(attributes={name: value})
        votes.append(_vote(span, outcome, count, voters - values.total(), voters))
    for (span, relation), count in relations.items():
        voters = len(markers[span] & markers[relation.target])
        outcome = span._replace(relations=[relation])
        votes.append(_vote(span, outcome, count, voters - count, voters))
    return votes


def _vote(span: Span, outcome: Span, backers: int, abstainers: int, voters: int) -> DetailVote:
    leaders = max(backers, abstainers)
    kept = 2 * backers > voters
    return DetailVote(span, outcome if kept else None, leaders / voters, 2 * leaders <= voters)


def with_voted_details(spans: Iterable[Span], answers: Sequence[Spans]) -> Spans:
    """The `spans`, with each attribute and relation that more than half of its voters gave.

    >>> plain = Span(0, 5, "Sign")
    >>> negated = plain._replace(attributes={"negated": True})
    >>> with_voted_details([plain], [(negated,), (negated,), (plain,), ()]) == (negated,)
    True
    """
    bare = [span.bare for span in spans]
    votes = detail_votes(bare, answers)
    return joined_spans([*bare, *(vote.outcome for vote in votes if vote.outcome)])
