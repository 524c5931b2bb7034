"""Mathet's gamma: agreement on where the spans are and on what they are called, at once."""

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.defaults import SEED
from annotool.model.progress import Progress, silent
from annotool.stats.agreement.gamma.alignment import best_costs
from annotool.stats.agreement.gamma.continua import Continua, Dissimilarity
from annotool.stats.agreement.summed import Summed, disagreement_ratio

__all__ = ["Continua", "Dissimilarity", "gamma", "samples_for"]

_FEWEST_SAMPLES, _MOST_SAMPLES = 2, 30
# With so many shifted spans, the expected disorder is known to well within 1%.
_ENOUGH_SHIFTED_SPANS = 30_000


def gamma(
    documents: Continua,
    lengths: IntArray,
    dissimilarity: Dissimilarity,
    samples: int,
    seed: int = SEED,
    progress: Progress = silent,
) -> Summed:
    """1 - observed disorder / expected disorder, pooled over documents.

    An alignment puts the spans into groups with at most one span an annotator. A group costs the
    mean dissimilarity over all pairs of annotators, a pair with an empty side costing 1. Disorder
    is the cost of the best alignment over the mean number of spans an annotator. Its expectation
    is the mean over `samples` copies, in which each annotator's spans are shifted round their
    document at random. Undefined where no span was marked.
    Source: Mathet, Widlöcher and Métivier (2015), The unified and holistic method gamma for
    inter-annotator agreement measure and alignment.

    >>> from annotool.stats.spans.columns import SpanColumns
    >>> a, b = ((0, 4, "X"), (10, 14, "Y"), (20, 22, "X")), ((0, 6, "X"), (10, 14, "X"))
    >>> document = Continua(SpanColumns.of([a, b], "XY"), team=np.array([2]))
    >>> found = gamma(document, np.array([22]), Dissimilarity(), samples=30).estimate()
    >>> round(found.observed, 3)
    0.816
    """
    observed = best_costs(documents, dissimilarity, progress, "Aligning spans")
    copies = np.tile(np.arange(len(lengths)), samples)
    shifted = documents.take(copies).shifted(lengths[copies], np.random.default_rng(seed))
    by_chance = best_costs(shifted, dissimilarity, progress, "Aligning shifted spans")
    expected = by_chance.reshape(samples, len(lengths)).mean(axis=0)
    statistics = np.column_stack([observed, expected, documents.sizes / documents.team])
    _, typical_cost, typical_spans = statistics.sum(axis=0) / max(1, len(lengths))
    unseen = [[cost, typical_cost, typical_spans] for cost in (0, typical_cost)]

    def finish(totals: FloatArray) -> dict[str, FloatArray]:
        return disagreement_ratio(totals[:, 0] / totals[:, 2], totals[:, 1] / totals[:, 2])

    return Summed(
        np.vstack([statistics, unseen]),
        np.append(np.ones(len(lengths), int), [0, 0]),
        finish,
        len(lengths),
        "no span was marked on the items that annotators share",
        unseen_items=1,
    )


def samples_for(spans: int) -> int:
    """How many shifted copies to draw: the more spans, the fewer are needed."""
    return min(_MOST_SAMPLES, max(_FEWEST_SAMPLES, -(-_ENOUGH_SHIFTED_SPANS // max(1, spans))))
