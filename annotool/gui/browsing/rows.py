"""The rows of a list of items, fetched a screenful at a time."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import Any

from annotool.gui.widgets.table_model import Row
from annotool.kinds import kind_named
from annotool.model.arrays import IntArray
from annotool.model.items import Item
from annotool.model.task import Task
from annotool.workflow.browsing import ItemSummary
from annotool.workflow.desk import shown_fields

_ROWS_A_FETCH = 64
_FETCHES_KEPT = 8
_MOST_VALUES = 6


class ItemRows(Sequence[Row]):
    """Without a task, there is no column of answers."""

    def __init__(
        self,
        indexes: IntArray,
        task: Task | None,
        fetch: Callable[[list[int]], Sequence[ItemSummary]],
    ) -> None:
        self.columns = ["Item", "Text", *(["Answers"] if task else [])]
        self._indexes = indexes
        self._task = task
        self._part = lru_cache(_FETCHES_KEPT)(
            lambda part: fetch(indexes[part * _ROWS_A_FETCH :][:_ROWS_A_FETCH].tolist())
        )

    def __len__(self) -> int:
        return len(self._indexes)

    def __getitem__(self, row: Any) -> Any:
        summary = self._summary(row)
        item, task = summary.item, self._task
        text = " · ".join(shown_fields([task] if task else [], item).values())
        return [item.id, text, *([_tally(summary, task)] if task else [])]

    def item(self, row: int) -> Item:
        return self._summary(row).item

    def _summary(self, row: int) -> ItemSummary:
        part, place = divmod(row, _ROWS_A_FETCH)
        return self._part(part)[place]


def _tally(summary: ItemSummary, task: Task) -> str:
    kind, text = kind_named(task.kind), summary.item.text
    votes = [(kind.describe(value, text), count) for value, count in summary.votes[:_MOST_VALUES]]
    if all(said.isdigit() for said, _ in votes) and sum(n for _, n in votes) < _MOST_VALUES:
        # "2× 4 · 1× 3" would read as arithmetic.
        return ", ".join(said for said, count in votes for _ in range(count))
    return " · ".join(f"{count}× {said}" for said, count in votes)
