"""The six intraclass correlations of Shrout and Fleiss."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from annotool.model.arrays import FloatArray
from annotool.model.progress import Progress
from annotool.stats.agreement.coefficient import FEW_RATED_ITEMS, Undefined, coefficient, mean_team
from annotool.stats.agreement.ratings import Ratings
from annotool.stats.grouping import renumber
from annotool.stats.item_statistics import BOOTSTRAP, JACKKNIFE, IntervalMethod, ItemStatistics
from annotool.stats.matrices import beside, tabulate
from annotool.stats.resampling import Ends, Resampler

F_TEST = "the F distribution, as in Shrout and Fleiss (1979)"
MIN_RESAMPLED_ITEMS = 10


class Anova(NamedTuple):
    """Mean squares. In the one-way model, `error` is all that varies within items."""

    n: FloatArray
    k: FloatArray
    items: FloatArray
    annotators: FloatArray
    error: FloatArray
    error_freedom: FloatArray

    def correlation(self, model: int, average: bool) -> FloatArray:
        offsets = (self.annotators - self.error) / self.n if model == 2 else 0
        noise = offsets if average else (self.k - 1) * self.error + self.k * offsets
        return (self.items - self.error) / (self.items + noise)


def icc(ratings: Ratings, points: FloatArray, model: int, average: bool = False) -> ItemStatistics:
    """The share of the variance that is due to items, for one rating or the `average` of k.

    With mean squares B between items, W within them, J between annotators and E the residual:
    ICC1 = (B - W) / (B + (k - 1) W), ICC2 = (B - E) / (B + (k - 1) E + k (J - E) / n) and
    ICC3 = (B - E) / (B + (k - 1) E). Model 1 takes every item with two ratings, with the usual
    k of an unbalanced design; models 2 and 3 take the items that every annotator rated.
    Undefined with fewer than two such items, or where the ratings do not vary.
    Source: Shrout and Fleiss (1979), Intraclass correlations: uses in assessing rater reliability.

    >>> icc(Ratings.of([[0, 1], [1, 2], [2, 3]]), np.arange(4.0), model=3).value
    1.0
    """
    item, annotator, value, repeats = ratings.profiles
    answers = np.bincount(item, minlength=len(repeats))
    team, member = renumber(annotator)
    counted = answers >= (2 if model == 1 else max(2, len(team)))
    n = int(repeats[counted].sum())
    if n < 2 and repeats[answers > 1].any():
        who = "two annotators" if model == 1 else "every annotator"
        raise Undefined(f"it needs at least two items that {who} rated")
    kept = counted[item]
    # Centred on a rating that was given, equal ratings have sums of squares of exactly 0.
    x = (points[value] - points[value[kept][:1]].sum()) * kept
    sums = np.bincount(item, x, len(repeats))
    sizes = answers * counted
    squares = np.bincount(item, x**2, len(repeats))
    statistics = beside(counted, sizes, sizes**2, sums, sums**2 / np.maximum(sizes, 1), squares)
    if model != 1:
        statistics = beside(statistics, tabulate(item, member, x, (len(repeats), len(team))))
    correlation = coefficient(
        statistics,
        repeats,
        lambda totals: {"value": _anova(totals, model).correlation(model, average)},
        n,
        undefined="the ratings do not vary from item to item",
        team=mean_team(answers, repeats),
        lowest=-np.inf,
    )
    if n >= FEW_RATED_ITEMS:
        return correlation
    # The F interval assumes normal errors, which ratings seldom have: in simulation, it held the
    # true value as little as 75% of the time. Resampling does without that, but needs more items.
    f_test = IntervalMethod(F_TEST, partial(_f_test, model, average), needs_simple_design=True)
    # Normal errors never make all the ratings of an item coincide.
    coincide = (repeats > 0) & counted & np.isclose(squares * sizes, sums**2, rtol=1e-12, atol=0)
    resampled = [BOOTSTRAP, JACKKNIFE] if n >= MIN_RESAMPLED_ITEMS or coincide.any() else []
    return replace(correlation, methods=[*resampled, f_test])


def _f_test(
    model: int,
    average: bool,
    statistics: ItemStatistics,
    sample: Resampler,
    measures: Sequence[str],
    progress: Progress,
) -> Mapping[str, Ends]:
    with np.errstate(divide="ignore", invalid="ignore"):
        low, high = _f_interval(_anova(sample.totals[np.newaxis], model), model, average).tolist()
    # With no residual at all, the F test has nothing to go on.
    if not low < high:
        return BOOTSTRAP.find(statistics, sample, measures, progress)
    return {"value": (low, high)}


def _anova(totals: FloatArray, model: int) -> Anova:
    n, answers, squared_sizes, total, between, squares = totals[:, :6].T
    k = (answers - squared_sizes / answers) / (n - 1)
    level = total**2 / answers
    items, within = np.maximum(between - level, 0), np.maximum(squares - between, 0)
    if model == 1:
        annotators, freedom = np.zeros_like(n), answers - n
    else:
        annotators, freedom = (totals[:, 6:] ** 2).sum(axis=1) / n - level, (n - 1) * (k - 1)
    error = np.maximum(within - annotators, 0)
    return Anova(n, k, items / (n - 1), annotators / (k - 1), error / freedom, freedom)


def _f_interval(anova: Anova, model: int, average: bool) -> FloatArray:
    from scipy.special import fdtri

    n, k, items, annotators, error, freedom = anova
    if model == 2:
        # Satterthwaite's degrees of freedom for a sum of two mean squares.
        single = anova.correlation(model, average=False)
        a, b = k * single * annotators, (n * (1 + (k - 1) * single) - k * single) * error
        freedom = (a + b) ** 2 / (a**2 / (k - 1) + b**2 / freedom)
    critical = fdtri(n - 1, freedom, np.array([0.975, 0.025]))
    return anova._replace(items=items / critical).correlation(model, average)
