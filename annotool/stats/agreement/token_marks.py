"""Spans as the labelled tokens that they touch."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from annotool.model.arrays import IntArray
from annotool.stats.ragged import offsets_of, ranges
from annotool.stats.spans.columns import SpanColumns
from annotool.stats.text.splitters import WORD


class TokenBounds:
    """Where the tokens of some items' texts lie, with the texts laid end to end."""

    def __init__(self, texts: Sequence[str | None], items: IntArray) -> None:
        wanted = np.flatnonzero(np.bincount(items, minlength=len(texts)))
        chosen = [texts[item] or "" for item in wanted.tolist()]
        self._origin, self._length = np.zeros((2, len(texts)), np.int64)
        self._length[wanted] = list(map(len, chosen))
        self._origin[wanted] = offsets_of(self._length[wanted] + 1)[:-1]
        bounds = chain.from_iterable(token.span() for token in WORD.finditer("\n".join(chosen)))
        self._start, self._end = np.fromiter(bounds, np.int64).reshape(-1, 2).T.copy()

    def marked(self, spans: SpanColumns, item: IntArray) -> SpanColumns:
        """A span of length 1 for each token and label. `item` is the item of each row.

        >>> bounds = TokenBounds(["New York, again"], np.array([0]))
        >>> bounds.marked(SpanColumns.of([((1, 9, "X"),)], "X"), np.array([0])).start.tolist()
        [0, 1]
        """
        origin, length = self._origin[item[spans.row]], self._length[item[spans.row]]
        first = np.searchsorted(self._end, origin + np.minimum(spans.start, length), side="right")
        counts = np.searchsorted(self._start, origin + np.minimum(spans.end, length)) - first
        shape = (len(item) + 1, len(self._start) + 1, int(spans.label.max(initial=0)) + 1)
        marks = spans.row.repeat(counts), ranges(first, counts), spans.label.repeat(counts)
        codes = np.sort(np.ravel_multi_index(marks, shape))
        row, token, label = np.unravel_index(codes[np.diff(codes, prepend=-1) > 0], shape)
        offsets = offsets_of(np.bincount(row, minlength=len(item)))
        return SpanColumns(token, token + 1, label, offsets)
