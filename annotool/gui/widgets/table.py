"""A table that stays quick with any number of rows."""

from collections.abc import Sequence

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QKeySequence, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QApplication, QTableView

from annotool.gui.jobs import Runner
from annotool.gui.theme import theme
from annotool.gui.widgets.table_cells import INSET, CellPainter, share_width
from annotool.gui.widgets.table_model import Index, Row, RowsModel, sorted_order
from annotool.model import spreadsheet
from annotool.model.selection import Selection
from annotool.reports.content import content_text, selection_of

_ROW_HEIGHT = 30
# To select or copy all of a longer table would freeze the window.
_MOST_TO_SELECT = 5000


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
        mode, few = QTableView.SelectionMode, len(rows) <= _MOST_TO_SELECT
        self.setSelectionMode(mode.ExtendedSelection if few else mode.SingleSelection)
        self._model.set_rows(columns, rows, decimals)
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self._measure()

    @property
    def current_row(self) -> int | None:
        index = self.currentIndex()
        return self._model.order[index.row()] if index.isValid() else None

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
