"""A family of measures as statistics of each item, and the way from their sums to the values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.defaults import SEED
from annotool.model.estimate import Estimate
from annotool.model.progress import Progress, silent
from annotool.stats.fractions import ratio
from annotool.stats.grouping import renumber
from annotool.stats.resampling import Bootstrap, Finish, Statistics, estimates

_MOST_DENSE_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Tally:
    """Item `i` has the statistics `rows[pattern[i]]`, or `rows[i]` where there is no pattern.

    Two systems' tallies of one family have the same columns, so that they can be compared.
    """

    rows: Statistics
    finish: Finish[Any]
    # Why a measure is undefined, where it is.
    undefined: str | Mapping[Any, str] = "there is nothing to score"
    pattern: IntArray | None = None
    # Outcomes that could occur, which keep a small, flawless sample's interval open.
    unseen: Statistics | None = None
    # False where the rows hold for the whole sample only, and say nothing of a part of it.
    divisible: bool = True
    # See `estimates`.
    alternative: Finish[Any] | None = None

    def __len__(self) -> int:
        return self.rows.shape[0] if self.pattern is None else len(self.pattern)

    @property
    def row_of_item(self) -> IntArray:
        return np.arange(len(self)) if self.pattern is None else self.pattern

    def bootstrap(self, seed: int = SEED) -> Bootstrap:
        return Bootstrap(self.rows, self.items_a_row, unseen=self.unseen, seed=seed)

    @cached_property
    def items_a_row(self) -> IntArray | None:
        pattern = self.pattern
        return None if pattern is None else np.bincount(pattern, minlength=self.rows.shape[0])

    def estimates(
        self, *, intervals: bool = True, seed: int = SEED, progress: Progress = silent
    ) -> dict[Any, Estimate]:
        return estimates(
            self.bootstrap(seed),
            self.finish,
            undefined=self.undefined,
            intervals=intervals,
            alternative=self.alternative,
            progress=progress,
        )

    def values(self) -> dict[Any, float]:
        """Each measure, or NaN where it is undefined."""
        return self.bootstrap().values(self.finish)

    def take(self, items: IntArray) -> Tally:
        used, pattern = np.unique(self.row_of_item[items], return_inverse=True)
        return replace(self, rows=self.rows[used], pattern=pattern)

    def weighted(self, weights: FloatArray) -> Tally:
        """Each item counts in proportion to its weight."""
        return self.grouped(np.arange(len(self)), weights / weights.mean())

    def grouped(self, group: IntArray, weights: FloatArray | None = None) -> Tally:
        """One row for each group of items, which are then resampled together."""
        from scipy.sparse import csr_array

        distinct, place = np.unique(group, return_inverse=True)
        members = csr_array(
            (np.ones(len(self)) if weights is None else weights, (place, self.row_of_item)),
            shape=(len(distinct), self.rows.shape[0]),
        )
        return replace(self, rows=members @ self.rows, pattern=None)


def mean_tally(
    scores: Mapping[str, FloatArray], *, low: float = 0, divisible: bool = True
) -> Tally:
    """Measures that are the mean of a score of each item, and lie between `low` and 1.

    >>> mean_tally({"hits": np.array([1.0, 0.5])}).values()
    {'hits': 0.75}
    """
    names, columns = list(scores), list(scores.values())

    def finish(totals: FloatArray) -> dict[str, FloatArray]:
        return {
            name: ratio(totals[:, n], totals[:, -1]).clip(low, 1) for n, name in enumerate(names)
        }

    rows = np.column_stack([*columns, np.ones(len(columns[0]))])
    worst_and_best = np.array([[0] * len(names) + [1], [1] * len(names) + [1]])
    return Tally(rows, finish, unseen=worst_and_best, divisible=divisible)


def undefined_tally(names: Sequence[str], reason: str, items: int) -> Tally:
    def finish(totals: FloatArray) -> dict[str, FloatArray]:
        return {name: np.full(len(totals), np.nan) for name in names}

    return Tally(np.ones((items, 1)), finish, reason, divisible=False)


def summed_table(
    entries: Sequence[tuple[IntArray, IntArray | int, NDArray[Any] | float]], shape: tuple[int, int]
) -> Statistics:
    """A table of the sums of (rows, columns, amounts), kept sparse where it would be large."""
    if shape[0] * shape[1] <= _MOST_DENSE_CELLS:
        cells = np.zeros(shape[0] * shape[1])
        for row, column, amount in entries:
            np.add.at(cells, row * shape[1] + column, np.asarray(amount, dtype=float))
        return cells.reshape(shape)
    from scipy.sparse import csr_array

    table = csr_array(shape)
    for entry in entries:
        rows, columns, amounts = np.broadcast_arrays(*entry)
        places = rows.astype(np.int32), columns.astype(np.int32)
        table += csr_array((amounts.astype(float), places), shape=shape)
    return table


def pair_patterns(first: IntArray, second: IntArray) -> tuple[IntArray, IntArray, IntArray]:
    """The distinct pairs of two columns of codes from -1 up, and each item's place among them.

    >>> [part.tolist() for part in pair_patterns(np.array([1, 0, 1]), np.array([-1, 0, -1]))]
    [[0, 1], [0, -1], [1, 0, 1]]
    """
    width = int(second.max(initial=0)) + 2
    keys = np.multiply(first, width, dtype=np.int64)
    keys += second
    keys += width + 1
    distinct, place = renumber(keys)
    return distinct // width - 1, distinct % width - 1, place
