"""The scores of one system or of several."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from annotool.model.estimate import Notice
from annotool.model.phrases import counted
from annotool.reports.blocks import Section
from annotool.reports.result import Result
from annotool.reports.scoring.parts import (
    Analysis,
    Ceiling,
    PairedTest,
    ScoredGold,
    Slices,
    SystemScore,
)
from annotool.reports.scoring.titles import merit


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
        from annotool.reports.scoring import caveats, curves, errors, labels, scores

        comparisons = [system.comparison for system in self.systems]
        several, unit, gold = len(comparisons) > 1, comparisons[0].unit, self.gold
        by_query = self.analysis.indexes is None
        fitting = [
            (True, "Scores", scores.overview, False),
            (gold.gray or gold.version, "Gray zone and ceiling", caveats.overview, False),
            (unit, f"By {unit}", labels.breakdowns, several or by_query),
            (any(c.has_confusion for c in comparisons), "Confusion", labels.confusions, several),
            (any(c.system.scores for c in comparisons), "Curves", curves.charts, True),
            (True, "Errors", errors.mistakes, True),
            (several, "Differences", errors.differences, True),
            (gold.version or self.analysis.items.fields, "Slices", caveats.slices, True),
            (True, "All measures", scores.every_measure, True),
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
