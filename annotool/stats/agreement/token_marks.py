"""Spans as the labelled tokens that they touch."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from regex import Match

from annotool.model.arrays import IntArray
from annotool.stats.ragged import batches, offsets_of, ranges
from annotool.stats.spans.columns import SPANS_A_BATCH, SpanColumns
from annotool.stats.text.splitters import WORD

_CHARACTERS_A_BATCH = 1_000_000


class TokenBounds:
    """Where the tokens of some items' texts lie, with the texts laid end to end."""

    def __init__(self, texts: Sequence[str | None], items: IntArray) -> None:
        wanted = np.flatnonzero(np.bincount(items, minlength=len(texts)))
        chosen = [texts[item] or "" for item in wanted.tolist()]
        self._origin, self._length = np.zeros((2, len(texts)), np.int64)
        self._length[wanted] = list(map(len, chosen))
        self._origin[wanted] = offsets_of(self._length[wanted] + 1)[:-1]
        self._start, self._end = _bounds(chosen)

    def marked(self, spans: SpanColumns, item: IntArray) -> SpanColumns:
        """A span of length 1 for each token and label. `item` is the item of each row.

        >>> bounds = TokenBounds(["New York, again"], np.array([0]))
        >>> bounds.marked(SpanColumns.of([((1, 9, "X"),)], "X"), np.array([0])).start.tolist()
        [0, 1]
        """
        parts = [
            self._marked(spans.take(np.arange(start, stop)), item[start:stop])
            for start, stop in batches(spans.offsets, SPANS_A_BATCH)
        ]
        return SpanColumns.joined(parts) if parts else spans

    def _marked(self, spans: SpanColumns, item: IntArray) -> SpanColumns:
        origin, length = self._origin[item[spans.row]], self._length[item[spans.row]]
        # In the bounds' own type, or each search would first convert them all.
        start: IntArray = (origin + np.minimum(spans.start, length)).astype(self._end.dtype)
        end: IntArray = (origin + np.minimum(spans.end, length)).astype(self._end.dtype)
        first = np.searchsorted(self._end, start, side="right")
        counts = np.searchsorted(self._start, end) - first
        shape = (len(item) + 1, len(self._start) + 1, int(spans.label.max(initial=0)) + 1)
        marks = spans.row.repeat(counts), ranges(first, counts), spans.label.repeat(counts)
        codes = np.sort(np.ravel_multi_index(marks, shape))
        row, token, label = np.unravel_index(codes[np.diff(codes, prepend=-1) > 0], shape)
        offsets = offsets_of(np.bincount(row, minlength=len(item)))
        return SpanColumns(token, token + 1, label, offsets)


def _bounds(texts: Sequence[str]) -> IntArray:
    """The starts and the ends of the tokens, with a character between one text and the next."""
    origins = offsets_of([len(text) + 1 for text in texts])
    parts = [np.zeros((2, 0), np.min_scalar_type(-origins[-1] - 1))]
    for first, stop in batches(origins, _CHARACTERS_A_BATCH):
        tokens = WORD.finditer("\n".join(texts[first:stop]))
        found = np.fromiter(chain.from_iterable(map(Match.span, tokens)), np.int64)
        parts.append((found + origins[first]).reshape(-1, 2).T.astype(parts[0].dtype, order="C"))
    return np.concatenate(parts, axis=1)
