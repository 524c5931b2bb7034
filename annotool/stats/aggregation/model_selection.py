"""The likeliest choice for each item, by a model that depends only on the number of classes."""

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.progress import Progress, silent
from annotool.stats.aggregation.dawid_skene import class_probabilities
from annotool.stats.aggregation.open_choice import likeliest_given
from annotool.stats.aggregation.voting import EQUAL_WITHIN, Ballots, Winners, best_of

# With more classes, a confusion matrix has too many cells to learn, and one accuracy per
# annotator is safer.
MAX_CONFUSION_CLASSES = 30


def likeliest(
    ballots: Ballots, choice: IntArray, known: IntArray, progress: Progress = silent
) -> Winners:
    """Choices are numbered from 0 without gaps. `known` has each item's true one or MISSING."""
    classes = int(max(choice.max(), known.max())) + 1
    if classes > MAX_CONFUSION_CLASSES:
        return likeliest_given(ballots, choice, known, progress)
    return most_probable(ballots, class_probabilities(ballots, choice, known, classes, progress))


def most_probable(ballots: Ballots, probabilities: FloatArray) -> Winners:
    """From classes by items."""
    leading = probabilities >= probabilities.max(axis=0) - EQUAL_WITHIN
    item, choice = np.nonzero((leading & (ballots.votes > 0)).T)
    return best_of(item, choice, probabilities[choice, item].astype(float), ballots.item_count)
