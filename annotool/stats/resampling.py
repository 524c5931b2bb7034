"""The one resampler behind every interval and paired test.

A measure is split in two: statistics of each item, which are summed, and a `Finish` that turns
the sums into the value. A resample is then only another weighted sum.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import erfc, sqrt
from statistics import NormalDist
from typing import TypeAlias, TypeVar

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.progress import Progress
from annotool.stats.matrices import Matrix, beside, tabulate

METHOD = "Bayesian bootstrap"
RESAMPLES = 2000

# Past this many distinct rows, items are resampled in random pools. A sum has the same spread
# either way, and with so many pools an interval's width moves by about 2%.
MAX_UNITS = 1000
# Of more unseen rows, as hundreds of labels have, an evenly spaced choice stands for them all.
MAX_UNSEEN = 1000
MAX_DENSE_MEMBERS = 4_000_000
# In cells. The random draws of a seed depend on it.
BATCH_SIZE = 250_000
# The jackknife leaves out as many pools as fit into this many cells.
JACKKNIFE_CELLS = 5_000_000
MIN_JACKKNIFE_POOLS, MAX_JACKKNIFE_POOLS = 20, 200
# Student's quantile for 1, 2, 3 and more degrees of freedom.
_T_TABLE = (
    *(12.70620474, 4.30265273, 3.18244631, 2.77644511, 2.57058184, 2.44691185),
    *(2.36462425, 2.30600414, 2.26215716, 2.22813885, 2.20098516, 2.17881283),
    *(2.16036866, 2.14478669, 2.13144955, 2.11990530, 2.10981558, 2.10092204),
    *(2.09302405, 2.08596345, 2.07961384, 2.07387307, 2.06865761, 2.06389856),
    *(2.05953855, 2.05552944, 2.05183052, 2.04840714, 2.04522964, 2.04227246),
)
# Beyond those, from the normal one (Abramowitz and Stegun, 26.7.5): for each term, its power
# of the degrees of freedom, its divisor, and its polynomial in z².
_T_SERIES = (
    (1, 4, (1, 1)),
    (2, 96, (5, 16, 3)),
    (3, 384, (3, 19, 17, -15)),
    (4, 92160, (79, 776, 1482, -1920, -945)),
)

Key = TypeVar("Key")
# From totals, one row per resample, to each measure's value in each. NaN where it is undefined.
Finish: TypeAlias = Callable[[FloatArray], Mapping[Key, FloatArray]]
# The ends of an interval, or None where there is none.
Ends: TypeAlias = tuple[float, float] | None


class Formulas(Mapping[str, FloatArray]):
    """What a costly `Finish` returns: a measure is worked out only if it is looked up."""

    def __init__(self, formulas: Mapping[str, Callable[[], FloatArray]]) -> None:
        self._formulas = formulas

    def __getitem__(self, name: str) -> FloatArray:
        return self._formulas[name]()

    def __contains__(self, name: object) -> bool:
        return name in self._formulas

    def __iter__(self) -> Iterator[str]:
        return iter(self._formulas)

    def __len__(self) -> int:
        return len(self._formulas)


@dataclass(frozen=True, eq=False)
class Resampler:
    """Resamples `rows`, each of which occurs `repeats` times. `ItemStatistics` has the details."""

    rows: Matrix
    repeats: IntArray
    totals: FloatArray
    unseen: Matrix | None
    unseen_items: float
    seed: int

    @cached_property
    def size(self) -> int:
        """The number of items, or of groups of items, that are resampled."""
        return int(self.repeats.sum())

    def values(self, finish: Finish[Key]) -> dict[Key, float]:
        """Each measure on the sample itself."""
        finished = _quietly(finish, self.totals[np.newaxis])
        return {key: float(values[0]) for key, values in finished.items()}

    def bootstrap_intervals(
        self, finishes: Sequence[Finish[Key]], measures: Sequence[Key], progress: Progress
    ) -> dict[Key, Ends]:
        """Percentile intervals that hold the first finish's value, and every finish's resamples.

        The items' weights in a resample are drawn from a Dirichlet distribution, so totals are
        fractional and no rare label ever drops out.

        Source: Rubin (1981), "The Bayesian bootstrap".
        """
        batches = [
            [_quietly(finish, totals, measures) for finish in finishes]
            for totals in self._resampled_totals(progress)
        ]
        values, tail = self.values(finishes[0]), _tail(self.size)

        def interval(key: Key) -> Ends:
            distributions = [
                np.concatenate([batch[key] for batch in own])
                for own in zip(*batches, strict=True)
                if key in own[0]
            ]
            return _percentiles(values[key], distributions, tail)

        return {key: interval(key) for key in measures}

    def jackknife_interval(self, finish: Finish[Key], measure: Key, progress: Progress) -> Ends:
        """Student's interval of the spread when each random pool of items is left out in turn."""
        affordable = max(MIN_JACKKNIFE_POOLS, JACKKNIFE_CELLS // len(self.totals))
        pools = min(self.size, affordable, MAX_JACKKNIFE_POOLS)

        def values_at(changes: FloatArray) -> FloatArray:
            return _quietly(finish, self.totals + changes, [measure])[measure]

        members, batch = self._pools(pools), max(1, BATCH_SIZE // len(self.totals))
        without = np.empty(0)
        for done in range(0, pools, batch):
            progress("Resampling", done, pools)
            totals = members[done : done + batch] @ self.rows
            dense = totals if isinstance(totals, np.ndarray) else totals.toarray()
            without = np.append(without, values_at(-dense))
        without = without[np.isfinite(without)]
        if len(without) < 2:
            return None
        value = self.values(finish)[measure]
        variance = (len(without) - 1) * float(without.var())
        if self.unseen is not None:
            # As in the bootstrap, these keep a flawless sample's interval from being a point.
            variance += (values_at(3 * self.unseen.mean(axis=0)[np.newaxis])[0] - value) ** 2
        margin = student_quantile(len(without) - 1) * sqrt(variance)
        return value - margin, value + margin

    def swapped_totals(self, draws: int, progress: Progress) -> Iterator[FloatArray]:
        """The totals when each item's two halves of columns change places with a chance of 1/2.

        There is one row per draw, in batches.
        """
        rows, repeats = self.units
        width = rows.shape[1] // 2
        change, generator = rows[:, width:] - rows[:, :width], np.random.default_rng([self.seed, 2])
        batch = max(1, 4 * BATCH_SIZE // max(rows.shape))
        for done in range(0, draws, batch):
            progress("Comparing systems", done, draws)
            size = min(batch, draws - done), len(repeats)
            swapped: IntArray
            if repeats.max() == 1:
                swapped = generator.integers(0, 2, size, dtype=np.int8)
            else:
                swapped = generator.binomial(repeats, 0.5, size)
            moved = np.ascontiguousarray(swapped.astype(float) @ change)
            totals = np.empty((len(moved), 2 * width))
            np.add(self.totals[:width], moved, out=totals[:, :width])
            np.subtract(self.totals[width:], moved, out=totals[:, width:])
            yield totals

    @cached_property
    def units(self) -> tuple[Matrix, IntArray]:
        """The few rows that are drawn from, and how often each occurs. They sum to `totals`."""
        fingerprints = _fingerprints(self.rows)
        if len(distinct := np.unique(fingerprints)) > MAX_UNITS:
            return self._pools(MAX_UNITS) @ self.rows, np.ones(MAX_UNITS, np.intp)
        place, chosen = distinct.searchsorted(fingerprints), np.empty(len(distinct), np.intp)
        chosen[place] = np.arange(len(place))
        return self.rows[chosen].astype(float), np.bincount(place, self.repeats).astype(np.intp)

    def _pools(self, count: int) -> Matrix:
        """The items dealt at random into equal pools: pools by rows, with how many of each."""
        generator = np.random.default_rng([self.seed, 1])
        items = generator.permutation(np.repeat(np.arange(len(self.repeats)), self.repeats))
        pool = np.arange(len(items)) * count // len(items)
        max_dense = MAX_DENSE_MEMBERS if isinstance(self.rows, np.ndarray) else 0
        return tabulate(pool, items, 1, (count, len(self.repeats)), max_dense)

    def _resampled_totals(self, progress: Progress) -> Iterator[FloatArray]:
        """The totals of the bootstrap, one row per resample, in batches."""
        rows, repeats = self.units
        batch, unseen = max(1, BATCH_SIZE // max(rows.shape)), 0
        if self.unseen is not None:
            unseen = min(self.unseen.shape[0], MAX_UNSEEN)
            chosen = np.arange(unseen) * self.unseen.shape[0] // unseen
            rows = beside(rows.T, self.unseen[chosen].T).T
        if not isinstance(rows, np.ndarray) and 10 * rows.nnz > np.prod(rows.shape):
            rows = rows.toarray()
        weights = _weights(tuple(repeats.tolist()), unseen, self.unseen_items, batch, self.seed)
        for done in range(0, RESAMPLES, batch):
            progress("Resampling", done, RESAMPLES)
            # A product with a sparse matrix comes column by column, and rows sum slowly so.
            yield np.ascontiguousarray(weights[done : done + batch] @ rows)


# Drawing takes longer than summing, and measures of one study often need the same draws.
@lru_cache(maxsize=2)
def _weights(
    repeats: tuple[int, ...], unseen: int, unseen_items: float, batch: int, seed: int
) -> FloatArray:
    """One row per resample, with the weight of each unit and then of each unseen row."""
    generator, units, items = np.random.default_rng(seed), len(repeats), sum(repeats)
    # One number gives the same draws as an array of it, in less time.
    shape = 1 if set(repeats) == {1} else np.array(repeats)
    weights = np.empty((RESAMPLES, units + unseen))
    for done in range(0, RESAMPLES, batch):
        part = weights[done : done + batch]
        draws = generator.standard_gamma(shape, (len(part), units))
        np.multiply(draws, items / draws.sum(axis=1, keepdims=True), out=part[:, :units])
        if unseen:
            part[:, units:] = generator.standard_gamma(unseen_items / unseen, (len(part), unseen))
    return weights


def student_quantile(freedom: int) -> float:
    """The 97.5th percentile of Student's t.

    >>> round(student_quantile(1), 3), round(student_quantile(19), 3)
    (12.706, 2.093)
    """
    # Importing scipy would double the time of a command. Both ways are right to seven decimals.
    if freedom <= len(_T_TABLE):
        return _T_TABLE[freedom - 1]
    z = NormalDist().inv_cdf(0.975)
    terms = (np.polyval(g, z * z) / scale / freedom**n for n, scale, g in _T_SERIES)
    return z * (1 + float(sum(terms)))


def _fingerprints(rows: Matrix) -> FloatArray:
    """A random projection of each row, which tells rows apart without comparing them."""
    direction = np.random.default_rng(0).uniform(1, 2, rows.shape[1])
    if isinstance(rows, np.ndarray):
        # Unlike BLAS, this adds up every row in the same order, so equal rows give equal sums.
        return np.einsum("ij,j->i", rows, direction)
    return rows @ direction


def _quietly(
    finish: Finish[Key], totals: FloatArray, measures: Iterable[Key] | None = None
) -> dict[Key, FloatArray]:
    """Those of the measures that `finish` has, or else all that it has."""
    with np.errstate(divide="ignore", invalid="ignore"):
        found = finish(totals)
        return {key: found[key] for key in measures or found if key in found}


def _tail(items: int) -> float:
    """A little under 2.5%: resamples of few items vary less than new samples would.

    Source: Hesterberg (2015), "What teachers should know about the bootstrap".
    """
    reach = student_quantile(items - 1) * sqrt((items + 1) / (items - 1))
    return erfc(reach / sqrt(2)) / 2


def _percentiles(value: float, distributions: Sequence[FloatArray], tail: float) -> Ends:
    """All but the tails, stretched to hold the value where that lies at the end of its range."""
    ends = []
    for distribution in distributions:
        defined = np.sort(distribution[np.isfinite(distribution)])
        if len(defined):
            cut = int(tail * len(defined))
            ends += [float(defined[cut]), float(defined[-1 - cut])]
    return (min(value, *ends), max(value, *ends)) if ends else None
