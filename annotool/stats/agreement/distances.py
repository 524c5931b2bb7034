"""How far apart two values are, for the coefficients that weigh disagreements."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.stats.agreement.grouping import pairs_in_batches, tabulate
from annotool.stats.agreement.ratings import Counts
from annotool.stats.resampling import Statistics


class Distance(ABC):
    """Symmetric, and 0 from a value to itself. Values are codes."""

    @abstractmethod
    def between(self, first: IntArray, second: IntArray) -> FloatArray:
        """Element by element, with numpy's broadcasting."""

    @abstractmethod
    def expected(self, shares: FloatArray) -> FloatArray:
        """For each row of shares, the mean distance of two independent draws from it."""

    def within(self, counts: Counts) -> FloatArray:
        """For each item, the sum over all ordered pairs of its answers."""
        sums = np.zeros(len(counts.item))
        for first, second in pairs_in_batches(counts.item):
            pairs = 2 * counts.count[first] * counts.count[second]
            sums[first] += pairs * self.between(counts.value[first], counts.value[second])
        return np.bincount(counts.item, sums, len(counts.weights))


class Nominal(Distance):
    """1 where the values differ."""

    def between(self, first: IntArray, second: IntArray) -> FloatArray:
        return (first != second).astype(float)

    def expected(self, shares: FloatArray) -> FloatArray:
        return 1 - (shares**2).sum(axis=1)


NOMINAL = Nominal()


class Interval(Distance):
    """The squared difference of the values' points."""

    def __init__(self, points: FloatArray) -> None:
        self._points = points

    def between(self, first: IntArray, second: IntArray) -> FloatArray:
        return (self._points[first] - self._points[second]) ** 2

    def expected(self, shares: FloatArray) -> FloatArray:
        # Measured from a value in use, a lone value has a variance of exactly 0.
        offsets = self._points - self._points[shares.argmax(axis=1), np.newaxis]
        return 2 * ((shares * offsets**2).sum(axis=1) - (shares * offsets).sum(axis=1) ** 2)


class Tabled(Distance):
    """A distance with no shortcut to its mean, which takes a table of all pairs of values.

    Where that is more than `most_pairs`, so many are drawn at random, by the values' `frequency`.
    """

    def __init__(self, frequency: IntArray, seed: int, most_pairs: int = 2_000_000) -> None:
        self._frequency = frequency
        self._seed = seed
        self._most_pairs = most_pairs
        self.sampled = len(frequency) ** 2 > 2 * most_pairs

    def expected(self, shares: FloatArray) -> FloatArray:
        if not self.sampled:
            used = np.flatnonzero(shares.any(axis=0))
            return Given(self.table[np.ix_(used, used)]).expected(shares[:, used])
        distances, drawn = (((shares @ table) * shares).sum(axis=1) for table in self._sample)
        return distances / drawn * NOMINAL.expected(shares)

    @cached_property
    def table(self) -> FloatArray:
        codes = np.arange(len(self._frequency))
        return self.between(codes[:, np.newaxis], codes)

    @cached_property
    def _sample(self) -> tuple[Statistics, Statistics]:
        """Distances of random pairs of unequal values, and ones, each over its chance."""
        answers = np.arange(len(self._frequency), dtype=np.int32).repeat(self._frequency)
        drawn = np.random.default_rng(self._seed).choice(answers, (2, self._most_pairs // 4))
        first, second = drawn[:, drawn[0] != drawn[1]]
        weight = 1 / (self._frequency[first] * self._frequency[second])
        shape = (len(self._frequency),) * 2
        distances = tabulate(first, second, weight * self.between(first, second), shape)
        return distances, tabulate(first, second, weight, shape)


class Ratio(Tabled):
    """The squared ratio of the points' difference to their sum. No point is negative."""

    def __init__(self, points: FloatArray, frequency: IntArray, seed: int) -> None:
        super().__init__(frequency, seed)
        self._points = points

    def between(self, first: IntArray, second: IntArray) -> FloatArray:
        one, other = self._points[first], self._points[second]
        return ((one - other) / np.where(one == other, 1, one + other)) ** 2


class Given(Distance):
    """Distances from a square table."""

    def __init__(self, table: FloatArray) -> None:
        self.table = table

    def between(self, first: IntArray, second: IntArray) -> FloatArray:
        return self.table[first, second]

    def expected(self, shares: FloatArray) -> FloatArray:
        return ((shares @ self.table) * shares).sum(axis=1)

    def scaled(self) -> Given:
        """With 1 for the largest, so that 1 - distance is a weight of agreement."""
        return Given(self.table / (self.table.max(initial=0) or 1))
