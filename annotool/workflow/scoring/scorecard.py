"""What scoring found, as data. Its costly parts are worked out when they are wanted."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from annotool.kinds.measures import Needs, merit, needs
from annotool.kinds.scoring import Breakdown, Comparison, Confusion
from annotool.model.arrays import FloatArray, IntArray
from annotool.model.deferred import Deferred
from annotool.model.estimate import Estimate
from annotool.model.gold_version import Audit
from annotool.model.items import Item, Items
from annotool.model.messages import Message, Notice
from annotool.model.selection import Selection
from annotool.model.serialising import json_keys
from annotool.model.task import Task
from annotool.reports.blocks import Cell, Content
from annotool.stats.item_statistics import ItemStatistics
from annotool.stats.significance import SIGNIFICANCE_LEVEL, holm

Rows = list[list[Content | Cell]]

_MAX_LABELS_IN_JSON = 300


@json_keys(
    "name", "version", "split", "gray", "gray_share", "weighted", "group", "groups", items="count"
)
@dataclass(frozen=True)
class ScoredGold:
    name: str
    # How many rows were scored, and what one and several are called.
    count: int
    nouns: tuple[str, str]
    gray: int
    gray_share: float
    version: str | None
    split: str | None
    has_splits: bool
    # Each item counts by its weight. `sampling` says how a version's items were drawn.
    weighted: bool
    sampling: str
    # The field whose items are resampled together, and how many values it has.
    group: str | None
    groups: int | None
    # Of the whole version.
    audit: Audit | None


@json_keys("name", "measures", "counts", optional=["blind"], inline="_reported")
@dataclass(frozen=True)
class SystemScore:
    """The scores of one system.

    Attributes:
        name: The system's name.
        measures: An `Estimate` for each measure, by name.
        counts: The numbers of items, and of missing, extra and duplicate predictions.
        on_gray: The first measure on the gray items, against their votes.
        with_votes: The comparison on all items with votes, including gray items.
        blind: If annotators saw this system's suggestions: the first measure on the other items.
    """

    name: str
    measures: Mapping[str, Estimate]
    counts: Mapping[str, int]
    comparison: Comparison = field(repr=False, compare=False)
    breakdown: Deferred[Breakdown | None] = field(repr=False, compare=False)
    on_gray: Deferred[Estimate | None] = field(repr=False, compare=False)
    with_votes: Comparison = field(repr=False, compare=False)
    blind: Mapping[str, Estimate] | None = None

    def statistics(self, measure: str) -> ItemStatistics:
        """The per-item statistics from which `measure` is computed."""
        comparison = self.with_votes if needs(measure, Needs.VOTES) else self.comparison
        return comparison.statistics(measure)

    @cached_property
    def confusion(self) -> Confusion | None:
        """The confusion matrix, if the kind of task has one."""
        return self.comparison.confusion() if self.comparison.has_confusion else None

    @cached_property
    def losses(self) -> FloatArray:
        """The size of the system's error on each item."""
        return self.comparison.losses()

    @property
    def parts(self) -> Mapping[str, Mapping[str, float]]:
        """The counts that some measures are made of, such as WER's substitutions."""
        return self.comparison.counts(list(self.measures))

    @property
    def labels(self) -> dict[str, dict[str, Any]]:
        """Measures and counts by label. A ranking has them by query."""
        if (breakdown := self.breakdown()) is None:
            return {}
        return {
            name: {column: cells[row] for column, cells in breakdown.columns.items()}
            for row, name in enumerate(breakdown.names or ())
        }

    queries = labels

    @property
    def _reported(self) -> dict[str, Any]:
        """The parts of the JSON that not every kind has."""
        parts: dict[str, Any] = {"parts": self.parts, "gray": self.on_gray()}
        if breakdown := self.breakdown():
            parts[breakdown.units] = self.labels
        if (confusion := self.confusion) and len(confusion.labels) <= _MAX_LABELS_IN_JSON:
            axes = {"rows": "gold", "columns": "system", "labels": confusion.labels}
            parts["confusion"] = {**axes, "counts": confusion.counts()}
        return {name: part for name, part in parts.items() if part}


