"""Agreement on preferences, and what the votes say of the systems and of the places on screen.

The usual coefficients take each pair of an item's candidates as a unit with three labels: the
first wins, a tie, the second wins. Intervals resample whole items all the same.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np

from annotool.kinds.agreement import Builders, Study
from annotool.kinds.cells import ValueOperations
from annotool.kinds.preference.consensus import pairs_in
from annotool.model.agreement_settings import AgreementSettings
from annotool.model.answers import Answers
from annotool.model.arrays import MISSING, FloatArray, IntArray
from annotool.model.columnar import first_uses, numbered, taken
from annotool.model.estimate import Estimate
from annotool.model.messages import Notice, counted
from annotool.model.preferences import SYSTEMS, decoded_order, entries_in
from annotool.model.ragged import offsets_of
from annotool.stats.agreement.alpha import alpha, ordinal_alpha
from annotool.stats.agreement.coefficient import Parts
from annotool.stats.agreement.cohen import cohen_kappa, light_kappa
from annotool.stats.agreement.fleiss import fleiss_kappa
from annotool.stats.agreement.pair_tables import PairTables
from annotool.stats.agreement.percent import percent_agreement
from annotool.stats.agreement.ratings import Ratings
from annotool.stats.grouping import distinct_pairs, renumber, sums_by
from annotool.stats.item_statistics import ItemStatistics
from annotool.stats.preferences.kendall import kendall_tau, kendall_w
from annotool.stats.preferences.pairs import OUTCOMES, SECOND_WINS, Comparisons
from annotool.stats.preferences.strengths import Contests


class _Lists:
    """Lists of codes, one of which belongs to each owner."""

    def __init__(self, lists: list[list[int]], chosen: IntArray) -> None:
        self._entries = np.array([*chain.from_iterable(lists), MISSING], np.int32)
        self._offsets, self._chosen = offsets_of([len(own) for own in lists]), chosen

    def at(self, owner: IntArray, position: IntArray) -> IntArray:
        """MISSING where the owner's list is shorter."""
        chosen = self._chosen[owner]
        place = self._offsets[chosen] + position
        return self._entries[np.where(place < self._offsets[chosen + 1], place, -1)]


def _systems_of(votes: Answers) -> tuple[list[str], _Lists]:
    """The systems in order of name, and those of each item's candidates."""
    cells = votes.items.fields.get(SYSTEMS) or [None] * len(votes.items)
    # A cell can hold any JSON, which has no hash.
    _, chosen = numbered(map(repr, cells))
    distinct = taken(cells, first_uses(chosen))
    lists = [entries_in(list(map(str, c)) if isinstance(c, list) else c) for c in distinct]
    names = sorted(set(chain.from_iterable(lists)) - {""})
    code = {name: n for n, name in enumerate(names)}
    return names, _Lists([[code.get(name, MISSING) for name in own] for own in lists], chosen)


