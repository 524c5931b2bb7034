"""The result of scoring: the scorecard, with the sections of its report."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from annotool.model.messages import counted
from annotool.model.serialising import json_keys
from annotool.reports.blocks import Section
from annotool.reports.result import Result
from annotool.workflow.scoring import report
from annotool.workflow.scoring.methods import methods_paragraph
from annotool.workflow.scoring.scorecard import Scorecard


@json_keys(
    "kind",
    "gold",
    "systems",
    "comparisons",
    "notices",
    "understood",
    "signature",
    "methods",
    optional=["baseline", "people", "by", "audit"],
    audit="gold.audit",
)
@dataclass(frozen=True)
class ScoreResult(Scorecard, Result):
    """The result of `score`: how well each system matches the gold, and how they differ."""

    @property
    def title(self) -> str:
        systems = self.systems
        who = systems[0].name if len(systems) == 1 else counted(len(systems), "system")
        return f"{who} against {self.gold.name}: {counted(self.gold.count, *self.gold.nouns)}"

    @property
    def methods(self) -> str:
        """A methods paragraph for a paper."""
        return methods_paragraph(self)

    def sections(self) -> Sequence[Section]:
        comparisons = [system.comparison for system in self.systems]
        several, unit, gold = len(comparisons) > 1, comparisons[0].unit, self.gold
        by_query = self.analysis.indexes is None
        fitting = [
            (True, "Scores", report.overview, False),
            (gold.gray or gold.version, "People and gray zone", report.people_and_gray, False),
            (unit, f"By {unit}", report.breakdowns, several or by_query),
            (any(c.has_confusion for c in comparisons), "Confusion", report.confusions, several),
            (any(c.system.scores for c in comparisons), "Curves", report.charts, True),
            (True, "Errors", report.mistakes, True),
            (several, "Differences", report.differences, True),
            (gold.version or self.analysis.items.fields, "Slices", report.slices, True),
            (True, "All measures", report.every_measure, True),
            (True, "Methods", report.methods, True),
        ]
        return [
            Section(title, partial(blocks, self), detailed)
            for fits, title, blocks, detailed in fitting
            if fits
        ]
