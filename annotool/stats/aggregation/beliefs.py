"""What a model believes of each item, and what one more answer would add to that.

The gain of an answer is the squared error that it is expected to remove. Unlike the expected gain
in accuracy, it is not zero where it takes two more answers to change an item's value.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.stats.aggregation.voting import Ballots, accuracies
from annotool.stats.grouping import sums_by

# How far, in log odds, the weight of the next answer may be from that of an average one.
_WEIGHT_SPREAD = 0.5
# Real answers overturn a label this much more often than the model expects.
_OVERCONFIDENCE = 1.3
# The weight, in ratings, of the belief that an item's ratings scatter as much as any other's.
_USUAL_RATINGS = 3.0
_TINY = 1e-12


@dataclass(frozen=True)
class ClassBelief:
    """The probability of each class, and the votes that it rests on."""

    ballots: Ballots
    # Vote `v` is for the class `classes[value[v]]`.
    value: IntArray
    classes: IntArray
    # Classes by items.
    probabilities: FloatArray
    # The classes in their order, where they have one. A miss then costs more the further it is.
    order: IntArray | None = None

    def reliability(self) -> FloatArray:
        """Each annotator's estimated accuracy."""
        return self._accuracies[0]

    def gain(self) -> FloatArray:
        """For each item, the expected fall of its Brier score, or ranked probability score.

        An answer for class l, which has the chance m, moves the probabilities p by
        (right - wrong) p[l] (e[l] - p) / m, where e[l] is certainty of l.
        """
        p = self.probabilities if self.order is None else self.probabilities[self.order]
        if len(p) == 1:
            return np.zeros(p.shape[1])
        right = self._accuracies[1]
        wrong = (1 - right) / (len(p) - 1)
        if self.order is None:
            distance = 1 - 2 * p + (p**2).sum(axis=0)
        else:
            below = p.cumsum(axis=0)
            distance = (below**2).sum(axis=0) + (1 - 2 * below)[::-1].cumsum(axis=0)[::-1]
        chance = wrong + (right - wrong) * p
        gain: FloatArray = (right - wrong) ** 2 * (p**2 / chance * distance).sum(axis=0)
        return gain

    def change(self, items: IntArray) -> FloatArray:
        """For each of these items, the chance that one more answer changes its likeliest class."""
        from scipy.special import expit

        p, confusion = self.probabilities[:, items] + _TINY, self._confusion()
        top = p.argmax(axis=0)
        lead = np.log(p.max(axis=0) / p) / self.ballots.independence[items]
        weight = np.log(np.diag(confusion)[:, None] / confusion.T)[:, top]
        overturns = expit((weight - lead) / _WEIGHT_SPREAD) * (np.arange(len(p))[:, None] != top)
        chance: FloatArray = (confusion.T @ p * overturns).sum(axis=0)
        return np.minimum(_OVERCONFIDENCE * chance, 1)

    def _confusion(self) -> FloatArray:
        """The crowd's, with the true classes in rows."""
        count, choice = len(self.probabilities), self.classes[self.value]
        counts = [np.bincount(choice, p[self.ballots.item], count) for p in self.probabilities]
        smoothed: FloatArray = np.stack(counts) + 1 / count + np.eye(count)
        return smoothed / smoothed.sum(axis=1, keepdims=True)

    @cached_property
    def _accuracies(self) -> tuple[FloatArray, float]:
        item, annotator = self.ballots.item, self.ballots.annotator
        right = self.probabilities[self.classes[self.value], item]
        checked = self.ballots.votes[item] > 1
        own, _ = accuracies(sums_by(annotator, right * checked), sums_by(annotator, checked))
        # The items with several votes may be the hardest, so the crowd's accuracy takes in all.
        return own, accuracies(right, np.ones(len(right)))[1]


@dataclass(frozen=True)
class NumberBelief:
    """An estimate of each item's number with its standard error, and the ratings behind it."""

    ballots: Ballots
    rating: FloatArray
    estimate: FloatArray
    error: FloatArray
    # An estimate that moves by more than half of this has changed.
    tolerance: float

    def reliability(self) -> FloatArray:
        """One over each annotator's estimated variance."""
        annotator, (squares, freedom) = self.ballots.annotator, self._residuals
        total = sums_by(annotator, squares) + _USUAL_RATINGS * self._variance
        return (sums_by(annotator, freedom) + _USUAL_RATINGS) / total

    def gain(self) -> FloatArray:
        """For each item, the expected fall in the variance of its estimate."""
        item, (squares, freedom) = self.ballots.item, self._residuals
        count = self.ballots.item_count
        scatter = sums_by(item, squares, count) / self._variance + _USUAL_RATINGS
        scatter /= sums_by(item, freedom, count) + _USUAL_RATINGS
        return np.nan_to_num(scatter * self.error**2 / (self.ballots.votes + 1))

    def change(self, items: IntArray) -> FloatArray:
        """For each of these items, the chance that one more rating changes its estimate."""
        from scipy.special import erfc

        chance: FloatArray = erfc(self.tolerance / 2 / np.sqrt(2 * self.gain()[items] + _TINY))
        return chance

    @cached_property
    def _residuals(self) -> tuple[FloatArray, FloatArray]:
        """Each rating's squared distance from the estimate, and its share of the freedom."""
        item = self.ballots.item
        freedom = 1 - 1 / self.ballots.votes[item]
        return (self.rating - self.estimate[item]) ** 2 * (freedom > 0), freedom

    @cached_property
    def _variance(self) -> float:
        squares, freedom = self._residuals
        return float((squares.sum() + (self.rating.var() or 1)) / (freedom.sum() + 1))


Belief = ClassBelief | NumberBelief
