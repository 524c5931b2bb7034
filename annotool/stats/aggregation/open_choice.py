"""The likeliest answer where the choices are too many to learn confusions, as among texts.

An annotator has one accuracy, and an item's candidates are the answers that it received.
"""

import numpy as np

from annotool.model.arrays import MISSING, FloatArray, IntArray
from annotool.model.progress import Progress, silent
from annotool.stats.aggregation.voting import (
    ANCHOR,
    MAX_STEPS,
    SETTLED,
    Ballots,
    Winners,
    accuracies,
    best_of,
)
from annotool.stats.grouping import sums_by

# Mistakes coincide, so an item is taken to have this many plausible answers, however many exist.
_PLAUSIBLE = 10


def likeliest_given(
    ballots: Ballots, choice: IntArray, known: IntArray, progress: Progress = silent
) -> Winners:
    """`known` holds each item's true choice, which may have had no vote, or MISSING."""
    width = int(choice.max()) + 1
    keys = ballots.item.astype(np.int64) * width + choice
    keys, candidate, count = np.unique(keys, return_inverse=True, return_counts=True)
    item, offered = keys // width, keys % width
    unseen = np.maximum(_PLAUSIBLE - np.bincount(item, minlength=ballots.item_count), 1)

    def probabilities(scores: FloatArray) -> FloatArray:
        top = np.zeros(ballots.item_count)
        np.maximum.at(top, item, scores)
        odds = np.exp(scores - top[item])
        return odds / (np.bincount(item, odds, len(top)) + unseen * np.exp(-top))[item]

    instructive = ballots.instructive(known != MISSING)[ballots.item]
    total = sums_by(ballots.annotator, instructive)
    raw: FloatArray = count / ballots.votes[item]
    belief = raw
    for step in range(MAX_STEPS):
        progress("Weighing the annotators", step, MAX_STEPS)
        truth = (1 - ANCHOR) * belief + ANCHOR * raw
        truth = np.where(known[item] == MISSING, truth, known[item] == offered)
        right = sums_by(ballots.annotator, truth[candidate] * instructive)
        accuracy, _ = accuracies(right, total)
        weight = np.log(accuracy / (1 - accuracy) * (_PLAUSIBLE - 1))
        scores = sums_by(candidate, weight[ballots.annotator])
        before, belief = belief, probabilities(scores)
        if np.abs(belief - before).mean() < SETTLED:
            break
    final = probabilities(scores * ballots.independence[item])
    return best_of(item, offered, final, ballots.item_count)
