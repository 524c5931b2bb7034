"""Bradley-Terry strengths straight from columns of comparisons, with no items or annotators."""

from collections.abc import Collection

import numpy as np
import polars as pl

from annotool.model.arrays import IntArray
from annotool.model.errors import InputError
from annotool.model.estimate import Estimate
from annotool.stats.preferences import strengths


def bradley_terry(
    first: Collection[str],
    second: Collection[str],
    outcome: Collection[float],
    *,
    groups: Collection[object] | None = None,
    intervals: bool = True,
) -> dict[str, Estimate]:
    """Fit Bradley-Terry strengths: in natural logarithms with a mean of 0, the strongest first.

    Args:
        first: For each comparison, the name of one system.
        second: The name of the other.
        outcome: 1 where the first wins, 0 where the second does, and 0.5 for a tie.
        groups: Each comparison's prompt or item. Without them, intervals take all as independent.
        intervals: Whether to give 95% intervals.

    >>> found = bradley_terry(["x", "x", "y"], ["y", "y", "x"], [1, 0.5, 0.5])
    >>> {name: round(own.value, 3) for name, own in found.items()}
    {'x': 0.347, 'y': -0.347}
    """
    count = len(outcome)
    if not count or {len(c) for c in (first, second, groups) if c is not None} != {count}:
        raise InputError("unequal_columns", "Give columns of one length, with at least one row.")
    names, system = _coded(first, second)
    one, other = system[:count], system[count:]
    score = pl.Series(outcome, strict=False).cast(pl.Float64, strict=False).to_numpy()
    if (odd := (one == other) | ~np.isin(score, (0, 0.5, 1))).any():
        raise InputError(
            "not_a_comparison",
            "Row {row:,} needs two different systems, and an outcome of 1, 0.5 or 0.",
            row=int(odd.argmax()) + 1,
        )
    unit = np.arange(count) if groups is None else _coded(groups)[1]
    contests = strengths.Contests(names, one, other, score, unit, np.ones(count))
    found = strengths.bradley_terry(contests, intervals=intervals)
    return dict(sorted(found.items(), key=lambda entry: -(entry[1].value or 0)))


def _coded(*columns: Collection[object]) -> tuple[list[str], IntArray]:
    """The distinct names in order, and the codes of all the columns' cells."""
    cells = pl.concat([pl.Series(own, strict=False).cast(pl.String) for own in columns])
    if cells.has_nulls():
        raise InputError("name_missing", "A system or a group is missing.")
    names = cells.unique().sort()
    return names.to_list(), cells.cast(pl.Enum(names)).to_physical().to_numpy().astype(np.intp)
