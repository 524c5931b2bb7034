"""How spans and the selection look."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from PySide6.QtCore import QMarginsF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPalette, QPen

from annotool.gui.editors.colours import ink_on, sheer
from annotool.gui.editors.reading.paragraph import TAG_PADDING, Paragraph, Piece, Typesetting
from annotool.gui.editors.reading.units import Range
from annotool.model.values import Span

_BAR = 2.5
_HANDLE = 3.5


@dataclass
class Look:
    """What is drawn how. A span with an empty label is a bare highlight."""

    colour_of: Callable[[str], QColor]
    selection: Range | None = None
    # Outlined, with a handle at each end. The one that the keyboard moves is filled.
    picked: Span | None = None
    moves_start: bool = False
    faint: Collection[Span] = ()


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
    if look.selection:
        accent = palette.highlight().color()
        painter.setPen(QPen(ink if look.picked else accent, 1))
        painter.setBrush(Qt.BrushStyle.NoBrush if look.picked else sheer(accent, 0.3))
        for box in paragraph.boxes(*look.selection):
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
    if span.label:
        painter.setBrush(colour)
        painter.drawRoundedRect(tag, 2.5, 2.5)
        room = round(tag.width()) - 2 * TAG_PADDING + 2
        name = painter.fontMetrics().elidedText(span.label, Qt.TextElideMode.ElideRight, room)
        painter.setPen(ink)
        painter.drawText(tag, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, name)
