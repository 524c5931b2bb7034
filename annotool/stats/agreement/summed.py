"""The form that every coefficient takes, so that one resampler serves them all."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import isfinite

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.defaults import SEED
from annotool.model.estimate import Estimate
from annotool.model.progress import Progress, silent
from annotool.stats.resampling import (
    METHOD,
    RESAMPLES,
    Bootstrap,
    Statistics,
    estimates,
    jackknife_interval,
)

NO_SHARED_ITEM = "no item has two answers"
NO_VARIATION = "every answer is the same, so chance alone explains the agreement"

BOOTSTRAP = f"a {METHOD} over items ({RESAMPLES:,} resamples)"
JACKKNIFE = "a jackknife over random groups of items"
# With more statistics than this, as a crowd's many pairs have, resampling takes too long.
MOST_RESAMPLED_COLUMNS = 2500
# Past this share of thin parts, as in a crowd, the jackknife alone gives the interval.
MOSTLY_THIN = 0.5
# In a larger team, the made-up unanimous items are far-fetched, and count for less.
_SMALL_TEAM = 5

# "value" and, where the coefficient has them, "observed" and "expected"; one entry a resample.
Parts = dict[str, FloatArray]
Ends = tuple[float | None, float | None]


class Undefined(Exception):
    """The measure has no value on these answers. The message says why."""


@dataclass(frozen=True)
class Summed:
    """A measure as statistics that are summed over items, and a way to finish the sums.

    A row of `statistics` stands for `weights` items. Rows of weight 0 are items that were not
    seen but could have been, which only widen the interval.
    """

    statistics: Statistics
    weights: IntArray
    finish: Callable[[FloatArray], Parts]
    # The items that have at least two answers.
    n: int
    undefined: str = NO_VARIATION
    bounds: tuple[float, float] = (-np.inf, 1.0)
    # The value is a mean over parts, of which this share have so few items that reweighting items
    # hardly moves them. Only leaving items out, as the jackknife does, shows how unsteady they are.
    thin_share: float = 0
    # What the rows of weight 0 count as together. In simulation, this gives the best coverage.
    unseen_items: float = 2.25
    answers_an_item: float = 2
    # In order, a code of what each column counts, if that is the same in any part of the answers.
    columns: IntArray | None = None
    # Where resamples run low, a way to finish them that does not. The interval holds both.
    corrected: Callable[[FloatArray], Parts] | None = None

    @property
    def method(self) -> str:
        """How the interval is found."""
        first, *others = self._ways
        return f"the outer ends of {' and of '.join(self._ways)}" if others else first

    @property
    def _ways(self) -> list[str]:
        if self.statistics.shape[1] > MOST_RESAMPLED_COLUMNS or self.thin_share > MOSTLY_THIN:
            return [JACKKNIFE]
        return [BOOTSTRAP, JACKKNIFE] if self.thin_share else [BOOTSTRAP]

    @property
    def value(self) -> float | None:
        return self.estimate(intervals=False).value

    @cached_property
    def _totals(self) -> FloatArray:
        return self.weights.astype(float) @ self.statistics

    def exchanging(self, old: Summed, new: Summed) -> Summed:
        """The sum of all items as one row, with `new` answers in place of some items' `old` ones.

        All three name their `columns`, and `new` counts nothing that the whole does not.
        """
        totals = self._totals.copy()
        for sign, part in (-1, old), (1, new):
            assert self.columns is not None
            assert part.columns is not None
            used = np.flatnonzero(part._totals)
            totals[np.searchsorted(self.columns, part.columns[used])] += sign * part._totals[used]
        n = self.n - old.n + new.n
        return replace(self, statistics=totals[np.newaxis], weights=np.ones(1, int), n=n)

    def estimate(
        self, *, intervals: bool = True, seed: int = SEED, progress: Progress = silent
    ) -> Estimate:
        if not self.n:
            return Estimate(None, n=0, undefined=NO_SHARED_ITEM)
        unseen = self.statistics[np.flatnonzero(self.weights == 0)] if intervals else None
        plausible = min(1, _SMALL_TEAM / self.answers_an_item)
        sample = Bootstrap(
            self.statistics,
            self.weights,
            unseen=unseen,
            unseen_items=self.unseen_items * plausible,
            seed=seed,
        )
        parts = {name: part for name, part in sample.values(self.finish).items() if isfinite(part)}
        found = Estimate(
            parts.get("value"),
            n=self.n,
            observed=parts.get("observed"),
            expected=parts.get("expected"),
        )
        if found.value is None:
            return replace(found, undefined=self.undefined)
        if not intervals or self.n < 2:
            return found
        ends = [
            end
            for way in self._ways
            for end in self._ends(way, sample, progress)
            if end is not None
        ]
        if not ends:
            return found
        low, high = max(min(ends), self.bounds[0]), min(max(ends), self.bounds[1])
        return replace(found, low=low, high=high)

    def _ends(self, way: str, sample: Bootstrap, progress: Progress) -> Ends:
        def value_only(totals: FloatArray) -> Parts:
            return {"value": self.finish(totals)["value"]}

        if way == JACKKNIFE:
            return jackknife_interval(sample, lambda totals: value_only(totals)["value"], progress)
        others = [self.corrected] if self.corrected else []
        found = estimates(sample, value_only, alternatives=others, progress=progress)["value"]
        return found.low, found.high


def answers_an_item(answers: IntArray | FloatArray, weights: IntArray) -> float:
    return max(2, float(answers @ weights / max(1, weights.sum())))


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
