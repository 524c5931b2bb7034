"""Showing where a system's spans differ from the gold's."""

from bisect import bisect_left
from collections.abc import Sequence

from annotool.kinds.scoring import (
    Alignment,
)
from annotool.model.values import Spans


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
