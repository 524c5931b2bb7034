"""An item's candidates side by side, as they were written or with their Markdown rendered."""

from collections.abc import Sequence
from itertools import accumulate, groupby
from math import ceil

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QKeySequence, QTextCursor
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QTextEdit, QWidget

from annotool.gui.editors.text_layout import WORDS, Range
from annotool.gui.editors.text_view import TextView
from annotool.gui.key_names import key_names
from annotool.gui.language import tr
from annotool.gui.settings import recall, remember
from annotool.gui.theme import GAP, LABEL_COLOURS, sheer, theme
from annotool.gui.widgets import STRETCH, Card, CheckBox, Text, column, row, set_tip
from annotool.gui.widgets.markdown import MarkdownView
from annotool.model.preferences import letter
from annotool.model.values import Span

MARKDOWN_KEY, DIFFERENCES_KEY = "Alt+M", "Alt+D"

_HIGHLIGHT = LABEL_COLOURS["Orange"]
_MARGIN = 6
_KEPT_HEIGHT = 130


def unshared_words(texts: Sequence[str]) -> list[list[Range]]:
    """In each text, the stretches that some other text lacks.

    >>> unshared_words(["the black cat sat", "the cat sat down"])
    [[(4, 9)], [(12, 16)]]
    """
    from rapidfuzz.distance import Indel

    matches = [list(WORDS.pattern.finditer(text)) for text in texts]
    words = [[match[0] for match in own] for own in matches]
    found = []
    for own, spelled in zip(matches, words, strict=True):
        edits = (edit for other in words for edit in Indel.editops(spelled, other))
        lacking = {edit.src_pos for edit in edits if edit.tag == "delete"}
        runs = [list(run) for on, run in groupby(range(len(own)), lacking.__contains__) if on]
        found.append([(own[run[0]].start(), own[run[-1]].end()) for run in runs])
    return found


class RenderedText(MarkdownView):
    """As tall as its text where there is room, like a `TextView`."""

    text_size = "reading"

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setViewportMargins(_MARGIN, _MARGIN, _MARGIN, _MARGIN)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)
        self.verticalScrollBar().rangeChanged.connect(self.updateGeometry)

    def highlight(self, ranges: Sequence[Range]) -> None:
        """The ranges are in code points of `toPlainText`, and Qt counts UTF-16 units."""
        units = [0, *accumulate(1 + (ord(c) > 0xFFFF) for c in self.toPlainText())]
        selections = []
        for start, end in ranges:
            selections.append(selection := QTextEdit.ExtraSelection())
            cursor = QTextCursor(self.document())
            cursor.setPosition(units[start])
            cursor.setPosition(units[end], QTextCursor.MoveMode.KeepAnchor)
            selection.cursor = cursor
            selection.format.setBackground(sheer(QColor(_HIGHLIGHT), 0.4))
        self.setExtraSelections(selections)

    def scroll_pages(self, pages: int) -> None:
        bar = self.verticalScrollBar()
        bar.setValue(bar.value() + pages * bar.pageStep())

    def sizeHint(self) -> QSize:
        return QSize(400, ceil(self.document().size().height()) + 3 * _MARGIN)

    def minimumSizeHint(self) -> QSize:
        return QSize(120, min(self.sizeHint().height(), 3 * self.fontMetrics().height()))


class _Candidate(Card):
    def __init__(self, position: int) -> None:
        super().__init__(margin=GAP // 2)
        name = tr("Candidate {letter}", letter=letter(position))
        self.plain, self.rendered = TextView(lambda label: QColor(_HIGHLIGHT)), RenderedText(name)
        self.plain.setAccessibleName(name)
        title, self._empty = (
            Text(letter(position), "strong"),
            Text(tr("This one is empty."), "muted"),
        )
        for label in (title, self._empty):
            label.setContentsMargins(_MARGIN, 2, 0, 0)
        self.body.addLayout(column(title, self._empty, self.plain, self.rendered, STRETCH, gap=0))

    def show_text(self, text: str, *, rendered: bool) -> str:
        """Returns the text as it reads on screen."""
        self._empty.setVisible(not text.strip())
        self.plain.setVisible(not rendered)
        self.rendered.setVisible(rendered)
        self.plain.set_text("" if rendered else text)
        self.rendered.show_markdown(text if rendered else "")
        self.rendered.verticalScrollBar().setValue(0)
        self.rendered.updateGeometry()
        return self.rendered.toPlainText() if rendered else text

    def highlight(self, ranges: Sequence[Range]) -> None:
        if self.plain.isHidden():
            self.rendered.highlight(ranges)
        else:
            self.plain.set_spans([Span(start, end, "") for start, end in ranges])


class CandidatesView(QWidget):
    """All are in view at once, in equal columns. A long one scrolls within its own."""

    def __init__(self) -> None:
        super().__init__()
        self._texts: Sequence[str] = ()
        self._cards: list[_Candidate] = []
        # For a view that stands in a list which itself scrolls.
        self.keeps_height = False
        self._markdown = self._switch(tr("Render Markdown"), "candidates as Markdown", MARKDOWN_KEY)
        self._differences = self._switch(
            tr("Highlight differences"), "candidates' differences", DIFFERENCES_KEY
        )
        self._grid = QGridLayout()
        self._grid.setSpacing(GAP)
        switches = row(STRETCH, self._markdown, self._differences, gap=2 * GAP)
        self.setLayout(column(switches, self._grid, gap=4))
        theme().changed.connect(self._fill)

    def show_texts(self, texts: Sequence[str]) -> None:
        if len(texts) != len(self._texts):
            self._lay_out(len(texts))
        self._texts = texts
        self._fill()

    def _switch(self, caption: str, setting: str, key: str) -> CheckBox:
        box = CheckBox(caption)
        box.setChecked(bool(recall(setting)))
        box.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        box.setShortcut(QKeySequence(key))
        set_tip(box, key_names(key))
        box.toggled.connect(lambda on: remember(setting, on))
        box.toggled.connect(self._fill)
        return box

    def _lay_out(self, count: int) -> None:
        self._cards += map(_Candidate, range(len(self._cards), count))
        for card in self._cards if self.keeps_height else ():
            card.plain.keep_height(theme().scaled(_KEPT_HEIGHT))
        width = 2 if count == 4 else min(count, 3 if count <= 9 else 4)
        for position, card in enumerate(self._cards):
            self._grid.removeWidget(card)
            if position < count:
                self._grid.addWidget(card, *divmod(position, width))
            card.setVisible(position < count)
        for place in range(self._grid.columnCount()):
            self._grid.setColumnStretch(place, int(place < width))

    def _fill(self) -> None:
        rendered, cards = self._markdown.isChecked(), self._cards[: len(self._texts)]
        pairs = zip(cards, self._texts, strict=True)
        shown = [card.show_text(text, rendered=rendered) for card, text in pairs]
        marks = unshared_words(shown) if self._differences.isChecked() else [[]] * len(cards)
        for card, ranges in zip(cards, marks, strict=True):
            card.highlight(ranges)
