"""Answers to several questions at once, as {"fluency": 4, "adequacy": 5} holds."""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from annotool.formats.cell_parsing import number_in, object_in
from annotool.formats.options import ReadOptions
from annotool.formats.tables import names
from annotool.formats.tables.loading import as_texts
from annotool.formats.tables.table import Table

_SAMPLE = 200
_HOLDERS = (*names.LABEL, *names.OF_SEVERAL, "annotations", "score", "scores", "criteria")


def are_criteria(titles: Collection[str]) -> bool:
    return len(titles) > 1 and sum(map(names.is_criterion, titles)) * 2 > len(titles)


def with_a_column_a_criterion(table: Table, options: ReadOptions) -> Table:
    """Any table without such objects comes back as it is."""
    if options.as_ == "items" or table.find(["kind"]):
        return table
    column = next((n for n in table.find_all(_HOLDERS) if _holds_criteria(table, n, options)), None)
    if column is None:
        return table
    objects: list[dict[str, Any]] = []
    for row, cell in enumerate(table.cells(column)):
        if (found := object_in(cell or "{}")) is None:
            raise table.error(f"{column!r} holds no object here, as it does above.", row)
        objects.append(found)
    rest = table.frame.drop(column)
    added = [
        as_texts([each.get(key) for each in objects]).alias(
            f"{column} {key}" if key in rest else key
        )
        for key in dict.fromkeys(key for each in objects for key in each)
    ]
    return replace(table, frame=rest.hstack(added))


def _holds_criteria(table: Table, column: str, options: ReadOptions) -> bool:
    """By their names, by being asked for, or as numbers in a row that has its annotator already."""
    if names.key(options.annotator_column or "") == names.key(column):
        return False
    sample = [object_in(cell) or {} for cell in table.frame[column].drop_nulls().head(_SAMPLE)]
    cells = {key: cell for each in sample for key, cell in each.items()}
    if are_criteria(cells) or cells.keys() & set(options.label_columns or ()) - set(table.header):
        return True
    has_annotator = bool(options.annotator_column or table.find(names.ANNOTATOR))
    return has_annotator and bool(cells) and None not in map(number_in, cells.values())
