"""Scoring systems against a gold standard, and the runs that a project keeps."""

from annotool.workflow.scoring.request import score

__all__ = ["score"]
