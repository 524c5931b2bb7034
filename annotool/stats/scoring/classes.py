"""Measures of labels: exactly one per item, or any number."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from annotool.model.arrays import MISSING, FloatArray, IntArray
from annotool.model.ragged import offsets_of, owners, ranges
from annotool.stats.fractions import ratio
from annotool.stats.grouping import pair_patterns
from annotool.stats.item_statistics import ItemStatistics
from annotool.stats.scoring.contingency import (
    Contingency,
    RowLabels,
    allowing_for_rare_labels,
    contingency_rows,
    possible_rows,
)

Finishing = Callable[[Contingency], dict[str, FloatArray]]

_MACRO_BY_DEFAULT = ("precision", "recall", "f1", "f_beta", "sensitivity", "noise", "silence")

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
    statistics = ItemStatistics(
        rows, partial(_finish, positive, beta, _one_label), UNDEFINED, pattern, unseen
    )
    return allowing_for_rare_labels(statistics, _MACRO_BY_DEFAULT if positive is None else ())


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
    finish = partial(_finish, None, beta, _several_labels)
    unseen = possible_rows(expected.label, predicted.label, labels)
    return allowing_for_rare_labels(
        ItemStatistics(rows, finish, UNDEFINED, pattern, unseen), _MACRO_BY_DEFAULT
    )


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
    spreads = (n**2 - (predicted**2).sum(axis=-1)) * (n**2 - (gold**2).sum(axis=-1))
    return ratio(n * tp.sum(axis=-1) - (predicted * gold).sum(axis=-1), np.sqrt(spreads.clip(0)))


def _finish(
    positive: int | None, beta: float, particular: Finishing, totals: FloatArray
) -> dict[str, FloatArray]:
    counts = Contingency.of(totals)
    averages = counts.averages(beta)
    if positive is None:
        plain = {
            name: averages[f"macro_{name}"] for name in ("precision", "recall", "f1", "f_beta")
        }
        # A label that every gold item has can be no false alarm, and has no specificity.
        specificity = _specificity(counts)
        specific = counts.used & np.isfinite(specificity)
        total = np.where(specific, specificity, 0).sum(axis=1)
        plain |= {"sensitivity": plain["recall"], "specificity": ratio(total, specific.sum(axis=1))}
    else:
        plain = {name: values[:, positive] for name, values in label_measures(counts, beta).items()}
    accuracy = ratio(counts.exact, counts.items)
    return {
        "accuracy": accuracy,
        "error_rate": 1 - accuracy,
        **plain,
        "noise": 1 - plain["precision"],
        "silence": 1 - plain["recall"],
        **averages,
        **particular(counts),
    }


def _one_label(counts: Contingency) -> dict[str, FloatArray]:
    # With more than two labels, no one wrong label stands for a missing prediction.
    known = (counts.unanswered == 0) | (counts.used.sum(axis=1) == 2)
    chance = ratio((counts.predicted * counts.gold).sum(axis=1), counts.items)
    corrected = {
        "mcc": matthews(counts.tp, counts.predicted, counts.gold),
        "cohen_kappa": ratio(counts.exact - chance, counts.items - chance),
    }
    return {name: np.where(known, values, np.nan) for name, values in corrected.items()}


def _several_labels(counts: Contingency) -> dict[str, FloatArray]:
    decisions = counts.items * counts.used.sum(axis=1)
    tp, gold = counts.tp.sum(axis=1), counts.gold.sum(axis=1)
    # A stray label is a false alarm, but an item cannot have more of those than labels it lacks.
    predicted = np.minimum(counts.pooled_predicted, decisions - gold + tp)
    wrong = predicted + gold - 2 * tp
    yes_and_no = (tp, decisions - wrong - tp), (predicted, decisions - predicted)
    return {
        "hamming_loss": ratio(wrong, decisions),
        "mcc": matthews(*map(np.column_stack, (*yes_and_no, (gold, decisions - gold)))),
    }


def _members(sets: Sequence[Sequence[int]], chosen: IntArray) -> RowLabels:
    # A MISSING prediction finds the empty one at the end.
    sizes = np.array([*map(len, sets), 0])
    labels = np.array([label for members in sets for label in members], dtype=np.int64)
    starts = offsets_of(sizes)[:-1]
    row = owners(offsets_of(sizes[chosen]))
    return RowLabels(row, labels[ranges(starts[chosen], sizes[chosen])])
