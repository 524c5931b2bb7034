"""What an answer can hold. Values are hashable, and equal exactly when they mean the same."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from operator import itemgetter
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from annotool.model.arrays import BoolArray, IntArray
from annotool.model.coded_tuples import CodedTuples
from annotool.model.columnar import Columnar, numbered, ranked

if TYPE_CHECKING:
    from annotool.model.text_column import TextColumn

# A stretch of text, from its start up to, not including, its end.
Stretch = tuple[int, int]
# True for a flag that is set; otherwise a choice or a short text.
AttributeValue = bool | str
Attributes = tuple[tuple[str, AttributeValue], ...]

# Stands between the values of an attribute that a file gives several values.
VALUE_SEPARATOR = " | "


class _Extent(NamedTuple):
    start: int
    end: int
    label: str


class Span(_Extent):
    """A labelled part of a text, from `start` up to but not including `end`, in code points.

    A span may have `gaps`, which it leaves out; `attributes`; and `relations` to other spans of
    the same answer. Like `os.stat_result`, it unpacks into its first fields only.

    >>> span = Span(0, 17, "Symptom", gaps=[(5, 13)], attributes={"negated": True})
    >>> start, end, label = span
    >>> span.fragments, dict(span.attributes), span == Span(start, end, label)
    (((0, 5), (13, 17)), {'negated': True}, False)
    """

    __slots__ = ()

    gaps: tuple[Stretch, ...] = ()
    # Sorted pairs of a name and its value.
    attributes: Attributes = ()
    relations: tuple[Relation, ...] = ()

    def __new__(
        cls,
        start: int,
        end: int,
        label: str,
        gaps: Iterable[Stretch] = (),
        attributes: Mapping[str, AttributeValue] | Iterable[tuple[str, AttributeValue]] = (),
        relations: Iterable[Relation] = (),
    ) -> Span:
        if gaps or attributes or relations:
            details = (
                tuple(sorted((first, last) for first, last in gaps)),
                tuple(sorted(pair for pair in dict(attributes).items() if pair[1])),
                tuple(sorted({Relation(r.type, r.target.bare, r.directed) for r in relations})),
            )
            if any(details):
                return tuple.__new__(_RichSpan, (start, end, label, *details))
        return tuple.__new__(Span, (start, end, label))

    @staticmethod
    def over(fragments: Iterable[Stretch], label: str) -> Span:
        """Make a span with `label` over `fragments`, which may overlap and be in any order.

        >>> Span.over([(9, 12), (0, 2), (2, 4)], "X")
        Span(start=0, end=12, label='X', gaps=((4, 9),))
        """
        (start, end), *rest = sorted(fragments)
        gaps = []
        for first, last in rest:
            if first > end:
                gaps.append((end, first))
            end = max(end, last)
        return Span(start, end, label, gaps)

    @property
    def fragments(self) -> tuple[Stretch, ...]:
        """The start and end of each part that it covers, in order."""
        return ((self.start, self.end),)

    @property
    def bare(self) -> Span:
        """The same span without attributes and relations. This identifies it in an answer."""
        return self

    def overlaps(self, other: Span) -> bool:
        """Whether it shares a character with `other`. Characters in gaps do not count."""
        return any(a < d and c < b for a, b in self.fragments for c, d in other.fragments)

    def covered(self, text: str, joint: str = " … ") -> str:
        """The part of `text` that it covers, with `joint` in place of each gap."""
        return joint.join([text[start:end] for start, end in self.fragments])

    def shifted(self, by: int) -> Span:
        """The same span and the targets of its relations, moved forward `by` characters."""
        return Span(
            self.start + by,
            self.end + by,
            self.label,
            [(start + by, end + by) for start, end in self.gaps],
            self.attributes,
            [relation._replace(target=relation.target.shifted(by)) for relation in self.relations],
        )

    def _replace(self, **changes: Any) -> Span:
        fields = (*self._fields, *_DETAILS)
        return Span(**{name: getattr(self, name) for name in fields} | changes)


class Relation(NamedTuple):
    """A link of some `type` from the span that holds it to the span `target`.

    One that is not `directed`, such as "same as", is held by the earlier of its two spans.
    """

    type: str
    target: Span
    directed: bool = True


_DETAILS = ("gaps", "attributes", "relations")


class _RichSpan(Span):
    """A span with details. They are further entries of the tuple, so that they are compared,
    sorted and hashed with it, while a plain span pays nothing for them."""

    __slots__ = ()

    gaps = property(itemgetter(3))
    attributes = property(itemgetter(4))
    relations = property(itemgetter(5))

    @property
    def fragments(self) -> tuple[Stretch, ...]:
        edges = (self.start, *(edge for gap in self.gaps for edge in gap), self.end)
        return tuple(zip(edges[::2], edges[1::2], strict=True))

    @property
    def bare(self) -> Span:
        return Span(self.start, self.end, self.label, self.gaps)

    def __iter__(self) -> Iterator[Any]:
        return iter(self[:3])

    def __len__(self) -> int:
        return 3

    def __reduce__(self) -> tuple[Any, ...]:
        return Span, (*self, self.gaps, self.attributes, self.relations)

    def __repr__(self) -> str:
        names = (*self._fields, *(name for name in _DETAILS if getattr(self, name)))
        return f"Span({', '.join(f'{name}={getattr(self, name)!r}' for name in names)})"


LabelSet = tuple[str, ...]
Spans = tuple[Span, ...]

# A label's name or a text; a number on a scale; sorted label names; sorted spans.
Value = str | float | LabelSet | Spans

_RICH_TYPES = frozenset({_RichSpan, dict})


def are_plain(spans: Iterable[Any]) -> bool:
    """Whether no span has gaps, attributes or relations. It also takes spans as `value_data`."""
    return isinstance(spans, SpanList) or _RICH_TYPES.isdisjoint(map(type, spans))


@dataclass(frozen=True, eq=False)
class SpanList(Columnar[Span]):
    """Spans without details, as columns. `label` indexes `names`, which may repeat.

    >>> spans = SpanList.of([Span(5, 7, "Y"), Span(0, 2, "X"), Span(5, 7, "Y")])
    >>> spans.start.tolist(), list(spans.ranked()[0])
    ([5, 0, 5], [Span(start=0, end=2, label='X'), Span(start=5, end=7, label='Y')])
    """

    start: IntArray
    end: IntArray
    label: IntArray
    names: Sequence[str]

    @classmethod
    def of(cls, spans: Sequence[Any]) -> SpanList:
        """The start, end and label of each span. Any details are left out."""
        if isinstance(spans, SpanList):
            return spans
        start, end = (np.fromiter(map(itemgetter(n), spans), np.int64, len(spans)) for n in (0, 1))
        names, label = numbered(map(itemgetter(2), spans))
        return cls(start, end, label, names)

    @classmethod
    def joined(cls, parts: Sequence[Sequence[Any]]) -> Sequence[Span]:
        if not all(map(are_plain, parts)):
            return list(chain.from_iterable(parts))
        lists, names = list(map(cls.of, parts)), list[str]()
        labels = []
        for own in lists:
            labels.append(own.label + len(names))
            names += own.names
        start, end = map(np.concatenate, zip(*((s.start, s.end) for s in lists), strict=True))
        return cls(start, end, np.concatenate(labels), names)

    def __len__(self) -> int:
        return len(self.start)

    def __iter__(self) -> Iterator[Span]:
        labels = np.array(self.names, object)[self.label].tolist()
        rows = zip(self.start.tolist(), self.end.tolist(), labels, strict=True)
        return map(partial(tuple.__new__, Span), rows)

    def entry(self, row: int) -> Span:
        label = self.names[self.label.item(row)]
        return tuple.__new__(Span, (self.start.item(row), self.end.item(row), label))

    def take(self, rows: IntArray) -> SpanList:
        return SpanList(self.start[rows], self.end[rows], self.label[rows], self.names)

    def ranked(self) -> tuple[SpanList, IntArray]:
        names, rank = ranked(self.names)
        spans = replace(self, label=rank[self.label], names=names)
        # One number per span sorts several times as fast as three columns do.
        ends = int(spans.end.max(initial=0)) + 1
        fits = ends * ends * len(names) < 2**63
        extent = spans.start.astype(np.int64) * ends + spans.end if fits else spans._extents()
        keys, place = np.unique(extent * len(names) + spans.label, return_inverse=True)
        rows = np.empty(len(keys), np.int64)
        rows[place] = np.arange(len(place))
        return spans.take(rows), place.astype(np.int32)

    def _extents(self) -> IntArray:
        return np.unique(np.c_[self.start, self.end], axis=0, return_inverse=True)[1].ravel()

    def labelled(self, name: str) -> BoolArray:
        return np.array([own == name for own in self.names], bool)[self.label]

    def relabelled(self, names: Mapping[str, str]) -> SpanList:
        """`names` need cover only the labels that are in use."""
        used, label = np.unique(self.label, return_inverse=True)
        return replace(self, label=label, names=[names[self.names[n]] for n in used.tolist()])


def spans_json(values: CodedTuples, template: str, comma: str) -> TextColumn:
    """The JSON of each answer, whose spans are plain.

    The template has a `%s` for a span's start, its end and its label.

    >>> list(spans_json(CodedTuples.of([(Span(0, 2, "X"),), ()]), "[%s,%s,%s]", ","))
    ['[[0,2,"X"]]', '[]']
    """
    from annotool.model.text_column import TextColumn

    used = values.trimmed()
    spans = SpanList.of(used.entries)
    labels = TextColumn.of(json.dumps(name, ensure_ascii=False) for name in spans.names)
    spelled = TextColumn.filled(template, spans.start, spans.end, labels.series[spans.label])
    return spelled.joined_by(used, "[]", comma)


def span_object(span: Span) -> dict[str, Any]:
    """The span as a JSON object, with only the details that it has."""
    data: dict[str, Any] = {"start": span.start, "end": span.end, "label": span.label}
    if span.gaps:
        data["gaps"] = list(map(list, span.gaps))
    if span.attributes:
        data["attributes"] = dict(span.attributes)
    if span.relations:
        data["relations"] = list(map(_relation_object, span.relations))
    return data


def _relation_object(relation: Relation) -> dict[str, Any]:
    data: dict[str, Any] = {"type": relation.type, "target": span_object(relation.target)}
    return data if relation.directed else data | {"directed": False}


def value_data(value: Any) -> Any:
    """What to give a JSON encoder for a value, as the encoder itself drops a span's details.

    >>> value_data((Span(0, 2, "X"), Span(3, 5, "X", attributes={"id": "Q1"})))[1]
    {'start': 3, 'end': 5, 'label': 'X', 'attributes': {'id': 'Q1'}}
    """
    if type(value) is not tuple or are_plain(value):
        return value
    return [span_object(span) if type(span) is _RichSpan else span for span in value]


def joined_spans(spans: Iterable[Span]) -> Spans:
    """The spans as one answer: in order, and each once, with all the details given for it.

    A relation whose target is not among them is dropped.

    >>> a, b = Span(0, 2, "X"), Span(5, 7, "Y")
    >>> joined_spans([b, a, a._replace(relations=[Relation("is", b)])])[0].relations
    (Relation(type='is', target=Span(start=5, end=7, label='Y'), directed=True),)
    >>> joined_spans([a._replace(relations=[Relation("is", b)])]) == (a,)
    True
    """
    distinct = set(spans)
    if are_plain(distinct):
        return tuple(sorted(distinct))
    present = {span.bare for span in distinct}
    attributes: defaultdict[Span, list[tuple[str, AttributeValue]]] = defaultdict(list)
    relations: defaultdict[Span, list[Relation]] = defaultdict(list)
    for span in distinct:
        if span.attributes:
            attributes[span.bare] += span.attributes
        for relation in span.relations:
            if relation.target not in present:
                continue
            if relation.directed or span.bare <= relation.target:
                relations[span.bare].append(relation)
            else:
                relations[relation.target].append(relation._replace(target=span))
    return tuple(
        Span(*span, span.gaps, one_value_each(attributes[span]), relations[span])
        if span in attributes or span in relations
        else span
        for span in sorted(present)
    )


def plain_spans(spans: Iterable[Span]) -> Spans:
    """Each fragment as a span of its own, and no attributes or relations.

    >>> plain_spans([Span(0, 9, "X", [(2, 5)], {"negated": True})])
    (Span(start=0, end=2, label='X'), Span(start=5, end=9, label='X'))
    """
    return tuple(sorted({Span(*own, span.label) for span in spans for own in span.fragments}))


def one_value_each(pairs: Iterable[tuple[str, AttributeValue]]) -> dict[str, AttributeValue]:
    """Attributes from pairs that may repeat a name. No value is lost.

    >>> one_value_each([("id", "Q2"), ("id", "Q1"), ("negated", True)])
    {'id': 'Q1 | Q2', 'negated': True}
    """
    given: defaultdict[str, set[AttributeValue]] = defaultdict(set)
    for name, value in pairs:
        given[name].add(value)
    return {
        name: VALUE_SEPARATOR.join(sorted(v for v in values if isinstance(v, str))) or True
        for name, values in given.items()
    }


def relabelled_spans(spans: Iterable[Span], names: Mapping[str, str]) -> Spans:
    """An answer under other labels. Spans that are then the same become one.

    It does what `moved_spans` would, several times faster, as every stored answer goes through it.

    >>> relabelled_spans([Span(0, 2, "X", (), {"a": True}), Span(0, 2, "Y")], {"X": "Z", "Y": "Z"})
    (Span(start=0, end=2, label='Z', attributes=(('a', True),)),)
    """

    def relabelled(span: Span) -> Span:
        own = span.start, span.end, names[span.label]
        if type(span) is Span:
            return tuple.__new__(Span, own)
        relations = [Relation(name, relabelled(to), way) for name, to, way in span.relations]
        return tuple.__new__(_RichSpan, (*own, span.gaps, span.attributes, (*sorted(relations),)))

    new = sorted(map(relabelled, spans))
    # Only spans at one place can have merged, or have swapped as holders of a relation.
    has_twins = len(set(map(itemgetter(0, 1), new))) < len(new)
    return joined_spans(span._replace() for span in new) if has_twins else tuple(new)


def moved_spans(spans: Iterable[Span], move: Callable[[Span], Span | None]) -> Spans:
    """An answer in which each bare span gives way to `move` of it, or goes where that is None.

    Attributes and relations follow their spans.

    >>> b = Span(5, 7, "Y")
    >>> answer = (Span(0, 2, "X", relations=[Relation("is", b)]), b)
    >>> moved_spans(answer, lambda span: span._replace(label="Z"))[0].relations[0].target
    Span(start=5, end=7, label='Z')
    """
    return joined_spans(
        Span(
            *place,
            place.gaps,
            span.attributes,
            [r._replace(target=target) for r in span.relations if (target := move(r.target))],
        )
        for span in spans
        if (place := move(span.bare))
    )
