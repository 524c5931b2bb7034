"""The agreement facet of a kind: which measures it has, and how its values compare."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import ClassVar, NamedTuple, Self

import numpy as np

from annotool.kinds.cells import ValueOperations
from annotool.kinds.measures import MEASURES
from annotool.model.agreement_settings import AgreementSettings
from annotool.model.answers import Answers
from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.estimate import Estimate
from annotool.model.messages import Notice
from annotool.model.progress import Progress, silent
from annotool.stats.agreement.coefficient import Undefined
from annotool.stats.agreement.pair_tables import PairTables
from annotool.stats.agreement.ratings import Ratings
from annotool.stats.grouping import run_starts
from annotool.stats.item_statistics import (
    JACKKNIFE,
    SIMPLE,
    IntervalMethod,
    ItemDesign,
    ItemStatistics,
)
from annotool.stats.preferences.strengths import Contests
from annotool.stats.resampling import Ends, Resampler

# By their keys in `MEASURES`, how to compute some measures. Each may raise `Undefined`.
Builders = dict[str, Callable[[], ItemStatistics]]

# With fewer groups than this, a bootstrap over them alone is too narrow.
FEW_GROUPS = 30

SAMPLED_CHANCE = Notice(
    "sampled_chance",
    "There are too many distinct answers to compare every two, so alpha's expected disagreement "
    "comes from a large, seeded sample of pairs.",
)


@dataclass(frozen=True)
class Coefficient:
    """A measure of agreement on the votes of one study, not yet computed."""

    title: str
    variant: str
    build: Callable[[], ItemStatistics]

    def estimate(
        self, *, intervals: bool, seed: int, progress: Progress = silent
    ) -> tuple[Estimate, str | None]:
        """The estimate, and the method of its interval if it has one."""
        try:
            statistics = self.build()
        except Undefined as reason:
            return Estimate(None, undefined=str(reason)), None
        found = statistics.estimate(intervals=intervals, seed=seed, progress=progress)
        return found, None if found.low is None else statistics.method


class Marks(NamedTuple):
    """Every use of a label in the distinct values: which value, and which label."""

    value: IntArray
    label: IntArray


class Clashes(NamedTuple):
    """Which labels stand against each other in pairs of values. `pair` is the pair's position.

    The code after the last label stands for nothing. `cause` indexes `Study.causes`.
    """

    pair: IntArray
    first: IntArray
    second: IntArray
    cause: IntArray | int = 0


class Part(NamedTuple):
    """Something that values hold besides labels, such as one type of relation."""

    name: str
    # How often each of the distinct values has it.
    uses: IntArray
    # The main one first.
    measures: Mapping[str, Coefficient]


class PartTable(NamedTuple):
    """Parts of one sort, which have the same measures. `key` names the table in the JSON."""

    key: str
    title: str
    heading: str
    parts: Sequence[Part]
    caption: str = ""


class Study(ABC):
    """The votes on one task, ready to be measured as a whole or in part.

    Whatever follows from the votes is a cached property, so that a part starts afresh.
    """

    # The measure that leads the report, and by which parts of the votes are compared.
    headline: ClassVar[str] = "alpha"
    # What `closeness` is called, once averaged.
    closeness_title: ClassVar[str] = "Agreement"
    # What an answer gave in place of a label, where that can be nothing.
    nothing: ClassVar[str | None] = None
    causes: ClassVar[Sequence[str]] = ()
    # How long an answer takes to measure, against a single label.
    effort: int = 1
    # What is compared, where that is a part of an item. An estimate's `n` then counts those.
    unit: ClassVar[str | None] = None

    labels: Sequence[str] = ()
    # Where each value lies on a scale, if it does.
    points: FloatArray | None = None
    # Told how the slow measures are getting on.
    progress: Progress = staticmethod(silent)
    # The weights and groups of all of `votes.items`.
    design: ItemDesign = SIMPLE
    # Whether ratios are pooled over pairs of annotators. None leaves it to the votes.
    pooling: bool | None = None

    def __init__(self, kind: ValueOperations, votes: Answers, settings: AgreementSettings) -> None:
        self.kind = kind
        self.votes = votes
        self.settings = settings

    def __getstate__(self) -> dict[str, object]:
        """A copy or a pickle has none of the cached properties, and reports no progress."""
        return {
            name: value
            for name, value in vars(self).items()
            if name != "progress"
            and not isinstance(getattr(type(self), name, None), cached_property)
        }

    def on(self, votes: Answers) -> Self:
        """The study of other votes with the same values, most often some of its own."""
        part = copy(self)
        part.votes = votes
        return part

    def under(self, design: ItemDesign) -> Self:
        """The study in which every measure heeds the items' weights and groups."""
        study = copy(self)
        study.design = design
        return study

    @cached_property
    def ratings(self) -> Ratings:
        votes = self.votes
        shape = len(votes.annotators), len(votes.values)
        keep_items, singles = not self.design.is_simple, self.settings.count_singles
        return Ratings(votes.item, votes.annotator, votes.value, *shape, keep_items, singles)

    @cached_property
    def pair_tables(self) -> PairTables:
        return PairTables.of(self.ratings)

    @property
    def pools_pairs(self) -> bool:
        """Whether some pairs of annotators share too few items for a mean over pairs."""
        if self.pooling is not None:
            return self.pooling
        try:
            return len(self.team) > 2 and self.pair_tables.sparse
        except Undefined:
            return True

    def for_ratios(self, tables: PairTables | None = None) -> PairTables:
        """The tables for a ratio such as the F-measure: by default, those of the votes."""
        tables = tables or self.pair_tables
        return tables.pooled() if self.pools_pairs else tables

    @cached_property
    def team(self) -> IntArray:
        """The annotators who have a vote."""
        annotator = self.votes.annotator
        # A table lists each annotator's votes in one run, whose first row is enough.
        return np.flatnonzero(np.bincount(annotator[run_starts(annotator)]))

    @cached_property
    def largest_team(self) -> int:
        """The most votes that any item has."""
        return int(np.bincount(self.votes.item).max(initial=0))

    def measures(self) -> dict[str, Coefficient]:
        """Every measure on offer, by name."""
        measures = self.coefficients(self.builders())
        headline = replace(measures[self.headline], build=lambda: self._headline_statistics)
        return measures | {self.headline: headline}

    @cached_property
    def _headline_statistics(self) -> ItemStatistics:
        """They are kept, as several parts of the diagnosis start from them."""
        return self.coefficients(self.builders())[self.headline].build()

    def label_measures(self, label: int) -> dict[str, Coefficient]:
        """The measures of one label against all else, the main one first."""
        return self.coefficients(self.label_builders(label))

    @abstractmethod
    def builders(self) -> Builders:
        """Of two variants of one measure, the later is offered."""

    def label_builders(self, label: int) -> Builders:
        return {}

    def part_tables(self) -> Iterable[PartTable]:
        """What else can be measured one by one, as labels are."""
        return ()

    def defaults(self) -> list[str]:
        """The measures that fit these votes."""
        return list(self.measures())

    def pair_measures(self) -> list[str]:
        """The measures for one pair of annotators, the main one first."""
        return [self.headline]

    def variant_fields(self) -> Mapping[str, object]:
        """The settings that the measures' `variant` texts name."""
        return {}

    def measured_items(self, key: str) -> IntArray:
        """The items that a measure has rows for, in order."""
        return np.unique(self.votes.item)

    @abstractmethod
    def closeness(self, first: IntArray, second: IntArray) -> FloatArray:
        """How well values agree, from 0 to 1, pair by pair."""

    @property
    def value_sizes(self) -> FloatArray:
        """What each value weighs in a mean of `closeness`, such as its number of spans."""
        return np.ones(len(self.votes.values))

    @property
    def level_in_doubt(self) -> bool:
        """Whether the values may be points on a scale, and nobody has said if they are."""
        return False

    def in_blocks(self) -> Study | None:
        """With each long item cut into many, which give the same `headline`. None if none is."""
        return None

    def marks(self) -> Marks:
        """The labels that each value holds."""
        return Marks(np.empty(0, int), np.empty(0, int))

    def clashes(self, first: IntArray, second: IntArray) -> Clashes:
        """The labels that stand against each other, in each pair of values."""
        return Clashes(*np.empty((3, 0), int))

    def changed_by_merging(self, one: int, other: int) -> IntArray | None:
        """The items whose statistics of the headline can be different once `merged`.

        None where the statistics of a merged part do not line up with those of the whole.
        """
        return None

    def merged(self, one: int, other: int) -> Study | None:
        """As if the label `other` were `one`; None where that has no meaning."""
        names = {name: name for name in self.labels} | {self.labels[other]: self.labels[one]}
        values = [self.kind.relabel(value, names) for value in self.votes.values]
        study = type(self)(self.kind, self.votes.with_values(values), self.settings)
        return study.under(self.design)

    def contests(self) -> Contests | None:
        """The comparisons of two named systems that the votes contain, if there are any."""
        return None

    def first_place_wins(self) -> tuple[FloatArray, FloatArray] | None:
        """For each vote, how often the candidate shown earlier won, and how often either did."""
        return None

    def remarks(self, found: Mapping[str, Estimate]) -> Iterable[Notice]:
        """What a reader should know of how these estimates were made."""
        return ()

    def labels_used(self) -> list[str]:
        """The task's labels in their order, and then any other that a value holds."""
        held = self.kind.labels_among(self.votes.values)
        return list(dict.fromkeys([*self.votes.task.label_names, *held]))

    def coefficients(
        self, builders: Builders, items: IntArray | None = None
    ) -> dict[str, Coefficient]:
        """The measures, under the design. `items` stands in for their `measured_items`."""
        fields = self.variant_fields()
        return {
            key.partition(":")[0]: Coefficient(
                MEASURES[key].title,
                MEASURES[key].variant.format(**fields),
                partial(self._built, key, build, items),
            )
            for key, build in builders.items()
        }

    def _built(
        self, key: str, build: Callable[[], ItemStatistics], items: IntArray | None
    ) -> ItemStatistics:
        if self.design.is_simple:
            return build()
        items = self.measured_items(key) if items is None else items
        design = self.design.take(items)
        if design.groups is not None:
            shared = np.bincount(self.votes.item)[items] > 1
            design = replace(design, groups=_groups_to_resample(design.groups, shared))
        statistics = build()
        found = statistics.under(design)
        if design.groups is None or not len(np.unique(design.groups)) < min(FEW_GROUPS, len(items)):
            return found
        # Resamples of a few groups stay within their range, and those may be alike by luck.
        singly = partial(_by_single_items, statistics.under(ItemDesign(design.weights)))
        ungrouped = IntervalMethod("a resampling of single items", singly)
        methods = [*found.methods, JACKKNIFE, ungrouped]
        return replace(found, methods=list(dict.fromkeys(methods)))


def _by_single_items(
    ungrouped: ItemStatistics,
    statistics: ItemStatistics,
    sample: Resampler,
    measures: Sequence[str],
    progress: Progress,
) -> Mapping[str, Ends]:
    return ungrouped.methods[0].find(
        ungrouped, ungrouped.resampler(sample.seed), measures, progress
    )


def _groups_to_resample(groups: IntArray, shared: BoolArray) -> IntArray:
    """A group with nothing to compare is no evidence, and one group alone cannot be resampled."""
    compared = np.unique(groups[shared])
    if len(compared) < 2:
        return np.arange(len(groups))
    return np.where(np.isin(groups, compared), groups, compared[0])
