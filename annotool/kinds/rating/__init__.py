"""A point on a scale: one of the task's ordered labels or, where it has none, a number."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from annotool.kinds.base import Form, Kind
from annotool.kinds.cells import label_name, number_text
from annotool.kinds.rating.points import as_number, points_of
from annotool.model.agreement_settings import LEVELS, AgreementSettings
from annotool.model.answers import Answers
from annotool.model.arrays import FloatArray
from annotool.model.errors import InputError
from annotool.model.messages import translatable
from annotool.model.task import Scale, Task
from annotool.model.values import Value

if TYPE_CHECKING:
    from annotool.kinds.agreement import Study
    from annotool.kinds.consensus import Consensus
    from annotool.kinds.scoring import Scoring


class RatingKind(Kind):
    name = "rating"
    title = "Rating"
    description = translatable("Place each item on a scale of ordered labels or numbers.")
    forms = (Form.LABEL, Form.NUMBER)
    task_settings = ("scale",)
    rule_settings = ("average", "tolerance")
    levels = LEVELS

    def coerce(self, task: Task, raw: Any) -> str | float:
        return label_name(raw) if task.labels else as_number(raw)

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
                "off_scale",
                "{value} is off the scale of the task {task!r}, which runs from {low} to {high}.",
                value=number_text(value),
                task=task.name,
                low=number_text(scale.low),
                high=number_text(scale.high),
            )
        return value

    def form(self, task: Task) -> Form:
        return Form.LABEL if task.labels else Form.NUMBER

    def points(self, task: Task, values: Sequence[Value]) -> FloatArray:
        return points_of(task, values)

    def fit_task(self, task: Task, values: Sequence[Value], scale: Scale | None) -> Task:
        """The desk needs a scale to show. One that nobody declared grows to hold the numbers."""
        numbers = [value for value in values if isinstance(value, float)]
        if task.declared or not numbers:
            return task
        step = float(all(number.is_integer() for number in numbers))
        if scale:
            numbers, step = [*numbers, scale.low, scale.high], min(step, scale.step)
        low, high = min(numbers), max(numbers)
        return replace(task, scale=Scale(low, high if high > low else low + 1, step))

    def value_type(self, task: Task) -> str:
        return "label" if task.labels else "number"

    def choices(self, task: Task) -> Sequence[str]:
        return task.label_names

    def differing_labels(self, value: Any, rivals: Sequence[Any]) -> set[str]:
        """All of a value differs, so nothing need stand out."""
        return set()

    def study(self, votes: Answers, settings: AgreementSettings) -> Study:
        from annotool.kinds.rating.agreement import RatingStudy

        return RatingStudy(self, votes, settings)

    @property
    def consensus(self) -> Consensus:
        from annotool.kinds.rating.consensus import RatingConsensus

        return RatingConsensus()

    @property
    def scoring(self) -> Scoring:
        from annotool.kinds.rating.scoring import RatingScoring

        return RatingScoring(self)
