"""Fleiss' kappa."""

from annotool.stats.agreement.percent import corrected_by_shares
from annotool.stats.agreement.ratings import Ratings
from annotool.stats.item_statistics import ItemStatistics


def fleiss_kappa(ratings: Ratings) -> ItemStatistics:
    """(Ao - Ae) / (1 - Ae), with Ae the sum of the labels' squared shares.

    Undefined where no item has two answers, or only one label is used.
    Source: Fleiss (1971), Measuring nominal scale agreement among many raters; with missing
    answers, Gwet's (2014) general form.

    >>> round(fleiss_kappa(Ratings.of([[0, 0, 0], [1, 1, None], [0, 0, 1]])).value, 4)
    0.55
    """
    return corrected_by_shares(ratings, lambda shares: (shares**2).sum(axis=1))
