"""Moving spans to a corrected text, where their new place is certain."""

import re
from collections.abc import Sequence
from itertools import accumulate

from rapidfuzz.distance import Indel

from annotool.model.values import Span, Spans, moved_spans

# A word, or any other character. Chinese and Japanese have no spaces to find words by.
_TOKEN = re.compile(r"(?:[^\W\u3040-\u9fff]|[\u0300-\u036f])+|.", re.DOTALL)


def carried_spans(spans: Spans, old: str, new: str) -> Spans | None:
    """The spans in the new text, or None if the place of any is in doubt.

    A place is certain if the span's words are unchanged, and if the texts align there in the same
    way from the left and from the right.

    >>> carried_spans((Span(7, 11, "PER"),), "We met Anna", "We all met Anna.")
    (Span(start=11, end=15, label='PER'),)
    >>> carried_spans((Span(7, 10, "PER"),), "We met Ann", "We met Anna") is None
    True
    >>> carried_spans((Span(0, 4, "PER"),), "Anna Anna left", "Anna left") is None
    True
    """
    before, after = _TOKEN.findall(old), _TOKEN.findall(new)
    from_left = _alignment(before, after)
    mirrored = _alignment(before[::-1], after[::-1])
    from_right = {len(old) - 1 - n: len(new) - 1 - m for n, m in mirrored.items()}
    shifts = {n: m - n for n, m in from_left.items() & from_right.items()}
    places = {}
    for span in spans:
        fragments = []
        for start, end in span.fragments:
            step = shifts.get(start)
            if step is None or any(shifts.get(n) != step for n in range(start, end)):
                return None
            fragments.append((start + step, end + step))
        places[span.bare] = Span.over(fragments, span.label)
    return moved_spans(spans, places.get)


def _alignment(before: Sequence[str], after: Sequence[str]) -> dict[int, int]:
    """For each character of an unchanged token, its offset in the other text."""
    starts, targets = ([0, *accumulate(map(len, tokens))] for tokens in (before, after))
    return {
        offset: offset - starts[block.a] + targets[block.b]
        for block in Indel.opcodes(before, after).as_matching_blocks()
        for offset in range(starts[block.a], starts[block.a + block.size])
    }
