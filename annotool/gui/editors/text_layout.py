"""Between our offsets, which count code points, and Qt's, which count UTF-16 units.

Nothing else converts between the two, and no item's text is ever read back from a widget.
"""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetricsF, QTextLayout, QTextLine, QTextOption

from annotool.model.values import Span

if TYPE_CHECKING:
    import regex


_WIDE = re.compile("[\U00010000-\U0010ffff]")
# Qt drops a leading byte order mark, swaps bytes after a reversed one, and joins surrogates.
_UNSHOWABLE = re.compile("[\x00-\x08\x0a-\x1f\ud800-\udfff\ufeff\ufffe]")
_INVISIBLE = "\u2060"

Range = tuple[int, int]

# How far back the start of a unit is looked for.
_REACH = 200

_BLANK = r"[\s\u200b\ufeff]"
_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_KATAKANA = r"[\p{Katakana}ー]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}--{_KATAKANA}]"
# Soft hyphens and joiners, as in Persian, lie inside a word.
_INSIDE = r"[\p{M}\u00ad\u200c\u200d]"
_CHARACTER = rf"(?!{_BLANK})\X"
_WORD = rf"{_LETTER}[{_LETTER}{_INSIDE}]*|{_KATAKANA}[{_KATAKANA}\p{{M}}]*|{_CHARACTER}"

TAG_PADDING = 4

_MAX_TAG_WIDTH = 220
_SMALLEST_TAG_POINTS = 7.5
_DIRECTIONS = {"L": False, "R": True, "AL": True}

_LINE_END = re.compile("\r\n|[\n\r\v\f\x85\u2028\u2029]")
_MAX_PARAGRAPH_LENGTH = 4000
_MAX_CACHED_LAYOUTS = 300


class Offsets:
    """`shown` is the text for Qt, with one character in place of each of the original's.

    >>> offsets = Offsets("a😀b")
    >>> offsets.to_qt(2), offsets.from_qt(3)
    (3, 2)
    """

    def __init__(self, text: str) -> None:
        self.shown = _UNSHOWABLE.sub(lambda m: _INVISIBLE if m[0] == "\ufeff" else "\ufffd", text)
        self._wide = [match.start() for match in _WIDE.finditer(text)]
        self._wide_in_qt = [offset + before for before, offset in enumerate(self._wide)]

    def to_qt(self, offset: int) -> int:
        return offset + bisect_left(self._wide, offset)

    def from_qt(self, position: int) -> int:
        return position - bisect_left(self._wide_in_qt, position)


@dataclass(frozen=True)
class Units:
    """A way to cut a text into pieces. White space belongs to none of them."""

    expression: str

    @cached_property
    def pattern(self) -> regex.Pattern:
        import regex

        return regex.compile(self.expression, regex.V1)

    def after(self, text: str, offset: int) -> Range | None:
        """The first unit that ends after `offset`."""
        return next((unit for unit in self._from(text, offset) if unit[1] > offset), None)

    def before(self, text: str, offset: int) -> Range | None:
        """The last unit that starts before `offset`."""
        for index in range(min(offset, len(text)) - 1, -1, -1):
            if not text[index].isspace() and (unit := self.at(text, index)):
                return unit
        return None

    def at(self, text: str, offset: int) -> Range | None:
        unit = self.after(text, offset)
        return unit if unit and unit[0] <= offset else None

    def covering(self, text: str, start: int, end: int) -> Range | None:
        """The whole units that a range touches.

        >>> WORDS.covering("l'Europe de l'Est", 4, 9)
        (2, 8)
        """
        first, last = self.after(text, start), self.before(text, end)
        return (
            (first[0], last[1]) if first and last and start < end and first[0] < last[1] else None
        )

    def _from(self, text: str, offset: int) -> Iterator[Range]:
        nearest = max(offset - _REACH, 0)
        start = max(text.rfind(" ", nearest, offset), nearest)
        return (match.span() for match in self.pattern.finditer(text, start))


# A run of letters and digits; in scripts written without spaces, and for all else, a character.
WORDS = Units(_WORD)
# What a reader takes for one character, with its accents.
CHARACTERS = Units(_CHARACTER)


@dataclass(frozen=True)
class Typesetting:
    font: QFont
    width: float
    # Lanes kept free under every line, so that the text stays put as spans are marked.
    spare_lanes: int = 0
    # Lanes kept free above every line, for arcs and their names.
    arc_lanes: int = 0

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


def tag_text(span: Span) -> str:
    """Its label, a sign of any gaps, and its attributes.

    >>> tag_text(Span(0, 9, "Sign", [(2, 5)], {"negated": True, "degree": "mild"}))
    'Sign … · mild · negated'
    """
    words = (name if value is True else str(value) for name, value in span.attributes)
    return " · ".join([f"{span.label} …" if span.gaps else span.label, *words])


