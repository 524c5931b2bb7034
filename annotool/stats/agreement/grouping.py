"""Codes and pairs within groups of rows, with memory in proportion to the rows."""

from collections.abc import Iterator

import numpy as np

from annotool.model.arrays import IntArray


def renumber(codes: IntArray) -> tuple[IntArray, IntArray]:
    """The distinct codes in order, and the place of each code among them."""
    top = int(codes.max(initial=0))
    if top > 8 * len(codes):
        return np.unique(codes, return_inverse=True)
    present = np.zeros(top + 1, bool)
    present[codes] = True
    return np.flatnonzero(present), (np.cumsum(present, dtype=np.int32) - 1)[codes]


def pairs_in_batches(group: IntArray) -> Iterator[tuple[IntArray, IntArray]]:
    """The positions of every two rows of one group, the earlier first. `group` is sorted."""
    first = np.flatnonzero(group[:-1] == group[1:]).astype(np.int32)
    gap = 1
    while len(first):
        yield first, first + gap
        gap += 1
        first = first[first + gap < len(group)]
        first = first[group[first] == group[first + gap]]


def pairs_within(group: IntArray) -> tuple[IntArray, IntArray]:
    """
    >>> [rows.tolist() for rows in pairs_within(np.array([0, 0, 0, 1]))]
    [[0, 1, 0], [1, 2, 2]]
    """
    nothing = np.empty(0, np.int32)
    firsts, seconds = zip((nothing, nothing), *pairs_in_batches(group), strict=True)
    return np.concatenate(firsts), np.concatenate(seconds)
