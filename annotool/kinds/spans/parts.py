"""The parts of an answer are its bare spans, each attribute of one, and each relation."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from annotool.kinds.parts import Parts
from annotool.kinds.spans import regions
from annotool.model.arrays import MISSING, BoolArray, IntArray
from annotool.model.coded_tuples import CodedTuples
from annotool.model.columnar import Columnar
from annotool.model.items import Item
from annotool.model.lazy import made
from annotool.model.messages import shortened
from annotool.model.parts import GRAY_LABEL, Part
from annotool.model.values import (
    VALUE_SEPARATOR,
    Relation,
    Span,
    SpanList,
    Spans,
    Value,
    are_plain,
    joined_spans,
)

_MAX_TARGET_LENGTH = 24


@dataclass(frozen=True, eq=False)
class SpanPartList(Columnar[Part]):
    """The parts that these `spans` are."""

    spans: SpanList

    @classmethod
    def joined(cls, parts: Sequence[Sequence[Any]]) -> Sequence[Part]:
        spans = SpanList.joined(
            [own.spans if isinstance(own, cls) else list(map(_subject, own)) for own in parts]
        )
        return cls(spans) if isinstance(spans, SpanList) else [p for own in parts for p in own]

    def __len__(self) -> int:
        return len(self.spans)

    def __iter__(self) -> Iterator[Part]:
        return map(span_part, self.spans)

    def entry(self, row: int) -> Part:
        return span_part(self.spans.entry(row))

    def take(self, rows: IntArray) -> SpanPartList:
        return SpanPartList(self.spans.take(rows))

    def ranked(self) -> tuple[SpanPartList, IntArray]:
        spans, place = self.spans.ranked()
        return SpanPartList(spans), place


class SpanParts(Parts):
    noun = "span"

    def split(self, value: Spans) -> list[Part]:
        if are_plain(value):
            return list(map(span_part, value))
        return [part for span in value for part in (span_part(span.bare), *detail_parts(span))]

    def split_all(self, values: Sequence[Spans]) -> CodedTuples:
        coded = CodedTuples.of(values)
        if not are_plain(coded.entries):
            return super().split_all(values)
        return replace(coded, entries=SpanPartList(SpanList.of(coded.entries)))

    def from_values(self, values: Sequence[Spans]) -> Sequence[Part]:
        coded = CodedTuples.of(values)
        if not are_plain(coded.entries):
            return [Part(*_holder(value)[:2], value) for value in values]
        return SpanPartList(SpanList.of(coded.entries).take(coded.code))

    def to_values(self, parts: Sequence[Part]) -> Sequence[Value]:
        if not isinstance(parts := made(parts), SpanPartList):
            return super().to_values(parts)
        return CodedTuples.singles(parts.spans)

    def are_main(self, parts: Sequence[Part]) -> BoolArray:
        if isinstance(made(parts), SpanPartList):
            return np.ones(len(parts), bool)
        return super().are_main(parts)

    def join(self, parts: Collection[Part], proposal: Spans) -> Spans:
        main = {_subject(part) for part in parts if not _is_detail(part)}
        details = (_subject(part) for part in parts if _is_detail(part))
        return joined_spans([*main, *(span for span in details if span.bare in main)])

    def join_all(self, parts: CodedTuples, proposals: Iterable[Any] = ()) -> Sequence[Spans]:
        if isinstance(entries := made(parts.entries), SpanPartList):
            return parts.as_sets(entries.spans)
        return [self.join(own, ()) for own in parts]

    def without(self, values: Sequence[Spans], parts: CodedTuples) -> Sequence[Spans]:
        split = self.split_all(values)
        return self.join_all(split.where(split.positions_in(parts) == MISSING))

    def marks(self, gray: CodedTuples, values: Sequence[Spans]) -> Sequence[Spans]:
        is_main = self.are_main(gray.entries)[gray.code]
        spans = CodedTuples.of(self.join_all(gray.where(is_main)))
        marks = regions.covered_by(spans, GRAY_LABEL)
        if is_main.all():
            return marks
        return list(map(_with_detail_marks, marks, gray.where(~is_main), values))

    def marked(self, values: Sequence[Spans], marks: Sequence[Spans]) -> Sequence[Spans]:
        both = CodedTuples.of(outside(values, marks)).union(CodedTuples.of(marks))
        return both if are_plain(both.entries) else list(map(joined_spans, both))

    def outside(self, values: Sequence[Spans], marks: Sequence[Spans]) -> Sequence[Spans]:
        return outside(values, marks)

    def drawn(self, part: Part, item: Item) -> Span:
        span = _subject(part)
        if not _is_detail(part):
            return span
        for name, value in span.attributes:
            caption = name if value is True else f"{name}: {value}"
        for relation in span.relations:
            words = " ".join(relation.target.covered(item.text or "").split())
            arrow = "→" if relation.directed else "↔"
            caption = f"{relation.type} {arrow} {shortened(words, _MAX_TARGET_LENGTH)}"
        return Span(span.start, span.end, caption, span.gaps)

    def requires(self, part: Part) -> Sequence[Part]:
        return [span_part(span.bare) for span in _spans(part)] if _is_detail(part) else ()

    def rivals(self, parts: Sequence[Part], answers: Sequence[Spans]) -> list[list[Part]]:
        details: defaultdict[Hashable, list[Part]] = defaultdict(list)
        for part in filter(_is_detail, parts):
            details[question_of(part)].append(part)
        main = [part for part in parts if not _is_detail(part)]
        return [*_rival_spans(main, answers), *details.values()]


def span_part(bare: Span) -> Part:
    return Part(bare.start, bare.end, (bare,))


def detail_parts(span: Span) -> Iterator[Part]:
    """A part for each attribute of the span, and for each relation that it holds."""
    start, end, bare = span.start, span.end, span.bare
    for pair in span.attributes:
        yield Part(start, end, (bare._replace(attributes=[pair]),))
    for relation in span.relations:
        yield Part(start, end, joined_spans([bare._replace(relations=[relation]), relation.target]))


def question_of(detail: Part) -> Hashable:
    """What the rival details share: the span and the attribute's name, or the two spans."""
    names = tuple(name for name, _ in _subject(detail).attributes)
    return tuple(span.bare for span in _spans(detail)), names


