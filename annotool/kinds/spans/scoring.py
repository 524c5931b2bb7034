"""Scoring spans, given as such or as a tag on each token."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from annotool.kinds.label_scoring import (
    AVERAGES,
    F_BETA,
    RETRIEVAL,
    estimates_by_label,
    totals_of,
    with_system_labels,
)
from annotool.kinds.scoring import (
    NO_PREDICTION,
    Alignment,
    Breakdown,
    Columns,
    Comparison,
    Confusion,
    Outputs,
    Scoring,
    ScoringInput,
    Sentences,
)
from annotool.kinds.spans.parts import have_marks, outside
from annotool.model.answers import code_values
from annotool.model.arrays import MISSING, FloatArray, IntArray, none_for_nan, whole_numbers
from annotool.model.coded_tuples import concatenated, entries_in, taken
from annotool.model.errors import InputError
from annotool.model.messages import Notice, counted
from annotool.model.parts import GRAY_LABEL
from annotool.model.ragged import offsets_of, owners, ranges
from annotool.model.values import Span, Spans, Value, are_plain
from annotool.stats.item_statistics import ItemStatistics, undefined_statistics
from annotool.stats.scoring.contingency import retrieval, without_strays
from annotool.stats.scoring.spans import (
    SLOT_OUTCOMES,
    SlotCosts,
    SpanMatch,
    detail_statistics,
    token_statistics,
)
from annotool.stats.spans.columns import SpanColumns
from annotool.stats.spans.details import Details, Matches
from annotool.stats.spans.tags import labels_of, spans_from_tags, split_tag

_LENIENCES = ("partial", "overlap", "boundary")
_LENIENT = tuple(f"{how}_{name}" for how in _LENIENCES for name in RETRIEVAL)
_FAMILIES = (*_LENIENCES, "ser", "token")
# What each family of measures counts. One that starts with "matched_" is given matching spans.
_DETAILS = {
    f"{prefix}{subject}": f"{subject}s"
    for subject in ("relation", "all_relation", "attribute")
    for prefix in ("", "matched_")
}
_MEASURES = (*RETRIEVAL, *_LENIENT[:6], "ser", *AVERAGES)
_NO_SPAN = "(no span)"
_CAPTIONS = {
    "f1": "F1 needs the right type and both boundaries.",
    "partial_f1": "Partial F1 ignores types, and gives half credit for an overlap.",
    "overlap_f1": "Overlap F1 needs the right type and any overlap.",
    "relation_f1": "Relation F1 needs the right type, direction and both spans.",
    "all_relation_f1": "All-relation F1 also counts the relations that have no direction.",
}


def aligned(units: Sequence[str] | None, joint: str, gold: Spans, system: Spans) -> Alignment:
    """Both sides' spans, marked in the text.

    `units` are the characters or the tokens that the spans count, where they are known.

    >>> from annotool.model.values import Span
    >>> aligned("in New York", "", (Span(3, 11, "LOC"),), (Span(7, 11, "LOC"),))
    [('in', 'in'), ('[New York]LOC', 'New [York]LOC')]
    """
    stretches: list[tuple[str, str]] = []
    position = 0
    for start, end in _clusters(gold + system):
        plain = "" if units is None else joint.join(units[position:start]).strip()
        expected, predicted = (_marked(units, joint, start, end, side) for side in (gold, system))
        stretches += (plain, plain), (expected, predicted)
        position = end
    rest = "" if units is None else joint.join(units[position:]).strip()
    return [stretch for stretch in (*stretches, (rest, rest)) if any(stretch)]


def _clusters(spans: Spans) -> list[tuple[int, int]]:
    clusters: list[tuple[int, int]] = []
    for start, end, _ in sorted(spans):
        if clusters and start < clusters[-1][1]:
            clusters[-1] = clusters[-1][0], max(end, clusters[-1][1])
        else:
            clusters.append((start, end))
    return clusters


def _marked(units: Sequence[str] | None, joint: str, start: int, end: int, spans: Spans) -> str:
    inside = spans[bisect_left(spans, (start,)) : bisect_left(spans, (end,))]
    if units is None or end > len(units):
        return " ".join(f"[{span.start}–{span.end}]{span.label}" for span in inside)
    parts = list(units[start:end])
    for span in sorted(inside, key=lambda span: span.end - span.start):
        for first, stop in span.fragments:
            parts[first - start] = f"[{parts[first - start]}"
            parts[stop - 1 - start] += f"]{span.label}" if stop == span.end else "]…"
    return joint.join(parts)


def token_notices(inputs: ScoringInput, name: str, system: Outputs) -> list[Notice]:
    """Refuse a sentence of another length than the gold's, and remark on other tokens."""
    rows = np.flatnonzero(system.answered)
    sides = [(side.values, side.value[rows]) for side in (inputs.gold, system)]
    expected, predicted = (sentences.tags.lengths[codes] for sentences, codes in sides)
    if len(unequal := np.flatnonzero(expected != predicted)):
        first = unequal[0]
        raise InputError(
            "sentence_length",
            "{name}: the sentence {sentence!r} has {tokens}, and in the gold it has {gold:,}.",
            name=name,
            sentence=inputs.items.ids[rows[first]],
            tokens=counted(predicted[first], "token"),
            gold=int(expected[first]),
        )
    if any(sentences.words is None for sentences, _ in sides):
        return []
    theirs, ours = (s.words.gather(ranges(s.tags.offsets[codes], expected)) for s, codes in sides)
    if not len(other := (theirs != ours).arg_true()):
        return []
    sentence = inputs.items.ids[rows[owners(offsets_of(expected))[other[0]]]]
    notice = Notice(
        "tokens_differ",
        "{name} differs from the gold in {tokens}, first in the sentence {sentence!r}: "
        "{predicted!r} for {gold!r}. Tags go by position.",
        name=name,
        tokens=counted(len(other), "token"),
        sentence=sentence,
        predicted=ours[other[0]],
        gold=theirs[other[0]],
    )
    return [notice]


