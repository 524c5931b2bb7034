"""Drawing the cells of a table, and sharing its width among them."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from annotool.gui.theme import PADDING, theme
from annotool.gui.widgets.table_model import Index, RowsModel
from annotool.reports.blocks import Cell, Content
from annotool.reports.content import interval_text, selection_of, undefined_reason, value_text

INSET = 9

_INTERVAL_GAP = 8
_MOST_CHARACTERS = 400
_WIDEST_TEXT, _NARROWEST_TEXT = 340, 140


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
        one_line = " ".join(value_text(cell, decimals)[:_MOST_CHARACTERS].split())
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
