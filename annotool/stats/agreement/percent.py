"""Observed agreement, alone and as the base of the coefficients that pool all annotators."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from annotool.model.arrays import FloatArray
from annotool.stats.agreement.coefficient import chance_corrected, coefficient
from annotool.stats.agreement.distances import NOMINAL, Distance
from annotool.stats.agreement.ratings import Counts, Ratings
from annotool.stats.item_statistics import ItemStatistics
from annotool.stats.matrices import beside


def percent_agreement(ratings: Ratings) -> ItemStatistics:
    """Ao: the share of agreeing pairs among an item's answers, averaged over items.

    Undefined where no item has two answers.
    Source: Gwet (2014), Handbook of Inter-Rater Reliability, for missing answers.

    >>> percent_agreement(Ratings.of([[0, 0], [0, 1], [1, 1], [1, None]])).value
    0.6666666666666666
    """
    counts = ratings.counts
    seen = counts.repeats > 0
    statistics = np.vstack([item_agreement(counts, NOMINAL)[seen], [1, 1], [0, 1]])
    # Half an item of agreement and half of disagreement make this Jeffreys' interval.
    agreement = coefficient(
        statistics,
        np.append(counts.repeats[seen], [0, 0]),
        lambda totals: {"value": totals[:, 0] / totals[:, 1]},
        counts.shared_items,
        team=counts.team,
        unseen_items=1,
    )
    return replace(agreement, bounds=(0, 1))


def item_agreement(counts: Counts, distance: Distance) -> FloatArray:
    """Two columns: each item's agreement, and 1; or two zeros where it has a single answer."""
    pairs = counts.answers * (counts.answers - 1)
    agreeing = (pairs - distance.within(counts)) / np.maximum(pairs, 1)
    return np.column_stack([agreeing, pairs > 0])


def corrected_by_shares(
    ratings: Ratings, chance: Callable[[FloatArray], FloatArray], distance: Distance = NOMINAL
) -> ItemStatistics:
    """(Ao - Ae) / (1 - Ae), where `chance` gives Ae from the labels' shares.

    A label's share is the mean, over the items `in_chance`, of its share of that item's answers.
    """
    counts = ratings.counts

    def finish(totals: FloatArray) -> dict[str, FloatArray]:
        shares = totals[:, 2:] / totals[:, 2:].sum(axis=1, keepdims=True)
        return chance_corrected(totals[:, 0] / totals[:, 1], chance(shares))

    answers = counts.answers[counts.item]
    item_shares = counts.table(counts.count / answers * ratings.in_chance(answers))
    statistics = beside(item_agreement(counts, distance), item_shares)
    return counts.summed(statistics, finish)
