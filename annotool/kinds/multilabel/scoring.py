"""Scoring any number of labels per item."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain

import numpy as np

from annotool.kinds.label_scoring import (
    AVERAGES,
    DEFAULT_THRESHOLD,
    DIAGNOSTIC,
    F_BETA,
    FROM_SCORES,
    RETRIEVAL,
    LabelComparison,
    for_labels,
    with_system_labels,
)
from annotool.kinds.scoring import NO_PREDICTION, Alignment, Outputs, Scoring, ScoringInput
from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray
from annotool.model.errors import InputError
from annotool.model.items import Item
from annotool.model.messages import listed
from annotool.stats.item_statistics import ItemStatistics
from annotool.stats.scoring.classes import label_set_statistics
from annotool.stats.scoring.contingency import without_strays

_FROM_LABELS = ("accuracy", "error_rate", "hamming_loss", *RETRIEVAL, *DIAGNOSTIC, *AVERAGES, "mcc")
_NONE = "(none)"


class MultilabelComparison(LabelComparison):
    @property
    def measures(self) -> Sequence[str]:
        return (*_FROM_LABELS, *self.optional_measures)

    @property
    def headline(self) -> Sequence[str]:
        areas = ["pr_auc"] if self.system.scores else []
        return ["micro_f1", "macro_f1", "micro_precision", "micro_recall", "accuracy", *areas]

    def decisions(self) -> ItemStatistics:
        gold, system = self.gold, self.system
        # The system's sets follow the gold's in one list.
        codes = np.where(system.value < 0, system.value, system.value + len(gold.values))
        sets = [[self._code[n] for n in labels] for labels in (*gold.values, *system.values)]
        found = label_set_statistics(gold.value, codes, sets, len(self._code), self.options.beta)
        return without_strays(found, self.strays)

    def commonest_in_words(self, value: Sequence[str]) -> str:
        return f"the commonest set of labels, {listed(value) or 'none'}"

    @cached_property
    def truth(self) -> BoolArray:
        members = np.zeros((len(self.gold.values), len(self._code)), dtype=bool)
        for row, labels in enumerate(self.gold.values):
            members[row, [self._code[label] for label in labels]] = True
        return members[self.gold.value]

    def distributions(self, by_label: FloatArray) -> FloatArray:
        return np.stack([by_label, 1 - by_label], axis=-1)

    def caption(self, measures: Sequence[str]) -> str:
        if "accuracy" not in measures:
            return ""
        return "Accuracy counts the items whose labels are all right."

    def errors(self, label: int) -> IntArray:
        name = self.task.label_names[label]
        gold, system = (
            np.array([*(name in labels for labels in side.values), False])[side.value]
            for side in (self.gold, self.system)
        )
        return np.flatnonzero((gold != system) | (self.system.value == MISSING))

    def losses(self) -> FloatArray:
        return np.array(
            [
                len(self._code)
                if predicted is None
                else len(set(expected).symmetric_difference(predicted))
                for expected, predicted in zip(self.gold.cells(), self.system.cells(), strict=True)
            ],
            dtype=float,
        )

    def alignment(self, row: int, item: Item) -> Alignment:
        expected, predicted = self.gold[row], self.system[row]
        if predicted is None:
            return [(", ".join(expected) or _NONE, NO_PREDICTION)]
        labels = sorted({*expected, *predicted}, key=self._code.__getitem__)
        pairs = [
            (name if name in expected else "", name if name in predicted else "") for name in labels
        ]
        return pairs or [(_NONE, _NONE)]

    @cached_property
    def _code(self) -> dict[str, int]:
        return {name: n for n, name in enumerate(self.task.label_names)}


class MultilabelScoring(Scoring):
    comparison = MultilabelComparison
    offered = (*_FROM_LABELS, *F_BETA, *FROM_SCORES)
    settings = ("threshold", "beta")
    blank = ()
    label_scores = True
    missing_rule = "Each counts as wrong for every label"

    def merge_scores(self, scores: FloatArray) -> FloatArray:
        return scores.max(axis=1)

    def prepare(self, inputs: ScoringInput) -> ScoringInput:
        threshold = inputs.options.threshold
        threshold = DEFAULT_THRESHOLD if threshold is None else threshold
        sides = [_labelled(side, threshold) for side in (inputs.gold, *inputs.systems)]
        scored = (side.scores.labels or () for side in sides if side.scores)
        given = chain.from_iterable(value for side in sides[1:] for value in side.values)
        inputs = with_system_labels(inputs, chain(*scored, *sides[0].values), given)
        task = inputs.task
        gold, *systems = (replace(s, scores=for_labels(s.scores, task.label_names)) for s in sides)
        options = replace(inputs.options, positive=None)
        return replace(inputs, options=options, gold=gold, systems=systems)


def _labelled(side: Outputs, threshold: float) -> Outputs:
    """Where there are only scores, the labels are those that reach the threshold."""
    scores = side.scores
    if scores is None or len(side.values):
        return side if scores is None or scores.labels else replace(side, scores=None)
    if scores.labels is None:
        raise InputError(
            "scores_without_labels",
            "With several labels per item, scores need a column for each label.",
        )
    sets = Outputs.of_marks(scores.matrix >= threshold, scores.labels)
    incomplete = np.isnan(scores.matrix).any(axis=1)
    return Outputs(sets.values, np.where(incomplete, MISSING, sets.value), scores)
