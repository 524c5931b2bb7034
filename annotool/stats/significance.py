"""Whether two systems really differ."""

from collections.abc import Sequence
from dataclasses import replace
from math import erfc, hypot, isfinite, sqrt
from statistics import NormalDist

import numpy as np

from annotool.model.arrays import FloatArray
from annotool.model.defaults import SEED
from annotool.model.estimate import Estimate
from annotool.model.progress import Progress, silent
from annotool.stats.grouping import pair_patterns
from annotool.stats.item_statistics import ItemStatistics
from annotool.stats.matrices import beside

TEST = "paired randomisation test"
CORRECTION = "Holm"
SIGNIFICANCE_LEVEL = 0.05

_DRAWS = 5_000
_DRAWS_PER_COMPARISON = 60
_ROUNDING = 1e-10


def draws_for(comparisons: int) -> int:
    """Enough draws that the smallest possible p is still under 0.05 after its correction."""
    return max(_DRAWS, _DRAWS_PER_COMPARISON * comparisons)


def paired_test(
    first: ItemStatistics,
    second: ItemStatistics,
    measure: str,
    *,
    draws: int = _DRAWS,
    seed: int = SEED,
    progress: Progress = silent,
) -> tuple[Estimate, float | None]:
    """The first system's lead with its interval, and the two-sided p of so large a lead.

    If the systems are alike, swapping their outputs on any items changes nothing. So p is the
    share of random swaps whose lead is as large, the real data counting as one of them. There
    is no p where the measure is undefined. Statistics `under` a design swap whole groups.

    Source: Yeh (2000), "More accurate tests for the statistical significance of result
    differences".

    >>> from annotool.stats.item_statistics import mean_statistics
    >>> good, poor = (mean_statistics({"hit": np.arange(40) < right}) for right in (30, 20))
    >>> lead, p = paired_test(good, poor, "hit")
    >>> lead.value, p < 0.01
    (0.25, True)
    """
    if not all(isfinite(side.values()[measure]) for side in (first, second)):
        return Estimate(None, undefined="the measure is undefined for one of the systems"), None
    lead = _difference(first, second, measure)
    observed = lead.estimate(measure, seed=seed, progress=progress)
    threshold = abs(lead.values()[measure]) * (1 - _ROUNDING) - _ROUNDING**2
    as_large = 0
    for totals in lead.resampler(seed).swapped_totals(draws, progress):
        # A swap that leaves the measure undefined counts against the lead.
        as_large += int(np.count_nonzero(~(np.abs(lead.finish(totals)[measure]) < threshold)))
    p = (as_large + 1) / (draws + 1)
    if p >= SIGNIFICANCE_LEVEL and observed.low is not None and observed.high is not None:
        # On few items the bootstrap is too sure, and would rule out what the test does not.
        observed = replace(observed, low=min(observed.low, 0.0), high=max(observed.high, 0.0))
    return observed, p


def holm(p_values: Sequence[float]) -> list[float]:
    """p values corrected so that the chance of any false alarm among them stays at the level.

    The k-th smallest of m is multiplied by m - k + 1, and none falls below an earlier one.

    Source: Holm (1979), "A simple sequentially rejective multiple test procedure".

    >>> holm([0.01, 0.04, 0.03])
    [0.03, 0.06, 0.06]
    """
    order = np.argsort(p_values)
    raised = np.array(p_values)[order] * np.arange(len(order), 0, -1)
    return np.maximum.accumulate(raised).clip(max=1)[np.argsort(order)].tolist()


def _difference(first: ItemStatistics, second: ItemStatistics, measure: str) -> ItemStatistics:
    """The first system's measure minus the second's, from their statistics side by side."""
    width, unseen = first.rows.shape[1], first.unseen

    def finish(totals: FloatArray) -> dict[str, FloatArray]:
        ours, theirs = first.finish(totals[:, :width]), second.finish(totals[:, width:])
        return {measure: ours[measure] - theirs[measure]}

    if unseen is not None:
        # One half of those rows is right and the other wrong: either system could win an item.
        unseen = beside(unseen, unseen[np.roll(np.arange(unseen.shape[0]), unseen.shape[0] // 2)])
    if first.pattern is None and second.pattern is None:
        rows, pattern = beside(first.rows, second.rows), None
    else:
        in_first, in_second, pattern = pair_patterns(first.row_of_item, second.row_of_item)
        rows = beside(first.rows[in_first], second.rows[in_second])
    return ItemStatistics(rows, finish, pattern=pattern, unseen=unseen, n=first.n)


def unpaired_difference(first: Estimate, second: Estimate) -> tuple[Estimate, float | None]:
    """The second estimate less the first, from separate samples, and the two-sided p.

    The variances are recovered from the side of each interval that faces the other estimate, so
    this holds for any measure and any design. There is no p without both intervals.

    Source: Zou and Donner (2008), "Construction of confidence limits about effect measures".

    >>> change, p = unpaired_difference(Estimate(0.25, 0.22, 0.28), Estimate(0.75, 0.71, 0.79))
    >>> change.value, round(change.low, 2), p < 0.001
    (0.5, 0.45, True)
    """
    if first.value is None or second.value is None:
        return Estimate(None, undefined="one of the two figures is undefined"), None
    change = second.value - first.value
    if first.low is None or first.high is None or second.low is None or second.high is None:
        return Estimate(change), None
    below = hypot(second.value - second.low, first.high - first.value)
    above = hypot(second.high - second.value, first.value - first.low)
    error = (below if change > 0 else above) / NormalDist().inv_cdf(1 - SIGNIFICANCE_LEVEL / 2)
    p = erfc(abs(change) / error / sqrt(2)) if error else None
    return Estimate(change, change - below, change + above), p
