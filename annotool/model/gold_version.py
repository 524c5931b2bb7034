"""A frozen gold standard, which owes nothing to the project's later life."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import TYPE_CHECKING, Any

import numpy as np

from annotool.model.answers import Answers
from annotool.model.arrays import MISSING, IntArray
from annotool.model.errors import InputError
from annotool.model.estimate import Estimate
from annotool.model.frames import frame_cells
from annotool.model.gold import Basis, Rule, Standing, Status
from annotool.model.item_values import ItemValues
from annotool.model.items import Items
from annotool.model.messages import counted, listed
from annotool.model.parts import GRAY_COLUMN
from annotool.model.sample import Weighting
from annotool.model.serialising import json_keys
from annotool.model.task import Task
from annotool.model.values import Value

if TYPE_CHECKING:
    import polars as pl

SPLITS = ("train", "dev", "test")


@dataclass(frozen=True)
class SplitPlan:
    """The shares of train, dev and test. Items with the same `group` field stay together."""

    shares: tuple[float, ...]
    seed: int
    group: str | None = None


@dataclass(frozen=True)
class GoldContent:
    """What a version freezes. Items have the indexes that they have in the project."""

    task: Task
    rule: Rule
    items: Items
    standing: Standing
    votes: Answers
    split_plan: SplitPlan | None
    # For each item, a position in SPLITS or MISSING.
    split: IntArray
    # How the items were sampled, and their weights.
    sampling: Weighting = field(default=Weighting(), kw_only=True)
    # The answers that people gave unprompted, where those are not simply the votes.
    independent: Answers | None = field(default=None, kw_only=True)
    # By gold item, a value that marks its gray regions with `GRAY_LABEL`.
    gray: ItemValues = field(default_factory=lambda: ItemValues.of({}), kw_only=True)

    def gold_items(self, split: str | None = None) -> IntArray:
        """The indexes of the gold items, in all splits or in one `split`."""
        return np.flatnonzero(self.standing.has(Status.GOLD) & self._within(split))

    def gray_items(self, split: str | None = None) -> IntArray:
        """The indexes of the gray and unresolved items, in all splits or in one `split`."""
        left_out = self.standing.has(Status.GRAY, Status.OPEN, Status.PENDING)
        return np.flatnonzero(left_out & self._within(split))

    def _within(self, split: str | None) -> IntArray | bool:
        if split is None:
            return True
        if self.split_plan is None:
            raise InputError(
                "no_splits", "This gold version has no splits. Freeze one with {option.split}."
            )
        if split not in SPLITS:
            raise InputError(
                "unknown_split",
                "There is no split {name!r}, only {known}.",
                name=split,
                known=listed(SPLITS),
            )
        return self.split == SPLITS.index(split)


@json_keys("name", "task", "hash", "frozen_by", "rule", "counts", frozen_at="time")
@dataclass(frozen=True)
class VersionInfo:
    """What a list of versions shows of one."""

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

    @property
    def time(self) -> datetime:
        return datetime.fromtimestamp(self.frozen_at, UTC)


@dataclass(frozen=True)
class Audit:
    """What a blind check of a random sample says of a version's gold."""

    # The version's name.
    version: str
    # The share of gold items that are wrong, with its exact interval. It is undefined until a
    # sample is finished, and its `n` counts the items that were checked independently.
    error: Estimate
    auditors: tuple[str, ...]
    # Of items: those drawn, and those of them that still wait for the auditor.
    drawn: int
    waiting: int
    # The next four count the items of the finished samples. A disagreement counts as wrong until
    # it is adjudicated, and an item without an independent check widens the interval.
    disagreements: int
    unadjudicated: int
    wrong: int
    unchecked: int

    @property
    def summary(self) -> str:
        """The finding in a sentence or two, to stand beside a score."""
        error = self.error
        if error.value is None:
            least = f" Its disagreements show at least {error.low:.1%}." if error.low else ""
            return f"The error of the gold is not known. {error.undefined}{least}"
        sentence = (
            f"A blind audit of {counted(error.n or 0, 'random item')} puts the error of the gold "
            f"at {error.value:.1%} (exact 95% interval {error.low:.1%} to {error.high:.1%})."
        )
        if self.unadjudicated:
            open_ones = counted(self.unadjudicated, "disagreement")
            sentence += f" That counts as errors {open_ones} with no verdict yet."
        if self.unchecked:
            unchecked = counted(self.unchecked, "drawn item")
            sentence += f" The interval allows for {unchecked} without an independent check."
        if self.waiting:
            sentence += f" A further sample waits for {counted(self.waiting, 'answer')}."
        return sentence


