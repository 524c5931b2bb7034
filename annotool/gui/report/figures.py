"""Headline numbers, as cards that wrap to the width of the page."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from annotool.gui.theme import GAP, PADDING, theme
from annotool.gui.widgets import STRETCH, Card, Glyph, Text, row, set_tip
from annotool.gui.widgets.table_model import tip_for
from annotool.model.selection import Selection
from annotool.reports.blocks import Cell, Figure, Figures
from annotool.reports.content import interval_text, undefined_reason, value_text

_LEAST_WIDTH = 150
_LONGEST_HEADLINE = 11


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
        return QSize(theme().scaled(_LEAST_WIDTH), super().minimumSizeHint().height())

    def resizeEvent(self, event: QResizeEvent) -> None:
        widths = (card.minimumSizeHint().width() for card in self._cards)
        pitch = max(theme().scaled(_LEAST_WIDTH), *widths, 0) + self._grid.spacing()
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
        is_short = len(value) <= _LONGEST_HEADLINE and not undefined_reason(figure.content)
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
