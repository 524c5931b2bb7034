"""Matrices that are dense while they are small, since importing scipy.sparse takes a while."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from annotool.model.arrays import IntArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Matrix: TypeAlias = "NDArray[Any] | csr_array"

_MOST_DENSE_CELLS = 300_000


def tabulate(
    rows: IntArray,
    columns: IntArray,
    amounts: NDArray[Any] | float,
    shape: tuple[int, int],
    most_dense: int = _MOST_DENSE_CELLS,
) -> Matrix:
    """A matrix of the amounts, summed where they meet."""
    entries = np.broadcast_to(amounts, rows.shape).astype(float)
    height, width = shape
    if height * width <= most_dense:
        cells = rows.astype(np.intp) * width + columns
        return np.bincount(cells, entries, height * width).astype(float, copy=False).reshape(shape)
    from scipy.sparse import csr_array

    # scipy would keep wider indexes than it needs.
    index = np.int32 if max(shape) < 2**31 else np.int64
    places = rows.astype(index, copy=False), columns.astype(index, copy=False)
    return csr_array((entries, places), shape=shape)


def membership(group: IntArray, groups: int, amounts: NDArray[Any] | float = 1.0) -> Matrix:
    """`values @ membership(...)` sums the columns of `values` by group."""
    return tabulate(np.arange(len(group)), group, amounts, (len(group), groups))


def times_blocks(matrix: Matrix, rows: NDArray[Any], block: IntArray, blocks: int) -> Matrix:
    """`matrix @ rows`, once each of the `rows` is moved to its own block of columns.

    >>> times_blocks(np.ones((1, 2)), np.array([[1, 2], [3, 4]]), np.array([1, 0]), 2).tolist()
    [[3.0, 4.0, 1.0, 2.0]]
    """
    height, width = rows.shape
    if isinstance(matrix, np.ndarray):
        columns = block[:, np.newaxis] * width + np.arange(width)
        row = np.arange(height).repeat(width)
        return matrix @ tabulate(row, columns.ravel(), rows.ravel(), (height, blocks * width))
    from scipy.sparse import csr_array

    # Each entry becomes a block, which takes a third of the memory of a product.
    index = np.int32 if max(matrix.nnz, blocks) * width < 2**31 else np.int64
    amounts = rows[matrix.indices] * matrix.data[:, np.newaxis]
    columns = block.astype(index)[matrix.indices, np.newaxis] * width + np.arange(
        width, dtype=index
    )
    entries = amounts.ravel(), columns.ravel(), matrix.indptr.astype(index) * width
    return csr_array(entries, shape=(matrix.shape[0], blocks * width))


def beside(*parts: Matrix) -> Matrix:
    """Columns and matrices side by side."""
    blocks = [part.reshape(-1, 1) if part.ndim == 1 else part for part in parts]
    if all(isinstance(block, np.ndarray) for block in blocks):
        return np.hstack(blocks)
    from scipy.sparse import csr_array, hstack

    return hstack([csr_array(block) for block in blocks], format="csr")
