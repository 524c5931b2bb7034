"""One number per item from several ratings."""

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.progress import Progress, silent
from annotool.stats.aggregation.voting import AVERAGE_VOTES, Ballots

_STEPS = 25


def middle_two(ballots: Ballots, rating: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The ratings on either side of each item's median, which are the same for an odd count.

    >>> middle_two(Ballots(np.zeros(4, int), np.arange(4), 1), np.array([5.0, 1.0, 4.0, 2.0]))
    (array([2.]), array([4.]))
    """
    ordered = np.append(rating[np.lexsort((rating, ballots.item))], np.nan)
    votes = ballots.votes
    first = np.where(votes > 0, np.cumsum(votes) - votes, len(rating))
    return ordered[first + np.maximum(votes - 1, 0) // 2], ordered[first + votes // 2]


def item_means(ballots: Ballots, amounts: FloatArray | IntArray) -> FloatArray:
    """NaN for an item without votes."""
    sums = np.bincount(ballots.item, amounts, ballots.item_count)
    return sums / np.where(ballots.votes > 0, ballots.votes, np.nan)


def weighted_means(
    ballots: Ballots, rating: FloatArray, known: FloatArray, progress: Progress = silent
) -> tuple[FloatArray, FloatArray]:
    """Each item's estimate and its standard error. `known` is NaN where the truth is not.

    A rating is the truth, plus the annotator's bias, plus normal noise of their own variance.
    """
    item, annotator = ballots.item, ballots.annotator
    is_known = ~np.isnan(known)
    instructive = ballots.instructive(is_known)[item]
    total = np.bincount(annotator, instructive) + AVERAGE_VOTES
    spread = float(rating.var()) or 1.0
    bias, variance = np.zeros(len(total)), np.full(len(total), spread)
    for step in range(_STEPS):
        progress("Weighing the annotators", step, _STEPS)
        weight = (1 / variance)[annotator]
        precision = np.where(ballots.votes, np.bincount(item, weight, len(known)), np.nan)
        estimate = np.bincount(item, weight * (rating - bias[annotator]), len(known)) / precision
        error = (rating - np.where(is_known, known, estimate)[item]) * instructive
        bias = np.bincount(annotator, error) / total
        # The estimate leans toward each rating, so its own uncertainty is added back.
        doubt = np.where(is_known, 0, 1 / precision)[item]
        squares = np.bincount(annotator, ((error - bias[annotator]) ** 2 + doubt) * instructive)
        overall = (squares.sum() + spread) / (instructive.sum() + 1)
        variance = (squares + AVERAGE_VOTES * overall) / total
    estimate = estimate.clip(rating.min(), rating.max())
    return estimate, 1 / np.sqrt(precision * ballots.independence)
