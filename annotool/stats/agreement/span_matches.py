"""Two annotators' spans set against each other, row by row."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from annotool.model.arrays import MISSING, IntArray
from annotool.model.ragged import batches, offsets_of, ranges
from annotool.stats.grouping import distinct_pairs, renumber
from annotool.stats.spans.columns import SpanColumns
from annotool.stats.spans.matching import (
    SpanPairs,
    boundaries_differ,
    one_to_one,
    overlapping_pairs,
)
from annotool.stats.text.tokens import WORD
from annotool.stats.threads import in_threads

# In characters, each of which takes some twenty bytes while its tokens are found.
BATCH_SIZE = 500_000
# What a character does: nothing, be a token, lengthen the one before it, or either of these.
_GAP, _STARTS, _JOINS, _LETTER = 0, 1, 2, 3

CAUSES = (
    "Same boundaries and label",
    "Label dispute",
    "Boundary dispute",
    "Boundaries and label differ",
    "Marked by only one",
)
# By cause. An exact match is worth more than any two that it could be broken up for.
_GAIN = np.array([10.0, 3.0, 2.0, 1.0])


class SpanSets:
    """`members` has a row for each set, and a column for each place and label."""

    def __init__(self, members: csr_array) -> None:
        self._members = members
        self.sizes = np.diff(members.indptr)

    @classmethod
    def of_extents(cls, spans: SpanColumns) -> SpanSets:
        """Two spans are one member where their start, end, gaps and label are the same."""
        (starts, start), (ends, end) = renumber(spans.start), renumber(spans.end)
        if spans.gaps is not None:
            ends, _, end = distinct_pairs(end, spans.gap_code)
        labels = int(spans.label.max(initial=0)) + 1
        member = np.multiply(start, len(ends), dtype=np.int64)
        member += end
        member *= labels
        member += spans.label
        return cls(_members(spans.offsets, member, len(starts) * len(ends) * labels))

    @classmethod
    def of_positions(cls, spans: SpanColumns) -> SpanSets:
        """Each position that a span covers is a member, once for each label that it has.

        >>> spans = SpanColumns.of([((0, 2, "X"), (1, 3, "X")), ((2, 4, "X"),)], "X")
        >>> sets = SpanSets.of_positions(spans)
        >>> sets.sizes.tolist(), sets.common(np.array([0]), np.array([1])).tolist()
        ([3, 2], [1])
        """
        labels = int(spans.label.max(initial=0)) + 1
        width = labels * int(spans.end.max(initial=0))
        lengths = spans.end - spans.start
        member = ranges(spans.start, lengths) * labels + spans.label.repeat(lengths)
        return cls(_members(offsets_of(lengths)[spans.offsets], member, width))

    def common(self, first: IntArray, second: IntArray) -> IntArray:
        """The size of each intersection."""
        return np.diff(self._members[first].multiply(self._members[second]).indptr)


def _members(offsets: IntArray, member: IntArray, width: int) -> csr_array:
    index = np.int32 if max(width, len(member)) < 2**31 else np.int64
    entries = np.ones(len(member), bool), member.astype(index, copy=False), offsets.astype(index)
    members = csr_array(entries, shape=(len(offsets) - 1, max(1, width)))
    members.sum_duplicates()
    return members


def in_tokens(
    spans: SpanColumns, item: IntArray, value: IntArray, texts: Sequence[str | None]
) -> SpanColumns:
    """The spans of each `value`, counted in the tokens of its `item`, which is sorted.

    The numbers of the tokens can be compared only within an item.

    >>> spans, zero = SpanColumns.of([((1, 9, "X"),)], "X"), np.array([0])
    >>> in_tokens(spans, zero, zero, ["New York, again"]).value(0, "X")
    (Span(start=0, end=2, label='X'),)
    """
    spans = spans.in_fragments()
    items, text = renumber(item)
    used = [texts[n] or "" for n in items.tolist()]
    rows = offsets_of(np.bincount(text))

    def convert(batch: tuple[int, int]) -> SpanColumns:
        first, stop = batch
        own = slice(rows[first], rows[stop])
        return _in_tokens(spans.take(value[own]), text[own] - first, used[first:stop])

    parts = list(in_threads(convert, batches(_origins(used), BATCH_SIZE)))
    return SpanColumns.joined(parts) if parts else spans.take(value)


def _origins(texts: Sequence[str]) -> IntArray:
    return offsets_of([len(text) + 1 for text in texts])


def _in_tokens(spans: SpanColumns, text: IntArray, texts: Sequence[str]) -> SpanColumns:
    origins = _origins(texts)
    starts, ends = token_bounds("\n".join(texts))
    own = text[spans.row]
    origin, limit = origins[own], origins[own + 1] - 1
    first = np.searchsorted(ends, np.minimum(origin + spans.start, limit), side="right")
    stop = np.searchsorted(starts, np.minimum(origin + spans.end, limit))
    start, end, label = np.array([first, stop, spans.label], np.int32)
    return SpanColumns(start, end, label, spans.offsets)


def token_bounds(text: str) -> tuple[IntArray, IntArray]:
    """Where each match of `WORD` starts and ends, with no object for each.

    >>> [bounds.tolist() for bounds in token_bounds("l'été 你好")]
    [[0, 2, 6, 7], [1, 5, 7, 8]]
    """
    role = _roles(f" {text} ")
    # A combining mark goes with the character before it, so only the others are looked at.
    marks = np.flatnonzero(role == _JOINS)
    role = np.delete(role, marks)
    goes_on = (role[:-1] == _LETTER) & (role[1:] == _LETTER)
    starts = np.flatnonzero((role[1:] != _GAP) & ~goes_on)
    ends = np.flatnonzero((role[:-1] != _GAP) & ~goes_on)
    others_before = marks - np.arange(len(marks)) - 1
    starts += others_before.searchsorted(starts, "right")
    ends += others_before.searchsorted(ends, "right")
    return starts, ends


def _roles(text: str) -> NDArray[np.int8]:
    points = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
    known = _known_roles()
    roles = known.take(points)
    if len(new := np.flatnonzero(roles == MISSING)):
        distinct = renumber(points[new])[0]
        known[distinct] = [_role(chr(point)) for point in distinct.tolist()]
        roles[new] = known[points[new]]
    return roles


@cache
def _known_roles() -> NDArray[np.int8]:
    """By code point. It is filled in as characters are met."""
    return np.full(sys.maxunicode + 1, MISSING, np.int8)


def _role(character: str) -> int:
    starts, joins = (WORD.fullmatch(before + character) is not None for before in ("", "a"))
    return _STARTS * starts + _JOINS * joins


def overlapping_matches(spans: SpanColumns, first: IntArray, second: IntArray) -> IntArray:
    """For each two rows: the spans of the same label that overlap, each matched at most once."""
    one, other = spans.take(first), spans.take(second)
    pairs = overlapping_pairs(one, other)
    matched = one_to_one(pairs.where(one.label[pairs.a] == other.label[pairs.b]))
    return np.bincount(one.row[matched.a], minlength=len(one.counts))


def clashes(
    one: SpanColumns, other: SpanColumns, nothing: int
) -> tuple[IntArray, IntArray, IntArray, IntArray]:
    """Each span with its counterpart: the row, the two labels, and the index of the cause."""

    def cause(a: IntArray, b: IntArray) -> IntArray:
        moved = boundaries_differ(one, other, SpanPairs(a, b))
        return 2 * moved + (one.label[a] != other.label[b])

    pairs = overlapping_pairs(one, other)
    a, b = one_to_one(pairs, _GAIN[cause(*pairs)])
    only_a = np.delete(np.arange(len(one.label)), a)
    only_b = np.delete(np.arange(len(other.label)), b)
    return (
        np.concatenate([one.row[a], one.row[only_a], other.row[only_b]]),
        np.concatenate([one.label[a], one.label[only_a], np.full(len(only_b), nothing)]),
        np.concatenate([other.label[b], np.full(len(only_a), nothing), other.label[only_b]]),
        np.append(cause(a, b), np.full(len(only_a) + len(only_b), len(CAUSES) - 1)),
    )
