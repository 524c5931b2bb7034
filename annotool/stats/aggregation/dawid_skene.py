"""The probability of each class, from votes by annotators of unknown quality.

Two models of an annotator are averaged, as neither wins on all real data:

- Their own confusion matrix (Dawid and Skene 1979). It is drawn toward the crowd's matrix, made
  sharper or duller to fit their skill, so a few votes give one number and many give the detail.
- One accuracy, with mistakes that fall as the crowd's do. It cannot learn a bias, and so cannot
  mistake a habit that several annotators share for the truth.

Expectation maximisation fits the first, and the second is read off the same expected counts.

Every vote is counted, because the items with several votes may have been chosen by their first
one. A lone vote cannot correct the model, though. So its item's truth comes from a simpler model,
with no confusions, and the more votes are alone, the more that model decides.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray
from annotool.model.progress import Progress, silent
from annotool.stats.aggregation.voting import (
    ANCHOR,
    AVERAGE_VOTES,
    MAX_STEPS,
    SETTLED,
    Ballots,
    accuracies,
)
from annotool.stats.grouping import renumber, sums_by

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# The weight, in votes, of the crowd's matrix in each row of an annotator's own. With many
# classes it is half a vote a cell, as in Jeffreys' prior.
_CROWD_VOTES = 3.0
# The weight, in items, of the belief that the classes are equally common.
_EVEN_ITEMS = 40.0
# The first model's share of the evidence.
_OWN_SHARE = 0.6
_SKILL_STEPS = 4
# A lone vote is trusted at least this far along the way from chance to certainty. The items with
# several votes may be the hardest ones, on which an annotator does no better than chance.
_MIN_LONE_TRUST = 0.3
# Votes whose entropy falls short of the most by this share show that the classes are uneven.
_CLEAR_SKEW = 0.1
# From this share of items with a lone vote on, only such votes let the classes' sizes teach.
_MANY_LONE = 0.25


def class_probabilities(
    ballots: Ballots, choice: IntArray, known: IntArray, classes: int, progress: Progress = silent
) -> FloatArray:
    """Classes by items. `known` holds each item's true class or MISSING, and only teaches.

    >>> ballots = Ballots(np.repeat([0, 1, 2], 3), np.tile([0, 1, 2], 3), 3)
    >>> choice = np.array([0, 0, 0, 1, 1, 0, 1, 1, 1])
    >>> class_probabilities(ballots, choice, np.full(3, MISSING), 2).argmax(axis=0).tolist()
    [0, 1, 1]
    """
    if classes == 1:
        return np.ones((1, ballots.item_count))
    marks = _Marks.of(ballots, choice, classes)
    raw = marks.evidence(np.eye(classes, dtype=np.float32)[:, marks.choice])
    raw /= np.maximum(ballots.votes, 1)
    taught = np.flatnonzero(known != MISSING)
    lone = ~ballots.instructive(known != MISSING)[ballots.item]
    lone_share = np.count_nonzero(lone) / np.count_nonzero(ballots.votes)
    belief, trust_in_sizes = raw, _trust_in_sizes(raw, ballots.item[lone], lone_share)
    for step in range(MAX_STEPS):
        progress("Weighing the annotators", step, MAX_STEPS)
        truth = (1 - ANCHOR) * belief + ANCHOR * raw
        truth[:, taught] = np.arange(classes)[:, None] == known[taught]
        if lone.any():
            truth[:, ballots.item[lone]] = _lone_truth(ballots, choice, lone, truth)
        prior = np.log(_class_sizes(truth))
        annotators = _Annotators(marks, marks.counts(truth))
        scores = marks.evidence(annotators.own()) + trust_in_sizes * prior
        before, belief = belief, _normalised(scores)
        belief *= ballots.votes > 0
        if np.abs(belief - before).sum() < SETTLED * np.count_nonzero(ballots.votes):
            break
    blend = _OWN_SHARE * annotators.own() + (1 - _OWN_SHARE) * annotators.plain()
    # Both models know which classes get confused only as far as nearly all votes can be checked.
    learnt = 1 - lone_share
    blend = learnt * blend + (1 - learnt) * annotators.even()
    return _normalised(marks.evidence(blend) * ballots.independence.astype(np.float32) + prior)


def _trust_in_sizes(raw: FloatArray, lone_items: IntArray, lone_share: float) -> float:
    """The weight, from 0 to 1, of the classes' sizes while the model learns.

    With few votes to hold it back, a class that is a little ahead wins the close items, and so
    grows from step to step. Classes that are clearly uneven do need their sizes. So do those
    that are uneven among the lone votes, as where a first vote chose the further ones.
    """
    sizes = np.hstack([_class_sizes(raw), _class_sizes(raw[:, lone_items])])
    shares = sizes / sizes.sum(axis=0)
    skew = 1 + float((shares * np.log(shares)).sum(axis=0).max() / np.log(len(shares)))
    return 1 - (1 - min(skew / _CLEAR_SKEW, 1)) * min(lone_share / _MANY_LONE, 1)


def _lone_truth(
    ballots: Ballots, choice: IntArray, lone: BoolArray, truth: FloatArray
) -> FloatArray:
    """Classes by lone votes: each is right as often as its annotator is on the other items.

    A selection distorts the confusions and the classes' sizes. So the confusions do not enter,
    and the sizes only by their square root.
    """
    classes, checked = len(truth), ~lone
    right = sums_by(ballots.annotator, truth[choice, ballots.item] * checked)
    accuracy, _ = accuracies(right, sums_by(ballots.annotator, checked))
    least = 1 / classes + _MIN_LONE_TRUST * (1 - 1 / classes)
    trust = np.maximum(accuracy, least)[ballots.annotator[lone]]
    voted = np.arange(classes)[:, None] == choice[lone]
    odds = np.where(voted, trust, (1 - trust) / (classes - 1)) * np.sqrt(_class_sizes(truth))
    return odds / odds.sum(axis=0)


def _class_sizes(truth: FloatArray) -> FloatArray:
    return truth.sum(axis=1, keepdims=True) + _EVEN_ITEMS / len(truth)


@dataclass(frozen=True)
class _Marks:
    """A mark is one annotator's use of one class. Only those that occur take memory."""

    annotator: IntArray
    choice: IntArray
    # Items by marks.
    made: "csr_array"

    @classmethod
    def of(cls, ballots: Ballots, choice: IntArray, classes: int) -> "_Marks":
        from scipy.sparse import csr_array

        present, mark = renumber(ballots.annotator.astype(np.int64) * classes + choice)
        ones = np.ones(len(mark), np.float32)
        made = csr_array((ones, (ballots.item, mark)), (ballots.item_count, len(present)))
        return cls(present // classes, present % classes, made)

    def counts(self, truth: FloatArray) -> FloatArray:
        """From classes by items to classes by marks."""
        return (self.made.T @ truth.T).T

    def evidence(self, weights: FloatArray) -> FloatArray:
        """From classes by marks to classes by items."""
        return np.ascontiguousarray((self.made @ weights.T.astype(np.float32)).T)


class _Annotators:
    """The models, each as log P(mark | true class), in an array of classes by marks."""

    def __init__(self, marks: _Marks, counts: FloatArray) -> None:
        self._marks, self._counts = marks, counts
        classes = len(counts)
        self._hit = np.arange(classes)[:, None] == marks.choice
        self._seen = np.stack([np.bincount(marks.annotator, row) for row in counts])
        right = sums_by(marks.annotator, (counts * self._hit).sum(axis=0))
        self._accuracy, self._overall = accuracies(right, self._seen.sum(axis=0))
        even = np.where(np.eye(classes), self._overall, (1 - self._overall) / (classes - 1))
        crowd = np.stack([np.bincount(marks.choice, row, classes) for row in counts])
        crowd += classes * even
        self._crowd = crowd / crowd.sum(axis=1, keepdims=True)
        self._crowd_right = np.diag(self._crowd)[:, None]
        # How the crowd's mistakes on each class are shared among the other classes.
        self._mistakes = (self._crowd / (1 - self._crowd_right)).astype(np.float32)

    def own(self) -> FloatArray:
        """Their own confusion matrix."""
        expected = self._with_crowd_mistakes(_shifted(self._crowd_right, self._skill()))
        weight = max(_CROWD_VOTES, len(self._counts) / 2)
        seen = self._seen.astype(np.float32)[:, self._marks.annotator]
        return np.log((self._counts + weight * expected) / (seen + weight))

    def plain(self) -> FloatArray:
        """One accuracy, with mistakes that fall as the crowd's do."""
        return np.log(self._with_crowd_mistakes(self._accuracy[None, :]))

    def even(self) -> FloatArray:
        """One accuracy, with mistakes that fall evenly on the other classes."""
        right = self._accuracy[self._marks.annotator]
        return np.log(np.where(self._hit, right, (1 - right) / (len(self._hit) - 1)))

    def _with_crowd_mistakes(self, right: FloatArray) -> FloatArray:
        """P(mark | true class), given each annotator's chance of being right."""
        right, wrong = (p.astype(np.float32)[:, self._marks.annotator] for p in (right, 1 - right))
        return np.where(self._hit, right, wrong * self._mistakes[:, self._marks.choice])

    def _skill(self) -> FloatArray:
        """The factor on the crowd's odds of being right that gives each annotator's accuracy."""
        skill = np.ones(len(self._accuracy))
        total = self._seen.sum(axis=0) + AVERAGE_VOTES
        for _ in range(_SKILL_STEPS):
            right = (self._seen * _shifted(self._crowd_right, skill)).sum(axis=0)
            accuracy = (right + AVERAGE_VOTES * _shifted(self._overall, skill)) / total
            skill *= self._accuracy / (1 - self._accuracy) * (1 - accuracy) / accuracy
        return skill


def _shifted(probability: FloatArray | float, odds_factor: FloatArray) -> FloatArray:
    return odds_factor * probability / (odds_factor * probability + 1 - probability)


def _normalised(scores: FloatArray) -> FloatArray:
    """Probabilities from logarithms, in place."""
    scores -= scores.max(axis=0)
    np.exp(scores, out=scores)
    scores /= scores.sum(axis=0)
    return scores
