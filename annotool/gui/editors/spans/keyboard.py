"""Selecting, picking and resizing from the keyboard."""

import time

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent

from annotool.gui.editors.base import KeyHelp
from annotool.gui.editors.keys import typed_text
from annotool.gui.editors.reading.units import CHARACTERS, WORDS
from annotool.gui.editors.spans.canvas import Canvas

Key = Qt.Key
Modifier = Qt.KeyboardModifier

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

# Letters typed closer together than this spell one word.
_SPELLING_SECONDS = 1.0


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
