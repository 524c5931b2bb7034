"""ROC and precision-recall curves, and their areas.

An area is no sum over items. Each item gets the area plus its own influence on it (Hampel 1974),
so that the mean is the area and resampling has the right spread. For ROC that is the method of
DeLong, DeLong and Clarke-Pearson (1988).
"""

from functools import reduce
from typing import NamedTuple

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray
from annotool.stats.fractions import share
from annotool.stats.item_statistics import (
    SIMPLE,
    ItemDesign,
    ItemStatistics,
    mean_statistics,
    undefined_statistics,
)
from annotool.stats.scoring.ranks import Ranks

AREAS = ("roc_auc", "pr_auc")


class Curve(NamedTuple):
    """One point for each threshold, from the strictest to the most lenient."""

    false_positive_rate: FloatArray
    recall: FloatArray
    precision: FloatArray


def separable(truth: BoolArray) -> BoolArray:
    """The columns that have both positive and negative items."""
    return np.array([column.any() and not column.all() for column in truth.T])


def area_statistics(
    name: str, truth: BoolArray, scores: FloatArray, design: ItemDesign = SIMPLE
) -> ItemStatistics:
    """One of the `AREAS`, as a mean over columns that each set a label against the rest.

    ROC AUC is the chance that a positive item outscores a negative one, ties counting half.
    PR AUC is average precision: the sum over thresholds of precision × the rise in recall.
    A score of NaN is missing: a negative item then comes first, and a positive one last and with
    a precision of 0, as it is never found. Both are undefined where no column has positive and
    negative items. With weights, the result holds `under` that design only.

    Source: Hanley and McNeil (1982), "The meaning and use of the area under a receiver operating
    characteristic (ROC) curve". PR AUC is scikit-learn's `average_precision_score`.

    >>> truth, scores = np.array([[0], [0], [1], [1]]) > 0, np.array([[0.1], [0.4], [0.35], [0.8]])
    >>> [round(area_statistics(name, truth, scores).values()[name], 4) for name in AREAS]
    [0.75, 0.8333]
    """
    columns = np.flatnonzero(separable(truth))
    if not len(columns):
        return undefined_statistics(
            [name], "no label has both positive and negative items", len(truth)
        )
    by_item = _roc_by_item if name == "roc_auc" else _average_precision_by_item
    weights = design.relative_weights(len(truth))
    areas = (by_item(np.ascontiguousarray(truth[:, n]), scores[:, n], weights) for n in columns)
    return mean_statistics({name: reduce(np.add, areas) / len(columns)}, divisible=False)


def curve(positive: BoolArray, scores: FloatArray, weights: FloatArray | float = 1.0) -> Curve:
    ranks = _ranks(positive, scores)
    hits, false = (ranks.from_top(side * weights)[::-1] for side in (positive, ~positive))
    precision = hits / (hits + false)
    precision[-1] *= not np.isnan(scores[positive]).any()
    return Curve(
        np.append(0, false / false[-1]), np.append(0, hits / hits[-1]), np.append(1, precision)
    )


def _ranks(positive: BoolArray, scores: FloatArray) -> Ranks:
    if (missing := np.isnan(scores)).any():
        scores = np.where(missing, np.where(positive, -np.inf, np.inf), scores)
    return Ranks(scores)


def _roc_by_item(positive: BoolArray, scores: FloatArray, weights: FloatArray) -> FloatArray:
    ranks = _ranks(positive, scores)
    # The weight of the negatives at each rank, and in the second row that of the positives.
    table = np.bincount(ranks.rank + ranks.count * positive, weights, 2 * ranks.count)
    table = table.reshape(2, -1)
    sizes = table.sum(axis=1)
    # In place, each becomes the share of its class that scores lower, with ties counting half.
    for row, size in zip(table, sizes, strict=True):
        row *= -0.5 / size
        row -= 2 * row.cumsum()
    np.subtract(1, table[1], out=table[1])
    # The share of the other class that each item is ordered rightly against.
    right = table.take(ranks.rank + ranks.count * ~positive)
    area = np.einsum("i,i,i", right, weights, positive) / sizes[1]
    right -= area
    right *= (len(positive) / sizes).take(positive)
    return right + area


def _average_precision_by_item(
    positive: BoolArray, scores: FloatArray, weights: FloatArray
) -> FloatArray:
    # At the end of the list, a missing item would still earn the share of positive ones.
    ranks, listed = _ranks(positive, scores), ~(positive & np.isnan(scores))
    found, gold = positive & listed, weights @ positive
    hits, returned = ranks.at(found * weights), ranks.from_top(listed * weights)
    precision = share(ranks.from_top(found * weights), returned)
    area = hits @ precision / gold
    # An item is a term of the sum if it is found, and moves the precision of all below it.
    own = precision + np.cumsum(share(hits, returned))
    dilution = np.cumsum(share(hits * precision, returned))
    influence = found * own[ranks.rank] - listed * dilution[ranks.rank] - positive * area
    return area + influence * len(positive) / gold
