"""Counting votes, in memory that grows with the votes and not with the choices."""

from typing import NamedTuple

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.gold import NO_VALUE

# Probabilities are worked out in single precision.
EQUAL_WITHIN = 1e-5


class Tally(NamedTuple):
    """One row for each choice that an item received, by item and then by choice."""

    item: IntArray
    choice: IntArray
    votes: IntArray


class Winners(NamedTuple):
    """One row an item. Without votes, the choice is NO_VALUE and the share NaN."""

    choice: IntArray
    share: FloatArray
    tied: BoolArray


def sums(group: IntArray, amounts: FloatArray | BoolArray, size: int = 0) -> FloatArray:
    """Of the amounts in each group."""
    return np.bincount(group, amounts, size).astype(float, copy=False)


def tally(item: IntArray, choice: IntArray) -> Tally:
    width = int(choice.max(initial=0)) + 1
    keys, count = np.unique(item.astype(np.int64) * width + choice, return_counts=True)
    return Tally(keys // width, keys % width, count)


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
    counted = tally(item, choice)
    share = counted.votes / np.bincount(item)[counted.item]
    return best_of(counted.item, counted.choice, share, item_count)


def vote_entropy(item: IntArray, choice: IntArray, item_count: int) -> FloatArray:
    """Of each item's votes, in bits."""
    counted = tally(item, choice)
    share = counted.votes / np.bincount(item)[counted.item]
    return sums(counted.item, -share * np.log2(share), item_count)
