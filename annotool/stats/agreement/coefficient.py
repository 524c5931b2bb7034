"""What the coefficients of agreement share: their intervals, and the correction for chance."""

from collections.abc import Callable

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.stats.item_statistics import BOOTSTRAP, JACKKNIFE, ItemStatistics
from annotool.stats.matrices import Matrix

NO_SHARED_ITEM = "no item has two answers"
NO_VARIATION = "every answer is the same, so chance alone explains the agreement"

# With more statistics than this, as a crowd's many pairs have, the bootstrap takes too long.
MAX_RESAMPLED_COLUMNS = 2500
# Past this share of thin parts, as in a crowd, the jackknife alone gives the interval.
MOSTLY_THIN = 0.5
# Fewer ratings than this often lack the scale's rare points, and the bootstrap cannot know of them.
FEW_RATED_ITEMS = 50
# In a larger team, the unseen unanimous items are far-fetched, and count for less.
SMALL_TEAM = 5

# "value" and, where the coefficient has them, "observed" and "expected"; one entry per resample.
Parts = dict[str, FloatArray]


class Undefined(Exception):
    """The measure has no value on these answers. The message says why."""


def coefficient(
    rows: Matrix,
    repeats: IntArray,
    finish: Callable[[FloatArray], Parts],
    shared_items: int,
    *,
    undefined: str = NO_VARIATION,
    team: float = 2,
    thin_share: float = 0,
    unseen_items: float = 2.25,
    lowest: float = -1.0,
) -> ItemStatistics:
    """The statistics of a coefficient, with the interval methods that suit them.

    Rows with 0 `repeats` are items that were not seen but could have been. They only widen the
    interval, by `unseen_items` together: the default gives the best coverage in simulation.
    `team` is the mean number of answers per item. Where the value is a mean over parts, such as
    pairs of annotators, `thin_share` of them have so few items that reweighting hardly moves them.
    Only leaving items out, as the jackknife does, shows how unsteady those are.
    """
    if rows.shape[1] > MAX_RESAMPLED_COLUMNS or thin_share > MOSTLY_THIN:
        methods = [JACKKNIFE]
    else:
        methods = [BOOTSTRAP, JACKKNIFE] if thin_share else [BOOTSTRAP]
    unseen = np.flatnonzero(repeats == 0)
    return ItemStatistics(
        rows,
        finish,
        undefined,
        repeats=repeats,
        unseen=rows[unseen] if len(unseen) else None,
        unseen_items=unseen_items * min(1, SMALL_TEAM / team),
        n=shared_items,
        empty=NO_SHARED_ITEM,
        methods=methods,
        bounds=(lowest, 1.0),
    )


def mean_team(answers: IntArray | FloatArray, repeats: IntArray) -> float:
    """The mean number of answers per item, and at least 2."""
    return max(2, float(answers @ repeats / max(1, repeats.sum())))


def chance_corrected(observed: FloatArray, expected: FloatArray) -> Parts:
    """(Ao - Ae) / (1 - Ae), from agreements."""
    value = (observed - expected) / (1 - expected)
    return {"value": value, "observed": observed, "expected": expected}


def disagreement_ratio(observed: FloatArray, expected: FloatArray) -> Parts:
    """1 - Do / De, from disagreements."""
    return {"value": 1 - observed / expected, "observed": observed, "expected": expected}


def mean_where(defined: BoolArray, values: FloatArray) -> FloatArray:
    """The mean of each row's defined values."""
    return np.where(defined, values, 0).sum(axis=1) / defined.sum(axis=1)
