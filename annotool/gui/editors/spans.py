"""Marking and labelling stretches of a text."""

import time
from collections.abc import Callable
from enum import Enum, auto
from typing import Any

from PySide6.QtCore import QMarginsF, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent
from PySide6.QtWidgets import QApplication

from annotool.gui.editors.base import Editor, KeyHelp
from annotool.gui.editors.choices import Choices
from annotool.gui.editors.keys import typed_text
from annotool.gui.editors.span_marking import Marking
from annotool.gui.editors.text_layout import CHARACTERS, WORDS
from annotool.gui.editors.text_view import TextView, handle_of
from annotool.gui.theme import colours_of
from annotool.gui.widgets import ElidedText, column
from annotool.model.items import Item
from annotool.model.task import Task
from annotool.model.values import Span, Spans, Value

# Some desktops take Alt and a drag for moving the window, so Ctrl does the same.
BY_CHARACTER = Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.ControlModifier

_GRIP = QMarginsF(4, 6, 4, 0)
_SCROLL_MILLISECONDS = 30


Key = Qt.Key
Modifier = Qt.KeyboardModifier

# Letters typed closer together than this spell one word.
_SPELLING_SECONDS = 1.0

HELP: KeyHelp = [
    ("← → ↑ ↓", "Select a word"),
    ("Letters", "Jump to the next word that starts with them"),
    ("Shift+← →", "Stretch the selection, or the picked span, by a word"),
    ("Ctrl+Shift+← →", "Stretch it by a character, as does a drag with Ctrl or Alt"),
    ("Space", "Pick the span at the selected word; again for the one around it"),
    ("Ctrl+↑ ↓", "Pick the previous or the next span"),
    ("Home, End", "First or last word; on a picked span, the edge to stretch"),
    ("Delete", "Remove the picked span, as does a right click"),
]


class _Gesture(Enum):
    NONE = auto()
    PRESSED = auto()
    SELECTING = auto()
    RESIZING = auto()


