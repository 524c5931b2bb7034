"""Weighted set packing: the groups that share no span and save the most."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from annotool.model.arrays import FloatArray, IntArray

if TYPE_CHECKING:
    from scipy.sparse import csc_array

_TOLERANCE = 1e-7


def best_packing(holds: csc_array, saving: FloatArray) -> IntArray:
    """The chosen columns of `holds`, which is spans by groups.

    The linear programme nearly always has a whole solution, so integers are asked for only in
    the clusters of spans where it does not.
    """
    if not len(saving):
        return np.empty(0, int)
    taken, price = _relaxed(holds, saving)
    split = (taken > _TOLERANCE) & (taken < 1 - _TOLERANCE)
    if split.any():
        cluster = _clusters(holds)
        for number in np.unique(cluster[split]):
            groups = np.flatnonzero(cluster == number)
            taken[groups] = _whole(holds[:, groups], saving[groups], price, taken[groups])
    return np.flatnonzero(taken > 0.5)


def _relaxed(holds: csc_array, saving: FloatArray) -> tuple[FloatArray, FloatArray]:
    """How much of each group to take if parts were allowed, and the price of each span."""
    from scipy.optimize import linprog

    once = np.ones(holds.shape[0])
    solution = linprog(-saving, holds, once, method="highs-ds", options={"presolve": False})
    return solution.x, -solution.ineqlin.marginals


def _clusters(holds: csc_array) -> IntArray:
    """A number for each group, shared by groups that are linked through their spans."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    first = holds.indices[holds.indptr[:-1]]
    links = (first.repeat(np.diff(holds.indptr)), holds.indices)
    graph = csr_array((holds.data, links), shape=(holds.shape[0],) * 2)
    return connected_components(graph, directed=False)[1][first]


def _whole(
    holds: csc_array, saving: FloatArray, price: FloatArray, relaxed: FloatArray
) -> FloatArray:
    """The best whole solution.

    A group that falls short of its spans' price by more than a known solution falls short of the
    relaxed one cannot improve on that solution. So a first try with few groups bounds a second.
    """
    from scipy.optimize import milp

    shortfall, allowed = price @ holds - saving, 0.1
    while True:
        groups = np.flatnonzero(shortfall <= allowed + _TOLERANCE)
        solution = milp(
            -saving[groups],
            constraints=(holds[:, groups], 0, 1),
            integrality=1,
            options={"mip_rel_gap": 0},
        )
        gap = saving @ relaxed + solution.fun
        if gap <= allowed + _TOLERANCE:
            return np.bincount(groups, solution.x, len(saving)).astype(float)
        allowed = gap
