"""A text cut into stretches, each with the gold's spans and the system's written into it."""

from bisect import bisect_left
from collections.abc import Sequence

from annotool.kinds.scoring.details import Alignment
from annotool.model.values import Spans


def aligned(units: Sequence[str] | None, joint: str, gold: Spans, system: Spans) -> Alignment:
    """`units` are the characters or the tokens that the spans count, where they are known.

    >>> from annotool.model.values import Span
    >>> aligned("in New York", "", (Span(3, 11, "LOC"),), (Span(7, 11, "LOC"),))
    [('in', 'in'), ('[New York]LOC', 'New [York]LOC')]
    """
    stretches: list[tuple[str, str]] = []
    position = 0
    for start, end in _clusters(gold + system):
        plain = "" if units is None else joint.join(units[position:start]).strip()
        wanted, said = (_marked(units, joint, start, end, side) for side in (gold, system))
        stretches += (plain, plain), (wanted, said)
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
        parts[span.start - start] = f"[{parts[span.start - start]}"
        parts[span.end - 1 - start] += f"]{span.label}"
    return joint.join(parts)
