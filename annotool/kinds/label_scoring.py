"""What the kinds that score labels share: one coding of them, and measures for each."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from annotool.kinds.measures import Needs, needs
from annotool.kinds.scoring import (
    Baseline,
    Breakdown,
    Columns,
    Comparison,
    Curves,
    Scores,
    ScoringInput,
)
from annotool.model.arrays import BoolArray, FloatArray, IntArray, none_for_nan, whole_numbers
from annotool.model.estimate import Estimate
from annotool.model.task import Label, Task
from annotool.stats.item_statistics import ItemStatistics, undefined_statistics
from annotool.stats.scoring.classes import label_measures
from annotool.stats.scoring.contingency import Contingency, statistics_by_label
from annotool.stats.scoring.curves import AREAS, area_statistics, curve, separable
from annotool.stats.scoring.probabilities import (
    Reliability,
    calibration_statistics,
    cross_entropy_statistics,
    jensen_shannon_statistics,
    probability_fault,
    reliability,
)

RETRIEVAL = ("precision", "recall", "f1")
AVERAGES = tuple(f"{how}_{name}" for how in ("macro", "micro", "weighted") for name in RETRIEVAL)
F_BETA = ("f_beta", "macro_f_beta", "micro_f_beta", "weighted_f_beta")
DIAGNOSTIC = ("noise", "silence", "sensitivity", "specificity")
ENTROPIES = ("cross_entropy", "perplexity")
FROM_VOTES = (
    *("vote_cross_entropy", "vote_perplexity"),
    *("vote_jensen_shannon", "vote_calibration_error"),
)
FROM_SCORES = (*AREAS, *ENTROPIES, *FROM_VOTES)

# The family of the measures that follow from the labels given, with no need of scores.
DECISIONS = "decisions"

DEFAULT_THRESHOLD = 0.5


def with_labels(task: Task, found: Iterable[str]) -> Task:
    """The task's labels, and then those only found in the data, numbers in numeric order."""
    new = sorted(set(found) - set(task.label_names), key=_numbers_by_size)
    return replace(task, labels=(*task.labels, *map(Label, new)))


def _numbers_by_size(label: str) -> tuple[int, str]:
    return len(label) if label.isdigit() else 0, label


def with_system_labels(
    inputs: ScoringInput, known: Iterable[str], given: Iterable[str]
) -> ScoringInput:
    """The task gains the labels that are `known` from the data, and those that systems give.

    A label that is merely given is a stray: a wrong answer, and no class to average over.
    """
    known, given = {*known, *inputs.task.label_names}, set(given)
    options = replace(inputs.options, strays=inputs.options.strays | (given - known))
    return replace(inputs, task=with_labels(inputs.task, known | given), options=options)


def for_labels(scores: Scores | None, labels: Sequence[str]) -> Scores | None:
    """A column for each of the labels. One that the scores leave out gets 0."""
    if scores is None or scores.labels is None:
        return scores
    absent = np.where(np.isnan(scores.matrix).all(axis=1), np.nan, 0.0)
    columns = dict(zip(scores.labels, scores.matrix.T, strict=True))
    return Scores(labels, np.column_stack([columns.get(label, absent) for label in labels]))


def totals_of(statistics: ItemStatistics) -> Contingency:
    return Contingency.of(statistics.totals[np.newaxis])


def estimates_by_label(
    statistics: ItemStatistics, used: IntArray, beta: float, intervals: bool, seed: int
) -> dict[str, Sequence[Estimate]]:
    """Precision, recall and F of the labels in use."""
    names = (*RETRIEVAL, "f_beta") if beta != 1 else RETRIEVAL
    by_label, known = [], {}
    for own in statistics_by_label(statistics, used, beta):
        # Of thousands of labels, most are rare and have the same few counts as others.
        counts = np.column_stack([own.rows, own.items_per_row]).tobytes()
        if counts not in known:
            known[counts] = own.estimates(intervals=intervals, seed=seed)
        by_label.append(known[counts])
    return {name: [estimates[name] for estimates in by_label] for name in names}


