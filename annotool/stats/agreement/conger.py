"""Conger's kappa."""

import numpy as np

from annotool.model.arrays import FloatArray
from annotool.stats.agreement.coefficient import Parts, chance_corrected
from annotool.stats.agreement.distances import NOMINAL
from annotool.stats.agreement.percent import item_agreement
from annotool.stats.agreement.ratings import Counts, Ratings
from annotool.stats.grouping import count_combinations, distinct_pairs
from annotool.stats.item_statistics import ItemStatistics
from annotool.stats.matrices import beside, membership, tabulate


def conger_kappa(ratings: Ratings) -> ItemStatistics:
    """(Ao - Ae) / (1 - Ae), with Ae the mean, over pairs of annotators, of Cohen's Ae.

    Each annotator's label shares come from their items that are `in_chance`.
    Undefined where no item has two answers, or only one label is used.
    Source: Conger (1980), Integration and generalization of kappas for multiple raters; with
    missing answers, Gwet's (2014) general form.

    >>> conger_kappa(Ratings.of([[0, 0], [0, 1], [1, 1], [1, 1]])).value
    0.5
    """
    item, annotator, value, repeats = ratings.profiles
    counts = Counts(*count_combinations(item, value), repeats, ratings.values)
    cell_annotator, cell_value, cell = distinct_pairs(annotator, value)
    by_annotator = membership(cell_annotator, ratings.annotators)
    by_value = membership(cell_value, ratings.values)

    def finish(totals: FloatArray) -> Parts:
        answered = totals[:, 2:] @ by_annotator
        team = np.count_nonzero(answered, axis=1)
        shares = np.nan_to_num(totals[:, 2:] / answered[:, cell_annotator])
        matching = ((shares @ by_value) ** 2).sum(axis=1) - (shares**2).sum(axis=1)
        return chance_corrected(totals[:, 0] / totals[:, 1], matching / (team * (team - 1)))

    counted = ratings.in_chance(counts.answers[item]).astype(int)
    uses = tabulate(item, cell, counted, (len(repeats), len(cell_value)))
    statistics = beside(item_agreement(counts, NOMINAL), uses)
    return counts.summed(statistics, finish)
