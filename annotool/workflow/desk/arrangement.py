"""Candidates as one annotator sees them: in an order of their own, and lettered in that order."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from annotool.model.answers import Answer
from annotool.model.errors import InputError
from annotool.model.items import Item
from annotool.model.preferences import (
    MAX_CANDIDATES,
    Order,
    arranged,
    inverse,
    naming_fields,
    order_code,
    ranks_in,
    relettered,
    shuffled_order,
)
from annotool.model.values import Value
from annotool.storage.tasks import StoredTask
from annotool.workflow.desk.briefing import Briefing, Reply
from annotool.workflow.desk.sheet import Sheet


class Arrangement:
    """Translates from the project's letters to the desk's, and back. It is given items as stored.

    Without a task that ranks candidates, it changes nothing.
    """

    def __init__(self, annotator_uid: str, tasks: Iterable[StoredTask]) -> None:
        self._uid = annotator_uid
        self._ranked = {stored.task.name for stored in tasks if stored.kind.ranks_candidates}

    def item(self, item: Item) -> Item:
        if not self._ranked:
            return item
        hidden = naming_fields(item)
        blind = arranged(item, self._order(item))
        return replace(blind, fields={n: c for n, c in blind.fields.items() if n not in hidden})

    def value(self, item: Item, task: str, value: Any) -> Any:
        order = self._order(item) if task in self._ranked and value else ()
        return relettered(value, inverse(order)) if order else value

    def sheet(self, item: Item, answers: Iterable[Answer]) -> Sheet:
        return Sheet.of(replace(a, value=self.value(item, a.task, a.value)) for a in answers)

    def replies(self, replies: Iterable[Reply]) -> list[Reply]:
        return [reply._replace(item=self.item(reply.item)) for reply in replies]

    def briefing(self, item: Item, briefing: Briefing) -> Briefing:
        return replace(
            briefing,
            earlier={task: self.value(item, task, v) for task, v in briefing.earlier.items()},
            solutions={
                task: right._replace(values=tuple(self.value(item, task, v) for v in right.values))
                for task, right in briefing.solutions.items()
            },
            replies=self.replies(briefing.replies),
        )

    def stored_value(self, item: Item, task: str, value: Value | None) -> Value | None:
        """A value from the desk, where a ranking has to be whole, in the project's letters."""
        if task not in self._ranked or not isinstance(value, str):
            return value
        order = self._order(item)
        if not 2 <= len(order) <= MAX_CANDIDATES:
            raise InputError(
                "nothing_to_rank",
                "This item cannot be ranked: it needs from 2 to {most} candidates.",
                most=MAX_CANDIDATES,
            )
        if len(ranks_in(value)) < len(order):
            raise InputError("ranking_incomplete", "Rank all {count} candidates.", count=len(order))
        return relettered(value, order)

    def order_code(self, item: Item, task: str) -> int | None:
        """The order that was on screen, for an answer to this task to record."""
        order = self._order(item) if task in self._ranked else ()
        return order_code(order) if 2 <= len(order) <= MAX_CANDIDATES else None

    def _order(self, item: Item) -> Order:
        return shuffled_order(item, self._uid)
