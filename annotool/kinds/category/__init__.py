"""One label an item."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from annotool.kinds.base import Form, Kind
from annotool.kinds.cells import label_name
from annotool.model.agreement_settings import LEVELS
from annotool.model.task import Task

if TYPE_CHECKING:
    from annotool.kinds.agreement import Agreement
    from annotool.kinds.consensus import Consensus
    from annotool.kinds.scoring import Scoring


class CategoryKind(Kind):
    name = "category"
    title = "One label"
    description = "Choose one label for each item."
    single = True
    forms = (Form.LABEL,)
    levels = LEVELS

    def coerce(self, task: Task, raw: Any) -> str:
        return label_name(raw)

    def to_cell(self, value: str) -> str:
        return value

    def labels_in(self, value: str) -> Iterable[str]:
        return (value,)

    def relabel(self, value: str, names: Mapping[str, str]) -> str:
        return names[value]

    def value_type(self, task: Task) -> str:
        return "label"

    def choices(self, task: Task) -> Sequence[str]:
        return task.label_names

    def differing_labels(self, value: Any, rivals: Sequence[Any]) -> set[str]:
        """All of a value differs, so nothing need stand out."""
        return set()

    @property
    def agreement(self) -> Agreement:
        from annotool.kinds.category.agreement import CategoryAgreement

        return CategoryAgreement()

    @property
    def consensus(self) -> Consensus:
        from annotool.kinds.category.consensus import CategoryConsensus

        return CategoryConsensus()

    @property
    def scoring(self) -> Scoring:
        from annotool.kinds.category.scoring import CategoryScoring

        return CategoryScoring()
