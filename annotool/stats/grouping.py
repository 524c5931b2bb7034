"""Numbering, summing and pairing rows by their codes, with memory in proportion to the rows."""

from collections.abc import Iterator

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray, IntArray

_ORDER_CHECK_STEP = 64


def renumber(codes: IntArray) -> tuple[IntArray, IntArray]:
    """The distinct codes in order, and the place of each code among them."""
    top = int(codes.max(initial=0))
    if top > 8 * len(codes):
        return _renumber_sparse(codes, top)
    present = np.zeros(top + 1, bool)
    present[codes] = True
    distinct = np.flatnonzero(present)
    place = np.empty(top + 1, np.int32)
    place[distinct] = np.arange(len(distinct), dtype=np.int32)
    return distinct, place[codes]


def _renumber_sparse(codes: IntArray, top: int) -> tuple[IntArray, IntArray]:
    bits = len(codes).bit_length()
    if top.bit_length() + bits > 63:
        return np.unique(codes, return_inverse=True)
    # Sorting numbers that carry their own position is several times as fast as an argsort.
    keys = codes.astype(np.int64) << bits
    keys |= np.arange(len(codes))
    # Rows often come item by item or annotator by annotator, and merging makes use of that order.
    some = keys[::_ORDER_CHECK_STEP]
    keys.sort(kind="stable" if 10 * np.count_nonzero(some[1:] < some[:-1]) < len(some) else None)
    position = keys & ((1 << bits) - 1)
    keys >>= bits
    is_new = np.append(True, keys[1:] != keys[:-1])
    place = np.empty(len(codes), np.intp)
    place[position] = np.cumsum(is_new, dtype=np.int32) - 1
    return keys[is_new].astype(codes.dtype, copy=False), place


def distinct_counts(codes: IntArray) -> tuple[IntArray, IntArray]:
    """The distinct codes in order, and how often each occurs.

    >>> [part.tolist() for part in distinct_counts(np.array([2, 0, 2]))]
    [[0, 2], [1, 2]]
    """
    if codes.max(initial=0) > len(codes):
        return np.unique(codes, return_counts=True)
    counts = np.bincount(codes)
    return np.flatnonzero(counts), counts[counts > 0]


def run_starts(codes: IntArray) -> IntArray:
    """Where each run of equal codes begins.

    >>> run_starts(np.array([2, 2, 0, 2])).tolist()
    [0, 2, 3]
    """
    return np.flatnonzero(np.append(True, codes[1:] != codes[:-1])[: len(codes)])


def distinct_pairs(first: IntArray, second: IntArray) -> tuple[IntArray, IntArray, IntArray]:
    """The distinct rows of two columns of codes, in order, and the place of each row among them.

    >>> [part.tolist() for part in distinct_pairs(np.array([1, 0, 1]), np.array([2, 0, 2]))]
    [[0, 1], [0, 2], [1, 0, 1]]
    """
    width = int(second.max(initial=0)) + 1
    codes = np.multiply(first, width, dtype=np.int64)
    codes += second
    codes, place = renumber(codes)
    ones, others = np.divmod(codes, width)
    return ones.astype(first.dtype), others.astype(second.dtype), place.astype(np.int32, copy=False)


def pair_patterns(first: IntArray, second: IntArray) -> tuple[IntArray, IntArray, IntArray]:
    """The distinct pairs of two columns of codes that may be MISSING, and each row's place.

    >>> [part.tolist() for part in pair_patterns(np.array([1, 0, 1]), np.array([-1, 0, -1]))]
    [[0, 1], [0, -1], [1, 0, 1]]
    """
    width = int(second.max(initial=0)) + 2
    codes = np.multiply(first, width, dtype=np.int64)
    codes += second
    codes += width + 1
    codes, place = renumber(codes)
    return codes // width - 1, codes % width - 1, place


def count_combinations(first: IntArray, second: IntArray) -> tuple[IntArray, IntArray, IntArray]:
    """The distinct rows of two columns of codes, in order, and how often each occurs.

    >>> [part.tolist() for part in count_combinations(np.array([1, 0, 1]), np.array([2, 0, 2]))]
    [[0, 1], [0, 2], [1, 2]]
    """
    width = int(second.max(initial=0)) + 1
    keys, counts = distinct_counts(first.astype(np.int64) * width + second)
    return keys // width, keys % width, counts


def sums_by(group: IntArray, amounts: FloatArray | BoolArray, groups: int = 0) -> FloatArray:
    """The sum of the amounts in each group.

    >>> sums_by(np.array([0, 2, 2]), np.array([1.0, 2.0, 3.0]), 4).tolist()
    [1.0, 0.0, 5.0, 0.0]
    """
    return np.bincount(group, amounts, groups).astype(float, copy=False)


def pairs_by_gap(group: IntArray) -> Iterator[tuple[IntArray, IntArray]]:
    """The positions of every two rows of one group, the earlier first. `group` is sorted.

    Neighbours come first, then rows that are two apart, and so on: no position repeats in a step.
    """
    first = np.flatnonzero(group[:-1] == group[1:]).astype(np.int32)
    gap = 1
    while len(first):
        yield first, first + gap
        gap += 1
        first = first[first + gap < len(group)]
        first = first[group[first] == group[first + gap]]


def pairs_within(group: IntArray) -> tuple[IntArray, IntArray]:
    """All of `pairs_by_gap` at once, in order.

    >>> [rows.tolist() for rows in pairs_within(np.array([0, 0, 0, 1]))]
    [[0, 0, 1], [1, 2, 2]]
    """
    rows = np.arange(len(group), dtype=np.int32)
    later = np.cumsum(np.bincount(group), dtype=np.int32)[group] - 1 - rows
    second = (rows + 1 + later - np.cumsum(later, dtype=np.int32)).repeat(later)
    second += np.arange(len(second), dtype=np.int32)
    return rows.repeat(later), second
