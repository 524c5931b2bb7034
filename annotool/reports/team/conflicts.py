"""Answers that were edited in two copies, side by side."""

from collections.abc import Sequence
from typing import Any

from annotool.model.conflict import Conflict
from annotool.reports.blocks import Block, Table

COLUMNS = ("Item", "Task", "Annotator", "Counts now", "In the other copy")


def conflict_row(conflict: Conflict) -> tuple[str, ...]:
    answer = conflict.current.answer
    return (conflict.item.id, answer.task, answer.annotator, *conflict.wordings)


def conflict_blocks(conflicts: Sequence[Conflict]) -> list[Block]:
    if not conflicts:
        return []
    caption = (
        "These answers were edited in two copies. Both are kept. "
        "Choose on the Team page, or with `annotool settle`."
    )
    return [Table("Conflicts", COLUMNS, [*map(conflict_row, conflicts)], caption)]


def conflicts_json(conflicts: Sequence[Conflict]) -> list[dict[str, Any]]:
    names = ("item", "task", "annotator", "current", "rival")
    return [dict(zip(names, conflict_row(conflict), strict=True)) for conflict in conflicts]
