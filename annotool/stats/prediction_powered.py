"""A mean over all items from a model's predictions, corrected by a random human sample (PPI++).

With Y and f on the n sampled items and g on the N others, the estimate is
L mean(g) + mean(Y - L f), and its variance is var(L g) / N + var(Y - L f) / n. The weight L, from
0 to 1, is the one with the least variance, so a useless model does no harm.

Source: Angelopoulos, Duchi and Zrnic (2023), "PPI++: Efficient Prediction-Powered Inference".
"""

from math import hypot, sqrt
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from annotool.model.arrays import FloatArray
from annotool.model.estimate import Estimate
from annotool.stats.binomial import upper_limit

# The variance has to rest on this many items for the normal interval to hold its level.
MIN_INFORMATIVE = 18
# Below this size, the interval allows for the variance and the weight being estimated.
_LARGE_SAMPLE = 100
_Z = NormalDist().inv_cdf(0.975)


class Corrected(NamedTuple):
    estimate: Estimate
    # From the human sample, with no model.
    people: Estimate
    # The interval is made of exact binomial limits.
    exact: bool


def corrected_mean(
    y: FloatArray,
    f: FloatArray,
    g: FloatArray,
    weights: FloatArray | None = None,
    bounds: tuple[float, float] | None = None,
) -> Corrected:
    """`weights` are those of the sampled items. `bounds` are the limits of a value, if it has any.

    Where a few items make up most of the variance, as with a rare label or a model that seldom
    errs, the normal interval is too short, and exact limits take its place.
    """
    w = np.full(len(y), 1 / len(y)) if weights is None else weights / weights.sum()
    every, size = np.append(f, g), 1 / float(w @ w)
    spread = float(every.var(ddof=1))
    covariance = float(w @ ((y - w @ y) * (f - w @ f)))
    # Equal chances leave the other items a sample of their own. Unequal ones do not.
    anchor, shrink = (g, 1 + len(y) / max(len(g), 1)) if weights is None else (every, 1.0)
    trust = min(max(covariance / (shrink * spread), 0), 1) if spread and len(g) else 0.0
    people = _normal(y, w) if _is_informative(y, w, bounds) else _exact(y, w, bounds)
    if not trust:
        return Corrected(people, people, not _is_informative(y, w, bounds))
    # The human sample has to show both the values and the model's errors often enough.
    if all(_is_informative(column, w, bounds) for column in (y, y - trust * f, y - f)):
        shift = trust * float(anchor.mean()), trust**2 * float(anchor.var()) / len(anchor)
        return Corrected(_clipped(_normal(y - trust * f, w, *shift), bounds), people, False)
    assert bounds is not None
    by_errors = _clipped(_from_errors(y - f, w, every, bounds[1] - bounds[0], size), bounds)
    alone = _exact(y, w, bounds)
    # Their own centres will not do: the shorter interval is mostly the one that lies too low.
    value = trust * float(anchor.mean()) + float(w @ (y - trust * f))
    return Corrected(_around(value, min(by_errors, alone, key=_width)), people, True)


def _is_informative(column: FloatArray, w: FloatArray, bounds: object) -> bool:
    """By (sum r^2)^2 / sum r^4, which is about k for a 0/1 column with only k ones."""
    if bounds is None:
        return True
    squares = (w * (column - w @ column)) ** 2
    return bool(squares.max() > 1e-24 and squares.sum() ** 2 >= MIN_INFORMATIVE * squares @ squares)


def _normal(column: FloatArray, w: FloatArray, shift: float = 0, variance: float = 0) -> Estimate:
    from scipy.special import stdtrit

    mean, size = float(w @ column), 1 / float(w @ w)
    own, quantile = float(((w * (column - mean)) ** 2).sum()), _Z
    if size < _LARGE_SAMPLE:
        freedom = max(size - 2, 1)
        own, quantile = own * size / freedom, float(stdtrit(freedom, 0.975))
    half = quantile * sqrt(own + variance)
    return Estimate(mean + shift, mean + shift - half, mean + shift + half, len(column))


def _limits(share: float, size: float) -> tuple[float, float]:
    """Clopper and Pearson's. They hold for any value from 0 to 1, which varies less than a coin."""
    hits = min(max(share, 0), 1) * size
    return 1 - float(upper_limit(size - hits, size, 0.025)), float(upper_limit(hits, size, 0.025))


def _exact(y: FloatArray, w: FloatArray, bounds: tuple[float, float] | None) -> Estimate:
    assert bounds is not None
    lowest, width, mean = bounds[0], (bounds[1] - bounds[0]) or 1, float(w @ y)
    low, high = _limits((mean - lowest) / width, 1 / float(w @ w))
    return Estimate(mean, lowest + width * low, lowest + width * high, len(y))


def _from_errors(
    errors: FloatArray, w: FloatArray, every: FloatArray, width: float, size: float
) -> Estimate:
    """The model's own mean, plus what it misses and less what it adds, each with exact limits."""
    missed, added = (float(w @ part.clip(0)) / width for part in (errors, -errors))
    (fewest_missed, most_missed), (fewest_added, most_added) = (
        _limits(share, size) for share in (missed, added)
    )
    own = _Z * float(every.std()) / sqrt(len(every))
    value = float(every.mean()) + width * (missed - added)
    below = hypot(width * (missed - fewest_missed), width * (most_added - added), own)
    above = hypot(width * (most_missed - missed), width * (added - fewest_added), own)
    return Estimate(value, value - below, value + above, len(errors))


def _clipped(found: Estimate, bounds: tuple[float, float] | None) -> Estimate:
    if bounds is None:
        return found
    value, low, high = np.clip(np.array([found.value, found.low, found.high]), *bounds).tolist()
    return Estimate(value, low, high, found.n)


def _around(value: float, interval: Estimate) -> Estimate:
    assert interval.low is not None and interval.high is not None
    inside = min(max(value, interval.low), interval.high)
    return Estimate(inside, interval.low, interval.high, interval.n)


def _width(found: Estimate) -> float:
    assert found.low is not None and found.high is not None
    return found.high - found.low


def sample_mean(column: FloatArray, bounds: tuple[float, float] | None = None) -> Estimate:
    """The mean of independent values with its interval, which is exact where it has to be."""
    if len(column) < 2:
        return Estimate(None, undefined="it needs two items or more")
    return _clipped(corrected_mean(column, 0 * column, column[:0], None, bounds).people, bounds)
