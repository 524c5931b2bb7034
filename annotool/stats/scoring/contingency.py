"""For each label, how much was right, found and wanted: the counts behind precision and recall."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.stats.fractions import ratio, share
from annotool.stats.grouping import sums_by
from annotool.stats.resampling import Statistics
from annotool.stats.scoring.tally import Tally, summed_table

# After four columns for each label come these.
_ITEMS, _EXACT, _UNANSWERED, _POOLED_FOUND = range(-4, 0)
_NEVER = {"precision": "the system never gives it", "recall": "the gold never has it"}

# Of right, found and wanted.
RIGHT_AND_WRONG = np.array([[1, 1, 1], [0, 1, 1]])

_HALVINGS = 50
_WIDEST_LOG = 40.0

Averages = dict[str, FloatArray]

_MORE_RIGHT = 0.5
_MORE_WRONG = 0.1


class Marks(NamedTuple):
    """Labels put on rows. A row may have any number of them."""

    row: IntArray
    label: IntArray


def contingency_rows(
    right: Marks,
    found: Marks,
    wanted: Marks,
    shape: tuple[int, int],
    unanswered: BoolArray | None = None,
    false_marks: IntArray | BoolArray | int = 0,
) -> Statistics:
    """Statistics for `shape[0]` rows and `shape[1]` labels, which `Contingency.of` reads.

    An unanswered row is a miss for its own labels, and has `false_marks` false alarms. They could
    be for any of the other labels, and each measure takes them where they cost it most.
    """
    rows, labels = shape
    every, width = np.arange(rows), 4 * labels + 4
    unanswered = np.zeros(rows, dtype=bool) if unanswered is None else unanswered
    hits, marked, needed = (np.bincount(m.row, minlength=rows) for m in (right, found, wanted))
    return summed_table(
        [
            (right.row, right.label, 1),
            (found.row, labels + found.label, 1),
            (wanted.row, 2 * labels + wanted.label, 1),
            (wanted.row, 3 * labels + wanted.label, unanswered[wanted.row]),
            (every, width + _ITEMS, 1),
            (every, width + _EXACT, (hits == marked) & (hits == needed) & ~unanswered),
            (every, width + _UNANSWERED, unanswered),
            (every, width + _POOLED_FOUND, marked + false_marks),
        ],
        (rows, width),
    )


def possible_rows(gold: IntArray, system: IntArray, labels: int) -> Statistics | None:
    """A right and a wrong answer for each of the gold's labels, or else for each of the system's.

    A label that only the system gives is left out, or it would have a recall in every resample.
    """
    used = np.flatnonzero(np.bincount(gold if len(gold) else system))
    if not len(used):
        return None
    every = np.arange(2 * len(used))
    right = Marks(every[: len(used)], used)
    found = Marks(every, np.append(used, np.roll(used, 1)))
    return contingency_rows(right, found, Marks(every, np.tile(used, 2)), (len(every), labels))


def with_more(totals: FloatArray, right: FloatArray, wrong: FloatArray) -> FloatArray:
    """For each label, so many more hits, and so many more of both misses and false alarms."""
    hits, given, wanted, skipped = np.split(totals[:, :_ITEMS], 4, axis=1)
    more, rest = right + wrong, totals[:, _ITEMS:].copy()
    rest[:, _POOLED_FOUND] += more.sum(axis=1)
    return np.hstack([hits + right, given + more, wanted + more, skipped, rest])


def label_tallies(tally: Tally, labels: IntArray, beta: float = 1.0) -> Iterator[Tally]:
    """Precision, recall and F of each label apart, so that a rare one gets a wide interval."""
    width = tally.rows.shape[1] // 4 - 1
    table = tally.rows if isinstance(tally.rows, np.ndarray) else tally.rows.tocsc()
    weights = tally.items_a_row

    def column(number: int) -> FloatArray:
        if isinstance(table, np.ndarray):
            return table[:, number]
        filled = slice(*table.indptr[number : number + 2])
        return sums_by(table.indices[filled], table.data[filled], table.shape[0])

    def finish(totals: FloatArray) -> dict[str, FloatArray]:
        return retrieval(totals[:, 0], totals[:, 1], totals[:, 2], beta)

    unanswered = column(tally.rows.shape[1] + _UNANSWERED)
    for label in labels.tolist():
        found = column(width + label) + unanswered - column(3 * width + label)
        wanted = column(2 * width + label)
        rows = np.flatnonzero(found + wanted)
        counts = np.column_stack([column(label)[rows], found[rows], wanted[rows]])
        pattern = None if weights is None else np.repeat(np.arange(len(rows)), weights[rows])
        yield Tally(counts, finish, _NEVER, pattern, RIGHT_AND_WRONG)


@dataclass(frozen=True)
class Contingency:
    """Summed counts with a row for each resample. The first five have a column for each label."""

    right: FloatArray
    # With all the `doubtful` ones: the unanswered rows that could be false alarms for the label.
    found: FloatArray
    doubtful: FloatArray
    wanted: FloatArray
    # The label occurs in the gold or in the system's output.
    used: BoolArray
    items: FloatArray
    exact: FloatArray
    unanswered: FloatArray
    pooled_found: FloatArray

    @classmethod
    def of(cls, totals: FloatArray) -> Contingency:
        right, given, wanted, skipped = np.split(totals[:, :_ITEMS], 4, axis=1)
        items, exact, unanswered, pooled_found = totals[:, _ITEMS:].T
        used = (given > 0) | (wanted > 0)
        doubtful = (unanswered[:, None] - skipped) * used
        found = given + doubtful
        return cls(right, found, doubtful, wanted, used, items, exact, unanswered, pooled_found)

    @property
    def rejected(self) -> FloatArray:
        """True negatives."""
        return self.items[:, None] - self.found - self.wanted + self.right

    def by_label(self, beta: float = 1.0) -> dict[str, FloatArray]:
        return retrieval(self.right, self.found, self.wanted, beta)

    def pooled(self, beta: float = 1.0) -> dict[str, FloatArray]:
        """The micro averages: the measures of the counts summed over labels."""
        return retrieval(self.right.sum(axis=1), self.pooled_found, self.wanted.sum(axis=1), beta)

    def averages(self, beta: float = 1.0) -> dict[str, FloatArray]:
        """`macro_f1`, `micro_f1`, `weighted_f1` and their like.

        Macro is the plain mean over the labels in use, and weighted goes by how often the gold
        has each. In both, a label's undefined value counts as 0.
        """
        averages = {f"micro_{name}": values for name, values in self.pooled(beta).items()}
        for how, weights in {"macro": self.used * 1.0, "weighted": self.wanted}.items():
            f = {own: self._mean_f(weights, own) for own in {0, 1, beta}}
            averages |= {
                f"{how}_precision": f[0],
                f"{how}_recall": _mean(self.right, self.wanted, weights),
                f"{how}_f1": f[1],
                f"{how}_f_beta": f[beta],
            }
        return averages

    def _mean_f(self, weights: FloatArray, beta: float) -> FloatArray:
        """At β = 0, F is precision."""
        tops, bottoms = (1 + beta**2) * self.right, beta**2 * self.wanted + self.found
        spared = self.found.sum(axis=1) - self.pooled_found
        if self.unanswered.any() and (spared > 0).any():
            bottoms = bottoms - self.doubtful
            alarms = self.doubtful.sum(axis=1) - spared
            bottoms += worst_spread(tops * weights, bottoms, self.doubtful, alarms)
        return _mean(tops, bottoms, weights)


def _mean(tops: FloatArray, bottoms: FloatArray, weights: FloatArray) -> FloatArray:
    return ratio((share(tops, bottoms) * weights).sum(axis=1), weights.sum(axis=1))


def retrieval(
    right: FloatArray, found: FloatArray, wanted: FloatArray, beta: float = 1.0
) -> dict[str, FloatArray]:
    """Precision = right / found, recall = right / wanted, and their weighted harmonic mean
    F = (1 + β²) right / (β² wanted + found).

    Precision is undefined where nothing was found, recall where nothing was wanted, and F where
    both hold.

    Source: van Rijsbergen (1979), "Information Retrieval", chapter 7.

    >>> measures = retrieval(np.array(30), np.array(40), np.array(50))
    >>> float(measures["precision"]), float(measures["recall"])
    (0.75, 0.6)
    """
    return {
        "precision": ratio(right, found),
        "recall": ratio(right, wanted),
        "f1": ratio(2 * right, wanted + found),
        "f_beta": ratio((1 + beta**2) * right, beta**2 * wanted + found),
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


def allowing_for_rare_labels(tally: Tally, also: Collection[str] = ()) -> Tally:
    """Widen the intervals of the macro averages, and of the measures that `also` are such.

    Rare labels drag an average down, and their resamples hardly vary. So an interval reaches over
    two more averages, with a little more right and a little more wrong for each label. Both fade
    as the labels get common. scripts/macro_coverage.py counts how often the truth is inside.
    """
    finish = tally.finish

    def averages(shifted: Callable[[FloatArray], FloatArray], totals: FloatArray) -> Averages:
        found = finish(shifted(totals))
        return {name: found[name] for name in found if name.startswith("macro_") or name in also}

    return replace(tally, alternatives=[partial(averages, way) for way in (_hopeful, _doubtful)])


def _hopeful(totals: FloatArray) -> FloatArray:
    right = _MORE_RIGHT * _may_be_right(Contingency.of(totals))
    return with_more(totals, right, np.zeros_like(right))


def _doubtful(totals: FloatArray) -> FloatArray:
    wanted = Contingency.of(totals).wanted
    wrong = _MORE_WRONG * (wanted > 0) / wanted.clip(1)
    return with_more(totals, np.zeros_like(wrong), wrong)


def _may_be_right(counts: Contingency) -> BoolArray:
    """The gold's labels, and as many of those that only the system gives as the gold may lack by
    chance. That is about as many as it has just once (Good 1953)."""
    in_gold = counts.wanted > 0
    # A single item's weight in a resample makes this 1 on average, two items' a half, and so on.
    once = (2 * np.exp(-counts.wanted) * in_gold).sum(axis=1, keepdims=True)
    strays = counts.used & ~in_gold
    return in_gold | (strays & (strays.cumsum(axis=1) <= once))
