"""Choosing items that lie close to the rest, and measuring how close they lie."""

import heapq

import numpy as np
from numpy.random import Generator
from sklearn.metrics.pairwise import cosine_similarity, euclidean_distances

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.progress import Progress, silent
from annotool.stats.sampling.designs import Draw, stratified
from annotool.stats.sampling.similarity import Vectors

# A cluster is compared with itself in random parts, which bounds the time and the memory.
_MOST_CANDIDATES = 1500
_MOST_PICKS_A_PART = 300
_MOST_ITEMS_TO_MEASURE = 2000
_DRAWN_A_BATCH = 2000


def representative(
    vectors: Vectors, cluster: IntArray, size: int, random: Generator, progress: Progress = silent
) -> Draw:
    """Each cluster's share of the sample, filled with the items that best stand for its others.

    Those are chosen and not drawn, so they have no inclusion probabilities.
    """
    quotas = np.bincount(cluster[stratified(cluster, size, random).positions])
    chosen: list[int] = []
    for number in np.flatnonzero(quotas):
        members = random.permutation(np.flatnonzero(cluster == number))
        parts = -(-quotas[number] // _MOST_PICKS_A_PART)
        for part in range(parts):
            progress("Choosing items", len(chosen), size)
            candidates = members[part::parts][:_MOST_CANDIDATES]
            distances = euclidean_distances(vectors[candidates], squared=True)
            picks = len(range(part, quotas[number], parts))
            chosen += candidates[_nearest_to_all(distances, picks)].tolist()
    return Draw(np.sort(chosen))


def closeness(vectors: Vectors, drawn: IntArray, random: Generator) -> float:
    """The mean cosine similarity of an item outside the sample to the nearest one inside.

    In a large population it is taken over a random part of those outside.
    """
    rest = random.permutation(np.delete(np.arange(vectors.shape[0]), drawn))
    others = vectors[rest[:_MOST_ITEMS_TO_MEASURE]]
    nearest = [
        cosine_similarity(others, vectors[drawn[start : start + _DRAWN_A_BATCH]]).max(axis=1)
        for start in range(0, len(drawn), _DRAWN_A_BATCH)
    ]
    return float(np.max(nearest, axis=0).mean())


def _nearest_to_all(distances: FloatArray, count: int) -> list[int]:
    """Greedy facility location: each pick most reduces the others' distance to their nearest pick.

    A candidate's gain only ever falls, so it is worked out again only when it tops the heap.
    """
    # Standing for itself earns an item nothing, or outliers would be picked for their own sake.
    np.fill_diagonal(distances, distances.max())
    nearest = distances.max(axis=0)
    heap = [(-np.inf, candidate) for candidate in range(len(distances))]
    picks: list[int] = []
    while len(picks) < count:
        _, candidate = heapq.heappop(heap)
        change = float(np.minimum(distances[candidate] - nearest, 0).sum())
        if heap and change > heap[0][0]:
            heapq.heappush(heap, (change, candidate))
        else:
            picks.append(candidate)
            nearest = np.minimum(nearest, distances[candidate])
            nearest[candidate] = 0
    return picks
