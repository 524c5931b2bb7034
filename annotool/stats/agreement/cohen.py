"""Cohen's kappa, plain and weighted, and Light's mean of it over pairs of annotators."""

from dataclasses import replace

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.stats.agreement.coefficient import (
    FEW_RATED_ITEMS,
    Parts,
    Undefined,
    chance_corrected,
    mean_where,
)
from annotool.stats.agreement.distances import NOMINAL, Distance
from annotool.stats.agreement.pair_tables import PairTables
from annotool.stats.grouping import pairs_within
from annotool.stats.item_statistics import BOOTSTRAP, JACKKNIFE, ItemStatistics
from annotool.stats.matrices import Matrix, membership, tabulate


def cohen_kappa(tables: PairTables) -> ItemStatistics:
    """(Ao - Ae) / (1 - Ae), with Ae the sum over labels of the two annotators' shares multiplied.

    Both are taken over the items that the two share. Undefined for more than two annotators,
    with no shared item, or where both use one and the same label throughout.
    Source: Cohen (1960), A coefficient of agreement for nominal scales.

    >>> from annotool.stats.agreement.ratings import Ratings
    >>> cohen_kappa(PairTables.of(Ratings.of([[0, 0], [0, 1], [1, 1], [1, 1], [0, None]]))).value
    0.5
    """
    if tables.pairs > 1:
        raise Undefined("it is for two annotators; Light's kappa is its mean over all pairs")
    return light_kappa(tables)


def light_kappa(tables: PairTables, distance: Distance = NOMINAL) -> ItemStatistics:
    """The mean of Cohen's kappa over the pairs of annotators for which it is defined.

    With distances from 0 to 1, two labels agree by 1 - distance: the weighted kappa. Ao and Ae
    are means over pairs too. Undefined where no pair's kappa is defined.
    Source: Light (1971), Measures of response agreement for qualitative data; Cohen (1968),
    Weighted kappa.

    >>> from annotool.stats.agreement.ratings import Ratings
    >>> round(light_kappa(PairTables.of(Ratings.of([[0, 0, 0], [1, 1, 0], [1, 1, 1]]))).value, 4)
    0.6
    """
    cells, (pair, value, row, column) = tables.cells, tables.margins
    rows, columns = membership(row, len(pair)), membership(column, len(pair))
    cells_by_pair = membership(cells.pair, tables.pairs)
    margins_by_pair = membership(pair, tables.pairs)
    credit = 1 - distance.between(cells.first, cells.second)
    near = None if distance is NOMINAL else _weights_of_margins(pair, value, distance)

    def finish(totals: FloatArray) -> Parts:
        shared = totals @ cells_by_pair
        first, second = totals @ rows, totals @ columns
        by_chance = (first if near is None else first @ near) * second
        each = chance_corrected(
            (totals * credit) @ cells_by_pair / shared, by_chance @ margins_by_pair / shared**2
        )
        defined = np.isfinite(each["value"])
        # Where kappa is undefined, Ao and Ae are still worth showing.
        shown = np.where(defined.any(axis=1, keepdims=True), defined, shared > 0)
        return {name: mean_where(shown, part) for name, part in each.items()}

    kappa = tables.summed(cells.statistics, finish)
    if near is not None and tables.shared_items < FEW_RATED_ITEMS:
        return replace(kappa, methods=(BOOTSTRAP, JACKKNIFE))
    return kappa


def _weights_of_margins(pair: IntArray, value: IntArray, distance: Distance) -> Matrix:
    """How well any two margins of the same pair of annotators agree."""
    one, other = pairs_within(pair)
    itself = np.arange(len(pair))
    rows, columns = np.concatenate([itself, one, other]), np.concatenate([itself, other, one])
    credit = 1 - distance.between(value[rows], value[columns])
    return tabulate(rows, columns, credit, (len(pair), len(pair)))
