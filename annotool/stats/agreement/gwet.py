"""Gwet's AC1, and AC2, its weighted form."""

import numpy as np

from annotool.model.arrays import FloatArray
from annotool.stats.agreement.distances import NOMINAL, Distance, differing
from annotool.stats.agreement.percent import corrected_by_shares
from annotool.stats.agreement.ratings import Ratings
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

    return corrected_by_shares(ratings, chance, distance)
