"""The words that set one group of items apart from the others."""

from typing import NamedTuple

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.stats.fractions import ratio
from annotool.stats.grouping import count_combinations
from annotool.stats.text.tokens import Tokens

# The G² that one word passes by chance one time in a hundred, in either direction.
MIN_G2 = 6.63


class Keywords(NamedTuple):
    """Strongest first. The counts are of items, however often an item repeats the word."""

    word: IntArray
    inside: IntArray
    overall: IntArray
    g2: FloatArray


class WordUse:
    """Which items use which words."""

    def __init__(self, tokens: Tokens) -> None:
        self._words = len(tokens.vocabulary)
        self._item, self._word, _ = count_combinations(tokens.text_of, tokens.codes)

    def counts(self, items: BoolArray) -> IntArray:
        """For each word, how many of the chosen items use it."""
        return np.bincount(self._word[items[self._item]], minlength=self._words)


def keywords(inside: IntArray, group: int, overall: IntArray, total: int, top: int) -> Keywords:
    """Words in `inside` of a group's items and `overall` of all, that the group uses more.

    A word of a single item is no evidence, and is left out.
    """
    words = np.flatnonzero((inside > 1) & (inside * total > overall * group))
    g2 = log_likelihood(inside[words], group, overall[words], total)
    order = np.argsort(-g2, kind="stable")[:top]
    order = order[g2[order] >= MIN_G2]
    return Keywords(words[order], inside[words[order]], overall[words[order]], g2[order])


def log_likelihood(inside: IntArray, group: int, overall: IntArray, total: int) -> FloatArray:
    """Dunning's (1993) G² = 2 x the sum of O ln(O / E) over the two-by-two table.

    >>> log_likelihood(np.array([2, 1]), 2, np.array([2, 2]), 4).round(3).tolist()
    [5.545, 0.0]
    """
    rest, without = total - group, total - overall
    observed = np.array([inside, overall - inside, group - inside, rest - overall + inside])
    expected = np.array([overall * group, overall * rest, without * group, without * rest]) / total
    return 2 * (observed * np.log(np.where(observed > 0, ratio(observed, expected), 1))).sum(axis=0)
