"""Who was given how much."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from annotool.model.estimate import Notice
from annotool.model.phrases import counted
from annotool.reports.blocks import Block, Paragraph, Section, Table
from annotool.reports.result import Result


class Share(NamedTuple):
    name: str
    added: int
    # Assigned and not started, the added ones included.
    to_do: int


@dataclass(frozen=True)
class AssignResult(Result):
    annotators: Sequence[Share]
    notices: Sequence[Notice]

    @property
    def title(self) -> str:
        return "Assignment"

    @property
    def added(self) -> int:
        return sum(share.added for share in self.annotators)

    @property
    def summary(self) -> str:
        if not self.added:
            return "Nothing new was assigned."
        people = sum(share.added > 0 for share in self.annotators)
        return f"Made {counted(self.added, 'assignment')}, to {counted(people, 'annotator')}."

    def sections(self) -> Sequence[Section]:
        return [Section(self.title, self._blocks)]

    def _blocks(self) -> list[Block]:
        table = Table("By annotator", ("Annotator", "Added", "To do"), self.annotators)
        return [Paragraph(self.summary), table]

    def to_json(self) -> dict[str, Any]:
        return {
            "added": self.added,
            "annotators": [share._asdict() for share in self.annotators],
            "notices": [notice.to_json() for notice in self.notices],
        }
