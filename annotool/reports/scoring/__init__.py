"""The result of scoring, and how it shows."""

from annotool.reports.scoring.parts import (
    Analysis,
    Ceiling,
    CeilingRow,
    PairedTest,
    ScoredGold,
    Slice,
    Slices,
    SystemScore,
)
from annotool.reports.scoring.result import ScoreResult
from annotool.reports.scoring.runs import RunList

__all__ = [
    "Analysis",
    "Ceiling",
    "CeilingRow",
    "PairedTest",
    "RunList",
    "ScoreResult",
    "ScoredGold",
    "Slice",
    "Slices",
    "SystemScore",
]
