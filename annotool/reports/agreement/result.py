"""Agreement on one task: the measures, what they mean, and where to look next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from annotool.model.agreement_settings import Settings
from annotool.model.defaults import TASK_NAME
from annotool.model.estimate import Estimate, Notice
from annotool.model.selection import Selection
from annotool.reports.agreement import overview, wording
from annotool.reports.agreement.findings import Breakdown, Diagnosis, Finder
from annotool.reports.blocks import Block, Paragraph, Section
from annotool.reports.result import Result, json_data


@dataclass(frozen=True)
class Description:
    """A measure as a paper would name it."""

    title: str
    variant: str
    interval_method: str | None = None


@dataclass(frozen=True)
class AgreementResult(Result):
    task: str
    kind: str
    # What the source was taken to be, as in "3 annotators, 445 items, wide table".
    understood: str
    # Of items, annotators and answers; and shared_items, which have at least two answers.
    counts: Mapping[str, int]
    measures: Mapping[str, Estimate]
    # The name of the measure that leads the report.
    headline: str
    notices: Sequence[Notice]
    settings: Settings
    # Every measure that the task has, given or not.
    offered: Mapping[str, Description]
    # How many more items need a second answer for the headline's interval to be this narrow.
    wanted_width: float
    items_needed: int | None
    gray_items: int
    # The same measures, where there are gray items to leave out.
    without_gray: Mapping[str, Estimate] | None
    # Each annotator against their own first round.
    intra_annotator: Breakdown | None
    diagnosis: Diagnosis
    # The item fields that were asked for.
    by: Sequence[str]
    shared: Selection
    disputed: Selection
    not_gray: Selection
    # The JSON holds the diagnosis too.
    details: bool = False

    @property
    def title(self) -> str:
        return "Agreement" if self.task == TASK_NAME else f"Agreement on {self.task}"

    @property
    def shown(self) -> list[str]:
        """The measures in the table. Cohen's kappa, undefined for a team, is there on request."""
        is_team = self.settings.measures is None and self.counts["annotators"] > 2
        return [name for name in self.measures if not (is_team and name == "cohen_kappa")]

    @property
    def reading(self) -> str:
        """What the headline figure means, in plain words."""
        return wording.reading(self)

    @property
    def methods(self) -> str:
        """A paragraph for a paper."""
        return wording.methods(self)

    @property
    def signature(self) -> str:
        return wording.signature(self)

    def sections(self) -> Sequence[Section]:
        found = self.diagnosis
        no_labels = "It takes labels, on items that have at least two answers."
        no_pairs = "No two annotators have answered the same item."
        no_fields = "The items have no field that sorts them into groups."
        no_times = "The answers have no times, or all are of one moment and one set of guidelines."
        return [
            Section("Overview", lambda: overview.blocks(self)),
            _section("Labels", found.labels, no_labels),
            _section("Confusions", found.confusions, no_labels),
            _section("Annotators", found.annotators, no_pairs),
            _section("Pairs", found.pairs, no_pairs),
            _section("Fields", found.fields, no_fields, detailed=not self.by),
            _section("Over time", found.time, no_times),
            Section("For a paper", self._quotations, detailed=True),
        ]

    def _quotations(self) -> list[Block]:
        return [
            Paragraph(self.methods, "Methods", quotable=True),
            Paragraph(self.signature, "Signature", quotable=True),
        ]

    def to_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {
            "task": self.task,
            "kind": self.kind,
            "understood": self.understood,
            "counts": dict(self.counts),
            "measures": json_data(self.measures),
            "headline": self.headline,
            "reading": self.reading,
            "wanted_width": self.wanted_width,
            "items_needed": self.items_needed,
        }
        if self.without_gray is not None:
            data |= {"gray_items": self.gray_items, "without_gray": json_data(self.without_gray)}
        if self.intra_annotator is not None:
            data["intra_annotator"] = self.intra_annotator.to_json()
        sides = vars(self.diagnosis) if self.details else {}
        sides = sides | ({"fields": self.diagnosis.fields} if self.by else {})
        if sides:
            data["diagnosis"] = {name: find().to_json() for name, find in sides.items()}
        notices = [notice.to_json() for notice in self.notices]
        return data | {"methods": self.methods, "notices": notices, "signature": self.signature}


def _section(title: str, find: Finder, otherwise: str, *, detailed: bool = True) -> Section:
    return Section(title, lambda: find().blocks() or [Paragraph(otherwise)], detailed, find)
