"""Sums over the items that lie above or below each one, which measures of order are made of."""

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray
from annotool.stats.grouping import sums_by


class Ladder:
    """The distinct values of a column, lowest first, and each item's rung."""

    def __init__(self, values: FloatArray) -> None:
        self.levels, self.rung = np.unique(values, return_inverse=True)

    def at(self, weights: FloatArray | BoolArray) -> FloatArray:
        """The weight on each rung."""
        return sums_by(self.rung, weights, len(self.levels))

    def from_top(self, weights: FloatArray | BoolArray) -> FloatArray:
        """The weight on each rung or above it."""
        return np.cumsum(self.at(weights)[::-1])[::-1]

    def above(self, weights: FloatArray | BoolArray) -> FloatArray:
        """For each item, the weight of those above it and half of those level with it.

        >>> Ladder(np.array([1.0, 2.0, 2.0])).above(np.ones(3)).tolist()
        [2.5, 1.0, 1.0]
        """
        return (self.from_top(weights) - self.at(weights) / 2)[self.rung]
