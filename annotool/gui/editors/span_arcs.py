"""Drawing relations as arcs over a text view."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from annotool.gui.editors.span_marking import Link
from annotool.gui.editors.text_layout import TAG_PADDING, Range
from annotool.gui.editors.text_view import TextView
from annotool.gui.theme import sheer, theme
from annotool.model.values import Span

# More would bury the text. The list beside it has them all.
_MAX_ARCS = 12
_ARROW_LENGTH = 8
_MAX_NAME_WIDTH = 160
# The pull on the ends of an arc. Along one line, it then stays in the lane above.
_PULL = 15
_FAN = 70


class _End(NamedTuple):
    """An arc meets a span above its words, or below its tag."""

    words: QRectF
    tag: QRectF

    @property
    def above(self) -> QPointF:
        return QPointF(self.words.center().x(), self.words.top())

    @property
    def below(self) -> QPointF:
        return QPointF(self.tag.center().x(), self.tag.bottom())


def paint_arcs(painter: QPainter, view: TextView, links: Sequence[Link]) -> None:
    """An arc to a span that is out of view runs to the edge, on the side where that span is."""
    colour, shown = QColor(theme().colours.link), view.in_view()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setFont(view.document.style.tag_font)
    arcs: list[tuple[Link, QPainterPath]] = []
    drawn = links[:_MAX_ARCS]
    for link in drawn:
        source, target = _end(view, link.source, shown), _end(view, link.target, shown)
        if near := source or target:
            far = link.target if source else link.source
            # Each leans its own way, so that several which leave the view stay apart.
            x = near.above.x() + (len(arcs) - len(drawn) / 2 + 1) * _FAN
            y = 0 if far.start < shown[0] else view.viewport().height()
            edge = QRectF(min(max(x, _ARROW_LENGTH), view.document.style.width), y, 0, 0)
            arcs.append((link, _curve(source or _End(edge, edge), target or _End(edge, edge))))
        painter.setPen(QPen(colour, 1.5))
        for end in filter(None, (source, target)):
            painter.drawRoundedRect(end.words, 2, 2)
    for link, path in arcs:
        painter.strokePath(path, QPen(sheer(colour, 0.85), 1.5))
        if link.directed:
            _paint_arrow(painter, path, colour)
    taken: list[QRectF] = []
    for link, path in arcs:
        taken.append(_paint_name(painter, link.type, path, colour, taken))


def _end(view: TextView, span: Span, shown: Range) -> _End | None:
    if span.end <= shown[0] or span.start >= shown[1]:
        return None
    number = view.document.number_of(max(span.start, shown[0]))
    corner = QPointF(0, view.document.top_of(number)) - view.in_document(QPointF())
    for piece in view.document.paragraph(number).pieces:
        if piece.span.start == span.start and piece.span.bare == span:
            return _End(piece.boxes[0].translated(corner), piece.tag.translated(corner))
    return None


def _curve(source: _End, target: _End) -> QPainterPath:
    drop = target.above.y() - source.above.y()
    if abs(drop) < 1:
        start, end = source.above, target.above
        leaving = arriving = QPointF(0, -_PULL)
    else:
        start, end = (source.below, target.above) if drop > 0 else (source.above, target.below)
        leaving = QPointF(0, max(abs(end.y() - start.y()) / 2, _PULL) * (1 if drop > 0 else -1))
        arriving = -leaving
    path = QPainterPath(start)
    path.cubicTo(start + leaving, end + arriving, end)
    return path


def _paint_arrow(painter: QPainter, path: QPainterPath, colour: QColor) -> None:
    tip = path.pointAtPercent(1)
    behind = path.pointAtPercent(path.percentAtLength(max(path.length() - _ARROW_LENGTH, 0)))
    angle = QLineF(tip, behind).angle()
    wings = [tip + QLineF.fromPolar(_ARROW_LENGTH, angle + turn).p2() for turn in (-25, 25)]
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawPolygon(QPolygonF([tip, *wings]))


def _paint_name(
    painter: QPainter, name: str, path: QPainterPath, colour: QColor, taken: Sequence[QRectF]
) -> QRectF:
    """As near the middle of its arc as the names that are there allow. Returns its place."""
    metrics = painter.fontMetrics()
    name = metrics.elidedText(name, Qt.TextElideMode.ElideRight, _MAX_NAME_WIDTH)
    box = QRectF(0, 0, metrics.horizontalAdvance(name) + 2 * TAG_PADDING, metrics.height())
    for share in (0.5, 0.35, 0.65, 0.2, 0.8, 0.5):
        box.moveCenter(path.pointAtPercent(share))
        box.moveLeft(max(1, min(box.left(), painter.window().width() - box.width() - 1)))
        if not any(map(box.intersects, taken)):
            break
    if path.length() < box.width() + 2 * _ARROW_LENGTH:
        # It would hide a short arc, and with it the direction.
        box.moveBottom(path.boundingRect().top() + 2)
    box.moveTop(max(box.top(), 1))
    painter.setPen(QPen(colour, 1))
    painter.setBrush(QColor(theme().colours.surface))
    painter.drawRoundedRect(box, 4, 4)
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, name)
    return box