class Canvas(TextView):
    # A gesture is over. `swept` comes first where it selected text by a drag or a double click.
    acted = Signal()
    swept = Signal()

    def __init__(self, colour_of: Callable[[str], QColor]) -> None:
        super().__init__(colour_of, spare_lanes=1)
        self.marking = Marking()
        self._drawn = self.marking.spans
        self._gesture = _Gesture.NONE
        # Where the drag began, in the document, and where the mouse is, in the viewport.
        self._start = self._pointer = QPointF()
        self._snaps = True
        self._scroller = QTimer(self, interval=_SCROLL_MILLISECONDS)
        self._scroller.timeout.connect(self._scroll_toward_pointer)
        self.viewport().setMouseTracking(True)

    def show_marking(self, marking: Marking) -> None:
        self.marking, self._drawn, self._gesture = marking, marking.spans, _Gesture.NONE
        self.set_text(marking.text, marking.spans)

    def redraw(self) -> None:
        marking = self.marking
        if marking.spans != self._drawn:
            self._drawn = marking.spans
            self.set_spans(marking.spans)
        self.look.picked, self.look.moves_start = marking.picked, marking.moves_start
        self.select(marking.selection)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, marking = self.in_document(event.position()), self.marking
        self._start, self._gesture = point, _Gesture.NONE
        if event.button() == Qt.MouseButton.RightButton:
            marking.select(None)
            if self._pick_at(point):
                marking.remove()
        elif (start := self._handle_at(point)) is not None:
            marking.moves_start, self._gesture = start, _Gesture.RESIZING
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier and marking.selection:
            marking.moves_start = self.document.offset_at(point) < marking.selection[0]
            self._gesture = _Gesture.RESIZING
            self.mouseMoveEvent(event)
        else:
            self._gesture = _Gesture.PRESSED

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer, self._snaps = event.position(), not event.modifiers() & BY_CHARACTER
        point = self.in_document(self._pointer)
        if self._gesture is _Gesture.NONE:
            self.viewport().setCursor(self._cursor_at(point))
            return
        if self._gesture is _Gesture.PRESSED:
            if (point - self._start).manhattanLength() < QApplication.startDragDistance() / 2:
                return
            self._gesture = _Gesture.SELECTING
        self._scroller.start()
        self._follow_pointer()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        gesture, self._gesture = self._gesture, _Gesture.NONE
        self._scroller.stop()
        if gesture is _Gesture.SELECTING:
            self.swept.emit()
        elif gesture is _Gesture.PRESSED and not self._pick_at(self._start):
            self._select_word_at(self._start)
        self.acted.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = self.in_document(event.position())
        if event.button() == Qt.MouseButton.LeftButton and not self._tag_at(point):
            self._select_word_at(point)
            self._start, self._gesture = point, _Gesture.SELECTING

    def _follow_pointer(self) -> None:
        marking, point = self.marking, self.in_document(self._pointer)
        units, document = WORDS if self._snaps else CHARACTERS, self.document
        here = document.offset_at(point, between=True)
        if self._gesture is _Gesture.SELECTING:
            start, end = sorted((document.offset_at(self._start, between=True), here))
            marking.select(units.covering(marking.text, start, end))
        else:
            marking.move_edge(units, here)
        self.redraw()

    def _scroll_toward_pointer(self) -> None:
        y, bar = self._pointer.y(), self.verticalScrollBar()
        if beyond := min(y, 0) + max(y - self.viewport().height(), 0):
            bar.setValue(bar.value() + round(beyond))
            self._follow_pointer()

    def _select_word_at(self, point: QPointF) -> None:
        offset = self._character_at(point)
        self.marking.select(None if offset is None else WORDS.at(self.marking.text, offset))

    def _pick_at(self, point: QPointF) -> bool:
        if span := self._tag_at(point):
            self.marking.pick(span)
            return True
        offset = self._character_at(point)
        return offset is not None and self.marking.pick_at(offset)

    def _character_at(self, point: QPointF) -> int | None:
        """None in the blank beside or between the lines."""
        paragraph, inside = self.document.paragraph_at(point)
        on_text = any(
            box.contains(inside) for box in paragraph.boxes(paragraph.start, paragraph.end)
        )
        return paragraph.offset_at(inside, between=False) if on_text else None

    def _tag_at(self, point: QPointF) -> Span | None:
        paragraph, inside = self.document.paragraph_at(point)
        return next((piece.span for piece in paragraph.pieces if piece.tag.contains(inside)), None)

    def _handle_at(self, point: QPointF) -> bool | None:
        """True on the picked span's start, False on its end."""
        paragraph, inside = self.document.paragraph_at(point)
        for start in (False, True):
            edge = self.marking.picked and handle_of(paragraph, self.marking.picked, start=start)
            if edge and (edge + _GRIP).contains(inside):
                return start
        return None

    def _cursor_at(self, point: QPointF) -> Qt.CursorShape:
        if self._handle_at(point) is not None:
            return Qt.CursorShape.SizeHorCursor
        return (
            Qt.CursorShape.PointingHandCursor if self._tag_at(point) else Qt.CursorShape.IBeamCursor
        )


class Keyboard:
    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self._spelled, self._spelled_at = "", 0.0

    def use(self, event: QKeyEvent) -> bool:
        """Act on the canvas's marking, and say whether the key was one of ours."""
        key, letter, marking = Key(event.key()), typed_text(event), self._canvas.marking
        spelled, self._spelled = self._spelled, ""
        if letter.strip() and letter != "?":
            self._spell(spelled, letter)
        elif event.modifiers() & Modifier.AltModifier:
            return False
        elif key in (Key.Key_Left, Key.Key_Right):
            self._move_along(key == Key.Key_Right, event.modifiers())
        elif key in (Key.Key_Up, Key.Key_Down):
            self._move_across(key == Key.Key_Down, event.modifiers())
        elif key in (Key.Key_Home, Key.Key_End):
            marking.go_to_edge(start=key == Key.Key_Home)
        elif key in (Key.Key_Delete, Key.Key_Backspace):
            marking.remove()
        elif key == Key.Key_Space:
            marking.pick_here()
        else:
            return False
        return True

    def _spell(self, before: str, letter: str) -> None:
        goes_on = (
            self._canvas.marking.selection
            and time.monotonic() - self._spelled_at < _SPELLING_SECONDS
        )
        self._spelled, self._spelled_at = (before if goes_on else "") + letter, time.monotonic()
        self._canvas.marking.select_starting(self._spelled)

    def _move_along(self, right: bool, modifiers: Modifier) -> None:
        marking, document = self._canvas.marking, self._canvas.document
        leftward = document.paragraph(document.number_of(marking.place[0])).right_to_left
        move = marking.stretch if modifiers & Modifier.ShiftModifier else marking.step
        move(CHARACTERS if modifiers & Modifier.ControlModifier else WORDS, right != leftward)

    def _move_across(self, down: bool, modifiers: Modifier) -> None:
        marking, document = self._canvas.marking, self._canvas.document
        stretches = bool(modifiers & Modifier.ShiftModifier and marking.selection)
        start, end = marking.place
        if modifiers & Modifier.ControlModifier:
            marking.pick_next(down)
        elif end == 0:
            marking.step(WORDS, True)
        else:
            moves_end = stretches and not marking.moves_start
            row = document.row_of(end - 1 if moves_end else start)
            offset = document.offset_at(
                QPointF(row.x() + 2, row.bottom() + 1 if down else row.top() - 1)
            )
            if not stretches:
                marking.select_near(offset, down)
            elif word := (
                WORDS.after(marking.text, offset)
                if down
                else WORDS.before(marking.text, offset + 1)
            ):
                marking.move_edge(WORDS, word[moves_end])


