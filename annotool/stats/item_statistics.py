"""The form that every measure takes: statistics of each item, and a way to finish their sums.

Intervals, paired tests, weights and groups are written once, for this form, and so hold for every
coefficient of agreement and every score.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf, isfinite
from typing import Any, NamedTuple

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.defaults import SEED
from annotool.model.estimate import Estimate
from annotool.model.progress import Progress, silent
from annotool.stats.fractions import ratio
from annotool.stats.grouping import renumber
from annotool.stats.matrices import Matrix, tabulate
from annotool.stats.resampling import METHOD, RESAMPLES, Ends, Finish, Resampler

# The one measure of a coefficient. Its `finish` may also give "observed" and "expected".
VALUE = "value"


@dataclass(frozen=True, eq=False)
class ItemDesign:
    """How the items were sampled. Each array has one entry per item.

    An item counts in proportion to its weight, which is positive. Items with the same code in
    `groups`, such as the sentences of one document, are resampled and swapped together.
    """

    weights: FloatArray | None = None
    groups: IntArray | None = None

    @property
    def is_simple(self) -> bool:
        """Whether the items are a simple random sample."""
        return self.weights is None and self.groups is None

    def take(self, items: IntArray) -> ItemDesign:
        return ItemDesign(
            None if self.weights is None else self.weights[items],
            None if self.groups is None else self.groups[items],
        )

    def relative_weights(self, items: int) -> FloatArray:
        """The weights, scaled to a mean of 1."""
        return np.ones(items) if self.weights is None else self.weights / self.weights.mean()


SIMPLE = ItemDesign()


class IntervalMethod(NamedTuple):
    """One way to find the 95% intervals of some measures."""

    description: str
    find: Callable[[ItemStatistics, Resampler, Sequence[Any], Progress], Mapping[Any, Ends]]
    # It assumes independent items of equal weight.
    needs_simple_design: bool = False


def _bootstrap(
    statistics: ItemStatistics, sample: Resampler, measures: Sequence[Any], progress: Progress
) -> Mapping[Any, Ends]:
    finishes = [statistics.finish, *statistics.alternatives]
    return sample.bootstrap_intervals(finishes, measures, progress)


def _jackknife(
    statistics: ItemStatistics, sample: Resampler, measures: Sequence[Any], progress: Progress
) -> Mapping[Any, Ends]:
    return {key: sample.jackknife_interval(statistics.finish, key, progress) for key in measures}


BOOTSTRAP = IntervalMethod(f"a {METHOD} ({RESAMPLES:,} resamples)", _bootstrap)
JACKKNIFE = IntervalMethod("a delete-a-group jackknife", _jackknife)


@dataclass(frozen=True, eq=False)
class ItemStatistics:
    """A family of measures, ready to be estimated.

    `rows` has one column per statistic and one row per item, unless equal items share a row: then
    `pattern` gives each item's row or, where the items need not be told apart, `repeats` says how
    many items each row stands for. Two systems' statistics of one family have the same columns.

    >>> right_and_all = np.array([[1, 1]] * 80 + [[0, 1]] * 20)
    >>> accuracy = ItemStatistics(right_and_all, lambda sums: {VALUE: sums[:, 0] / sums[:, 1]})
    >>> found = accuracy.estimate()
    >>> found.value, round(found.low, 1), found.n
    (0.8, 0.7, 100)
    """

    rows: Matrix
    finish: Finish[Any]
    # Why a measure is undefined, where it is.
    undefined: str | Mapping[Any, str] = "there is nothing to score"
    pattern: IntArray | None = None
    # Rows that could occur, such as a right and a wrong answer, and how many items they count as
    # together. They keep the interval of a small, flawless sample from shrinking to a point.
    unseen: Matrix | None = None
    unseen_items: float = 1.0
    repeats: IntArray | None = None
    # The number of items to report, if that is not the number of rows that are resampled.
    n: int | None = None
    # Why every measure is undefined where `n` is 0.
    empty: str = "there are no items"
    # False where the rows hold for the whole sample only, and say nothing of a part of it.
    divisible: bool = True
    # Ways to finish some measures on other fair assumptions. A bootstrap interval holds them all.
    alternatives: Sequence[Finish[Any]] = ()
    # An interval reaches the outer ends of all the methods, and stays within the bounds.
    methods: Sequence[IntervalMethod] = (BOOTSTRAP,)
    bounds: tuple[float, float] = (-inf, inf)
    # A code, in order, for what each column counts, if that is the same in any part of the items.
    columns: IntArray | None = None

    @cached_property
    def items_per_row(self) -> IntArray:
        if self.pattern is not None:
            return np.bincount(self.pattern, minlength=self.rows.shape[0])
        return np.ones(self.rows.shape[0], np.intp) if self.repeats is None else self.repeats

    @property
    def row_of_item(self) -> IntArray:
        if self.pattern is not None:
            return self.pattern
        return np.arange(self.rows.shape[0]).repeat(self.items_per_row)

    @cached_property
    def totals(self) -> FloatArray:
        return self.items_per_row.astype(float) @ self.rows

    def values(self) -> dict[Any, float]:
        """Each measure, or NaN where it is undefined."""
        return self.resampler().values(self.finish)

    @property
    def value(self) -> float | None:
        """The value of a coefficient, or None where it is undefined."""
        return self.estimate(intervals=False).value

    def estimates(
        self,
        measures: Iterable[Any] | None = None,
        *,
        intervals: bool = True,
        seed: int = SEED,
        progress: Progress = silent,
    ) -> dict[Any, Estimate]:
        """These measures, or every measure of the family."""
        values = self.values()
        wanted = values if measures is None else {key: values[key] for key in measures}
        return self._estimates(wanted, intervals, seed, progress)

    def estimate(
        self,
        measure: Any = VALUE,
        *,
        intervals: bool = True,
        seed: int = SEED,
        progress: Progress = silent,
    ) -> Estimate:
        """One measure, with its observed and expected parts where `finish` gives those."""
        if self.n == 0:
            return Estimate(None, n=0, undefined=self.empty)
        values = self.values()
        found = self._estimates({measure: values[measure]}, intervals, seed, progress)[measure]
        parts = {name: part for name, part in values.items() if isfinite(part)}
        return replace(found, observed=parts.get("observed"), expected=parts.get("expected"))

    @property
    def method(self) -> str:
        """How the intervals are found, in words."""
        *others, last = (method.description for method in self.methods)
        return f"the widest limits given by {', '.join(others)} and {last}" if others else last

    def resampler(self, seed: int = SEED) -> Resampler:
        return Resampler(
            self.rows, self.items_per_row, self.totals, self.unseen, self.unseen_items, seed
        )

    def take(self, items: IntArray) -> ItemStatistics:
        """The statistics of some of the items."""
        used, pattern = np.unique(self.row_of_item[items], return_inverse=True)
        return replace(self, rows=self.rows[used], pattern=pattern, repeats=None, n=None)

    def grouped(self, group: IntArray, weights: FloatArray | None = None) -> ItemStatistics:
        """One item for each group, whose statistics are the weighted sum of its members'."""
        distinct, place = renumber(group)
        shape, amounts = (len(distinct), self.rows.shape[0]), 1 if weights is None else weights
        members = tabulate(place, self.row_of_item, amounts, shape, max_dense=0)
        return replace(self, rows=members @ self.rows, pattern=None, repeats=None, columns=None)

    def under(self, design: ItemDesign) -> ItemStatistics:
        """With the design's weights and groups. Its arrays are in the order of `row_of_item`.

        Statistics that are not `divisible` must have been computed with the same weights.

        >>> hits = mean_statistics({"hits": np.array([1.0, 0.0])})
        >>> hits.under(ItemDesign(weights=np.array([3.0, 1.0]))).values()
        {'hits': 0.75}
        """
        items = int(self.items_per_row.sum())
        if design.is_simple or not items:
            return self
        groups = np.arange(items) if design.groups is None else design.groups
        methods = [method for method in self.methods if not method.needs_simple_design]
        return replace(
            self.grouped(groups, design.relative_weights(items)),
            n=items if self.n is None else self.n,
            methods=methods or (BOOTSTRAP,),
        )

    def exchanging(self, old: ItemStatistics, new: ItemStatistics) -> ItemStatistics:
        """The sum of all items as one row, with `new` answers in place of some items' `old` ones.

        All three have `columns` and `n`, and `new` counts nothing that the whole does not.
        """
        assert self.columns is not None
        assert self.n is not None
        totals, n = self.totals.copy(), self.n
        for sign, part in (-1, old), (1, new):
            assert part.columns is not None
            assert part.n is not None
            used = np.flatnonzero(part.totals)
            totals[np.searchsorted(self.columns, part.columns[used])] += sign * part.totals[used]
            n += sign * part.n
        return replace(self, rows=totals[np.newaxis], pattern=None, repeats=None, n=n)

    def _estimates(
        self, values: Mapping[Any, float], intervals: bool, seed: int, progress: Progress
    ) -> dict[Any, Estimate]:
        sample = self.resampler(seed)
        n = sample.size if self.n is None else self.n
        ends: dict[Any, list[float]] = {key: [] for key in values if isfinite(values[key])}
        if intervals and ends and min(n, sample.size) > 1:
            for method in self.methods:
                for key, found in method.find(self, sample, list(ends), progress).items():
                    ends[key] += found or ()

        def estimate(key: Any) -> Estimate:
            if key not in ends:
                reason = self.undefined if isinstance(self.undefined, str) else self.undefined[key]
                return Estimate(None, n=n, undefined=reason)
            if not ends[key]:
                return Estimate(values[key], n=n)
            value = values[key]
            # With missing answers, a coefficient can itself fall below its usual range.
            floor = self.bounds[0] if value >= self.bounds[0] else -inf
            low, high = max(min(ends[key]), floor), min(max(ends[key]), self.bounds[1])
            return Estimate(value, float(low), float(high), n)

        return {key: estimate(key) for key in values}


