"""Agreement on spans, among the annotators who answered each item."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import cast

import numpy as np

from annotool.kinds.agreement import Clashes, Marks, Measure, Study, labels_used
from annotool.model.agreement_settings import Settings
from annotool.model.answers import Answers
from annotool.model.arrays import FloatArray, IntArray
from annotool.model.estimate import Estimate, Notice
from annotool.model.values import Spans
from annotool.stats.agreement.gamma import Continua, Dissimilarity, gamma, samples_for
from annotool.stats.agreement.pair_tables import PairTables
from annotool.stats.agreement.span_matches import (
    CAUSES,
    Matcher,
    exact_matches,
    overlapping_matches,
    span_f_measure,
    standoffs,
)
from annotool.stats.agreement.summed import Summed, Undefined
from annotool.stats.agreement.token_marks import TokenBounds
from annotool.stats.fractions import ratio
from annotool.stats.grouping import renumber
from annotool.stats.spans.columns import SpanColumns

_POOLED = "pooled over items, the mean over pairs"
_MOST_SPANS_FOR_DEFAULT_GAMMA = 100_000


class SpansAgreement:
    def study(self, votes: Answers, settings: Settings) -> Study:
        settings.refuse_distances(votes.task.kind)
        return SpansStudy(votes, settings)


class SpansStudy(Study):
    headline = "f_measure"
    closeness_title = "Mean F-measure"
    nothing = "(no span)"
    causes = CAUSES
    effort = 30

    def __init__(self, votes: Answers, settings: Settings) -> None:
        super().__init__(votes, settings)
        self.labels = labels_used(votes)
        self._spans = SpanColumns.of(cast(Sequence[Spans], votes.values), self.labels)
        self._tokens = cache(lambda: TokenBounds(votes.items.texts or (), votes.item))

    def measures(self) -> dict[str, Measure]:
        settings = self.settings
        variant = (
            f"Mathet et al. 2015; alpha = {settings.gamma_alpha:g}, "
            f"beta = {settings.gamma_beta:g}, exact alignment, "
            f"{self._samples()} circular shifts of each item"
        )
        return self.label_measures(None) | {"gamma": Measure("Gamma", self._gamma, variant)}

    def label_measures(self, label: int | None) -> dict[str, Measure]:
        spans = self._spans if label is None else self._spans.where(self._spans.label == label)
        return {
            "f_measure": Measure(
                "Exact F-measure", partial(self._f_measure, spans, exact_matches), _POOLED
            ),
            "overlap_f_measure": Measure(
                "Overlap F-measure",
                partial(self._f_measure, spans, overlapping_matches),
                f"one-to-one matches of the same label, {_POOLED}",
            ),
            "token_f_measure": Measure(
                "Token F-measure", partial(self._token_f_measure, spans), _POOLED
            ),
        }

    def _f_measure(self, spans: SpanColumns, match: Matcher) -> Summed:
        return span_f_measure(self.tables(), spans, match)

    def _token_f_measure(self, spans: SpanColumns) -> Summed:
        if self.votes.items.texts is None:
            raise Undefined("the items have no text to split into tokens")
        # The same offsets mean other tokens in another item, so there they are another value.
        values = max(1, len(self.votes.values))
        distinct, code = renumber(self.votes.item.astype(np.int64) * values + self.votes.value)
        marks = self._tokens().marked(spans.take(distinct % values), distinct // values)
        answers = replace(self.ratings, value=code, values=len(distinct))
        return span_f_measure(PairTables.of(answers), marks, exact_matches)

    def _gamma(self) -> Summed:
        item = self.votes.item
        rows = np.lexsort((self.votes.annotator, item))
        rows = rows[np.bincount(item)[item[rows]] > 1]
        items, document = renumber(item[rows])
        documents = Continua(self._spans.take(self.votes.value[rows]), np.bincount(document))
        # Without its text, an item is taken to end with its last span.
        texts = self.votes.items.texts
        lengths = np.array([len(texts[n] or "") if texts else 0 for n in items.tolist()], dtype=int)
        np.maximum.at(lengths, documents.document, documents.spans.end)
        settings = self.settings
        weights = Dissimilarity(settings.gamma_alpha, settings.gamma_beta)
        return gamma(documents, lengths, weights, self._samples(), settings.seed, self.progress)

    def _span_count(self) -> int:
        return int(self._spans.counts[self.votes.value].sum())

    def _samples(self) -> int:
        return self.settings.gamma_samples or samples_for(self._span_count())

    def defaults(self) -> list[str]:
        quick = self._span_count() <= _MOST_SPANS_FOR_DEFAULT_GAMMA
        return [name for name in self.measures() if quick or name != "gamma"]

    def pair_measures(self) -> list[str]:
        return ["f_measure", "overlap_f_measure"]

    def closeness(self, first: IntArray, second: IntArray) -> FloatArray:
        one, other = self._spans.take(first), self._spans.take(second)
        return ratio(2 * exact_matches(one, other), one.counts + other.counts, 1.0)

    def marks(self) -> Marks:
        return Marks(self._spans.row, self._spans.label)

    def clashes(self, first: IntArray, second: IntArray) -> Clashes:
        one, other = self._spans.take(first), self._spans.take(second)
        return Clashes(*standoffs(one, other, nothing=len(self.labels)))

    def remarks(self, found: Mapping[str, Estimate]) -> Iterable[Notice]:
        if self.settings.measures is None and "gamma" not in found:
            yield Notice(
                "gamma_left_out",
                f"Gamma is slow on more than {_MOST_SPANS_FOR_DEFAULT_GAMMA:,} spans, so it is "
                "given only when it is asked for by name.",
            )
