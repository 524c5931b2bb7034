"""One label an item: the label with most votes, or with the best evidence."""

from annotool.kinds.consensus import Proposals
from annotool.model.answers import Answers
from annotool.model.gold_rule import Rule
from annotool.stats.aggregation.tally import plurality


class CategoryConsensus:
    def vote(self, votes: Answers, rule: Rule) -> Proposals:
        return Proposals(votes.values, *plurality(votes.item, votes.value, len(votes.items)))
