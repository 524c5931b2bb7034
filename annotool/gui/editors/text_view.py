"""Showing a text of any length and script, with labelled spans drawn on it."""

from bisect import bisect_left
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from PySide6.QtCore import QEvent, QMarginsF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QGuiApplication,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPalette,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QSizePolicy, QWidget

from annotool.gui.editors.text_layout import (
    CHARACTERS,
    TAG_PADDING,
    Document,
    Paragraph,
    Piece,
    Range,
    Typesetting,
    tag_text,
)
from annotool.gui.theme import ink_on, sheer, theme
from annotool.gui.widgets import set_role
from annotool.model.values import Span

_BAR = 2.5
_HANDLE = 3.5

_MARGIN = 6
_TALLEST_HINT = 1200
_MAX_DESCRIPTION_LENGTH = 2000


@dataclass
class Look:
    """What is drawn how. A span with an empty label is a bare highlight."""

    colour_of: Callable[[str], QColor]
    selection: Range | None = None
    # Outlined, with a handle at each end. The one that the keyboard moves is filled.
    picked: Span | None = None
    moves_start: bool = False
    faint: Collection[Span] = ()
    # What a search has found, in order.
    found: Sequence[Range] = ()


def handle_of(paragraph: Paragraph, span: Span, *, start: bool) -> QRectF | None:
    """The edge of a span, where it lies in this paragraph."""
    offset = span.start if start else span.end - 1
    boxes = paragraph.boxes(offset, offset + 1)
    if not boxes:
        return None
    x = boxes[0].left() if start != paragraph.runs_leftward(offset) else boxes[0].right()
    return QRectF(x - 1, boxes[0].top(), 2, boxes[0].height())


def paint_paragraph(
    painter: QPainter, paragraph: Paragraph, look: Look, style: Typesetting, palette: QPalette
) -> None:
    visible, ink = painter.clipBoundingRect(), palette.text().color()
    pieces = [p for p in paragraph.pieces if visible.intersects(p.tag | p.boxes[0])]
    painter.setFont(style.tag_font)
    for piece in reversed(pieces):
        colour = look.colour_of(piece.span.label)
        if piece.span in look.faint:
            _paint_piece(painter, piece, sheer(colour, 0.2), sheer(ink, 0.75))
        else:
            _paint_piece(painter, piece, colour, ink_on(colour))
    first, last = (bisect_left(look.found, (edge,)) for edge in (paragraph.start, paragraph.end))
    for found in look.found[max(first - 1, 0) : last]:
        for box in paragraph.boxes(*found):
            painter.fillRect(box, sheer(theme().colours.warning, 0.35))
    if look.selection:
        accent = palette.highlight().color()
        painter.setPen(QPen(ink if look.picked else accent, 1))
        painter.setBrush(Qt.BrushStyle.NoBrush if look.picked else sheer(accent, 0.3))
        selected = look.picked.fragments if look.picked else [look.selection]
        for box in (box for stretch in selected for box in paragraph.boxes(*stretch)):
            painter.drawRoundedRect(box + QMarginsF(0.5, -0.5, 0.5, -0.5), 2, 2)
    painter.setPen(ink)
    paragraph.layout.draw(painter, QPointF(), [], visible)
    for start in (True, False):
        if look.picked and (edge := handle_of(paragraph, look.picked, start=start)):
            painter.fillRect(edge, ink)
            painter.setBrush(ink if start == look.moves_start else palette.base().color())
            painter.drawEllipse(QPointF(edge.center().x(), edge.top() - 1), _HANDLE, _HANDLE)


def _paint_piece(painter: QPainter, piece: Piece, colour: QColor, ink: QColor) -> None:
    span, boxes, tag = piece
    painter.setPen(Qt.PenStyle.NoPen)
    for box in boxes:
        painter.fillRect(box, sheer(colour, colour.alphaF() * (0.2 if span.label else 0.4)))
        if span.label:
            painter.fillRect(QRectF(box.left(), tag.top(), box.width(), _BAR), colour)
    if span.gaps and span.label:
        painter.setPen(QPen(colour, 1.5, Qt.PenStyle.DotLine))
        y = tag.top() + _BAR / 2
        painter.drawLine(QPointF(boxes[0].left(), y), QPointF(boxes[-1].right(), y))
        painter.setPen(Qt.PenStyle.NoPen)
    if span.label:
        painter.setBrush(colour)
        painter.drawRoundedRect(tag, 2.5, 2.5)
        room = round(tag.width()) - 2 * TAG_PADDING + 2
        name = painter.fontMetrics().elidedText(tag_text(span), Qt.TextElideMode.ElideRight, room)
        painter.setPen(ink)
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, name)


