"""Agreement on written answers. Neither of two annotators is the reference, so each is in turn."""

from collections.abc import Iterable, Mapping
from operator import ne

import numpy as np

from annotool.kinds.agreement import SAMPLED_CHANCE, Measure, Study
from annotool.model.agreement_settings import Settings
from annotool.model.answers import Answers
from annotool.model.arrays import FloatArray, IntArray
from annotool.model.estimate import Estimate
from annotool.model.messages import Notice
from annotool.model.typed_text import evenly_spaced
from annotool.stats.agreement.alpha import alpha
from annotool.stats.agreement.distances import EditDistance
from annotool.stats.agreement.f_measure import mean_over_pairs
from annotool.stats.agreement.percent import percent_agreement
from annotool.stats.agreement.summed import Summed
from annotool.stats.grouping import renumber
from annotool.stats.text.chrf import chrf, chrf_counts
from annotool.stats.text.edits import edit_distances, word_sequences

_NO_WORDS = "the texts of the shared items are empty"
_BOTH_WAYS = "each annotator the reference in turn, the mean over pairs"
_MOST_CELLS_FOR_DEFAULT_CHRF = 100_000


class TextAgreement:
    def study(self, votes: Answers, settings: Settings) -> Study:
        settings.refuse_distances(votes.task.kind)
        return TextStudy(votes, settings)


class TextStudy(Study):
    """Texts that differ only in white space or in Unicode form are the same."""

    closeness_title = "Similarity"
    effort = 100

    def __init__(self, votes: Answers, settings: Settings) -> None:
        self._texts = np.fromiter(map(evenly_spaced, map(str, votes.values)), object)
        if any(map(ne, self._texts, votes.values)):
            votes = votes.with_values(self._texts)
            self._texts = np.array(votes.values, dtype=object)
        super().__init__(votes, settings)
        frequency = np.bincount(self.votes.value, minlength=len(self._texts))
        self._distance = EditDistance(self._texts, frequency, settings.seed)

    def measures(self) -> dict[str, Measure]:
        ratings = self.ratings
        return {
            "percent_agreement": Measure("Exact agreement", lambda: percent_agreement(ratings)),
            "alpha": Measure(
                "Krippendorff's alpha, edit distance",
                lambda: alpha(ratings, self._distance),
                "Krippendorff 2011, with character edits over the longer text's length",
            ),
            "wer": Measure("Word error rate", self._wer, _BOTH_WAYS),
            "chrf": Measure("chrF", self._chrf, f"Popović 2015; {_BOTH_WAYS}"),
        }

    def _wer(self) -> Summed:
        def edits_and_lengths(first: IntArray, second: IntArray) -> IntArray:
            # A text is in several pairs, and is split only once.
            used, place = renumber(np.append(first, second))
            words = np.fromiter(word_sequences(self._texts[used].tolist()), object)
            sides, lengths = place.reshape(2, -1), np.fromiter(map(len, words), np.int32)
            return np.column_stack([edit_distances(*words[sides].tolist()), *lengths[sides]])

        return mean_over_pairs(
            self.tables(),
            edits_and_lengths,
            lambda sums: (sums[:, :1] / sums[:, 1:]).mean(axis=1),
            _NO_WORDS,
            highest=np.inf,
        )

    def _chrf(self) -> Summed:
        def both_ways(sums: FloatArray) -> FloatArray:
            scores = chrf(sums.reshape(len(sums), 2, sums.shape[1] // 2)).mean(axis=1)
            return np.where(sums.any(axis=1), scores, np.nan)

        def counts(first: IntArray, second: IntArray) -> IntArray:
            ones, others = self._texts[first].tolist(), self._texts[second].tolist()
            return np.hstack([chrf_counts(ones, [others]), chrf_counts(others, [ones])])

        return mean_over_pairs(self.tables(), counts, both_ways, _NO_WORDS, highest=100)

    def defaults(self) -> list[str]:
        answers = self.ratings.counts.answers
        quick = (answers * (answers - 1) / 2).sum() <= _MOST_CELLS_FOR_DEFAULT_CHRF
        return [name for name in self.measures() if quick or name != "chrf"]

    def pair_measures(self) -> list[str]:
        return ["alpha", "wer"]

    def closeness(self, first: IntArray, second: IntArray) -> FloatArray:
        return 1 - self._distance.between(first, second)

    def remarks(self, found: Mapping[str, Estimate]) -> Iterable[Notice]:
        return [SAMPLED_CHANCE] if self._distance.sampled and "alpha" in found else []
