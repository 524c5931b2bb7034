"""A model's predictions for one task, and how they are shown at the desk."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray
from annotool.model.values import Value

BLIND_SHARE = 0.2
# How far behind an expert a model may be, and still replace them.
EPSILON = 0.2


@dataclass(frozen=True)
class ModelAnswers:
    """One row per item, in the order of `Answers.items`. They are never votes."""

    name: str
    values: Sequence[Value]
    # An index into `values`, or MISSING for no usable prediction.
    value: IntArray
    # On the model's own scale, with NaN for none.
    confidence: FloatArray | None = None
    # The model's score for each of the `labels`, with a row of NaN for none.
    labels: Sequence[str] = ()
    scores: FloatArray | None = None
    # The rows on which it gave something that is no answer to the task.
    off_list: IntArray = field(default_factory=lambda: np.zeros(0, np.int64))
    # The commonest of those, each with its count.
    off_list_examples: Mapping[str, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.value)

    @property
    def given(self) -> BoolArray:
        """The rows with a prediction, usable or not."""
        rows: BoolArray = self.value != MISSING
        rows[self.off_list] = True
        return rows

    def take(self, rows: IntArray) -> Self:
        """The chosen rows, where MISSING chooses none."""
        confidence, scores = self.confidence, self.scores
        if scores is not None:
            scores = np.vstack([scores, np.full(scores.shape[1], np.nan)])[rows]
        return replace(
            self,
            value=np.append(self.value, MISSING)[rows],
            confidence=None if confidence is None else np.append(confidence, np.nan)[rows],
            scores=scores,
            off_list=np.flatnonzero(np.isin(rows, self.off_list)),
        )


@dataclass(frozen=True)
class Model:
    """What a project holds under one model's name for one task."""

    name: str
    task: str
    # Of its present predictions. It is the same in every copy and package of the project.
    uid: int
    source: str
    # Unix time.
    stored_at: int
    predictions: int
    off_list: int
    # While its predictions are suggestions at the desk: the share of items that get none.
    blind_share: float | None = None


def is_blind(task_uid: str, item_id: str, share: float) -> bool:
    """Whether the item is in the random share that gets no suggestion.

    The draw is the same for every annotator and model, so that a blind item's answers are all
    independent, and it stays blind as long as the share does not shrink.
    """
    digest = hashlib.blake2b(f"{task_uid}\0{item_id}".encode(), digest_size=8).digest()
    return int.from_bytes(digest) < share * 2**64
