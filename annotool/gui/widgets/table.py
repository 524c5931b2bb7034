"""A table that stays quick with any number of rows."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QResizeEvent,
)
from PySide6.QtWidgets import (
    QApplication,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
)

from annotool.gui.jobs import Runner
from annotool.gui.theme import PADDING, theme
from annotool.gui.widgets.text import literal_tip
from annotool.model import spreadsheet
from annotool.model.estimate import Estimate
from annotool.model.progress import Progress
from annotool.model.selection import Selection
from annotool.reports.blocks import Cell, Content
from annotool.reports.content import (
    content_of,
    content_text,
    interval_text,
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

INSET = 9

_INTERVAL_GAP = 8
_MAX_CHARACTERS = 400
_WIDEST_TEXT, _NARROWEST_TEXT = 340, 140

_ROW_HEIGHT = 30
# To select or copy all of a longer table would freeze the window.
_MAX_SELECTED = 5000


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


class CellPainter(QStyledItemDelegate):
    def __init__(self, table: QTableView, model: RowsModel) -> None:
        super().__init__(table)
        self._model = model
        self._interval_widths: dict[int, int] = {}

    def measure(self, column: int, metrics: QFontMetrics) -> int:
        """The width that a column needs. Its intervals get equal room, so that values line up."""
        texts = [self._texts(row[column]) for row in self._model.sample]
        value = max((metrics.horizontalAdvance(text) for text, _ in texts), default=0)
        interval = max((metrics.horizontalAdvance(text) for _, text in texts), default=0)
        self._interval_widths[column] = interval and interval + _INTERVAL_GAP
        return value + self._interval_widths[column] + 2 * INSET + 4

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        colours, cell = theme().colours, self._model.cell(index)
        value, interval = self._texts(cell)
        metrics, area = option.fontMetrics, option.rect.adjusted(INSET, 0, -INSET, 0)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(option.rect, QColor(colours.selected))
        painter.setPen(QColor(colours.border))
        painter.drawLine(option.rect.bottomLeft(), option.rect.bottomRight())
        if option.state & QStyle.StateFlag.State_HasFocus and selection_of(cell):
            painter.setPen(QColor(colours.accent))
            painter.drawRect(option.rect.adjusted(0, 0, -1, -1))
        alignment = self._model.alignment(index.column())
        room = self._interval_widths.get(index.column(), 0)
        if interval:
            room = max(room, metrics.horizontalAdvance(interval) + _INTERVAL_GAP)
            painter.setPen(QColor(colours.muted))
            painter.drawText(area, alignment, interval)
        area.adjust(0, 0, -room, 0)
        hovered = bool(option.state & QStyle.StateFlag.State_MouseOver)
        ink = colours.link if self._looks_like_link(index, hovered) else colours.text
        painter.setPen(QColor(colours.muted if undefined_reason(cell) else ink))
        value = self._model.indent(index.column()) + value
        shown = metrics.elidedText(value, Qt.TextElideMode.ElideRight, area.width())
        painter.drawText(area, alignment | Qt.AlignmentFlag.AlignAbsolute, shown)
        painter.restore()

    def _looks_like_link(self, index: Index, hovered: bool) -> bool:
        """Of a row's cells that open the same items, only the first: all blue is hard to read."""
        *before, own = map(selection_of, self._model.at(index.row())[: index.column() + 1])
        repeated = own and any(other and other.description == own.description for other in before)
        return own is not None and (hovered or not repeated)

    def _texts(self, cell: Content | Cell) -> tuple[str, str]:
        decimals = self._model.decimals
        one_line = " ".join(value_text(cell, decimals)[:_MAX_CHARACTERS].split())
        return one_line, interval_text(cell, decimals)


