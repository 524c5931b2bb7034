"""Cross-entropy and perplexity of a system's probabilities."""

import numpy as np

from annotool.model.arrays import FloatArray
from annotool.stats.fractions import ratio
from annotool.stats.item_statistics import ItemStatistics, undefined_statistics

# Probabilities are often rounded when they are saved.
_SUM_TOLERANCE = 0.02


def cross_entropy_statistics(
    gold: FloatArray, predicted: FloatArray, prefix: str = ""
) -> ItemStatistics:
    """Cross-entropy = the mean over items of -Σ gold × log2(predicted), and perplexity = 2 to it.

    The last axis holds a distribution: `gold` is 1 on the gold label, or the shares of the
    votes, and all zero for an item to leave out. A middle axis holds separate yes-or-no
    decisions, which are averaged. Both measures are undefined where the scores are not
    probabilities, where one is missing, and where a gold label has probability 0.

    Source: Shannon (1948), "A mathematical theory of communication".

    >>> cross_entropy_statistics(np.array([[1.0, 0.0]]), np.array([[0.25, 0.75]])).values()
    {'cross_entropy': 2.0, 'perplexity': 4.0}
    """
    names = f"{prefix}cross_entropy", f"{prefix}perplexity"
    if reason := _fault(gold, predicted):
        return undefined_statistics(names, reason, len(gold))
    bits = -gold * np.log2(predicted, out=np.zeros(predicted.shape), where=gold > 0)
    rows = np.column_stack([part.reshape(len(gold), -1).sum(axis=1) for part in (bits, gold)])

    def finish(totals: FloatArray) -> dict[str, FloatArray]:
        entropy = ratio(totals[:, 0], totals[:, 1]) + 0.0
        return dict(zip(names, (entropy, np.exp2(entropy)), strict=True))

    return ItemStatistics(rows, finish)


def _fault(gold: FloatArray, predicted: FloatArray) -> str | None:
    if np.isnan(predicted).any():
        return "some items have no probabilities"
    if (predicted < 0).any() or (np.abs(predicted.sum(axis=-1) - 1) > _SUM_TOLERANCE).any():
        return "the scores are not probabilities that sum to 1"
    if ((gold > 0) & (predicted == 0)).any():
        return "it is infinite, as a label that occurs was given probability 0"
    return None
