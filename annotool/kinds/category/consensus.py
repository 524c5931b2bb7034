"""One label an item: the label with most votes, or with the best evidence."""

from collections.abc import Mapping

from annotool.kinds.consensus import Consensus, Proposals, ballots_of, with_known
from annotool.model.answers import Answers
from annotool.model.gold import Rule
from annotool.model.progress import Progress, silent
from annotool.model.values import Value
from annotool.stats.aggregation.model_selection import likeliest
from annotool.stats.aggregation.voting import plurality


class CategoryConsensus(Consensus):
    def vote(self, votes: Answers, rule: Rule) -> Proposals:
        return Proposals(votes.values, *plurality(votes.item, votes.value, len(votes.items)))

    def weigh(
        self, votes: Answers, rule: Rule, known: Mapping[int, Value], progress: Progress = silent
    ) -> Proposals:
        labels, choice, known_choice = with_known(votes, known)
        return Proposals(labels, *likeliest(ballots_of(votes), choice, known_choice, progress))
