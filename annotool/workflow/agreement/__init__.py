"""Measuring agreement, and finding where the disagreement lies."""

from annotool.workflow.agreement.measuring import agree

__all__ = ["agree"]
