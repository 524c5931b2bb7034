"""Rows of report content for a Qt view, read only as they come into sight."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from annotool.gui.widgets.text import literal_tip
from annotool.model.estimate import Estimate
from annotool.model.progress import Progress
from annotool.reports.blocks import Cell, Content
from annotool.reports.content import (
    content_of,
    content_text,
    number_of,
    numeric_columns,
    selection_of,
    undefined_reason,
    value_text,
)

Row = Sequence[Content | Cell]
Index = QModelIndex | QPersistentModelIndex

ROOT = QModelIndex()
# The rows that settle each column's alignment and width.
SAMPLE_ROWS = 40

_ROWS_KEPT = 512
_LONG_TEXT = 24
_INDENT = "\N{EM SPACE}\N{EN SPACE}"


class RowsModel(QAbstractTableModel):
    """A `position` counts rows as they are sorted, and a `row` as they were given."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.set_rows((), (), 3)

    def set_rows(self, columns: Sequence[str], rows: Sequence[Row], decimals: int) -> None:
        self.beginResetModel()
        self.columns, self.rows, self.decimals = columns, rows, decimals
        self._count = len(rows)
        self._row = lru_cache(_ROWS_KEPT)(rows.__getitem__)
        self.order: Sequence[int] = range(self._count)
        self.sample = [self.at(position) for position in range(min(SAMPLE_ROWS, self._count))]
        self.numeric = numeric_columns(self.sample) or [False] * len(columns)
        self.endResetModel()

    def set_order(self, order: Sequence[int]) -> None:
        self.beginResetModel()
        self.order = order
        self.endResetModel()

    def at(self, position: int) -> Row:
        return self._row(self.order[position])

    def cell(self, index: Index) -> Content | Cell:
        return self.at(index.row())[index.column()]

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._count

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return content_text(self.cell(index), self.decimals)
        if role == Qt.ItemDataRole.ToolTipRole:
            return literal_tip(tip_for(self.cell(index)))
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation != Qt.Orientation.Horizontal or section >= len(self.columns):
            return None
        if role == Qt.ItemDataRole.TextAlignmentRole:
            return self.alignment(section)
        if role == Qt.ItemDataRole.DisplayRole:
            return self.indent(section) + self.columns[section]
        return None

    def indent(self, column: int) -> str:
        """Words that follow numbers would stand hard against them."""
        return _INDENT if column and self.numeric[column - 1] and not self.numeric[column] else ""

    def alignment(self, column: int) -> Qt.AlignmentFlag:
        flag = Qt.AlignmentFlag
        return flag.AlignVCenter | (flag.AlignRight if self.numeric[column] else flag.AlignLeft)


def tip_for(cell: Content | Cell) -> str:
    """What a cell has no room to say."""
    content, selection = content_of(cell), selection_of(cell)
    lines = [undefined_reason(cell)]
    if isinstance(content, Estimate):
        parts = {"n": content.n, "observed": content.observed, "expected": content.expected}
        known = [f"{name} = {value_text(part)}" for name, part in parts.items() if part is not None]
        lines.append(", ".join(known))
    elif isinstance(content, str) and len(content) > _LONG_TEXT:
        lines.append(content)
    if selection:
        lines.append(f"Click for the items: {selection.description}")
    return "\n".join(filter(None, lines))


def sorted_order(
    rows: Sequence[Row], column: int, descending: bool, progress: Progress
) -> list[int]:
    """Numbers, then words, and whichever way it runs, what is empty or undefined last.

    >>> from annotool.model.progress import silent
    >>> sorted_order([[2], [Estimate(None)], [10], [-0.5]], 0, True, silent)
    [2, 0, 3, 1]
    """
    numbers: dict[int, float] = {}
    words: dict[int, str] = {}
    blanks = []
    for row in range(len(rows)):
        progress("Sorting", row, len(rows))
        content = content_of(rows[row][column])
        if (number := number_of(content)) is not None:
            numbers[row] = number
        elif content and isinstance(content, str):
            words[row] = content.casefold()
        else:
            blanks.append(row)
    return [
        *sorted(numbers, key=numbers.__getitem__, reverse=descending),
        *sorted(words, key=words.__getitem__, reverse=descending),
        *blanks,
    ]
