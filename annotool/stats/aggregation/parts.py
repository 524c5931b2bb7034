"""Values made of parts, such as labels or spans, each of which is kept or not on its own."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray
from annotool.model.coded_tuples import CodedTuples
from annotool.model.progress import Progress, silent
from annotool.model.ragged import offsets_of, ranges
from annotool.stats.aggregation.dawid_skene import class_probabilities
from annotool.stats.aggregation.voting import EQUAL_WITHIN, Ballots
from annotool.stats.grouping import count_combinations, renumber


class Candidates(NamedTuple):
    """The parts that each item's votes named, by item and then by part."""

    item: IntArray
    part: IntArray
    # One row for each naming, in order of vote: the vote, and the candidate that it named.
    vote: IntArray
    named: IntArray

    @classmethod
    def of(
        cls, ballots: Ballots, value: IntArray, value_offsets: IntArray, value_parts: IntArray
    ) -> "Candidates":
        """Value `v` is made of `value_parts[value_offsets[v] : value_offsets[v + 1]]`."""
        sizes = np.diff(value_offsets)[value]
        vote = np.repeat(np.arange(len(value), dtype=np.int32), sizes)
        width = int(value_parts.max(initial=0)) + 1
        keys = ballots.item[vote].astype(np.int64) * width
        keys += value_parts[ranges(value_offsets[value], sizes)]
        distinct, named = renumber(keys)
        return cls(distinct // width, distinct % width, vote, named.astype(np.int32))

    def vote_shares(self, ballots: Ballots) -> FloatArray:
        return np.bincount(self.named, minlength=len(self.item)) / ballots.votes[self.item]

    def among(self, known: Mapping[int, Any], parts: Sequence[object]) -> IntArray:
        """For each, whether its item's known value holds it, or MISSING."""
        holds = np.full(len(self.item), MISSING)
        rows = np.flatnonzero(np.isin(self.item, list(known)))
        pairs = zip(self.item[rows].tolist(), self.part[rows].tolist(), strict=True)
        holds[rows] = [parts[part] in known[item] for item, part in pairs]
        return holds

    def probabilities(
        self, ballots: Ballots, known: IntArray, progress: Progress = silent
    ) -> FloatArray:
        """That each belongs, as a yes-or-no question to all who answered its item."""
        if not len(self.item):
            return np.empty(0)
        return chance_of_yes(*self.questions(ballots), known, progress)

    def questions(self, ballots: Ballots) -> tuple[Ballots, IntArray]:
        """A row for each candidate and each voter on its item, and whether they named it."""
        by_item, first_vote = np.argsort(ballots.item, kind="stable"), offsets_of(ballots.votes)
        place = np.empty(len(by_item), np.int32)
        place[by_item] = np.arange(len(by_item)) - first_vote[ballots.item[by_item]]
        voters = ballots.votes[self.item]
        annotator = ballots.annotator[by_item][ranges(first_vote[self.item], voters)]
        said_yes, first_row = np.zeros(len(annotator), np.int8), offsets_of(voters)
        said_yes[first_row[self.named] + place[self.vote]] = 1
        question = np.repeat(np.arange(len(voters), dtype=np.int32), voters)
        return Ballots(question, annotator, len(voters)), said_yes


def chance_of_yes(
    ballots: Ballots, said_yes: IntArray, known: IntArray, progress: Progress = silent
) -> FloatArray:
    """`known` is 1, 0 or MISSING for each question."""
    return class_probabilities(ballots, said_yes, known, 2, progress)[1].astype(float)


def is_kept(support: FloatArray) -> BoolArray:
    return support > 0.5 + EQUAL_WITHIN


def is_even(support: FloatArray) -> BoolArray:
    return np.abs(support - 0.5) <= EQUAL_WITHIN


def split_evenly(ballots: Ballots, item: IntArray, support: FloatArray) -> BoolArray:
    """The items with a part that has as much for it as against it."""
    return np.bincount(item[is_even(support)], minlength=ballots.item_count) > 0


def weakest(ballots: Ballots, item: IntArray, backing: FloatArray) -> FloatArray:
    """An item's value has only as many votes behind it as its most disputed part."""
    least = np.where(ballots.votes > 0, 1.0, np.nan)
    np.minimum.at(least, item, backing)
    return least


def all_right(ballots: Ballots, item: IntArray, backing: FloatArray) -> FloatArray:
    """The probability that none of an item's parts is wrongly kept or dropped."""
    product = np.where(ballots.votes > 0, 1.0, np.nan)
    np.multiply.at(product, item, backing)
    return product


def distinct_sets(
    ballots: Ballots, item: IntArray, part: IntArray, parts: Sequence[object]
) -> tuple[CodedTuples, IntArray]:
    """The distinct sets of kept `parts`, and each item's. The rows are in order of item."""
    answered = np.flatnonzero(ballots.votes)
    sizes = np.bincount(item, minlength=ballots.item_count)[answered]
    code = np.full(ballots.item_count, MISSING)
    sets, code[answered] = CodedTuples.sized(parts, part, sizes).distinct()
    return sets, code


class Stretches:
    """A stretch is a run of overlapping candidates. They come by item, and then by start."""

    def __init__(self, candidates: Candidates, start: IntArray, end: IntArray) -> None:
        shift = candidates.item * (int(end.max(initial=0)) + 1)
        reach = np.maximum.accumulate(np.append(0, end + shift))[:-1]
        self._candidates, self._item = candidates, candidates.item
        self._stretch = np.cumsum(start + shift >= reach, dtype=np.int32) - 1
        self._count = int(self._stretch.max(initial=-1)) + 1
        # For each stretch: the votes with a span in it, and the most spans that one has there.
        marked, _, spans = count_combinations(self._stretch[candidates.named], candidates.vote)
        self._markers = np.bincount(marked, minlength=self._count)
        self._room = np.zeros(self._count, np.int64)
        np.maximum.at(self._room, marked, spans)

    @property
    def numbers(self) -> IntArray:
        """Each candidate's stretch."""
        return self._stretch

    def backing(self, ballots: Ballots, share: FloatArray, kept: BoolArray) -> FloatArray:
        """The share of votes behind keeping or dropping each candidate.

        Where three people mark one name in three ways, each way loses two to one, yet nobody
        voted to leave the name out. So a stretch left bare is backed only by those who left it so.
        """
        bare = np.bincount(self._stretch, kept, self._count) == 0
        markers = self._markers[self._stretch]
        against = np.where(bare[self._stretch], markers / ballots.votes[self._item], share)
        return np.where(kept, share, 1 - against)

    def probabilities(
        self, ballots: Ballots, known: IntArray, progress: Progress = silent
    ) -> FloatArray:
        """That each candidate belongs. `known` is 1, 0 or MISSING for each.

        Marking a rival says that something is there, and marking nothing denies it. So each
        annotator gives one of three replies: nothing in this stretch, this span, or another.
        """
        if not len(self._item):
            return np.empty(0)
        asked, said_yes = self._candidates.questions(ballots)
        place = self._stretch[asked.item].astype(np.int64) * (asked.annotator.max() + 1)
        place += asked.annotator
        said = np.where(said_yes, 1, 2 * np.isin(place, place[said_yes > 0]))
        taught = np.where(known == 0, 2 * np.isin(self._stretch, self._stretch[known > 0]), known)
        chance = class_probabilities(asked, said, taught, 3, progress)[1].astype(float)
        # Rivals exclude each other, so their chances add up to no more than there is room for.
        excess = np.bincount(self._stretch, chance) / self._room
        return np.asarray(chance / np.maximum(excess, 1)[self._stretch])

    def within_room(self, probability: FloatArray) -> BoolArray:
        """The likeliest candidates of each stretch, as many as any one annotator put there."""
        order = np.lexsort((-probability, self._stretch))
        rank = np.empty(len(order), np.int64)
        rank[order] = np.arange(len(order)) - np.searchsorted(self._stretch, self._stretch)
        return rank < self._room[self._stretch]