@dataclass(frozen=True)
class GoldItem:
    """One gold item of a version.

    Attributes:
        id: The item's id.
        text: Its text at the freeze.
        fields: Its fields at the freeze.
        value: The gold value.
        references: All accepted values, with `value` first. Only text tasks can have several.
        confidence: The rule's confidence in the value, from 0 to 1.
        basis: Why it is gold, such as "majority" or "decided".
        split: "train", "dev" or "test", if the version has splits.
        weight: How many items of the population it represents, if items were sampled with unequal
            probabilities.
        gray_regions: The parts of the item that scores leave out, if there are any.
    """

    id: str
    text: str | None
    fields: Mapping[str, Any]
    value: Value
    references: tuple[Value, ...]
    confidence: float
    basis: str
    split: str | None
    weight: float | None
    gray_regions: Value | None


@dataclass(frozen=True, repr=False)
class GoldVersion(GoldContent):
    """A frozen version of the gold. Iterate over it to get each `GoldItem`.

    Attributes:
        info: Its name, hash and other metadata.
        card: The data card in Markdown, as it was written at the freeze.
        audit: The current result of its audit, if there is one. The hash does not cover it.
    """

    info: VersionInfo
    card: str
    audit: Audit | None = field(default=None, kw_only=True)

    def __len__(self) -> int:
        return self.info.counts["gold"]

    def __iter__(self) -> Iterator[GoldItem]:
        standing, weights = self.standing, self.sampling.weights
        for item in self.items.take(self.gold_items().tolist()):
            references, part = standing.references(item.index), self.split[item.index]
            yield GoldItem(
                item.id,
                item.text,
                item.fields,
                references[0],
                references,
                float(standing.confidence[item.index]),
                Basis(standing.basis[item.index]).word,
                None if part == MISSING else SPLITS[part],
                None if weights is None else float(weights[item.index]),
                self.gray.get(item.index),
            )

    def __repr__(self) -> str:
        return f"<GoldVersion {self.info.name!r} of {self.info.task!r}: {len(self):,} gold items>"

    def to_frame(self) -> pl.DataFrame:
        """A polars frame with one row per gold item.

        Its columns are `item`, `label`, `confidence` and `basis` and, where they apply, `text`,
        `split`, `weight`, `gray_regions` and `references`.
        Several labels are a list, and spans a list of structs. If any span has gaps, attributes
        or relations, each has a field `details` with them as JSON.
        """
        import polars as pl

        gold = list(self)
        columns: dict[str, list[Any]] = {"item": [entry.id for entry in gold]}
        if self.items.texts is not None:
            columns["text"] = [entry.text for entry in gold]
        columns["label"] = frame_cells([entry.value for entry in gold])
        columns["confidence"] = [entry.confidence for entry in gold]
        columns["basis"] = [entry.basis for entry in gold]
        if self.split_plan:
            columns["split"] = [entry.split for entry in gold]
        if self.sampling.weights is not None:
            columns["weight"] = [entry.weight for entry in gold]
        if self.gray:
            columns[GRAY_COLUMN] = frame_cells([entry.gray_regions or () for entry in gold])
        if self.standing.alternatives:
            columns["references"] = frame_cells([entry.references for entry in gold])
        return pl.DataFrame(columns)


@dataclass(frozen=True)
class Run:
    """A system's outputs, kept with their score against one version."""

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
