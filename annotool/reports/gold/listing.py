"""Lists of items with their reasons, and the receipt for a ruling."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from annotool.model.estimate import Notice
from annotool.model.gold import Basis
from annotool.model.phrases import counted
from annotool.reports.blocks import Block, Paragraph, Section, Table
from annotool.reports.result import Result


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
