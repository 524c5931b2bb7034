"""Scoring one label an item."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from annotool.kinds.category.predictions import positive_label, predictions
from annotool.kinds.scoring import MISSING, Breakdown, Confusion, Contest, Outputs, Scoring
from annotool.kinds.scoring.comparison import NO_PREDICTION
from annotool.kinds.scoring.details import Alignment
from annotool.kinds.scoring.label_comparison import LabelComparison
from annotool.kinds.scoring.labels import (
    AVERAGES,
    DIAGNOSTIC,
    F_BETA,
    FROM_SCORES,
    RETRIEVAL,
    for_labels,
    with_labels,
)
from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.stats.scoring.classes import class_tally
from annotool.stats.scoring.curves import AREAS
from annotool.stats.scoring.tally import Tally, undefined_tally

_FROM_LABELS = ("accuracy", "error_rate", *RETRIEVAL, *DIAGNOSTIC, *AVERAGES, "mcc", "cohen_kappa")


class CategoryComparison(LabelComparison):
    """On both sides, `values` are the task's labels."""

    @property
    def measures(self) -> Sequence[str]:
        return AREAS if self._only_ranks else (*_FROM_LABELS, *self.optional_measures)

    @property
    def headline(self) -> Sequence[str]:
        if self._only_ranks:
            return AREAS
        areas = ["roc_auc"] if self.system.scores else []
        if self._positive is None:
            return ["accuracy", "macro_f1", "macro_precision", "macro_recall", "mcc", *areas]
        return ["accuracy", "f1", "precision", "recall", "specificity", "mcc", *areas]

    def tally(self, measure: str) -> Tally:
        if self._only_ranks and measure not in FROM_SCORES:
            reason = "the scores are not probabilities, so labels need a --threshold"
            return undefined_tally([measure], reason, len(self.gold))
        return super().tally(measure)

    def breakdown(self, measures: Sequence[str], intervals: bool, seed: int) -> Breakdown | None:
        return None if self._only_ranks else super().breakdown(measures, intervals, seed)

    @cached_property
    def decisions(self) -> Tally:
        gold, system, labels = self.gold.value, self.system.value, len(self.task.labels)
        return class_tally(gold, system, labels, self._positive, self.options.beta)

    @cached_property
    def truth(self) -> BoolArray:
        return np.equal.outer(np.arange(len(self.task.labels)), self.gold.value).T

    @property
    def ranked_labels(self) -> IntArray:
        return super().ranked_labels if self._positive is None else np.array([self._positive])

    def caption(self, measures: Sequence[str]) -> str:
        if not set(measures) & {*RETRIEVAL, *DIAGNOSTIC, *AREAS}:
            return ""
        if self._positive is None:
            return "A measure of one label, such as precision, is the plain mean over labels."
        return f"The positive label is {self.options.positive!r}."

    def errors(self, label: int) -> IntArray:
        return np.flatnonzero((self.gold.value == label) != (self.system.value == label))

    def losses(self) -> FloatArray:
        return (self.gold.value != self.system.value).astype(float)

    def alignment(self, row: int, text: str | None) -> Alignment:
        return [(self.gold[row], self.system[row] or NO_PREDICTION)]

    @property
    def has_confusion(self) -> bool:
        return not self._only_ranks

    def confusion(self) -> Confusion:
        labels, missing = self.task.label_names, self.system.value == MISSING
        system = np.where(missing, len(labels), self.system.value)
        labels += (NO_PREDICTION,) if missing.any() else ()
        return Confusion(labels, np.arange(len(system)), self.gold.value, system)

    @property
    def _positive(self) -> int | None:
        positive = self.options.positive
        return None if positive is None else self.task.label_names.index(positive)

    @cached_property
    def _only_ranks(self) -> bool:
        """The system gives scores, and no threshold turns them into labels."""
        return self.system.scores is not None and bool((self.system.value == MISSING).all())


class CategoryScoring(Scoring):
    comparison = CategoryComparison
    offered = (*_FROM_LABELS, *F_BETA, *FROM_SCORES)
    settings = ("positive", "threshold", "beta")
    missing_rule = "Each counts as the wrong label that costs a measure most"

    def prepare(self, contest: Contest) -> Contest:
        sides = [contest.gold, *contest.systems]
        scored = [side.scores.labels or () for side in sides if side.scores]
        found = {name for part in (*(side.values for side in sides), *scored) for name in part}
        # A lone score is about 1 against 0, even where the gold has only one of them.
        if () in scored and found < {"0", "1"}:
            found = {"0", "1"}
        task = with_labels(contest.task, found)
        labels, code = task.label_names, {name: n for n, name in enumerate(task.label_names)}

        def recoded(side: Outputs) -> Outputs:
            return side.recoded(labels, [code[label] for label in side.values])

        options = replace(contest.options, positive=positive_label(contest, labels))
        gold = replace(recoded(contest.gold), scores=for_labels(contest.gold.scores, labels))
        systems, notices = [], list(contest.notices)
        for name, system in zip(contest.names, contest.systems, strict=True):
            outputs, notice = predictions(name, recoded(system), gold, options)
            systems.append(outputs)
            notices += [notice] if notice else []
        return replace(
            contest, task=task, options=options, gold=gold, systems=systems, notices=notices
        )
