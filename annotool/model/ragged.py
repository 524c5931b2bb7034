"""Rows of unequal length, kept as one flat array and the offsets at which the rows begin."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from annotool.model.arrays import BoolArray, IntArray


def offsets_of(lengths: IntArray | BoolArray | Sequence[int]) -> IntArray:
    """Where each row begins, and where the last one ends.

    >>> offsets_of([2, 0, 3]).tolist()
    [0, 2, 2, 5]
    """
    offsets = np.zeros(len(lengths) + 1, dtype=np.int64)
    np.cumsum(lengths, out=offsets[1:])
    return offsets


def owners(offsets: IntArray) -> IntArray:
    """The row of each flat position.

    >>> owners(np.array([0, 2, 2, 5])).tolist()
    [0, 0, 2, 2, 2]
    """
    return np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))


def ranges(starts: IntArray, lengths: IntArray) -> IntArray:
    """Several ranges, end to end.

    >>> ranges(np.array([5, 0]), np.array([2, 3])).tolist()
    [5, 6, 0, 1, 2]
    """
    offsets = offsets_of(lengths)
    positions = np.repeat(starts - offsets[:-1], lengths)
    positions += np.arange(offsets[-1])
    return positions


def batches(offsets: IntArray, size: int) -> list[tuple[int, int]]:
    """Runs of whole rows that hold about `size` entries each, as (first row, row after last).

    >>> batches(np.array([0, 2, 2, 5, 6]), 4)
    [(0, 3), (3, 4)]
    """
    inner = np.searchsorted(offsets, np.arange(size, offsets[-1], size)).tolist()
    cuts = sorted({0, *inner, len(offsets) - 1})
    return list(pairwise(cuts))
