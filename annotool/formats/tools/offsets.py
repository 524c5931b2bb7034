"""Finding out what a tool's offsets count, and turning them into code points."""

import re
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from annotool.model.errors import InputError
from annotool.model.messages import Message
from annotool.model.values import AttributeValue

Fragments = Sequence[tuple[int, int]]
# From a tool's offset to a code point, or to None where it lies between none.
_Counting = Callable[[int], int | None]

_BEYOND_16_BITS = re.compile("[\U00010000-\U0010ffff]")
# Label Studio spells out the line breaks of a covered text.
_SPACE = re.compile(r"\s|\\n")
_PERFECT = 2


class Mark(NamedTuple):
    """A span as a tool wrote it. Only brat has more than one fragment."""

    fragments: Fragments
    label: str
    # The fragments' texts, joined by spaces, where the file has them.
    covered: str | None = None
    line: int | None = None
    # What the file's relations call it. Marks that differ only in their label may share one.
    id: Hashable = None
    attributes: Sequence[tuple[str, AttributeValue]] = ()


def in_code_points(text: str, marks: Sequence[Mark], *, utf16: bool = False) -> list[Fragments]:
    """Each mark's fragments, counted in the way that fits best. `utf16` is the tool's habit.

    >>> in_code_points("👍 Paris", [Mark([(3, 8)], "LOC", "Paris")])
    [[(2, 7)]]
    """
    if _counts_one_way(text):
        for mark in marks:
            if not _lies_at(text, mark, mark.fragments):
                raise _mismatch(text, mark)
        return [mark.fragments for mark in marks]
    placings, fits = [], []
    for counting in _countings(text, utf16):
        placings.append([_placed(mark, counting) for mark in marks])
        fits.append(list(map(partial(_fit, text), marks, placings[-1])))
        if min(fits[-1], default=_PERFECT) == _PERFECT:
            return placings[-1]
    ways = sorted(range(len(fits)), key=lambda way: -sum(fits[way]))
    placed = []
    for position, mark in enumerate(marks):
        way = next((way for way in ways if fits[way][position]), None)
        if way is None:
            raise _mismatch(text, mark)
        placed.append(placings[way][position])
    return placed


def from_utf16(text: str) -> _Counting:
    return _counting(text, no_mark=False, short_line_ends=False, utf16=True)


def _counts_one_way(text: str) -> bool:
    return not ("\r\n" in text or text.startswith("\ufeff") or _has_wide_characters(text))


def _has_wide_characters(text: str) -> bool:
    return not text.isascii() and _BEYOND_16_BITS.search(text) is not None


def _countings(text: str, utf16: bool) -> Iterator[_Counting]:
    """The ways to count that differ on this text, the likeliest first."""
    wide = [utf16, not utf16] if _has_wide_characters(text) else [False]
    # A browser takes CR LF for one character, and an editor adds a byte order mark unseen.
    line_ends = [False, True] if "\r\n" in text else [False]
    marks = [False, True] if text.startswith("\ufeff") else [False]
    return (_counting(text, *way) for way in product(marks, line_ends, wide))


def _counting(text: str, no_mark: bool, short_line_ends: bool, utf16: bool) -> _Counting:
    if not (no_mark or short_line_ends or utf16):
        return lambda offset: offset
    points = np.frombuffer(text.encode("utf-32-le"), "<u4")
    widths = 1 + (points > 0xFFFF) * utf16
    widths[1:] -= (points[:-1] == ord("\r")) * (points[1:] == ord("\n")) * short_line_ends
    widths[0] -= no_mark
    offsets = np.concatenate([[0], np.cumsum(widths)])

    def code_point(offset: int) -> int | None:
        point = int(np.searchsorted(offsets, offset, side="right")) - 1
        return point if offsets[point] == offset else None

    return code_point


def _placed(mark: Mark, counting: _Counting) -> Fragments:
    """Empty where an offset has no place in the text."""
    placed = []
    for fragment in mark.fragments:
        start, end = map(counting, fragment)
        if start is None or end is None:
            return []
        placed.append((start, end))
    return placed


def _lies_at(text: str, mark: Mark, placed: Fragments) -> bool:
    for start, end in placed:
        if not start <= end <= len(text):
            return False
    if mark.covered is None or (found := _covered_by(text, placed)) == mark.covered:
        return True
    return _SPACE.sub("", found) == _SPACE.sub("", mark.covered)


def _covered_by(text: str, fragments: Fragments) -> str:
    return " ".join([text[start:end] for start, end in fragments])


def _fit(text: str, mark: Mark, placed: Fragments) -> int:
    """0 where the mark cannot lie there, and more the likelier it does."""
    if not (placed and _lies_at(text, mark, placed)):
        return 0
    found = _covered_by(text, placed)
    if mark.covered is not None:
        return _PERFECT if found == mark.covered else 1
    on_words = not (_within_word(text, placed[0][0]) or _within_word(text, placed[-1][1]))
    return _PERFECT if on_words and found == found.strip() else 1


def _within_word(text: str, offset: int) -> bool:
    return 0 < offset < len(text) and text[offset - 1 : offset + 1].isalnum()


def _mismatch(text: str, mark: Mark) -> InputError:
    start, end = mark.fragments[0][0], mark.fragments[-1][1]
    span = Message(
        "span", "The {label!r} span from {start} to {end}", label=mark.label, start=start, end=end
    )
    if mark.covered is None or not start <= end <= len(text):
        return InputError(
            "span_outside_text",
            "{span} does not lie within the text, which has {length:,} characters.",
            span=span,
            length=len(text),
            line=mark.line,
        )
    return InputError(
        "span_text_differs",
        "{span} should cover {covered!r}, but the text there is {found!r}. "
        "Was the text changed after it was annotated?",
        span=span,
        covered=mark.covered[:60],
        found=text[start:end][:60],
        line=mark.line,
    )
