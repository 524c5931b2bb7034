"""Many values that are tuples, such as answers of several spans, without an object for each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from typing import Any, TypeVar

import numpy as np

from annotool.model.arrays import IntArray
from annotool.model.lazy import LazyList
from annotool.model.ragged import offsets_of, owners, ranges

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class CodedTuples(Sequence[Any]):
    """Tuple `i` has the `entries` that `code` names from `offsets[i]` up to `offsets[i + 1]`.

    It reads like a list of the tuples. Each entry is listed once, and may be in no tuple.

    >>> sets = CodedTuples.of([("a", "b"), (), ("b",)])
    >>> sets.entries, sets.code.tolist(), sets[2], list(sets.take(np.array([1, 0])))
    (['a', 'b'], [0, 1, 1], ('b',), [(), ('a', 'b')])
    """

    entries: Sequence[Any]
    code: IntArray
    offsets: IntArray

    @classmethod
    def of(cls, tuples: Sequence[Any]) -> CodedTuples:
        if (coded := _if_coded(tuples)) is not None:
            return coded
        return cls.sized(*numbered(chain.from_iterable(tuples)), list(map(len, tuples)))

    @classmethod
    def sized(
        cls, entries: Sequence[Any], code: IntArray, sizes: IntArray | Sequence[int]
    ) -> CodedTuples:
        return cls(entries, code, offsets_of(sizes))

    @cached_property
    def sizes(self) -> IntArray:
        return np.diff(self.offsets)

    @property
    def owner(self) -> IntArray:
        """The tuple that each code belongs to."""
        return owners(self.offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return self.take(np.arange(len(self))[index])
        row = range(len(self))[index]
        codes = self.code[self.offsets[row] : self.offsets[row + 1]]
        return tuple(map(self.entries.__getitem__, codes.tolist()))

    def __iter__(self) -> Iterator[Any]:
        return map(tuple, self._rows(self.entries))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def take(self, rows: IntArray) -> CodedTuples:
        sizes = self.sizes[rows]
        return self.sized(self.entries, self.code[ranges(self.offsets[:-1][rows], sizes)], sizes)

    def trimmed(self) -> CodedTuples:
        """Without the entries that no tuple has."""
        used = np.bincount(self.code, minlength=len(self.entries)) > 0
        code = (np.cumsum(used, dtype=np.int32) - 1)[self.code]
        return CodedTuples(taken(self.entries, np.flatnonzero(used)), code, self.offsets)

    def distinct(self) -> tuple[CodedTuples, IntArray]:
        """The distinct tuples in order of appearance, and each one's place among them."""
        ends, packed = (self.offsets * self.code.itemsize).tolist(), self.code.tobytes()
        rows, place = numbered(map(packed.__getitem__, map(slice, ends, ends[1:])))
        return (self if len(rows) == len(self) else self.take(first_uses(place))), place

    def as_sets(self, entries: Sequence[Any]) -> CodedTuples:
        """With other entries in place of the present ones, and each tuple a sorted set."""
        ordered = sorted(dict.fromkeys(entries))
        rank = dict(zip(ordered, count()))
        ranks = np.fromiter(map(rank.__getitem__, entries), np.int32, len(entries))
        keys = np.sort(self.owner * len(ordered) + ranks[self.code], kind="stable")
        owner, code = np.divmod(keys[np.diff(keys, prepend=-1) > 0], max(1, len(ordered)))
        return self.sized(ordered, code.astype(np.int32), np.bincount(owner, minlength=len(self)))

    def json_texts(self, spell: Callable[[Any], str], comma: str) -> Iterator[str]:
        """Each tuple as a JSON array. `spell` gives an entry's JSON, and is asked once for each."""
        used = self.trimmed()
        return map("[{}]".format, map(comma.join, used._rows(map(spell, used.entries))))

    def _rows(self, entries: Iterable[Any]) -> Iterator[list[Any]]:
        flat = np.fromiter(entries, object, len(self.entries))[self.code].tolist()
        ends = self.offsets.tolist()
        return map(flat.__getitem__, map(slice, ends, ends[1:]))


def _if_coded(values: object) -> CodedTuples | None:
    made = values.made if isinstance(values, LazyList) else values
    return made if isinstance(made, CodedTuples) else None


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


def entries_in(tuples: Iterable[Any]) -> Iterable[Any]:
    """Each entry that the tuples have, at least once, in order of first use."""
    if (coded := _if_coded(tuples)) is not None:
        return taken(coded.entries, coded.code[first_uses(coded.code)])
    return chain.from_iterable(tuples)


def taken(values: Sequence[T], rows: IntArray) -> Sequence[T]:
    """The values at these positions. Coded tuples stay coded."""
    made = values.made if isinstance(values, LazyList) else values
    if isinstance(made, CodedTuples):
        return made.take(rows)
    return list(map(made.__getitem__, rows.tolist()))


def concatenated(*parts: Sequence[T]) -> Sequence[T]:
    """One part after another. Coded tuples stay coded.

    >>> list(concatenated(CodedTuples.of([("a", "b")]), [(), ("c", "a")]))
    [('a', 'b'), (), ('c', 'a')]
    """
    if all(_if_coded(part) is None for part in parts):
        return list(chain.from_iterable(parts))
    if len(filled := [CodedTuples.of(part) for part in parts if part]) < 2:
        return filled[0] if filled else []
    entries, place = numbered(chain.from_iterable(part.entries for part in filled))
    places = np.split(place, np.cumsum([len(part.entries) for part in filled[:-1]]))
    code = np.concatenate([own[part.code] for own, part in zip(places, filled, strict=True)])
    return CodedTuples.sized(entries, code, np.concatenate([part.sizes for part in filled]))
