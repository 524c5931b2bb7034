"""Measures of ratings, as points on the number line. A system's NaN is a missing prediction."""

import numpy as np

from annotool.model.arrays import FloatArray
from annotool.stats.fractions import ratio
from annotool.stats.item_statistics import (
    SIMPLE,
    ItemDesign,
    ItemStatistics,
    mean_statistics,
    undefined_statistics,
)
from annotool.stats.matrices import summed_table
from annotool.stats.scoring.ranks import Ranks

NO_PREDICTION = "some items have no prediction"
CONSTANT = "the gold or the system gives every item the same rating"
_OPEN_SCALE = "no scale was declared"

# A variance this much smaller than the mean square is rounding error.
_ROUNDING = 1e-12


def error_statistics(gold: FloatArray, system: FloatArray, width: float | None) -> ItemStatistics:
    """MAE = mean |system - gold|, RMSE = √mean (system - gold)², and accuracy = the share equal.

    A missing prediction is off by the whole `width` of the scale, and no rating by more, so that
    leaving one out never pays. Without a width, a missing one leaves MAE and RMSE undefined.

    >>> error_statistics(np.array([1.0, 2.0]), np.array([2.0, np.nan]), 4).values()["mae"]
    2.5
    """
    error = np.abs(system - gold)
    unbounded = width is None and np.isnan(system).any()
    spread = float(np.ptp(gold)) if width is None else width
    error = np.nan_to_num(error, nan=spread) if width is None else np.fmin(error, width)

    def finish(totals: FloatArray) -> dict[str, FloatArray]:
        absolute, squared, equal = ratio(totals[:, :3], totals[:, 3:]).T
        if unbounded:
            absolute = squared = np.full(len(totals), np.nan)
        return {"mae": absolute, "rmse": np.sqrt(squared.clip(0)), "accuracy": equal}

    rows = np.column_stack([error, error**2, system == gold, np.ones(len(gold))])
    step = spread / max(len(np.unique(gold)) - 1, 1)
    reason = f"{NO_PREDICTION}, and {_OPEN_SCALE}"
    return ItemStatistics(
        rows, finish, reason, unseen=np.array([[0, 0, 1, 1], [step, step**2, 0, 1]])
    )


def moment_statistics(gold: FloatArray, system: FloatArray) -> ItemStatistics:
    """Pearson's r = cov / (sd × sd), and kappa with quadratic weights,
    2 cov / (var + var + (difference of means)²).

    Both are undefined with missing predictions; r also where either side is constant, and kappa
    where both are the same constant.

    Source: Cohen (1968), "Weighted kappa".

    >>> statistics = moment_statistics(np.array([1.0, 2, 5, 5, 1]), np.array([2.0, 2, 5, 2, 1]))
    >>> round(statistics.values()["kappa_quadratic"], 4)
    0.6269
    """
    if np.isnan(system).any():
        return undefined_statistics(["pearson", "kappa_quadratic"], NO_PREDICTION, len(gold))
    x, y = gold - np.median(gold), system - np.median(gold)

    def finish(totals: FloatArray) -> dict[str, FloatArray]:
        mean_x, mean_y, xx, yy, xy = ratio(totals[:, :5], totals[:, 5:]).T
        var_x, var_y, cov = _variance(xx, mean_x), _variance(yy, mean_y), xy - mean_x * mean_y
        return {
            "pearson": ratio(cov, np.sqrt(var_x * var_y)).clip(-1, 1),
            "kappa_quadratic": ratio(2 * cov, var_x + var_y + (mean_x - mean_y) ** 2),
        }

    return ItemStatistics(
        np.column_stack([x, y, x * x, y * y, x * y, np.ones(len(x))]), finish, CONSTANT
    )


def linear_kappa_statistics(
    gold: FloatArray, system: FloatArray, points: FloatArray
) -> ItemStatistics:
    """Kappa with linear weights = 1 - MAE / the MAE of the same ratings paired at random.

    `points` lists, in order, every rating that occurs. It is undefined as the quadratic one is.

    Source: Cohen (1968), "Weighted kappa".

    >>> gold, system = np.array([0.0, 1, 2, 0, 2]), np.array([1.0, 1, 2, 0, 1])
    >>> round(linear_kappa_statistics(gold, system, np.arange(3.0)).values()["kappa_linear"], 4)
    0.5455
    """
    if np.isnan(system).any():
        return undefined_statistics(["kappa_linear"], NO_PREDICTION, len(gold))
    every, size = np.arange(len(gold)), len(points)
    entries = [
        (every, np.searchsorted(points, gold), 1.0),
        (every, size + np.searchsorted(points, system), 1.0),
    ]
    rows = summed_table(
        [*entries, (every, 2 * size, np.abs(system - gold))], (len(gold), 2 * size + 1)
    )

    def finish(totals: FloatArray) -> dict[str, FloatArray]:
        x, y = (np.cumsum(side, axis=1) for side in np.split(totals[:, :-1], 2, axis=1))
        items = x[:, -1:]
        # Two ratings are apart by each gap between points that has one of them on either side.
        by_chance = (x * (items - y) + y * (items - x))[:, :-1] @ np.diff(points)
        return {"kappa_linear": 1 - ratio(totals[:, -1] * items[:, 0], by_chance)}

    return ItemStatistics(rows, finish, CONSTANT)


def spearman_statistics(
    gold: FloatArray, system: FloatArray, design: ItemDesign = SIMPLE
) -> ItemStatistics:
    """Spearman's rho: Pearson's r of the ranks, with ties at their mean rank.

    It is undefined as r is. Each item carries its influence, as in `curves`. With weights, the
    result holds `under` that design only.

    Source: Spearman (1904), "The proof and measurement of association between two things".

    >>> statistics = spearman_statistics(np.array([1.0, 2, 3]), np.array([1.0, 9, 4]))
    >>> round(statistics.values()["spearman"], 4)
    0.5
    """
    if np.isnan(system).any():
        return undefined_statistics(["spearman"], NO_PREDICTION, len(gold))
    sides, n = (Ranks(gold), Ranks(system)), len(gold)
    if min(side.count for side in sides) < 2:
        return undefined_statistics(["spearman"], CONSTANT, n)
    weights = design.relative_weights(n)
    u, v = (0.5 - side.above(weights) / n for side in sides)
    sd_u, sd_v = (np.sqrt(weights @ ranks**2 / n) for ranks in (u, v))
    u, v = u / sd_u, v / sd_v
    rho = weights @ (u * v) / n
    # An item counts through its own ranks, and by moving up the rank of every item above it.
    influence = u * v - rho * (u * u + v * v) / 2
    influence += sides[0].above(weights * (v - rho * u)) / (n * sd_u)
    influence += sides[1].above(weights * (u - rho * v)) / (n * sd_v)
    by_item = rho + influence - weights @ influence / n
    return mean_statistics({"spearman": by_item}, low=-1, divisible=False)


def _variance(mean_square: FloatArray, mean: FloatArray) -> FloatArray:
    variance = mean_square - mean**2
    return np.where(variance > _ROUNDING * mean_square, variance, 0)
