"""A point on a scale: one of the task's ordered labels or, where it has none, a number."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from annotool.kinds.base import Kind
from annotool.kinds.cells import label_name, number_text
from annotool.model.errors import InputError
from annotool.model.task import Task
from annotool.model.values import Value

if TYPE_CHECKING:
    from annotool.kinds.agreement import Agreement
    from annotool.kinds.consensus import Consensus
    from annotool.kinds.scoring import Scoring


class RatingKind(Kind):
    name = "rating"
    title = "Rating"
    description = "Place each item on a scale of ordered labels or numbers."
    single = True
    ordered = True

    def coerce(self, task: Task, raw: Any) -> str | float:
        if task.labels:
            return label_name(raw)
        try:
            number = float(raw)
        except (TypeError, ValueError, OverflowError):
            number = math.nan
        if not math.isfinite(number):
            raise InputError(
                f"{raw!r} is not a number. For a scale of words, give their order with --labels."
            )
        # Adding zero turns -0.0 into 0.0.
        return number + 0.0

    def to_cell(self, value: str | float) -> str:
        return value if isinstance(value, str) else number_text(value)

    def labels_in(self, value: str | float) -> Iterable[str]:
        return (value,) if isinstance(value, str) else ()

    def relabel(self, value: str | float, names: Mapping[str, str]) -> str | float:
        return names[value] if isinstance(value, str) else value

    def check(self, task: Task, raw: Any, text: str | None = None) -> Value:
        value, scale = super().check(task, raw), task.scale
        if isinstance(value, float) and scale and not scale.low <= value <= scale.high:
            raise InputError(
                f"{number_text(value)} is off the scale of the task {task.name!r}, which runs "
                f"from {number_text(scale.low)} to {number_text(scale.high)}."
            )
        return value

    @property
    def agreement(self) -> Agreement:
        from annotool.kinds.rating.agreement import RatingAgreement

        return RatingAgreement()

    @property
    def consensus(self) -> Consensus:
        from annotool.kinds.rating.consensus import RatingConsensus

        return RatingConsensus()

    @property
    def scoring(self) -> Scoring:
        from annotool.kinds.rating.scoring import RatingScoring

        return RatingScoring()
