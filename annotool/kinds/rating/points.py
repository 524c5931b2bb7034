"""Where ratings lie on the number line."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from annotool.model.arrays import FloatArray
from annotool.model.errors import InputError
from annotool.model.messages import listed
from annotool.model.task import Task
from annotool.model.values import Value


def as_number(raw: Any) -> float:
    """A rating on a scale that has no labels."""
    try:
        number = float(raw)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not math.isfinite(number):
        raise InputError(
            "not_a_number",
            "{value!r} is not a number. For a scale of words, give their order with "
            "{option.labels}.",
            value=raw,
        )
    # Adding zero turns -0.0 into 0.0.
    return number + 0.0


def label_points(task: Task) -> dict[str, float]:
    """Labels that are all numbers stand at those numbers; words at 0, 1, 2 in declared order."""
    names = task.label_names
    try:
        numbers = {name: float(name) for name in names}
    except ValueError:
        numbers = None
    if numbers is not None and all(map(math.isfinite, numbers.values())):
        return numbers
    if not task.declared:
        raise InputError(
            "unknown_label_order",
            "The order of the labels {labels} is not known. "
            "Give it, lowest first, with {option.labels}.",
            labels=listed(names),
        )
    return {name: float(rank) for rank, name in enumerate(names)}


def points_of(task: Task, values: Sequence[Value]) -> FloatArray:
    points = label_points(task)
    return np.array([points[v] if isinstance(v, str) else v for v in values], dtype=float)
