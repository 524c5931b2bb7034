"""Clusters of items, by their vectors."""

import heapq
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
import regex
from numpy.random import Generator
from scipy.sparse import csr_array, issparse
from sklearn.cluster import MiniBatchKMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics.pairwise import cosine_similarity, euclidean_distances
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches
from sklearn.utils.extmath import randomized_svd

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.progress import Progress, silent
from annotool.model.ragged import offsets_of
from annotool.stats.grouping import renumber
from annotool.stats.sampling.designs import Draw, stratified
from annotool.stats.text.tokens import any_script, tokenize

# One row per item: a sparse array of TF-IDF, or a dense one of the user's own.
Vectors = Any

BATCH_SIZE = 5_000
_DIMENSIONS = 100
_MAX_ROWS_TO_FIT = 20_000
_ROWS_PER_CENTRE = 20
_MAX_WORDS_TO_FIT = 20_000

_NO_WORDS = "(no words)"
# Scripts that put no spaces between words, and have too few letters to go by single ones.
_RUNS_ON = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]")

# A cluster is compared with itself in random parts, which bounds the time and the memory.
_MAX_CANDIDATES = 1500
_MAX_PICKS_PER_PART = 300
_MAX_ITEMS_TO_MEASURE = 2000
_DRAWN_BATCH_SIZE = 2000


class Clusters(NamedTuple):
    # Numbered from 0, without gaps.
    cluster: IntArray
    distance_to_centre: FloatArray


def find_clusters(
    vectors: Vectors, most: int, random: Generator, progress: Progress = silent
) -> Clusters:
    """k-means; TF-IDF is first reduced to its main directions (latent semantic analysis)."""
    progress("Clustering")
    count = vectors.shape[0]
    points_of = _reduction(vectors, random) if issparse(vectors) else np.asarray
    progress("Clustering")
    # The centres are found among some of the items, and all items then go to the nearest.
    enough = max(_MAX_ROWS_TO_FIT, _ROWS_PER_CENTRE * most)
    fitted = vectors[random.choice(count, enough, replace=False)] if count > enough else vectors
    model = MiniBatchKMeans(
        min(most, count),
        n_init=3,
        batch_size=2048,
        # Otherwise the centre of a small cluster is moved into a large one.
        reassignment_ratio=0,
        random_state=_seed_from(random),
    ).fit(points_of(fitted))
    nearest, distance = np.empty(count, np.int32), np.empty(count)
    for rows in gen_batches(count, BATCH_SIZE):
        progress("Clustering", rows.start, count)
        points = points_of(vectors[rows])
        nearest[rows] = model.predict(points)
        gaps = model.cluster_centers_[nearest[rows]] - points
        distance[rows] = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
    return Clusters(renumber(nearest)[1], distance)


def cluster_terms(vectors: Vectors, cluster: IntArray, count: int) -> list[IntArray]:
    """For each cluster, the columns whose mean weight most exceeds that of all items."""
    overall = vectors.sum(axis=0) / len(cluster)
    terms: list[IntArray] = []
    for number in range(cluster.max() + 1):
        members = vectors[np.flatnonzero(cluster == number)]
        sums = members.sum(axis=0)
        used = np.flatnonzero(sums)
        excess = sums[used] / members.shape[0] - overall[used]
        terms.append(used[np.argsort(-excess, kind="stable")[:count]])
    return terms


def _reduction(vectors: Vectors, random: Generator) -> Callable[[Vectors], FloatArray]:
    fitted = vectors[random.permutation(vectors.shape[0])[:_MAX_ROWS_TO_FIT]]
    uses = np.bincount(fitted.indices)
    words = np.argsort(-uses, kind="stable")[: min(np.count_nonzero(uses), _MAX_WORDS_TO_FIT)]
    fitted = fitted[:, words]
    dimensions = min(_DIMENSIONS, *fitted.shape)
    _, _, directions = randomized_svd(fitted, dimensions, n_iter=4, random_state=_seed_from(random))
    axes = np.ascontiguousarray(directions.T)
    return lambda rows: normalize(rows[:, words] @ axes, copy=False)


def _seed_from(random: Generator) -> int:
    return int(random.integers(2**31))


def tf_idf(texts: Iterable[str]) -> tuple[csr_array, list[str]]:
    """A row of length 1 for each text, and each column's term.

    A term that a text uses f times, and d of all n texts use, weighs
    (1 + ln f) (1 + ln((1 + n) / (1 + d))). Texts without a word share the first column.
    """
    counts, terms = _counts(texts)
    return csr_array(TfidfTransformer(sublinear_tf=True).fit_transform(counts)), terms


def _counts(texts: Iterable[str]) -> tuple[csr_array, list[str]]:
    tokens = tokenize(texts, _terms)
    terms, wordless = [_NO_WORDS, *tokens.vocabulary], tokens.lengths == 0
    offsets = offsets_of(tokens.lengths + wordless).astype(np.int32)
    columns = np.insert(tokens.codes, tokens.offsets[:-1][wordless], -1) + 1
    shape = len(tokens), len(terms)
    counts = csr_array((np.ones(len(columns), np.float32), columns, offsets), shape=shape)
    counts.sum_duplicates()
    return counts, terms


def _terms(words: str) -> list[str]:
    terms = []
    for token in any_script(words):
        runs_on = len(token) > 3 and _RUNS_ON.match(token)
        terms += [token[n : n + 3] for n in range(len(token) - 2)] if runs_on else [token]
    return terms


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
        parts = -(-quotas[number] // _MAX_PICKS_PER_PART)
        for part in range(parts):
            progress("Choosing items", len(chosen), size)
            candidates = members[part::parts][:_MAX_CANDIDATES]
            distances = euclidean_distances(vectors[candidates], squared=True)
            picks = len(range(part, quotas[number], parts))
            chosen += candidates[_nearest_to_all(distances, picks)].tolist()
    return Draw(np.sort(chosen))


def closeness(vectors: Vectors, drawn: IntArray, random: Generator) -> float:
    """The mean cosine similarity of an item outside the sample to the nearest one inside.

    In a large population it is taken over a random part of those outside.
    """
    rest = random.permutation(np.delete(np.arange(vectors.shape[0]), drawn))
    others = vectors[rest[:_MAX_ITEMS_TO_MEASURE]]
    nearest = [
        cosine_similarity(others, vectors[drawn[start : start + _DRAWN_BATCH_SIZE]]).max(axis=1)
        for start in range(0, len(drawn), _DRAWN_BATCH_SIZE)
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
