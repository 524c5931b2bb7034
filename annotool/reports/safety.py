"""The results of backing up, restoring, copying and checking."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

from annotool.reports.blocks import Block, Paragraph, Section, Table
from annotool.reports.result import Result
from annotool.reports.times import local_time


@dataclass(frozen=True)
class Copied(Result):
    action: str
    source: str
    target: str
    # Where the project that stood at `target` is now.
    kept: Path | None = None

    @property
    def title(self) -> str:
        return self.action

    @property
    def summary(self) -> str:
        kept = f" What stood there is kept as {self.kept}." if self.kept else ""
        return f"Copied {self.source} to {self.target}.{kept}"

    def sections(self) -> Sequence[Section]:
        return [Section(self.title, lambda: [Paragraph(self.summary)])]

    def to_json(self) -> dict[str, Any]:
        return {"source": self.source, "target": self.target, "kept": self.kept and str(self.kept)}


@dataclass(frozen=True)
class BackupList(Result):
    folder: Path
    # Each one's path, time and reason, newest first.
    backups: Sequence[tuple[Path, datetime, str]]

    @property
    def title(self) -> str:
        return "Backups"

    def sections(self) -> Sequence[Section]:
        return [Section(self.title, self._blocks)]

    def _blocks(self) -> list[Block]:
        if not self.backups:
            return [Paragraph(f"There is no backup in {self.folder}.")]
        rows = [
            (local_time(made_at.timestamp()), reason, path.name)
            for path, made_at, reason in self.backups
        ]
        return [Table(f"In {self.folder}", ("Made", "Why", "File"), rows)]

    def to_json(self) -> dict[str, Any]:
        return {
            "backups": [
                {"path": str(path), "made_at": made_at.isoformat(), "reason": reason}
                for path, made_at, reason in self.backups
            ]
        }


@dataclass(frozen=True)
class CheckResult(Result):
    location: str
    faults: Sequence[str]

    @property
    def title(self) -> str:
        return "Check"

    @property
    def summary(self) -> str:
        if not self.faults:
            return f"{self.location} is sound."
        advice = "`annotool restore` brings back a backup, and keeps this file too."
        return "\n".join([f"{self.location} is damaged:", *self.faults, advice])

    def sections(self) -> Sequence[Section]:
        return [Section(self.title, lambda: [*map(Paragraph, self.summary.splitlines())])]

    def to_json(self) -> dict[str, Any]:
        return {"sound": not self.faults, "faults": list(self.faults)}
