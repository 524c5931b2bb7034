"""A text as paragraphs, each laid out only once it is looked at."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QFontMetricsF

from annotool.gui.editors.reading.paragraph import Paragraph, Typesetting
from annotool.model.values import Span

_LINE_END = re.compile("\r\n|[\n\r\v\f\x85\u2028\u2029]")
_LONGEST_PARAGRAPH = 4000
_MOST_LAID_OUT = 300


class Document:
    """The heights of paragraphs not yet laid out are guesses, so positions below them may move."""

    def __init__(self, text: str, style: Typesetting, spans: Sequence[Span] = ()) -> None:
        self.text = text
        self._starts, self._ends = zip(*_paragraphs(text), strict=True)
        self._spans = spans
        self._laid_out: dict[int, Paragraph] = {}
        self.set_style(style)

    @property
    def height(self) -> float:
        return float(self._tops[-1])

    def set_style(self, style: Typesetting) -> None:
        self.style = style
        metrics = QFontMetricsF(style.font)
        widths = np.subtract(self._ends, self._starts) * metrics.averageCharWidth()
        pitch = round(metrics.height()) + style.spare_lanes * style.lane_height + style.leading
        self._tops = np.append(0.0, np.cumsum((widths // style.width + 1) * pitch))
        self._laid_out.clear()

    def set_spans(self, spans: Sequence[Span]) -> None:
        self._spans = spans
        self._laid_out.clear()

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
            if len(self._laid_out) > _MOST_LAID_OUT:
                self._laid_out.clear()
            start, end = self._starts[number], self._ends[number]
            spans = [span for span in self._spans if span.start < end and span.end > start]
            paragraph = Paragraph(self.text[start:end], start, spans, self.style)
            self._laid_out[number] = paragraph
            self._tops[number + 1 :] += (
                self._tops[number] + paragraph.height - self._tops[number + 1]
            )
        return self._laid_out[number]


def _paragraphs(text: str) -> Iterator[tuple[int, int]]:
    """The range of each line. One too long to lay out quickly is cut, best after a sentence."""
    start = 0
    for end, following in [*(match.span() for match in _LINE_END.finditer(text)), (len(text), 0)]:
        while end - start > _LONGEST_PARAGRAPH:
            limit = start + _LONGEST_PARAGRAPH
            found = ((text.rfind(gap, limit - 1000, limit), gap) for gap in (". ", "。", " "))
            cut = next((at + len(gap) for at, gap in found if at >= 0), limit)
            yield start, cut
            start = cut
        yield start, end
        start = following
