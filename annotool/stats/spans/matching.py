"""Pairing the spans of one side with those of another, row by row."""

from typing import NamedTuple

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.ragged import batches, offsets_of, ranges
from annotool.model.values import Span
from annotool.stats.spans.columns import SpanColumns

# In pairs of spans. The solver's time grows faster than its input.
BATCH_SIZE = 1_000


class SpanPairs(NamedTuple):
    """Positions in the columns of two sides that have the same number of rows."""

    a: IntArray
    b: IntArray

    def where(self, kept: BoolArray | IntArray) -> "SpanPairs":
        return SpanPairs(self.a[kept], self.b[kept])


def exact_pairs(a: SpanColumns, b: SpanColumns) -> SpanPairs:
    """Spans with the same row, start, end, gaps and label."""
    (a_start, _), (b_start, _) = _on_one_line(a, b)
    pairs = _starting_within(a_start, a_start + 1, b_start)
    same = (a.end[pairs.a] == b.end[pairs.b]) & (a.label[pairs.a] == b.label[pairs.b])
    same[_with_other_gaps(a, b, pairs)] = False
    return pairs.where(same)


def boundaries_differ(a: SpanColumns, b: SpanColumns, pairs: SpanPairs) -> BoolArray:
    """For each pair, whether the two spans cover different positions."""
    differ: BoolArray = (a.start[pairs.a] != b.start[pairs.b]) | (a.end[pairs.a] != b.end[pairs.b])
    differ[_with_other_gaps(a, b, pairs)] = True
    return differ


def _with_gaps(a: SpanColumns, b: SpanColumns, pairs: SpanPairs) -> list[tuple[int, Span, Span]]:
    """The position and the two spans of each pair in which either has gaps. They are few."""
    if a.gaps is None and b.gaps is None:
        return []
    found = np.flatnonzero(a.gap_code[pairs.a] | b.gap_code[pairs.b]).tolist()
    return [(n, a.span(pairs.a[n]), b.span(pairs.b[n])) for n in found]


def _with_other_gaps(a: SpanColumns, b: SpanColumns, pairs: SpanPairs) -> list[int]:
    return [n for n, one, other in _with_gaps(a, b, pairs) if one.gaps != other.gaps]


def overlapping_pairs(a: SpanColumns, b: SpanColumns) -> SpanPairs:
    """Every two spans of a row that share a position, whatever their labels."""
    (a_start, a_end), (b_start, b_end) = _on_one_line(a, b)
    b_inside = _starting_within(a_start, a_end, b_start)
    a_inside = _starting_within(b_start + 1, b_end, a_start)
    pairs = SpanPairs(np.append(b_inside.a, a_inside.b), np.append(b_inside.b, a_inside.a))
    apart = [n for n, one, other in _with_gaps(a, b, pairs) if not one.overlaps(other)]
    return pairs.where(np.delete(np.arange(len(pairs.a)), apart)) if apart else pairs


def overlap_count(spans: SpanColumns) -> int:
    """How many pairs of one side's spans overlap, which may be too many to list.

    >>> chain, lone = ((0, 2, "X"), (1, 3, "X"), (2, 4, "X")), ((0, 9, "X"),)
    >>> overlap_count(SpanColumns.of([chain, lone], "X"))
    2
    """
    [(start, end)] = _on_one_line(spans)
    return int((np.searchsorted(start, end) - np.arange(len(start)) - 1).sum())


def one_to_one(pairs: SpanPairs, gain: FloatArray | None = None) -> SpanPairs:
    """The pairs that use no span twice and have the greatest total gain, or else number.

    >>> best = one_to_one(SpanPairs(np.array([0, 0, 1]), np.array([0, 1, 0])))
    >>> sorted(zip(best.a.tolist(), best.b.tolist()))
    [(0, 1), (1, 0)]
    """
    gain = np.ones(len(pairs.a)) if gain is None else gain
    pairs, gain = pairs.where(gain > 0), gain[gain > 0]
    alone = (np.bincount(pairs.a)[pairs.a] == 1) & (np.bincount(pairs.b)[pairs.b] == 1)
    chosen = [pairs.where(alone)]
    if not alone.all():
        rivals, gain = pairs.where(~alone), gain[~alone]
        chosen += [_assigned(rivals.where(part), gain[part]) for part in _independent(rivals)]
    return SpanPairs(*map(np.concatenate, zip(*chosen, strict=True)))


def _on_one_line(*sides: SpanColumns) -> list[tuple[IntArray, IntArray]]:
    """Starts and ends, with the rows laid end to end."""
    width = max(int(side.end.max(initial=0)) for side in sides) + 1
    origins = [side.row * width for side in sides]
    return [(at + side.start, at + side.end) for at, side in zip(origins, sides, strict=True)]


def _starting_within(low: IntArray, high: IntArray, starts: IntArray) -> SpanPairs:
    first = np.searchsorted(starts, low)
    # Searching is the slow part, and most ranges hold one start or none.
    padded = np.append(starts, [np.iinfo(np.int64).max] * 2)
    counts = (padded[first] < high).astype(np.intp)
    more = np.flatnonzero(padded[first + 1] < high)
    counts[more] = np.searchsorted(starts, high[more]) - first[more]
    return SpanPairs(np.repeat(np.arange(len(low)), counts), ranges(first, counts))


def _independent(pairs: SpanPairs) -> list[IntArray]:
    """Batches of pairs that share no span with another batch: the solver is not linear."""
    order = np.argsort(pairs.a, kind="stable")
    a, b = pairs.where(order)
    lowest_to_come = np.minimum.accumulate(b[::-1])[::-1]
    apart = (a[1:] != a[:-1]) & (np.maximum.accumulate(b)[:-1] < lowest_to_come[1:])
    offsets = offsets_of(np.diff(np.flatnonzero(apart) + 1, prepend=0, append=len(a)))
    return [order[offsets[i] : offsets[j]] for i, j in batches(offsets, BATCH_SIZE)]


def _assigned(pairs: SpanPairs, gain: FloatArray) -> SpanPairs:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    (a, row), (b, column) = (np.unique(side, return_inverse=True) for side in pairs)
    # Each span of the first side gets a column of its own, which stands for staying unpaired.
    own = np.arange(len(a))
    costs = gain.max() + 1 - np.append(gain, np.zeros(len(a)))
    places = np.append(row, own).astype(np.int32), np.append(column, len(b) + own).astype(np.int32)
    row, column = min_weight_full_bipartite_matching(csr_array((costs, places)))
    paired = column < len(b)
    return SpanPairs(a[row[paired]], b[column[paired]])
