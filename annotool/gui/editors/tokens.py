"""Tagging a sentence token by token."""

from collections.abc import Callable, Collection, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
    QTextOption,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QSizePolicy, QWidget

from annotool.gui.editors.base import Editor, KeyHelp
from annotool.gui.editors.choices import Choices
from annotool.gui.editors.text_layout import is_right_to_left
from annotool.gui.editors.value_views import ValueView
from annotool.gui.language import tr
from annotool.gui.theme import GAP, colours_of, ink_on, sheer, theme
from annotool.gui.widgets import ElidedText, column, set_role
from annotool.kinds.tokens import UNTAGGED, Tags, starting_tags, tokens_of
from annotool.kinds.tokens.words import spaced_places
from annotool.model.items import Item
from annotool.model.messages import translatable
from annotool.model.parts import GRAY_LABEL
from annotool.model.task import Task
from annotool.model.values import Span, Value

_PADDING = 4
_TAG_SCALE = 0.68
# Every token has room for a tag of this many letters, so that tagging it moves no other.
_RESERVED_TAG_LENGTH = 8
_MAX_TAG_WIDTH = 260
_MAX_VIEW_HEIGHT = 320
_MAX_SHOWN_LABELS = 40

_POSITION = translatable("Token {number} of {count}: {token}")
_UNTAGGED = translatable("Tag every token first. Tokens without a tag: {count}.")
_COMPLETE = translatable("Every token has a tag. Press Enter to save.")
_NO_TOKENS = translatable("This item has no tokens. Skip it.")