@json_keys("measure", "first", "second", "difference", "p", "p_corrected", "significant")
@dataclass(frozen=True)
class PairedTest:
    """`difference` is the first system's score less the second's."""

    measure: str
    first: str
    second: str
    difference: Estimate
    p: float | None
    p_corrected: float | None

    @property
    def significant(self) -> bool:
        return self.p_corrected is not None and self.p_corrected < SIGNIFICANCE_LEVEL


def corrected_p(p_values: Sequence[float | None]) -> list[float | None]:
    """Holm's correction over the tests that have a p."""
    corrected = iter(holm([p for p in p_values if p is not None]))
    return [None if p is None else next(corrected) for p in p_values]


@json_keys("name", "score", "difference", "p", "p_corrected", "significant")
@dataclass(frozen=True)
class AgainstPeople:
    """A system against the people's targets. `difference` is its score less theirs."""

    name: str
    score: Estimate
    difference: Estimate
    p: float | None = None
    p_corrected: float | None = None

    @property
    def significant(self) -> bool:
        return self.p_corrected is not None and self.p_corrected < SIGNIFICANCE_LEVEL


@dataclass(frozen=True)
class People:
    """Each answer against the item's other answers, and each system against those same targets."""

    measure: str
    # Its `n` counts the items.
    score: Estimate
    answers: int
    # It rests on a random share of the answers.
    sampled: bool
    systems: Sequence[AgainstPeople]


@dataclass(frozen=True)
class BaselineScore:
    """The scores for giving every item one answer."""

    # As in "the commonest label, 'no'".
    answer: str
    measures: Mapping[str, Estimate]


@json_keys("name", "scores", items="size")
@dataclass(frozen=True)
class Slice:
    name: str
    # Those with a gold value. A measure against the votes also counts the gray items in `size`.
    rows: IntArray
    size: int
    # One for each system.
    scores: Sequence[Estimate]


@dataclass(frozen=True)
class Slices:
    field: str
    measure: str
    slices: Sequence[Slice]


@dataclass(frozen=True)
class Analysis:
    """What is known of the gold's rows, beyond any one system."""

    task: Task
    items: Items
    # Those that selections index, which include the gray ones.
    all_items: Items
    # Each row's index among them, in order. None where rows are not items.
    indexes: IntArray | None
    signature: Deferred[str]
    people: Deferred[People | None]
    baseline: Deferred[BaselineScore | None]
    slices: Deferred[Sequence[Slices]]

    def selection(self, description: str, rows: Callable[[], IntArray]) -> Selection | None:
        if self.indexes is None:
            return None
        return Selection(description, partial(_indexes_at, self.indexes, rows))

    def row_of(self, item: Item) -> int:
        """The row of an item that a selection found."""
        assert self.indexes is not None
        return int(np.searchsorted(self.indexes, item.index))


@dataclass(frozen=True)
class Scorecard:
    """The scores of one or more systems against one gold standard.

    Attributes:
        kind: The task's kind.
        gold: The gold standard that was used.
        headline: The names of the main measures. The first one ranks the systems.
        systems: A `SystemScore` for each system, in the order given.
        comparisons: The paired tests between systems.
        by: The scores for each value of a field, if they were asked for.
        notices: Warnings and remarks.
        understood: The columns that were read, for each file that has columns.
    """

    kind: str
    gold: ScoredGold
    headline: Sequence[str]
    systems: Sequence[SystemScore]
    comparisons: Sequence[PairedTest]
    by: Slices | None
    notices: Sequence[Notice]
    analysis: Analysis = field(repr=False, compare=False)
    understood: Sequence[Message] = ()

    @property
    def signature(self) -> str:
        """A short string with the gold's hash and the settings that reproduce the scores."""
        return self.analysis.signature()

    @property
    def people(self) -> People | None:
        """The comparison of the systems with the annotators, if the gold has votes."""
        return self.analysis.people()

    @property
    def baseline(self) -> BaselineScore | None:
        """The scores of a system that always gives the same answer, if the kind has one."""
        return self.analysis.baseline()

    @property
    def ranked(self) -> list[SystemScore]:
        """The systems, best first."""
        lead = self.headline[0]
        return sorted(self.systems, key=lambda system: -merit(lead, system.measures.get(lead)))


def _indexes_at(indexes: IntArray, rows: Callable[[], IntArray]) -> IntArray:
    return indexes[rows()]
