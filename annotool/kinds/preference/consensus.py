"""The gold ranking is settled pair by pair, and is as well backed as its weakest pair."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np

from annotool.kinds.consensus import Consensus, Proposals
from annotool.model.answers import Answers, code_values
from annotool.model.arrays import MISSING, IntArray
from annotool.model.gold import Rule
from annotool.model.preferences import ranking_of, ranks_in
from annotool.model.progress import Progress, silent
from annotool.model.task import Task
from annotool.model.values import Value
from annotool.stats.aggregation.model_selection import likeliest
from annotool.stats.aggregation.voting import Ballots, Winners, plurality
from annotool.stats.grouping import distinct_pairs, renumber
from annotool.stats.preferences.pairs import Comparisons, RankingPairs, centred_ranks


def pairs_in(rankings: Sequence[Any]) -> RankingPairs:
    return RankingPairs.of(list(map(ranks_in, rankings)))


class PreferenceConsensus(Consensus):
    """An item is tied if a pair is, if nobody compared a pair, or if the pairs form a circle."""

    def agree(self, task: Task, rule: Rule, gold: Any, answer: Any) -> bool:
        """A ranking of some of the candidates backs a gold ranking that it does not contradict."""
        wanted, given = ranks_in(gold), ranks_in(answer)
        both = wanted.keys() & given.keys()
        orders = {ranking_of({n: ranks[n] for n in both}) for ranks in (wanted, given)}
        return len(both) > 1 and len(orders) == 1

    def vote(self, votes: Answers, rule: Rule) -> Proposals:
        units = _Units(votes, ())
        return units.proposals(plurality(units.unit, units.given.outcome, len(units.keys)))

    def weigh(
        self, votes: Answers, rule: Rule, known: Mapping[int, Value], progress: Progress = silent
    ) -> Proposals:
        units = _Units(votes, list(known.values()))
        taught = units.pairs.within(len(votes.values) + np.arange(len(known)))
        keys = units.pairs.key(np.array(list(known), int)[taught.owner], taught)
        _, unit, row = np.intersect1d(units.keys, keys, assume_unique=True, return_indices=True)
        outcomes, codes = renumber(np.append(units.given.outcome, taught.outcome[row]))
        choice, truth = codes[: len(units.unit)], np.full(len(units.keys), MISSING)
        truth[unit] = codes[len(units.unit) :]
        ballots = Ballots(units.unit, votes.annotator[units.given.owner], len(units.keys))
        winners = likeliest(ballots, choice, truth, progress)
        return units.proposals(winners._replace(choice=outcomes[winners.choice]))


class _Units:
    """The votes on each pair of candidates of each item."""

    def __init__(self, votes: Answers, more_values: Sequence[Value]) -> None:
        self._votes = votes
        self.pairs = pairs_in([*votes.values, *more_values])
        self.given = self.pairs.within(votes.value)
        self.keys, self.unit = renumber(self.pairs.key(votes.item[self.given.owner], self.given))

    def proposals(self, winners: Winners) -> Proposals:
        """Candidates are ranked by their wins less their losses among the pairs' winners."""
        count, width = len(self._votes.items), self.pairs.width
        item, first, second = np.unravel_index(self.keys, (max(count, 1), width, width))
        won = Comparisons(item, first, second, winners.choice)
        owner, candidate, score = centred_ranks(won)
        place = distinct_pairs(np.tile(item, 2), np.append(first, second))[2].reshape(2, -1)
        in_doubt = winners.tied | (np.sign(score[place[0]] - score[place[1]]) != won.sign)
        size = np.bincount(owner, minlength=count)
        is_whole = np.bincount(item, minlength=count) == size * (size - 1) // 2
        tied = ~is_whole | (np.bincount(item[in_doubt], minlength=count) > 0)
        confidence = np.full(count, np.nan)
        np.fmin.at(confidence, item, winners.share)
        return Proposals(*_rankings(size, candidate, -score), confidence, tied)


def _rankings(size: IntArray, candidate: IntArray, rank: Any) -> tuple[Sequence[Value], IntArray]:
    """The coded ranking of each item, which has the next `size` rows."""
    rows, ends = list(zip(candidate.tolist(), rank.tolist(), strict=True)), size.cumsum().tolist()
    each = (tuple(rows[end - n : end]) for end, n in zip(ends, size.tolist(), strict=True))
    spelled = cache(lambda ranks: ranking_of(dict(ranks)) or None)
    return code_values(map(spelled, each))
