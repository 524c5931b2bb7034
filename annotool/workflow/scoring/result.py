"""The result of scoring, and how it shows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

import numpy as np

from annotool.kinds.scoring import Breakdown, Comparison, Confusion
from annotool.model.arrays import FloatArray, IntArray
from annotool.model.estimate import Estimate
from annotool.model.items import Item, Items
from annotool.model.messages import Notice, counted
from annotool.model.selection import Selection
from annotool.model.task import Task
from annotool.reports.blocks import Cell, Content, Section
from annotool.reports.result import Result, json_data
from annotool.workflow.scoring.titles import merit

Rows = list[list[Content | Cell]]

SIGNIFICANCE_LEVEL = 0.05

_MOST_LABELS_IN_JSON = 300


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

    def to_json(self) -> dict[str, Any]:
        parts = "name", "version", "split", "gray", "gray_share"
        return {"items": self.count, **{name: getattr(self, name) for name in parts}}


@dataclass(frozen=True)
class SystemScore:
    name: str
    measures: Mapping[str, Estimate]
    # Of items, and of missing, extra and duplicate predictions.
    counts: Mapping[str, int]
    comparison: Comparison = field(repr=False, compare=False)
    breakdown: Callable[[], Breakdown | None] = field(repr=False, compare=False)
    # The first measure on the gray items, against their votes.
    on_gray: Callable[[], Estimate | None] = field(repr=False, compare=False)
    for_population: Callable[[], Mapping[str, Estimate]] = field(repr=False, compare=False)

    @cached_property
    def confusion(self) -> Confusion | None:
        return self.comparison.confusion() if self.comparison.has_confusion else None

    @cached_property
    def losses(self) -> FloatArray:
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

    def to_json(self) -> dict[str, Any]:
        content = {"name": self.name, "measures": self.measures, "counts": self.counts}
        details: dict[str, Any] = {
            "parts": self.parts,
            "gray": self.on_gray(),
            "population": self.for_population(),
        }
        if breakdown := self.breakdown():
            details[breakdown.units] = self.labels
        if (confusion := self.confusion) and len(confusion.labels) <= _MOST_LABELS_IN_JSON:
            axes = {"rows": "gold", "columns": "system", "labels": list(confusion.labels)}
            details["confusion"] = {**axes, "counts": confusion.counts().tolist()}
        return json_data(content | {name: part for name, part in details.items() if part})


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

    def to_json(self) -> dict[str, Any]:
        return json_data(vars(self) | {"significant": self.significant})


@dataclass(frozen=True)
class CeilingRow:
    annotator: str
    answers: int
    on_gold: Estimate
    with_gray: Estimate


@dataclass(frozen=True)
class Ceiling:
    """Each annotator against the others' consensus. `annotators` holds the busiest."""

    measure: str
    overall: CeilingRow
    annotators: Sequence[CeilingRow]
    annotator_count: int
    # It rests on a random share of the answers.
    sampled: bool

    def to_json(self) -> dict[str, Any]:
        rows = {"overall": vars(self.overall), "annotators": list(map(vars, self.annotators))}
        return json_data(vars(self) | rows)


@dataclass(frozen=True)
class Slice:
    name: str
    rows: IntArray
    # One for each system.
    scores: Sequence[Estimate]


@dataclass(frozen=True)
class Slices:
    field: str
    measure: str
    slices: Sequence[Slice]

    def to_json(self) -> dict[str, Any]:
        slices = [{"name": s.name, "items": len(s.rows), "scores": s.scores} for s in self.slices]
        return json_data(vars(self) | {"slices": slices})


@dataclass(frozen=True)
class Analysis:
    """What is known of the gold's rows, beyond any one system."""

    task: Task
    items: Items
    # Those that selections index, which include the gray ones.
    all_items: Items
    # Each row's index among them, in order. None where rows are not items.
    indexes: IntArray | None
    signature: Callable[[], str]
    ceiling: Callable[[], Ceiling | None]
    slices: Callable[[], Sequence[Slices]]
    sample_name: Callable[[], str | None]

    def selection(self, description: str, rows: Callable[[], IntArray]) -> Selection | None:
        indexes = self.indexes
        return None if indexes is None else Selection(description, lambda: indexes[rows()])

    def row_of(self, item: Item) -> int:
        """The row of an item that a selection found."""
        assert self.indexes is not None
        return int(np.searchsorted(self.indexes, item.index))


@dataclass(frozen=True)
class ScoreResult(Result):
    """`systems` are in the order given. The first `headline` measure ranks them."""

    kind: str
    gold: ScoredGold
    headline: Sequence[str]
    systems: Sequence[SystemScore]
    comparisons: Sequence[PairedTest]
    by: Slices | None
    notices: Sequence[Notice]
    analysis: Analysis = field(repr=False, compare=False)

    @property
    def signature(self) -> str:
        return self.analysis.signature()

    @property
    def human_ceiling(self) -> Ceiling | None:
        return self.analysis.ceiling()

    @property
    def ranked(self) -> list[SystemScore]:
        lead = self.headline[0]
        return sorted(self.systems, key=lambda system: -merit(lead, system.measures.get(lead)))

    @property
    def title(self) -> str:
        systems = self.systems
        who = systems[0].name if len(systems) == 1 else counted(len(systems), "system")
        return f"{who} against {self.gold.name}: {counted(self.gold.count, *self.gold.nouns)}"

    def sections(self) -> Sequence[Section]:
        from annotool.workflow.scoring import report

        comparisons = [system.comparison for system in self.systems]
        several, unit, gold = len(comparisons) > 1, comparisons[0].unit, self.gold
        by_query = self.analysis.indexes is None
        fitting = [
            (True, "Scores", report.overview, False),
            (gold.gray or gold.version, "Gray zone and ceiling", report.caveats_overview, False),
            (unit, f"By {unit}", report.breakdowns, several or by_query),
            (any(c.has_confusion for c in comparisons), "Confusion", report.confusions, several),
            (any(c.system.scores for c in comparisons), "Curves", report.charts, True),
            (True, "Errors", report.mistakes, True),
            (several, "Differences", report.differences, True),
            (gold.version or self.analysis.items.fields, "Slices", report.slices, True),
            (True, "All measures", report.every_measure, True),
        ]
        return [
            Section(title, partial(blocks, self), detailed)
            for fits, title, blocks, detailed in fitting
            if fits
        ]

    def to_json(self) -> dict[str, Any]:
        optional = {"human_ceiling": self.human_ceiling, "by": self.by}
        return {
            "kind": self.kind,
            "gold": self.gold.to_json(),
            "systems": [system.to_json() for system in self.systems],
            "comparisons": [test.to_json() for test in self.comparisons],
            **{name: part.to_json() for name, part in optional.items() if part},
            "notices": [notice.to_json() for notice in self.notices],
            "signature": self.signature,
        }
