"""What an export of a gold version wrote."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from annotool.model.estimate import Notice
from annotool.model.gold_version import VersionInfo
from annotool.model.phrases import counted
from annotool.reports.blocks import Paragraph, Section
from annotool.reports.gold.versions import version_json
from annotool.reports.result import Result


@dataclass(frozen=True)
class GoldExport(Result):
    version: VersionInfo
    path: Path
    format: str
    gold: int
    gray: int
    with_gray: bool
    gray_list: Path | None
    card: Path | None
    notices: Sequence[Notice]

    @property
    def title(self) -> str:
        return "Export"

    @property
    def summary(self) -> str:
        gold, gray = counted(self.gold, "gold item"), counted(self.gray, "gray item")
        sentences = [f"Wrote {f'{gold} and {gray}' if self.with_gray else gold} to {self.path}."]
        if self.gray_list:
            sentences.append(f"Wrote {gray} to {self.gray_list}.")
        elif self.gray and not self.with_gray:
            sentences.append(f"Left out {gray}.")
        if self.card:
            sentences.append(f"Wrote the data card to {self.card}.")
        return " ".join(sentences)

    def sections(self) -> Sequence[Section]:
        return [Section("", lambda: [Paragraph(self.summary)])]

    def to_json(self) -> dict[str, Any]:
        paths = {"path": self.path, "gray_list": self.gray_list, "card": self.card}
        return {
            "version": version_json(self.version),
            **{name: path and str(path) for name, path in paths.items()},
            "format": self.format,
            "gold": self.gold,
            "gray": self.gray,
            "with_gray": self.with_gray,
            "notices": [notice.to_json() for notice in self.notices],
        }
