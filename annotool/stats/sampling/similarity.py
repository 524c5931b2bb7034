"""Items as vectors, and clusters of them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import regex
from numpy.random import Generator
from scipy.sparse import csr_array, issparse, vstack
from sklearn.cluster import MiniBatchKMeans
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils import gen_batches
from sklearn.utils.extmath import randomized_svd

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.progress import Progress, silent
from annotool.stats.ragged import offsets_of
from annotool.stats.text.splitters import any_script
from annotool.stats.text.tokens import tokenize

# A row an item: a sparse array of TF-IDF, or a dense one of the user's own.
Vectors = Any

_NO_WORDS = "(no words)"
_TEXTS_A_BATCH = 20_000
_DIMENSIONS = 100
_MOST_ROWS_TO_FIT = 20_000
_MOST_WORDS_TO_FIT = 50_000
# Scripts that put no spaces between words, and have too few letters to go by single ones.
_RUNS_ON = regex.compile(r"[\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]")


class Clusters(NamedTuple):
    # Numbered from 0, without gaps.
    cluster: IntArray
    distance_to_centre: FloatArray


def tf_idf(
    texts: Sequence[str | None], chosen: IntArray, progress: Progress = silent
) -> tuple[Vectors, Sequence[str]]:
    """A row of length 1 for each chosen text, and each column's term.

    Texts without a word share the first column.
    """
    column_of = {_NO_WORDS: 0}
    parts = []
    # In batches, as tokens take several times the room of their counts.
    for start in range(0, len(chosen), _TEXTS_A_BATCH):
        progress("Weighing words", start, len(chosen))
        batch = chosen[start : start + _TEXTS_A_BATCH].tolist()
        tokens = tokenize((texts[index] or "" for index in batch), _terms)
        columns = [column_of.setdefault(term, len(column_of)) for term in tokens.vocabulary]
        wordless = tokens.lengths == 0
        used = np.insert(
            np.array(columns, np.int32)[tokens.codes], tokens.offsets[:-1][wordless], 0
        )
        offsets = offsets_of(tokens.lengths + wordless).astype(np.int32)
        parts.append(csr_array((np.ones(len(used), np.float32), used, offsets)))
        parts[-1].sum_duplicates()
    for part in parts:
        part.resize(part.shape[0], len(column_of))
    counts = vstack(parts, format="csr")
    del parts
    weights = TfidfTransformer(sublinear_tf=True).fit(counts)
    return csr_array(weights.transform(counts, copy=False)), list(column_of)


def find_clusters(
    vectors: Vectors, most: int, random: Generator, progress: Progress = silent
) -> Clusters:
    """k-means; TF-IDF is first reduced to its main directions (latent semantic analysis)."""
    progress("Clustering")
    points = _reduced(vectors, random) if issparse(vectors) else vectors
    progress("Clustering")
    model = MiniBatchKMeans(
        min(most, len(points)),
        n_init=3,
        batch_size=2048,
        # Otherwise the centre of a small cluster is moved into a large one.
        reassignment_ratio=0,
        random_state=_seed_from(random),
    ).fit(points)
    distance = np.empty(len(points))
    for rows in gen_batches(len(points), _TEXTS_A_BATCH):
        gaps = model.cluster_centers_[model.labels_[rows]] - points[rows]
        distance[rows] = np.sqrt(np.einsum("ij,ij->i", gaps, gaps))
    return Clusters(np.unique(model.labels_, return_inverse=True)[1], distance)


def telling_terms(vectors: Vectors, cluster: IntArray, count: int) -> list[IntArray]:
    """For each cluster, the columns whose mean weight most exceeds that of all items."""
    overall = vectors.sum(axis=0) / len(cluster)
    terms = []
    for number in range(cluster.max() + 1):
        members = vectors[np.flatnonzero(cluster == number)]
        used = np.unique(members.indices)
        excess = members.sum(axis=0)[used] / members.shape[0] - overall[used]
        terms.append(used[np.argsort(-excess, kind="stable")[:count]])
    return terms


def _terms(words: str) -> list[str]:
    terms = []
    for token in any_script(words):
        runs_on = len(token) > 3 and _RUNS_ON.match(token)
        terms += [token[n : n + 3] for n in range(len(token) - 2)] if runs_on else [token]
    return terms


def _reduced(vectors: Vectors, random: Generator) -> FloatArray:
    fitted = vectors[random.permutation(vectors.shape[0])[:_MOST_ROWS_TO_FIT]]
    uses = np.bincount(fitted.indices)
    words = np.argsort(-uses, kind="stable")[: min(np.count_nonzero(uses), _MOST_WORDS_TO_FIT)]
    fitted = fitted[:, words]
    dimensions = min(_DIMENSIONS, *fitted.shape)
    _, _, directions = randomized_svd(fitted, dimensions, n_iter=4, random_state=_seed_from(random))
    axes = np.ascontiguousarray(directions.T)
    points = np.empty((vectors.shape[0], dimensions), axes.dtype)
    for rows in gen_batches(len(points), _TEXTS_A_BATCH):
        points[rows] = normalize(vectors[rows][:, words] @ axes, copy=False)
    return points


def _seed_from(random: Generator) -> int:
    return int(random.integers(2**31))
