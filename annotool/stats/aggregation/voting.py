"""Counting votes, in memory that grows with the votes and not with the choices."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray
from annotool.stats.grouping import count_combinations, sums_by

# Probabilities are worked out in single precision.
EQUAL_WITHIN = 1e-5

# The weight, in votes, of the belief that an annotator is as good as the rest.
AVERAGE_VOTES = 4.0
# The correlation assumed between the errors on one item, as what misleads one misleads others.
ERROR_CORRELATION = 0.2
# The share of an item's assumed truth that stays with its raw votes while a model learns. It
# keeps the fit from drifting toward a pattern that some annotators share and that is not the truth.
ANCHOR = 0.15
MAX_STEPS = 40
# The mean change of a probability at which a fit ends.
SETTLED = 1e-4


class Winners(NamedTuple):
    """One row per item. Without votes, the choice is MISSING and the share NaN."""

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
    return Winners(np.append(choice[leading], MISSING)[place], best, equals > 1)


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


@dataclass(frozen=True)
class Ballots:
    """Who voted on what, one row per vote. Items may have no votes."""

    item: IntArray
    annotator: IntArray
    item_count: int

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
