"""One section of a result: its blocks, down a page that scrolls."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QMenu, QScrollArea, QToolButton, QWidget

from annotool.gui.browsing import Detail, show_items
from annotool.gui.report.chart import ChartView
from annotool.gui.report.heat_map import HeatMap
from annotool.gui.report.saving import copy_text, fill_block_menu
from annotool.gui.theme import GAP, PADDING, theme
from annotool.gui.widgets import (
    STRETCH,
    Banner,
    Button,
    Card,
    CheckBox,
    Glyph,
    IconButton,
    Text,
    column,
    holding,
    row,
    set_tip,
)
from annotool.gui.widgets.table import SAMPLE_ROWS, DataTable, tip_for
from annotool.gui.workspace import Workspace
from annotool.model.items import Items
from annotool.model.messages import counted
from annotool.model.selection import Selection
from annotool.reports.blocks import Block, Cell, Chart, Figure, Figures, Matrix, Paragraph, Table
from annotool.reports.content import interval_text, undefined_reason, value_text
from annotool.reports.excerpts import excerpt

_MIN_WIDTH = 150
_MAX_HEADLINE_LENGTH = 11

_ROWS_IN_SIGHT = 12
# With more rows or columns than this, a matrix offers an overview.
_LARGE_MATRIX = 20


class FigureCards(QWidget):
    selection_opened = Signal(Selection)

    def __init__(self, block: Figures) -> None:
        super().__init__()
        self._cards = [_FigureCard(figure, block.decimals) for figure in block.figures]
        self._across = 0
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(GAP + 4)
        self._grid.setSizeConstraint(QGridLayout.SizeConstraint.SetNoConstraint)
        for card in self._cards:
            card.opened.connect(self.selection_opened)
        self._arrange(len(self._cards))

    def minimumSizeHint(self) -> QSize:
        return QSize(theme().scaled(_MIN_WIDTH), super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        widths = (card.minimumSizeHint().width() for card in self._cards)
        pitch = max(theme().scaled(_MIN_WIDTH), *widths, 0) + self._grid.spacing()
        rows = -(-len(self._cards) // max(1, (self.width() + self._grid.spacing()) // pitch))
        # Even rows: four and three, rather than six and one.
        self._arrange(-(-len(self._cards) // max(1, rows)))

    def _arrange(self, across: int) -> None:
        if across != self._across:
            self._across = across
            for number, card in enumerate(self._cards):
                self._grid.removeWidget(card)
                self._grid.addWidget(card, *divmod(number, across))
                self._grid.setColumnStretch(number, int(number < across))


class _FigureCard(Card):
    opened = Signal(Selection)

    def __init__(self, figure: Figure, decimals: int) -> None:
        value, interval = (
            value_text(figure.content, decimals),
            interval_text(figure.content, decimals),
        )
        is_short = len(value) <= _MAX_HEADLINE_LENGTH and not undefined_reason(figure.content)
        notes = [interval and f"95% {interval}", undefined_reason(figure.content), figure.caption]
        arrow = [Glyph("caret-right", size=12)] if figure.selection else []
        super().__init__(
            row((Text(figure.title, "overline", wrap=True), 1), *arrow),
            Text(value or "–", "display" if is_short else "heading", wrap=not is_short),
            *(Text(note, "caption", wrap=True) for note in notes if note),
            STRETCH,
            gap=0,
        )
        self.body.setContentsMargins(PADDING, GAP + 4, PADDING - 4, GAP + 4)
        self._selection = figure.selection
        self.setAccessibleName(figure.title)
        self.setAccessibleDescription(f"{value} {interval}")
        set_tip(self, tip_for(Cell(figure.content, figure.selection)))
        if figure.selection:
            self.setProperty("clickable", True)
            self.setCursor(Qt.CursorShape.PointingHandCursor)
            self.setFocusPolicy(Qt.FocusPolicy.TabFocus)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._selection and event.button() == Qt.MouseButton.LeftButton:
            self.opened.emit(self._selection)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self._selection and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Space):
            self.opened.emit(self._selection)
        else:
            super().keyPressEvent(event)


class BlocksView(QScrollArea):
    """A click on a figure, cell or bar lists the items behind it.

    `detail` gives the widget that shows one of those. Set `items` where they are not the project's.
    """

    def __init__(
        self, workspace: Workspace, detail: Detail | None = None, items: Items | None = None
    ) -> None:
        super().__init__()
        self._workspace = workspace
        self._detail = detail
        self.items = items
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def show_blocks(self, blocks: Sequence[Block]) -> None:
        page = holding(column(*map(self._widget_for, blocks), STRETCH, gap=PADDING - 4))
        if before := self.takeWidget():
            # Not at once: a click on one of its widgets may be what led here.
            before.setParent(self)
            before.deleteLater()
        self.setWidget(page)
        page.setAutoFillBackground(False)

    def _widget_for(self, block: Block) -> QWidget:
        match block:
            case Paragraph():
                return _paragraph(block)
            case Figures():
                figures = FigureCards(block)
                figures.selection_opened.connect(self._open)
                return figures
            case Table(rows=[]):
                return _card(block.title, Text("Nothing to list.", "muted"), ())
            case Table():
                table = _table(block)
                table.selection_opened.connect(self._open)
                return _framed(block, table, excerpt(block, SAMPLE_ROWS).reasons, _length(block))
            case Matrix():
                heat_map = HeatMap(block)
                heat_map.selection_opened.connect(self._open)
                axes = Text(f"Rows: {block.row_axis}   ·   Columns: {block.column_axis}", "caption")
                return _framed(block, heat_map, (), [axes, *_overview_switch(block, heat_map)])
            case Chart():
                chart = ChartView(block)
                chart.selection_opened.connect(self._open)
                return _framed(block, chart)
            case _:
                return Banner(block.message)

    def _open(self, selection: Selection) -> None:
        show_items(self._workspace, self, selection, self._detail, self.items)


def _table(block: Table) -> DataTable:
    """As tall as its rows, so that a short table never scrolls within the page."""
    table, count = DataTable(block.title or "Table"), len(block.rows)
    table.show_rows(block.columns, block.rows, block.decimals)
    # To scroll for the last row or two would be silly.
    table.keep_in_sight(count if count < 2 * _ROWS_IN_SIGHT else _ROWS_IN_SIGHT)
    return table


def _paragraph(block: Paragraph) -> QWidget:
    text = Text(block.text, wrap=True, selectable=True)
    # A signature is one long word, which must not widen the page.
    text.setMinimumWidth(1)
    if not block.title and not block.quotable:
        text.setContentsMargins(2, 0, 2, 0)
        return text
    copy = Button("Copy", lambda: copy_text(text, block.text), icon="copy", role="quiet")
    return _card(block.title, text, [copy] if block.quotable else [])


def _framed(
    block: Table | Matrix | Chart,
    view: QWidget,
    notes: Sequence[str] = (),
    beside_title: Sequence[QWidget] = (),
) -> Card:
    more = IconButton("dots-three-bold", f"Copy or save {block.title}".strip())
    more.setMenu(menu := QMenu(more))
    more.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
    fill_block_menu(menu, view, block)
    card = _card(block.title, view, [*beside_title, more])
    for note in filter(None, (*notes, block.caption)):
        card.body.addWidget(Text(note, "caption", wrap=True))
    return card


def _card(title: str, view: QWidget, tools: Sequence[QWidget]) -> Card:
    if title or len(tools) > 1:
        card = Card(row((Text(title, "heading", wrap=True), 1), *tools), view, gap=GAP - 2)
    else:
        card = Card(row((view, 1), column(*tools, STRETCH)), gap=GAP - 2)
    card.body.setContentsMargins(PADDING, GAP + 2, PADDING, PADDING - 4)
    return card


def _length(table: Table) -> list[QWidget]:
    scrolls = len(table.rows) >= 2 * _ROWS_IN_SIGHT
    return [Text(counted(len(table.rows), "row"), "caption")] if scrolls else []


def _overview_switch(matrix: Matrix, heat_map: HeatMap) -> list[QWidget]:
    if max(matrix.cells.shape) <= _LARGE_MATRIX:
        return []
    switch = CheckBox("Overview")
    switch.toggled.connect(heat_map.set_overview)
    return [switch]
