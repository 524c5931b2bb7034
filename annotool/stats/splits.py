"""Dividing items into parts, such as train, dev and test, without leaks between them."""

from collections.abc import Hashable, Sequence

import numpy as np

from annotool.model.arrays import MISSING, IntArray


def linked_groups(count: int, columns: Sequence[Sequence[Hashable]]) -> IntArray:
    """A group number for each item. Items that share a key in any column are in one group.

    >>> linked_groups(4, [["a", "a", "b", None], [1, 2, 2, None]]).tolist()
    [0, 0, 0, 1]
    """
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    twins = [np.arange(count)]
    for keys in columns:
        first: dict[Hashable, int] = {}
        twins.append(
            np.array([n if key is None else first.setdefault(key, n) for n, key in enumerate(keys)])
        )
    ends = np.tile(np.arange(count), len(twins)), np.concatenate(twins)
    links = coo_array((np.ones(len(ends[0]), bool), ends), (count, count))
    return connected_components(links, directed=False)[1]


def draw_parts(
    group: IntArray, stratum: IntArray, earlier: IntArray, shares: Sequence[float], seed: int
) -> IntArray:
    """Each item's part. A group is never divided, and keeps the `earlier` part of its members.

    Where a new link joins members of two parts, the group goes to the first: an item that was
    trained on must never be tested on.
    """
    _, leader, size = np.unique(group, return_index=True, return_counts=True)
    unplaced = len(shares)
    part = np.full(len(size), unplaced)
    np.minimum.at(part, group, np.where(earlier == MISSING, unplaced, earlier))
    draw = np.random.default_rng(seed).random(len(size))
    order = np.lexsort((draw, part == unplaced, stratum[leader]))
    # What each part is owed carries over between strata, so that small strata add up right too.
    owed = [0.0 if share else -np.inf for share in shares]
    chosen = []
    for items, place in zip(size[order].tolist(), part[order].tolist(), strict=True):
        owed = [debt + share * items for debt, share in zip(owed, shares, strict=True)]
        chosen.append(owed.index(max(owed)) if place == unplaced else place)
        owed[chosen[-1]] -= items
    part[order] = chosen
    return part[group]
