"""Coded answers, and the two compact views of them that coefficients work on.

In both views, items that look alike are listed once with their `repeats`, so that a million
answers often shrink to a hundred rows. A few unseen items follow: see `coefficient`.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.stats.agreement.coefficient import Parts, coefficient, mean_team
from annotool.stats.grouping import distinct_counts, distinct_pairs, renumber
from annotool.stats.item_statistics import ItemStatistics
from annotool.stats.matrices import Matrix, tabulate

_PACKED_BITS = 31
_ROWS_IN_CACHE = 32_768
_UNSEEN_VALUES = 3


class Profiles(NamedTuple):
    """Who said what: one row per answer, sorted by item and then by annotator."""

    item: IntArray
    annotator: IntArray
    value: IntArray
    repeats: IntArray


@dataclass(frozen=True)
class Counts:
    """How many said what: one row per item and value, sorted by item."""

    item: IntArray
    value: IntArray
    count: IntArray
    repeats: IntArray
    values: int

    @cached_property
    def answers(self) -> FloatArray:
        """How many each item has."""
        return np.bincount(self.item, self.count, len(self.repeats)).astype(float)

    @property
    def shared_items(self) -> int:
        return int(self.repeats[self.answers > 1].sum())

    @property
    def team(self) -> float:
        return mean_team(self.answers, self.repeats)

    def summed(self, statistics: Matrix, finish: Callable[[FloatArray], Parts]) -> ItemStatistics:
        """The measure that `finish` makes of the totals of these items' statistics."""
        return coefficient(statistics, self.repeats, finish, self.shared_items, team=self.team)

    def table(self, amounts: IntArray | FloatArray) -> Matrix:
        """Items by values, given an amount for each row."""
        return tabulate(self.item, self.value, amounts, (len(self.repeats), self.values))


@dataclass(frozen=True)
class Ratings:
    """At most one row per item and annotator. Codes lie below `annotators` and `values`."""

    item: IntArray
    annotator: IntArray
    value: IntArray
    annotators: int
    values: int
    # Both views keep one row for each answered item, in order, as weights and groups need.
    keep_items: bool = False
    # An item with one answer counts toward the labels' shares, as in Gwet's published values.
    count_singles: bool = False

    @classmethod
    def of(cls, table: Sequence[Sequence[Any]], values: int | None = None) -> Ratings:
        """From one row of value codes per item, with None for a missing answer."""
        cells = np.array(table, dtype=float)
        item, annotator = np.nonzero(~np.isnan(cells))
        value = cells[item, annotator].astype(np.int32)
        return cls(item, annotator, value, cells.shape[1], values or int(value.max(initial=0)) + 1)

    def in_chance(self, answers: FloatArray) -> BoolArray:
        """Whether items with so many answers count in a chance term."""
        return answers >= (1 if self.count_singles else 2)

    @cached_property
    def _row(self) -> IntArray:
        """The item, renumbered where these are a few of a large study's items."""
        few = len(self.item) < _ROWS_IN_CACHE and len(self.item) < self.item.max(initial=0)
        return renumber(self.item)[1] if few else self.item

    @cached_property
    def profiles(self) -> Profiles:
        item, annotator, code, repeats = _collapse(
            self._row, self.annotator, self.annotators, self.value, self.values, self.keep_items
        )
        value = code - 1
        team = annotator[item == np.bincount(item, minlength=1).argmax()]
        unseen = _unseen(value, repeats[item], len(team))
        unseen_item = len(repeats) + np.arange(len(unseen)).repeat(len(team))
        return Profiles(
            np.concatenate([item, unseen_item], dtype=np.int32),
            np.concatenate([annotator, np.tile(team, len(unseen))], dtype=np.int32),
            np.concatenate([value, unseen.ravel()], dtype=np.int32),
            np.append(repeats, np.zeros(len(unseen), int)),
        )

    @cached_property
    def counts(self) -> Counts:
        return self.counted()

    def counted(self, team: int | None = None) -> Counts:
        """The unseen items get `team` answers each, or else as many as the mean item has."""
        most = self.annotators
        if self.values * most.bit_length() > _PACKED_BITS:
            most = int(answers_per_item(self._row).max(initial=0))
        zeros = np.broadcast_to(np.int32(0), self.item.shape)
        item, value, count, repeats = _collapse(
            self._row, self.value, self.values, zeros, most, self.keep_items
        )
        team = team or max(2, round(len(self.item) / max(1, repeats.sum())))
        unseen = _unseen(value, count * repeats[item], team)
        return Counts(
            np.append(item, len(repeats) + np.arange(len(unseen)).repeat(2)),
            np.append(value, unseen[:, [0, -1]]),
            np.append(count, np.tile([team // 2, team - team // 2], len(unseen))),
            np.append(repeats, np.zeros(len(unseen), int)),
            self.values,
        )


def _collapse(
    item: IntArray, slot: IntArray, slots: int, extra: IntArray, highest: int, keep_items: bool
) -> tuple[IntArray, IntArray, IntArray, IntArray]:
    """Sum 1 + `extra` by item and slot: the item, slot and sum of each filled cell, and repeats.

    Where an item's sums fit into one integer, equal items are found and listed once.
    """
    bits = highest.bit_length()
    if keep_items or slots * bits > _PACKED_BITS:
        item, slot, place = distinct_pairs(item, slot)
        items, row = renumber(item)
        return row, slot, np.bincount(place, extra + 1).astype(int), np.ones(len(items), int)
    packed = np.zeros(item.max(initial=0) + 1, np.int32)
    for start in range(0, len(item), _ROWS_IN_CACHE):
        rows = slice(start, start + _ROWS_IN_CACHE)
        shifted = np.add(extra[rows], 1, dtype=np.int32)
        shifted <<= slot[rows] * bits
        _add_at(packed, item[rows], shifted)
    # An item with no answer packs to 0.
    distinct, repeats = distinct_counts(packed if packed.all() else packed[packed > 0])
    sums = (distinct[:, np.newaxis] >> np.arange(slots) * bits) & (2**bits - 1)
    row, column = np.nonzero(sums)
    return row, column, sums[row, column], repeats


def answers_per_item(item: IntArray) -> IntArray:
    """`np.bincount`, without its 64-bit copy of all the rows."""
    counts = np.zeros(item.max(initial=-1) + 1, np.int32)
    for start in range(0, len(item), _ROWS_IN_CACHE):
        _add_at(counts, item[start : start + _ROWS_IN_CACHE], np.int32(1))
    return counts


def _add_at(sums: IntArray, places: IntArray, amounts: IntArray | np.int32) -> None:
    """A table's column lists its items one after another, and a slice is several times as fast."""
    if places[-1] - places[0] == len(places) - 1 and (places[1:] > places[:-1]).all():
        sums[places[0] : places[-1] + 1] += amounts
    else:
        np.add.at(sums, places, amounts)


def _unseen(value: IntArray, uses: IntArray, team: int) -> IntArray:
    """Items by annotators: for each common value two unanimous items, and one split in half."""
    values, place = renumber(value)
    common = values[np.argsort(-np.bincount(place, uses), kind="stable")[:_UNSEEN_VALUES]]
    one, other = (
        np.concatenate([common] * 3),
        np.concatenate([common, common, common[-1:], common[:-1]]),
    )
    return np.array([one, other]).T.repeat([team // 2, team - team // 2], axis=1)
