"""Long lists that are kept as columns, and the steps that keep them so."""

from __future__ import annotations

from abc import abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, count
from typing import Any, Self, TypeVar

import numpy as np

from annotool.model.arrays import IntArray
from annotool.model.lazy import made

T = TypeVar("T")


class Columnar(Sequence[T]):
    """It reads like a list, but makes an entry's object only when that entry is read."""

    @abstractmethod
    def entry(self, row: int) -> T: ...

    @abstractmethod
    def take(self, rows: IntArray) -> Self: ...

    @classmethod
    @abstractmethod
    def joined(cls, parts: Sequence[Sequence[Any]]) -> Sequence[T]:
        """One part after another. Some of them may be plain lists."""

    def ranked(self) -> tuple[Sequence[T], IntArray]:
        return ranked(list(self))

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return self.take(np.arange(*index.indices(len(self))))
        return self.entry(range(len(self))[index])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)


def taken(entries: Sequence[T], rows: IntArray) -> Sequence[T]:
    """The entries at these positions."""
    if isinstance(entries := made(entries), Columnar):
        return entries.take(rows)
    return list(map(entries.__getitem__, rows.tolist()))


def concatenated(*parts: Sequence[T]) -> Sequence[T]:
    """One part after another. It is columnar if one of them is.

    >>> from annotool.model.coded_tuples import CodedTuples
    >>> list(concatenated(CodedTuples.of([("a", "b")]), [(), ("c", "a")]))
    [('a', 'b'), (), ('c', 'a')]
    """
    filled = [made(part) for part in parts if part]
    for part in filled:
        if isinstance(part, Columnar):
            return part.joined(filled) if len(filled) > 1 else part
    return list(chain.from_iterable(filled))


def ranked(entries: Sequence[Any]) -> tuple[Sequence[Any], IntArray]:
    """The distinct entries in sorted order, and each entry's place among them.

    >>> ranked(["b", "a", "b"])
    (['a', 'b'], array([1, 0, 1], dtype=int32))
    """
    if isinstance(entries := made(entries), Columnar):
        return entries.ranked()
    ordered = sorted(dict.fromkeys(entries))
    rank = dict(zip(ordered, count()))
    return ordered, np.fromiter(map(rank.__getitem__, entries), np.int32, len(entries))


def numbered(keys: Iterable[T]) -> tuple[list[T], IntArray]:
    """The distinct keys in order of appearance, and each key's place among them."""
    places = defaultdict[T, int](count().__next__)
    column = np.fromiter(map(places.__getitem__, keys), np.int32)
    return list(places), column


def first_uses(codes: IntArray) -> IntArray:
    """The positions at which a code occurs for the first time.

    >>> first_uses(np.array([2, 2, 0, 2, 1])).tolist()
    [0, 2, 4]
    """
    first = np.full(codes.max(initial=-1) + 1, len(codes))
    np.minimum.at(first, codes, np.arange(len(codes)))
    return np.sort(first[first < len(codes)])
