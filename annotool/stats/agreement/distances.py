"""How far apart two values are, for the coefficients that weigh disagreements."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.stats.agreement.ratings import Counts
from annotool.stats.grouping import pairs_by_gap
from annotool.stats.matrices import Matrix, tabulate

# For each row of the values' shares, the mean distance of two independent draws from it.
Chance = Callable[[FloatArray], FloatArray]


class Distance(ABC):
    """Symmetric, and 0 from a value to itself. Values are codes."""

    @abstractmethod
    def between(self, first: IntArray, second: IntArray) -> FloatArray:
        """Element by element, with numpy's broadcasting."""

    @abstractmethod
    def chance(self, values: IntArray, frequency: IntArray) -> Chance:
        """For shares of these `values`, which occur this often, or nearly so."""

    def between_answers(self, first: IntArray, second: IntArray) -> FloatArray:
        """`between` for answers to the same item."""
        return self.between(first, second)

    def within(self, counts: Counts) -> FloatArray:
        """For each item, the sum over all ordered pairs of its answers."""
        sums = np.zeros(len(counts.item))
        for first, second in pairs_by_gap(counts.item):
            pairs = 2 * counts.count[first] * counts.count[second]
            sums[first] += pairs * self.between_answers(counts.value[first], counts.value[second])
        return np.bincount(counts.item, sums, len(counts.repeats)).astype(float)


def differing(shares: FloatArray) -> FloatArray:
    """The chance that two draws differ."""
    return 1 - (shares**2).sum(axis=1)


def _mean_of(table: Matrix, shares: FloatArray) -> FloatArray:
    return ((shares @ table) * shares).sum(axis=1)


class Nominal(Distance):
    """1 where the values differ."""

    def between(self, first: IntArray, second: IntArray) -> FloatArray:
        return (first != second).astype(float)

    def chance(self, values: IntArray, frequency: IntArray) -> Chance:
        return differing


NOMINAL = Nominal()


class Interval(Distance):
    """The squared difference of the values' points."""

    def __init__(self, points: FloatArray) -> None:
        self._points = points

    def between(self, first: IntArray, second: IntArray) -> FloatArray:
        return (self._points[first] - self._points[second]) ** 2

    def chance(self, values: IntArray, frequency: IntArray) -> Chance:
        # Measured from a value in use, a lone value has a variance of exactly 0.
        points = self._points[values]
        offsets = points - points[frequency > 0][:1].sum()
        return lambda shares: 2 * (shares @ offsets**2 - (shares @ offsets) ** 2)


class Given(Distance):
    """Distances from a square table."""

    def __init__(self, table: FloatArray) -> None:
        self._table = table

    def between(self, first: IntArray, second: IntArray) -> FloatArray:
        return self._table[first, second]

    def chance(self, values: IntArray, frequency: IntArray) -> Chance:
        return partial(_mean_of, self._table[np.ix_(values, values)])

    def scaled(self) -> Given:
        """With 1 for the largest, so that 1 - distance is a weight of agreement."""
        return Given(self._table / (self._table.max(initial=0) or 1))


class Tabled(Distance):
    """A distance with no shortcut to its mean, which takes a table of every two values.

    Where that is more than `max_pairs`, pairs are drawn at random instead. `frequency` is that
    of the whole study. Its parts, of which many may be measured, get a tenth of the pairs.
    """

    def __init__(self, frequency: IntArray, seed: int, max_pairs: int = 2_000_000) -> None:
        self._frequency = frequency
        self._answers = frequency.sum()
        self._seed = seed
        self._max_pairs = max_pairs
        self.sampled = np.count_nonzero(frequency) ** 2 > 2 * max_pairs

    def table(self, codes: IntArray) -> FloatArray:
        return self.between(codes[:, np.newaxis], codes)

    def chance(self, values: IntArray, frequency: IntArray) -> Chance:
        used = np.flatnonzero(frequency)
        is_part = 2 * frequency.sum() < self._answers
        pairs = self._max_pairs // 10 if is_part else self._max_pairs
        if self.sampled and len(used) ** 2 > 2 * pairs:
            return self._sampled_chance(values, frequency, pairs // 8)
        if self.sampled:
            table = self.table(values[used])
        else:
            place = np.cumsum(self._frequency > 0)[values[used]] - 1
            table = self._whole_table[np.ix_(place, place)]
        return lambda shares: _mean_of(table, shares[:, used])

    @cached_property
    def _whole_table(self) -> FloatArray:
        return self.table(np.flatnonzero(self._frequency))

    def _sampled_chance(self, values: IntArray, frequency: IntArray, pairs: int) -> Chance:
        """The mean over random pairs of unequal values, each weighed against its odds."""
        answers = np.arange(len(frequency), dtype=np.int32).repeat(frequency)
        drawn = np.random.default_rng(self._seed).choice(answers, (2, pairs))
        first, second = drawn[:, drawn[0] != drawn[1]]
        weight, shape = 1 / (frequency[first] * frequency[second]), (len(frequency),) * 2
        apart = self.between(values[first], values[second])
        distances = tabulate(first, second, weight * apart, shape)
        weights = tabulate(first, second, weight, shape)
        return lambda s: _mean_of(distances, s) / _mean_of(weights, s) * differing(s)


class Ratio(Tabled):
    """The squared ratio of the points' difference to their sum. No point is negative."""

    def __init__(self, points: FloatArray, frequency: IntArray, seed: int) -> None:
        super().__init__(frequency, seed)
        self._points = points

    def between(self, first: IntArray, second: IntArray) -> FloatArray:
        one, other = self._points[first], self._points[second]
        return ((one - other) / np.where(one == other, 1, one + other)) ** 2
