"""The words that set one group of items apart from the others."""

from typing import NamedTuple

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.stats.fractions import ratio
from annotool.stats.grouping import count_combinations
from annotool.stats.text.tokens import Tokens

# The share of the listed words that may be there by chance.
FALSE_DISCOVERIES = 0.05
# Under this G², the exact p is far above any level.
_MIN_G2 = 2.0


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


def keywords(inside: IntArray, group: int, overall: IntArray, total: int, level: float) -> Keywords:
    """Words in `inside` of a group's items and `overall` of all, that the group uses more.

    Each word gets Fisher's exact test, and the false discovery rate is held at `level` by the
    method of Benjamini and Hochberg (1995).
    """
    from scipy.stats import hypergeom

    testable = _testable(overall, group, total, level)
    words = np.flatnonzero(testable & (inside * total > overall * group))
    g2 = log_likelihood(inside[words], group, overall[words], total)
    order = np.argsort(-g2, kind="stable")[: np.count_nonzero(g2 >= _MIN_G2)]
    words, g2 = words[order], g2[order]
    tables, place = np.unique([inside[words], overall[words]], axis=1, return_inverse=True)
    p = hypergeom.sf(tables[0] - 1, total, tables[1], group)[place]
    ranked = np.sort(p)
    passing = ranked[ranked <= level * np.arange(1, len(p) + 1) / max(testable.sum(), 1)]
    kept = p <= passing.max(initial=-1)
    return Keywords(words[kept], inside[words[kept]], overall[words[kept]], g2[kept])


def _testable(overall: IntArray, group: int, total: int, level: float) -> BoolArray:
    """The words that could pass at all. The rest are too rare or too common to count as tests.

    Source: Tarone (1990), "A modified Bonferroni method for discrete data".
    """
    from scipy.stats import hypergeom

    uses, place = np.unique(overall, return_inverse=True)
    least = np.exp(hypergeom.logpmf(np.minimum(uses, group), total, uses, group))[place]
    limits = level / np.arange(1, len(least) + 2)
    could_pass = np.searchsorted(np.sort(least), limits, side="right")
    enough = np.argmax(could_pass <= np.arange(1, len(limits) + 1))
    return np.asarray(least <= limits[enough])


def log_likelihood(inside: IntArray, group: int, overall: IntArray, total: int) -> FloatArray:
    """Dunning's (1993) G² = 2 x the sum of O ln(O / E) over the two-by-two table.

    >>> log_likelihood(np.array([2, 1]), 2, np.array([2, 2]), 4).round(3).tolist()
    [5.545, 0.0]
    """
    rest, without = total - group, total - overall
    observed = np.array([inside, overall - inside, group - inside, rest - overall + inside])
    expected = np.array([overall * group, overall * rest, without * group, without * rest]) / total
    return 2 * (observed * np.log(np.where(observed > 0, ratio(observed, expected), 1))).sum(axis=0)
