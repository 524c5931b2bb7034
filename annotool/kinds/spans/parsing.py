"""Checked spans from JSON data or Python values."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from itertools import pairwise
from operator import index
from typing import Any

from annotool.kinds.cells import label_name
from annotool.model.errors import InputError
from annotool.model.values import AttributeValue, Relation, Span, Spans, are_plain, joined_spans

# Columns of spans hold 64-bit integers.
_MAX_OFFSET = 2**63 - 1


def spans_from(entries: Iterable[Any]) -> Spans:
    """One answer. Each entry is a `Span`, a start, end and label, or an object with those keys."""
    spans = set(map(_span, entries))
    if are_plain(spans):
        return tuple(sorted(spans))
    present = {span.bare for span in spans}
    for span in spans:
        for relation in span.relations:
            if relation.target not in present:
                raise InputError(
                    "relation_without_target",
                    "The relation {type!r} leads to a span from {start} to {end} with the label "
                    "{label!r}, which is not among the answer's spans.",
                    type=relation.type,
                    **relation.target._asdict(),
                )
    return joined_spans(spans)


# The answers to one item mostly hold the same spans, which are then checked and kept only once.
@lru_cache(maxsize=1 << 18, typed=True)
def shared_span(start: Any, end: Any, label: Any) -> Span:
    span = Span(index(start), index(end), label_name(label))
    if not 0 <= span.start < span.end <= _MAX_OFFSET:
        raise InputError(
            "bad_span_offsets",
            "A span cannot run from {start} to {end}.",
            start=span.start,
            end=span.end,
        )
    return span


def _span(entry: Any) -> Span:
    try:
        if isinstance(entry, dict):
            span = shared_span(*map(entry.get, Span._fields))
            if len(entry) == len(span):
                return span
            details = entry.get("gaps"), entry.get("attributes"), entry.get("relations")
        elif type(entry) is Span or not isinstance(entry, Span):
            return shared_span(*entry)
        else:
            span, details = shared_span(*entry), (entry.gaps, entry.attributes, entry.relations)
        return _with_details(span, *details)
    except (TypeError, ValueError, KeyError, RecursionError) as error:
        if isinstance(error, InputError):
            raise
        raise InputError(
            "not_a_span",
            "{value!r} is not a span: it needs a start, an end and a label, and may have gaps, "
            "attributes and relations.",
            value=entry,
        ) from None


def _with_details(span: Span, gaps: Any, attributes: Any, relations: Any) -> Span:
    rich = Span(
        *span,
        gaps=[(index(start), index(end)) for start, end in gaps or ()],
        attributes={label_name(k): _attribute_value(v) for k, v in dict(attributes or ()).items()},
        relations=list(map(_relation, relations or ())),
    )
    edges = (edge for fragment in rich.fragments for edge in fragment)
    if rich.gaps and any(before >= after for before, after in pairwise(edges)):
        raise InputError(
            "bad_gaps",
            "The gaps of the span from {start} to {end} must lie inside it, apart from each other.",
            start=span.start,
            end=span.end,
        )
    return rich


def _attribute_value(raw: Any) -> AttributeValue:
    if raw is None or isinstance(raw, bool):
        return bool(raw)
    return raw.strip() if isinstance(raw, str) else label_name(raw)


def _relation(entry: Any) -> Relation:
    if isinstance(entry, Mapping):
        entry = entry["type"], entry["target"], entry.get("directed")
    type, target, directed = Relation(*entry)
    return Relation(label_name(type), _span(target), directed is not False)
