"""The contingency table of every pair of annotators, over the items that both answered."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.stats.agreement.ratings import Ratings
from annotool.stats.agreement.summed import Parts, Summed, Undefined, answers_an_item
from annotool.stats.grouping import pairs_within, renumber
from annotool.stats.matrices import tabulate
from annotool.stats.resampling import Statistics

MOST_PAIRS_OF_ANSWERS = 5_000_000
FEW_SHARED_ITEMS = 10
# Enough for every pattern of a small team.
_MOST_DENSE_CELLS = 1_000_000


@dataclass(frozen=True)
class PairTables:
    """Only the filled cells are listed: each has a `pair`, and the two annotators' values.

    `statistics` is items by cells.
    """

    pair: IntArray
    first: IntArray
    second: IntArray
    pairs: int
    values: int
    statistics: Statistics
    weights: IntArray
    shared_items: int
    answers_an_item: float

    @classmethod
    def of(cls, ratings: Ratings) -> PairTables:
        item, annotator, value, weights = ratings.profiles
        answers = np.bincount(item, minlength=len(weights))
        if (answers * (answers - 1) // 2).sum() > MOST_PAIRS_OF_ANSWERS:
            raise Undefined(
                f"it compares annotators two by two, and there are more than "
                f"{MOST_PAIRS_OF_ANSWERS:,} pairs of answers"
            )
        one, other = pairs_within(item)
        pairs, pair = renumber(annotator[one] * ratings.annotators + annotator[other])
        meetings, meeting = renumber(value[one] * ratings.values + value[other])
        cells, cell = renumber(pair.astype(np.int64) * len(meetings) + meeting)
        # Each of these has a number for every two answers.
        del other, pair, meeting
        statistics = tabulate(item[one], cell, 1, (len(weights), len(cells)), _MOST_DENSE_CELLS)
        del one, cell
        cell_pair, cell_meeting = np.divmod(cells, max(1, len(meetings)))
        return cls(
            cell_pair,
            *np.divmod(meetings[cell_meeting], max(1, ratings.values)),
            pairs=len(pairs),
            values=ratings.values,
            statistics=statistics,
            weights=weights,
            answers_an_item=answers_an_item(answers, weights),
            shared_items=int(weights[answers > 1].sum()),
        )

    @cached_property
    def totals(self) -> FloatArray:
        """How many items each cell has."""
        return self.weights.astype(float) @ self.statistics

    @cached_property
    def thin(self) -> bool:
        """Most pairs share only a few of the items, as in a crowd."""
        if self.pairs < 2:
            return False
        typical = np.median(np.bincount(self.pair, self.totals))
        return bool(typical < min(FEW_SHARED_ITEMS, self.shared_items / 2))

    def summed(self, finish: Callable[[FloatArray], Parts]) -> Summed:
        """The measure that `finish` makes of the cells' totals."""
        return Summed(
            self.statistics,
            self.weights,
            finish,
            self.shared_items,
            thin=self.thin,
            answers_an_item=self.answers_an_item,
        )

    @cached_property
    def margins(self) -> tuple[IntArray, IntArray, IntArray, IntArray]:
        """The pair and value of each margin, in order; and each cell's row and column margin."""
        base = self.pair * self.values
        margins, place = renumber(np.append(base + self.first, base + self.second))
        pair, value = np.divmod(margins, max(1, self.values))
        return pair, value, place[: len(base)], place[len(base) :]