class TextView(QAbstractScrollArea):
    """As tall as its text where there is room, and scrolling where not. Text can be copied."""

    def __init__(
        self,
        colour_of: Callable[[str], QColor] = lambda label: QColor(),
        spare_lanes: int = 0,
        arc_lanes: int = 0,
    ) -> None:
        super().__init__()
        self.look = Look(colour_of)
        self._lanes = spare_lanes, arc_lanes
        self._pressed_at = 0
        self._kept_height = 0
        self.document = Document("", self._style())
        set_role(self, "reading")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)
        # To wrap a widget that Qt made, PySide would first load every class of widget.
        self.setViewport(QWidget())
        self.viewport().setCursor(Qt.CursorShape.IBeamCursor)

    def set_text(self, text: str, spans: Sequence[Span] = ()) -> None:
        self.document = Document(text, self._style(), spans)
        self.look.selection = self.look.picked = None
        self.look.found = ()
        self.setAccessibleDescription(text[:_MAX_DESCRIPTION_LENGTH])
        self.verticalScrollBar().setValue(0)
        self._refresh()

    def set_spans(self, spans: Sequence[Span]) -> None:
        self.document.set_spans(spans)
        self._refresh()

    def keep_height(self, most: int) -> None:
        """Never be squeezed below the text's height, as in a list that itself scrolls."""
        self._kept_height = most
        self.setMaximumHeight(most)

    def select(self, selection: Range | None) -> None:
        self.look.selection = selection
        self.viewport().update()

    def in_document(self, point: QPointF) -> QPointF:
        """A point of the viewport, in the document's coordinates."""
        return point - self._origin()

    def place_of(self, offset: int) -> QRectF:
        """Where in the viewport a character's row is."""
        return self.document.row_of(offset).translated(self._origin())

    def in_view(self) -> Range:
        """The stretch of text that the viewport shows."""
        document, width = self.document, self.document.style.width
        ends = [
            document.offset_at(QPointF(x, y - self._origin().y()), between=True)
            for y in (0, self.viewport().height())
            for x in (0, width)
        ]
        return min(ends), max(ends)

    def reveal(self, offset: int) -> None:
        # Scrolling lays out more paragraphs, which can move the place once more.
        for _ in range(2):
            row, bar = self.place_of(offset), self.verticalScrollBar()
            above, below = row.top() - _MARGIN, row.bottom() + _MARGIN - self.viewport().height()
            self._fit_scroll_bar()
            bar.setValue(bar.value() + round(min(above, max(below, 0))))

    def scroll_pages(self, pages: int) -> None:
        bar = self.verticalScrollBar()
        bar.setValue(bar.value() + pages * bar.pageStep())

    def sizeHint(self) -> QSize:
        list(self.document.between(0, _TALLEST_HINT))
        return QSize(400, round(min(self.document.height, _TALLEST_HINT)) + 2 * _MARGIN)

    def minimumSizeHint(self) -> QSize:
        least = self._kept_height or 3 * self.fontMetrics().height() + 2 * _MARGIN
        return QSize(120, min(self.sizeHint().height(), least))

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._lay_out_visible(keep_bottom=dy > 0)
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        origin, area = self._origin(), QRectF(self.viewport().rect())
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for top, paragraph in self.document.between(-origin.y(), area.height() - origin.y()):
                corner = origin + QPointF(0, top)
                painter.save()
                painter.translate(corner)
                painter.setClipRect(area.translated(-corner))
                paint_paragraph(painter, paragraph, self.look, self.document.style, self.palette())
                painter.restore()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._restyle()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.FontChange:
            self._restyle()
        super().changeEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = self.document.offset_at(self.in_document(event.position()), between=True)
        self.select(None)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        offset = self.document.offset_at(self.in_document(event.position()), between=True)
        self.select(CHARACTERS.covering(self.document.text, *sorted((self._pressed_at, offset))))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy) and self.look.selection:
            QGuiApplication.clipboard().setText(self.document.text[slice(*self.look.selection)])
        else:
            event.ignore()

    def _origin(self) -> QPointF:
        return QPointF(_MARGIN, _MARGIN - self.verticalScrollBar().value())

    def _style(self) -> Typesetting:
        # The scroll bar's room is always kept, so that its coming and going moves no word.
        room = self.width() - self.verticalScrollBar().sizeHint().width() - 2 * _MARGIN
        return Typesetting(self.font(), max(room, 60), *self._lanes)

    def _restyle(self) -> None:
        style, bar = self._style(), self.verticalScrollBar()
        if style != self.document.style:
            reading_at = bar.value() and self.document.offset_at(QPointF(0, bar.value()))
            self.document.set_style(style)
            self._refresh()
            bar.setValue(reading_at and round(self.document.row_of(reading_at).top()))
        self._lay_out_visible()

    def _refresh(self) -> None:
        self._lay_out_visible()
        self.updateGeometry()
        self.viewport().update()

    def _lay_out_visible(self, *, keep_bottom: bool = False) -> None:
        """Guessed heights become real. On the way up, what was in view must stay where it is."""
        document, bar = self.document, self.verticalScrollBar()
        top, height = bar.value(), self.viewport().height()
        last = document.number_at(top + height)
        before, at_end = document.top_of(last), 0 < top == bar.maximum()
        # From the margin on, as painting would lay that out too, and so move the text.
        list(document.between(top - _MARGIN, top + height))
        self._fit_scroll_bar()
        if keep_bottom and top:
            bar.setValue(top + round(document.top_of(last) - before))
        elif at_end:
            bar.setValue(bar.maximum())

    def _fit_scroll_bar(self) -> None:
        bar = self.verticalScrollBar()
        height, line = self.viewport().height(), self.fontMetrics().height()
        bar.setRange(0, max(round(self.document.height) + 2 * _MARGIN - height, 0))
        bar.setPageStep(max(height - 2 * line, line))
        bar.setSingleStep(line)
