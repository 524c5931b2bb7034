"""Spending labels where they matter."""

from annotool.workflow.planning.choosing import next_items, plan_batch

__all__ = ["next_items", "plan_batch"]
