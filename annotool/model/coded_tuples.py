"""Many values that are tuples, such as answers of several spans, without an object for each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np

from annotool.model.arrays import MISSING, BoolArray, IntArray
from annotool.model.columnar import Columnar, concatenated, first_uses, numbered, ranked, taken
from annotool.model.lazy import made
from annotool.model.ragged import batches, offsets_of, owners, ranges

_BATCH_CODES = 100_000


@dataclass(frozen=True, eq=False)
class CodedTuples(Columnar[Any]):
    """Tuple `i` has the `entries` that `code` names from `offsets[i]` up to `offsets[i + 1]`.

    Each entry is listed once, and may be in no tuple.

    >>> sets = CodedTuples.of([("a", "b"), (), ("b",)])
    >>> sets.entries, sets.code.tolist(), sets[2], list(sets.take(np.array([1, 0])))
    (['a', 'b'], [0, 1, 1], ('b',), [(), ('a', 'b')])
    """

    entries: Sequence[Any]
    code: IntArray
    offsets: IntArray

    @classmethod
    def of(cls, tuples: Sequence[Any]) -> CodedTuples:
        if isinstance(tuples := made(tuples), CodedTuples):
            return tuples
        return cls.sized(*numbered(chain.from_iterable(tuples)), lengths(tuples))

    @classmethod
    def sized(
        cls, entries: Sequence[Any], code: IntArray, sizes: IntArray | Sequence[int]
    ) -> CodedTuples:
        return cls(entries, code, offsets_of(sizes))

    @classmethod
    def singles(cls, entries: Sequence[Any]) -> CodedTuples:
        """A tuple for each entry. Here the entries may repeat."""
        return cls(*ranked(entries), np.arange(len(entries) + 1))

    @classmethod
    def sets(
        cls, entries: Sequence[Any], code: IntArray, owner: IntArray, size: int
    ) -> CodedTuples:
        """`size` sorted sets, in which each `owner` has the entry that its `code` names.

        Here the entries may repeat.

        >>> list(CodedTuples.sets("bab", np.arange(3), np.array([1, 1, 1]), 2))
        [(), ('a', 'b')]
        """
        ordered, rank = ranked(entries)
        keys = np.multiply(owner, len(ordered), dtype=np.int64)
        keys += rank[code]
        if not (keys[1:] > keys[:-1]).all():
            keys.sort()
            keys = keys[np.diff(keys, prepend=-1) > 0]
        owner, code = np.divmod(keys, max(1, len(ordered)))
        return cls.sized(ordered, code.astype(np.int32), np.bincount(owner, minlength=size))

    @classmethod
    def joined(cls, parts: Sequence[Sequence[Any]]) -> CodedTuples:
        coded = list(map(cls.of, parts))
        entries, codes = _shared_codes(coded)
        return cls.sized(entries, np.concatenate(codes), np.concatenate([c.sizes for c in coded]))

    @cached_property
    def sizes(self) -> IntArray:
        return np.diff(self.offsets)

    @property
    def owner(self) -> IntArray:
        """The tuple that each code belongs to."""
        return owners(self.offsets)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[Any]:
        used = self.trimmed()
        return map(tuple, used.rows_of(used.entries))

    def entry(self, row: int) -> Any:
        codes = self.code[self.offsets[row] : self.offsets[row + 1]]
        return tuple(map(self.entries.__getitem__, codes.tolist()))

    def take(self, rows: IntArray) -> CodedTuples:
        starts, sizes = self.offsets[:-1][rows], self.sizes[rows]
        offsets = offsets_of(sizes)
        # The positions of all the codes at once would take six times the memory of the codes.
        parts = (slice(*batch) for batch in batches(offsets, _BATCH_CODES))
        codes = [self.code[ranges(starts[part], sizes[part])] for part in parts]
        return CodedTuples(self.entries, np.concatenate([self.code[:0], *codes]), offsets)

    def where(self, kept: BoolArray) -> CodedTuples:
        """The same tuples, with only the codes that are `kept`."""
        positions = np.flatnonzero(kept)
        return CodedTuples(self.entries, self.code[positions], positions.searchsorted(self.offsets))

    def trimmed(self) -> CodedTuples:
        """Without the entries that no tuple has."""
        used = np.zeros(len(self.entries), bool)
        used[self.code] = True
        if used.all():
            return self
        code = (np.cumsum(used, dtype=np.int32) - 1)[self.code]
        return CodedTuples(taken(self.entries, np.flatnonzero(used)), code, self.offsets)

    def distinct(self) -> tuple[CodedTuples, IntArray]:
        """The distinct tuples in order of appearance, and each one's place among them."""
        salt = 0
        while True:
            salt += 1
            parts = (self[first:stop] for first, stop in batches(self.offsets, _BATCH_CODES))
            hashes = np.concatenate([np.empty(0, np.uint64), *(p._hashes(salt) for p in parts)])
            ordered = np.sort(hashes)
            if (ordered[1:] != ordered[:-1]).all():
                return self, np.arange(len(self), dtype=np.int32)
            _, first, place = np.unique(hashes, return_index=True, return_inverse=True)
            repeats = np.flatnonzero(first[place] != np.arange(len(self)))
            own, alike = self.take(repeats), self.take(first[place[repeats]])
            # Different tuples hardly ever share a hash, and then they do not with another salt.
            if np.array_equal(alike.sizes, own.sizes) and np.array_equal(alike.code, own.code):
                rows = np.sort(first)
                return self.take(rows), rows.searchsorted(first).astype(np.int32)[place]

    def _hashes(self, salt: int) -> IntArray:
        """For each tuple, the sum of SplitMix64 over its codes with their positions."""
        mixed = ranges(np.full(len(self), salt), self.sizes).view(np.uint64)
        mixed <<= np.uint64(32)
        mixed += self.code.astype(np.uint64)
        for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
            mixed ^= mixed >> np.uint64(29)
            mixed *= np.uint64(factor)
        return np.diff(np.append(np.uint64(0), mixed.cumsum())[self.offsets])

    def as_sets(self, entries: Sequence[Any]) -> CodedTuples:
        """With other entries in place of the present ones, and each tuple a sorted set."""
        return self.sets(entries, self.code, self.owner, len(self))

    def union(self, other: CodedTuples) -> CodedTuples:
        """Each tuple with the `other`'s same one, as a sorted set.

        >>> list(CodedTuples.of(["cb", ""]).union(CodedTuples.of(["ab", "a"])))
        [('a', 'b', 'c'), ('a',)]
        """
        entries = concatenated(self.entries, other.entries)
        code = np.append(self.code, other.code + len(self.entries))
        return self.sets(entries, code, np.append(self.owner, other.owner), len(self))

    def positions_in(self, other: CodedTuples) -> IntArray:
        """For each code, where among its codes the `other`'s same tuple has that entry, or MISSING.

        >>> CodedTuples.of(["ab", "b"]).positions_in(CodedTuples.of(["b", "ab"])).tolist()
        [-1, 0, 2]
        """
        entries, (ours, theirs) = _shared_codes([self, other])
        wanted, held = self.owner * len(entries) + ours, other.owner * len(entries) + theirs
        order = np.argsort(held, kind="stable")
        found = np.append(order, MISSING)[held[order].searchsorted(wanted)]
        return np.where(np.append(held, MISSING)[found] == wanted, found, MISSING)

    def rows_of(self, entries: Iterable[Any]) -> Iterator[list[Any]]:
        """Each tuple as a list, with these in place of the present entries."""
        flat = np.fromiter(entries, object, len(self.entries))[self.code].tolist()
        ends = self.offsets.tolist()
        return map(flat.__getitem__, map(slice, ends, ends[1:]))


def _shared_codes(parts: Sequence[CodedTuples]) -> tuple[Sequence[Any], list[IntArray]]:
    """The entries of all the parts, each once, and each part's codes into them."""
    every = concatenated(*(part.entries for part in parts))
    entries, place = every.ranked() if isinstance(every, Columnar) else numbered(every)
    places = np.split(place, np.cumsum([len(part.entries) for part in parts[:-1]]))
    return entries, [own[part.code] for own, part in zip(places, parts, strict=True)]


def lengths(tuples: Sequence[Any]) -> IntArray:
    if isinstance(coded := made(tuples), CodedTuples):
        return coded.sizes
    return np.fromiter(map(len, tuples), np.int64, len(tuples))


def entries_in(tuples: Iterable[Any]) -> Iterable[Any]:
    """Each entry that the tuples have, at least once, in order of first use."""
    if isinstance(tuples, Sequence) and isinstance(coded := made(tuples), CodedTuples):
        return taken(coded.entries, coded.code[first_uses(coded.code)])
    return chain.from_iterable(tuples)