def _on_words_of(gold: Outputs, system: Outputs) -> Outputs:
    """The system's tags on the gold's tokens, which are as many in each sentence."""
    if gold.values.words is None:
        return system
    rows, tags = np.flatnonzero(system.answered), system.values.tags
    lengths = tags.lengths[system.value[rows]]
    place = np.zeros(tags.offsets[-1], np.int64)
    theirs = ranges(gold.values.tags.offsets[gold.value[rows]], lengths)
    place[ranges(tags.offsets[system.value[rows]], lengths)] = theirs
    return replace(system, values=Sentences(tags, gold.values.words.gather(place)))


def tags_as_spans(inputs: ScoringInput, name: str, side: Outputs) -> Outputs:
    """Spans in characters of the items' texts, in place of tags."""
    sentences = side.values
    if not isinstance(sentences, Sentences):
        return side
    labels, texts = labels_of(sentences.tags.vocabulary), inputs.items.texts
    if texts is None or sentences.words is None:
        raise InputError(
            "tags_without_text",
            "{name}: tags can be set against spans only with the tokens and the texts.",
            name=name,
        )
    columns = spans_from_tags(sentences.tags, labels, strict=inputs.options.strict)
    values: list[Spans] = [()] * len(side)
    for row in np.flatnonzero(side.answered).tolist():
        text, code = texts[row] or "", int(side.value[row])
        tokens = ["".join(token.split()) for token in sentences.words_of(code) or ()]
        if "".join(tokens) != "".join(text.split()):
            raise InputError(
                "tokens_not_in_text",
                "{name}: the tokens of the item {item!r} do not spell its text.",
                name=name,
                item=inputs.items.ids[row],
            )
        solid = [place for place, character in enumerate(text) if not character.isspace()]
        edges = offsets_of(list(map(len, tokens)))
        # A word with no letters of its own, in a contraction, shares the letter before it.
        values[row] = tuple(
            Span(solid[min(edges[start], edges[end] - 1)], solid[edges[end] - 1] + 1, label)
            for start, end, label in columns.value(code, labels)
        )
    return Outputs(values, np.where(side.answered, np.arange(len(side)), side.value))


