"""The runs that a project keeps."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from annotool.model.phrases import counted
from annotool.model.run import Run
from annotool.reports.blocks import Block, Paragraph, Section, Table
from annotool.reports.result import Result, json_data
from annotool.reports.scoring.parts import Rows
from annotool.reports.scoring.titles import title_of
from annotool.reports.times import local_time


@dataclass(frozen=True)
class RunList(Result):
    runs: Sequence[Run]

    @property
    def title(self) -> str:
        return counted(len(self.runs), "run")

    def sections(self) -> Sequence[Section]:
        return [Section("Runs", self._blocks)]

    def to_json(self) -> dict[str, Any]:
        return {"runs": [json_data(vars(run)) for run in self.runs]}

    def _blocks(self) -> list[Block]:
        if not self.runs:
            return [Paragraph("Scoring a system against the project keeps it as a run.")]
        rows: Rows = [
            [
                run.task,
                run.name,
                run.gold_version + (f", {run.split}" if run.split else ""),
                title_of(run.measure),
                run.score,
                local_time(run.scored_at),
            ]
            for run in self.runs
        ]
        return [Table("", ["Task", "Run", "Gold", "Measure", "Score", "Scored"], rows, whole=True)]
