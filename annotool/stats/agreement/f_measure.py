"""The F-measure as agreement, and other ratios that are averaged over pairs of annotators."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.ragged import offsets_of
from annotool.stats.agreement.coefficient import Parts, mean_where
from annotool.stats.agreement.pair_tables import MAX_DENSE_CELLS, PairTables
from annotool.stats.agreement.ratings import Ratings
from annotool.stats.fractions import share
from annotool.stats.grouping import distinct_pairs
from annotool.stats.item_statistics import ItemStatistics
from annotool.stats.matrices import in_blocks, membership
from annotool.stats.threads import in_threads

# From two columns of values to what is counted of each two of them.
PairCounter = Callable[[IntArray, IntArray], IntArray]

# In pairs of answers. There can be millions, and each takes its own copy of two texts or spans.
BATCH_SIZE = 25_000

_NO_MARKS = "nothing was marked on the items that annotators share"


def f_measure(tables: PairTables, marks: IntArray, common: PairCounter) -> ItemStatistics:
    """For each pair 2 x matches / (marks of A + marks of B), then the mean over pairs.

    `marks` has a count for each value, and `common` counts the matches of unequal values. Pairs
    that marked nothing on their shared items are left out, and if all are it is undefined.
    Source: Hripcsak and Rothschild (2005), Agreement, the F-measure, and reliability in
    information retrieval.

    >>> from annotool.stats.agreement.ratings import Ratings
    >>> tables = PairTables.of(Ratings.of([[1, 1], [1, 0], [0, 0]]))
    >>> f_measure(tables, np.array([0, 1]), np.minimum).value
    0.6666666666666666
    """

    def statistics(first: IntArray, second: IntArray) -> IntArray:
        ours, theirs = marks[first], marks[second]
        # A value matches itself in full.
        matches = np.minimum(ours, theirs)
        unsettled = np.flatnonzero((first != second) & (matches > 0))
        matches[unsettled] = once_per_pair(common, first[unsettled], second[unsettled])
        return np.column_stack([2 * matches, ours + theirs])

    marked = marks > 0
    return mean_over_pairs(
        tables if marked.all() else tables.where(marked[tables.first] | marked[tables.second]),
        statistics,
        lambda sums: sums[:, 0] / sums[:, 1],
        _NO_MARKS,
    )


def pooled_f_measure(ratings: Ratings, largest_team: int) -> ItemStatistics:
    """`f_measure` on pooled tables of values that are 0 or 1, without listing the pairs.

    `largest_team` is the most answers that any item has.

    >>> pooled_f_measure(Ratings.of([[1, 1, 0], [1, 1, None]]), 3).value
    0.6666666666666666
    """
    counts = ratings.counted(largest_team)
    answers = counts.answers
    marks = np.bincount(counts.item, counts.count * counts.value, len(answers))
    pooled = counts.summed(
        np.column_stack([marks * (marks - 1), marks * (answers - 1)]),
        lambda sums: {"value": sums[:, 0] / sums[:, 1]},
    )
    return replace(pooled, undefined=_NO_MARKS, bounds=(0, 1))


def label_f_measure(tables: PairTables) -> ItemStatistics:
    """For one label per item: the mean over labels of each label's `f_measure`.

    Undefined where no item has two answers.
    Source: Hripcsak and Rothschild (2005), as for `f_measure`.

    >>> from annotool.stats.agreement.ratings import Ratings
    >>> tables = PairTables.of(Ratings.of([[0, 0], [0, 1], [1, 1], [1, 1]]))
    >>> round(label_f_measure(tables).value, 4)
    0.7333
    """
    statistics, (_, value, row, column) = tables.cells.statistics, tables.margins
    marks = membership(row, len(value)) + membership(column, len(value))
    # The unseen items may not bring in a label that a pair never used.
    used = tables.repeats.astype(float) @ statistics @ marks > 0
    pairs_by_label = membership(value, tables.values, used)
    agreeing = np.flatnonzero((row == column) & used[row])
    margin = row[agreeing]
    by_label = membership(value[margin], tables.values)

    def finish(totals: FloatArray, *, corrected: bool = False) -> Parts:
        uses = totals @ marks
        pairs = (uses > 0).astype(float) @ pairs_by_label
        each = share(2 * totals[:, agreeing], uses[:, margin])
        if corrected:
            # A sample's F falls short by about F (1 - F) / uses, and a resample's by as much again.
            each += 2 * each * (1 - each) / (uses[:, margin] + 2)
        return {"value": mean_where(pairs > 0, each @ by_label / pairs)}

    summed = tables.summed(statistics, finish)
    return replace(summed, bounds=(0, 1), alternatives=[partial(finish, corrected=True)])


def mean_over_pairs(
    tables: PairTables,
    statistics: PairCounter,
    score: Callable[[FloatArray], FloatArray],
    undefined: str,
    highest: float = 1.0,
) -> ItemStatistics:
    """Sum the answers' `statistics` by pair, `score` each row of sums, and take the mean."""
    counted = _compared(tables, statistics)
    width = counted.shape[1]
    offsets = offsets_of(np.bincount(tables.item, minlength=len(tables.repeats)))
    by_pair = in_blocks(offsets, tables.pair, counted, tables.pairs, MAX_DENSE_CELLS)

    def scores(totals: FloatArray) -> FloatArray:
        return score(totals.reshape(-1, width)).reshape(len(totals), tables.pairs)

    with np.errstate(divide="ignore", invalid="ignore"):
        scored = np.isfinite(scores(tables.repeats[np.newaxis].astype(float) @ by_pair))

    def finish(totals: FloatArray) -> Parts:
        each = scores(totals)
        return {"value": mean_where(scored & np.isfinite(each), each)}

    columns = (tables.names[:, np.newaxis] * width + np.arange(width)).ravel()
    summed = tables.summed(by_pair, finish)
    return replace(summed, columns=columns, undefined=undefined, bounds=(0, highest))


def once_per_pair(count: PairCounter, first: IntArray, second: IntArray) -> IntArray:
    """What `count` gives, for which it sees each distinct pair of values only once."""
    first, second, place = distinct_pairs(first, second)
    return count(first, second).take(place, axis=0)


def _compared(tables: PairTables, statistics: PairCounter) -> FloatArray:
    """The statistics of each row of the tables."""

    def compare(start: int) -> IntArray:
        rows = slice(start, start + BATCH_SIZE)
        return statistics(tables.first[rows], tables.second[rows])

    starts = range(0, len(tables.item) or 1, BATCH_SIZE)
    return np.concatenate(list(in_threads(compare, starts)), dtype=float)
