"""The fields that a design could go by, for a form to offer."""

from typing import Any, NamedTuple

import numpy as np

from annotool.model.items import ItemColumns
from annotool.model.progress import Progress, silent
from annotool.workflow import item_fields
from annotool.workflow.sampling.request import sample

_ITEMS_TO_JUDGE = 2000


class FieldChoices(NamedTuple):
    # The fewest values first, as those make the likeliest strata.
    all: list[str]
    numeric: list[str]
    # Those whose cells look like lists of numbers.
    vectors: list[str]
    population: int


def field_choices(source: Any, progress: Progress = silent) -> FieldChoices:
    drawn = sample(source, _ITEMS_TO_JUDGE, "reservoir", keep=False, progress=progress)
    items = ItemColumns.of(drawn.items)
    every = np.arange(len(items))
    cells = {
        name: item_fields.cells_of(items, name, every) for name in item_fields.field_names(items)
    }
    values = {name: len(set(map(str, column))) for name, column in cells.items()}
    return FieldChoices(
        sorted(cells, key=lambda name: (values[name] == 1, values[name])),
        [name for name, column in cells.items() if item_fields.numbers_if_any(column) is not None],
        [name for name, column in cells.items() if _is_vector(column[0])],
        drawn.population,
    )


def _is_vector(cell: Any) -> bool:
    parts = str(cell).strip("[]").split("," if str(cell).startswith("[") else None)
    return len(parts) > 1 and item_fields.numbers_if_any(parts) is not None
