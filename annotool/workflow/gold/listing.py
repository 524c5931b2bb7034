"""Items that are not simply gold, each with its reason."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from annotool.kinds import kind_named
from annotool.model.arrays import IntArray
from annotool.model.gold import Basis, Rule, Standing
from annotool.model.items import Items
from annotool.model.messages import Notice, counted
from annotool.model.task import Task
from annotool.reports.blocks import Block, Paragraph, Section, Table
from annotool.reports.result import Result
from annotool.workflow.gold.wording import reason_for


class ListedItem(NamedTuple):
    item: str
    basis: Basis
    reason: str
    # A person, an imported file or a rule.
    by: str
    # The gold value or the proposal, for reading. None for a tie.
    value: str | None
    confidence: float | None


@dataclass(frozen=True)
class ItemList(Result):
    name: str
    items: Sequence[ListedItem]
    notices: Sequence[Notice] = ()
    # The terminal shows every row without being asked.
    whole: bool = False

    @property
    def title(self) -> str:
        return f"{self.name}: {counted(len(self.items), 'item')}"

    def sections(self) -> Sequence[Section]:
        return [Section("", self._blocks)]

    def _blocks(self) -> list[Block]:
        if not self.items:
            return [Paragraph(f"{self.name}: no items.")]
        rows = [(e.item, e.reason, e.by, e.value or "", e.confidence) for e in self.items]
        columns = ("Item", "Reason", "By", "Best value", "Confidence")
        return [Table("", columns, rows, decimals=2, whole=self.whole)]

    def to_json(self) -> dict[str, Any]:
        return {
            "items": [entry._asdict() | {"basis": entry.basis.word} for entry in self.items],
            "notices": [notice.to_json() for notice in self.notices],
        }


@dataclass(frozen=True)
class Ruled(Result):
    action: str
    items: int
    summary: str
    notices: Sequence[Notice] = ()

    @property
    def title(self) -> str:
        return self.action.capitalize()

    def sections(self) -> Sequence[Section]:
        return [Section("", lambda: [Paragraph(self.summary)])]

    def to_json(self) -> dict[str, Any]:
        notices = [notice.to_json() for notice in self.notices]
        return {"action": self.action, "items": self.items, "notices": notices}


def listed_items(
    task: Task, rule: Rule, items: Items, standing: Standing, chosen: IntArray
) -> list[ListedItem]:
    kind, ids = kind_named(task.kind), items.ids
    texts = items.texts if kind.needs_text else None
    by_rule = f"rule {rule.name}"
    reasons = {basis: (basis, reason_for(basis, None)) for basis in Basis}
    columns = standing.basis, standing.ruling, standing.confidence
    listed = []
    for index, code, ruling_id, sure in zip(
        chosen.tolist(), *(column[chosen].tolist() for column in columns), strict=True
    ):
        (basis, reason), ruling = reasons[code], standing.rulings.get(ruling_id)
        value = standing.best_value(index)
        listed.append(
            ListedItem(
                ids[index],
                basis,
                reason_for(basis, ruling) if ruling else reason,
                ruling.by if ruling else by_rule,
                None if value is None else kind.describe(value, texts[index] if texts else None),
                None if value is None else sure,
            )
        )
    return listed
