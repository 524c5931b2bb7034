"""Brennan and Prediger's coefficient, also known as Bennett's S."""

import numpy as np

from annotool.stats.agreement.percent import corrected_by_shares
from annotool.stats.agreement.ratings import Ratings
from annotool.stats.item_statistics import ItemStatistics


def brennan_prediger(ratings: Ratings, labels: int) -> ItemStatistics:
    """(Ao - Ae) / (1 - Ae), with Ae = 1 / q for q `labels`, used or not.

    Undefined where no item has two answers, or there is only one label.
    Source: Brennan and Prediger (1981), Coefficient kappa: some uses, misuses, and alternatives.

    >>> brennan_prediger(Ratings.of([[0, 0], [0, 0], [0, 0], [0, 1]]), labels=2).value
    0.5
    """
    return corrected_by_shares(ratings, lambda shares: np.full(len(shares), 1 / max(1, labels)))