def is_right_to_left(text: str) -> bool:
    """As Unicode has it, the first letter decides."""
    classes = map(unicodedata.bidirectional, text)
    return next((_DIRECTIONS[name] for name in classes if name in _DIRECTIONS), False)


class Paragraph:
    """Offsets are the whole text's; `start` is where this paragraph begins in it."""

    def __init__(self, text: str, start: int, spans: Sequence[Span], style: Typesetting) -> None:
        self.start, self.end = start, start + len(text)
        self.spans = spans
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
            top += style.arc_lanes * lane_height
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
            if span.start >= line_end or span.end <= line_start:
                continue
            if boxes := [box for own in span.fragments for box in self._boxes(line, *own)]:
                boxes.sort(key=QRectF.left)
                width = metrics.horizontalAdvance(tag_text(span)) + 2 * TAG_PADDING
                width = min(width, _MAX_TAG_WIDTH)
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


class Document:
    """The heights of paragraphs not yet laid out are guesses, so positions below them may move."""

    def __init__(self, text: str, style: Typesetting, spans: Sequence[Span] = ()) -> None:
        self.text = text
        bounds = list(chain.from_iterable(_paragraphs(text)))
        self._starts, self._ends = bounds[::2], bounds[1::2]
        self._laid_out: dict[int, Paragraph] = {}
        # As laid out before the spans last changed. An edit leaves most of them as they were.
        self._earlier: dict[int, Paragraph] = {}
        self.set_spans(spans)
        self.set_style(style)

    @property
    def height(self) -> float:
        return float(self._tops[-1])

    def set_style(self, style: Typesetting) -> None:
        self.style = style
        metrics = QFontMetricsF(style.font)
        widths = np.subtract(self._ends, self._starts) * metrics.averageCharWidth()
        lanes = style.spare_lanes + style.arc_lanes
        pitch = round(metrics.height()) + lanes * style.lane_height + style.leading
        self._tops = np.append(0.0, np.cumsum((widths // style.width + 1) * pitch))
        self._laid_out.clear()
        self._earlier.clear()

    def set_spans(self, spans: Sequence[Span]) -> None:
        self._spans = spans
        self._span_starts, self._span_ends = (
            np.fromiter(map(itemgetter(edge), spans), np.int64, len(spans)) for edge in (0, 1)
        )
        self._earlier, self._laid_out = self._laid_out, {}

    def between(self, top: float, bottom: float) -> Iterator[tuple[float, Paragraph]]:
        """The paragraphs in a band, each with its own top."""
        for number in range(self.number_at(top), len(self._starts)):
            if self._tops[number] >= bottom:
                return
            yield self.top_of(number), self.paragraph(number)

    def number_at(self, y: float) -> int:
        below = int(np.searchsorted(self._tops, y, side="right"))
        return max(0, min(below, len(self._starts)) - 1)

    def number_of(self, offset: int) -> int:
        return bisect_right(self._starts, offset) - 1

    def top_of(self, number: int) -> float:
        return float(self._tops[number])

    def paragraph_at(self, point: QPointF) -> tuple[Paragraph, QPointF]:
        """The nearest paragraph, and the point as seen from its corner."""
        number = self.number_at(point.y())
        return self.paragraph(number), point - QPointF(0, self.top_of(number))

    def offset_at(self, point: QPointF, *, between: bool = False) -> int:
        paragraph, inside = self.paragraph_at(point)
        return paragraph.offset_at(inside, between=between)

    def row_of(self, offset: int) -> QRectF:
        number = self.number_of(offset)
        return self.paragraph(number).row_of(offset).translated(0, self.top_of(number))

    def paragraph(self, number: int) -> Paragraph:
        if number not in self._laid_out:
            if len(self._laid_out) > _MAX_CACHED_LAYOUTS:
                self._laid_out.clear()
            start, end = self._starts[number], self._ends[number]
            touching = np.flatnonzero((self._span_starts < end) & (self._span_ends > start))
            spans = [self._spans[n] for n in touching.tolist()]
            paragraph = self._earlier.get(number)
            if paragraph is None or paragraph.spans != spans:
                paragraph = Paragraph(self.text[start:end], start, spans, self.style)
            self._laid_out[number] = paragraph
            self._tops[number + 1 :] += (
                self._tops[number] + paragraph.height - self._tops[number + 1]
            )
        return self._laid_out[number]


def _paragraphs(text: str) -> Iterator[tuple[int, int]]:
    """The range of each line. One too long to lay out quickly is cut, best after a sentence."""
    start = 0
    for end, following in chain(map(re.Match.span, _LINE_END.finditer(text)), [(len(text), 0)]):
        while end - start > _MAX_PARAGRAPH_LENGTH:
            limit = start + _MAX_PARAGRAPH_LENGTH
            found = ((text.rfind(gap, limit - 1000, limit), gap) for gap in (". ", "。", " "))
            cut = next((at + len(gap) for at, gap in found if at >= 0), limit)
            yield start, cut
            start = cut
        yield start, end
        start = following
