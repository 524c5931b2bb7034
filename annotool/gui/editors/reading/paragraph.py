"""One paragraph laid out in lines, with a lane under a line for each span that needs one."""

import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QTextLayout, QTextLine, QTextOption

from annotool.gui.editors.reading.offsets import Offsets
from annotool.model.values import Span

TAG_PADDING = 4

_LONGEST_TAG = 220
_SMALLEST_TAG_POINTS = 7.5
_DIRECTIONS = {"L": False, "R": True, "AL": True}


@dataclass(frozen=True)
class Typesetting:
    font: QFont
    width: float
    # Lanes kept free under every line, so that the text stays put as spans are marked.
    spare_lanes: int = 0

    @property
    def tag_font(self) -> QFont:
        font = QFont(self.font)
        font.setPointSizeF(max(self.font.pointSizeF() * 0.62, _SMALLEST_TAG_POINTS))
        font.setBold(True)
        return font

    @property
    def lane_height(self) -> float:
        return round(QFontMetricsF(self.tag_font).height()) + 2

    @property
    def leading(self) -> float:
        return round(QFontMetricsF(self.font).height() * 0.18)


class Piece(NamedTuple):
    """A span's share of one line: the boxes around its text, and its tag in a lane below."""

    span: Span
    boxes: list[QRectF]
    tag: QRectF


def is_right_to_left(text: str) -> bool:
    """As Unicode has it, the first letter decides."""
    classes = map(unicodedata.bidirectional, text)
    return next((_DIRECTIONS[name] for name in classes if name in _DIRECTIONS), False)


class Paragraph:
    """Offsets are the whole text's; `start` is where this paragraph begins in it."""

    def __init__(self, text: str, start: int, spans: Sequence[Span], style: Typesetting) -> None:
        self.start, self.end = start, start + len(text)
        self.right_to_left = is_right_to_left(text)
        self._offsets = Offsets(text)
        self.layout = QTextLayout(self._offsets.shown, style.font)
        self._lines = self._broken_into_lines(style.width)
        self.pieces: list[Piece] = []
        self._tops: list[float] = []
        lane_height, leading, top = style.lane_height, style.leading, 0.0
        # Short spans go nearest to the text, so a nested span lies inside the one around it.
        spans = sorted(spans, key=lambda span: span.end - span.start)
        for line in self._lines:
            self._tops.append(top)
            line.setPosition(QPointF(0, top))
            lanes = self._place(line, spans, style) if spans else 0
            top += round(line.height()) + max(lanes, style.spare_lanes) * lane_height + leading
        self.height = top

    def boxes(self, start: int, end: int) -> list[QRectF]:
        return [box for line in self._lines for box in self._boxes(line, start, end)]

    def runs_leftward(self, offset: int) -> bool:
        """Whether this character is written from right to left, whatever its paragraph is."""
        position = self._offsets.to_qt(offset - self.start)
        runs = self.layout.glyphRuns(position, 1)
        return runs[0].isRightToLeft() if runs else self.right_to_left

    def offset_at(self, point: QPointF, *, between: bool) -> int:
        """The character at a point or, with `between`, the nearest gap between two."""
        line = self._lines[max(bisect_right(self._tops, point.y()) - 1, 0)]
        modes = QTextLine.CursorPosition
        mode = modes.CursorBetweenCharacters if between else modes.CursorOnCharacter
        return self.start + self._offsets.from_qt(line.xToCursor(point.x(), mode))

    def row_of(self, offset: int) -> QRectF:
        """The character's place across, and its line's with the lanes down."""
        position = self._offsets.to_qt(min(offset, self.end) - self.start)
        number = max(self.layout.lineForTextPosition(position).lineNumber(), 0)
        top, bottom = [*self._tops, self.height][number : number + 2]
        across = self._boxes(self._lines[number], offset, offset + 1)
        return QRectF(across[0].left() if across else 0, top, 1, bottom - top)

    def _broken_into_lines(self, width: float) -> list[QTextLine]:
        option, directions = QTextOption(), Qt.LayoutDirection
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        option.setTextDirection(
            directions.RightToLeft if self.right_to_left else directions.LeftToRight
        )
        if self.right_to_left:
            option.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignAbsolute)
        self.layout.setTextOption(option)
        self.layout.setCacheEnabled(True)
        self.layout.beginLayout()
        lines = []
        while (line := self.layout.createLine()).isValid():
            line.setLineWidth(width)
            lines.append(line)
        self.layout.endLayout()
        return lines

    def _range(self, line: QTextLine) -> tuple[int, int]:
        first, from_qt = line.textStart(), self._offsets.from_qt
        return self.start + from_qt(first), self.start + from_qt(first + line.textLength())

    def _boxes(self, line: QTextLine, start: int, end: int) -> list[QRectF]:
        """More than one where the range mixes directions of writing."""
        line_start, line_end = self._range(line)
        if start >= line_end or end <= line_start:
            return []
        first = self._offsets.to_qt(max(start, line_start) - self.start)
        last = self._offsets.to_qt(min(end, line_end) - self.start)
        runs = sorted(
            (run.boundingRect() for run in line.glyphRuns(first, last - first)), key=QRectF.left
        )
        boxes: list[QRectF] = []
        for run in runs:
            if boxes and run.left() <= boxes[-1].right() + 1:
                boxes[-1].setRight(max(run.right(), boxes[-1].right()))
            else:
                boxes.append(QRectF(run.left(), line.y(), run.width(), round(line.height())))
        return boxes

    def _pieces(
        self, line: QTextLine, spans: Sequence[Span], style: Typesetting
    ) -> Iterator[Piece]:
        """With every tag in the first lane."""
        line_start, line_end = self._range(line)
        metrics = QFontMetricsF(style.tag_font)
        for span in spans:
            on_line = span.start < line_end and span.end > line_start
            if on_line and (boxes := self._boxes(line, span.start, span.end)):
                width = min(metrics.horizontalAdvance(span.label) + 2 * TAG_PADDING, _LONGEST_TAG)
                left = boxes[-1].right() - width if self.right_to_left else boxes[0].left()
                left = max(0, min(left, style.width - width))
                tag = QRectF(left, boxes[0].bottom(), width, style.lane_height - 2)
                yield Piece(span, boxes, tag if span.label else QRectF())

    def _place(self, line: QTextLine, spans: Sequence[Span], style: Typesetting) -> int:
        """Put each piece in the first lane with room, and return how many lanes that took."""
        lanes: list[list[QRectF]] = []
        for piece in self._pieces(line, spans, style):
            self.pieces.append(piece)
            if piece.span.label:
                taken = piece.tag | piece.boxes[0] | piece.boxes[-1]
                free = (n for n, lane in enumerate(lanes) if not any(map(taken.intersects, lane)))
                number = next(free, len(lanes))
                if number == len(lanes):
                    lanes.append([])
                lanes[number].append(taken)
                piece.tag.translate(0, number * style.lane_height)
        return len(lanes)
