"""Agreement on written answers. Neither of two annotators is the reference, so each is in turn."""

from collections.abc import Iterable, Mapping
from functools import cached_property, partial
from operator import ne

import numpy as np
from numpy.typing import NDArray

from annotool.kinds.agreement import SAMPLED_CHANCE, Builders, Study
from annotool.kinds.cells import ValueOperations
from annotool.model.agreement_settings import AgreementSettings
from annotool.model.answers import Answers
from annotool.model.arrays import FloatArray, IntArray
from annotool.model.estimate import Estimate
from annotool.model.messages import Notice
from annotool.model.typed_text import evenly_spaced
from annotool.stats.agreement.alpha import alpha
from annotool.stats.agreement.edit_distance import EditDistance
from annotool.stats.agreement.f_measure import mean_over_pairs, once_per_pair
from annotool.stats.agreement.percent import percent_agreement
from annotool.stats.grouping import renumber
from annotool.stats.item_statistics import ItemStatistics
from annotool.stats.text.chrf import chrf, chrf_counts_both_ways
from annotool.stats.text.edits import edit_distances
from annotool.stats.text.tokens import Tokens, tokenize

_NO_WORDS = "the texts of the shared items are empty"
_MAX_CELLS_FOR_DEFAULT_CHRF = 100_000


class _Words:
    """The words of the distinct texts, which are split once for all parts of a study."""

    def __init__(self, texts: NDArray[np.object_]) -> None:
        self._texts = texts

    @cached_property
    def tokens(self) -> Tokens:
        return tokenize(self._texts)


def _edits_and_lengths(texts: Tokens, first: IntArray, second: IntArray) -> IntArray:
    used, place = renumber(np.append(first, second))
    tokens, sides = texts.take(used), place.reshape(2, -1)
    words = np.fromiter(tokens.sequences(), object, len(used))
    return np.column_stack([edit_distances(*words[sides].tolist()), *tokens.lengths[sides]])


class TextStudy(Study):
    """Texts that differ only in white space or in Unicode form are the same."""

    closeness_title = "Similarity"
    effort = 100

    def __init__(self, kind: ValueOperations, votes: Answers, settings: AgreementSettings) -> None:
        self._texts = np.fromiter(map(evenly_spaced, map(str, votes.values)), object)
        if any(map(ne, self._texts, votes.values)):
            votes = votes.with_values(self._texts)
            self._texts = np.array(votes.values, dtype=object)
        super().__init__(kind, votes, settings)
        self._distance = EditDistance(self._texts, self.ratings, settings.seed)
        self._words = _Words(self._texts)

    def builders(self) -> Builders:
        return {
            "percent_agreement:exact": lambda: percent_agreement(self.ratings),
            "alpha:edits": lambda: alpha(self.ratings, self._distance),
            "wer:pairs": self._wer,
            "chrf:pairs": self._chrf,
        }

    def _wer(self) -> ItemStatistics:
        return mean_over_pairs(
            self.for_ratios(),
            partial(once_per_pair, partial(_edits_and_lengths, self._words.tokens)),
            lambda sums: (sums[:, :1] / sums[:, 1:]).mean(axis=1),
            _NO_WORDS,
            highest=np.inf,
        )

    def _chrf(self) -> ItemStatistics:
        def both_ways(sums: FloatArray) -> FloatArray:
            scores = chrf(sums.reshape(len(sums), 2, sums.shape[1] // 2)).mean(axis=1)
            return np.where(sums.any(axis=1), scores, np.nan)

        def counts(first: IntArray, second: IntArray) -> IntArray:
            return chrf_counts_both_ways(self._texts[first].tolist(), self._texts[second].tolist())

        return mean_over_pairs(
            self.for_ratios(), partial(once_per_pair, counts), both_ways, _NO_WORDS, highest=100
        )

    def defaults(self) -> list[str]:
        answers = self.ratings.counts.answers
        quick = (answers * (answers - 1) / 2).sum() <= _MAX_CELLS_FOR_DEFAULT_CHRF
        return [name for name in self.measures() if quick or name != "chrf"]

    def pair_measures(self) -> list[str]:
        return ["alpha", "wer"]

    def closeness(self, first: IntArray, second: IntArray) -> FloatArray:
        return 1 - self._distance.between_answers(first, second)

    def remarks(self, found: Mapping[str, Estimate]) -> Iterable[Notice]:
        return [SAMPLED_CHANCE] if self._distance.sampled and "alpha" in found else []