class LabelComparison(Comparison):
    """Items that have or lack each label, and perhaps a score for each."""

    unit = "label"

    @abstractmethod
    def decisions(self) -> ItemStatistics:
        """The measures of the labels given."""

    @property
    @abstractmethod
    def truth(self) -> BoolArray:
        """Whether each item has each label in the gold."""

    @abstractmethod
    def errors(self, label: int) -> IntArray:
        """The rows on which the system is wrong about the label."""

    @property
    def ranked_labels(self) -> IntArray:
        """The labels that curves and their areas are about."""
        return np.arange(len(self.task.labels))

    def distributions(self, by_label: FloatArray) -> FloatArray:
        """Probabilities of each label, as `cross_entropy_statistics` takes them."""
        return by_label

    @property
    def optional_measures(self) -> Sequence[str]:
        """Those that depend on an option, or on what the two sides hold."""
        names = list(F_BETA) if self.options.beta != 1 else []
        if self.system.scores is not None:
            names += [n for n in FROM_SCORES if self.gold.scores or not needs(n, Needs.VOTES)]
        return names

    def family(self, measure: str) -> str:
        if not needs(measure, Needs.SCORES):
            return DECISIONS
        return measure.replace("perplexity", "cross_entropy")

    def compute(self, family: str) -> ItemStatistics:
        if family in AREAS:
            return self._area(family)
        if family == DECISIONS:
            return self.decisions()
        return self._against_votes(family) if needs(family, Needs.VOTES) else self._entropy()

    def settings(self, measures: Sequence[str]) -> Mapping[str, object]:
        options = self.options
        beta = options.beta if options.beta != 1 else None
        return {"positive": options.positive, "threshold": options.threshold, "beta": beta}

    def breakdown(self, measures: Sequence[str], intervals: bool, seed: int) -> Breakdown | None:
        decisions = self.statistics("f1")
        # The counts are of items, and the measures are weighted.
        counts, weighted = totals_of(self.by_row("f1")), totals_of(decisions)
        used = np.flatnonzero(counts.used[0])
        tp, predicted, gold, tn = (
            part[0, used] for part in (counts.tp, counts.predicted, counts.gold, counts.tn)
        )
        plain = {name: values[0, used] for name, values in label_measures(weighted).items()}
        columns: Columns = {
            "support": whole_numbers(gold),
            **estimates_by_label(decisions, used, self.options.beta, intervals, seed),
            "specificity": none_for_nan(plain["specificity"]),
            "noise": none_for_nan(1 - plain["precision"]),
            "silence": none_for_nan(1 - plain["recall"]),
            "sensitivity": none_for_nan(plain["sensitivity"]),
            "tp": whole_numbers(tp),
            "fp": whole_numbers(predicted - tp),
            "fn": whole_numbers(gold - tp),
            "tn": whole_numbers(tn),
        }
        if self.system.scores is not None:
            columns |= self._areas_by_label(used, self.system.scores.matrix)
        names = [self.task.label_names[label] for label in used]
        return Breakdown("label", "labels", names, columns, partial(self._errors_at, used))

    def _errors_at(self, labels: IntArray, position: int) -> IntArray:
        return self.errors(int(labels[position]))

    def curves(self) -> Sequence[Curves]:
        if (scores := self.system.scores) is None:
            return ()
        labels = self.ranked_labels[separable(self.truth)[self.ranked_labels]]
        return [
            Curves(
                self.task.label_names[n],
                *curve(self.truth[:, n], scores.matrix[:, n], self.weights),
            )
            for n in labels
        ]

    def reliability(self) -> Reliability | None:
        if self.gold.scores is None or self.system.scores is None:
            return None
        votes, said = (self.distributions(s.matrix) for s in (self.gold.scores, self.system.scores))
        return None if probability_fault(said) else reliability(votes, said, self.weights)

    def baseline(self) -> Baseline:
        commonest = int(np.bincount(self.gold.value, self.weights).argmax())
        return self.always(commonest, self.commonest_in_words(self.gold.values[commonest]))

    @abstractmethod
    def commonest_in_words(self, value: Any) -> str: ...

    def _areas_by_label(self, used: IntArray, scores: FloatArray) -> Columns:
        def area(name: str, label: int) -> float:
            statistics = area_statistics(
                name, self.truth[:, [label]], scores[:, [label]], self.design
            )
            return statistics.under(self.design).values()[name]

        return {name: none_for_nan(np.array([area(name, n) for n in used])) for name in AREAS}

    def _area(self, name: str) -> ItemStatistics:
        if (scores := self.system.scores) is None:
            return undefined_statistics([name], "the system gives no scores", len(self.gold))
        labels = self.ranked_labels
        return area_statistics(name, self.truth[:, labels], scores.matrix[:, labels], self.design)

    def _entropy(self) -> ItemStatistics:
        if (scores := self.system.scores) is None:
            return undefined_statistics(
                ENTROPIES, "the system gives no probabilities", len(self.gold)
            )
        gold = self.distributions(self.truth.astype(float))
        return cross_entropy_statistics(gold, self.distributions(scores.matrix))

    def _against_votes(self, family: str) -> ItemStatistics:
        if self.gold.scores is None or self.system.scores is None:
            reason = "it needs the annotators' votes and the system's probabilities"
            return undefined_statistics(FROM_VOTES, reason, len(self.gold))
        votes, said = (self.distributions(s.matrix) for s in (self.gold.scores, self.system.scores))
        if np.isnan(said).any():
            reason = "it needs probabilities for all items with votes, the gray ones included"
            return undefined_statistics(FROM_VOTES, reason, len(self.gold))
        if family == "vote_jensen_shannon":
            return jensen_shannon_statistics(votes, said, family)
        if family == "vote_calibration_error":
            return calibration_statistics(votes, said, family, self.design)
        return cross_entropy_statistics(votes, said, "vote_")
