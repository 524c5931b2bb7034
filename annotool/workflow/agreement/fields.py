"""Agreement within each group of items that a field makes."""

from collections.abc import Sequence

import numpy as np

from annotool.kinds.agreement import Study
from annotool.model.progress import Progress
from annotool.model.sample import LENGTH
from annotool.reports.agreement.findings import Breakdown, Findings
from annotool.workflow.agreement import parts, selections

_MOST_GROUPS = 100
_MOST_NUMBERS_APART = 12
_QUARTILES = (0.25, 0.5, 0.75)
# For fields that nobody asked for by name.
_MOST_FIELDS = 8
_FEWEST_ITEMS_A_GROUP = 5


def by_field(study: Study, measure: str, wanted: Sequence[str], progress: Progress) -> Findings:
    """The `wanted` fields, or else the first few that make groups of some size."""
    from annotool.workflow import item_fields

    progress("Reading the items' fields")
    items, shared = study.votes.items, selections.shared(study.votes)
    if not len(shared):
        return Findings()
    names = wanted or [name for name in item_fields.field_names(items) if name != LENGTH]
    tables: dict[str, Breakdown] = {}
    for name in names:
        cells = item_fields.cells_of(items, name, shared)
        numbers = item_fields.numbers_if_any(cells)
        if numbers is not None and len(np.unique(numbers)) > _MOST_NUMBERS_APART:
            groups = item_fields.bands_of(numbers, np.nanquantile(numbers, _QUARTILES))
        else:
            groups = item_fields.groups_of(cells)
        count = len(groups.names)
        if wanted or (
            1 < count <= len(shared) / _FEWEST_ITEMS_A_GROUP and len(tables) < _MOST_FIELDS
        ):
            # Items with a single answer go into one more group, which is left out.
            group = np.full(len(items), count)
            group[shared] = groups.group
            members = parts.rows_by_group(group[study.votes.item], count + 1)
            named = list(zip(groups.names, members[:count], strict=True))[:_MOST_GROUPS]
            tables[name] = Breakdown(
                f"By {name}",
                {"group": name, "items": "Items"} | parts.titles(study, [measure]),
                parts.group_rows(study, measure, named, name, progress),
                parts.only_the(len(named), count, "group", "with the most items"),
                measure,
            )
    return Findings(tables)
