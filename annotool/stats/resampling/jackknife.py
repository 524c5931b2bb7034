"""Intervals for measures with so many statistics that only a few evaluations are affordable."""

from collections.abc import Callable
from math import sqrt

import numpy as np

from annotool.model.arrays import FloatArray
from annotool.model.progress import Progress
from annotool.stats.resampling.bootstrap import Bootstrap
from annotool.stats.resampling.intervals import student_quantile

_CELLS = 5_000_000
_FEWEST_GROUPS, _MOST_GROUPS = 20, 200


def jackknife_interval(
    sample: Bootstrap, measure: Callable[[FloatArray], FloatArray], progress: Progress
) -> tuple[float | None, float | None]:
    """Leave out each random group of items in turn, and take Student's interval of the spread."""
    affordable = max(_FEWEST_GROUPS, _CELLS // len(sample.totals))
    count = min(sample.items, affordable, _MOST_GROUPS)
    groups = sample.pooled(count)

    def value_at(change: FloatArray | float) -> float:
        with np.errstate(divide="ignore", invalid="ignore"):
            return float(measure((sample.totals + change)[np.newaxis])[0])

    without = np.empty(count)
    for index in range(count):
        progress("Resampling", index, count)
        without[index] = value_at(-(np.ones(1) @ groups[[index]]))
    without = without[np.isfinite(without)]
    if len(without) < 2:
        return None, None
    value, variance = value_at(0), (len(without) - 1) * float(without.var())
    if sample.unseen is not None:
        # As in the bootstrap, these keep a flawless sample's interval from being a point.
        variance += (value_at(3 * np.asarray(sample.unseen.mean(axis=0))) - value) ** 2
    margin = student_quantile(len(without) - 1) * sqrt(variance)
    return value - margin, value + margin
