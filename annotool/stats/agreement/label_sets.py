"""Sets of labels: what two have in common, and how far apart they are."""

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.ragged import offsets_of, ranges
from annotool.stats.agreement.distances import Tabled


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
