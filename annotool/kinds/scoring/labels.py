"""What the kinds that score labels share: one coding of them, and measures for each."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from annotool.kinds.scoring.outputs import Scores
from annotool.model.arrays import IntArray
from annotool.model.estimate import Estimate
from annotool.model.task import Label, Task
from annotool.stats.scoring.contingency import Contingency, label_tallies
from annotool.stats.scoring.curves import AREAS
from annotool.stats.scoring.tally import Tally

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
