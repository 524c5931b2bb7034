"""The text on which spans are selected, by mouse and by keyboard."""

import time
from collections.abc import Callable, Sequence
from enum import Enum, auto

from PySide6.QtCore import QMarginsF, QPointF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication

from annotool.gui.editors.base import KeyHelp
from annotool.gui.editors.keys import typed_text
from annotool.gui.editors.span_arcs import paint_arcs
from annotool.gui.editors.span_marking import Link, Marking
from annotool.gui.editors.text_layout import CHARACTERS, WORDS
from annotool.gui.editors.text_view import TextView, handle_of
from annotool.gui.key_names import key_names
from annotool.gui.language import tr
from annotool.model.values import Span

# Some desktops take Alt and a drag for moving the window, so Ctrl does the same.
BY_CHARACTER = Qt.KeyboardModifier.AltModifier | Qt.KeyboardModifier.ControlModifier

_GRIP = QMarginsF(4, 6, 4, 0)
_SCROLL_MILLISECONDS = 30


Key = Qt.Key
Modifier = Qt.KeyboardModifier

# Letters typed closer together than this spell one word.
_SPELLING_SECONDS = 1.0


def canvas_keys() -> KeyHelp:
    by_character = tr(
        "Stretch it by a character, as does a drag with {ctrl} or {alt}",
        ctrl=key_names("Ctrl"),
        alt=key_names("Alt"),
    )
    return [
        ("← → ↑ ↓", tr("Select a word")),
        (tr("Letters"), tr("Jump to the next word that starts with them")),
        ("Shift+← →", tr("Stretch the selection or the span by a word")),
        ("Ctrl+Shift+← →", by_character),
        ("Space", tr("Pick the span at the selected word; again for the one around it")),
        ("Ctrl+↑ ↓", tr("Pick the previous or the next span")),
        ("Home, End", tr("First or last word; on a picked span, the edge to stretch")),
        ("Delete", tr("Remove the picked span, as does a right click")),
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

    def __init__(self, colour_of: Callable[[str], QColor], *, has_arcs: bool = False) -> None:
        super().__init__(colour_of, spare_lanes=1, arc_lanes=int(has_arcs))
        self.marking = Marking()
        self._drawn = self.marking.spans
        # While it is off, the mouse selects and picks but changes no span.
        self.edits = True
        self._links: Sequence[Link] = ()
        self._gesture = _Gesture.NONE
        # Where the drag began, in the document, and where the mouse is, in the viewport.
        self._start = self._pointer = QPointF()
        self._snaps = True
        self._scroller = QTimer(self, interval=_SCROLL_MILLISECONDS)
        self._scroller.timeout.connect(self._scroll_toward_pointer)
        self.viewport().setMouseTracking(True)

    def show_marking(self, marking: Marking) -> None:
        self._links = ()
        self.marking, self._drawn, self._gesture = marking, marking.spans, _Gesture.NONE
        self.set_text(marking.text, marking.spans)

    def redraw(self) -> None:
        marking = self.marking
        if marking.spans != self._drawn:
            self._drawn = marking.spans
            self.set_spans(marking.spans)
        self.look.picked, self.look.moves_start = marking.picked, marking.moves_start
        self.select(marking.selection)

    def show_links(self, links: Sequence[Link]) -> None:
        """Draw an arc for each of these relations, and for no other."""
        self._links = links
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if self._links:
            with QPainter(self.viewport()) as painter:
                paint_arcs(painter, self, self._links)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, marking = self.in_document(event.position()), self.marking
        self._start, self._gesture = point, _Gesture.NONE
        if event.button() == Qt.MouseButton.RightButton:
            marking.select(None)
            if self.edits and self._pick_at(point):
                marking.remove()
        elif (start := self._handle_at(point)) is not None:
            marking.moves_start, self._gesture = start, _Gesture.RESIZING
        elif event.modifiers() & Qt.KeyboardModifier.ShiftModifier and marking.selection:
            marking.picked = marking.picked if self.edits else None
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
        for start in (False, True) if self.edits else ():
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
        if marking.picked and not self._canvas.edits and event.modifiers() & Modifier.ShiftModifier:
            marking.select(marking.selection)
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
            if self._canvas.edits:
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
