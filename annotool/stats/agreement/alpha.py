"""Krippendorff's alpha."""

from dataclasses import replace
from functools import cache

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.stats.agreement.coefficient import MAX_RESAMPLED_COLUMNS, Parts, disagreement_ratio
from annotool.stats.agreement.distances import NOMINAL, Distance
from annotool.stats.agreement.ratings import Counts, Ratings
from annotool.stats.grouping import distinct_pairs, pairs_within, renumber
from annotool.stats.item_statistics import ItemStatistics
from annotool.stats.matrices import Matrix, beside, tabulate


def alpha(ratings: Ratings, distance: Distance = NOMINAL) -> ItemStatistics:
    """1 - Do / De, over the N answers to items that have at least two.

    Do is the mean distance from an answer to the others of its item, and De the mean distance
    between any two of the N. Undefined where no item has two answers, or all N are the same.
    Source: Krippendorff (2011), Computing Krippendorff's alpha-reliability.

    >>> round(alpha(Ratings.of([[0, 0], [0, 1], [1, 1], [1, 1]])).value, 4)
    0.5333
    """
    counts = ratings.counts
    if counts.values > MAX_RESAMPLED_COLUMNS:
        # A small part of a large study of texts uses few of them.
        values, column = renumber(counts.value)
        pairable = _pairable(replace(counts, value=column, values=len(values)))
    else:
        values, pairable = np.arange(counts.values), _pairable(counts)
    chance = cache(lambda: distance.chance(values, _uses(counts.repeats, pairable)))

    def finish(totals: FloatArray) -> Parts:
        answers = totals[:, 1:].sum(axis=1)
        expected = chance()(totals[:, 1:] / answers[:, np.newaxis])
        return disagreement_ratio(totals[:, 0] / answers, expected * answers / (answers - 1))

    disagreement = distance.within(counts) / np.maximum(counts.answers - 1, 1)
    summed = counts.summed(beside(disagreement, pairable), finish)
    return replace(summed, columns=np.append(-1, values))


def ordinal_alpha(ratings: Ratings) -> ItemStatistics:
    """Alpha where the distance is the squared difference of mid-ranks. Codes are in order.

    The ranks depend on how often each value is used, so every resample ranks anew.
    Undefined as `alpha` is.
    Source: Krippendorff (2011), Computing Krippendorff's alpha-reliability.

    >>> round(ordinal_alpha(Ratings.of([[0, 1], [1, 1], [2, 2], [0, 0], [2, 1]])).value, 4)
    0.7
    """
    counts, values = ratings.counts, ratings.values
    first, second = pairs_within(counts.item)
    item = counts.item[first]
    amount = counts.count[first] * counts.count[second] / (counts.answers[item] - 1)
    lower, upper, cell = distinct_pairs(counts.value[first], counts.value[second])

    def finish(totals: FloatArray) -> Parts:
        uses, together = totals[:, :values], totals[:, values:]
        answers = uses.sum(axis=1)
        ranks = uses.cumsum(axis=1) - uses / 2 - answers[:, np.newaxis] / 2
        observed = 2 * (together * (ranks[:, lower] - ranks[:, upper]) ** 2).sum(axis=1) / answers
        return disagreement_ratio(observed, 2 * (uses * ranks**2).sum(axis=1) / (answers - 1))

    met = tabulate(item, cell, amount, (len(counts.repeats), len(lower)))
    columns = np.append(np.arange(values), (lower.astype(np.int64) + 1) * values + upper)
    return replace(counts.summed(beside(_pairable(counts), met), finish), columns=columns)


def _uses(repeats: IntArray, pairable: Matrix) -> IntArray:
    return (repeats.astype(float) @ pairable).astype(int)


def _pairable(counts: Counts) -> Matrix:
    return counts.table(counts.count * (counts.answers > 1)[counts.item])
