"""The cost of each document's best alignment, found exactly."""

import numpy as np

from annotool.model.arrays import FloatArray
from annotool.model.progress import Progress
from annotool.stats.agreement.gamma.candidates import Candidates
from annotool.stats.agreement.gamma.continua import Continua, Dissimilarity
from annotool.stats.agreement.gamma.packing import best_packing
from annotool.stats.ragged import batches, offsets_of

# For two annotators. Each further one multiplies the groups that a span can be in.
_SPANS_A_BATCH = 6000


def best_costs(
    continua: Continua, dissimilarity: Dissimilarity, progress: Progress, stage: str
) -> FloatArray:
    """Every span alone costs 1; the best choice of groups saves the most on that."""
    costs, done = continua.sizes.astype(float), 0
    # The largest teams go first, so that one that is out of reach is found at once.
    for team in np.unique(continua.team)[::-1].tolist():
        alike = np.flatnonzero((continua.team == team) & (continua.sizes > 1))
        size = max(1, _SPANS_A_BATCH >> (team - 2))
        for first, stop in batches(offsets_of(continua.sizes[alike]), size):
            progress(stage, done, len(continua.spans.start))
            batch = continua.take(alike[first:stop])
            costs[alike[first:stop]] -= _best_savings(batch, dissimilarity)
            done += len(batch.document)
    return costs


def _best_savings(continua: Continua, dissimilarity: Dissimilarity) -> FloatArray:
    from scipy.sparse import csc_array

    found = list(Candidates(continua, dissimilarity))
    saving = np.concatenate([groups.saving for groups in found])
    spans = np.concatenate([groups.spans.T.ravel() for groups in found])
    offsets = offsets_of(np.concatenate([np.full(len(g.saving), len(g.spans)) for g in found]))
    holds = csc_array((np.ones(len(spans)), spans, offsets), (len(continua.document), len(saving)))
    chosen = best_packing(holds, saving)
    document = continua.document[spans[offsets[chosen]]]
    return np.bincount(document, saving[chosen], len(continua.team)).astype(float)
