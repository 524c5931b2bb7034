"""Summing weights over items in the order of their scores."""

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray
from annotool.stats.grouping import sums_by


class Ranks:
    """Each item's `rank` among the `count` distinct values, from 0 for the lowest."""

    def __init__(self, values: FloatArray) -> None:
        order = np.argsort(values)
        ordered = values[order]
        self.rank = np.zeros(len(values), np.intp)
        self.rank[order[1:]] = np.cumsum(ordered[1:] != ordered[:-1])
        self.count = int(self.rank.max(initial=-1)) + 1

    def at(self, weights: FloatArray | BoolArray) -> FloatArray:
        """The weight at each rank."""
        return sums_by(self.rank, weights, self.count)

    def from_top(self, weights: FloatArray | BoolArray) -> FloatArray:
        """The weight at each rank or above it."""
        return np.cumsum(self.at(weights)[::-1])[::-1]

    def above(self, weights: FloatArray | BoolArray) -> FloatArray:
        """For each item, the weight of those above it and half of those tied with it.

        >>> Ranks(np.array([1.0, 2.0, 2.0])).above(np.ones(3)).tolist()
        [2.5, 1.0, 1.0]
        """
        return (self.from_top(weights) - self.at(weights) / 2)[self.rank]