def _outside_marks(side: Outputs, gold: Outputs, marked: IntArray) -> Outputs:
    """Without what the gold marks as gray in the `marked` rows, and without unused values."""
    rows = marked[side.value[marked] != MISSING]
    clear = outside(*(taken(own.values, own.value[rows]) for own in (side, gold)))
    value, answered = side.value.astype(np.int64), side.answered
    value[rows] = len(side.values) + np.arange(len(rows))
    values, value[answered] = code_values(taken(concatenated(side.values, clear), value[answered]))
    return Outputs(values, value)


def _gray_notice(marked: Sequence[Spans]) -> Notice:
    regions = sum(span.label == GRAY_LABEL for value in marked for span in value)
    return Notice(
        "gray_regions",
        "The scores leave out {regions} and any gray attributes and relations, in "
        "{items}. As they tend to be hard, systems look better without them.",
        regions=counted(regions, "gray region"),
        items=counted(len(marked), "item"),
    )


class SpansComparison(Comparison):
    """Either both sides hold `Sentences`, or both hold spans."""

    unit = "label"

    @property
    def measures(self) -> Sequence[str]:
        tokens = ["token_accuracy"] if self._tagged else []
        details = [f"{family}_{name}" for family in self._detail_families for name in RETRIEVAL]
        return (*_MEASURES, *tokens, *details, *(F_BETA if self.options.beta != 1 else ()))

    @property
    def headline(self) -> Sequence[str]:
        tags = self.gold.values.tags.vocabulary if self._tagged else ()
        if tags and all(split_tag(tag)[1] == tag for tag in tags):
            return ("token_accuracy", "macro_f1")
        by_token = ["token_accuracy"] if tags else []
        details = [f"{name}_f1" for name in self._detail_families if "matched" not in name]
        return ("f1", "precision", "recall", "partial_f1", "overlap_f1", "ser", *by_token, *details)

    def family(self, measure: str) -> str:
        if (subject := measure.rpartition("_")[0]) in _DETAILS:
            return subject
        prefix = measure.partition("_")[0]
        return prefix if prefix in _FAMILIES else "exact"

    def compute(self, family: str) -> ItemStatistics:
        if family == "exact":
            return without_strays(self._match.exact_statistics(self.options.beta), self.strays)
        if family == "ser":
            return self._match.slot_statistics(SlotCosts(*self.options.slot_costs))
        if family in _LENIENCES:
            return self._match.lenient_statistics(family)
        if family in _DETAILS:
            return self._detail_statistics(family)
        if not self._tagged:
            return undefined_statistics(["token_accuracy"], "it needs tags", len(self.gold))
        gold, system = self.gold, self.system
        return token_statistics(gold.values.tags.take(gold.value), system.values.tags, system.value)

    def settings(self, measures: Sequence[str]) -> Mapping[str, object]:
        options = self.options
        mode = "strict" if options.strict else "conlleval"
        costs = ",".join(f"{cost:g}" for cost in options.slot_costs)
        return {
            "tags": mode if self._tagged or options.strict else None,
            "ser": costs if "ser" in measures else None,
            "beta": options.beta if options.beta != 1 else None,
        }

    def caption(self, measures: Sequence[str]) -> str:
        return " ".join(text for name, text in _CAPTIONS.items() if name in measures)

    def counts(self, measures: Sequence[str]) -> Mapping[str, Mapping[str, float]]:
        if "ser" not in measures:
            return {}
        totals = whole_numbers(self.by_row("ser").totals)
        return {"ser": {**dict(zip(SLOT_OUTCOMES, totals, strict=True)), "gold": sum(totals[:-1])}}

    def breakdown(self, measures: Sequence[str], intervals: bool, seed: int) -> Breakdown:
        exact = self.statistics("f1")
        counts, weighted = totals_of(self.by_row("f1")), totals_of(exact)
        used = np.flatnonzero(counts.used[0])
        overlaps = self._match.overlaps_by_label(self.weights)
        overlap = retrieval(overlaps, weighted.predicted[0], weighted.gold[0])
        columns: Columns = {
            "support": whole_numbers(counts.gold[0, used]),
            **estimates_by_label(exact, used, self.options.beta, intervals, seed),
            **{f"overlap_{name}": none_for_nan(overlap[name][used]) for name in RETRIEVAL},
            "tp": whole_numbers(counts.tp[0, used]),
            "fp": whole_numbers((counts.predicted - counts.tp)[0, used]),
            "fn": whole_numbers((counts.gold - counts.tp)[0, used]),
        }
        names = [self.task.label_names[label] for label in used]
        return Breakdown("label", "labels", names, columns, partial(self._errors_at, used))

    @property
    def has_confusion(self) -> bool:
        return True

    def confusion(self) -> Confusion:
        row, gold, system = self._match.paired_labels(SlotCosts(*self.options.slot_costs))
        return Confusion((*self.task.label_names, _NO_SPAN), row, gold, system)

    def losses(self) -> FloatArray:
        wrong = np.concatenate([side.row for side in self._match.mistakes()])
        counts = np.bincount(wrong, minlength=len(self.gold))
        if self._detail_families:
            for family in ("all_relation", "attribute"):
                found = self._detail_matches(family)
                counts += found.first + found.second - 2 * found.both
        return np.maximum(counts, ~self.system.answered).astype(float)

    def alignment(self, row: int, text: str | None) -> Alignment:
        labels, match = self.task.label_names, self._match
        units = self.gold.values.words_of(self.gold.value[row]) if self._tagged else text
        sides = match.gold.value(row, labels), match.system.value(row, labels)
        stretches = aligned(units, " " if self._tagged else "", *sides)
        return stretches if self.system.answered[row] else [*stretches, ("", NO_PREDICTION)]

    def shown(self, row: int) -> tuple[Value, Value | None] | None:
        return None if self._tagged else super().shown(row)

    def _errors_at(self, labels: IntArray, position: int) -> IntArray:
        label = labels[position]
        return np.union1d(*(side.row[side.label == label] for side in self._match.mistakes()))

    @property
    def _tagged(self) -> bool:
        return isinstance(self.gold.values, Sentences)

    @cached_property
    def _detail_families(self) -> list[str]:
        """Those for which the gold has anything. Every system then has the same measures."""
        if self._tagged or are_plain(entries_in(self.gold.values)):
            return []
        spans = [span for value in self.gold.values for span in value]
        directions = {relation.directed for span in spans for relation in span.relations}
        present = {
            "relations": True in directions,
            "all_relations": False in directions,
            "attributes": any(span.attributes for span in spans),
        }
        return [family for family, counted in _DETAILS.items() if present[counted]]

    def _detail_statistics(self, family: str) -> ItemStatistics:
        what = _DETAILS[family].removeprefix("all_")
        if self._tagged:
            names = [f"{family}_{name}" for name in RETRIEVAL]
            return undefined_statistics(names, f"tags hold no {what}", len(self.gold))
        return detail_statistics(family, self._detail_matches(family), what)

    def _detail_matches(self, family: str) -> Matches:
        details, gold, system = self._details, self.gold, self.system
        # An unanswered row finds the last of the details' rows, which is empty.
        codes = len(gold.values) + system.value % (len(system.values) + 1)
        statements, matched = getattr(details, _DETAILS[family]), family.startswith("matched_")
        found = details.matches(statements, gold.value, codes, matched=matched)
        # As with spans, it is charged as many false ones as it misses.
        return found._replace(second=np.where(system.answered, found.second, found.first))

    @cached_property
    def _details(self) -> Details:
        return Details.of([*self.gold.values, *self.system.values, ()])

    @cached_property
    def _match(self) -> SpanMatch:
        gold, system = self._columns(self.gold), self._columns(self.system)
        return SpanMatch(gold, system, len(self.task.labels), ~self.system.answered)

    def _columns(self, side: Outputs) -> SpanColumns:
        labels = self.task.label_names
        if self._tagged:
            columns = spans_from_tags(side.values.tags, labels, strict=self.options.strict)
        else:
            columns = SpanColumns.of(side.values, labels)
        if np.array_equal(side.value, np.arange(len(side.values))):
            return columns
        # A missing row, which is MISSING, finds one more row with no spans.
        offsets = np.append(columns.offsets, columns.offsets[-1])
        return replace(columns, offsets=offsets).take(side.value % (len(offsets) - 1))


