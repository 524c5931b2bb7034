"""The part of a table or a matrix that a renderer has room for, and the notes that go under it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from annotool.reports.blocks import Cell, Content, Matrix, Table
from annotool.reports.content import numeric_columns, undefined_reason, value_text

_MAX_REASONS = 5
_MAX_NAMES = 3


@dataclass(frozen=True)
class Excerpt:
    rows: Sequence[Sequence[Content | Cell]]
    numeric: Sequence[bool]
    # Why some of these cells are undefined.
    reasons: Sequence[str]
    # Empty where every row is shown.
    cut: str


def excerpt(table: Table, most: int | None = None) -> Excerpt:
    total = len(table.rows)
    rows = [table.rows[n] for n in range(total if most is None else min(most, total))]
    numeric = numeric_columns(rows) or [False] * len(table.columns)
    cut = f"The first {len(rows):,} of {total:,} rows." if len(rows) < total else ""
    return Excerpt(rows, numeric, _reasons(rows), cut)


def _reasons(rows: Sequence[Sequence[Content | Cell]]) -> list[str]:
    rows_by_reason: dict[str, dict[str, None]] = {}
    for row in rows:
        for reason in filter(None, map(undefined_reason, row)):
            rows_by_reason.setdefault(reason, {})[value_text(row[0])] = None
    return [
        f"Undefined for {', '.join(names) if len(names) <= _MAX_NAMES else f'{len(names)} rows'}"
        f": {reason}"
        for reason, names in list(rows_by_reason.items())[:_MAX_REASONS]
    ]


def corner(matrix: Matrix, most_rows: int, most_columns: int) -> tuple[Matrix, str]:
    """The top left of a matrix, and a note where that is not all of it."""
    part = replace(
        matrix,
        rows=matrix.rows[:most_rows],
        columns=matrix.columns[:most_columns],
        cells=matrix.cells[:most_rows, :most_columns],
    )
    if part.cells.shape == matrix.cells.shape:
        return matrix, ""
    return part, (
        f"The first {len(part.rows):,} of {len(matrix.rows):,} rows "
        f"and {len(part.columns):,} of {len(matrix.columns):,} columns."
    )


def as_table(matrix: Matrix) -> Table:
    """The matrix with its rows' names as a first column."""
    axes = f"Rows: {matrix.row_axis}. Columns: {matrix.column_axis}."
    return Table(
        matrix.title,
        [matrix.row_axis, *matrix.columns],
        [[name, *row] for name, row in zip(matrix.rows, matrix.cells.tolist(), strict=True)],
        f"{axes} {matrix.caption}".strip(),
    )


def shades(matrix: Matrix) -> np.ndarray:
    """How strongly to colour each cell, from -1 to 1. Fractions keep their own scale."""
    cells = np.nan_to_num(matrix.cells.astype(float))
    return cells / np.abs(cells).max(initial=1.0)
