"""Designs that give every item a known chance, so that weighted estimates are unbiased.

Each sets the chances and an order of the items, and then takes regular steps along them.
"""

from __future__ import annotations

import math
import random
from collections.abc import Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from annotool.model.arrays import FloatArray, IntArray

# How much likelier the favoured end of a cluster is than its other end.
_CENTROID_ODDS = 20.0
_HALVINGS = 60

Record = TypeVar("Record")


class Draw(NamedTuple):
    """Ascending positions in the population, and each one's chance of being drawn."""

    positions: IntArray
    probabilities: FloatArray | None = None


def equally_likely(positions: Sequence[int] | IntArray, population: int) -> Draw:
    return Draw(np.sort(positions), np.full(len(positions), len(positions) / population))


def simple_random(population: int, size: int, random: np.random.Generator) -> Draw:
    """Every set of `size` items is equally likely."""
    return equally_likely(random.choice(population, size, replace=False), population)


def systematic(order: IntArray, size: int, random: np.random.Generator) -> Draw:
    """Steps of N / n from a random start. The step is not rounded, so the chances are equal.

    >>> np.diff(systematic(np.arange(12), 3, np.random.default_rng(0)).positions).tolist()
    [4, 4]
    """
    return _step_along(order, np.full(len(order), size / len(order)), size, random)


def stratified(
    stratum: IntArray, size: int, random: np.random.Generator, *, balanced: bool = False
) -> Draw:
    """Each stratum gets its share, rounded up or down at random, and at least one item where
    there are enough to go round. `stratum` numbers them from 0, without gaps.
    """
    sizes = np.bincount(stratum)
    weights = np.ones(len(sizes)) if balanced else sizes.astype(float)
    quotas = _shared_out(size, weights, least=int(size >= len(sizes)), most=sizes)
    return _step_along(_shuffled_within(stratum, random), (quotas / sizes)[stratum], size, random)


def by_distance(
    cluster: IntArray,
    distance: FloatArray,
    size: int,
    random: np.random.Generator,
    *,
    unusual: bool,
) -> Draw:
    """Chances fall, or with `unusual` rise, from a cluster's nearest item to its farthest."""
    sizes = np.bincount(cluster)
    nearest, farthest = np.full(len(sizes), np.inf), np.zeros(len(sizes))
    np.minimum.at(nearest, cluster, distance)
    np.maximum.at(farthest, cluster, distance)
    reach = (distance - nearest[cluster]) / np.maximum(farthest - nearest, 1e-6)[cluster]
    weights = _CENTROID_ODDS ** (reach if unusual else -reach)
    weights /= (np.bincount(cluster, weights) / sizes)[cluster]
    chances = _shared_out(size, weights, least=0, most=np.ones_like(cluster))
    return _step_along(_shuffled_within(cluster, random), chances, size, random)


def _step_along(
    order: IntArray, chances: FloatArray, size: int, random: np.random.Generator
) -> Draw:
    """Madow's (1949) method: lay the chances end to end, and step by 1 from a random start."""
    ends = np.cumsum(chances[order])
    steps = (random.random() + np.arange(size)) * (ends[-1] / size)
    positions = np.sort(order[np.searchsorted(ends, steps, side="right")])
    return Draw(positions, chances[positions])


def _shuffled_within(group: IntArray, random: np.random.Generator) -> IntArray:
    """Groups in a random order, each with its members in a random order."""
    place = random.permutation(int(group.max()) + 1)
    return np.lexsort((random.random(len(group)), place[group]))


def _shared_out(total: int, weights: FloatArray, least: int, most: IntArray) -> FloatArray:
    """Shares of `total` in proportion to `weights`, as far as their bounds allow."""
    low, high = 0.0, float((most / weights).max())
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        if np.clip(middle * weights, least, most).sum() < total:
            low = middle
        else:
            high = middle
    return np.clip(high * weights, least, most)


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


class Reservoir(Generic[Record]):
    """After n records, each has had a chance of exactly size / n to be kept.

    This is Li's (1994) algorithm L: it works out how many records to pass over, and never looks
    at those. The sample does not depend on how the stream is cut into batches.

    >>> reservoir = Reservoir(2, seed=1)
    >>> reservoir.offer("abc"), reservoir.offer("defg")
    (None, None)
    >>> reservoir.seen, len(reservoir.kept())
    (7, 2)
    """

    def __init__(self, size: int, seed: int) -> None:
        self.seen = 0
        self._size = size
        self._random = random.Random(seed)
        self._slots: list[tuple[int, Record]] = []
        self._wanted = 0
        # Think of a random key for each record: this is the log of the largest key that is kept.
        self._log_key = 0.0

    def offer(self, batch: Sequence[Record]) -> None:
        first, self.seen = self.seen, self.seen + len(batch)
        while self._wanted < self.seen:
            entry = (self._wanted, batch[self._wanted - first])
            if len(self._slots) < self._size:
                self._slots.append(entry)
            else:
                self._slots[self._random.randrange(self._size)] = entry
            self._wanted += 1 + (self._to_pass() if len(self._slots) == self._size else 0)

    def kept(self) -> list[tuple[int, Record]]:
        """Each record with its position in the stream, in that order."""
        return sorted(self._slots, key=lambda entry: entry[0])

    def _to_pass(self) -> int:
        self._log_key -= self._random.expovariate(1) / self._size
        return int(self._random.expovariate(1) / -math.log(-math.expm1(self._log_key)))
