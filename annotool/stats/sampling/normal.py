"""A sample whose values follow a bell curve."""

from __future__ import annotations

import numpy as np

from annotool.model.arrays import FloatArray
from annotool.stats.sampling.designs import Draw


def normal(
    values: FloatArray, size: int, random: np.random.Generator, mean: float, sd: float
) -> Draw:
    """Draw target values, and take the nearest unused item to each. Ties fall at random.

    >>> normal(np.arange(10.0), 3, np.random.default_rng(0), mean=5, sd=0).positions.tolist()
    [4, 5, 6]
    """
    order = np.lexsort((random.random(len(values)), values))
    # An infinite value at each end is never the nearer one, and stops every search.
    ordered = np.concatenate([[-np.inf], values[order], [np.inf]])
    unused_below, unused_above = list(range(len(ordered))), list(range(len(ordered)))
    targets = random.normal(mean, sd, size)
    taken = []
    for target, place in zip(targets, np.searchsorted(ordered, targets).tolist(), strict=True):
        below, above = _follow(unused_below, place - 1), _follow(unused_above, place)
        nearest = below if target - ordered[below] < ordered[above] - target else above
        unused_below[nearest], unused_above[nearest] = nearest - 1, nearest + 1
        taken.append(nearest - 1)
    return Draw(np.sort(order[taken]))


def _follow(links: list[int], place: int) -> int:
    """The first place along `links` that points at itself. The path is shortened on the way."""
    while links[place] != place:
        links[place] = links[links[place]]
        place = links[place]
    return place
