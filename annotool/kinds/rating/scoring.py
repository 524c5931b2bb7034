"""Scoring ratings, as points on the number line."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from annotool.kinds.cells import label_name, number_text
from annotool.kinds.rating.points import as_number, label_points
from annotool.kinds.scoring import (
    NO_PREDICTION,
    Alignment,
    Baseline,
    Comparison,
    Confusion,
    Outputs,
    Scoring,
    ScoringInput,
)
from annotool.model.arrays import FloatArray
from annotool.model.errors import InputError
from annotool.model.items import Item
from annotool.model.messages import listed
from annotool.model.task import Task
from annotool.model.values import Value
from annotool.stats.item_statistics import ItemStatistics, undefined_statistics
from annotool.stats.scoring import ratings

_MEASURES = ("mae", "rmse", "pearson", "spearman", "kappa_quadratic", "kappa_linear", "accuracy")
_FAMILIES = {
    **dict.fromkeys(("mae", "rmse", "accuracy"), "errors"),
    **dict.fromkeys(("pearson", "kappa_quadratic"), "moments"),
}
# With more distinct ratings than this, they are measurements and not steps on a scale.
_MAX_POINTS = 101
# The product of two variances still fits in a float.
_LARGEST = 1e70


class RatingComparison(Comparison):
    """Every side's `values` are the same sorted array of all the points that occur."""

    @property
    def measures(self) -> Sequence[str]:
        return _MEASURES if self._stepped else _MEASURES[:-2]

    @property
    def headline(self) -> Sequence[str]:
        return _MEASURES[:5]

    def family(self, measure: str) -> str:
        return _FAMILIES.get(measure, measure)

    def compute(self, family: str) -> ItemStatistics:
        if family == "errors":
            return self._errors()
        if family == "moments":
            return ratings.moment_statistics(*self._points)
        if family == "spearman":
            return ratings.spearman_statistics(*self._points, self.design)
        return self._linear_kappa()

    def baseline(self) -> Baseline:
        up_to = np.bincount(self.gold.value, self.weights).cumsum()
        median = int(np.searchsorted(up_to, up_to[-1] / 2))
        return self.always(median, f"the median rating, {self._name(self.gold.values[median])}")

    def losses(self) -> FloatArray:
        return np.asarray(self.by_row("mae").rows[:, 0])

    def alignment(self, row: int, item: Item) -> Alignment:
        return [(self._name(self.gold[row]), self._name(self.system[row]))]

    def shown(self, row: int) -> tuple[Value, Value | None]:
        predicted = self.system[row]
        return self._name(self.gold[row]), None if predicted is None else self._name(predicted)

    @property
    def has_confusion(self) -> bool:
        return self._stepped and len(self.gold.values) <= 2 * len(np.unique(self.gold.value)) + 1

    def confusion(self) -> Confusion:
        points, answered = self.gold.values, self.system.answered
        names = [*map(self._name, points), *([] if answered.all() else [NO_PREDICTION])]
        system = np.where(answered, self.system.value, len(points))
        return Confusion(names, np.arange(len(system)), self.gold.value, system)

    @property
    def _stepped(self) -> bool:
        return len(self.gold.values) <= _MAX_POINTS

    @cached_property
    def _points(self) -> tuple[FloatArray, FloatArray]:
        points = np.append(self.gold.values, np.nan)
        return points[self.gold.value], points[self.system.value]

    def _errors(self) -> ItemStatistics:
        scale = self.task.scale
        stated = [*self._names, *((scale.low, scale.high) if scale else ())]
        # The ratings seen so far do not say where a scale ends.
        width = float(np.ptp(stated)) if self.task.declared and len(set(stated)) > 1 else None
        return ratings.error_statistics(*self._points, width)

    def _linear_kappa(self) -> ItemStatistics:
        if not self._stepped:
            reason = f"there are more than {_MAX_POINTS} distinct ratings"
            return undefined_statistics(["kappa_linear"], reason, len(self.gold))
        return ratings.linear_kappa_statistics(*self._points, self.gold.values)

    @cached_property
    def _names(self) -> dict[float, str]:
        return {point: name for name, point in label_points(self.task).items()}

    def _name(self, point: float | None) -> str:
        if point is None:
            return NO_PREDICTION
        return self._names.get(point) or number_text(round(point, 4))


class RatingScoring(Scoring):
    comparison = RatingComparison
    offered = _MEASURES
    max_vote_pairs = 400_000
    missing_rule = (
        "Each is off by the whole width of the declared scale, and leaves correlations undefined. "
        "With no declared scale, MAE and RMSE are undefined too"
    )

    def takes(self, outputs: Outputs) -> bool:
        return outputs.columnar or outputs.numeric

    def coerce(self, task: Task, raw: Any) -> Any:
        """A label, or any number: a system may predict between the steps of a scale."""
        if task.labels and label_name(raw) in task.label_names:
            return label_name(raw)
        try:
            return as_number(raw)
        except InputError:
            if task.labels:
                return label_name(raw)
            raise

    def prepare(self, inputs: ScoringInput) -> ScoringInput:
        sides, named = [inputs.gold, *inputs.systems], label_points(inputs.task)
        own = [_points(side, named) for side in sides]
        points = np.unique(np.concatenate([*own, list(named.values())]))
        if max(-points[0], points[-1]) > _LARGEST:
            raise InputError(
                "rating_too_large",
                "A rating is too large to score: the limit is {limit:g}.",
                limit=_LARGEST,
            )
        gold, *systems = (
            replace(side.recoded(points, np.searchsorted(points, used)), scores=None)
            for side, used in zip(sides, own, strict=True)
        )
        return replace(inputs, gold=gold, systems=systems)


def _points(side: Outputs, named: dict[str, float]) -> FloatArray:
    in_words = not all(name.lstrip("+-").replace(".", "").isdigit() for name in named)
    if side.numeric and not in_words:
        return side.values
    if strays := [v for v in side.values if v not in named and (isinstance(v, str) or in_words)]:
        raise InputError(
            "not_on_scale",
            "{values} is not on the scale, which is {labels}.",
            values=listed(strays, 3),
            labels=listed(named),
        )
    return np.array([named.get(value, value) for value in side.values], dtype=float)
