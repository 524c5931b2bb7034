"""Exact limits for a share, from a random sample (Clopper and Pearson 1934)."""

import numpy as np

from annotool.model.arrays import FloatArray, IntArray


def upper_limit(hits: float | IntArray, count: float | IntArray, tail: float) -> FloatArray:
    """The share under which `hits` or fewer in `count` have only the chance `tail`.

    >>> round(float(upper_limit(0, 59, 0.05)), 4)
    0.0495
    """
    from scipy.special import betaincinv

    misses = np.subtract(count, hits)
    return np.where(
        misses > 0, betaincinv(np.add(hits, 1), np.maximum(misses, 1e-9), 1 - tail), 1.0
    )


def exact_interval(hits: int, count: int, unknown: int = 0) -> tuple[float, float]:
    """The 95% interval. Each of the `unknown` trials among `count` may be a hit or a miss.

    >>> [round(end, 4) for end in exact_interval(20, 200)]
    [0.0622, 0.1502]
    """
    low = 1 - upper_limit(count - hits, count, 0.025)
    return float(low), float(upper_limit(hits + unknown, count, 0.025))


def last_passing(hits: IntArray, count: IntArray, target: float) -> int | None:
    """The last of ever larger nested samples whose share is shown to be at most `target`.

    The samples are tested in order by their one-sided 95% limit, up to the first that fails. Such
    a fixed sequence needs no correction for the number of tests. A tiny sample would end the walk
    at once, so it starts at the first that could pass with one hit and is a third of the largest
    or more. That choice looks only at the sizes. None if the first test fails.

    >>> last_passing(np.array([0, 1, 2, 14, 14]), np.array([20, 150, 200, 250, 400]), 0.05)
    2
    """
    large_enough = (upper_limit(1, count, 0.05) <= target) & (3 * count >= count[-1])
    start = int(large_enough.argmax()) if large_enough.any() else len(count) - 1
    passes = upper_limit(hits[start:], count[start:], 0.05) <= target
    passed = int(np.append(passes, False).argmin())
    return start + passed - 1 if passed else None
