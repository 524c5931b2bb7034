"""Spending labels where they matter."""

from annotool.workflow.planning.choosing import next_items, plan_batch
from annotool.workflow.planning.learning import learn

__all__ = ["learn", "next_items", "plan_batch"]
