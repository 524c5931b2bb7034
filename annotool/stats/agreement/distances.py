"""How far apart two values are, for the coefficients that weigh disagreements."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance.Levenshtein import normalized_distance
from rapidfuzz.process import cdist, cpdist

from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray
from annotool.model.ragged import offsets_of, ranges
from annotool.stats.agreement.ratings import Counts, Ratings
from annotool.stats.grouping import distinct_pairs, pairs_by_gap
from annotool.stats.matrices import Matrix, tabulate

# For each row of the values' shares, the mean distance of two independent draws from it.
Chance = Callable[[FloatArray], FloatArray]

# About a second's work, in pairs of characters compared.
_AFFORDABLE = 10**10
# In characters. From here on, comparing two texts takes far longer than preparing them.
_LONG_TEXT = 1000
# An edit distance is found sooner if it is just below a limit that is tried first. So many pairs
# of long texts are compared to find that limit.
_TRIAL_PAIRS, _MARGIN = 8, 1.02
# In pairs of characters compared. For less work, threads take longer to start than they save.
_WORTH_THREADS = 10**7
_MAX_REMEMBERED_PAIRS = 5_000_000
# In pairs of texts.
_BATCH_SIZE = 50_000


class Distance(ABC):
    """Symmetric, and 0 from a value to itself. Values are codes."""

    @abstractmethod
    def between(self, first: IntArray, second: IntArray) -> FloatArray:
        """Element by element, with numpy's broadcasting."""

    @abstractmethod
    def chance(self, values: IntArray, frequency: IntArray) -> Chance:
        """For shares of these `values`, which occur this often, or nearly so."""

    def between_answers(self, first: IntArray, second: IntArray) -> FloatArray:
        """`between` for answers to the same item."""
        return self.between(first, second)

    def within(self, counts: Counts) -> FloatArray:
        """For each item, the sum over all ordered pairs of its answers."""
        sums = np.zeros(len(counts.item))
        for first, second in pairs_by_gap(counts.item):
            pairs = 2 * counts.count[first] * counts.count[second]
            sums[first] += pairs * self.between_answers(counts.value[first], counts.value[second])
        return np.bincount(counts.item, sums, len(counts.repeats)).astype(float)


def differing(shares: FloatArray) -> FloatArray:
    """The chance that two draws differ."""
    return 1 - (shares**2).sum(axis=1)


def _mean_of(table: Matrix, shares: FloatArray) -> FloatArray:
    return ((shares @ table) * shares).sum(axis=1)


class Nominal(Distance):
    """1 where the values differ."""

    def between(self, first: IntArray, second: IntArray) -> FloatArray:
        return (first != second).astype(float)

    def chance(self, values: IntArray, frequency: IntArray) -> Chance:
        return differing


NOMINAL = Nominal()


class Interval(Distance):
    """The squared difference of the values' points."""

    def __init__(self, points: FloatArray) -> None:
        self._points = points

    def between(self, first: IntArray, second: IntArray) -> FloatArray:
        return (self._points[first] - self._points[second]) ** 2

    def chance(self, values: IntArray, frequency: IntArray) -> Chance:
        # Measured from a value in use, a lone value has a variance of exactly 0.
        points = self._points[values]
        offsets = points - points[frequency > 0][:1].sum()
        return lambda shares: 2 * (shares @ offsets**2 - (shares @ offsets) ** 2)


class Given(Distance):
    """Distances from a square table."""

    def __init__(self, table: FloatArray) -> None:
        self._table = table

    def between(self, first: IntArray, second: IntArray) -> FloatArray:
        return self._table[first, second]

    def chance(self, values: IntArray, frequency: IntArray) -> Chance:
        return partial(_mean_of, self._table[np.ix_(values, values)])

    def scaled(self) -> Given:
        """With 1 for the largest, so that 1 - distance is a weight of agreement."""
        return Given(self._table / (self._table.max(initial=0) or 1))


