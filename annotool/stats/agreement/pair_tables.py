"""The contingency table of every pair of annotators, over the items that both answered."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.stats.agreement.coefficient import Parts, Undefined, coefficient, mean_team
from annotool.stats.agreement.ratings import Ratings
from annotool.stats.grouping import distinct_pairs, pairs_within, renumber
from annotool.stats.item_statistics import ItemStatistics
from annotool.stats.matrices import Matrix, tabulate

MAX_PAIRS_OF_ANSWERS = 5_000_000
FEW_SHARED_ITEMS = 10
# A pair's kappa or F-measure on fewer items than this runs low by more than about 0.01.
MIN_ITEMS_FOR_MEAN = 30
# Enough for every pattern of a small team.
MAX_DENSE_CELLS = 1_000_000


class FilledCells(NamedTuple):
    """The tables' filled cells, in order. `statistics` is items by cells."""

    pair: IntArray
    first: IntArray
    second: IntArray
    statistics: Matrix


@dataclass(frozen=True)
class PairTables:
    """One row for every two answers to an item, by item: the annotators' `pair`, and their values.

    Items are those of `Ratings.profiles`, each with its repeats.
    """

    item: IntArray
    pair: IntArray
    first: IntArray
    second: IntArray
    # For each pair, a code of its two annotators.
    names: IntArray
    values: int
    repeats: IntArray
    shared_items: int
    team: float
    # Of the pairs, those that share only a few of the items. In a crowd, most do.
    thin_share: float
    # Some pair shares too few items for a mean over pairs to be trusted.
    sparse: bool

    @classmethod
    def of(cls, ratings: Ratings) -> PairTables:
        item, annotator, value, repeats = ratings.profiles
        answers = np.bincount(item, minlength=len(repeats))
        answer_pairs = answers * (answers - 1) // 2
        if answer_pairs.sum() > MAX_PAIRS_OF_ANSWERS:
            raise Undefined(
                f"it compares annotators two by two, and there are more than "
                f"{MAX_PAIRS_OF_ANSWERS:,} pairs of answers"
            )
        one, other = pairs_within(item)
        names, pair = _pairs_of(annotator[one], annotator[other], ratings.annotators)
        shared = int(repeats[answers > 1].sum())
        together = np.zeros(len(names), np.int32)
        np.add.at(together, pair, repeats.astype(np.int32).repeat(answer_pairs))
        thin = together < min(FEW_SHARED_ITEMS, shared / 2)
        return cls(
            item[one],
            pair,
            value[one],
            value[other],
            names,
            ratings.values,
            repeats,
            shared,
            mean_team(answers, repeats),
            float(thin.mean()) if len(names) > 1 else 0,
            bool((together < min(MIN_ITEMS_FOR_MEAN, shared / 2)).any()),
        )

    @property
    def pairs(self) -> int:
        return len(self.names)

    def pooled(self) -> PairTables:
        """As if all were one pair, so that a ratio is taken once, of everyone's counts."""
        one_pair = np.zeros_like(self.pair)
        return replace(self, pair=one_pair, names=np.zeros(1, np.int64), thin_share=0)

    def where(self, kept: BoolArray) -> PairTables:
        """The same items and pairs, without rows that would add nothing to a measure."""
        rows = np.flatnonzero(kept)
        item, pair, first, second = (
            c[rows] for c in (self.item, self.pair, self.first, self.second)
        )
        return replace(self, item=item, pair=pair, first=first, second=second)

    def summed(self, statistics: Matrix, finish: Callable[[FloatArray], Parts]) -> ItemStatistics:
        """The measure that `finish` makes of the totals of these items' statistics."""
        return coefficient(
            statistics,
            self.repeats,
            finish,
            self.shared_items,
            thin_share=self.thin_share,
            team=self.team,
        )

    @cached_property
    def cells(self) -> FilledCells:
        first, second, value_pair = distinct_pairs(self.first, self.second)
        pair, value_pair, cell = distinct_pairs(self.pair, value_pair)
        shape = len(self.repeats), len(pair)
        statistics = tabulate(self.item, cell, 1, shape, MAX_DENSE_CELLS)
        return FilledCells(pair, first[value_pair], second[value_pair], statistics)

    @cached_property
    def margins(self) -> tuple[IntArray, IntArray, IntArray, IntArray]:
        """The pair and value of each margin, in order; and each cell's row and column margin."""
        pair, first, second, _ = self.cells
        pair, value, place = distinct_pairs(np.tile(pair, 2), np.append(first, second))
        return pair, value, place[: len(first)], place[len(first) :]


def _pairs_of(one: IntArray, other: IntArray, annotators: int) -> tuple[IntArray, IntArray]:
    codes = np.multiply(one, annotators, dtype=np.int32 if annotators**2 < 2**31 else np.int64)
    codes += other
    names, pair = renumber(codes)
    return names.astype(np.int64), pair.astype(np.int32, copy=False)
