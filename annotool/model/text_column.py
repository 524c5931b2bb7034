"""Many texts, without a Python string for each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

import numpy as np
import polars as pl

from annotool.model.arrays import IntArray
from annotool.model.coded_tuples import CodedTuples
from annotool.model.columnar import Columnar

_BATCH_TEXTS = 10_000
_BATCH_TUPLES = 30_000


@dataclass(frozen=True, eq=False)
class TextColumn(Columnar[str]):
    """
    >>> letters = TextColumn.of("abc")
    >>> list(letters.joined_by(CodedTuples.of([(7, 8), (), (9, 7)]), "<>", "-"))
    ['<a-b>', '<>', '<c-a>']
    """

    series: pl.Series

    @classmethod
    def of(cls, texts: Iterable[str | None]) -> TextColumn:
        """Batch by batch, so that texts which are made on demand never pile up."""
        if isinstance(texts, TextColumn):
            return texts
        series, rest = pl.Series(dtype=pl.String), iter(texts)
        # As bytes, or Python would keep a second copy, in UTF-8, of each string that polars reads.
        while batch := [t if t is None else t.encode() for t in islice(rest, _BATCH_TEXTS)]:
            series.append(pl.Series(batch, dtype=pl.Binary).cast(pl.String))
        return cls(series.rechunk())

    @classmethod
    def filled(cls, template: str, *columns: IntArray | pl.Series) -> TextColumn:
        """For each row, the template with the columns' cells in place of its `%s`."""
        *before, last = map(pl.lit, template.split("%s"))
        pairs = zip(before, (pl.lit(pl.Series(column)) for column in columns), strict=True)
        return cls(pl.select(pl.concat_str(*chain.from_iterable(pairs), last)).to_series())

    @classmethod
    def joined(cls, parts: Sequence[Sequence[Any]]) -> TextColumn:
        return cls(pl.concat(cls.of(part).series for part in parts))

    def __len__(self) -> int:
        return len(self.series)

    def __iter__(self) -> Iterator[str]:
        return iter(self.series)

    def entry(self, row: int) -> str:
        return str(self.series[row])

    def take(self, rows: IntArray) -> TextColumn:
        return TextColumn(self.series[rows])

    def joined_by(self, tuples: CodedTuples, brackets: Sequence[str], comma: str) -> TextColumn:
        """For each tuple, the texts that its codes name, between the two `brackets`."""
        # In batches, as each step makes a copy of the texts.
        parts = np.array_split(np.arange(len(tuples)), len(tuples) // _BATCH_TUPLES + 1)
        return TextColumn(pl.concat(self._joined(tuples.take(p), brackets, comma) for p in parts))

    def _joined(self, tuples: CodedTuples, brackets: Sequence[str], comma: str) -> pl.Series:
        flat = pl.DataFrame({"row": tuples.owner, "text": self.series[tuples.code]})
        rows = flat.set_sorted("row").group_by("row", maintain_order=True).agg("text")
        filled = tuples.sizes > 0
        inner = rows["text"].list.join(comma).extend_constant("", 1)
        place = np.where(filled, np.cumsum(filled) - 1, len(rows))
        return brackets[0] + inner[place] + brackets[1]

    def encoded(self, separator: str) -> bytes:
        """All the texts as one, in UTF-8."""
        return bytes(self.series.str.join(separator).cast(pl.Binary).item())
