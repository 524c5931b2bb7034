"""Agreement on the attributes of spans and on the relations between them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from annotool.model.arrays import IntArray
from annotool.model.ragged import offsets_of
from annotool.stats.agreement.coefficient import Undefined
from annotool.stats.agreement.f_measure import mean_over_pairs, once_per_pair
from annotool.stats.agreement.pair_tables import PairTables
from annotool.stats.agreement.ratings import Ratings
from annotool.stats.grouping import distinct_pairs, renumber
from annotool.stats.item_statistics import ItemStatistics
from annotool.stats.spans.details import Details, Statements


def statement_f_measure(
    tables: PairTables, details: Details, statements: Statements, *, matched: bool = False
) -> ItemStatistics:
    """For each pair 2 x common statements / (those of A + those of B), then the mean over pairs.

    With `matched`, only statements about spans that both marked count, which leaves out their
    disagreement on the spans themselves. Undefined where no pair has such a statement.
    Source: Hripcsak and Rothschild (2005), Agreement, the F-measure, and reliability in
    information retrieval.
    """

    def statistics(first: IntArray, second: IntArray) -> IntArray:
        found = details.matches(statements, first, second, matched=matched)
        return np.column_stack([2 * found.both, found.first + found.second])

    about = "spans that two annotators marked" if matched else "the items that annotators share"
    return mean_over_pairs(
        tables,
        partial(once_per_pair, statistics),
        lambda sums: sums[:, 0] / sums[:, 1],
        f"there are none on {about}",
    )


@dataclass(frozen=True)
class Units:
    """Ratings of things within items, such as their spans. Each has at least two ratings."""

    ratings: Ratings
    # The item of each unit, in order.
    item: IntArray

    def measured(self, coefficient: Callable[[Ratings], ItemStatistics]) -> ItemStatistics:
        """With one row per item that has a unit, as the units of an item are not independent."""
        if not len(self.item):
            raise Undefined("there is nothing that two annotators marked alike")
        return coefficient(self.ratings).grouped(self.item)


def attribute_units(votes: Ratings, details: Details, name: str) -> Units:
    """Each span that several marked, with the value that each gave the attribute, or none."""
    vote, own = details.spans.of_rows(votes.value)
    given = details.attributes.named(name)
    giver, said = given.of_rows(votes.value)
    spans = np.append(details.spans.code[own], given.source[said])
    *_, place = distinct_pairs(np.append(vote, giver), spans)
    value = np.zeros(len(own), np.int64)
    value[place[len(own) :]] = given.value[said] + 1
    return _units(votes, vote, details.spans.code[own], value[place[: len(own)]])


def relation_type_units(votes: Ratings, details: Details) -> Units:
    """Each ordered pair of spans that several linked, with the set of types that each gave it."""
    relations = details.relations
    vote, own = relations.of_rows(votes.value)
    *_, ends = distinct_pairs(relations.source[own], relations.target[own])
    vote, ends, link = distinct_pairs(vote, ends)
    order = np.lexsort((relations.name[own], link))
    types = np.split(relations.name[own][order], offsets_of(np.bincount(link))[1:-1])
    codes: dict[bytes, int] = {}
    value = [codes.setdefault(each.tobytes(), len(codes)) for each in types[: len(vote)]]
    return _units(votes, vote, ends, np.array(value, np.int64))


def _units(votes: Ratings, vote: IntArray, thing: IntArray, value: IntArray) -> Units:
    item, _, unit = distinct_pairs(votes.item[vote], thing)
    shared = np.bincount(unit)[unit] > 1
    kept, unit = renumber(unit[shared])
    values, value = renumber(value[shared])
    annotator = votes.annotator[vote[shared]]
    ratings = Ratings(unit, annotator, value, votes.annotators, len(values), keep_items=True)
    return Units(ratings, item[kept])
