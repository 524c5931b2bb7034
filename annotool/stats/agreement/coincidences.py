"""Coincidences: each answer beside the other answers to its item. Items keep their identity."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.stats.agreement.ratings import Ratings
from annotool.stats.fractions import ratio, share
from annotool.stats.grouping import distinct_pairs, pairs_by_gap, pairs_within


class ValuePairs(NamedTuple):
    """How many `pairs` of annotators gave these two values to an item."""

    item: IntArray
    first: IntArray
    second: IntArray
    pairs: IntArray


class Coincidences:
    """The values that were given to the same item."""

    def __init__(self, ratings: Ratings) -> None:
        self._ratings = ratings
        self._item, self._value, self._cell = distinct_pairs(ratings.item, ratings.value)
        self._count = np.bincount(self._cell)

    @cached_property
    def others(self) -> IntArray:
        """For each answer, how many more its item has."""
        return np.bincount(self._ratings.item)[self._ratings.item] - 1

    def closeness(
        self, between: Callable[[IntArray, IntArray], FloatArray], sizes: FloatArray
    ) -> tuple[FloatArray, FloatArray]:
        """Each answer's credit against its item's others, and the most that it could be.

        Two values weigh the mean of their `sizes`, so that sums of these give a pooled F-measure.
        Equal values earn full credit. Both numbers are 0 for an item's only answer.
        """
        size = sizes[self._value]
        credit = (self._count - 1) * size
        for first, second in pairs_by_gap(self._item):
            earned = between(self._value[first], self._value[second])
            earned = earned * (size[first] + size[second]) / 2
            credit[first] += earned * self._count[second]
            credit[second] += earned * self._count[first]
        own, item = size[self._cell], self._ratings.item
        possible = (own * self.others + np.bincount(item, own)[item] - own) / 2
        return share(credit[self._cell], self.others), share(possible, self.others)

    def pairs(self) -> ValuePairs:
        """Every two answers to an item, in no particular order of the two annotators."""
        first, second = pairs_within(self._item)
        alike = np.flatnonzero(self._count > 1).astype(np.int32)
        pairs = self._count[first] * self._count[second]
        pairs = np.append(pairs, self._count[alike] * (self._count[alike] - 1) // 2)
        first, second = np.append(first, alike), np.append(second, alike)
        return ValuePairs(self._item[first], self._value[first], self._value[second], pairs)

    def ordered_pairs(self) -> ValuePairs:
        """One for every two answers, with the earlier annotator's first."""
        order = np.lexsort((self._ratings.annotator, self._ratings.item))
        item, value = self._ratings.item[order], self._ratings.value[order]
        first, second = pairs_within(item)
        return ValuePairs(item[first], value[first], value[second], np.ones(len(first), int))


def rating_bias(ratings: Ratings, points: FloatArray) -> FloatArray:
    """How far each rating lies above the mean of its item's others; NaN where there is none.

    >>> rating_bias(Ratings.of([[2, 0, 1]]), np.arange(3.0)).tolist()
    [1.5, -1.5, 0.0]
    """
    own = points[ratings.value]
    others = np.bincount(ratings.item)[ratings.item] - 1
    return own - ratio(np.bincount(ratings.item, own)[ratings.item] - own, others)


def label_bias(
    ratings: Ratings, value: IntArray, label: IntArray, labels: int
) -> tuple[IntArray, FloatArray]:
    """For each annotator, the label whose rate differs most from the others'.

    `value` and `label` list the labels that each value holds. A rate is uses per item. Of
    two equal differences, the label that is overused wins. Also returns, for each answer, its use
    of its annotator's label less the others' mean use, or NaN where there are no others.

    >>> both = np.arange(2)
    >>> label, excess = label_bias(Ratings.of([[0, 1], [0, 0]]), both, both, 2)
    >>> label.tolist(), excess.tolist()
    ([0, 1], [1.0, 1.0, 0.0, 0.0])
    """
    from scipy.sparse import csr_array

    item, annotator, team = ratings.item, ratings.annotator, ratings.annotators
    answers = np.bincount(item)
    others = answers[item] - 1
    holds = csr_array((np.ones(len(value)), (value, label)), (ratings.values, labels))

    def summed(row: IntArray, rows: int, amounts: FloatArray) -> csr_array:
        return csr_array((amounts, (row, ratings.value)), (rows, ratings.values)) @ holds

    # Own uses less the others' mean is (answers x own uses - everyone's uses) / others.
    own = summed(annotator, team, share(others + 1, others))
    by_item = summed(item, len(answers), np.ones(len(item)))
    excess = own - csr_array((share(1, others), (annotator, item)), (team, len(answers))) @ by_item
    over, under = (extreme(axis=1).toarray().ravel() for extreme in (excess.max, excess.min))
    overuses = over + under > -1e-9
    chosen = np.where(overuses, excess.argmax(axis=1).ravel(), excess.argmin(axis=1).ravel())
    if not len(item):
        return chosen, np.empty(0)
    uses = holds[ratings.value, chosen[annotator]]
    return chosen, uses - ratio(by_item[item, chosen[annotator]] - uses, others)