def mean_statistics(
    scores: Mapping[str, FloatArray], *, low: float = 0, divisible: bool = True
) -> ItemStatistics:
    """Measures that are the mean of a score of each item, and lie between `low` and 1.

    >>> mean_statistics({"hits": np.array([1.0, 0.5])}).values()
    {'hits': 0.75}
    """
    names, columns = list(scores), list(scores.values())

    def finish(totals: FloatArray) -> dict[str, FloatArray]:
        return {
            name: ratio(totals[:, n], totals[:, -1]).clip(low, 1) for n, name in enumerate(names)
        }

    rows = np.column_stack([*columns, np.ones(len(columns[0]))])
    worst_and_best = np.array([[0] * len(names) + [1], [1] * len(names) + [1]])
    return ItemStatistics(rows, finish, unseen=worst_and_best, divisible=divisible)


def ratio_statistics(name: str, part: IntArray, whole: IntArray, undefined: str) -> ItemStatistics:
    """A measure that is one count over another, both summed over the items.

    >>> ratio_statistics("right", np.array([1, 2]), np.array([1, 3]), "no tokens").values()
    {'right': 0.75}
    """

    def finish(totals: FloatArray) -> dict[str, FloatArray]:
        return {name: ratio(totals[:, 0], totals[:, 1])}

    rows, all_and_none = np.column_stack([part, whole]), np.array([[1, 1], [0, 1]])
    return ItemStatistics(rows, finish, undefined, unseen=all_and_none)


def undefined_statistics(names: Sequence[str], reason: str, items: int) -> ItemStatistics:
    """Measures that have no value on these items, for the reason given."""

    def finish(totals: FloatArray) -> dict[str, FloatArray]:
        return {name: np.full(len(totals), np.nan) for name in names}

    return ItemStatistics(np.ones((items, 1)), finish, reason, divisible=False)
