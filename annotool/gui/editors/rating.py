"""Ratings: one key where each point can have its own, else a number to type or to point at."""

import math
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit

from annotool.gui.editors.base import Editor, KeyHelp
from annotool.gui.editors.keys import typed_digit, typed_text
from annotool.gui.editors.labels import OneLabelEditor
from annotool.gui.editors.ruler import Ruler
from annotool.gui.widgets import STRETCH, row
from annotool.kinds import kind_named
from annotool.kinds.cells import number_text
from annotool.model.errors import InputError
from annotool.model.task import Scale, Task

_STEPS = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}
_NUMBER_CHARACTERS = "0123456789-.,"
_STEPS_OF_A_CONTINUOUS_SCALE = 100


def rating_editor(task: Task) -> Editor:
    points = _digits_of(task.scale)
    return OneLabelEditor(task, points) if task.labels or points else NumberEditor(task)


def _digits_of(scale: Scale | None) -> tuple[str, ...]:
    """The scale's points, provided that each is a key of the top row. 0 can stand for 10."""
    if scale is None or scale.step != 1 or scale.low % 1:
        return ()
    fits = scale.low >= 0 and scale.high <= (10 if scale.low else 9)
    return tuple(map(str, range(int(scale.low), int(scale.high) + 1))) if fits else ()


def nearest_point(scale: Scale, number: float) -> float:
    """
    >>> nearest_point(Scale(0, 1, 0.1), 0.29), nearest_point(Scale(1, 5), 9)
    (0.3, 5.0)
    """
    step = _step_of(scale)
    point = scale.low + round((number - scale.low) / step) * step
    return float(max(scale.low, min(round(point, 10), scale.high)))


def _step_of(scale: Scale) -> float:
    return scale.step or (scale.high - scale.low) / _STEPS_OF_A_CONTINUOUS_SCALE


class NumberEditor(Editor):
    typed = True

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._given: float | None = None
        self.entry = _NumberEntry(signed=task.scale is None or task.scale.low < 0)
        self.entry.setAccessibleName(task.name)
        self.entry.setFixedWidth(96)
        self.entry.textEdited.connect(self._typed)
        self.setFocusProxy(self.entry)
        self.ruler = Ruler(task.scale) if task.scale else None
        if self.ruler:
            self.ruler.pointed_at.connect(self._move_to)
        self.setLayout(row(self.entry, (self.ruler, 1) if self.ruler else STRETCH))

    def set_value(self, value: Any) -> None:
        self._given = value
        self.entry.setText("" if value is None else number_text(value))
        self.entry.selectAll()
        self._show_on_ruler()

    def value(self) -> float | None:
        try:
            number: Any = kind_named(self.task.kind).check(
                self.task, self.entry.text().replace(",", ".")
            )
        except InputError:
            return None
        scale = self.task.scale
        between_steps = (
            scale and scale.step and not math.isclose(number, nearest_point(scale, number))
        )
        # An imported rating may lie between the steps; a typed one may not.
        return None if between_steps and number != self._given else number

    def keys(self) -> KeyHelp:
        stepping = [("↑ ↓", "A step up or down")] if self.ruler else []
        return [("0 … 9", "Type a number"), *stepping]

    def advice(self) -> str:
        if (scale := self.task.scale) is None:
            return "Type a number."
        steps = f", in steps of {number_text(scale.step)}" if scale.step else ""
        return f"Type a number from {number_text(scale.low)} to {number_text(scale.high)}{steps}."

    def use_key(self, event: QKeyEvent) -> bool:
        scale, steps, now = self.task.scale, _STEPS.get(Qt.Key(event.key())), self.value()
        if scale is None or steps is None:
            return False
        self._move_to(
            (scale.low + scale.high) / 2 if now is None else now + steps * _step_of(scale)
        )
        return True

    def _move_to(self, number: float) -> None:
        if self.task.scale:
            self.setFocus()
            self.set_value(nearest_point(self.task.scale, number))
            self.changed.emit()

    def _typed(self) -> None:
        self._show_on_ruler()
        self.changed.emit()

    def _show_on_ruler(self) -> None:
        if self.ruler:
            self.ruler.set_number(self.value())


class _NumberEntry(QLineEdit):
    def __init__(self, *, signed: bool) -> None:
        super().__init__()
        self._signed = signed

    def keyPressEvent(self, event: QKeyEvent) -> None:
        text, digit = typed_text(event), typed_digit(event)
        # In French the minus sign is on the key of 6, so it counts as a sign only at the start.
        starts_negative = text == "-" and self.text() == self.selectedText() and self._signed
        if digit and not starts_negative:
            self.insert(digit)
        elif text in _NUMBER_CHARACTERS:
            super().keyPressEvent(event)
        else:
            event.ignore()