class SpansEditor(Editor):
    """Select, then choose a label; or choose it first, and it marks each drag that follows."""

    shows_text = True

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._value: Spans | None = None
        # The label chosen with nothing selected. It stays from item to item.
        self._pen: str | None = None
        self.canvas = Canvas(colours_of(task))
        self.canvas.setAccessibleName(f"Text to mark for {task.name}")
        self.canvas.swept.connect(self._use_pen)
        self.canvas.acted.connect(self._settle)
        self._keyboard = Keyboard(self.canvas)
        self.choices = Choices(task, nothing="Nothing to mark", most_shown=24)
        self.choices.chosen.connect(self._choose)
        self.choices.nothing_chosen.connect(self._mark_nothing)
        self.hint = ElidedText(role="caption")
        self.setLayout(column((self.canvas, 1), self.choices, self.hint, gap=4))

    def show_item(self, item: Item, value: Any = None) -> None:
        self.choices.stop_filtering()
        self.canvas.show_marking(Marking(item.text or "", value or ()))
        self.set_value(value)

    def set_value(self, value: Any) -> None:
        self._value, self._marking.spans = value, value or ()
        self._marking.select(None)
        self._show()

    def value(self) -> Value | None:
        return self._value

    def advice(self) -> str:
        return f"Mark a span, or press {self.choices.nothing.key} if there is nothing to mark."

    def keys(self) -> KeyHelp:
        return [
            *self.choices.keys("Label the selection; with none, keep the label for each drag"),
            *HELP,
            ("Esc", "Let go of the selection, then of the kept label"),
        ]

    def use_key(self, event: QKeyEvent) -> bool:
        if self.choices.use_key(event):
            return True
        marking = self._marking
        if event.key() == Qt.Key.Key_Escape and (marking.selection or self._pen):
            self._pen = self._pen if marking.selection else None
            marking.select(None)
        elif not self._keyboard.use(event):
            return False
        self._settle()
        if marking.selection:
            start, end = marking.selection
            self.canvas.reveal(start if marking.moves_start else end - 1)
        return True

    @property
    def _marking(self) -> Marking:
        return self.canvas.marking

    def _choose(self, label: str) -> None:
        if self._marking.selection:
            self._marking.mark(label)
        else:
            self._pen = None if label == self._pen else label
        self._settle()

    def _use_pen(self) -> None:
        if self._pen:
            self._marking.mark(self._pen)

    def _mark_nothing(self) -> None:
        self.setFocus()
        self.set_value(())
        self.changed.emit()
        self.finished.emit()

    def _settle(self) -> None:
        """Take over what an action did to the marking."""
        if not self.canvas.hasFocus():
            self.setFocus()
        edited = self._marking.spans != (self._value or ())
        if edited:
            self._value = self._marking.spans or None
        self._show()
        if edited:
            self.changed.emit()

    def _show(self) -> None:
        marking = self._marking
        self.canvas.redraw()
        current = marking.picked.label if marking.picked else self._pen
        self.choices.set_checked([current] if current else [], nothing=self._value == ())
        # One stray key must not wipe out a page of spans.
        self.choices.nothing.setEnabled(not marking.spans)
        self.hint.setText(self._next_step())

    def _next_step(self) -> str:
        if not self._marking.text:
            return "This item has no text to mark."
        if self._marking.picked:
            return "Another label changes it. Drag a handle to resize it. Delete removes it."
        if self._marking.selection:
            return "Now choose its label. Shift and an arrow key stretch the selection."
        if self._pen:
            return f"Each drag or double click marks {self._pen}. Esc stops that."
        return (
            "Select words by dragging, by arrow keys or by typing their start. Then choose a label."
        )
