"""What went into a package, and what came back."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from annotool.model.conflict import Conflict
from annotool.model.estimate import Notice
from annotool.model.phrases import counted
from annotool.reports.blocks import Block, Paragraph, Section, Table
from annotool.reports.result import Result
from annotool.reports.team.conflicts import conflict_blocks, conflicts_json


@dataclass(frozen=True)
class PackResult(Result):
    path: Path
    annotator: str
    items: int
    answers: int

    @property
    def title(self) -> str:
        return "Package"

    @property
    def summary(self) -> str:
        own = f", with {counted(self.answers, 'answer')} of their own" if self.answers else ""
        return f"Wrote {self.path}: {counted(self.items, 'item')} for {self.annotator}{own}."

    def sections(self) -> Sequence[Section]:
        return [Section(self.title, lambda: [Paragraph(self.summary)])]

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "path": str(self.path)}


class MergedFile(NamedTuple):
    file: str
    new: int
    changed: int
    revisions_added: int
    revisions_known: int


@dataclass(frozen=True)
class MergeResult(Result):
    files: Sequence[MergedFile]
    # All that the project has after the merge, not only those that it brought.
    conflicts: Sequence[Conflict]
    preview: bool
    notices: Sequence[Notice]

    @property
    def title(self) -> str:
        return "Merge preview" if self.preview else "Merge"

    @property
    def has_news(self) -> bool:
        return any(file.revisions_added for file in self.files)

    @property
    def summary(self) -> str:
        if not self.has_news:
            return "There is nothing new to merge."
        new = counted(sum(file.new for file in self.files), "new answer")
        changed = sum(file.changed for file in self.files)
        return (
            f"{'Merging would bring' if self.preview else 'Merged'} {new} and {changed:,} changed."
        )

    def sections(self) -> Sequence[Section]:
        return [Section(self.title, self._blocks)]

    def _blocks(self) -> list[Block]:
        columns = ("File", "New answers", "Changed", "Revisions added", "Known already")
        rows = [file._replace(file=Path(file.file).name) for file in self.files]
        files = Table("By file", columns, rows)
        return [Paragraph(self.summary), files, *conflict_blocks(self.conflicts)]

    def to_json(self) -> dict[str, Any]:
        return {
            "preview": self.preview,
            "files": [file._asdict() for file in self.files],
            "conflicts": conflicts_json(self.conflicts),
            "notices": [notice.to_json() for notice in self.notices],
        }
