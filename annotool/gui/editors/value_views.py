"""Read-only views of one value on its item."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from annotool.gui.editors.choices import Chip
from annotool.gui.editors.text_layout import WORDS, Range
from annotool.gui.editors.text_view import TextView
from annotool.gui.language import tr, translating
from annotool.gui.theme import LABEL_COLOURS, colours_of
from annotool.gui.widgets import Text, clear, column, set_role
from annotool.gui.widgets.layout import Flow
from annotool.kinds import kind_named
from annotool.model.items import Item
from annotool.model.task import Task
from annotool.model.values import Span, Spans, Value, moved_spans

_MAX_HEIGHT = 320
_SHORT_TEXT = 400

_CONTEXT = 22
_CUT = "…"

_CARET = "‸"
# With more passages, each gets a line of its own.
_MAX_PASSAGES_IN_LINE = 12


class ValueView(QWidget):
    """Shows one value. Each kind's subclass draws it in `_view`."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        self.task = task
        self._body = column(gap=2)
        self.setLayout(self._body)

    def show_value(self, item: Item, value: Value | None, rivals: Sequence[Value] = ()) -> None:
        """What differs from the rivals stands out. None shows as no answer."""
        kind = kind_named(self.task.kind)
        with translating():
            words = tr("no answer") if value is None else kind.describe(value, item.text)
        clear(self._body)
        self.setAccessibleName(words)
        view = Text(words, "muted") if value in (None, (), "") else self._view(item, value, rivals)
        self._body.addWidget(view)
        view.show()

    def _view(self, item: Item, value: Any, rivals: Sequence[Any]) -> QWidget:
        raise NotImplementedError


class LabelsView(ValueView):
    def _view(self, item: Item, value: Any, rivals: Sequence[Any]) -> QWidget:
        kind, colour_of = kind_named(self.task.kind), colours_of(self.task)
        names = list(kind.labels_in(value)) or [kind.to_cell(value)]
        chips = [Chip(name, "", partial(colour_of, name)) for name in names]
        flow = Flow()
        flow.show_widgets(chips)
        flow.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        differing = kind.differing_labels(value, rivals)
        for chip in chips:
            chip.setChecked(chip.name in differing)
        return flow


class SpansView(ValueView):
    def _view(self, item: Item, value: Any, rivals: Sequence[Any]) -> QWidget:
        if not item.text:
            return Text(self.accessibleName(), wrap=True)
        text = item.text
        if len(text) > _SHORT_TEXT:
            text, (value, *rivals) = disputed_passages(text, [value, *rivals])
        view = _compact(TextView(colours_of(self.task)))
        view.set_text(text, value)
        view.look.faint = set(value).intersection(*rivals) if rivals else ()
        return view


class WritingView(ValueView):
    def _view(self, item: Item, value: Any, rivals: Sequence[Any]) -> QWidget:
        view = _compact(TextView(lambda label: QColor(LABEL_COLOURS["Orange"])))
        text, ranges = with_differences(value, rivals[0] if rivals else value)
        view.set_text(text, [Span(start, end, "") for start, end in ranges])
        return view


def _compact(view: TextView) -> TextView:
    set_role(view, "")
    view.keep_height(_MAX_HEIGHT)
    return view


def disputed_passages(text: str, answers: Sequence[Spans]) -> tuple[str, list[Spans]]:
    """The passages, and each answer's spans within them."""
    agreed = set(answers[0]).intersection(*answers) if answers else set()
    disputed = sorted(set().union(*answers) - agreed)
    if not disputed:
        return text, list(answers)
    ranges = _surroundings(text, disputed)
    gap = " " if len(ranges) <= _MAX_PASSAGES_IN_LINE else "\n"
    pieces: list[str] = []
    shifts, length = [], 0
    for start, end in ranges:
        before = gap if pieces else _CUT if start > 0 else ""
        passage = text[start:end].replace("\r", " ").replace("\n", " ")
        pieces.append(before + passage + (_CUT if end < len(text) else ""))
        shifts.append(length + len(before) - start)
        length += len(pieces[-1])
    starts = [start for start, _ in ranges]

    def moved(span: Span) -> Span | None:
        n = bisect_right(starts, span.start) - 1
        return span.shifted(shifts[n]) if n >= 0 and span.end <= ranges[n][1] else None

    return "".join(pieces), [moved_spans(spans, moved) for spans in answers]


def _surroundings(text: str, spans: Sequence[Span]) -> list[tuple[int, int]]:
    """Each span with a few whole words on either side. Those that touch are joined."""
    ranges: list[tuple[int, int]] = []
    for span in spans:
        start, end = max(span.start - _CONTEXT, 0), min(span.end + _CONTEXT, len(text))
        if start > 0 and (space := text.find(" ", start, span.start)) >= 0:
            start = space + 1
        if end < len(text) and (space := text.rfind(" ", span.end, end)) >= 0:
            end = space
        if ranges and start <= ranges[-1][1] + 1:
            earlier = ranges.pop()
            start, end = min(start, earlier[0]), max(end, earlier[1])
        ranges.append((start, end))
    return ranges


def with_differences(text: str, other: str) -> tuple[str, list[Range]]:
    """`text` with a caret wherever `other` has more, and the ranges in it that `other` lacks.

    >>> with_differences("the black cat sat", "the cat sat down")
    ('the black cat sat‸', [(4, 9), (17, 18)])
    """
    from rapidfuzz.distance import Indel

    words = list(WORDS.pattern.finditer(text))
    shared = Indel.editops([word[0] for word in words], WORDS.pattern.findall(other))
    parts: list[str] = []
    ranges: list[Range] = []
    ours = theirs = copied = 0
    for block in shared.as_matching_blocks():
        carets = len(parts)
        if block.a > ours:
            ranges.append((words[ours].start() + carets, words[block.a - 1].end() + carets))
        elif block.b > theirs:
            gap = words[ours - 1].end() if ours else 0
            parts.append(text[copied:gap] + _CARET)
            ranges.append((gap + carets, gap + carets + 1))
            copied = gap
        ours, theirs = block.a + block.size, block.b + block.size
    return "".join(parts) + text[copied:], ranges
