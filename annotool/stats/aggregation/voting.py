"""Counting votes, in memory that grows with the votes and not with the choices."""

from typing import NamedTuple

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.gold import NO_VALUE
from annotool.stats.grouping import count_combinations, sums_by

# Probabilities are worked out in single precision.
EQUAL_WITHIN = 1e-5


class Winners(NamedTuple):
    """One row an item. Without votes, the choice is NO_VALUE and the share NaN."""

    choice: IntArray
    share: FloatArray
    tied: BoolArray


def best_of(item: IntArray, choice: IntArray, share: FloatArray, item_count: int) -> Winners:
    """Each item's choice with the largest share. The rows are in order of item.

    Items take turns among equals, so that ties add to no label's count more than to another's.
    """
    best = np.full(item_count, np.nan)
    np.fmax.at(best, item, share)
    leading = np.flatnonzero(share >= best[item] - EQUAL_WITHIN)
    equals = np.bincount(item[leading], minlength=item_count)
    turn = np.cumsum(equals > 1) % np.maximum(equals, 1)
    place = np.where(equals > 0, np.cumsum(equals) - equals + turn, len(leading))
    return Winners(np.append(choice[leading], NO_VALUE)[place], best, equals > 1)


def plurality(item: IntArray, choice: IntArray, item_count: int) -> Winners:
    """
    >>> plurality(np.array([0, 0, 0, 1, 1]), np.array([4, 4, 2, 2, 4]), 2).tied
    array([False,  True])
    """
    return best_of(*_vote_shares(item, choice), item_count)


def vote_entropy(item: IntArray, choice: IntArray, item_count: int) -> FloatArray:
    """Of each item's votes, in bits."""
    voted, _, share = _vote_shares(item, choice)
    return sums_by(voted, -share * np.log2(share), item_count)


def _vote_shares(item: IntArray, choice: IntArray) -> tuple[IntArray, IntArray, FloatArray]:
    """A row for each choice that an item received: the item, the choice, and its share."""
    voted, chosen, votes = count_combinations(item, choice)
    return voted, chosen, votes / np.bincount(item)[voted]
