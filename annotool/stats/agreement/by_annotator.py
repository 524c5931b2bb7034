"""A mean for each annotator, with its interval and its test."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.stats.fractions import ratio
from annotool.stats.grouping import distinct_pairs


@dataclass(frozen=True)
class AnnotatorMeans:
    """Each annotator's sum of `amount` over their sum of `weight`.

    There is one row per annotator and unit of sampling, which is an item or a group of items.

    >>> zero, unit = np.zeros(4, int), np.arange(4)
    >>> AnnotatorMeans.of(zero, unit, np.array([1.0, 1, 1, 0]), np.ones(4), team=1).value
    array([0.75])
    """

    annotator: IntArray
    amount: FloatArray
    weight: FloatArray
    team: int

    @classmethod
    def of(
        cls, annotator: IntArray, unit: IntArray, amount: FloatArray, weight: FloatArray, team: int
    ) -> "AnnotatorMeans":
        """From one row per answer. Those of weight 0 are left out."""
        kept = weight > 0
        _, who, row = distinct_pairs(unit[kept], annotator[kept])
        amounts, weights = (np.bincount(row, c[kept], len(who)) for c in (amount, weight))
        return cls(who, amounts.astype(float), weights.astype(float), team)

    @cached_property
    def units(self) -> IntArray:
        return np.bincount(self.annotator, minlength=self.team)

    @cached_property
    def value(self) -> FloatArray:
        """NaN for someone with no row."""
        return ratio(self._sum(self.amount), self._sum(self.weight))

    def interval(self) -> tuple[FloatArray, FloatArray]:
        """Student's 95% interval. NaN for someone with fewer than two units."""
        margin = self._quantile * np.sqrt(self._variance)
        return self.value - margin, self.value + margin

    def share_interval(self) -> tuple[FloatArray, FloatArray]:
        """For means from 0 to 1: Wilson's 95% interval, on as many trials as give this variance.

        Source: Kott and Carr (1997), "Developing an estimation strategy for a pesticide data
        program".
        """
        value = self.value.clip(0, 1)
        spread = value * (1 - value)
        trials = np.where(self._variance > 1e-12, ratio(spread, self._variance), self.units)
        pull = ratio(self._quantile**2, trials)
        middle, margin = value + pull / 2, np.sqrt(pull * spread + pull**2 / 4)
        low, high = (middle - margin) / (1 + pull), (middle + margin) / (1 + pull)
        return np.clip(low, 0, value), np.clip(high, value, 1)

    def p_values(self) -> FloatArray:
        """Two-sided, that the true mean is 0: the normal form of a test that flips units' signs."""
        from scipy.special import erfc

        z = ratio(np.abs(self._sum(self.amount)), np.sqrt(self._sum(self.amount**2)), 0.0)
        p: FloatArray = erfc(z / np.sqrt(2))
        return p

    @cached_property
    def _variance(self) -> FloatArray:
        residual = self.amount - self.value[self.annotator] * self.weight
        return ratio(
            self._sum(residual**2) * self.units, self._sum(self.weight) ** 2 * (self.units - 1)
        )

    @cached_property
    def _quantile(self) -> FloatArray:
        from scipy.special import stdtrit

        quantile: FloatArray = stdtrit(self.units - 1, 0.975)
        return quantile

    def _sum(self, column: FloatArray) -> FloatArray:
        return np.bincount(self.annotator, column, self.team).astype(float)
