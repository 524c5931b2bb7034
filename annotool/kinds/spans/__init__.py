"""Labelled stretches of the item's text, which may overlap or nest."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from operator import index
from typing import TYPE_CHECKING, Any

from annotool.kinds.base import Form, Kind
from annotool.kinds.cells import entries_of, label_name, list_cell
from annotool.model.agreement_settings import Settings
from annotool.model.answers import Answers
from annotool.model.errors import InputError
from annotool.model.items import TEXT
from annotool.model.task import Task
from annotool.model.values import Span, Spans

if TYPE_CHECKING:
    from annotool.kinds.agreement import Study
    from annotool.kinds.consensus import Consensus
    from annotool.kinds.scoring import Scoring


class SpansKind(Kind):
    name = "spans"
    title = "Spans"
    description = "Mark stretches of the text and label each one."
    anchored = True
    forms = (Form.JSON, Form.OFFSETS, Form.TAGS)
    empty = ()
    needed_fields = (TEXT,)

    def coerce(self, task: Task, raw: Any) -> Spans:
        return tuple(sorted(set(map(_span, entries_of(raw, "spans")))))

    def to_cell(self, value: Spans) -> str:
        return list_cell(value)

    def labels_in(self, value: Spans) -> Iterable[str]:
        return [span.label for span in value]

    def relabel(self, value: Spans, names: Mapping[str, str]) -> Spans:
        return tuple(sorted({shared_span(start, end, names[label]) for start, end, label in value}))

    def describe(self, value: Spans, text: str | None = None) -> str:
        marks = (
            f"{' '.join(text[start:end].split()) if text else f'{start}–{end}'} ({label})"
            for start, end, label in value
        )
        return ", ".join(marks) or "nothing to mark"

    def check(self, task: Task, raw: Any, text: str | None = None) -> Spans:
        spans = self.coerce(task, raw)
        super().check(task, spans)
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

    def study(self, votes: Answers, settings: Settings) -> Study:
        from annotool.kinds.spans.agreement import SpansStudy

        return SpansStudy(self, votes, settings)

    @property
    def consensus(self) -> Consensus:
        from annotool.kinds.spans.consensus import SpansConsensus

        return SpansConsensus()

    @property
    def scoring(self) -> Scoring:
        from annotool.kinds.spans.scoring import SpansScoring

        return SpansScoring(self)


def _span(entry: Any) -> Span:
    try:
        parts: Any = map(entry.get, Span._fields) if isinstance(entry, dict) else entry
        return shared_span(*parts)
    except TypeError:
        raise InputError(
            "not_a_span",
            "{value!r} is not a span: it needs a start, an end and a label.",
            value=entry,
        ) from None


# The answers to one item mostly hold the same spans, which are then checked and kept only once.
@lru_cache(maxsize=1 << 18, typed=True)
def shared_span(start: Any, end: Any, label: Any) -> Span:
    span = Span(index(start), index(end), label_name(label))
    if not 0 <= span.start < span.end:
        raise InputError(
            "bad_span_offsets",
            "A span cannot run from {start} to {end}.",
            start=span.start,
            end=span.end,
        )
    return span
