"""Sums and pairs over groups of rows, with memory in proportion to the rows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotool.model.arrays import IntArray
from annotool.stats.resampling import Statistics

_MOST_DENSE_CELLS = 300_000


def tabulate(
    rows: IntArray, columns: IntArray, amounts: NDArray[Any] | float, shape: tuple[int, int]
) -> Statistics:
    """A matrix of the amounts, summed where they meet. A small one needs no scipy."""
    entries = np.broadcast_to(amounts, rows.shape).astype(float)
    height, width = shape
    if height * width <= _MOST_DENSE_CELLS:
        cells = rows.astype(np.intp) * width + columns
        return np.bincount(cells, entries, height * width).astype(float).reshape(shape)
    from scipy.sparse import csr_array

    return csr_array((entries, (rows, columns)), shape=shape)


def membership(group: IntArray, groups: int, amounts: NDArray[Any] | float = 1.0) -> Statistics:
    """`values @ membership(...)` sums the columns of `values` by group."""
    return tabulate(np.arange(len(group)), group, amounts, (len(group), groups))


def beside(*parts: Statistics) -> Statistics:
    """Columns and matrices side by side."""
    blocks = [part.reshape(-1, 1) if part.ndim == 1 else part for part in parts]
    if all(isinstance(block, np.ndarray) for block in blocks):
        return np.hstack(blocks)
    from scipy.sparse import csr_array, hstack

    return hstack([csr_array(block) for block in blocks], format="csr")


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