def have_marks(values: Sequence[Spans]) -> BoolArray:
    """For each value, whether it has a gray region or a gray detail."""
    coded = CodedTuples.of(values)
    is_mark = SpanList.of(coded.entries).labelled(GRAY_LABEL)
    if not are_plain(coded.entries):
        is_mark |= [any(_gray_questions(span)) for span in coded.entries]
    return coded.where(is_mark[coded.code]).sizes > 0


def outside(values: Sequence[Spans], marks: Sequence[Spans]) -> Sequence[Spans]:
    """Each value without the spans that touch a gray region, and without the gray details.

    Its `marks` may hold other spans too.

    >>> outside([(Span(0, 4, "A"), Span(5, 9, "A"))], [(Span(3, 5, GRAY_LABEL),)])[0]
    (Span(start=5, end=9, label='A'),)
    """
    coded, marked = CodedTuples.of(values), CodedTuples.of(marks)
    gray = marked.where(SpanList.of(marked.entries).labelled(GRAY_LABEL)[marked.code])
    clear = coded.where(~regions.touching(coded, gray))
    return clear if are_plain(coded.entries) else list(map(_without_gray_details, clear, marks))


def _without_gray_details(value: Spans, marks: Spans) -> Spans:
    gray = {question for span in marks for question in _gray_questions(span)}
    details = [part for span in value for part in detail_parts(span)]
    kept = (_subject(part) for part in details if question_of(part) not in gray)
    return joined_spans([*(span.bare for span in value), *kept])


def _with_detail_marks(marks: Spans, details: Iterable[Part], value: Spans) -> Spans:
    """With a mark for each gray detail whose spans are in the gold `value`."""
    gold = {span.bare for span in value}
    bearing = (own for own in map(_spans, details) if gold.issuperset(s.bare for s in own))
    return joined_spans([*marks, *(_with_gray_details(span) for own in bearing for span in own)])


def _with_gray_details(span: Span) -> Span:
    return span._replace(
        attributes=[(GRAY_LABEL, name) for name, _ in span.attributes],
        relations=[Relation(GRAY_LABEL, relation.target) for relation in span.relations],
    )


def _gray_questions(span: Span) -> Iterator[Hashable]:
    names = str(dict(span.attributes).get(GRAY_LABEL, "")).split(VALUE_SEPARATOR)
    gray = span._replace(
        attributes=[(name, True) for name in (GRAY_LABEL, *names)] if any(names) else (),
        relations=[relation for relation in span.relations if relation.type == GRAY_LABEL],
    )
    return map(question_of, detail_parts(gray))


def _spans(part: Part) -> Spans:
    return cast(Spans, part.value)


def _subject(part: Part) -> Span:
    """The span that the part is, or that holds it."""
    return _holder(_spans(part))


def _holder(spans: Spans) -> Span:
    return spans[-1] if spans[-1].relations else spans[0]


def _is_detail(part: Part) -> bool:
    span = _subject(part)
    return bool(span.attributes or span.relations)


def _rival_spans(parts: Sequence[Part], answers: Sequence[Spans]) -> list[list[Part]]:
    """Spans that overlap are rivals, unless someone shows that their labels can nest.

    So a disputed quotation does not swallow the disputes over the terms inside it.
    """
    nesting = {
        frozenset((answer[a].label, answer[b].label))
        for answer in answers
        for a, b in _overlapping(answer)
    }

    def compete(one: Span, other: Span) -> bool:
        if one.label == other.label or one[:2] == other[:2]:
            return True
        return frozenset((one.label, other.label)) not in nesting

    spans, leader = list(map(_subject, parts)), list(range(len(parts)))

    def find(place: int) -> int:
        while leader[place] != place:
            leader[place] = leader[leader[place]]
            place = leader[place]
        return place

    for a, b in _overlapping(spans):
        if compete(spans[a], spans[b]):
            leader[find(b)] = find(a)
    groups: defaultdict[int, list[Part]] = defaultdict(list)
    for place, part in enumerate(parts):
        groups[find(place)].append(part)
    return list(groups.values())


def _overlapping(spans: Iterable[Span]) -> Iterator[tuple[int, int]]:
    """Each sorted span's place, with that of the furthest reaching earlier one of each label."""
    reaching: dict[str, tuple[int, int]] = {}
    for place, span in enumerate(spans):
        reaching = {label: last for label, last in reaching.items() if last[0] > span.start}
        for _, earlier in reaching.values():
            yield earlier, place
        reaching[span.label] = max(reaching.get(span.label, (0, 0)), (span.end, place))
