"""Measuring agreement, and finding where the disagreement lies."""

from annotool.workflow.agreement.measuring import agree, headline_figures

__all__ = ["agree", "headline_figures"]
