"""What a build or a version holds."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from annotool.model.arrays import IntArray
from annotool.model.estimate import Notice
from annotool.model.gold import Basis, Status, has_status
from annotool.model.gold_rule import Rule
from annotool.model.gold_version import VersionInfo
from annotool.model.selection import Selection
from annotool.reports.blocks import Block, Cell, Figure, Figures, Paragraph, Section, Table
from annotool.reports.gold.balance import LabelCount, balance_chart, balance_table
from annotool.reports.gold.versions import version_json
from annotool.reports.gold.wording import REASONS, percent
from annotool.reports.result import Result

_CAPTIONS = {
    Status.GOLD: "Gold",
    Status.GRAY: "Gray",
    Status.OPEN: "To decide",
    Status.PENDING: "Pending",
    Status.UNANSWERED: "Unanswered",
}


def status_counts(basis: IntArray, *, frozen: bool) -> dict[str, int]:
    """In a version, the unresolved and the pending items are among the gray ones."""
    gold, gray, unresolved, pending, unanswered = (
        int(has_status(basis, status).sum()) for status in _CAPTIONS
    )
    return {
        "items": len(basis),
        "gold": gold,
        "gray": gray + unresolved + pending if frozen else gray,
        "unresolved": unresolved,
        "pending": pending,
        "unanswered": unanswered,
    }


@dataclass(frozen=True)
class GoldSummary(Result):
    task: str
    rule: Rule
    # Each item's `Basis`.
    item_basis: IntArray = field(repr=False)
    labels: Sequence[LabelCount]
    # The model's estimate of the share of gold values that are wrong.
    expected_error: float | None
    notices: Sequence[Notice]
    version: VersionInfo | None
    # The gold items in each part.
    splits: Mapping[str, int]

    @cached_property
    def counts(self) -> dict[str, int]:
        return status_counts(self.item_basis, frozen=self.version is not None)

    @cached_property
    def basis(self) -> dict[str, int]:
        counts = np.bincount(self.item_basis, minlength=max(Basis) + 1)
        return {basis.word: int(counts[basis]) for basis in Basis if counts[basis]}

    @property
    def title(self) -> str:
        if self.version is None:
            return f"Gold standard of {self.task}"
        return f"Gold version {self.version.name} of {self.task}"

    def sections(self) -> Sequence[Section]:
        return [Section("Overview", self._overview)]

    def basis_table(self) -> Table:
        present = sorted((Basis[word.upper()] for word in self.basis), key=lambda b: (not b, b))
        rows = [
            (self._caption(basis.status), REASONS[basis], self._items_on(basis))
            for basis in present
        ]
        return Table("How the items got there", ("Status", "Basis", "Items"), rows)

    def _overview(self) -> list[Block]:
        about = [Paragraph(f"Rule: {self.rule}")]
        if self.version:
            about.append(Paragraph(self.version.hash, "SHA-256", quotable=True))
        blocks: list[Block] = [Figures(self._figures()), *about, self.basis_table()]
        if self.labels:
            blocks += [balance_table(self.labels), balance_chart(self.labels)]
        if self.splits:
            blocks.append(Table("Splits", ("Part", "Gold items"), list(self.splits.items())))
        return blocks

    def _figures(self) -> list[Figure]:
        counts = self.counts
        figures = [Figure("Gold", counts["gold"]), Figure("Gray", counts["gray"])]
        if self.version is None:
            figures.append(Figure("To decide", counts["unresolved"]))
            figures += [Figure("Pending", counts["pending"])] if counts["pending"] else []
        if self.expected_error is not None:
            caption = "the model's own estimate, often optimistic"
            figures.append(Figure("Expected error", percent(self.expected_error), caption))
        return figures

    def _caption(self, status: Status) -> str:
        left_out = self.version and status in (Status.OPEN, Status.PENDING)
        return _CAPTIONS[Status.GRAY if left_out else status]

    def _items_on(self, basis: Basis) -> Cell:
        selection = Selection(REASONS[basis], lambda: np.flatnonzero(self.item_basis == basis))
        return Cell(self.basis[basis.word], selection)

    def to_json(self) -> dict[str, Any]:
        return {
            "task": self.task,
            "rule": asdict(self.rule),
            "version": self.version and version_json(self.version),
            "counts": self.counts,
            "basis": self.basis,
            "labels": [asdict(entry) for entry in self.labels],
            "splits": dict(self.splits),
            "expected_error": self.expected_error,
            "notices": [notice.to_json() for notice in self.notices],
        }
