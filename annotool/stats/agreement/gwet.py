"""Gwet's AC1, and AC2, its weighted form."""

from dataclasses import replace

import numpy as np

from annotool.model.arrays import FloatArray
from annotool.stats.agreement.coefficient import Parts, chance_corrected
from annotool.stats.agreement.distances import NOMINAL, Distance, differing
from annotool.stats.agreement.percent import corrected_by_shares
from annotool.stats.agreement.ratings import Counts, Ratings
from annotool.stats.item_statistics import ItemStatistics


def gwet_ac(ratings: Ratings, labels: int, distance: Distance = NOMINAL) -> ItemStatistics:
    """(Ao - Ae) / (1 - Ae), with Ae = T / (q (q - 1)) x the sum of p (1 - p) over q labels.

    p is a label's share, and T the sum of the weights, 1 - distance, of all q x q pairs. Distances
    run from 0 to 1. Undefined where no item has two answers, or there is only one label.
    Source: Gwet (2008), Computing inter-rater reliability and its variance in the presence of
    high agreement; Gwet (2014) for weights and missing answers.

    >>> round(gwet_ac(Ratings.of([[0, 0]] * 9 + [[0, 1]]), labels=2).value, 4)
    0.8895
    """
    once = np.ones(labels, int)

    def chance(shares: FloatArray) -> FloatArray:
        mean_weight = 1 - distance.chance(np.arange(labels), once)(once[np.newaxis] / labels)
        return mean_weight * labels / (labels - 1) * differing(shares)

    statistics = corrected_by_shares(ratings, chance, distance)
    shortfall = _shortfall(ratings.counts)

    def corrected(totals: FloatArray) -> Parts:
        # A sample's Ae falls short of the truth, and a resample's by as much again.
        parts = statistics.finish(totals)
        return chance_corrected(parts["observed"], parts["expected"] * (1 + 2 * shortfall))

    return replace(statistics, alternatives=[corrected])


def _shortfall(counts: Counts) -> float:
    """The share by which the sum of p (1 - p) runs low: the variance of the p, over that sum."""
    answers, items = counts.answers[counts.item], counts.shared_items
    share, weight = counts.count / answers, counts.repeats[counts.item] * (answers > 1)
    squares = float(np.sum((np.bincount(counts.value, share * weight) / max(1, items)) ** 2))
    if items < 2 or squares > 1 - 1e-9:
        return 0
    return (float(share**2 @ weight) / items - squares) / (items - 1) / (1 - squares)
