"""The Alternative Annotator Test: may a model take one annotator's place?

Each person is left out in turn. On each of their items, they and the model are scored against the
other people. With d = [person >= model] - [model >= person], a one-sided t-test asks whether
mean(d) is below epsilon, the advantage that the model's lower cost makes up for.

Source: Calderon, Reichart and Dror (2025), "The Alternative Annotator Test for LLM-as-a-Judge".
"""

from typing import NamedTuple

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray, IntArray

MIN_ITEMS = 30
FALSE_DISCOVERY_RATE = 0.05


class AltTest(NamedTuple):
    """One entry for each person who has enough items."""

    annotator: IntArray
    items: IntArray
    # The share of the items on which the model does at least as well as the person.
    advantage: FloatArray
    p: FloatArray
    # After Benjamini and Yekutieli's correction.
    beaten: BoolArray


def alt_test(annotator: IntArray, person: FloatArray, model: FloatArray, epsilon: float) -> AltTest:
    """`person` and `model` are scores, one for each answer. Higher is better."""
    from scipy.special import stdtr
    from scipy.stats import false_discovery_control

    counts = np.bincount(annotator)
    tested = np.flatnonzero(counts >= MIN_ITEMS)
    n = counts[tested]

    def mean(column: FloatArray | BoolArray) -> FloatArray:
        means: FloatArray = np.bincount(annotator, column)[tested] / n
        return means

    d = (person >= model).astype(float) - (model >= person)
    gap, error = mean(d) - epsilon, np.sqrt((mean(d * d) - mean(d) ** 2).clip(0) / (n - 1))
    with np.errstate(divide="ignore", invalid="ignore"):
        p = np.nan_to_num(stdtr(n - 1, gap / error), nan=1)
    corrected = false_discovery_control(p, method="by") if len(p) else p
    return AltTest(tested, n, mean(model >= person), p, corrected <= FALSE_DISCOVERY_RATE)


def equal_others(item: IntArray, value: IntArray, said: IntArray) -> IntArray:
    """For each answer, how many of the item's other answers equal `said`.

    >>> equal_others(np.array([0, 0, 0]), np.array([1, 1, 2]), np.array([1, 1, 1]))
    array([1, 1, 2])
    """
    width = int(max(value.max(), said.max())) + 2
    given, asked = (item.astype(np.int64) * width + codes + 1 for codes in (value, said))
    given = np.sort(given)
    equal: IntArray = np.searchsorted(given, asked, "right") - np.searchsorted(given, asked)
    return equal - (value == said).astype(int)


def closeness(item: IntArray, points: FloatArray, said: FloatArray) -> FloatArray:
    """For each answer, a score that orders `said` as its RMSE against the other answers does.

    The RMSE grows with the distance to the others' mean. NaN is worse than any number.
    """
    others, total = np.bincount(item)[item] - 1, np.bincount(item, points)[item] - points
    return np.nan_to_num(-np.abs(others * said - total).round(9), nan=-np.inf)
