"""What each gray share would leave of the gold."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from annotool.model.gold_rule import Rule
from annotool.reports.blocks import Block, Chart, Section, Series, Table
from annotool.reports.gold.balance import LabelCount
from annotool.reports.gold.wording import percent
from annotool.reports.result import Result

MOST_PERCENT = 80
ERROR_CAUTION = (
    "The expected error is the model's own estimate. It cannot see a mistake that most "
    "annotators share, so the real error is often higher."
)


@dataclass(frozen=True)
class GrayStep:
    share: float
    gold: int
    gray: int
    unresolved: int
    expected_error: float | None
    labels: Sequence[LabelCount]

    @property
    def emptied(self) -> list[str]:
        return [entry.label for entry in self.labels if entry.emptied]


@dataclass(frozen=True)
class GrayPreview(Result):
    task: str
    rule: Rule
    # One for each whole percent, from 0.
    steps: Sequence[GrayStep]

    @property
    def title(self) -> str:
        return f"Gray shares for {self.task} under the rule {self.rule.name}"

    def sections(self) -> Sequence[Section]:
        return [Section("", self._blocks)]

    def chart(self, share: float | None = None) -> Chart:
        points = [
            (100 * step.share, 100 * step.expected_error)
            for step in self.steps
            if step.expected_error is not None
        ]
        line = Series("Expected error", [x for x, _ in points], [y for _, y in points])
        axes = "Set aside (%)", "Expected error (%)"
        marker = None if share is None else 100 * share
        return Chart("Error of what stays", "lines", *axes, [line], marker=marker)

    def _blocks(self) -> list[Block]:
        rows = [
            (
                step.share,
                step.gold,
                step.gray,
                percent(step.expected_error),
                ", ".join(step.emptied),
            )
            for step in self.steps[:51:5]
        ]
        columns = ("Gray share", "Gold", "Gray", "Expected error", "Being emptied")
        return [Table("", columns, rows, ERROR_CAUTION, decimals=2), self.chart()]

    def to_json(self) -> dict[str, Any]:
        return asdict(self)
