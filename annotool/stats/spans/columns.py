"""The spans of many items, as columns of numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, repeat
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from annotool.model.arrays import BoolArray, IntArray
from annotool.model.coded_tuples import CodedTuples
from annotool.model.columnar import taken
from annotool.model.lazy import made
from annotool.model.ragged import offsets_of, owners, ranges
from annotool.model.values import Span, SpanList, Spans, are_plain
from annotool.stats.grouping import renumber


@dataclass(frozen=True)
class SpanColumns:
    """Row `i` has the spans from `offsets[i]` up to `offsets[i + 1]`, in order of their starts.

    A row is whatever holds spans: an item, an answer, a distinct value. `label` indexes a list
    of names that the caller keeps. Attributes and relations are in `details.py`.
    """

    start: IntArray
    end: IntArray
    label: IntArray
    offsets: IntArray
    # Each span's tuple of gaps; None where no span has any.
    gaps: NDArray[np.object_] | None = None

    @classmethod
    def of(cls, values: Sequence[Spans], labels: Sequence[str]) -> "SpanColumns":
        """One row for each value.

        >>> SpanColumns.of([(), (Span(0, 4, "Y"),)], ["X", "Y"]).row.tolist()
        [1]
        """
        if isinstance(values := made(values), CodedTuples):
            used = values.trimmed()
            return cls._one_row(used.entries, labels)._chosen(used.code, used.offsets)
        spans = cls._one_row(list(chain.from_iterable(values)), labels)
        return replace(spans, offsets=offsets_of(list(map(len, values))))

    @classmethod
    def _one_row(cls, spans: Sequence[Span], labels: Sequence[str]) -> "SpanColumns":
        listed, code = SpanList.of(spans), {name: n for n, name in enumerate(labels)}
        used, place = renumber(listed.label)
        has_gaps = not are_plain(spans) and any(span.gaps for span in spans)
        return cls(
            _narrowed(listed.start),
            _narrowed(listed.end),
            np.array([code[name] for name in taken(listed.names, used)], np.int32)[place],
            offsets_of([len(spans)]),
            np.fromiter(map(attrgetter("gaps"), spans), object, len(spans)) if has_gaps else None,
        )

    @classmethod
    def joined(cls, parts: Sequence["SpanColumns"]) -> "SpanColumns":
        """The rows of one part after another. None has gaps."""
        columns = zip(*((p.start, p.end, p.label, p.counts) for p in parts), strict=True)
        start, end, label, counts = map(np.concatenate, columns)
        return cls(start, end, label, offsets_of(counts))

    @property
    def counts(self) -> IntArray:
        """How many spans each row has."""
        return np.diff(self.offsets)

    @cached_property
    def row(self) -> IntArray:
        """The row of each span."""
        return owners(self.offsets)

    def take(self, rows: IntArray) -> "SpanColumns":
        """The chosen rows, which may repeat."""
        first = self.offsets[rows]
        counts = self.offsets[1:][rows] - first
        return self._chosen(ranges(first, counts), offsets_of(counts))

    def where(self, kept: BoolArray) -> "SpanColumns":
        """The same rows, with only some of their spans."""
        spans = np.flatnonzero(kept)
        return self._chosen(spans, offsets_of(kept)[self.offsets])

    def _chosen(self, spans: IntArray, offsets: IntArray) -> "SpanColumns":
        gaps = None if self.gaps is None else self.gaps[spans]
        return SpanColumns(self.start[spans], self.end[spans], self.label[spans], offsets, gaps)

    @cached_property
    def gap_code(self) -> IntArray:
        """A code for each span's gaps, which is 0 for none."""
        if self.gaps is None:
            return np.zeros(len(self.start), np.int8)
        codes = {(): 0}
        return np.array([codes.setdefault(gaps, len(codes)) for gaps in self.gaps], np.int64)

    def span(self, position: int, label: str = "") -> Span:
        gaps = () if self.gaps is None else self.gaps[position]
        return Span(int(self.start[position]), int(self.end[position]), label, gaps)

    def in_fragments(self) -> "SpanColumns":
        """Each fragment as a span of its own. They are not in order of their starts.

        >>> spans = SpanColumns.of([(Span(0, 9, "X", [(2, 5)]),)], "X").in_fragments()
        >>> spans.start.tolist(), spans.end.tolist(), spans.counts.tolist()
        ([0, 5], [2, 9], [2])
        """
        if self.gaps is None:
            return self
        fragments = [self.span(position).fragments for position in range(len(self.start))]
        counts = np.array(list(map(len, fragments)), np.int64)
        start, end = np.array(list(chain.from_iterable(fragments)), np.int64).reshape(-1, 2).T
        return SpanColumns(start, end, self.label.repeat(counts), offsets_of(counts)[self.offsets])

    def merged(self, one: int, other: int) -> "SpanColumns":
        """With the label `one` for `other`, and once where a row has the same span with both.

        The spans have no gaps.
        """
        is_new = np.ones(len(self.start) + 1, bool)
        is_new[1:-1] = (self.start[1:] != self.start[:-1]) | (self.end[1:] != self.end[:-1])
        is_new[self.offsets] = True
        extent = np.cumsum(is_new[:-1], dtype=np.int32)
        changed = self.label == other
        twice = changed & np.isin(extent, extent[self.label == one], kind="table")
        relabelled = replace(self, label=np.where(changed, one, self.label))
        return relabelled.where(~twice) if twice.any() else relabelled

    def value(self, row: int, labels: Sequence[str]) -> Spans:
        own = slice(*self.offsets[row : row + 2])
        names = map(labels.__getitem__, self.label[own].tolist())
        gaps = repeat(()) if self.gaps is None else self.gaps[own]
        return tuple(map(Span, self.start[own].tolist(), self.end[own].tolist(), names, gaps))


def _narrowed(positions: IntArray) -> IntArray:
    """In half the room, where even a sum of a few of them fits in it."""
    return positions.astype(np.int32) if positions.max(initial=0) < 2**28 else positions
