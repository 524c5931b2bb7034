"""Scoring spans, given as such or as a tag on each token."""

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
from annotool.kinds.spans.alignment import aligned
from annotool.kinds.spans.parts import have_marks, outside
from annotool.kinds.spans.sentences import on_words_of, tags_as_spans, token_notices
from annotool.model.answers import code_values
from annotool.model.arrays import MISSING, FloatArray, IntArray, none_for_nan, whole_numbers
from annotool.model.coded_tuples import entries_in
from annotool.model.columnar import concatenated, taken
from annotool.model.items import Item
from annotool.model.messages import Notice, counted
from annotool.model.parts import GRAY_LABEL
from annotool.model.values import Spans, Value, are_plain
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

    def alignment(self, row: int, item: Item) -> Alignment:
        labels, match = self.task.label_names, self._match
        units = self.gold.values.words_of(self.gold.value[row]) if self._tagged else item.text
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
                system = on_words_of(gold, system)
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
