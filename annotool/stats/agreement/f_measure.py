"""The F-measure as agreement, and other ratios that are averaged over pairs of annotators."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.stats.agreement.pair_tables import PairTables
from annotool.stats.agreement.summed import Parts, Summed, mean_where
from annotool.stats.matrices import membership, times_blocks


def f_measure(tables: PairTables, matches: IntArray, marks: IntArray) -> Summed:
    """For each pair 2 x matches / (marks of A + marks of B), then the mean over pairs.

    `matches` and `marks` hold a count for each cell of the tables. Pairs that marked nothing on
    their shared items are left out, and if all are the measure is undefined.
    Source: Hripcsak and Rothschild (2005), Agreement, the F-measure, and reliability in
    information retrieval.

    >>> from annotool.stats.agreement.ratings import Ratings
    >>> tables = PairTables.of(Ratings.of([[1, 1], [1, 0], [0, 0]]))
    >>> f_measure(tables, tables.first & tables.second, tables.first + tables.second).value
    0.6666666666666666
    """
    return mean_over_pairs(
        tables,
        np.column_stack([2 * matches, marks]),
        lambda sums: sums[:, 0] / sums[:, 1],
        "nothing was marked on the items that annotators share",
    )


def label_f_measure(tables: PairTables) -> Summed:
    """For one label an item: the mean over labels of each label's `f_measure`.

    >>> from annotool.stats.agreement.ratings import Ratings
    >>> tables = PairTables.of(Ratings.of([[0, 0], [0, 1], [1, 1], [1, 1]]))
    >>> round(label_f_measure(tables).value, 4)
    0.7333
    """
    _, value, row, column = tables.margins
    marks = membership(row, len(value)) + membership(column, len(value))
    matches = membership(row, len(value), 2.0 * (row == column))
    by_label = membership(value, tables.values)
    # The made-up items may not bring in a label that a pair never used.
    used = tables.totals @ marks > 0

    def finish(totals: FloatArray) -> Parts:
        each = (totals @ matches) / (totals @ marks)
        defined = used & np.isfinite(each)
        pairs = defined.astype(float) @ by_label
        return {"value": mean_where(pairs > 0, np.where(defined, each, 0) @ by_label / pairs)}

    return replace(tables.summed(finish), bounds=(0, 1))


def mean_over_pairs(
    tables: PairTables,
    statistics: IntArray | FloatArray,
    score: Callable[[FloatArray], FloatArray],
    undefined: str,
    highest: float = 1.0,
) -> Summed:
    """Sum the cells' `statistics` by pair, `score` each row of sums, and take the mean."""
    width = statistics.shape[1]
    by_pair = times_blocks(tables.statistics, statistics, tables.pair, tables.pairs)

    def scores(totals: FloatArray) -> FloatArray:
        return score(totals.reshape(-1, width)).reshape(len(totals), tables.pairs)

    with np.errstate(divide="ignore", invalid="ignore"):
        scored = np.isfinite(scores(tables.weights[np.newaxis].astype(float) @ by_pair))

    def finish(totals: FloatArray) -> Parts:
        each = scores(totals)
        return {"value": mean_where(scored & np.isfinite(each), each)}

    return replace(
        tables.summed(finish),
        statistics=by_pair,
        undefined=undefined,
        bounds=(0, highest),
    )
