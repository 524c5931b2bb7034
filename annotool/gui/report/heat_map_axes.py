"""A heat map's names and numbers, for Qt's view and for screen readers."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QHeaderView, QTableView

from annotool.gui.theme import GAP, theme
from annotool.gui.widgets import literal_tip
from annotool.gui.widgets.table_model import ROOT, Index
from annotool.reports.blocks import Matrix
from annotool.reports.content import value_text

_LONGEST_NAME = 150


class MatrixModel(QAbstractTableModel):
    def __init__(self, matrix: Matrix, parent: QObject) -> None:
        super().__init__(parent)
        self._matrix = matrix

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self._matrix.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._matrix.columns)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        matrix, row, column = self._matrix, index.row(), index.column()
        text = value_text(matrix.cells[row, column])
        if role == Qt.ItemDataRole.ToolTipRole:
            return literal_tip(
                f"{matrix.row_axis}: {matrix.rows[row]}\n"
                f"{matrix.column_axis}: {matrix.columns[column]}\n{text}".strip()
            )
        return text if role == Qt.ItemDataRole.DisplayRole else None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        across = orientation == Qt.Orientation.Horizontal
        name = (self._matrix.columns if across else self._matrix.rows)[section]
        if role == Qt.ItemDataRole.ToolTipRole:
            return literal_tip(name)
        return name if role == Qt.ItemDataRole.DisplayRole else None


class AxisNames(QHeaderView):
    """The names along one side. Those of columns stand upright where they would not fit."""

    def __init__(self, orientation: Qt.Orientation, names: Sequence[str], view: QTableView) -> None:
        super().__init__(orientation, view)
        self._names = [" ".join(name.split()) for name in names]
        self._across = orientation == Qt.Orientation.Horizontal
        self._upright, self._depth = False, 0
        self.setMinimumSectionSize(1)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def fit(self, section: int) -> None:
        metrics = QFontMetrics(theme().font("small"))
        longest = max(map(metrics.horizontalAdvance, self._names), default=0)
        self._upright = self._across and longest > section - 4 and section < theme().scaled(90)
        lying = self._across and not self._upright
        self._depth = GAP + (
            metrics.height() if lying else min(longest + GAP, theme().scaled(_LONGEST_NAME))
        )
        if section < metrics.height():
            self._depth = 0
        self.setDefaultSectionSize(section)

    def in_sight(self) -> range:
        size = self.viewport().size()
        last = self.logicalIndexAt((size.width() if self._across else size.height()) - 1)
        return range(max(0, self.logicalIndexAt(0)), len(self._names) if last < 0 else last + 1)

    def sizeHint(self) -> QSize:
        return QSize(self._depth, self._depth)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        flag = Qt.AlignmentFlag
        painter.setFont(theme().font("small"))
        painter.setPen(QColor(theme().colours.text))
        if self._upright:
            painter.translate(rect.bottomLeft())
            painter.rotate(-90)
            area, side = QRect(GAP, 0, rect.height() - GAP, rect.width()), flag.AlignLeft
        elif self._across:
            area, side = rect.adjusted(2, 0, -2, 0), flag.AlignHCenter
        else:
            area, side = rect.adjusted(0, 0, -GAP, 0), flag.AlignRight
        elide = Qt.TextElideMode.ElideMiddle
        name = painter.fontMetrics().elidedText(self._names[section], elide, area.width())
        painter.drawText(area, side | flag.AlignVCenter | flag.AlignAbsolute, name)
