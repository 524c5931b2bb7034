"""A planned batch, and what it is likely to change."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from annotool.model.messages import Notice, counted
from annotool.model.selection import Selection
from annotool.model.serialising import json_keys
from annotool.reports.blocks import (
    Block,
    Cell,
    Chart,
    Figure,
    Figures,
    Paragraph,
    Section,
    Series,
    Table,
)
from annotool.reports.result import Result

# More answers pay while at least this share of those on doubtful items changes a label.
MIN_CHANGE_RATE = 0.05

_REASONS = {"random": "Random share", "unanswered": "No answer yet", "doubt": "In doubt"}


@json_keys("item", "annotator", "reason", "purpose", "answers", "label")
class Request(NamedTuple):
    """One answer to ask for."""

    item: str
    annotator: str | None
    # "random", "unanswered" or "doubt".
    reason: str
    # How the answer is recorded: "independent" or "tie_break".
    purpose: str
    # How many votes the item has, and the value that the `model` rule gives it now.
    answers: int
    label: str | None
    # The item's position among all items.
    position: int


def item_cell(id: str, position: int) -> Cell:
    return Cell(id, Selection(f"Item {id}", np.array([position])))


class Load(NamedTuple):
    name: str
    added: int
    # The open items of this task, the added ones included.
    to_do: int


@json_keys("changes", "change_rate", "pays", "curve")
@dataclass(frozen=True)
class Forecast:
    """Counts of labels that change. A change need not be a correction, so none is an error rate."""

    # How many labels the batch is expected to change.
    changes: float
    # The same per answer on the doubtful items, if the batch has any.
    change_rate: float | None
    # Pairs of a batch's size and the changes that it is expected to make.
    curve: Sequence[tuple[int, float]]

    @property
    def pays(self) -> bool:
        return self.change_rate is None or self.change_rate >= MIN_CHANGE_RATE

    @property
    def advice(self) -> str:
        if self.change_rate is None:
            return "These answers come first. Whether more will pay shows once they are in."
        often = f"about 1 answer in {round(1 / max(self.change_rate, 0.001)):,}"
        if self.pays:
            return f"More answers still pay: on the doubtful items, {often} will change a label."
        return (
            f"A batch of this size no longer pays: on the doubtful items, only {often} will change "
            "a label. Ask for fewer, or decide the rest yourself. An audit tells how good the "
            "gold is."
        )


@json_keys("task", "items", "annotators", "forecast", "used_text", "batch", "notices")
@dataclass(frozen=True)
class BatchPlan(Result):
    task: str
    # Best first.
    items: Sequence[Request]
    annotators: Sequence[Load]
    # None for a kind that is only ranked by doubt, and before the first answer.
    forecast: Forecast | None
    # The items' texts served as a prior.
    used_text: bool
    notices: Sequence[Notice]
    # The name of the batch, once it is handed out.
    batch: str | None = None

    @property
    def title(self) -> str:
        return "The next batch"

    @property
    def ids(self) -> list[str]:
        return [request.item for request in self.items]

    @property
    def summary(self) -> str:
        if not self.items:
            return "There is nothing to ask for."
        answers = counted(len(self.items), "answer")
        if self.batch:
            return f"Asked for {answers}, as “{self.batch}”."
        return f"This plan asks for {answers}. Nothing is assigned yet."

    def sections(self) -> Sequence[Section]:
        sections = [Section("Overview", self._overview), Section("Items", self._items)]
        if self.forecast and self.items:
            sections.append(Section("Batch size", self._curve, detailed=True))
        return sections

    def _overview(self) -> list[Block]:
        counts = Counter(request.reason for request in self.items)
        figures = [Figure(title, counts[reason]) for reason, title in _REASONS.items()]
        blocks: list[Block] = [Figures(figures), Paragraph(self.summary)]
        if self.forecast and self.items:
            figures.append(Figure("Likely changes", round(self.forecast.changes)))
            blocks.append(Paragraph(self.forecast.advice))
        if self.annotators:
            blocks.append(Table("By annotator", ("Annotator", "Added", "To do"), self.annotators))
        return blocks

    def _items(self) -> list[Block]:
        rows = [
            (
                item_cell(each.item, each.position),
                *([each.annotator] if self.annotators else []),
                _REASONS[each.reason],
                each.purpose,
                each.answers,
                each.label or "",
            )
            for each in self.items
        ]
        who = ["Annotator"] if self.annotators else []
        columns = ("Item", *who, "Why", "Purpose", "Answers", "Label now")
        return [Table("Items", columns, rows, whole=True)]

    def _curve(self) -> list[Block]:
        assert self.forecast
        answers, changes = zip(*self.forecast.curve, strict=True)
        return [
            Chart(
                "What a batch of each size would change",
                "lines",
                "Answers in the batch",
                "Labels likely to change",
                [Series("Labels likely to change", answers, changes)],
                "Where the line flattens, more answers stop paying. A change is not always a "
                "correction, and only an audit measures the gold's error.",
                marker=len(self.items),
            )
        ]