class Tabled(Distance):
    """A distance with no shortcut to its mean, which takes a table of every two values.

    Where that is more than `max_pairs`, pairs are drawn at random instead. `frequency` is that
    of the whole study. Its parts, of which many may be measured, get a tenth of the pairs.
    """

    def __init__(self, frequency: IntArray, seed: int, max_pairs: int = 2_000_000) -> None:
        self._frequency = frequency
        self._answers = frequency.sum()
        self._seed = seed
        self._max_pairs = max_pairs
        self.sampled = np.count_nonzero(frequency) ** 2 > 2 * max_pairs

    def table(self, codes: IntArray) -> FloatArray:
        return self.between(codes[:, np.newaxis], codes)

    def chance(self, values: IntArray, frequency: IntArray) -> Chance:
        used = np.flatnonzero(frequency)
        is_part = 2 * frequency.sum() < self._answers
        pairs = self._max_pairs // 10 if is_part else self._max_pairs
        if self.sampled and len(used) ** 2 > 2 * pairs:
            return self._sampled_chance(values, frequency, pairs // 8)
        if self.sampled:
            table = self.table(values[used])
        else:
            place = np.cumsum(self._frequency > 0)[values[used]] - 1
            table = self._whole_table[np.ix_(place, place)]
        return lambda shares: _mean_of(table, shares[:, used])

    @cached_property
    def _whole_table(self) -> FloatArray:
        return self.table(np.flatnonzero(self._frequency))

    def _sampled_chance(self, values: IntArray, frequency: IntArray, pairs: int) -> Chance:
        """The mean over random pairs of unequal values, each weighed against its odds."""
        answers = np.arange(len(frequency), dtype=np.int32).repeat(frequency)
        drawn = np.random.default_rng(self._seed).choice(answers, (2, pairs))
        first, second = drawn[:, drawn[0] != drawn[1]]
        weight, shape = 1 / (frequency[first] * frequency[second]), (len(frequency),) * 2
        apart = self.between(values[first], values[second])
        distances = tabulate(first, second, weight * apart, shape)
        weights = tabulate(first, second, weight, shape)
        return lambda s: _mean_of(distances, s) / _mean_of(weights, s) * differing(s)


class Ratio(Tabled):
    """The squared ratio of the points' difference to their sum. No point is negative."""

    def __init__(self, points: FloatArray, frequency: IntArray, seed: int) -> None:
        super().__init__(frequency, seed)
        self._points = points

    def between(self, first: IntArray, second: IntArray) -> FloatArray:
        one, other = self._points[first], self._points[second]
        return ((one - other) / np.where(one == other, 1, one + other)) ** 2


class Sets:
    """Sets as rows of bits. `owner` and `label` list every member, set after set."""

    def __init__(self, owner: IntArray, label: IntArray, sets: int) -> None:
        self.sizes = np.bincount(owner, minlength=sets).astype(np.int32)
        self._words = np.zeros((label.max(initial=0) // 64 + 1, sets), np.uint64)
        self._label, self._offsets = label, offsets_of(self.sizes)
        bits = np.uint64(1) << (label % 64).astype(np.uint64)
        np.bitwise_or.at(self._words, (label // 64, owner), bits)

    def common(self, first: IntArray, second: IntArray) -> IntArray:
        """The size of each intersection."""
        sizes = np.zeros(np.broadcast_shapes(first.shape, second.shape), np.int32)
        for word in self._words:
            sizes += np.bitwise_count(word[first] & word[second])
        return sizes

    def clashes(
        self, first: IntArray, second: IntArray, nothing: int
    ) -> tuple[IntArray, IntArray, IntArray]:
        """The position of two sets, and two labels: each common one with itself, and each that
        only one set has with each that only the other has, or else with `nothing`.

        >>> sets = Sets(np.array([0, 0, 1]), np.array([0, 1, 0]), 2)
        >>> np.transpose(sets.clashes(np.array([0]), np.array([1]), 2)).tolist()
        [[0, 0, 0], [0, 1, 2]]
        """
        pair, label, common = self._members_against(first, second)
        ours = _or_nothing(pair[~common], label[~common], first != second, nothing)
        other_pair, other_label, shared = self._members_against(second, first)
        theirs = _or_nothing(other_pair[~shared], other_label[~shared], first != second, nothing)
        offsets = offsets_of(np.bincount(theirs[0], minlength=len(first)))
        rivals = np.diff(offsets)[ours[0]]
        return (
            np.append(pair[common], ours[0].repeat(rivals)),
            np.append(label[common], ours[1].repeat(rivals)),
            np.append(label[common], theirs[1][ranges(offsets[ours[0]], rivals)]),
        )

    def _members_against(
        self, own: IntArray, other: IntArray
    ) -> tuple[IntArray, IntArray, BoolArray]:
        """For each member of the `own` sets: its position, label, and whether the other has it."""
        pair = np.arange(len(own)).repeat(self.sizes[own])
        label = self._label[ranges(self._offsets[own], self.sizes[own])]
        words = self._words[label // 64, other[pair]]
        return pair, label, (words >> (label % 64).astype(np.uint64)) % 2 == 1


def _or_nothing(
    pair: IntArray, label: IntArray, differing: BoolArray, nothing: int
) -> tuple[IntArray, IntArray]:
    lacking = np.flatnonzero(differing & (np.bincount(pair, minlength=len(differing)) == 0))
    at = np.searchsorted(pair, lacking)
    return np.insert(pair, at, lacking), np.insert(label, at, nothing)


class Jaccard(Tabled):
    """1 - |A and B| / |A or B|. Two empty sets are equal.

    >>> sets = Sets(np.array([0, 1, 1]), np.array([0, 0, 1]), 2)
    >>> Jaccard(sets, np.ones(2, int), seed=0).table(np.arange(2)).tolist()
    [[0.0, 0.5], [0.5, 0.0]]
    """

    def __init__(self, sets: Sets, frequency: IntArray, seed: int) -> None:
        super().__init__(frequency, seed)
        self._sets = sets

    def between(self, first: IntArray, second: IntArray) -> FloatArray:
        one, other = self._sets.sizes[first], self._sets.sizes[second]
        common = self._sets.common(first, second)
        overlap = common / np.maximum(one + other - common, 1)
        return np.where(first == second, 0, 1 - overlap * self._credit(common, one, other))

    def _credit(self, common: IntArray, one: IntArray, other: IntArray) -> FloatArray | float:
        return 1.0


class Masi(Jaccard):
    """1 - Jaccard's overlap x 2/3 where one set holds the other, or x 1/3 where they only meet.

    Source: Passonneau (2006), Measuring agreement on set-valued items.
    """

    def _credit(self, common: IntArray, one: IntArray, other: IntArray) -> FloatArray:
        return np.where(common == np.minimum(one, other), 2 / 3, 1 / 3)


class EditDistance(Tabled):
    """Levenshtein's distance in characters, over the length of the longer text.

    `answers` has the items and the values of the whole study. The distances between the answers
    to an item are worked out once, for all its parts.

    >>> answers = Ratings.of([[0, 1]])
    >>> EditDistance(["cart", "cat"], answers, seed=0).table(np.arange(2)).tolist()
    [[0.0, 0.25], [0.25, 0.0]]
    """

    def __init__(
        self, texts: Sequence[str] | NDArray[np.object_], answers: Ratings, seed: int
    ) -> None:
        self._length = max(1, sum(map(len, texts)) // max(1, len(texts)))
        max_pairs = min(2_000_000, max(8000, _AFFORDABLE // self._length**2))
        super().__init__(np.bincount(answers.value, minlength=len(texts)), seed, max_pairs)
        self._texts = np.asarray(_narrowed(texts) if self._length >= _LONG_TEXT else texts, object)
        self._item, self._value = answers.item, answers.value
        # The keys of some pairs in order, and their distances. The last is no pair.
        self._known: tuple[IntArray, FloatArray] | None = None

    def between(self, first: IntArray, second: IntArray) -> FloatArray:
        hint = None
        if self._length >= _LONG_TEXT and len(first) > 2 * _TRIAL_PAIRS:
            hint = _MARGIN * self.between(first[:_TRIAL_PAIRS], second[:_TRIAL_PAIRS]).max()
        return self._compare(cpdist, first, second, len(first), hint and min(hint, 1))

    def table(self, codes: IntArray) -> FloatArray:
        return self._compare(cdist, codes, codes, len(codes) ** 2 // 2)

    def within(self, counts: Counts) -> FloatArray:
        self._known = self._known or self._between_all_answers()
        return super().within(counts)

    def between_answers(self, first: IntArray, second: IntArray) -> FloatArray:
        if self._known is None:
            return self.between(first, second)
        keys, known = self._known
        wanted = self._keys(first, second)
        place = keys[:-1].searchsorted(wanted)
        found = known[place]
        if len(new := np.flatnonzero(keys[place] != wanted)):
            found[new] = self.between(first[new], second[new])
        return found

    def _between_all_answers(self) -> tuple[IntArray, FloatArray]:
        item, value, _ = distinct_pairs(self._item, self._value)
        found: list[IntArray] = [np.empty(0, np.int64)]
        for first, second in pairs_by_gap(item):
            if sum(map(len, found)) > _MAX_REMEMBERED_PAIRS:
                break
            found.append(self._keys(value[first], value[second]))
        keys = np.sort(np.concatenate(found), kind="stable")
        keys = keys[np.diff(keys, prepend=MISSING) > 0]
        distances = np.zeros(len(keys) + 1)
        for start in range(0, len(keys), _BATCH_SIZE):
            pairs = np.divmod(keys[start : start + _BATCH_SIZE], len(self._texts))
            distances[:-1][start : start + _BATCH_SIZE] = self.between(*pairs)
        return np.append(keys, MISSING), distances

    def _keys(self, first: IntArray, second: IntArray) -> IntArray:
        lower = np.minimum(first, second, dtype=np.int64)
        keys: IntArray = lower * len(self._texts) + np.maximum(first, second)
        return keys

    def _compare(
        self,
        how: Callable[..., FloatArray],
        first: IntArray,
        second: IntArray,
        pairs: int,
        hint: float | None = None,
    ) -> FloatArray:
        ones = self._texts[first]
        # Given one list twice, rapidfuzz fills only half of a table.
        others = ones if second is first else self._texts[second]
        return how(
            ones,
            others,
            scorer=normalized_distance,
            score_hint=hint,
            dtype=np.float64,
            workers=-1 if pairs * self._length**2 > _WORTH_THREADS else 1,
        )


def _narrowed(texts: Sequence[str] | NDArray[np.object_]) -> list[str]:
    """With the characters in use numbered from 0, as rapidfuzz is quicker on those below 256."""
    numbers = {ord(letter): n for n, letter in enumerate(set().union(*texts))}
    return [text.translate(numbers) for text in texts]
