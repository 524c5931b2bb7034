"""How surprised a system's probabilities are by the gold."""

import numpy as np

from annotool.model.arrays import FloatArray
from annotool.stats.fractions import ratio
from annotool.stats.scoring.tally import Tally, undefined_tally

# Probabilities are often rounded when they are saved.
_SUM_TOLERANCE = 0.02


def cross_entropy_tally(wanted: FloatArray, given: FloatArray, prefix: str = "") -> Tally:
    """Cross-entropy = the mean over items of -Σ wanted × log2(given), and perplexity = 2 to it.

    The last axis holds a distribution: `wanted` is 1 on the gold label, or the shares of the
    votes, and all zero for an item to leave out. A middle axis holds separate yes-or-no
    decisions, which are averaged. Both measures are undefined where the scores are not
    probabilities, where one is missing, and where something wanted has probability 0.

    Source: Shannon (1948), "A mathematical theory of communication".

    >>> cross_entropy_tally(np.array([[1.0, 0.0]]), np.array([[0.25, 0.75]])).values()
    {'cross_entropy': 2.0, 'perplexity': 4.0}
    """
    names = f"{prefix}cross_entropy", f"{prefix}perplexity"
    if reason := _fault(wanted, given):
        return undefined_tally(names, reason, len(wanted))
    bits = -wanted * np.log2(given, out=np.zeros(given.shape), where=wanted > 0)
    rows = np.column_stack([part.reshape(len(wanted), -1).sum(axis=1) for part in (bits, wanted)])

    def finish(totals: FloatArray) -> dict[str, FloatArray]:
        entropy = ratio(totals[:, 0], totals[:, 1]) + 0.0
        return dict(zip(names, (entropy, np.exp2(entropy)), strict=True))

    return Tally(rows, finish)


def _fault(wanted: FloatArray, given: FloatArray) -> str | None:
    if np.isnan(given).any():
        return "some items have no probabilities"
    if (given < 0).any() or (np.abs(given.sum(axis=-1) - 1) > _SUM_TOLERANCE).any():
        return "the scores are not probabilities that sum to 1"
    if ((wanted > 0) & (given == 0)).any():
        return "it is infinite, as a label that occurs was given probability 0"
    return None
