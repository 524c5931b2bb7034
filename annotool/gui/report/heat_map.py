"""A matrix as a heat map, whose names stay in sight while it scrolls."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFontMetrics, QImage, QKeyEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QHeaderView, QTableView

from annotool.gui.theme import GAP, blend, theme
from annotool.gui.widgets import literal_tip
from annotool.gui.widgets.table import ROOT, Index
from annotool.model.selection import Selection
from annotool.reports.blocks import Matrix
from annotool.reports.content import matrix_text, value_text
from annotool.reports.excerpts import shades

_MAX_NAME_WIDTH = 150

_WIDTH = 820
_MAX_HEIGHT = 400
_NEGATIVE = "#d55e00"
# Even one item in a thousand stands out from none, and text stays readable on the most.
_FAINTEST, _STRONGEST = 0.08, 0.66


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
            metrics.height() if lying else min(longest + GAP, theme().scaled(_MAX_NAME_WIDTH))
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


class HeatMap(QTableView):
    selection_opened = Signal(Selection)

    def __init__(self, matrix: Matrix) -> None:
        super().__init__()
        self._matrix = matrix
        self._shades = shades(matrix)
        self._overview = False
        self.setAccessibleName(matrix.title)
        self._columns = AxisNames(Qt.Orientation.Horizontal, matrix.columns, self)
        self._rows = AxisNames(Qt.Orientation.Vertical, matrix.rows, self)
        self.setHorizontalHeader(self._columns)
        self.setVerticalHeader(self._rows)
        self.setModel(MatrixModel(matrix, self))
        self.setCornerButtonEnabled(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setProperty("role", "heat")
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        if matrix.select:
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor)
        self.clicked.connect(self._open)
        theme().changed.connect(self._fit)
        self._fit()

    def set_overview(self, overview: bool) -> None:
        """Shrink the cells, without their numbers, until as many as possible are in sight."""
        self._overview = overview
        self._fit()

    def _fit(self) -> None:
        look, matrix = theme(), self._matrix
        metrics, count = QFontMetrics(look.font("small")), max(1, len(matrix.columns))
        widest = metrics.horizontalAdvance(matrix_text(-np.nan_to_num(matrix.cells).max(initial=1)))
        width = max(widest + 2 * GAP, min(look.scaled(112), look.scaled(_WIDTH) // count))
        height = look.scaled(34 if len(matrix.rows) <= 12 else 26)
        if self._overview:
            width = min(width, max(2, _WIDTH // count))
            height = min(height, max(2, _MAX_HEIGHT // max(1, len(matrix.rows))))
        self._columns.fit(width)
        self._rows.fit(height)
        bar = self.horizontalScrollBar().sizeHint().height() if width * count > _WIDTH else 0
        cells = min(height * len(matrix.rows), look.scaled(_MAX_HEIGHT))
        self.setFixedHeight(self._columns.sizeHint().height() + cells + bar + 2)
        self.updateGeometries()

    def paintEvent(self, event: QPaintEvent) -> None:
        rows, columns = self._rows.in_sight(), self._columns.in_sight()
        if not rows or not columns:
            return
        with QPainter(self.viewport()) as painter:
            if self._overview:
                self._paint_overview(painter, rows, columns)
            else:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                painter.setFont(theme().font("small"))
                for row in rows:
                    for column in columns:
                        self._paint_cell(painter, row, column)
            if self.hasFocus():
                painter.setPen(QPen(QColor(theme().colours.text), 1.5))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                current = self.visualRect(self.currentIndex()).adjusted(1, 1, -1, -1)
                painter.drawRoundedRect(current, 3, 3)

    def _paint_cell(self, painter: QPainter, row: int, column: int) -> None:
        look, number = theme(), self._matrix.cells[row, column]
        shade = float(self._shades[row, column])
        area = self._area(row, column).adjusted(1, 1, -1, -1)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(_fill(shade))
        painter.drawRoundedRect(area, 3, 3)
        painter.setPen(QColor(look.colours.text if number else look.colours.muted))
        painter.drawText(area, Qt.AlignmentFlag.AlignCenter, matrix_text(number))

    def _paint_overview(self, painter: QPainter, rows: range, columns: range) -> None:
        steps = 50
        fills = np.array([_fill(step / steps).rgb() for step in range(-steps, steps + 1)], "uint32")
        seen = self._shades[rows.start : rows.stop, columns.start : columns.stop]
        pixels = fills[np.rint(seen * steps).astype(int) + steps].tobytes()
        image = QImage(pixels, len(columns), len(rows), QImage.Format.Format_RGB32)
        painter.drawImage(
            self._area(rows[0], columns[0]) | self._area(rows[-1], columns[-1]), image
        )

    def _area(self, row: int, column: int) -> QRect:
        left, top = self.columnViewportPosition(column), self.rowViewportPosition(row)
        return QRect(left, top, self.columnWidth(column), self.rowHeight(row))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._open(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def _open(self, index: QModelIndex) -> None:
        if self._matrix.select and index.isValid():
            self.selection_opened.emit(self._matrix.select(index.row(), index.column()))


def _fill(shade: float) -> QColor:
    colours = theme().colours
    strength = shade and _FAINTEST + (_STRONGEST - _FAINTEST) * abs(shade)
    return blend(
        colours.hover if theme().dark else colours.window,
        colours.accent if shade > 0 else _NEGATIVE,
        strength,
    )