class SpansScoring(Scoring):
    comparison = SpansComparison
    offered = (
        *_MEASURES,
        *_LENIENT[6:],
        "token_accuracy",
        *F_BETA,
        *(f"{family}_{name}" for family in _DETAILS for name in RETRIEVAL),
    )
    settings = ("beta", "strict", "slot_costs")
    blank = ()
    missing_rule = "Each misses its gold spans, and counts as many false ones"

    def row_nouns(self, gold: Outputs) -> tuple[str, str]:
        return ("sentence", "sentences") if gold.columnar else super().row_nouns(gold)

    def prepare(self, inputs: ScoringInput) -> ScoringInput:
        inputs = self._without_gray(inputs)
        sides, notices = [inputs.gold, *inputs.systems], list(inputs.notices)
        given = [label for side in inputs.systems for label in self._labels_in(side)]
        inputs = with_system_labels(inputs, self._labels_in(inputs.gold), given)
        if all(side.columnar for side in sides):
            for name, system in zip(inputs.names, inputs.systems, strict=True):
                notices += token_notices(inputs, name, system)
        else:
            names = ["The gold", *inputs.names]
            sides = [
                tags_as_spans(inputs, name, side) for name, side in zip(names, sides, strict=True)
            ]
        return replace(inputs, gold=sides[0], systems=sides[1:], notices=notices)

    def _without_gray(self, inputs: ScoringInput) -> ScoringInput:
        """Every side without what the gold marks as gray, so that nothing there counts."""
        gold, notices = inputs.gold, list(inputs.notices)
        if gold.columnar and GRAY_LABEL not in self._labels_in(gold):
            return inputs
        if not gold.columnar and not have_marks(gold.values).any():
            return inputs
        sides = [tags_as_spans(inputs, "The gold", gold)]
        for name, system in zip(inputs.names, inputs.systems, strict=True):
            if gold.columnar and system.columnar:
                notices += token_notices(inputs, name, system)
                system = _on_words_of(gold, system)
            sides.append(tags_as_spans(inputs, name, system))
        gold = sides[0]
        marked = np.flatnonzero(np.append(have_marks(gold.values), False)[gold.value])
        sides = [_outside_marks(side, gold, marked) for side in sides]
        if len(marked):
            notices.append(_gray_notice(taken(gold.values, gold.value[marked])))
        labels = tuple(label for label in inputs.task.labels if label.name != GRAY_LABEL)
        task = replace(inputs.task, labels=labels)
        return replace(inputs, task=task, gold=sides[0], systems=sides[1:], notices=notices)

    def _labels_in(self, side: Outputs) -> list[str]:
        if side.columnar:
            return labels_of(side.values.tags.vocabulary)
        return self.kind.labels_among(side.values)
