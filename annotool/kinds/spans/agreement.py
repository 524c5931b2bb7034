"""Agreement on spans, among the annotators who answered each item."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from functools import cache, partial
from typing import cast

import numpy as np

from annotool.kinds.agreement import Clashes, Marks, Measure, Study, labels_used
from annotool.model.agreement_settings import Settings
from annotool.model.answers import Answers
from annotool.model.arrays import FloatArray, IntArray
from annotool.model.estimate import Estimate
from annotool.model.items import Items
from annotool.model.messages import Notice
from annotool.model.values import Spans
from annotool.stats.agreement.f_measure import f_measure
from annotool.stats.agreement.gamma import Continua, Dissimilarity, gamma, samples_for
from annotool.stats.agreement.pair_tables import PairTables
from annotool.stats.agreement.ratings import Ratings
from annotool.stats.agreement.span_matches import (
    CAUSES,
    SpanSets,
    counted_in_batches,
    in_tokens,
    overlapping_matches,
    standoffs,
)
from annotool.stats.agreement.summed import Summed, Undefined
from annotool.stats.fractions import ratio
from annotool.stats.grouping import distinct_pairs, renumber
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
        self.labels = labels_used(votes)
        self._hold(SpanColumns.of(cast(Sequence[Spans], votes.values), self.labels))
        # Of all the items, so that every part of the votes has the measures that the whole has.
        self._has_text = cache(lambda: any(votes.items.texts or ()))
        super().__init__(votes, settings)

    def _hold(self, spans: SpanColumns) -> None:
        self._spans, self._counts = spans, spans.counts.astype(np.int32)
        self._extents = cache(partial(SpanSets.of_extents, spans))

    def _take(self, votes: Answers) -> None:
        super()._take(votes)
        self._tokens = cache(partial(_in_tokens, self._spans, self.ratings, votes.items))

    def measures(self) -> dict[str, Measure]:
        settings = self.settings
        variant = (
            f"Mathet et al. 2015; alpha = {settings.gamma_alpha:g}, "
            f"beta = {settings.gamma_beta:g}, exact alignment, "
            f"{self._samples()} circular shifts of each item"
        )
        return self.label_measures(None) | {"gamma": Measure("Gamma", self._gamma, variant)}

    def label_measures(self, label: int | None) -> dict[str, Measure]:
        return {
            "f_measure": Measure("Exact F-measure", partial(self._exact, label), _POOLED),
            "overlap_f_measure": Measure(
                "Overlap F-measure",
                partial(self._overlap, label),
                f"one-to-one matches of the same label, {_POOLED}",
            ),
            "token_f_measure": Measure("Token F-measure", partial(self._by_token, label), _POOLED),
        }

    def _exact(self, label: int | None) -> Summed:
        sets = self._extents() if label is None else SpanSets.of_extents(_only(self._spans, label))
        return f_measure(self.tables(), sets.sizes, sets.common)

    def _overlap(self, label: int | None) -> Summed:
        spans = _only(self._spans, label)
        counts = self._counts if label is None else spans.counts
        common = partial(counted_in_batches, partial(overlapping_matches, spans), sizes=counts)
        return f_measure(self.tables(), counts, common)

    def _by_token(self, label: int | None) -> Summed:
        if not self._has_text():
            raise Undefined("the items have no text to split into tokens")
        value, spans = self._tokens()
        tables = PairTables.of(replace(self.ratings, value=value, values=len(spans.offsets) - 1))
        sets = SpanSets.of_positions(_only(spans, label))
        return f_measure(tables, sets.sizes, sets.common)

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
        return int(self._counts[self.votes.value].sum())

    def _samples(self) -> int:
        return self.settings.gamma_samples or samples_for(self._span_count())

    def defaults(self) -> list[str]:
        quick = self._span_count() <= _MOST_SPANS_FOR_DEFAULT_GAMMA
        return [name for name in self.measures() if quick or name != "gamma"]

    def pair_measures(self) -> list[str]:
        return ["f_measure", "overlap_f_measure"]

    def closeness(self, first: IntArray, second: IntArray) -> FloatArray:
        sets = self._extents()
        return ratio(2 * sets.common(first, second), sets.sizes[first] + sets.sizes[second], 1.0)

    def marks(self) -> Marks:
        values = np.arange(len(self._counts), dtype=np.int32)
        return Marks(values.repeat(self._counts), self._spans.label)

    def clashes(self, first: IntArray, second: IntArray) -> Clashes:
        one, other = self._spans.take(first), self._spans.take(second)
        return Clashes(*standoffs(one, other, nothing=len(self.labels)))

    def merged(self, one: int, other: int) -> Study:
        """Its values keep their codes, though some are now equal, so that its tables are these."""
        study = copy(self)
        study._hold(self._spans.merged(one, other))
        study._take(self.votes)
        study.tables = self.tables
        return study

    def remarks(self, found: Mapping[str, Estimate]) -> Iterable[Notice]:
        if self.settings.measures is None and "gamma" not in found:
            yield Notice(
                "gamma_left_out",
                f"Gamma is slow on more than {_MOST_SPANS_FOR_DEFAULT_GAMMA:,} spans, so it is "
                "given only when it is asked for by name.",
            )


def _only(spans: SpanColumns, label: int | None) -> SpanColumns:
    return spans if label is None else spans.where(spans.label == label)


def _in_tokens(spans: SpanColumns, ratings: Ratings, items: Items) -> tuple[IntArray, SpanColumns]:
    """Each answer as a row of spans that count tokens."""

    def texts_of(indexes: list[int]) -> list[str]:
        """Not from `items.texts`, which would keep them all in memory."""
        return [each.text or "" for each in items.take(indexes)]

    # The same offsets mean other tokens in another item, so there they are another value.
    item, value, code = distinct_pairs(ratings.item, ratings.value)
    return code, in_tokens(spans, item, value, texts_of)
