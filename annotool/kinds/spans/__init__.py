"""Labelled stretches of the item's text, which may overlap or nest."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from operator import attrgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from annotool.kinds.base import Form, Kind
from annotool.kinds.cells import entries_of, label_name, list_cell
from annotool.kinds.spans import columnar, scheme
from annotool.kinds.spans.parsing import shared_span, spans_from
from annotool.model.agreement_settings import AgreementSettings
from annotool.model.answers import Answers
from annotool.model.coded_tuples import CodedTuples, entries_in
from annotool.model.columnar import first_uses, taken
from annotool.model.errors import InputError
from annotool.model.items import TEXT, Item
from annotool.model.lazy import made
from annotool.model.messages import Message, translatable
from annotool.model.task import Task
from annotool.model.values import (
    Span,
    SpanList,
    Spans,
    Value,
    are_plain,
    relabelled_spans,
    spans_json,
    value_data,
)

if TYPE_CHECKING:
    from annotool.kinds.agreement import Study
    from annotool.kinds.consensus import Consensus
    from annotool.kinds.parts import Parts
    from annotool.kinds.scoring import Scoring

__all__ = ["SpansKind", "describe_span", "shared_span", "span_words"]

# Fewer answers are quicker to handle one by one.
_MIN_COLUMNAR = 100


class SpansKind(Kind):
    name = "spans"
    title = "Spans"
    description = translatable("Mark stretches of the text and label each one.")
    forms = (Form.JSON, Form.OFFSETS, Form.TAGS)
    empty = ()
    needed_fields = (TEXT,)
    task_settings = ("attributes", "relations")

    def coerce(self, task: Task, raw: Any) -> Spans:
        spans = spans_from(entries_of(raw, "spans"))
        return scheme.renamed(task, spans) if task.attributes or task.relations else spans

    def to_cell(self, value: Spans) -> str:
        return list_cell(value_data(value))

    def to_cells(self, values: Sequence[Any]) -> Sequence[str]:
        if not are_plain(entries_in(values)):
            return super().to_cells(values)
        return spans_json(CodedTuples.of(values), "[%s, %s, %s]", ", ")

    def labels_in(self, value: Spans) -> Iterable[str]:
        return [span.label for span in value]

    def relabel(self, value: Spans, names: Mapping[str, str]) -> Spans:
        if are_plain(value):
            spans = {shared_span(start, end, names[label]) for start, end, label in value}
            return tuple(sorted(spans))
        # A stored answer arrives as JSON data, in a list.
        return relabelled_spans(value if isinstance(value, tuple) else spans_from(value), names)

    def relabel_all(self, values: Sequence[Any], names: Mapping[str, str]) -> Sequence[Value]:
        if len(values) < _MIN_COLUMNAR or not are_plain(entries_in(values)):
            return super().relabel_all(values, names)
        spans = _flattened(values)
        return spans.as_sets(SpanList.of(spans.entries).relabelled(names))

    def from_json(self, arrays: Sequence[str], names: Mapping[str, str]) -> Sequence[Value]:
        coded = columnar.from_arrays(arrays, names.__getitem__)
        return super().from_json(arrays, names) if coded is None else coded

    def coerce_cells(self, cells: Sequence[Any]) -> Sequence[Value] | None:
        return columnar.from_cells(cells, label_name)

    def labels_among(self, values: Iterable[Any]) -> list[str]:
        spans = entries_in(values)
        if isinstance(spans, SpanList):
            return list(dict.fromkeys(taken(spans.names, spans.label[first_uses(spans.label)])))
        return list(dict.fromkeys(map(attrgetter("label"), spans)))

    def label_sets(self, values: Sequence[Any]) -> CodedTuples:
        coded = CodedTuples.of(values)
        spans = SpanList.of(coded.entries)
        return CodedTuples.sets(spans.names, spans.label[coded.code], coded.owner, len(coded))

    def check_task(self, task: Task) -> None:
        super().check_task(task)
        scheme.check_scheme(task)

    def extend_task(self, task: Task, values: Sequence[Spans], *, force: bool = False) -> Task:
        return scheme.extended(task, values, force=force)

    def under_current_names(self, task: Task, values: Sequence[Any]) -> Sequence[Value]:
        if (task.attributes or task.relations) and not are_plain(entries_in(values)):
            return [scheme.renamed(task, value) for value in values]
        return values

    def carry_over(self, value: Spans, old: Item, new: Item) -> Spans | None:
        from annotool.kinds.spans.moving import carried_spans

        return carried_spans(value, old.text or "", new.text or "")

    def describe(self, value: Spans, text: str | None = None) -> str:
        return ", ".join(describe_span(span, text) for span in value) or str(
            Message("no_spans", translatable("nothing to mark"))
        )

    def check(self, task: Task, raw: Any, text: str | None = None) -> Spans:
        spans = self.coerce(task, raw)
        super().check(task, spans)
        scheme.check_details(task, spans)
        for start, end, _ in spans:
            if text is not None and end > len(text):
                raise InputError(
                    "span_past_text",
                    "The span from {start} to {end} runs past the end of the item's text, "
                    "which has {length:,} characters.",
                    start=start,
                    end=end,
                    length=len(text),
                )
        return spans

    def study(self, votes: Answers, settings: AgreementSettings) -> Study:
        from annotool.kinds.spans.agreement import SpansStudy

        return SpansStudy(self, votes, settings)

    @property
    def consensus(self) -> Consensus:
        from annotool.kinds.spans.consensus import SpansConsensus

        return SpansConsensus()

    @property
    def parts(self) -> Parts:
        from annotool.kinds.spans.parts import SpanParts

        return SpanParts()

    @property
    def scoring(self) -> Scoring:
        from annotool.kinds.spans.scoring import SpansScoring

        return SpansScoring(self)


def _flattened(values: Sequence[Any]) -> CodedTuples:
    """Only for `as_sets`, as spans may repeat. They may be JSON data, which has no hash."""
    if isinstance(coded := made(values), CodedTuples):
        return coded.trimmed()
    spans = list(chain.from_iterable(values))
    return CodedTuples.sized(spans, np.arange(len(spans)), list(map(len, values)))


def describe_span(span: Span, text: str | None = None) -> str:
    """One span in words.

    >>> from annotool.model.values import Relation
    >>> cause = Relation("of", Span(9, 12, "Disease"))
    >>> describe_span(Span(3, 8, "Sign", (), {"negated": True}, [cause]), "no fever/flu")
    'fever (Sign; negated; of → flu)'
    """
    attributes = (name if value is True else f"{name}: {value}" for name, value in span.attributes)
    relations = (
        f"{relation.type} {'→' if relation.directed else '↔'} {span_words(relation.target, text)}"
        for relation in span.relations
    )
    return f"{span_words(span, text)} ({'; '.join([span.label, *attributes, *relations])})"


def span_words(span: Span, text: str | None) -> str:
    """What the span covers, on one line; its offsets if there is no text."""
    if text:
        return " ".join(span.covered(text).split())
    return " … ".join(f"{start}–{end}" for start, end in span.fragments)
