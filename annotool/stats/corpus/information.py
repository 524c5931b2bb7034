"""Entropy and its relatives, in bits (Shannon 1948), from observed frequencies as they are."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.defaults import SEED
from annotool.stats.grouping import count_combinations
from annotool.stats.text.ngrams import count_pairs
from annotool.stats.text.tokens import Tokens

# A small sample is shuffled several times, until so many observations have been.
_SHUFFLED_OBSERVATIONS = 100_000
_MAX_SHUFFLES = 50


class Dependence(NamedTuple):
    """What knowing X tells of Y: H(Y); H(Y|X) = H(X,Y) - H(X); and MI = H(Y) - H(Y|X)."""

    entropy: float
    conditional_entropy: float
    mutual_information: float


def entropy(counts: ArrayLike) -> float:
    """H = -sum of p log2 p, from counts or probabilities. Undefined (NaN) where all are 0.

    >>> entropy([1 / 4, 1 / 2, 1 / 4]), entropy([0, 0, 1])
    (1.5, 0.0)
    """
    seen = np.asarray(counts, dtype=float)
    seen = seen[seen > 0]
    total = seen.sum()
    return float((seen / total) @ np.log2(total / seen)) if len(seen) else np.nan


def dependence_of(x: IntArray, y: IntArray) -> Dependence:
    """From one code of X and one of Y for each observation.

    >>> dependence_of(np.array([0, 0, 1, 1]), np.array([0, 0, 1, 2]))
    Dependence(entropy=1.5, conditional_entropy=0.5, mutual_information=1.0)
    """
    x, y, counts = count_combinations(x, y)
    return _dependence(np.bincount(x, counts), np.bincount(y, counts), counts)


def dependence_of_neighbours(tokens: Tokens, repeated: IntArray) -> Dependence:
    """What a token tells of the next, given the counts of the pairs that occur more than once."""
    overall, filled = tokens.frequencies(), tokens.lengths > 0
    firsts, seconds = (
        overall - np.bincount(tokens.codes[edge[filled]], minlength=len(overall))
        for edge in (tokens.offsets[1:] - 1, tokens.offsets[:-1])
    )
    return _dependence(firsts, seconds, repeated)


def shuffled_information(x: IntArray, y: IntArray, unit: IntArray | None = None) -> float:
    """The mutual information that chance alone gives, as the mean over shuffles of X.

    Observed frequencies overstate it, most where X has many values. Observations of one `unit`,
    such as the labels of one item, share their X and keep sharing it.
    """
    generator = np.random.default_rng(SEED)
    unit = np.arange(len(x)) if unit is None else unit
    _, first, place = np.unique(unit, return_index=True, return_inverse=True)
    shuffles = (generator.permutation(x[first])[place] for _ in range(_shuffles(len(x))))
    return float(np.mean([dependence_of(codes, y).mutual_information for codes in shuffles]))


def shuffled_information_of_neighbours(tokens: Tokens) -> float:
    """The same for neighbours, with all the tokens in random order."""
    generator = np.random.default_rng(SEED)

    def once() -> float:
        shuffled = replace(tokens, codes=generator.permutation(tokens.codes))
        repeated = count_pairs(shuffled, 1, lambda part: part.counts > 1)
        return dependence_of_neighbours(shuffled, repeated.counts).mutual_information

    return float(np.mean([once() for _ in range(_shuffles(len(tokens.codes)))]))


def _shuffles(observations: int) -> int:
    return min(_MAX_SHUFFLES, 1 + _SHUFFLED_OBSERVATIONS // max(observations, 1))


def _dependence(of_x: ArrayLike, of_y: ArrayLike, of_pairs: ArrayLike) -> Dependence:
    """H(Y|X) = (sum of fX log2 fX - sum of fXY log2 fXY) / N, where counts of 1 add nothing."""
    x, pairs = (counts[counts > 1] for counts in map(np.asarray, (of_x, of_pairs)))
    alone, total = entropy(of_y), max(float(np.sum(of_y)), 1)
    # Rounding must not take either part below zero.
    given = float(np.clip((x @ np.log2(x) - pairs @ np.log2(pairs)) / total, 0, alone))
    return Dependence(alone, given, alone - given)


def cross_entropy(log_probabilities: FloatArray, base: float) -> float:
    """The mean of -log2 p over the tokens that a model predicted. Infinite where a p is 0.

    >>> cross_entropy(np.array([-1.0, -3.0]), base=2)
    2.0
    """
    return float(abs(log_probabilities.mean()) * np.log2(base))


def perplexity(bits: float) -> float:
    """2 to the power of an entropy: the number of equally likely choices that is as uncertain.

    >>> perplexity(3)
    8.0
    """
    with np.errstate(over="ignore"):
        return float(np.exp2(bits))