def share_width(
    needs: Sequence[int], numeric: Sequence[bool], room: int, stretch: int | None
) -> list[int]:
    """The columns' widths. Long text gives way, and a number is never cut short."""
    if not needs:
        return []
    narrowest = theme().scaled(_NARROWEST_TEXT)
    widest = max(narrowest, min(theme().scaled(_WIDEST_TEXT), room * 2 // 5))
    of_text = [column for column in range(len(needs)) if not numeric[column]]
    elastic = max(of_text, key=needs.__getitem__, default=0) if stretch is None else stretch
    widths = [
        need if numeric[n] or n == elastic else min(need, widest) for n, need in enumerate(needs)
    ]
    extra = max(room - sum(widths), 0) // len(widths)
    widths = [width + (extra if stretch is None else min(extra, PADDING)) for width in widths]
    least = needs[elastic] if numeric[elastic] else min(needs[elastic], narrowest)
    widths[elastic] = max(least, room - sum(widths) + widths[elastic])
    return widths


class DataTable(QTableView):
    """Rows are named by their place in what was given, however the user has sorted them.

    Turn `sortable` off where reading every row would be slow.
    """

    row_chosen = Signal(int)
    # A double click or Enter.
    cell_activated = Signal(int, int)
    # A click or Enter on a cell that has items behind it.
    selection_opened = Signal(Selection)

    def __init__(self, name: str, *, sortable: bool = True) -> None:
        super().__init__()
        self._model = RowsModel(self)
        self._painter = CellPainter(self, self._model)
        self._sorter = Runner(self)
        self._stretch: int | None = None
        self._widths: list[int] = []
        self._in_sight: int | None = None
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setItemDelegate(self._painter)
        self.setShowGrid(False)
        self.setMouseTracking(True)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.verticalHeader().hide()
        header = self.horizontalHeader()
        header.setHighlightSections(False)
        header.setSectionsClickable(sortable)
        header.setSortIndicatorShown(sortable)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._sort)
        self.clicked.connect(self._open)
        self.doubleClicked.connect(self._activate)
        self.selectionModel().currentRowChanged.connect(self._announce)
        self.horizontalScrollBar().rangeChanged.connect(self._fit_height)
        theme().changed.connect(self._measure)

    def show_rows(
        self,
        columns: Sequence[str],
        rows: Sequence[Row],
        decimals: int = 3,
        stretch: int | None = None,
    ) -> None:
        """`stretch` is the column that takes the spare width: by default, the widest of text."""
        self._stretch = stretch
        mode, few = QTableView.SelectionMode, len(rows) <= _MAX_SELECTED
        self.setSelectionMode(mode.ExtendedSelection if few else mode.SingleSelection)
        self._model.set_rows(columns, rows, decimals)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._measure()

    @property
    def current_row(self) -> int | None:
        index = self.currentIndex()
        return self._model.order[index.row()] if index.isValid() else None

    @property
    def selected_rows(self) -> list[int]:
        return sorted(self._model.order[i.row()] for i in self.selectionModel().selectedRows())

    def select_row(self, row: int) -> None:
        if 0 <= row < self._model.rowCount():
            self.setCurrentIndex(self._model.index(self._model.order.index(row), 0))

    def keep_in_sight(self, rows: int) -> None:
        """Be as tall as this many rows, or as all of them where there are fewer."""
        self._in_sight = rows
        self._fit_height()

    def copy(self) -> None:
        """Copy the chosen rows under their headings, to be pasted into a spreadsheet."""
        positions = sorted(index.row() for index in self.selectionModel().selectedRows())
        decimals = self._model.decimals
        lines = (
            "\t".join(spreadsheet.escape(" ".join(content_text(c, decimals).split())) for c in row)
            for row in [self._model.columns, *map(self._model.at, positions)]
        )
        QApplication.clipboard().setText("\n".join(lines))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.current_row is not None:
            self._open(self.currentIndex())
            self._activate(self.currentIndex())
        else:
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """Qt's search as you type would read every row. The keys go to the page instead."""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        opens = self._selection_at(self.indexAt(event.position().toPoint()))
        shape = Qt.CursorShape
        self.viewport().setCursor(shape.PointingHandCursor if opens else shape.ArrowCursor)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_width()

    def _selection_at(self, index: Index) -> Selection | None:
        return selection_of(self._model.cell(index)) if index.isValid() else None

    def _open(self, index: QModelIndex) -> None:
        if selection := self._selection_at(index):
            self.selection_opened.emit(selection)

    def _activate(self, index: QModelIndex) -> None:
        self.cell_activated.emit(self._model.order[index.row()], index.column())

    def _announce(self, index: QModelIndex) -> None:
        if index.isValid():
            self.row_chosen.emit(self._model.order[index.row()])

    def _sort(self, column: int, order: Qt.SortOrder) -> None:
        rows, descending = self._model.rows, order == Qt.SortOrder.DescendingOrder
        if column < 0:
            self._sorter.drop()
            self._reorder(range(len(rows)))
        else:
            self._sorter.start(lambda p: sorted_order(rows, column, descending, p), self._reorder)

    def _reorder(self, order: Sequence[int]) -> None:
        current = self.current_row
        self._model.set_order(order)
        if current is not None:
            self.select_row(current)
        self.scrollToTop()

    def _measure(self) -> None:
        look = theme()
        self.verticalHeader().setDefaultSectionSize(look.scaled(_ROW_HEIGHT))
        body, heading = QFontMetrics(look.font()), QFontMetrics(look.font("small", bold=True))
        self._widths = [
            max(self._painter.measure(n, body), heading.horizontalAdvance(name) + 2 * INSET + 4)
            + body.horizontalAdvance(self._model.indent(n))
            for n, name in enumerate(self._model.columns)
        ]
        self._share_width()

    def _share_width(self) -> None:
        numeric, room = self._model.numeric, self.viewport().width()
        if len(self._widths) == len(numeric):
            for column, width in enumerate(share_width(self._widths, numeric, room, self._stretch)):
                self.setColumnWidth(column, width)
        self._fit_height()

    def _fit_height(self) -> None:
        if self._in_sight is not None:
            rows, bar = min(self._in_sight, self._model.rowCount()), self.horizontalScrollBar()
            self.setFixedHeight(
                self.horizontalHeader().sizeHint().height()
                + rows * self.verticalHeader().defaultSectionSize()
                + (bar.sizeHint().height() if bar.maximum() else 0)
                + 2 * self.frameWidth()
            )
