"""Documents as gamma sees them, and how far apart two spans are."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.stats.ragged import offsets_of, owners, ranges
from annotool.stats.spans.columns import SpanColumns


@dataclass(frozen=True)
class Continua:
    """A row of `spans` is one annotator's answer. Document `i` has the next `team[i]` rows."""

    spans: SpanColumns
    team: IntArray

    @cached_property
    def _first_rows(self) -> IntArray:
        return offsets_of(self.team)

    @cached_property
    def sizes(self) -> IntArray:
        """How many spans each document has."""
        return np.diff(self.spans.offsets[self._first_rows])

    @cached_property
    def document(self) -> IntArray:
        """For each span."""
        return owners(offsets_of(self.sizes))

    @cached_property
    def member(self) -> IntArray:
        """For each span, its annotator's place in the document's team."""
        return self.spans.row - self._first_rows[self.document]

    def take(self, documents: IntArray) -> Continua:
        team = self.team[documents]
        return Continua(self.spans.take(ranges(self._first_rows[documents], team)), team)

    def shifted(self, lengths: IntArray, generator: np.random.Generator) -> Continua:
        """Each annotator's spans move on together. Those that start past the end come round."""
        spans, length = self.spans, np.maximum(lengths, 1).repeat(self.team)
        start = (spans.start + generator.integers(length)[spans.row]) % length[spans.row]
        order = np.lexsort((start, spans.row))
        end = start + spans.end - spans.start
        moved = SpanColumns(start[order], end[order], spans.label[order], spans.offsets)
        return Continua(moved, self.team)


@dataclass(frozen=True)
class Dissimilarity:
    """alpha x ((|start shift| + |end shift|) / sum of lengths)² + beta x [labels differ]."""

    alpha: float = 1.0
    beta: float = 1.0

    def between(self, spans: SpanColumns, one: IntArray, other: IntArray) -> FloatArray:
        start, end = spans.start[one], spans.end[one]
        other_start, other_end = spans.start[other], spans.end[other]
        moved = np.abs(start - other_start) + np.abs(end - other_end)
        position = moved / (end - start + other_end - other_start)
        return self.alpha * position**2 + self.beta * (spans.label[one] != spans.label[other])
