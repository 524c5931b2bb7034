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


class _Arc(NamedTuple):
    link: Link
    path: QPainterPath
    # Its name stands above this end, or, if the arc arrives there, on the side left free.
    named_end: _End
    is_named_leftward: bool


def paint_arcs(painter: QPainter, view: TextView, links: Sequence[Link]) -> None:
    """Names stand in the lane above a line, so that they cover no word."""
    colour, shown, drawn = QColor(theme().colours.link), view.in_view(), links[:_MAX_ARCS]
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setFont(view.document.style.tag_font)
    leans = ((number - len(drawn) / 2 + 1) * _FAN for number in range(len(drawn)))
    found = (_arc(view, link, shown, lean) for link, lean in zip(drawn, leans, strict=True))
    arcs = [arc for arc in found if arc]
    for arc in arcs:
        painter.strokePath(arc.path, QPen(sheer(colour, 0.85), 1.5))
        if arc.link.directed:
            _paint_arrow(painter, arc.path, colour)
    taken: list[QRectF] = []
    for arc in arcs:
        taken.append(_paint_name(painter, arc, colour, taken))


def _arc(view: TextView, link: Link, shown: Range, lean: float) -> _Arc | None:
    """To a span that is out of view, it runs to the edge. `lean` keeps several of those apart."""
    source, target = _end(view, link.source, shown), _end(view, link.target, shown)
    if source and target:
        picked = view.look.picked
        named, other = (
            (source, target) if picked and picked.bare == link.target else (target, source)
        )
    elif near := source or target:
        far = link.target if source else link.source
        x = min(max(near.above.x() + lean, _ARROW_LENGTH), view.document.style.width)
        edge = QRectF(x, 0 if far.start < shown[0] else view.viewport().height(), 0, 0)
        named, other = near, _End(edge, edge)
    else:
        return None
    path = _curve(source or other, target or other)
    return _Arc(link, path, named, other.above.x() > named.above.x())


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


def _paint_name(painter: QPainter, arc: _Arc, colour: QColor, taken: Sequence[QRectF]) -> QRectF:
    """Outline the named end, and write the name beside those that are `taken`. Returns its box."""
    metrics, at = painter.fontMetrics(), arc.named_end.above
    name = metrics.elidedText(arc.link.type, Qt.TextElideMode.ElideRight, _MAX_NAME_WIDTH)
    width, height = metrics.horizontalAdvance(name) + 2 * TAG_PADDING, metrics.height()
    right, left = at.x() + _ARROW_LENGTH, at.x() - _ARROW_LENGTH - width
    lefts = [left, right] if arc.is_named_leftward else [right, left]
    if at not in (arc.path.pointAtPercent(0), arc.path.pointAtPercent(1)):
        lefts.insert(0, at.x() - width / 2)
    lefts += sorted(
        (x for box in taken for x in (box.right() + 2, box.left() - width - 2)),
        key=lambda x: abs(x - at.x()),
    )
    boxes = [QRectF(x, at.y() - height - 3, width, height) for x in lefts]
    inside = [box for box in boxes if box.left() >= 0 and box.right() <= painter.window().width()]
    box = next((box for box in inside if not any(map(box.intersects, taken))), boxes[0])
    painter.setPen(QPen(colour, 1))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(arc.named_end.words, 2, 2)
    painter.setBrush(QColor(theme().colours.surface))
    painter.drawRoundedRect(box, 4, 4)
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, name)
    return box
