"""The facet of a kind that scores a system's outputs against the gold."""

from annotool.kinds.scoring.comparison import Comparison
from annotool.kinds.scoring.details import Breakdown, Confusion, Curves
from annotool.kinds.scoring.facet import Contest, Scoring
from annotool.kinds.scoring.options import ScoreOptions
from annotool.kinds.scoring.outputs import MISSING, Outputs, Scores

__all__ = [
    "MISSING",
    "Breakdown",
    "Comparison",
    "Confusion",
    "Contest",
    "Curves",
    "Outputs",
    "ScoreOptions",
    "Scores",
    "Scoring",
]
