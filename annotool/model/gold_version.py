"""A frozen gold standard, which owes nothing to the project's later life."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from annotool.model.answers import Answers
from annotool.model.arrays import IntArray
from annotool.model.errors import InputError
from annotool.model.estimate import Estimate
from annotool.model.gold import Rule, Standing, Status
from annotool.model.items import Items
from annotool.model.messages import listed
from annotool.model.task import Task

SPLITS = ("train", "dev", "test")
NO_SPLIT = -1


@dataclass(frozen=True)
class SplitPlan:
    """The shares of train, dev and test. Items with the same `group` field stay together."""

    shares: tuple[float, ...]
    seed: int
    group: str | None = None


@dataclass(frozen=True)
class GoldContent:
    """Items have the indexes that they have in the project."""

    task: Task
    rule: Rule
    items: Items
    standing: Standing
    votes: Answers
    split_plan: SplitPlan | None
    # For each item, a position in SPLITS or NO_SPLIT.
    split: IntArray

    def gold_items(self, split: str | None = None) -> IntArray:
        return np.flatnonzero(self.standing.has(Status.GOLD) & self._within(split))

    def gray_items(self, split: str | None = None) -> IntArray:
        """Those set aside, and those still unresolved at the freeze."""
        left_out = self.standing.has(Status.GRAY, Status.OPEN, Status.PENDING)
        return np.flatnonzero(left_out & self._within(split))

    def _within(self, split: str | None) -> IntArray | bool:
        if split is None:
            return True
        if self.split_plan is None:
            raise InputError("This gold version has no splits. Freeze one with --split.")
        if split not in SPLITS:
            raise InputError(f"There is no split {split!r}, only {listed(SPLITS)}.")
        return self.split == SPLITS.index(split)


@dataclass(frozen=True)
class VersionInfo:
    id: int
    name: str
    # The task's name today.
    task: str
    hash: str
    # Unix time.
    frozen_at: int
    frozen_by: str
    rule: str
    # Of items: gold, gray (the unresolved included), unresolved and unanswered.
    counts: Mapping[str, int]
    # It has train, dev and test parts.
    split: bool


@dataclass(frozen=True)
class GoldVersion(GoldContent):
    info: VersionInfo
    # Markdown, written at the freeze.
    card: str


@dataclass(frozen=True)
class Run:
    id: int
    name: str
    task: str
    gold_version: str
    split: str | None
    # Of the outputs.
    digest: str
    # The first measure, as it stood when the run was last scored.
    measure: str
    score: Estimate
    signature: str
    # Unix time.
    scored_at: int
