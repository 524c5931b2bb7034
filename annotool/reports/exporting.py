"""What an export wrote."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from annotool.model.estimate import Notice
from annotool.model.phrases import counted
from annotool.reports.blocks import Paragraph, Section
from annotool.reports.result import Result


@dataclass(frozen=True)
class ExportResult(Result):
    path: Path
    format: str
    # The rows of a table, or the values in another format.
    records: int
    files: int
    notices: Sequence[Notice]
    # What a record is.
    unit: str

    @property
    def title(self) -> str:
        return "Export"

    @property
    def summary(self) -> str:
        folder = f", a folder of {counted(self.files, 'file')}" if self.files != 1 else ""
        return f"Wrote {counted(self.records, self.unit)} to {self.path}{folder}."

    def sections(self) -> Sequence[Section]:
        return [Section(self.title, lambda: [Paragraph(self.summary)])]

    def to_json(self) -> dict[str, Any]:
        return {
            "path": str(self.path),
            "format": self.format,
            "records": self.records,
            "unit": self.unit,
            "files": self.files,
            "notices": [notice.to_json() for notice in self.notices],
        }
