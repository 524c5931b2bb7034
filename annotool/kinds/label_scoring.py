"""What the kinds that score labels share: one coding of them, and measures for each."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from annotool.kinds.scoring import Breakdown, Columns, Comparison, Curves, Scores
from annotool.model.arrays import BoolArray, FloatArray, IntArray, none_for_nan, whole_numbers
from annotool.model.estimate import Estimate
from annotool.model.task import Label, Task
from annotool.stats.scoring.classes import label_measures
from annotool.stats.scoring.contingency import Contingency, label_tallies
from annotool.stats.scoring.curves import AREAS, area_tally, curve, separable
from annotool.stats.scoring.probabilities import cross_entropy_tally
from annotool.stats.scoring.tally import Tally, undefined_tally

RETRIEVAL = ("precision", "recall", "f1")
AVERAGES = tuple(f"{how}_{name}" for how in ("macro", "micro", "weighted") for name in RETRIEVAL)
F_BETA = ("f_beta", "macro_f_beta", "micro_f_beta", "weighted_f_beta")
DIAGNOSTIC = ("noise", "silence", "sensitivity", "specificity")
ENTROPIES = ("cross_entropy", "perplexity")
VOTE_ENTROPIES = tuple(f"vote_{name}" for name in ENTROPIES)
FROM_SCORES = (*AREAS, *ENTROPIES, *VOTE_ENTROPIES)

DEFAULT_THRESHOLD = 0.5


def with_labels(task: Task, found: Iterable[str]) -> Task:
    """The task's labels, and then those only found in the data, numbers in numeric order."""
    new = sorted(set(found) - set(task.label_names), key=lambda n: (len(n) * n.isdigit(), n))
    return replace(task, labels=(*task.labels, *map(Label, new)))


def for_labels(scores: Scores | None, labels: Sequence[str]) -> Scores | None:
    """A column for each of the labels. One that the scores leave out gets 0."""
    if scores is None or scores.labels is None:
        return scores
    absent = np.where(np.isnan(scores.matrix).all(axis=1), np.nan, 0.0)
    columns = dict(zip(scores.labels, scores.matrix.T, strict=True))
    return Scores(labels, np.column_stack([columns.get(label, absent) for label in labels]))


def totals_of(tally: Tally) -> Contingency:
    return Contingency.of(tally.bootstrap().totals[np.newaxis])


def estimates_by_label(
    tally: Tally, used: IntArray, beta: float, intervals: bool, seed: int
) -> dict[str, Sequence[Estimate]]:
    """Precision, recall and F of the labels in use."""
    names = (*RETRIEVAL, "f_beta") if beta != 1 else RETRIEVAL
    found = [
        own.estimates(intervals=intervals, seed=seed) for own in label_tallies(tally, used, beta)
    ]
    return {name: [estimates[name] for estimates in found] for name in names}


class LabelComparison(Comparison):
    """Items that have or lack each label, and perhaps a score for each."""

    unit = "label"

    @property
    @abstractmethod
    def decisions(self) -> Tally:
        """The measures of the labels given."""

    @property
    @abstractmethod
    def truth(self) -> BoolArray:
        """Whether each item has each label in the gold."""

    @abstractmethod
    def errors(self, label: int) -> IntArray: ...

    @property
    def ranked_labels(self) -> IntArray:
        """The labels that curves and their areas are about."""
        return np.arange(len(self.task.labels))

    def distributions(self, by_label: FloatArray) -> FloatArray:
        """Probabilities of each label, as `cross_entropy_tally` takes them."""
        return by_label

    @property
    def optional_measures(self) -> Sequence[str]:
        names = list(F_BETA) if self.options.beta != 1 else []
        if self.system.scores is not None:
            names += [*AREAS, *ENTROPIES, *(VOTE_ENTROPIES if self.gold.scores else ())]
        return names

    def tally(self, measure: str) -> Tally:
        if measure in AREAS:
            return self.once(self._tallied_area, measure)
        if measure in ENTROPIES:
            return self._entropy
        return self._vote_entropy if measure in VOTE_ENTROPIES else self.decisions

    def settings(self, measures: Sequence[str]) -> Mapping[str, object]:
        options = self.options
        beta = options.beta if options.beta != 1 else None
        return {"positive": options.positive, "threshold": options.threshold, "beta": beta}

    def breakdown(self, measures: Sequence[str], intervals: bool, seed: int) -> Breakdown | None:
        counts = totals_of(self.decisions)
        used = np.flatnonzero(counts.used[0])
        right, found, wanted, rejected = (
            part[0, used] for part in (counts.right, counts.found, counts.wanted, counts.rejected)
        )
        plain = {name: values[0, used] for name, values in label_measures(counts).items()}
        columns: Columns = {
            "support": whole_numbers(wanted),
            **estimates_by_label(self.decisions, used, self.options.beta, intervals, seed),
            "specificity": none_for_nan(plain["specificity"]),
            "noise": none_for_nan(1 - plain["precision"]),
            "silence": none_for_nan(1 - plain["recall"]),
            "sensitivity": none_for_nan(plain["sensitivity"]),
            "tp": whole_numbers(right),
            "fp": whole_numbers(found - right),
            "fn": whole_numbers(wanted - right),
            "tn": whole_numbers(rejected),
        }
        if self.system.scores is not None:
            columns |= self._areas_by_label(used, self.system.scores.matrix)
        names = [self.task.label_names[label] for label in used]
        return Breakdown("label", "labels", names, columns, lambda n: self.errors(int(used[n])))

    def curves(self) -> Sequence[Curves]:
        if (scores := self.system.scores) is None:
            return ()
        labels = self.ranked_labels[separable(self.truth)[self.ranked_labels]]
        return [
            Curves(self.task.label_names[n], *curve(self.truth[:, n], scores.matrix[:, n]))
            for n in labels
        ]

    def _areas_by_label(self, used: IntArray, scores: FloatArray) -> Columns:
        columns = [(self.truth[:, [label]], scores[:, [label]]) for label in used]
        return {
            name: none_for_nan(
                np.array([area_tally(name, *pair).values()[name] for pair in columns])
            )
            for name in AREAS
        }

    def _tallied_area(self, name: str) -> Tally:
        if (scores := self.system.scores) is None:
            return undefined_tally([name], "the system gives no scores", len(self.gold))
        labels = self.ranked_labels
        return area_tally(name, self.truth[:, labels], scores.matrix[:, labels])

    @cached_property
    def _entropy(self) -> Tally:
        if (scores := self.system.scores) is None:
            return undefined_tally(ENTROPIES, "the system gives no probabilities", len(self.gold))
        wanted = self.distributions(self.truth.astype(float))
        return cross_entropy_tally(wanted, self.distributions(scores.matrix))

    @cached_property
    def _vote_entropy(self) -> Tally:
        votes, scores = self.gold.scores, self.system.scores
        if votes is None or scores is None:
            reason = "it needs the annotators' votes and the system's probabilities"
            return undefined_tally(VOTE_ENTROPIES, reason, len(self.gold))
        wanted = np.nan_to_num(self.distributions(votes.matrix))
        return cross_entropy_tally(wanted, self.distributions(scores.matrix), "vote_")
