"""One label per item."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from annotool.kinds.base import Form, Kind
from annotool.kinds.cells import label_name
from annotool.kinds.measures import Needs, needs
from annotool.model.agreement_settings import LEVELS, AgreementSettings
from annotool.model.answers import Answers
from annotool.model.messages import translatable
from annotool.model.task import Task

if TYPE_CHECKING:
    from annotool.kinds.agreement import Study
    from annotool.kinds.scoring import Scoring


class CategoryKind(Kind):
    name = "category"
    title = "One label"
    description = translatable("Choose one label for each item.")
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

    def study(self, votes: Answers, settings: AgreementSettings) -> Study:
        """Labels are read as ratings where the level or a measure calls for their order."""
        from annotool.kinds.label_agreement import LabelStudy
        from annotool.kinds.rating.agreement import RatingStudy

        needs_order = settings.distances is None and any(
            needs(name, Needs.ORDER) for name in settings.measures or ()
        )
        if settings.level in (None, "nominal") and not needs_order:
            return LabelStudy(self, votes, settings)
        return RatingStudy(self, votes, replace(settings, level=settings.level or "nominal"))

    @property
    def scoring(self) -> Scoring:
        from annotool.kinds.category.scoring import CategoryScoring

        return CategoryScoring(self)
