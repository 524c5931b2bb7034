"""Agreement on spans, among the annotators who answered each item."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from itertools import repeat
from typing import cast

import numpy as np

from annotool.kinds.agreement import Builders, Clashes, Marks, PartTable, Study
from annotool.kinds.cells import ValueOperations
from annotool.kinds.spans.detail_agreement import ON_REQUEST, DetailMeasures
from annotool.model.agreement_settings import AgreementSettings
from annotool.model.answers import Answers, code_values
from annotool.model.arrays import FloatArray, IntArray
from annotool.model.coded_tuples import entries_in
from annotool.model.columnar import taken
from annotool.model.estimate import Estimate
from annotool.model.items import Items
from annotool.model.messages import Notice
from annotool.model.values import Span, Spans, are_plain
from annotool.stats.agreement.coefficient import Undefined
from annotool.stats.agreement.f_measure import f_measure
from annotool.stats.agreement.gamma import Continua, Dissimilarity, gamma, samples_for
from annotool.stats.agreement.pair_tables import PairTables
from annotool.stats.agreement.span_matches import (
    CAUSES,
    SpanSets,
    clashes,
    in_tokens,
    overlapping_matches,
)
from annotool.stats.fractions import ratio
from annotool.stats.grouping import distinct_pairs, renumber
from annotool.stats.item_statistics import ItemDesign, ItemStatistics
from annotool.stats.spans.columns import SpanColumns
from annotool.stats.spans.details import Details

_MAX_SPANS_FOR_DEFAULT_GAMMA = 100_000
# Per annotator. A block is long enough to hold the repeats of a name within a passage.
_SPANS_PER_BLOCK = 10


@dataclass(frozen=True)
class _Values:
    """The distinct values as columns. All parts of a study share what is found of them."""

    spans: SpanColumns

    @cached_property
    def counts(self) -> IntArray:
        return self.spans.counts.astype(np.int32)

    @cached_property
    def extents(self) -> SpanSets:
        return SpanSets.of_extents(self.spans)

    def only(self, label: int | None) -> _Values:
        """With the spans of one label, or of all."""
        return self if label is None else _Values(self.spans.where(self.spans.label == label))


class SpansStudy(Study):
    headline = "f_measure"
    closeness_title = "F-measure"
    nothing = "(no span)"
    causes = CAUSES
    effort = 30

    def __init__(self, kind: ValueOperations, votes: Answers, settings: AgreementSettings) -> None:
        super().__init__(kind, votes, settings)
        self.labels = self.labels_used()
        values = cast(Sequence[Spans], votes.values)
        self._values = _Values(SpanColumns.of(values, self.labels))
        self._details = None if are_plain(entries_in(values)) else Details.of(values)

    @cached_property
    def _of_details(self) -> DetailMeasures | None:
        return DetailMeasures(self, self._details) if self._details else None

    def builders(self) -> Builders:
        details = self._of_details.builders() if self._of_details else {}
        return self.label_builders(None) | {"gamma": self._gamma} | details

    def part_tables(self) -> Iterable[PartTable]:
        return self._of_details.tables() if self._of_details else ()

    def label_builders(self, label: int | None) -> Builders:
        values = cache(partial(self._values.only, label))
        return {
            "f_measure:spans": lambda: self._exact(values()),
            "overlap_f_measure": lambda: self._overlap(values()),
            "token_f_measure": partial(self._by_token, label),
        }

    def variant_fields(self) -> Mapping[str, object]:
        settings = self.settings
        return {
            "alpha": settings.gamma_alpha,
            "beta": settings.gamma_beta,
            "samples": self._samples,
        }

    def measured_items(self, key: str) -> IntArray:
        if key == "gamma":
            return np.flatnonzero(np.bincount(self.votes.item) > 1)
        items = self._of_details.measured_items(key) if self._of_details else None
        return super().measured_items(key) if items is None else items

    def _exact(self, values: _Values) -> ItemStatistics:
        sets = values.extents
        return f_measure(self.for_ratios(), sets.sizes, sets.common)

    def _overlap(self, values: _Values) -> ItemStatistics:
        return f_measure(
            self.for_ratios(), values.counts, partial(overlapping_matches, values.spans)
        )

    def _by_token(self, label: int | None) -> ItemStatistics:
        tables, tokens = self._in_tokens
        sets = SpanSets.of_positions(tokens.only(label).spans)
        return f_measure(self.for_ratios(tables), sets.sizes, sets.common)

    @cached_property
    def _in_tokens(self) -> tuple[PairTables, _Values]:
        """The tables of the votes, as codes of values whose spans count tokens."""
        texts = self.votes.items.texts
        # Of all the items, so that every part of the votes has the measures that the whole has.
        if texts is None or not any(texts):
            raise Undefined("the items have no text to split into tokens")
        # The same offsets mean other tokens in another item, so there they are another value.
        item, value, code = distinct_pairs(self.votes.item, self.votes.value)
        tables = PairTables.of(replace(self.ratings, value=code, values=len(value)))
        return tables, _Values(in_tokens(self._values.spans, item, value, texts))

    def _gamma(self) -> ItemStatistics:
        item = self.votes.item
        rows = np.lexsort((self.votes.annotator, item))
        rows = rows[np.bincount(item)[item[rows]] > 1]
        items, document = renumber(item[rows])
        documents = Continua(self._values.spans.take(self.votes.value[rows]), np.bincount(document))
        # Without its text, an item is taken to end with its last span.
        texts = self.votes.items.texts
        lengths = np.array([len(texts[n] or "") if texts else 0 for n in items.tolist()], dtype=int)
        np.maximum.at(lengths, documents.document, documents.spans.end)
        settings = self.settings
        weights = Dissimilarity(settings.gamma_alpha, settings.gamma_beta)
        return gamma(documents, lengths, weights, self._samples, settings.seed, self.progress)

    @cached_property
    def _span_count(self) -> int:
        return int(self._values.counts[self.votes.value].sum())

    @property
    def _samples(self) -> int:
        return self.settings.gamma_samples or samples_for(self._span_count)

    def defaults(self) -> list[str]:
        quick = self._span_count <= _MAX_SPANS_FOR_DEFAULT_GAMMA
        left_out = set(ON_REQUEST) if quick else {*ON_REQUEST, "gamma"}
        if self._details and self.pools_pairs:
            # A mean of kappas over pairs that share few items runs low.
            left_out = left_out - {"relation_type_alpha"} | {"relation_type_kappa"}
        return [name for name in self.measures() if name not in left_out]

    def pair_measures(self) -> list[str]:
        return ["f_measure", "overlap_f_measure"]

    def closeness(self, first: IntArray, second: IntArray) -> FloatArray:
        sets = self._values.extents
        return ratio(2 * sets.common(first, second), sets.sizes[first] + sets.sizes[second], 1.0)

    @property
    def value_sizes(self) -> FloatArray:
        return self._values.extents.sizes.astype(float)

    def in_blocks(self) -> Study | None:
        votes = self.votes.where(np.bincount(self.votes.item)[self.votes.item] > 1)
        values = cast(Sequence[Spans], votes.values)
        origins: list[int] = []
        rows: list[tuple[int, int, Spans]] = []
        for item in np.unique(votes.item).tolist():
            own = np.flatnonzero(votes.item == item)
            for block in _blocks([values[code] for code in votes.value[own].tolist()]):
                rows += zip(repeat(len(origins)), votes.annotator[own].tolist(), block)
                origins.append(item)
        if len(origins) < 2 * len(set(origins)) or not rows:
            return None
        item, annotator, parts = zip(*rows, strict=True)
        distinct, codes = code_values(parts)
        columns = np.array(item), np.array(annotator), codes
        cut = Answers(
            votes.task, Items.numbered(len(origins)), votes.annotators, distinct, *columns
        )
        study = type(self)(self.kind, cut, self.settings)
        study.pooling = self.pools_pairs
        return study.under(ItemDesign(self.design.take(np.array(origins)).weights))

    def marks(self) -> Marks:
        values = np.arange(len(self._values.counts), dtype=np.int32)
        return Marks(values.repeat(self._values.counts), self._values.spans.label)

    def clashes(self, first: IntArray, second: IntArray) -> Clashes:
        one, other = self._values.spans.take(first), self._values.spans.take(second)
        return Clashes(*clashes(one, other, nothing=len(self.labels)))

    def changed_by_merging(self, one: int, other: int) -> IntArray | None:
        """Those in which spans with the two labels start at the same place."""
        if self._details:
            return None
        votes, spans = self.votes, self._values.spans
        has_other = np.zeros(len(votes.items), bool)
        has_other[votes.item[(self._values.only(other).counts > 0)[votes.value]]] = True
        votes = votes.where(np.flatnonzero(has_other[votes.item]))
        given = spans.take(votes.value)
        item, _, place = distinct_pairs(votes.item.repeat(given.counts), given.start)
        ones, others = np.zeros((2, len(item)), bool)
        ones[place[given.label == one]] = others[place[given.label == other]] = True
        return np.unique(item[ones & others])

    def merged(self, one: int, other: int) -> Study | None:
        """Plain values stay apart, though some are now equal, as their spans still match."""
        if self._details:
            return super().merged(one, other)
        used, value = renumber(self.votes.value)
        study = self.on(replace(self.votes, values=taken(self.votes.values, used), value=value))
        study._values = _Values(self._values.spans.take(used).merged(one, other))
        return study

    def remarks(self, found: Mapping[str, Estimate]) -> Iterable[Notice]:
        if self.settings.measures is None and "gamma" not in found:
            yield Notice(
                "gamma_left_out",
                "Gamma is slow on more than {limit:,} spans, so it is "
                "given only when it is asked for by name.",
                limit=_MAX_SPANS_FOR_DEFAULT_GAMMA,
            )


def _blocks(answers: Sequence[Spans]) -> Iterator[list[Spans]]:
    """One item's answers, cut between spans into stretches of text."""
    block: list[list[Span]] = [[] for _ in answers]
    reach = size = 0
    marked = ((span, who) for who, spans in enumerate(answers) for span in spans)
    for span, who in sorted(marked, key=lambda entry: entry[0].start):
        if size >= _SPANS_PER_BLOCK * len(answers) and span.start >= reach:
            yield list(map(tuple, block))
            block, size = [[] for _ in answers], 0
        block[who].append(span.bare)
        reach, size = max(reach, span.end), size + 1
    yield list(map(tuple, block))
