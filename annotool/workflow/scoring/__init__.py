"""Scoring systems against a gold standard, and the runs that a project keeps."""

from typing import TYPE_CHECKING

from annotool.workflow.scoring.scoring import score

if TYPE_CHECKING:
    from annotool.workflow.scoring.runs import Runs

__all__ = ["Runs", "score"]


def __getattr__(name: str) -> object:
    """`Runs` needs the database layer, which scoring plain files does without."""
    if name != "Runs":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from annotool.workflow.scoring.runs import Runs

    return Runs
