"""Scoring one label per item."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from annotool.kinds.cells import label_name
from annotool.kinds.label_scoring import (
    AVERAGES,
    DECISIONS,
    DEFAULT_THRESHOLD,
    DIAGNOSTIC,
    F_BETA,
    FROM_SCORES,
    RETRIEVAL,
    LabelComparison,
    for_labels,
    with_system_labels,
)
from annotool.kinds.scoring import (
    NO_PREDICTION,
    Alignment,
    Breakdown,
    Confusion,
    Outputs,
    ScoreOptions,
    Scores,
    Scoring,
    ScoringInput,
)
from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray
from annotool.model.errors import InputError
from annotool.model.items import Item
from annotool.model.messages import Notice, listed
from annotool.stats.item_statistics import ItemStatistics, undefined_statistics
from annotool.stats.scoring.classes import class_statistics
from annotool.stats.scoring.curves import AREAS

_AFFIRMATIONS = (
    ({"1", "+1"}, {"0", "-1"}),
    ({"true", "t"}, {"false", "f"}),
    ({"yes", "y"}, {"no", "n"}),
    ({"positive", "pos", "p", "+"}, {"negative", "neg", "n", "-"}),
    ({"relevant"}, {"irrelevant"}),
    ({"spam"}, {"ham"}),
)
_NEGATIONS = [f"{word}{joint}" for word in ("not", "non", "no") for joint in ("", " ", "_", "-")]

_FROM_LABELS = ("accuracy", "error_rate", *RETRIEVAL, *DIAGNOSTIC, *AVERAGES, "mcc", "cohen_kappa")

_CORRELATIONS = ("mcc", "cohen_kappa")
_STRAYS_APART = "strays apart"


def positive_label(inputs: ScoringInput, labels: Sequence[str]) -> str | None:
    """The one asked for or, of two labels, the one that plainly means yes."""
    if inputs.options.positive is not None:
        asked = label_name(inputs.options.positive)
        fitting = [asked] if asked in labels else [n for n in labels if n.lower() == asked.lower()]
        if not fitting:
            raise InputError(
                "unknown_positive_label",
                "The positive label {label!r} is none of {labels}.",
                label=asked,
                labels=listed(labels),
            )
        return fitting[0]
    pair = set(inputs.task.label_names or inputs.gold.values) - inputs.options.strays
    pair = pair if len(pair) > 1 else set(labels)
    if len(pair) != 2:
        return None
    first, second = pair
    for yes, no in ((first, second), (second, first)):
        if _affirms(yes.lower(), no.lower()):
            return yes
    return None


def _affirms(yes: str, no: str) -> bool:
    if any(no == negation + yes for negation in _NEGATIONS):
        return True
    return any(yes in yeses and no in noes for yeses, noes in _AFFIRMATIONS)


def predictions(
    name: str, system: Outputs, gold: Outputs, options: ScoreOptions
) -> tuple[Outputs, Notice | None]:
    """With a score for every label, and the best label wherever the system gives only scores."""
    labels, scores = system.values, system.scores
    if scores is None:
        return system, None
    if scores.matrix.shape[1] == 1:
        return _from_one_score(name, system, scores, gold, options)
    system = replace(system, scores=for_labels(scores, labels))
    if system.scores is None or (system.value != MISSING).any():
        return system, None
    matrix = system.scores.matrix
    if options.threshold is not None and options.positive is not None and len(labels) == 2:
        positive = labels.index(options.positive)
        best = np.where(matrix[:, positive] >= options.threshold, positive, 1 - positive)
    else:
        given = np.isin(labels, scores.labels or ())
        best = np.where(given, matrix, -np.inf).argmax(axis=1)
    return replace(system, value=np.where(np.isnan(matrix).any(axis=1), MISSING, best)), None


def _from_one_score(
    name: str, system: Outputs, scores: Scores, gold: Outputs, options: ScoreOptions
) -> tuple[Outputs, Notice | None]:
    labels, score = system.values, scores.matrix[:, 0]
    labelled = bool((system.value != MISSING).any())
    about = scores.labels[0] if scores.labels else options.positive
    others = (
        {labels[code] for code in np.unique(gold.value[gold.value != MISSING])}
        if len(labels) > 2
        else set(labels)
    )
    if about is None or len(others - {about}) != 1:
        unused = Notice(
            "score_unused",
            "{name}: one score per item has to be about one of two labels. Name that label with "
            "{option.positive}, or give a column of scores for each label.",
            name=name,
        )
        if not labelled:
            raise InputError(unused)
        return replace(system, scores=None), unused
    yes, no = labels.index(about), labels.index((others - {about}).pop())
    notice = None
    if labelled and not scores.labels and _is_confidence(score, system.value == yes):
        score = np.where(system.value == yes, score, 1 - score)
        notice = Notice(
            "score_is_confidence",
            "{name}: the score was read as the probability of the label beside it.",
            name=name,
        )
    # Any other label gets 0, and NaN where the score is missing.
    matrix = np.multiply.outer(np.arange(len(labels)) == yes, score)
    np.subtract(1, score, out=matrix[no])
    system = replace(system, scores=Scores(labels, matrix.T))
    if labelled or (options.threshold is None and ((score < 0) | (score > 1)).any()):
        return system, notice
    threshold = DEFAULT_THRESHOLD if options.threshold is None else options.threshold
    value = np.where(np.isnan(score), MISSING, np.where(score >= threshold, yes, no))
    return replace(system, value=value), None


def _is_confidence(score: FloatArray, said_yes: BoolArray) -> bool:
    """The score is that of the likelier label, whichever that is, and so no threshold fits it."""
    known = ~np.isnan(score)
    if not ((score[known] >= DEFAULT_THRESHOLD) & (score[known] <= 1)).all():
        return False
    of_yes, of_no = score[known & said_yes], score[known & ~said_yes]
    return bool(len(of_no) and (not len(of_yes) or of_no.max() >= of_yes.min()))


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

    def family(self, measure: str) -> str:
        # With more than two labels, no one of them can stand for a stray in a correlation.
        if measure in _CORRELATIONS and self.strays.any() and np.count_nonzero(~self.strays) > 2:
            return _STRAYS_APART
        return super().family(measure)

    def compute(self, family: str) -> ItemStatistics:
        if family == _STRAYS_APART:
            return self._class_statistics(self.system.value)
        if self._only_ranks and family == DECISIONS:
            reason = "the scores are not probabilities, so labels need a threshold"
            return undefined_statistics([*_FROM_LABELS, *F_BETA], reason, len(self.gold))
        return super().compute(family)

    def breakdown(self, measures: Sequence[str], intervals: bool, seed: int) -> Breakdown | None:
        return None if self._only_ranks else super().breakdown(measures, intervals, seed)

    def decisions(self) -> ItemStatistics:
        """A stray label counts as a missing prediction, so that refusing to answer never pays."""
        labels = np.arange(len(self.strays))
        system = self.system.recoded(self.system.values, np.where(self.strays, MISSING, labels))
        return self._class_statistics(system.value)

    def _class_statistics(self, system: IntArray) -> ItemStatistics:
        labels = len(self.task.labels)
        return class_statistics(self.gold.value, system, labels, self._positive, self.options.beta)

    def commonest_in_words(self, value: str) -> str:
        return f"the commonest label, {value!r}"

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

    def alignment(self, row: int, item: Item) -> Alignment:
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
    label_scores = True
    max_vote_pairs = 400_000
    missing_rule = "Each counts as the wrong label that costs a measure most"

    def prepare(self, inputs: ScoringInput) -> ScoringInput:
        sides = [inputs.gold, *inputs.systems]
        scored = [side.scores.labels or () for side in sides if side.scores]
        given = {name for side in inputs.systems for name in side.values}
        known = {name for part in (inputs.gold.values, *scored) for name in part}
        # A lone score is about 1 against 0, even where the gold has only one of them.
        if () in scored and known | given <= {"0", "1"}:
            known = {"0", "1"}
        every = sorted({*inputs.task.label_names, *known, *given})
        if (positive := positive_label(inputs, every)) is not None:
            # The gold may lack the positive label or, of two, the other one.
            known |= set(every) if len(every) == 2 else {positive}
        inputs = with_system_labels(inputs, known, given)
        task = inputs.task
        labels, code = task.label_names, {name: n for n, name in enumerate(task.label_names)}

        def recoded(side: Outputs) -> Outputs:
            return side.recoded(labels, [code[label] for label in side.values])

        options = replace(inputs.options, positive=positive)
        gold = replace(recoded(inputs.gold), scores=for_labels(inputs.gold.scores, labels))
        systems, notices = [], list(inputs.notices)
        for name, system in zip(inputs.names, inputs.systems, strict=True):
            outputs, notice = predictions(name, recoded(system), gold, options)
            systems.append(outputs)
            notices += [notice] if notice else []
        return replace(inputs, options=options, gold=gold, systems=systems, notices=notices)