class TokenGrid(QAbstractScrollArea):
    """Tokens in lines, each above its tag. As tall as they need, and scrolling where it is not."""

    clicked = Signal(int)

    def __init__(self, task: Task, colour_of: Callable[[str], QColor] | None = None) -> None:
        super().__init__()
        self._colour_of = colour_of or colours_of(task)
        self._short_tags = [name for name in task.label_names if len(name) <= _RESERVED_TAG_LENGTH]
        self._tokens: Sequence[str] = ()
        self._tags: Sequence[str] = ()
        self._widths: list[int] = []
        self.cells: list[QRect] = []
        self.right_to_left = False
        self.current: int | None = None
        # The positions whose tags are drawn pale.
        self.faint: Collection[int] = ()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)
        self.setViewport(QWidget())
        self.setAccessibleName(tr("Tokens"))
        set_role(self, "reading")

    def set_tokens(self, tokens: Sequence[str], tags: Sequence[str]) -> None:
        self._tokens, self._tags = tokens, tags
        self.right_to_left = is_right_to_left(" ".join(tokens))
        self.verticalScrollBar().setValue(0)
        self._measure()

    def set_tags(self, tags: Sequence[str], current: int | None) -> None:
        changed = [n for n, tag in enumerate(tags) if tag != self._tags[n]]
        self._tags, self.current = tags, current
        if any(self._tag_width(tags[n]) > self._widths[n] for n in changed):
            self._measure()
        self._reveal()
        self.viewport().update()

    def scroll_pages(self, pages: int) -> None:
        bar = self.verticalScrollBar()
        bar.setValue(bar.value() + pages * bar.pageStep())

    def position_below(self, position: int, lines: int) -> int:
        """The nearest token so many lines further down."""
        cell = self.cells[position]
        return self._nearest(cell.center() + QPoint(0, lines * self._line_height))

    def sizeHint(self) -> QSize:
        return QSize(400, self.cells[-1].bottom() + 2 * _PADDING if self.cells else 0)

    def minimumSizeHint(self) -> QSize:
        return QSize(100, min(self.sizeHint().height(), self._line_height + _PADDING))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()
        self._reveal()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.FontChange:
            self._measure()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.cells:
            scrolled = QPoint(0, self.verticalScrollBar().value())
            self.clicked.emit(self._nearest(event.position().toPoint() + scrolled))

    def paintEvent(self, event: QPaintEvent) -> None:
        top, tag_font = self.verticalScrollBar().value(), self._tag_font
        visible = event.rect().translated(0, top)
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(0, -top)
            for position, cell in enumerate(self.cells):
                if cell.intersects(visible):
                    self._paint_token(painter, position, tag_font)

    def _paint_token(self, painter: QPainter, position: int, tag_font: QFont) -> None:
        colours, cell, tag = theme().colours, QRectF(self.cells[position]), self._tags[position]
        ink, inner = QColor(colours.text), cell.adjusted(_PADDING, _PADDING, -_PADDING, -_PADDING)
        if position == self.current:
            painter.setPen(QPen(QColor(colours.accent), 2))
            painter.setBrush(sheer(colours.accent, 0.12))
            painter.drawRoundedRect(cell.adjusted(1, 1, -1, -1), 6, 6)
        option = QTextOption(Qt.AlignmentFlag.AlignCenter)
        option.setWrapMode(QTextOption.WrapMode.NoWrap)
        if self.right_to_left:
            option.setTextDirection(Qt.LayoutDirection.RightToLeft)
        painter.setFont(self.font())
        painter.setPen(ink)
        painter.drawText(inner.adjusted(0, 0, 0, -self._tag_height), self._tokens[position], option)
        inner.setTop(inner.bottom() - self._tag_height)
        if not tag:
            painter.setPen(QPen(QColor(colours.strong_border), 1, Qt.PenStyle.DashLine))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(inner, 3, 3)
            return
        colour = QColor(colours.muted) if tag == GRAY_LABEL else self._colour_of(tag)
        is_faint = position in self.faint
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(sheer(colour, 0.2) if is_faint else colour)
        painter.drawRoundedRect(inner, 3, 3)
        painter.setFont(tag_font)
        painter.setPen(sheer(ink, 0.75) if is_faint else ink_on(colour))
        caption = painter.fontMetrics().elidedText(tag, Qt.TextElideMode.ElideRight, _MAX_TAG_WIDTH)
        painter.drawText(inner, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextSingleLine, caption)

    @property
    def _tag_font(self) -> QFont:
        font = QFont(self.font())
        font.setPixelSize(round(self.fontInfo().pixelSize() * _TAG_SCALE))
        font.setWeight(QFont.Weight.DemiBold)
        return font

    @property
    def _tag_height(self) -> int:
        return self.fontInfo().pixelSize()

    @property
    def _line_height(self) -> int:
        return self.fontMetrics().height() + self._tag_height + 4 * _PADDING

    def _tag_width(self, tag: str) -> int:
        width = QFontMetrics(self._tag_font).horizontalAdvance(tag)
        return min(width, _MAX_TAG_WIDTH) + _PADDING

    def _measure(self) -> None:
        of_tag = {tag: self._tag_width(tag) for tag in {*self._tags, *self._short_tags}}
        least = max([self._tag_height, *map(of_tag.__getitem__, self._short_tags)])
        of_word = self.fontMetrics().horizontalAdvance
        pairs = zip(self._tokens, self._tags, strict=True)
        self._widths = [max(least, of_word(token), of_tag[tag]) for token, tag in pairs]
        self._arrange()

    def _arrange(self) -> None:
        # The scroll bar's room is always kept, so that its coming and going moves no token.
        room, height = self.width() - self.verticalScrollBar().sizeHint().width(), self._line_height
        x, y, self.cells = 0, _PADDING, []
        for inner in self._widths:
            width = inner + 2 * _PADDING
            if x and x + width > room:
                x, y = 0, y + height
            left = room - x - width if self.right_to_left else x
            self.cells.append(QRect(left, y, width, height - _PADDING))
            x += width
        bar = self.verticalScrollBar()
        bar.setRange(0, max(0, self.sizeHint().height() - self.viewport().height()))
        bar.setSingleStep(height // 2)
        bar.setPageStep(self.viewport().height())
        self.updateGeometry()
        self.viewport().update()

    def _reveal(self) -> None:
        """Scroll to the current token, with the next line in view where there is room."""
        if self.current is not None and self.current < len(self.cells):
            cell, bar = self.cells[self.current], self.verticalScrollBar()
            lowest = cell.bottom() + self._line_height - self.viewport().height()
            bar.setValue(min(max(bar.value(), lowest), cell.top() - _PADDING))

    def _nearest(self, point: QPoint) -> int:
        def distance(position: int) -> tuple[int, int]:
            cell = self.cells[position]
            return abs(cell.center().y() - point.y()), max(
                cell.left() - point.x(), point.x() - cell.right()
            )

        return min(range(len(self.cells)), key=distance)


class TokensEditor(Editor):
    shows_text = True

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.grid, self._status = TokenGrid(task), ElidedText(role="muted")
        self.choices = Choices(task, most_shown=_MAX_SHOWN_LABELS, by_prefix=True)
        self.choices.chosen.connect(self._tag)
        self.grid.clicked.connect(self._click)
        self._item = Item(0, "")
        self._tokens: list[str] = []
        self._tags: Tags = ()
        self._position = 0
        layout = column((self.grid, 1), self._status, self.choices, gap=GAP)
        # With no share of its own, it takes only the room that the tokens do not need.
        layout.addStretch(0)
        self.setLayout(layout)

    def show_item(self, item: Item, value: Value | None = None) -> None:
        self._item, self._tokens = item, tokens_of(item)
        self.choices.stop_filtering()
        self._tags, self._position = (UNTAGGED,) * len(self._tokens), 0
        self.grid.set_tokens(self._tokens, self._tags)
        self.set_value(value)
        self._go_to(self._tags.index(UNTAGGED) if UNTAGGED in self._tags else 0)

    def set_value(self, value: Any) -> None:
        """The cursor goes to the first token that changes, so that it follows an undo."""
        fits = value is not None and len(value) == len(self._tokens)
        before, self._tags = self._tags, value if fits else starting_tags(self.task, self._item)
        changed = (n for n, tag in enumerate(self._tags) if tag != before[n])
        self._go_to(next(changed, self._position))

    def value(self) -> Value | None:
        return self._tags if self._tags and UNTAGGED not in self._tags else None

    def draft(self) -> Value | None:
        return self._tags if any(self._tags) else None

    def point_at(self, span: Span) -> None:
        places = spaced_places(tuple(self._tokens))
        self._go_to(places.index(span[:2]) if span[:2] in places else self._position)

    def keys(self) -> KeyHelp:
        return [
            *self.choices.keys(tr("Tag the token, and go on")),
            ("Space", tr("Go on, and leave the tag as it is")),
            ("← → ↑ ↓", tr("Move between tokens")),
            ("Backspace", tr("Go back and remove a tag")),
            ("Delete", tr("Remove the token's tag")),
        ]

    def advice(self) -> str:
        return tr(_UNTAGGED, count=self._tags.count(UNTAGGED)) if self._tags else tr(_NO_TOKENS)

    def finish(self) -> None:
        if UNTAGGED in self._tags:
            self._go_to(self._tags.index(UNTAGGED))
        super().finish()

    def use_key(self, event: QKeyEvent) -> bool:
        is_plain = event.modifiers() in (
            Qt.KeyboardModifier.NoModifier,
            Qt.KeyboardModifier.KeypadModifier,
        )
        if not self._tokens:
            return False
        if is_plain and (target := self._target(event.key())) is not None:
            self._go_to(target)
        elif is_plain and event.key() in (Qt.Key.Key_Backspace, Qt.Key.Key_Delete):
            self._remove(back=event.key() == Qt.Key.Key_Backspace)
        else:
            return self.choices.use_key(event)
        return True

    def _target(self, key: int) -> int | None:
        """The position that a key moves to. Arrows go the way that they point."""
        here, rightward = self._position, -1 if self.grid.right_to_left else 1
        if key in (Qt.Key.Key_Up, Qt.Key.Key_Down):
            on_token = min(here, len(self._tokens) - 1)
            return self.grid.position_below(on_token, 1 if key == Qt.Key.Key_Down else -1)
        targets: dict[int, int] = {
            Qt.Key.Key_Right: here + rightward,
            Qt.Key.Key_Left: here - rightward,
            Qt.Key.Key_Space: here + 1,
            Qt.Key.Key_Home: 0,
            Qt.Key.Key_End: len(self._tokens) - 1,
        }
        return targets.get(key)

    def _click(self, position: int) -> None:
        self.choices.stop_filtering()
        self.setFocus()
        self._go_to(position)

    def _tag(self, name: str) -> None:
        """Past the last token it does nothing, so that a key too many changes no tag."""
        self.setFocus()
        if self._position < len(self._tokens):
            self._put(self._position, name, then=self._position + 1)

    def _remove(self, *, back: bool) -> None:
        position = max(0, self._position - back)
        if position < len(self._tokens):
            self._put(position, UNTAGGED, then=position)

    def _put(self, position: int, tag: str, *, then: int) -> None:
        self._tags = (*self._tags[:position], tag, *self._tags[position + 1 :])
        if then == len(self._tags) and UNTAGGED in self._tags:
            then = self._tags.index(UNTAGGED)
        self._go_to(then)
        self.changed.emit()

    def _go_to(self, position: int) -> None:
        """Only in a complete sentence can the cursor stand past the last token."""
        count = len(self._tokens)
        self._position = position = max(0, min(position, count - (UNTAGGED in self._tags)))
        self.grid.set_tags(self._tags, position if position < count else None)
        self.choices.set_checked(self._tags[position : position + 1])
        if position < count:
            token = self._tokens[position]
            self._status.setText(tr(_POSITION, number=position + 1, count=count, token=token))
        else:
            self._status.setText(tr(_COMPLETE) if count else tr(_NO_TOKENS))


class TokensView(ValueView):
    def _view(self, item: Item, value: Any, rivals: Sequence[Any]) -> QWidget:
        tokens, grid = tokens_of(item), TokenGrid(self.task)
        set_role(grid, "")
        grid.setMaximumHeight(_MAX_VIEW_HEIGHT)
        # Tags that came without their tokens stand under numbers.
        numbers = [str(n + 1) for n in range(len(value))]
        grid.set_tokens(tokens if len(tokens) == len(value) else numbers, value)
        agreed = enumerate(zip(value, *rivals, strict=False)) if rivals else ()
        grid.faint = {position for position, tags in agreed if len(set(tags)) == 1}
        return grid
