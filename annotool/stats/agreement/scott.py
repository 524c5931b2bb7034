"""Scott's pi."""

from annotool.model.arrays import FloatArray
from annotool.stats.agreement.coefficient import Parts, Undefined, chance_corrected
from annotool.stats.agreement.pair_tables import PairTables
from annotool.stats.item_statistics import ItemStatistics
from annotool.stats.matrices import membership


def scott_pi(tables: PairTables) -> ItemStatistics:
    """(Ao - Ae) / (1 - Ae), with Ae the sum of the labels' squared shares of both sets of answers.

    Both are taken over the items that the two share. Undefined for more than two annotators,
    with no shared item, or where only one label is used.
    Source: Scott (1955), Reliability of content analysis.

    >>> from annotool.stats.agreement.ratings import Ratings
    >>> round(scott_pi(PairTables.of(Ratings.of([[0, 0], [0, 1], [1, 1], [1, 1]]))).value, 4)
    0.4667
    """
    if tables.pairs > 1:
        raise Undefined("it is for two annotators; Fleiss' kappa extends it to more")
    _, first, second, statistics = tables.cells
    uses = membership(first, tables.values) + membership(second, tables.values)

    def finish(totals: FloatArray) -> Parts:
        shared = totals.sum(axis=1)
        agreeing = totals[:, first == second].sum(axis=1)
        expected = ((totals @ uses) ** 2).sum(axis=1) / (2 * shared) ** 2
        return chance_corrected(agreeing / shared, expected)

    return tables.summed(statistics, finish)
