"""For each label: the true positives and the predicted and gold counts."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.stats.fractions import ratio, share
from annotool.stats.grouping import sums_by
from annotool.stats.item_statistics import ItemStatistics
from annotool.stats.matrices import Matrix, summed_table
from annotool.stats.resampling import Finish, Formulas

# After four columns for each label come these.
_ITEMS, _EXACT, _UNANSWERED, _POOLED_PREDICTED = range(-4, 0)
_NEVER = {"precision": "the system never gives it", "recall": "the gold never has it"}

# One right and one wrong answer, as tp, predicted and gold.
RIGHT_AND_WRONG = np.array([[1, 1, 1], [0, 1, 1]])

# Measures by name, each a formula that is worked out when it is called.
Measures = dict[str, Callable[[], FloatArray]]
F_MEASURES = ("precision", "recall", "f1", "f_beta")

# What the alternatives of `contingency_statistics` add to each label.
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


def contingency_statistics(
    rows: Matrix,
    measures: Callable[[Contingency], Measures],
    undefined: Mapping[str, str],
    unseen: Matrix | None,
    pattern: IntArray | None = None,
    also_macro: Collection[str] = (),
) -> ItemStatistics:
    """The `measures` of `contingency_rows`, with wider intervals for the macro averages.

    Rare labels drag an average down, and their resamples hardly vary. So an interval reaches over
    two more averages, with a little more right and a little more wrong for each label. Both fade
    as the labels get common. The manual's validation page gives its coverage.
    """

    def finish(totals: FloatArray) -> Formulas:
        return Formulas(measures(Contingency.of(totals)))

    def averages(shifted: Callable[[Contingency], Contingency], totals: FloatArray) -> Formulas:
        every = measures(shifted(Contingency.of(totals)))
        return Formulas({n: every[n] for n in every if n.startswith("macro_") or n in also_macro})

    alternatives = [partial(averages, shifted) for shifted in (_with_more_right, _with_more_wrong)]
    return ItemStatistics(rows, finish, undefined, pattern, unseen, alternatives=alternatives)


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
    """Summed counts with a row for each resample. The first four have a column for each label."""

    tp: FloatArray
    given: FloatArray
    gold: FloatArray
    # The unanswered rows that have the label in the gold.
    skipped: FloatArray
    items: FloatArray
    exact: FloatArray
    unanswered: FloatArray
    pooled_predicted: FloatArray
    # Several measures are made of the same per-label values and averages.
    _known: dict[object, FloatArray] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, totals: FloatArray) -> Contingency:
        return cls(*np.split(totals[:, :_ITEMS], 4, axis=1), *totals[:, _ITEMS:].T)

    @cached_property
    def used(self) -> BoolArray:
        """The label occurs in the gold or in the system's output."""
        return (self.given > 0) | self.in_gold

    @cached_property
    def in_gold(self) -> BoolArray:
        return self.gold > 0

    @cached_property
    def doubtful(self) -> FloatArray:
        """The unanswered rows that could be false alarms for the label."""
        return (self.unanswered[:, None] - self.skipped) * self.used

    @cached_property
    def predicted(self) -> FloatArray:
        """With all the `doubtful` ones."""
        return self.given + self.doubtful if self.unanswered.any() else self.given

    @property
    def tn(self) -> FloatArray:
        """True negatives."""
        return self.items[:, None] - self.predicted - self.gold + self.tp

    def by_label(self, beta: float = 1.0) -> dict[str, FloatArray]:
        return retrieval(self.tp, self.predicted, self.gold, beta)

    def averages(self, beta: float = 1.0) -> Measures:
        """`macro_f1`, `micro_f1`, `weighted_f1` and their like.

        Micro averages are the measures of the counts summed over labels. Macro is the plain mean
        over the gold's labels, so that all systems are averaged over the same ones. Weighted goes
        by how often the gold has each. In those two, an undefined value counts as 0.
        """
        return {
            f"{how}_{name}": partial(self._average, how, own)
            for how in ("micro", "macro", "weighted")
            for name, own in _betas(beta).items()
        }

    def _average(self, how: str, beta: float) -> FloatArray:
        if how == "micro":
            tp, gold = self._pooled
            return ratio(*_f_fraction(tp, self.pooled_predicted, gold, beta))
        if (how, beta) not in self._known:
            weights, total = self._macro_weights if how == "macro" else (self.gold, self._pooled[1])
            self._known[how, beta] = ratio(np.vecdot(self._f(beta, weights), weights), total)
        return self._known[how, beta]

    def _f(self, beta: float, weights: FloatArray) -> FloatArray:
        """Each label's F, with the doubtful false alarms where they cost the weighted mean most."""
        if beta == np.inf or self._alarms is None:
            if beta not in self._known:
                self._known[beta] = share(*_f_fraction(self.tp, self.predicted, self.gold, beta))
            return self._known[beta]
        tops, bottoms = _f_fraction(self.tp, self.given, self.gold, beta)
        alarms = worst_spread(tops * weights, bottoms, self.doubtful, self._alarms)
        return share(tops, bottoms + alarms)

    @cached_property
    def _alarms(self) -> FloatArray | None:
        """How many of the doubtful false alarms are real. None where all of them are."""
        if not self.unanswered.any():
            return None
        spared = self.predicted.sum(axis=1) - self.pooled_predicted
        return self.doubtful.sum(axis=1) - spared if (spared > 0).any() else None

    @cached_property
    def _pooled(self) -> tuple[FloatArray, FloatArray]:
        return self.tp.sum(axis=1), self.gold.sum(axis=1)

    @cached_property
    def _macro_weights(self) -> tuple[FloatArray, FloatArray]:
        weights = self.in_gold.astype(float)
        return weights, weights.sum(axis=1)


