"""Scores in a table: one column, a column for each label, or a JSON object in one column."""

import json
from collections.abc import Mapping, Sequence

import numpy as np

from annotool.formats.predictions import columns
from annotool.formats.predictions.base import Request
from annotool.formats.predictions.cells import numbers_in
from annotool.formats.tables import Table
from annotool.formats.tables.coding import as_numbers
from annotool.kinds.scoring import Outputs, Scores


def scores_in(
    table: Table, request: Request, by_label: Mapping[str, str], taken: Sequence[str]
) -> Scores | None:
    if by_label:
        # A label that the gold never has still takes its share of the probability.
        if len(by_label) > 1:
            others = columns.free_columns(table, [*taken, *table.find_all(columns.SCORE)])
            by_label = {**by_label, **{name: name for name in others if _shares(table, name)}}
        matrix = np.column_stack([numbers_in(table, name) for name in by_label.values()])
        return Scores(list(by_label), matrix)
    if name := table.find(columns.DISTRIBUTION):
        return _from_objects(table, name)
    name = table.find(columns.SCORE)
    if name is None or name in taken:
        return None
    return Scores(None, numbers_in(table, name)[:, np.newaxis])


def indicator_sets(table: Table, labels: Sequence[str]) -> Outputs | None:
    """The labels of each row, where each has a column of 0 and 1."""
    marks = [as_numbers(table.frame[label].fill_null("0")) for label in labels]
    if len(marks) < 2 or not all(
        column.is_in([0.0, 1.0]).all(ignore_nulls=False) for column in marks
    ):
        return None
    return Outputs.of_marks(np.column_stack([column.to_numpy() for column in marks]) > 0, labels)


def _shares(table: Table, column: str) -> bool:
    numbers = as_numbers(table.frame[column])
    return bool(numbers.is_between(0, 1).all(ignore_nulls=False) and (numbers % 1 > 0).any())


def _from_objects(table: Table, column: str) -> Scores:
    objects = []
    for row, cell in enumerate(table.cells(column)):
        try:
            objects.append({label: float(p) for label, p in json.loads(cell or "{}").items()})
        except (ValueError, TypeError, AttributeError):
            cause = f'The column {column!r} needs a number for each label, as in {{"spam": 0.9}}.'
            raise table.error(cause, row) from None
    labels = sorted({label for scores in objects for label in scores})
    rows = [[scores.get(n, 0.0 if scores else np.nan) for n in labels] for scores in objects]
    return Scores(labels, np.array(rows).reshape(len(rows), len(labels)))
