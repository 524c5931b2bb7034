"""Setting a sample beside its population."""

from typing import Any

import numpy as np

from annotool.model.arrays import FloatArray, IntArray
from annotool.model.sample import LENGTH
from annotool.reports.sampling import Closeness, Comparison, Distribution
from annotool.workflow import item_fields
from annotool.workflow.item_fields import Groups
from annotool.workflow.sampling.methods import Drawing

_MOST_FIELDS = 6
_MOST_VALUES = 20
_BANDS = 8
_RANDOM_SAMPLES = 10
_MOST_TO_MEASURE = 5_000


def compare(drawing: Drawing, positions: IntArray) -> Comparison:
    """On what the design went by, on the texts' length, and on the fields that can be charted."""
    items, eligible, by = drawing.items, drawing.eligible, drawing.design.by
    found = []
    if drawing.groups is not None:
        found.append(_distribution(by or "cluster", drawing.groups, None, positions))
    names = [by, LENGTH if items.texts is not None else None, *items.fields]
    for name in dict.fromkeys(filter(None, names)):
        if len(found) == _MOST_FIELDS:
            break
        if name != by or drawing.groups is None:
            cells = item_fields.cells_of(items, name, eligible)
            if (grouped := _grouped(cells)) is not None:
                found.append(_distribution(name, *grouped, positions))
    return Comparison(found, _closeness(drawing, positions))


def _grouped(cells: list[Any]) -> tuple[Groups, FloatArray | None] | None:
    """None for a field such as a title, whose values are too many to show."""
    numbers = item_fields.numbers_if_any(cells)
    if numbers is None:
        few = len(set(map(str, cells[:2000]))) <= 2 * _MOST_VALUES
        return (item_fields.groups_of(cells), None) if few else None
    edges = np.unique(numbers[~np.isnan(numbers)])
    if len(edges) > _BANDS + 2:
        # A few extreme values would otherwise squeeze all others into one band.
        low, high = np.nanquantile(numbers, [0.01, 0.99])
        edges = np.linspace(low, high, _BANDS + 1)[1:-1]
    return item_fields.bands_of(numbers, edges), numbers


def _distribution(
    name: str, groups: Groups, numbers: FloatArray | None, positions: IntArray
) -> Distribution:
    spreads = [None, None] if numbers is None else [_spread(numbers), _spread(numbers[positions])]
    return Distribution(
        name,
        groups.names,
        np.bincount(groups.group),
        groups.group[positions],
        *spreads,
    )


def _spread(numbers: FloatArray) -> tuple[float, float] | None:
    known = numbers[~np.isnan(numbers)]
    return (float(known.mean()), float(known.std())) if len(known) else None


def _closeness(drawing: Drawing, positions: IntArray) -> Closeness | None:
    population, size = len(drawing.eligible), len(positions)
    if drawing.vectors is None or size == population or size > _MOST_TO_MEASURE:
        return None
    from annotool.stats.sampling.coverage import closeness

    random = np.random.default_rng(drawing.design.seed)
    others = [random.choice(population, size, replace=False) for _ in range(_RANDOM_SAMPLES)]
    own, *by_chance = (closeness(drawing.vectors, drawn, random) for drawn in [positions, *others])
    return Closeness(own, by_chance)
