"""Two annotators' spans set against each other, row by row."""

from collections.abc import Callable

import numpy as np

from annotool.model.arrays import IntArray
from annotool.stats.agreement.f_measure import f_measure
from annotool.stats.agreement.pair_tables import PairTables
from annotool.stats.agreement.summed import Summed
from annotool.stats.ragged import batches, offsets_of
from annotool.stats.spans.columns import SPANS_A_BATCH, SpanColumns
from annotool.stats.spans.matching import exact_pairs, one_to_one, overlapping_pairs

# How many spans match in each row.
Matcher = Callable[[SpanColumns, SpanColumns], IntArray]

CAUSES = (
    "Same boundaries and label",
    "Label dispute",
    "Boundary dispute",
    "Boundaries and label differ",
    "Marked by only one",
)
# By cause. An exact match is worth more than any two that it could be broken up for.
_GAIN = np.array([10.0, 3.0, 2.0, 1.0])


def span_f_measure(tables: PairTables, spans: SpanColumns, match: Matcher) -> Summed:
    """`spans` has a row for each value of the tables."""
    first, second, counts = tables.first, tables.second, spans.counts.astype(np.int32)
    # A value matches itself in full.
    matches, marks = counts[first], counts[first] + counts[second]
    differing = np.flatnonzero(first != second)
    for start, stop in batches(offsets_of(marks[differing]), SPANS_A_BATCH):
        cells = differing[start:stop]
        matches[cells] = match(spans.take(first[cells]), spans.take(second[cells]))
    return f_measure(tables, matches, marks)


def exact_matches(one: SpanColumns, other: SpanColumns) -> IntArray:
    return np.bincount(one.row[exact_pairs(one, other).a], minlength=len(one.counts))


def overlapping_matches(one: SpanColumns, other: SpanColumns) -> IntArray:
    """Spans of the same label that overlap, each span matched at most once."""
    pairs = overlapping_pairs(one, other)
    matched = one_to_one(pairs.where(one.label[pairs.a] == other.label[pairs.b]))
    return np.bincount(one.row[matched.a], minlength=len(one.counts))


def standoffs(
    one: SpanColumns, other: SpanColumns, nothing: int
) -> tuple[IntArray, IntArray, IntArray, IntArray]:
    """Each span with its counterpart: the row, the two labels, and the index of the cause."""

    def cause(a: IntArray, b: IntArray) -> IntArray:
        moved = (one.start[a] != other.start[b]) | (one.end[a] != other.end[b])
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
