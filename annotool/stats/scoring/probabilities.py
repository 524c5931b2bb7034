"""A system's probabilities against the gold's labels, or against the shares of the votes.

In `gold` and `predicted` the first axis is the items and the last holds a distribution: the gold's
is 1 on its label, or the shares of the votes. A middle axis holds separate yes-or-no decisions,
which are averaged. Every measure is undefined where the scores are not probabilities, or where
an item has none.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.stats.fractions import ratio, share
from annotool.stats.item_statistics import SIMPLE, ItemDesign, ItemStatistics, undefined_statistics
from annotool.stats.matrices import summed_table

# Probabilities are often rounded when they are saved.
_SUM_TOLERANCE = 0.02
_BINS = 10


class Reliability(NamedTuple):
    """For each bin of confidence that has items: their mean confidence, and their mean share."""

    confidence: FloatArray
    share: FloatArray


def cross_entropy_statistics(
    gold: FloatArray, predicted: FloatArray, prefix: str = ""
) -> ItemStatistics:
    """Cross-entropy = the mean over items of -Σ gold × log2(predicted), and perplexity = 2 to it.

    Both are undefined where a label that occurs has probability 0.

    Source: Shannon (1948), "A mathematical theory of communication".

    >>> cross_entropy_statistics(np.array([[1.0, 0.0]]), np.array([[0.25, 0.75]])).values()
    {'cross_entropy': 2.0, 'perplexity': 4.0}
    """
    names = f"{prefix}cross_entropy", f"{prefix}perplexity"
    if reason := probability_fault(predicted):
        return undefined_statistics(names, reason, len(gold))
    if ((gold > 0) & (predicted == 0)).any():
        reason = "it is infinite, as a label that occurs was given probability 0"
        return undefined_statistics(names, reason, len(gold))
    bits = -gold * np.log2(predicted, out=np.zeros(predicted.shape), where=gold > 0)
    rows = np.column_stack([part.reshape(len(gold), -1).sum(axis=1) for part in (bits, gold)])

    def finish(totals: FloatArray) -> dict[str, FloatArray]:
        entropy = ratio(totals[:, 0], totals[:, 1]) + 0.0
        return dict(zip(names, (entropy, np.exp2(entropy)), strict=True))

    return ItemStatistics(rows, finish)


def jensen_shannon_statistics(gold: FloatArray, predicted: FloatArray, name: str) -> ItemStatistics:
    """The mean over items of H((gold + predicted) / 2) - (H(gold) + H(predicted)) / 2, in bits.

    It runs from 0 for equal distributions to 1 for those that share no label.

    Source: Lin (1991), "Divergence measures based on the Shannon entropy".

    >>> jensen_shannon_statistics(np.array([[1.0, 0]]), np.array([[0.0, 1]]), "js").values()
    {'js': 1.0}
    """
    if reason := probability_fault(predicted):
        return undefined_statistics([name], reason, len(gold))
    predicted = predicted / predicted.sum(axis=-1, keepdims=True)
    bits = _entropy((gold + predicted) / 2) - (_entropy(gold) + _entropy(predicted)) / 2
    rows = np.column_stack([bits.reshape(len(gold), -1).mean(axis=1).clip(0), np.ones(len(gold))])
    return ItemStatistics(rows, lambda totals: {name: ratio(totals[:, 0], totals[:, 1])})


def calibration_statistics(
    gold: FloatArray, predicted: FloatArray, name: str, design: ItemDesign = SIMPLE
) -> ItemStatistics:
    """The root mean square gap between the likeliest label's probability and its share of `gold`.

    Items go into ten equal bins of that probability. The square of a bin's mean gap holds each
    item's own squared gap, which is noise and is taken out. Otherwise a calibrated system would
    seem miscalibrated on few items. With weights, the result holds `under` that design only.

    Source: Kumar, Liang and Ma (2019), "Verified uncertainty calibration".

    >>> halves, sure = np.full((1000, 2), 0.5), np.tile([0.9, 0.1], (1000, 1))
    >>> round(calibration_statistics(halves, sure, "error").values()["error"], 3)
    0.4
    """
    if reason := probability_fault(predicted):
        return undefined_statistics([name], reason, len(gold))
    row, confidence, backing = _likeliest(gold, predicted)
    place, gap = _bin_of(confidence), confidence - backing
    noise = gap**2 * design.relative_weights(len(gold))[row]
    entries = [(row, n * _BINS + place, x) for n, x in enumerate([np.ones(len(gap)), gap, noise])]

    def finish(totals: FloatArray, noises: int = 1) -> dict[str, FloatArray]:
        sizes, gaps, squares = np.split(totals, 3, axis=1)
        total = share(gaps**2 - noises * squares, sizes).sum(axis=1)
        return {name: np.sqrt(ratio(total, sizes.sum(axis=1)).clip(0, 1))}

    return ItemStatistics(
        summed_table(entries, (len(gold), 3 * _BINS)),
        finish,
        divisible=False,
        # A resample adds the same noise once more.
        alternatives=[partial(finish, noises=2)],
    )


def reliability(gold: FloatArray, predicted: FloatArray, weights: FloatArray) -> Reliability:
    """The points of a reliability diagram, in the bins of `calibration_statistics`."""
    row, confidence, backing = _likeliest(gold, predicted)
    sizes, said, found = (
        np.bincount(_bin_of(confidence), weights[row] * part) for part in (1, confidence, backing)
    )
    return Reliability(ratio(said, sizes)[sizes > 0], ratio(found, sizes)[sizes > 0])


def probability_fault(predicted: FloatArray) -> str | None:
    """Why the scores cannot be taken as probabilities, if they cannot."""
    if np.isnan(predicted).any():
        return "some items have no probabilities"
    if (predicted < 0).any() or (np.abs(predicted.sum(axis=-1) - 1) > _SUM_TOLERANCE).any():
        return "the scores are not probabilities that sum to 1"
    return None


def _likeliest(gold: FloatArray, predicted: FloatArray) -> tuple[IntArray, FloatArray, FloatArray]:
    """For each decision: its item, and its likeliest label's probability and share of the gold."""
    best = predicted.argmax(axis=-1, keepdims=True)
    confidence, backing = (np.take_along_axis(side, best, -1).ravel() for side in (predicted, gold))
    return np.arange(len(gold)).repeat(len(confidence) // len(gold)), confidence, backing


def _bin_of(confidence: FloatArray) -> IntArray:
    return (confidence * _BINS).astype(np.intp).clip(max=_BINS - 1)


def _entropy(shares: FloatArray) -> FloatArray:
    logs = np.log2(shares, out=np.zeros(shares.shape), where=shares > 0)
    return np.asarray(-(shares * logs).sum(axis=-1))
