"""What the gold or one system says of each item, as columns."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray, IntArray

if TYPE_CHECKING:
    import polars as pl

    from annotool.stats.text.tokens import Tokens

MISSING = -1


@dataclass(frozen=True)
class Scores:
    """A row an item and a column a label, with NaN for none. A lone column may name no label."""

    labels: Sequence[str] | None
    matrix: FloatArray


@dataclass(frozen=True)
class Sentences:
    """Values that are a tag for each token."""

    tags: Tokens
    # The tokens themselves, end to end, where the file has them.
    words: pl.Series | None = None

    def __len__(self) -> int:
        return len(self.tags)

    def __getitem__(self, sentence: int) -> tuple[str, ...]:
        return tuple(self.tags.words(sentence))

    def words_of(self, sentence: int) -> list[str] | None:
        first, stop = self.tags.offsets[sentence : sentence + 2].tolist()
        return None if self.words is None else self.words[first:stop].to_list()


@dataclass(frozen=True)
class Rankings:
    """Values that are a query's documents, each with a number: its grade, or its score.

    Query `i` has those from `offsets[i]` up to `offsets[i + 1]`, each once and in any order.
    """

    offsets: IntArray
    documents: pl.Series
    numbers: FloatArray

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, query: int) -> tuple[tuple[str, float], ...]:
        """The highest number first and, as trec_eval breaks ties, then the highest id."""
        first, stop = self.offsets[query : query + 2].tolist()
        pairs = zip(self.numbers[first:stop].tolist(), self.documents[first:stop], strict=True)
        return tuple((document, number) for number, document in sorted(pairs, reverse=True))


@dataclass(frozen=True)
class Outputs:
    """Row `i` has `values[value[i]]`, or is MISSING. The gold's `scores` are shares of votes."""

    # A list of values or, where that would be slow, `Sentences`, `Rankings` or an array of numbers.
    values: Any
    value: IntArray
    scores: Scores | None = None

    @classmethod
    def each(cls, values: Any) -> Outputs:
        """One row for each of the values."""
        return cls(values, np.arange(len(values)))

    @classmethod
    def of_marks(cls, marks: BoolArray, labels: Sequence[str]) -> Outputs:
        """Sets of labels, from a row for each item and a column for each label.

        >>> Outputs.of_marks(np.array([[True, True], [False, False]]), ["b", "a"]).cells()
        [('a', 'b'), ()]
        """
        packed = np.ascontiguousarray(np.packbits(marks, axis=1))
        rows = packed.view(f"V{packed.shape[1]}").ravel()
        _, first, value = np.unique(rows, return_index=True, return_inverse=True)
        return cls([tuple(sorted(compress(labels, marks[row].tolist()))) for row in first], value)

    @classmethod
    def of_numbers(cls, numbers: FloatArray) -> Outputs:
        """One row for each number, and a missing one for NaN."""
        known = ~np.isnan(numbers)
        return cls(numbers[known], np.where(known, np.cumsum(known) - 1, MISSING))

    def __len__(self) -> int:
        return len(self.value)

    def __getitem__(self, row: int) -> Any:
        code = int(self.value[row])
        return None if code == MISSING else self.values[code]

    @property
    def columnar(self) -> bool:
        return isinstance(self.values, Sentences | Rankings)

    @property
    def numeric(self) -> bool:
        return isinstance(self.values, np.ndarray)

    @property
    def answered(self) -> BoolArray:
        """The rows with a value or a score."""
        if self.scores is None:
            return self.value != MISSING
        return (self.value != MISSING) | ~np.isnan(self.scores.matrix).all(axis=1)

    def cells(self, otherwise: Any = None) -> list[Any]:
        """Each row's value."""
        return list(map([*self.values, otherwise].__getitem__, self.value.tolist()))

    def take(self, rows: IntArray) -> Outputs:
        """The chosen rows, where MISSING chooses none."""
        scores = self.scores
        if scores is not None:
            blank = np.full((1, scores.matrix.shape[1]), np.nan)
            scores = replace(scores, matrix=np.vstack([scores.matrix, blank])[rows])
        return Outputs(self.values, np.append(self.value, MISSING)[rows], scores)

    def recoded(self, values: Any, new_code: Sequence[int] | IntArray) -> Outputs:
        """With `values` in place of the present ones, each of which becomes its `new_code`."""
        if np.array_equal(new_code, np.arange(len(new_code))):
            return replace(self, values=values)
        codes = np.append(np.asarray(new_code, dtype=np.int64), MISSING)
        return replace(self, values=values, value=codes[self.value])
