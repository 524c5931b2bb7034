"""Matrices that are dense while they are small, since importing scipy.sparse takes a while."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from annotool.model.arrays import IntArray
from annotool.model.ragged import owners

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Matrix: TypeAlias = "NDArray[Any] | csr_array"

_MAX_DENSE_CELLS = 300_000
MAX_DENSE_TABLE_CELLS = 2_000_000


def tabulate(
    rows: IntArray,
    columns: IntArray,
    amounts: NDArray[Any] | float,
    shape: tuple[int, int],
    max_dense: int = _MAX_DENSE_CELLS,
) -> Matrix:
    """A matrix of the amounts, summed where they meet."""
    entries = np.full(rows.shape, amounts, float)
    height, width = shape
    if height * width <= max_dense:
        cells = rows.astype(np.intp) * width + columns
        return np.bincount(cells, entries, height * width).astype(float, copy=False).reshape(shape)
    from scipy.sparse import csr_array

    # scipy would keep wider indexes than it needs.
    index = np.int32 if max(shape) < 2**31 else np.int64
    places = rows.astype(index, copy=False), columns.astype(index, copy=False)
    return csr_array((entries, places), shape=shape)


def membership(group: IntArray, groups: int, amounts: NDArray[Any] | float = 1.0) -> Matrix:
    """`values @ membership(...)` sums the columns of `values` by group."""
    entries = np.full(group.shape, amounts, float)[:, np.newaxis]
    return in_blocks(np.arange(len(group) + 1), group, entries, groups)


def in_blocks(
    offsets: IntArray,
    block: IntArray,
    amounts: NDArray[Any],
    blocks: int,
    max_dense: int = _MAX_DENSE_CELLS,
) -> Matrix:
    """Each row of `amounts` in its own block of columns. `offsets` says which go in which row.

    >>> in_blocks(np.array([0, 2]), np.array([1, 0]), np.array([[1, 2], [3, 4]]), 2).tolist()
    [[3.0, 4.0, 1.0, 2.0]]
    """
    width = amounts.shape[1]
    shape = len(offsets) - 1, blocks * width
    if shape[0] * shape[1] <= max_dense:
        cell, cells = owners(offsets) * blocks + block, shape[0] * blocks
        sums = [np.bincount(cell, column, cells) for column in amounts.T]
        return np.stack(sums, axis=1, dtype=float).reshape(shape)
    index = np.int32 if max(amounts.size, shape[1]) < 2**31 else np.int64
    columns: IntArray = block.astype(index, copy=False)
    if width > 1:
        columns = columns.repeat(width)
        columns *= width
        for n in range(1, width):
            columns[n::width] += n
    from scipy.sparse import csr_array

    entries = np.ascontiguousarray(amounts, dtype=float).ravel()
    return csr_array((entries, columns, offsets.astype(index) * width), shape=shape)


def dense(matrix: Matrix) -> NDArray[Any]:
    return matrix if isinstance(matrix, np.ndarray) else matrix.toarray()


def beside(*parts: Matrix) -> Matrix:
    """Columns and matrices side by side."""
    blocks = [part.reshape(-1, 1) if part.ndim == 1 else part for part in parts]
    if all(isinstance(block, np.ndarray) for block in blocks):
        return np.hstack(blocks, dtype=float)
    from scipy.sparse import csr_array, hstack

    return hstack([csr_array(block) for block in blocks], format="csr")


def summed_table(
    entries: Sequence[tuple[IntArray, IntArray | int, NDArray[Any] | float]], shape: tuple[int, int]
) -> Matrix:
    """A table of the sums of (rows, columns, amounts), kept sparse where it would be large."""
    rows, columns, amounts = [], [], []
    for entry in entries:
        row, column, amount = np.broadcast_arrays(*entry)
        filled = slice(None) if amount.all() else np.flatnonzero(amount)
        rows.append(row[filled])
        columns.append(column[filled])
        amounts.append(amount[filled])
    row, column = (np.concatenate(part, dtype=np.int32) for part in (rows, columns))
    return tabulate(row, column, np.concatenate(amounts), shape, MAX_DENSE_TABLE_CELLS)
