"""Votes as the models of annotators take them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray, IntArray

# The weight, in votes, of the belief that an annotator is as good as the rest.
AVERAGE_VOTES = 4.0
# The correlation assumed between the errors on one item, as what misleads one misleads others.
ERROR_CORRELATION = 0.2
# The share of an item's assumed truth that stays with its raw votes while a model learns. It
# keeps the fit from drifting toward a pattern that some annotators share and that is not the truth.
ANCHOR = 0.15
MOST_STEPS = 40
# The mean change of a probability at which a fit ends.
SETTLED = 1e-4


@dataclass(frozen=True)
class Ballots:
    """Who voted on what, one row a vote. Items may have no votes."""

    item: IntArray
    annotator: IntArray
    item_count: int

    @cached_property
    def annotator_count(self) -> int:
        return int(self.annotator.max(initial=0)) + 1

    @cached_property
    def votes(self) -> IntArray:
        """How many each item has."""
        return np.bincount(self.item, minlength=self.item_count)

    @cached_property
    def independence(self) -> FloatArray:
        """What one of an item's votes is worth: one over the design effect of its votes."""
        return 1 / (1 + ERROR_CORRELATION * np.maximum(self.votes - 1, 0))

    def instructive(self, known: BoolArray) -> BoolArray:
        """The items that say something of their annotators. A lone vote only agrees with itself."""
        return (self.votes > 1) | (known & (self.votes > 0))


def accuracies(right: FloatArray, total: FloatArray) -> tuple[FloatArray, float]:
    """Each annotator's share of right votes, drawn toward the overall share, and that share."""
    # Before any evidence, three votes in four are taken to be right.
    overall = float(right.sum(dtype=float) + 3) / float(total.sum(dtype=float) + 4)
    return (right + AVERAGE_VOTES * overall) / (total + AVERAGE_VOTES), overall
