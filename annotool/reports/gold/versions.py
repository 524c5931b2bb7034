"""The list of frozen versions, and the differences between two."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from annotool.model.gold_version import VersionInfo
from annotool.model.selection import Selection
from annotool.reports.blocks import Block, Figure, Figures, Paragraph, Section, Table
from annotool.reports.result import Result
from annotool.reports.times import iso_time, utc_time

_SHORT_HASH = 12
_CHANGES = ("added", "removed", "changed", "moved")


def version_json(info: VersionInfo) -> dict[str, Any]:
    return {
        "name": info.name,
        "task": info.task,
        "hash": info.hash,
        "frozen_at": iso_time(info.frozen_at),
        "frozen_by": info.frozen_by,
        "rule": info.rule,
        "counts": dict(info.counts),
    }


@dataclass(frozen=True)
class VersionList(Result):
    versions: Sequence[VersionInfo]

    @property
    def title(self) -> str:
        return "Gold versions"

    def sections(self) -> Sequence[Section]:
        return [Section("", self._blocks)]

    def table(self) -> Table:
        columns = ("Name", "Task", "Gold", "Gray", "Frozen", "Hash", "Rule")
        rows = [
            (
                info.name,
                info.task,
                info.counts["gold"],
                info.counts["gray"],
                utc_time(info.frozen_at),
                info.hash[:_SHORT_HASH],
                info.rule,
            )
            for info in self.versions
        ]
        return Table("", columns, rows, whole=True)

    def _blocks(self) -> list[Block]:
        return [self.table() if self.versions else Paragraph("No version has been frozen yet.")]

    def to_json(self) -> dict[str, Any]:
        return {"versions": [version_json(info) for info in self.versions]}


class Difference(NamedTuple):
    place: int
    item: str
    # "added" to the gold, "removed" from it, "changed" in value, or "moved" to another split.
    change: str
    old: str
    new: str


@dataclass(frozen=True)
class GoldDiff(Result):
    old: VersionInfo
    new: VersionInfo
    unchanged: int
    items: Sequence[Difference]
    # The new name of each label that was renamed or merged.
    renamed: Mapping[str, str]

    @property
    def counts(self) -> dict[str, int]:
        found = Counter(entry.change for entry in self.items)
        return {change: found[change] for change in _CHANGES} | {"unchanged": self.unchanged}

    @property
    def title(self) -> str:
        return f"Gold of {self.old.task}: from {self.old.name} to {self.new.name}"

    def sections(self) -> Sequence[Section]:
        return [Section("", self._blocks)]

    def _blocks(self) -> list[Block]:
        figures = [
            Figure(change.capitalize(), count, selection=self._selection(change))
            for change, count in self.counts.items()
            if count or change != "moved"
        ]
        blocks: list[Block] = [Figures(figures)]
        if self.old.hash == self.new.hash:
            blocks.append(Paragraph("The two versions have the same content and the same hash."))
        if self.old.rule != self.new.rule:
            blocks.append(Paragraph(f"Rule: {self.old.rule} → {self.new.rule}"))
        blocks += [Paragraph(f"Label: {old} → {new}") for old, new in self.renamed.items()]
        if self.items:
            columns = ("Item", "Change", self.old.name, self.new.name)
            blocks.append(Table("Items", columns, [entry[1:] for entry in self.items]))
        return blocks

    def _selection(self, change: str) -> Selection | None:
        def find() -> Any:
            return np.array([entry.place for entry in self.items if entry.change == change], int)

        return Selection(change.capitalize(), find) if change in _CHANGES else None

    def to_json(self) -> dict[str, Any]:
        fields = Difference._fields[1:]
        return {
            "old": version_json(self.old),
            "new": version_json(self.new),
            "counts": self.counts,
            "renamed": dict(self.renamed),
            "items": [dict(zip(fields, entry[1:], strict=True)) for entry in self.items],
        }
