"""Measures of labels: exactly one per item, or any number."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache, partial

import numpy as np

from annotool.model.arrays import MISSING, FloatArray, IntArray
from annotool.model.ragged import offsets_of, owners, ranges
from annotool.stats.fractions import ratio
from annotool.stats.grouping import pair_patterns
from annotool.stats.item_statistics import ItemStatistics
from annotool.stats.scoring.contingency import (
    F_MEASURES,
    Contingency,
    Measures,
    RowLabels,
    contingency_rows,
    contingency_statistics,
    possible_rows,
)

_MACRO_BY_DEFAULT = (*F_MEASURES, "sensitivity", "noise", "silence")

UNDEFINED = defaultdict(
    lambda: "no label occurs",
    precision="the system never gives the label",
    noise="the system never gives the label",
    recall="the gold never has the label",
    silence="the gold never has the label",
    sensitivity="the gold never has the label",
    specificity="every gold item has the label",
    mcc="the gold or the system has only one label, or predictions are missing",
    cohen_kappa="the gold and the system have one and the same label, or predictions are missing",
)


def class_statistics(
    gold: IntArray, system: IntArray, labels: int, positive: int | None = None, beta: float = 1.0
) -> ItemStatistics:
    """Accuracy = items right / items, the error rate is its complement, and the rest follow
    `label_measures` and `matthews`. A MISSING prediction is wrong.

    `precision`, `recall` and the like are the `positive` label's, or else macro averages.

    >>> class_statistics(np.array([0, 0, 1, 1]), np.array([0, 1, 1, -1]), 2).values()["accuracy"]
    0.5
    """
    gold_label, system_label, pattern = pair_patterns(gold, system)
    every, answered = np.arange(len(gold_label)), system_label != MISSING
    correct = system_label == gold_label
    rows = contingency_rows(
        RowLabels(every[correct], gold_label[correct]),
        RowLabels(every[answered], system_label[answered]),
        RowLabels(every, gold_label),
        (len(every), labels),
        unanswered=~answered,
        false_marks=~answered,
    )
    unseen = possible_rows(gold_label, system_label[answered], labels)
    measures = partial(_measures, positive, beta, _one_label)
    macro = _MACRO_BY_DEFAULT if positive is None else ()
    return contingency_statistics(rows, measures, UNDEFINED, unseen, pattern, macro)


def label_set_statistics(
    gold: IntArray, system: IntArray, sets: Sequence[Sequence[int]], labels: int, beta: float = 1.0
) -> ItemStatistics:
    """The same for several labels per item; `gold` and `system` index `sets`.

    Accuracy counts the items whose whole set is right. The Hamming loss is the share of wrong
    (item, label) decisions, and MCC is taken over those decisions.

    >>> statistics = label_set_statistics(np.array([0, 1]), np.array([1, 1]), [[0, 1], [1]], 2)
    >>> statistics.values()["accuracy"], statistics.values()["hamming_loss"]
    (0.5, 0.25)
    """
    gold_set, system_set, pattern = pair_patterns(gold, system)
    expected, predicted = _members(sets, gold_set), _members(sets, system_set)
    shared = np.isin(
        predicted.row * labels + predicted.label, expected.row * labels + expected.label
    )
    tp = RowLabels(predicted.row[shared], predicted.label[shared])
    used = np.union1d(expected.label, predicted.label)
    others = len(used) - np.bincount(expected.row, minlength=len(gold_set))
    shape, unanswered = (len(gold_set), labels), system_set == MISSING
    rows = contingency_rows(tp, predicted, expected, shape, unanswered, unanswered * others)
    measures = partial(_measures, None, beta, _several_labels)
    unseen = possible_rows(expected.label, predicted.label, labels)
    return contingency_statistics(rows, measures, UNDEFINED, unseen, pattern, _MACRO_BY_DEFAULT)


def label_measures(counts: Contingency, beta: float = 1.0) -> dict[str, FloatArray]:
    """Beside precision, recall and F: sensitivity = recall, and specificity = TN / (TN + FP),
    which is undefined where every gold item has the label.

    Source: Yerushalmy (1947), "Statistical problems in assessing methods of medical diagnosis".
    """
    measures = counts.by_label(beta)
    return {**measures, "sensitivity": measures["recall"], "specificity": _specificity(counts)}


def _specificity(counts: Contingency) -> FloatArray:
    return ratio(counts.tn, counts.items[:, None] - counts.gold)


def matthews(tp: FloatArray, predicted: FloatArray, gold: FloatArray) -> FloatArray:
    """MCC = (n Σ tp - Σ predicted × gold) / √((n² - Σ predicted²) (n² - Σ gold²)), over labels.

    It is undefined where either side has a single label.

    Source: Gorodkin (2004), "Comparing two K-category assignments by a K-category correlation
    coefficient".

    >>> round(float(matthews(np.array([30, 50]), np.array([40, 70]), np.array([50, 60]))), 4)
    0.4485
    """
    n = gold.sum(axis=-1)
    spreads = (n**2 - np.vecdot(predicted, predicted)) * (n**2 - np.vecdot(gold, gold))
    return ratio(n * tp.sum(axis=-1) - np.vecdot(predicted, gold), np.sqrt(spreads.clip(0)))


def _measures(
    positive: int | None,
    beta: float,
    particular: Callable[[Contingency], Measures],
    counts: Contingency,
) -> Measures:
    averages = counts.averages(beta)
    if positive is None:
        plain = {name: averages[f"macro_{name}"] for name in F_MEASURES}
        plain |= {"sensitivity": plain["recall"], "specificity": lambda: _mean_specificity(counts)}
    else:
        by_label = cache(partial(label_measures, counts, beta))

        def of_positive(name: str) -> FloatArray:
            return by_label()[name][:, positive]

        plain = {n: partial(of_positive, n) for n in (*F_MEASURES, "sensitivity", "specificity")}
    accuracy = ratio(counts.exact, counts.items)
    return {
        "accuracy": lambda: accuracy,
        "error_rate": lambda: 1 - accuracy,
        **plain,
        "noise": lambda: 1 - plain["precision"](),
        "silence": lambda: 1 - plain["recall"](),
        **averages,
        **particular(counts),
    }


def _mean_specificity(counts: Contingency) -> FloatArray:
    # A label that every gold item has can be no false alarm, and has no specificity.
    specificity = _specificity(counts)
    specific = counts.used & np.isfinite(specificity)
    return ratio(np.where(specific, specificity, 0).sum(axis=1), specific.sum(axis=1))


def _one_label(counts: Contingency) -> Measures:
    def if_known(values: FloatArray) -> FloatArray:
        # With more than two labels, no one wrong label stands for a missing prediction.
        if not counts.unanswered.any():
            return values
        return np.where((counts.unanswered == 0) | (counts.used.sum(axis=1) == 2), values, np.nan)

    def kappa() -> FloatArray:
        chance = ratio(np.vecdot(counts.predicted, counts.gold), counts.items)
        return ratio(counts.exact - chance, counts.items - chance)

    return {
        "mcc": lambda: if_known(matthews(counts.tp, counts.predicted, counts.gold)),
        "cohen_kappa": lambda: if_known(kappa()),
    }


def _several_labels(counts: Contingency) -> Measures:
    decisions = counts.items * counts.used.sum(axis=1)
    tp, gold = counts.tp.sum(axis=1), counts.gold.sum(axis=1)
    # A stray label is a false alarm, but an item cannot have more of those than labels it lacks.
    predicted = np.minimum(counts.pooled_predicted, decisions - gold + tp)
    wrong = predicted + gold - 2 * tp
    yes_and_no = (tp, decisions - wrong - tp), (predicted, decisions - predicted)
    return {
        "hamming_loss": lambda: ratio(wrong, decisions),
        "mcc": lambda: matthews(*map(np.column_stack, (*yes_and_no, (gold, decisions - gold)))),
    }


def _members(sets: Sequence[Sequence[int]], chosen: IntArray) -> RowLabels:
    # A MISSING prediction finds the empty one at the end.
    sizes = np.array([*map(len, sets), 0])
    labels = np.array([label for members in sets for label in members], dtype=np.int64)
    starts = offsets_of(sizes)[:-1]
    row = owners(offsets_of(sizes[chosen]))
    return RowLabels(row, labels[ranges(starts[chosen], sizes[chosen])])
