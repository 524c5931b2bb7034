"""The one resampler behind every interval and paired test.

A measure is split in two: statistics of each item, which are summed, and a `Finish` that turns
the sums into the value. A resample is then only another weighted sum.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from math import erfc, isfinite, sqrt
from typing import TypeAlias, TypeVar

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.defaults import SEED
from annotool.model.estimate import Estimate
from annotool.model.progress import Progress, silent
from annotool.stats.matrices import Matrix, tabulate

# One row an item, one column a statistic.
Statistics: TypeAlias = Matrix

_MOST_DENSE_MEMBERS = 4_000_000

Key = TypeVar("Key")

# From totals, one row a resample, to each measure's value in each. NaN where it is undefined.
Finish: TypeAlias = Callable[[FloatArray], Mapping[Key, FloatArray]]

RESAMPLES = 2000
# Past this many distinct rows, items are resampled in random groups. A sum has the same spread
# either way, and with so many groups an interval's width moves by about 2%.
_MOST_UNITS = 1000
_CELLS_A_BATCH = 250_000

METHOD = "Bayesian bootstrap"

_CELLS = 5_000_000
_FEWEST_GROUPS, _MOST_GROUPS = 20, 200


def distinct_rows(statistics: Statistics) -> tuple[IntArray, IntArray]:
    """One position for each distinct row, and for every row its place among those.

    >>> chosen, place = distinct_rows(np.array([[1, 0], [0, 2], [1, 0]]))
    >>> len(chosen), bool(place[0] == place[2])
    (2, True)
    """
    order = np.argsort(fingerprints := _fingerprints(statistics))
    starts = np.diff(fingerprints[order], prepend=np.nan) != 0
    place = np.empty(len(order), np.intp)
    place[order] = np.cumsum(starts) - 1
    return order[starts], place


def _fingerprints(statistics: Statistics) -> FloatArray:
    """A random projection of each row, which tells rows apart without comparing them."""
    direction = np.random.default_rng(0).uniform(1, 2, statistics.shape[1])
    if isinstance(statistics, np.ndarray):
        # Unlike BLAS, this adds up every row in the same order, so equal rows give equal sums.
        return np.einsum("ij,j->i", statistics, direction)
    return statistics @ direction


def dealt(weights: IntArray, groups: int, generator: np.random.Generator, *, dense: bool) -> Matrix:
    """Deal the items at random into groups of equal size: groups by rows, with how many of each.

    It is `dense` only if it is small enough too.
    """
    items = generator.permutation(np.repeat(np.arange(len(weights)), weights))
    group = np.arange(len(items)) * groups // len(items)
    return tabulate(group, items, 1, (groups, len(weights)), _MOST_DENSE_MEMBERS * dense)


class Bootstrap:
    """Resamples the rows of `statistics`, of which each stands for `weights` items, or for one.

    `unseen` holds a few rows that could occur although the sample may lack them, such as a right
    and a wrong answer. Together they count as `unseen_items`, in intervals only, and keep the
    interval of a small, flawless sample from shrinking to a point.

    The items' weights in a resample are drawn from a Dirichlet distribution (Rubin 1981), so
    totals are fractional, and no rare label ever drops out.
    """

    def __init__(
        self,
        statistics: Statistics,
        weights: IntArray | None = None,
        *,
        unseen: Statistics | None = None,
        unseen_items: float = 1.0,
        seed: int = SEED,
        resamples: int = RESAMPLES,
    ) -> None:
        self._statistics = statistics
        self._weights = np.ones(statistics.shape[0], np.intp) if weights is None else weights
        self.unseen = unseen if unseen is not None and unseen.shape[0] else None
        self._unseen_items = unseen_items
        self._seed = seed
        self.resamples = resamples
        self.items = int(self._weights.sum())
        self.totals: FloatArray = self._weights.astype(float) @ statistics

    @cached_property
    def units(self) -> tuple[Statistics, IntArray]:
        """The few rows that are drawn from, and how often each occurs. They sum to `totals`."""
        chosen, place = distinct_rows(self._statistics)
        if len(chosen) <= _MOST_UNITS:
            weights = np.bincount(place, self._weights).astype(np.intp)
            return self._statistics[chosen].astype(float), weights
        return self._members(_MOST_UNITS) @ self._statistics, np.ones(_MOST_UNITS, np.intp)

    def group_totals(self, groups: int) -> Iterator[FloatArray]:
        """The totals of random groups of items, one a row, in batches of bounded size."""
        members, batch = self._members(groups), max(1, _CELLS_A_BATCH // len(self.totals))
        for start in range(0, groups, batch):
            totals = members[start : start + batch] @ self._statistics
            yield totals if isinstance(totals, np.ndarray) else totals.toarray()

    def _members(self, groups: int) -> Statistics:
        generator = np.random.default_rng([self._seed, 1])
        dense = isinstance(self._statistics, np.ndarray)
        return dealt(self._weights, groups, generator, dense=dense)

    def resampled_totals(self, progress: Progress = silent) -> Iterator[FloatArray]:
        """The totals of every resample, one a row, in batches of bounded size."""
        rows, weights = self.units
        if not isinstance(rows, np.ndarray) and 10 * rows.nnz > np.prod(rows.shape):
            rows = rows.toarray()
        generator = np.random.default_rng(self._seed)
        batch = max(1, _CELLS_A_BATCH // max(rows.shape))
        # One number gives the same draws as an array of it, in less time.
        shape = 1 if (weights == 1).all() else weights
        for done in range(0, self.resamples, batch):
            progress("Resampling", done, self.resamples)
            size = min(batch, self.resamples - done)
            draws = generator.standard_gamma(shape, (size, len(weights)))
            totals = draws @ rows * (weights.sum() / draws.sum(axis=1, keepdims=True))
            if self.unseen is not None:
                count = self.unseen.shape[0]
                each = self._unseen_items / count
                totals += generator.standard_gamma(each, (size, count)) @ self.unseen
            yield totals

    def values(self, finish: Finish[Key]) -> dict[Key, float]:
        """Each measure on the sample itself."""
        finished = _quietly(finish, self.totals[np.newaxis])
        return {key: float(values[0]) for key, values in finished.items()}

    def distributions(
        self, finishes: Sequence[Finish[Key]], progress: Progress = silent
    ) -> list[dict[Key, FloatArray]]:
        """For each way to finish, each of its measures in every one of the same resamples."""
        batches = [
            [_quietly(finish, totals) for finish in finishes]
            for totals in self.resampled_totals(progress)
        ]
        return [
            {key: np.concatenate([batch[key] for batch in own]) for key in own[0]}
            for own in zip(*batches, strict=True)
        ]


def _quietly(finish: Finish[Key], totals: FloatArray) -> Mapping[Key, FloatArray]:
    with np.errstate(divide="ignore", invalid="ignore"):
        return finish(totals)


def estimates(
    bootstrap: Bootstrap,
    finish: Finish[Key],
    *,
    undefined: str | Mapping[Key, str] = "there is nothing to measure",
    intervals: bool = True,
    alternatives: Sequence[Finish[Key]] = (),
    progress: Progress = silent,
) -> dict[Key, Estimate]:
    """Every measure that `finish` gives. One that is not finite gets its `undefined` reason.

    `alternatives` work some measures out on other fair assumptions. Their intervals hold them all.

    >>> right_and_all = np.array([[1, 1]] * 80 + [[0, 1]] * 20)
    >>> found = estimates(Bootstrap(right_and_all), lambda t: {"accuracy": t[:, 0] / t[:, 1]})
    >>> found["accuracy"].value, round(found["accuracy"].low, 1), found["accuracy"].n
    (0.8, 0.7, 100)
    """
    values = bootstrap.values(finish)
    resampled = intervals and bootstrap.items > 1 and any(map(isfinite, values.values()))
    distributions = bootstrap.distributions([finish, *alternatives], progress) if resampled else []
    tail, found = _tail(max(2, bootstrap.items)), {}
    for key, value in values.items():
        if isfinite(value):
            low, high = _interval(value, [d[key] for d in distributions if key in d], tail)
            found[key] = Estimate(value, low, high, bootstrap.items)
        else:
            reason = undefined if isinstance(undefined, str) else undefined[key]
            found[key] = Estimate(None, n=bootstrap.items, undefined=reason)
    return found


def _tail(items: int) -> float:
    """A little under 2.5%: resamples of few items vary less than new samples would.

    Source: Hesterberg (2015), What teachers should know about the bootstrap.
    """
    reach = student_quantile(items - 1) * sqrt((items + 1) / (items - 1))
    return erfc(reach / sqrt(2)) / 2


def _interval(
    value: float, distributions: Sequence[FloatArray], tail: float
) -> tuple[float | None, float | None]:
    """All but the tails, stretched to hold the value where that lies at the end of its range."""
    ends = []
    for distribution in distributions:
        defined = np.sort(distribution[np.isfinite(distribution)])
        if len(defined):
            cut = int(tail * len(defined))
            ends += [float(defined[cut]), float(defined[-1 - cut])]
    return (min(value, *ends), max(value, *ends)) if ends else (None, None)


def student_quantile(freedom: int) -> float:
    """The 97.5th percentile of Student's t, by a series that spares the import of scipy.

    >>> round(student_quantile(19), 3)
    2.093
    """
    return 1.959964 + 2.372272 / freedom + 2.822499 / freedom**2 + 2.555850 / freedom**3


def jackknife_interval(
    sample: Bootstrap, measure: Callable[[FloatArray], FloatArray], progress: Progress
) -> tuple[float | None, float | None]:
    """Leave out each random group of items in turn, and take Student's interval of the spread."""
    affordable = max(_FEWEST_GROUPS, _CELLS // len(sample.totals))
    count = min(sample.items, affordable, _MOST_GROUPS)

    def values_at(changes: FloatArray) -> FloatArray:
        with np.errstate(divide="ignore", invalid="ignore"):
            return measure(sample.totals + changes)

    without = np.empty(0)
    for totals in sample.group_totals(count):
        progress("Resampling", len(without), count)
        without = np.append(without, values_at(-totals))
    without = without[np.isfinite(without)]
    if len(without) < 2:
        return None, None
    value = float(values_at(np.zeros((1, 1)))[0])
    variance = (len(without) - 1) * float(without.var())
    if sample.unseen is not None:
        # As in the bootstrap, these keep a flawless sample's interval from being a point.
        variance += (values_at(3 * sample.unseen.mean(axis=0)[np.newaxis])[0] - value) ** 2
    margin = student_quantile(len(without) - 1) * sqrt(variance)
    return value - margin, value + margin
