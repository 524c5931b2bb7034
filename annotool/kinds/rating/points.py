"""Where ratings lie on the number line."""

import math
from collections.abc import Sequence

import numpy as np

from annotool.model.arrays import FloatArray
from annotool.model.errors import InputError
from annotool.model.messages import listed
from annotool.model.task import Task
from annotool.model.values import Value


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
            f"The order of the labels {listed(names)} is not known. "
            "Give it, lowest first, with --labels."
        )
    return {name: float(rank) for rank, name in enumerate(names)}


def points_of(task: Task, values: Sequence[Value]) -> FloatArray:
    points = label_points(task)
    return np.array([points[v] if isinstance(v, str) else v for v in values], dtype=float)