def _f_fraction(
    tp: FloatArray, predicted: FloatArray, gold: FloatArray, beta: float
) -> tuple[FloatArray, FloatArray]:
    if beta in (0, np.inf):
        return tp, gold if beta else predicted
    return (1 + beta**2) * tp, beta**2 * gold + predicted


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
    betas = _betas(beta).items()
    return {name: ratio(*_f_fraction(tp, predicted, gold, own)) for name, own in betas}


def _betas(beta: float) -> dict[str, float]:
    """Precision and recall are F at the two ends of the range of β."""
    return {"precision": 0, "recall": np.inf, "f1": 1, "f_beta": beta}


def worst_spread(
    tops: FloatArray, bottoms: FloatArray, room: FloatArray, amount: FloatArray
) -> FloatArray:
    """The x that make each row's Σ top / (bottom + x) least, with 0 ≤ x ≤ room and Σ x ≤ amount.

    At the least, every fraction that takes a part falls equally fast, and so its bottom + x is
    a common level times √top. Σ x rises with that level in straight pieces, and bends wherever a
    fraction starts or stops taking a part.

    >>> tops, bottoms, room = np.array([[[1, 4, 1]], [[1, 2, 9]], [[5, 5, 5]]])
    >>> worst_spread(tops, bottoms, room, np.array([3])).round(6).tolist()
    [[1.0, 2.0, 0.0]]
    """
    roots = np.sqrt(tops)
    bends = np.hstack([share(bottoms, roots), share(bottoms + room, roots)])
    order = bends.argsort(axis=1)
    bends = np.take_along_axis(bends, order, axis=1)
    slopes = np.take_along_axis(np.hstack([roots, -roots]), order, axis=1).cumsum(axis=1).clip(0)
    rises = slopes[:, :-1] * np.diff(bends)
    sums = np.pad(rises[:, :-1].cumsum(axis=1), [(0, 0), (1, 0)])
    piece = np.arange(len(amount)), (sums[:, 1:] <= amount[:, None]).sum(axis=1)
    left = np.minimum(amount - sums[piece], rises[piece])
    level = bends[piece] + share(left, slopes[piece])
    return np.clip(roots * level[:, None] - bottoms, 0, room)


def _with_more_right(counts: Contingency) -> Contingency:
    hits = _MORE_RIGHT * counts.in_gold
    return _with_more(counts, counts.tp + hits, hits)


def _with_more_wrong(counts: Contingency) -> Contingency:
    more, tp = _MORE_WRONG * counts.in_gold / counts.gold.clip(1), counts.tp
    if not counts.in_gold.all():
        hits = _MORE_WRONG * _lacking_by_chance(counts.gold)
        more, tp = more + 2 * hits, tp + hits
    return _with_more(counts, tp, more)


def _with_more(counts: Contingency, tp: FloatArray, more: FloatArray) -> Contingency:
    """With new true positives, and `more` uses of each label on both sides."""
    pooled = counts.pooled_predicted + more.sum(axis=1)
    given, gold = counts.given + more, counts.gold + more
    return replace(counts, tp=tp, given=given, gold=gold, pooled_predicted=pooled)


def _lacking_by_chance(gold: FloatArray) -> BoolArray:
    """Labels that the gold lacks, but no more than it has just once: about so many are lacking by
    chance (Good 1953)."""
    # A single item's weight in a resample makes this 1 on average, two items' a half, and so on.
    once = (2 * np.exp(-gold) * (gold > 0)).sum(axis=1, keepdims=True)
    return np.asarray((gold == 0) & ((gold == 0).cumsum(axis=1) <= once))