class PreferenceStudy(Study):
    closeness_title = "Pairwise agreement"
    effort = 10

    def __init__(self, kind: ValueOperations, votes: Answers, settings: AgreementSettings) -> None:
        super().__init__(kind, votes, settings)
        self._pairs = pairs_in(votes.values)
        self._names, self._systems = _systems_of(votes)

    def on(self, votes: Answers) -> Self:
        part = super().on(votes)
        if votes.items is not self.votes.items:
            part._names, part._systems = _systems_of(votes)
        return part

    @cached_property
    def _given(self) -> Comparisons:
        """Owned by the votes' rows."""
        return self._pairs.within(self.votes.value)

    @cached_property
    def _sides(self) -> tuple[IntArray, IntArray]:
        """The systems of each comparison."""
        given, item = self._given, self.votes.item[self._given.owner]
        return self._systems.at(item, given.first), self._systems.at(item, given.second)

    @cached_property
    def _item(self) -> IntArray:
        """Each vote's position in `measured_items`."""
        return renumber(self.votes.item)[1]

    @cached_property
    def _units(self) -> tuple[Ratings, IntArray]:
        """The answers on pairs, and each pair's item. The system that sorts earlier is first."""
        given, (first, second) = self._given, self._sides
        keys, unit = renumber(self._pairs.key(self._item[given.owner], given))
        outcome = np.where(first > second, SECOND_WINS - given.outcome, given.outcome)
        item = keys // self._pairs.width**2
        keep = not self.design.is_simple or len(item) > self._item.max(initial=-1) + 1
        annotator, team = self.votes.annotator[given.owner], len(self.votes.annotators)
        return Ratings(unit, annotator, outcome, team, OUTCOMES, keep_items=keep), item

    def _by_item(self, statistics: ItemStatistics) -> ItemStatistics:
        """With the rows of each item's pairs summed, where an item has several."""
        ratings, item = self._units
        if len(item) == item.max(initial=-1) + 1:
            return replace(statistics, columns=None)
        shared = len(np.unique(item[np.bincount(ratings.item) > 1]))
        return replace(statistics.grouped(item), n=shared)

    def builders(self) -> Builders:
        def on_pairs(measure: Callable[[Ratings], ItemStatistics]) -> Callable[[], ItemStatistics]:
            return lambda: self._by_item(measure(self._units[0]))

        return {
            "alpha:pairs": on_pairs(alpha),
            "alpha_both_orders": on_pairs(_alpha_both_orders),
            "alpha_ordinal:pairs": on_pairs(ordinal_alpha),
            "percent_agreement:pairs": on_pairs(percent_agreement),
            "fleiss_kappa": on_pairs(fleiss_kappa),
            "cohen_kappa": on_pairs(lambda ratings: cohen_kappa(PairTables.of(ratings))),
            "light_kappa": on_pairs(lambda ratings: light_kappa(PairTables.of(ratings))),
            "kendall_tau": lambda: kendall_tau(self._pairs, self._item, self.votes.value),
            "kendall_w": lambda: kendall_w(self._pairs, self._item, self.votes.value),
        }

    def defaults(self) -> list[str]:
        left_out = ["light_kappa", *(["cohen_kappa"] if len(self.team) > 2 else [])]
        return [name for name in self.measures() if name not in left_out]

    def pair_measures(self) -> list[str]:
        return ["cohen_kappa", "percent_agreement", "kendall_tau"]

    def closeness(self, first: IntArray, second: IntArray) -> FloatArray:
        """The share of the two rankings' comparisons that the other makes in the same way."""
        ours, theirs, place = distinct_pairs(first, second)
        both = self._pairs.overlap(ours, theirs)
        same = both.total(both.ours.outcome == both.theirs.outcome)
        return (2 * same / (self.value_sizes[ours] + self.value_sizes[theirs]))[place]

    @property
    def value_sizes(self) -> FloatArray:
        return self._pairs.sizes.astype(float)

    def contests(self) -> Contests | None:
        first, second = self._sides
        rows = np.flatnonzero((first != MISSING) & (second != MISSING) & (first != second))
        if not len(rows):
            return None
        used, system = renumber(np.append(first[rows], second[rows]))
        item = self.votes.item[self._given.owner[rows]]
        design = self.design.take(item)
        return Contests(
            [self._names[code] for code in used],
            system[: len(rows)],
            system[len(rows) :],
            (1 + self._given.sign[rows]) / 2,
            item if design.groups is None else design.groups,
            design.relative_weights(len(rows)),
        )

    def first_place_wins(self) -> tuple[FloatArray, FloatArray] | None:
        votes, given = self.votes, self._given
        if votes.shown is None:
            return None
        codes, chosen = np.unique(votes.shown, return_inverse=True)
        orders = [decoded_order(code) for code in codes.tolist()]
        width = range(self._pairs.width)
        places = _Lists(
            [[o.index(n) if n in o else MISSING for n in width] for o in orders], chosen
        )
        first, second = (places.at(given.owner, side) for side in (given.first, given.second))
        lead = np.where((first == MISSING) | (second == MISSING), 0, np.sign(second - first))
        lead = lead * given.sign
        if not lead.any():
            return None
        won, decided = (sums_by(given.owner, rows, len(votes)) for rows in (lead > 0, lead != 0))
        return won, decided

    def remarks(self, found: Mapping[str, Estimate]) -> Iterable[Notice]:
        first, second = self._sides
        unnamed = int(((first == MISSING) | (second == MISSING)).sum())
        if 0 < unnamed < len(first):
            yield Notice(
                "unnamed_systems",
                "The systems' figures leave out {comparisons} of candidates that name no system.",
                comparisons=counted(unnamed, "comparison"),
            )


def _alpha_both_orders(ratings: Ratings) -> ItemStatistics:
    """Alpha as if each pair were there twice, once with its two candidates swapped."""
    plain = alpha(ratings)

    def finish(totals: FloatArray) -> Parts:
        # The columns are the disagreement, and then the uses of each outcome.
        return dict(plain.finish(totals + totals[:, [0, 3, 2, 1]]))

    return replace(plain, finish=finish)
