"""How far apart two texts are."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance.Levenshtein import normalized_distance
from rapidfuzz.process import cdist, cpdist

from annotool.model.arrays import MISSING, FloatArray, IntArray
from annotool.stats.agreement.distances import Tabled
from annotool.stats.agreement.ratings import Counts, Ratings
from annotool.stats.grouping import distinct_pairs, pairs_by_gap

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
