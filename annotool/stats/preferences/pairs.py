"""Rankings as the comparisons of two candidates that they contain."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.ragged import offsets_of, owners, ranges
from annotool.stats.fractions import ratio
from annotool.stats.grouping import distinct_pairs, pairs_within, sums_by

# The outcomes of a comparison, in their natural order.
FIRST_WINS, TIE, SECOND_WINS = range(3)
OUTCOMES = 3


class Comparisons(NamedTuple):
    """One row per pair of candidates in a ranking, in order of `owner`, `first` and `second`."""

    owner: IntArray
    first: IntArray
    second: IntArray
    outcome: IntArray

    def where(self, rows: IntArray) -> Comparisons:
        return Comparisons(*(column[rows] for column in self))

    @property
    def sign(self) -> FloatArray:
        """1 where the first wins, -1 where the second does, and 0 for a tie."""
        return (TIE - self.outcome).astype(float)


class Overlap(NamedTuple):
    """The comparisons that two rankings both make, as each of them makes these."""

    ours: Comparisons
    theirs: Comparisons
    # The number of such pairs of rankings.
    owners: int

    def total(self, amounts: np.ndarray | None = None) -> FloatArray:
        """A sum over the comparisons of each pair of rankings. By default, their number."""
        each = np.ones(len(self.ours.owner)) if amounts is None else amounts
        return sums_by(self.ours.owner, each, self.owners)

    def kendall_tau(self) -> FloatArray:
        """Tau-b. NaN where either ranking ties all the candidates that both have."""
        return _cosine(self.ours.owner, self.ours.sign, self.theirs.sign, self.owners)

    def spearman(self) -> FloatArray:
        """Rho on mid-ranks, and NaN as for tau."""
        owner, _, ours = centred_ranks(self.ours)
        return _cosine(owner, ours, centred_ranks(self.theirs)[2], self.owners)


@dataclass(frozen=True)
class RankingPairs:
    """The comparisons in each of some distinct rankings, which own them by position.

    >>> pairs = RankingPairs.of([{0: 0, 1: 1, 2: 2}, {0: 1, 1: 0, 2: 1}])
    >>> pairs.within(np.array([1])).outcome.tolist()
    [2, 1, 0]
    >>> pairs.overlap(np.array([0]), np.array([0])).kendall_tau().tolist()
    [1.0]
    """

    all: Comparisons
    sizes: IntArray

    @classmethod
    def of(cls, rankings: Sequence[Mapping[int, int]]) -> RankingPairs:
        """From each candidate's rank in each ranking."""
        entries = chain.from_iterable(sorted(ranks.items()) for ranks in rankings)
        candidate, rank = np.array(list(entries), np.int32).reshape(-1, 2).T
        owner = owners(offsets_of([len(ranks) for ranks in rankings]))
        one, other = pairs_within(owner)
        outcome = TIE + np.sign(rank[one] - rank[other])
        found = Comparisons(owner[one], candidate[one], candidate[other], outcome)
        found = found.where(np.lexsort((found.second, found.first, found.owner)))
        return cls(found, np.bincount(found.owner, minlength=len(rankings)))

    @cached_property
    def width(self) -> int:
        """More than the position of any candidate."""
        return int(self.all.second.max(initial=0)) + 1

    def within(self, rankings: IntArray) -> Comparisons:
        """The comparisons of these rankings, owned by the positions in that array."""
        sizes = self.sizes[rankings]
        rows = ranges(offsets_of(self.sizes)[rankings], sizes)
        return self.all.where(rows)._replace(owner=owners(offsets_of(sizes)))

    def key(self, owner: IntArray, comparisons: Comparisons) -> IntArray:
        """One number for each owner and pair of candidates."""
        first = owner.astype(np.int64) * self.width + comparisons.first
        return first * self.width + comparisons.second

    def overlap(self, first: IntArray, second: IntArray) -> Overlap:
        """What each of the `first` rankings has in common with its partner among the `second`."""
        ours, known = self.within(first), self.key(self.all.owner, self.all)
        wanted = self.key(second[ours.owner], ours)
        place = np.searchsorted(known, wanted).clip(max=len(known) - 1)
        rows = np.flatnonzero(known[place] == wanted)
        ours = ours.where(rows)
        return Overlap(ours, ours._replace(outcome=self.all.outcome[place[rows]]), len(first))


def centred_ranks(comparisons: Comparisons) -> tuple[IntArray, IntArray, FloatArray]:
    """One row per owner and candidate, with its wins less its losses.

    That is twice the distance of its mid-rank from the middle of the ranking.
    """
    sides = np.append(comparisons.first, comparisons.second)
    owner, candidate, place = distinct_pairs(np.tile(comparisons.owner, 2), sides)
    return owner, candidate, sums_by(place, np.append(comparisons.sign, -comparisons.sign))


def _cosine(group: IntArray, x: FloatArray, y: FloatArray, groups: int) -> FloatArray:
    xy, xx, yy = (sums_by(group, product, groups) for product in (x * y, x * x, y * y))
    return ratio(xy, np.sqrt(xx * yy))
