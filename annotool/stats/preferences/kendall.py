"""Kendall's tau and W, for items whose candidates several annotators ranked.

Each function takes one row per answer, with items numbered from 0 without gaps.
"""

from dataclasses import replace

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.stats.agreement.coefficient import Parts, coefficient
from annotool.stats.fractions import ratio
from annotool.stats.grouping import (
    count_combinations,
    distinct_pairs,
    pairs_within,
    renumber,
    sums_by,
)
from annotool.stats.item_statistics import VALUE, ItemStatistics
from annotool.stats.preferences.pairs import RankingPairs, centred_ranks

_ALL_TIED = "no item has two rankings that tell the same candidates apart"


def kendall_tau(pairs: RankingPairs, item: IntArray, ranking: IntArray) -> ItemStatistics:
    """The mean of tau-b over every two rankings of one item, on the candidates that both have.

    Two rankings are left out where either ties all of those candidates.
    Source: Kendall (1945), The treatment of ties in ranking problems.

    >>> pairs = RankingPairs.of([{0: 0, 1: 1, 2: 2}, {0: 0, 1: 2, 2: 1}])
    >>> round(kendall_tau(pairs, np.array([0, 0]), np.array([0, 1])).value, 4)
    0.3333
    """
    owner, value, count = count_combinations(item, ranking)
    one, other = pairs_within(owner)
    equal = np.flatnonzero(count > 1)
    times = np.append(count[one] * count[other], count[equal] * (count[equal] - 1) / 2)
    one, other = np.append(one, equal), np.append(other, equal)
    first, second, place = distinct_pairs(value[one], value[other])
    tau = pairs.overlap(first, second).kendall_tau()[place]
    return _mean(owner[one], tau, times, item, lowest=-1)


def kendall_w(pairs: RankingPairs, item: IntArray, ranking: IntArray) -> ItemStatistics:
    """The mean over items of W, corrected for ties, on the candidates that all their rankings have.

    With r the mid-ranks less their mean and m rankings, W = sum of (sum of r over rankings)² over
    candidates, divided by m times the sum of all r². Items where everyone tied all are left out.
    Source: Kendall and Babington Smith (1939), The problem of m rankings.

    >>> pairs = RankingPairs.of([{0: 0, 1: 1, 2: 2}, {0: 0, 1: 2, 2: 1}])
    >>> kendall_w(pairs, np.array([0, 0]), np.array([0, 1])).value
    0.75
    """
    team = np.bincount(item)
    found = pairs.within(ranking)
    unit = renumber(pairs.key(item[found.owner], found))[1]
    size = team[item[found.owner]]
    by_all = np.flatnonzero((np.bincount(unit)[unit] == size) & (size > 1))
    answer, candidate, rank = centred_ranks(found.where(by_all))
    owner, _, place = distinct_pairs(item[answer], candidate)
    between = sums_by(owner, sums_by(place, rank) ** 2, len(team))
    w = ratio(between, team * sums_by(item[answer], rank**2, len(team)))
    return _mean(np.arange(len(team)), w, np.ones(len(team)), item, lowest=0)


def _mean(
    owner: IntArray, values: FloatArray, times: FloatArray, item: IntArray, lowest: float
) -> ItemStatistics:
    """The mean of the defined values, each of which counts `times` and belongs to an item."""
    team, times = np.bincount(item), np.where(np.isnan(values), 0, times)
    sums = [sums_by(owner, part, len(team)) for part in (np.nan_to_num(values) * times, times)]
    size = times.sum() / max(1, np.count_nonzero(sums[1]))
    unseen = size * np.array([[1, 1], [lowest, 1]])

    def finish(totals: FloatArray) -> Parts:
        return {VALUE: totals[:, 0] / totals[:, 1]}

    rows, repeats = np.vstack([np.column_stack(sums), unseen]), np.append(team.clip(max=1), [0, 0])
    found = coefficient(
        rows, repeats, finish, int(np.count_nonzero(sums[1])), undefined=_ALL_TIED, unseen_items=1
    )
    empty = _ALL_TIED if (team > 1).any() else found.empty
    return replace(found, bounds=(lowest, 1), empty=empty)
