"""Scoring systems against a gold standard, and the runs that a project keeps."""

from annotool.workflow.scoring.scoring import score

__all__ = ["score"]
