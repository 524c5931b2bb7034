"""For each label: the true positives and the predicted and gold counts."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.stats.fractions import ratio, share
from annotool.stats.grouping import sums_by
from annotool.stats.item_statistics import ItemStatistics
from annotool.stats.matrices import Matrix, summed_table
from annotool.stats.resampling import Finish

# After four columns for each label come these.
_ITEMS, _EXACT, _UNANSWERED, _POOLED_PREDICTED = range(-4, 0)
_NEVER = {"precision": "the system never gives it", "recall": "the gold never has it"}

# One right and one wrong answer, as tp, predicted and gold.
RIGHT_AND_WRONG = np.array([[1, 1, 1], [0, 1, 1]])

# The search in `worst_spread`.
_HALVINGS = 50
_WIDEST_LOG = 40.0

Averages = dict[str, FloatArray]

# What `allowing_for_rare_labels` adds to each label.
_MORE_RIGHT = 0.5
_MORE_WRONG = 0.1


class RowLabels(NamedTuple):
    """Labels put on rows. A row may have any number of them."""

    row: IntArray
    label: IntArray


def contingency_rows(
    tp: RowLabels,
    predicted: RowLabels,
    gold: RowLabels,
    shape: tuple[int, int],
    unanswered: BoolArray | None = None,
    false_marks: IntArray | BoolArray | int = 0,
) -> Matrix:
    """Statistics for `shape[0]` rows and `shape[1]` labels, which `Contingency.of` reads.

    An unanswered row is a miss for its own labels, and has `false_marks` false alarms. They could
    be for any of the other labels, and each measure takes them where they cost it most.
    """
    rows, labels = shape
    every, width = np.arange(rows), 4 * labels + 4
    unanswered = np.zeros(rows, dtype=bool) if unanswered is None else unanswered
    hits, marked, needed = (np.bincount(m.row, minlength=rows) for m in (tp, predicted, gold))
    return summed_table(
        [
            (tp.row, tp.label, 1),
            (predicted.row, labels + predicted.label, 1),
            (gold.row, 2 * labels + gold.label, 1),
            (gold.row, 3 * labels + gold.label, unanswered[gold.row]),
            (every, width + _ITEMS, 1),
            (every, width + _EXACT, (hits == marked) & (hits == needed) & ~unanswered),
            (every, width + _UNANSWERED, unanswered),
            (every, width + _POOLED_PREDICTED, marked + false_marks),
        ],
        (rows, width),
    )


def possible_rows(gold: IntArray, system: IntArray, labels: int) -> Matrix | None:
    """A right and a wrong answer for each of the gold's labels, or else for each of the system's.

    A label that only the system gives is left out, or it would have a recall in every resample.
    """
    used = np.flatnonzero(np.bincount(gold if len(gold) else system))
    if not len(used):
        return None
    every = np.arange(2 * len(used))
    tp = RowLabels(every[: len(used)], used)
    predicted = RowLabels(every, np.append(used, np.roll(used, 1)))
    return contingency_rows(tp, predicted, RowLabels(every, np.tile(used, 2)), (len(every), labels))


def with_more(totals: FloatArray, tp: FloatArray, wrong: FloatArray) -> FloatArray:
    """For each label, so many more hits, and so many more of both misses and false alarms."""
    hits, given, gold, skipped = np.split(totals[:, :_ITEMS], 4, axis=1)
    more, rest = tp + wrong, totals[:, _ITEMS:].copy()
    rest[:, _POOLED_PREDICTED] += more.sum(axis=1)
    return np.hstack([hits + tp, given + more, gold + more, skipped, rest])


def without_strays(statistics: ItemStatistics, strays: BoolArray) -> ItemStatistics:
    """Averages over labels leave out the `strays`, which only a system gives.

    Each use of one is still a false alarm in the pooled counts, and makes its row wrong.
    """
    if not strays.any():
        return statistics
    kept: FloatArray = np.append(np.tile(1.0 - strays, 4), np.ones(-_ITEMS))

    def masked(finish: Finish[str], totals: FloatArray) -> Mapping[str, FloatArray]:
        return finish(totals * kept)

    finish, *alternatives = (
        partial(masked, own) for own in (statistics.finish, *statistics.alternatives)
    )
    return replace(statistics, finish=finish, alternatives=alternatives)


def statistics_by_label(
    statistics: ItemStatistics, labels: IntArray, beta: float = 1.0
) -> Iterator[ItemStatistics]:
    """Precision, recall and F of each label apart, so that a rare one gets a wide interval."""
    width = statistics.rows.shape[1] // 4 - 1
    table = statistics.rows if isinstance(statistics.rows, np.ndarray) else statistics.rows.tocsc()
    weights = statistics.items_per_row

    def column(number: int) -> FloatArray:
        if isinstance(table, np.ndarray):
            return table[:, number]
        filled = slice(*table.indptr[number : number + 2])
        return sums_by(table.indices[filled], table.data[filled], table.shape[0])

    def finish(totals: FloatArray) -> dict[str, FloatArray]:
        return retrieval(totals[:, 0], totals[:, 1], totals[:, 2], beta)

    unanswered = column(statistics.rows.shape[1] + _UNANSWERED)
    for label in labels.tolist():
        predicted = column(width + label) + unanswered - column(3 * width + label)
        gold = column(2 * width + label)
        rows = np.flatnonzero(predicted + gold)
        counts = np.column_stack([column(label)[rows], predicted[rows], gold[rows]])
        yield ItemStatistics(counts, finish, _NEVER, unseen=RIGHT_AND_WRONG, repeats=weights[rows])


@dataclass(frozen=True)
class Contingency:
    """Summed counts with a row for each resample. The first five have a column for each label."""

    tp: FloatArray
    # With all the `doubtful` ones: the unanswered rows that could be false alarms for the label.
    predicted: FloatArray
    doubtful: FloatArray
    gold: FloatArray
    # The label occurs in the gold or in the system's output.
    used: BoolArray
    items: FloatArray
    exact: FloatArray
    unanswered: FloatArray
    pooled_predicted: FloatArray

    @classmethod
    def of(cls, totals: FloatArray) -> Contingency:
        tp, given, gold, skipped = np.split(totals[:, :_ITEMS], 4, axis=1)
        items, exact, unanswered, pooled_predicted = totals[:, _ITEMS:].T
        used = (given > 0) | (gold > 0)
        # With every row answered nothing is skipped, and so nothing is in doubt.
        doubtful, predicted = skipped, given
        if unanswered.any():
            doubtful = (unanswered[:, None] - skipped) * used
            predicted = given + doubtful
        return cls(tp, predicted, doubtful, gold, used, items, exact, unanswered, pooled_predicted)

    @property
    def tn(self) -> FloatArray:
        """True negatives."""
        return self.items[:, None] - self.predicted - self.gold + self.tp

    def by_label(self, beta: float = 1.0) -> dict[str, FloatArray]:
        return retrieval(self.tp, self.predicted, self.gold, beta)

    def pooled(self, beta: float = 1.0) -> dict[str, FloatArray]:
        """The micro averages: the measures of the counts summed over labels."""
        return retrieval(self.tp.sum(axis=1), self.pooled_predicted, self.gold.sum(axis=1), beta)

    def averages(self, beta: float = 1.0) -> dict[str, FloatArray]:
        """`macro_f1`, `micro_f1`, `weighted_f1` and their like.

        Macro is the plain mean over the gold's labels, so that all systems are averaged over the
        same ones. Weighted goes by how often the gold has each. An undefined value counts as 0.
        """
        averages = {f"micro_{name}": values for name, values in self.pooled(beta).items()}
        spared = self.predicted.sum(axis=1) - self.pooled_predicted
        is_certain = not (self.unanswered.any() and (spared > 0).any())
        # At β = 0, F is precision.
        fractions: dict[float, tuple[FloatArray, FloatArray]] = {
            own: ((1 + own**2) * self.tp, own**2 * self.gold + self.predicted) for own in {1, beta}
        } | {0: (self.tp, self.predicted)}
        f = {own: share(*fraction) for own, fraction in fractions.items()}
        recall = share(self.tp, self.gold)
        for how, weights in {"macro": (self.gold > 0) * 1.0, "weighted": self.gold}.items():
            if not is_certain:
                f = {own: self._at_worst(*fractions[own], weights, spared) for own in fractions}
            total = weights.sum(axis=1)
            each = {"precision": f[0], "recall": recall, "f1": f[1], "f_beta": f[beta]}
            for name, values in each.items():
                averages[f"{how}_{name}"] = ratio(np.vecdot(values, weights), total)
        return averages

    def _at_worst(
        self, tops: FloatArray, bottoms: FloatArray, weights: FloatArray, spared: FloatArray
    ) -> FloatArray:
        """The fractions, with the doubtful false alarms where they cost the weighted mean most."""
        bottoms, alarms = bottoms - self.doubtful, self.doubtful.sum(axis=1) - spared
        return share(tops, bottoms + worst_spread(tops * weights, bottoms, self.doubtful, alarms))


def retrieval(
    tp: FloatArray, predicted: FloatArray, gold: FloatArray, beta: float = 1.0
) -> dict[str, FloatArray]:
    """Precision = tp / predicted, recall = tp / gold, and their weighted harmonic mean
    F = (1 + β²) tp / (β² gold + predicted).

    Precision is undefined where nothing was predicted, recall where the gold has nothing, and F
    where both hold.

    Source: van Rijsbergen (1979), "Information Retrieval", chapter 7.

    >>> measures = retrieval(np.array(30), np.array(40), np.array(50))
    >>> float(measures["precision"]), float(measures["recall"])
    (0.75, 0.6)
    """
    return {
        "precision": ratio(tp, predicted),
        "recall": ratio(tp, gold),
        "f1": ratio(2 * tp, gold + predicted),
        "f_beta": ratio((1 + beta**2) * tp, beta**2 * gold + predicted),
    }


def worst_spread(
    tops: FloatArray, bottoms: FloatArray, room: FloatArray, amount: FloatArray
) -> FloatArray:
    """The x that make each row's Σ top / (bottom + x) least, with 0 ≤ x ≤ room and Σ x ≤ amount.

    At the least, every fraction that takes a part falls equally fast, and so its bottom + x is
    a common level times √top. Halving finds that level.

    >>> tops, bottoms, room = np.array([[[1, 4, 1]], [[1, 2, 9]], [[5, 5, 5]]])
    >>> worst_spread(tops, bottoms, room, np.array([3])).round(6).tolist()
    [[1.0, 2.0, 0.0]]
    """
    roots = np.sqrt(tops)

    def spread(log_level: FloatArray) -> FloatArray:
        return np.clip(roots * np.exp(log_level)[:, None] - bottoms, 0, room)

    high, step = np.full(len(amount), _WIDEST_LOG), _WIDEST_LOG
    for _ in range(_HALVINGS):
        high -= step * (spread(high - step).sum(axis=1) > amount)
        step /= 2
    return spread(high)


def allowing_for_rare_labels(
    statistics: ItemStatistics, also: Collection[str] = ()
) -> ItemStatistics:
    """Widen the intervals of the macro averages, and of the measures that `also` are such.

    Rare labels drag an average down, and their resamples hardly vary. So an interval reaches over
    two more averages, with a little more right and a little more wrong for each label. Both fade
    as the labels get common. The manual's validation page gives its coverage.
    """
    finish = statistics.finish

    def averages(shifted: Callable[[FloatArray], FloatArray], totals: FloatArray) -> Averages:
        every = finish(shifted(totals))
        return {name: every[name] for name in every if name.startswith("macro_") or name in also}

    return replace(
        statistics, alternatives=[partial(averages, way) for way in (_hopeful, _doubtful)]
    )


def _hopeful(totals: FloatArray) -> FloatArray:
    tp = _MORE_RIGHT * (Contingency.of(totals).gold > 0)
    return with_more(totals, tp, np.zeros_like(tp))


def _doubtful(totals: FloatArray) -> FloatArray:
    gold = Contingency.of(totals).gold
    lacking = _lacking_by_chance(gold)
    wrong = _MORE_WRONG * ((gold > 0) | lacking) / gold.clip(1)
    return with_more(totals, _MORE_WRONG * lacking, wrong)


def _lacking_by_chance(gold: FloatArray) -> BoolArray:
    """Labels that the gold lacks, but no more than it has just once: about so many are lacking by
    chance (Good 1953)."""
    # A single item's weight in a resample makes this 1 on average, two items' a half, and so on.
    once = (2 * np.exp(-gold) * (gold > 0)).sum(axis=1, keepdims=True)
    return np.asarray((gold == 0) & ((gold == 0).cumsum(axis=1) <= once))
