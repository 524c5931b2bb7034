"""Ratings: one key where each point can have its own, else a number to type or to point at."""

import math
from typing import Any

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QLineEdit, QWidget

from annotool.gui.editors.base import Editor, KeyHelp
from annotool.gui.editors.keys import typed_digit, typed_text
from annotool.gui.editors.labels import OneLabelEditor
from annotool.gui.language import tr
from annotool.gui.theme import sheer
from annotool.gui.widgets import STRETCH, row
from annotool.kinds import kind_named
from annotool.kinds.cells import number_text
from annotool.model.errors import InputError
from annotool.model.task import Scale, Task

_INSET = 28
_TRACK = 12
_MAX_TICKS = 12

_STEPS = {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}
_NUMBER_CHARACTERS = "0123456789-.,"
_CONTINUOUS_STEPS = 100


class Ruler(QWidget):
    pointed_at = Signal(float)

    def __init__(self, scale: Scale) -> None:
        super().__init__()
        self._scale = scale
        self._number: float | None = None
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setAccessibleName(tr("Scale from {low} to {high}", **_ends_of(scale)))

    def set_number(self, number: float | None) -> None:
        self._number = number
        self.update()

    def point_of(self, number: float) -> QPointF:
        share = (number - self._scale.low) / (self._scale.high - self._scale.low)
        return QPointF(_INSET + share * (self.width() - 2 * _INSET), _TRACK)

    def minimumSizeHint(self) -> QSize:
        return QSize(200, 2 * _TRACK + self.fontMetrics().height())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        share = (event.position().x() - _INSET) / (self.width() - 2 * _INSET)
        self.pointed_at.emit(self._scale.low + share * (self._scale.high - self._scale.low))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        low, high, palette = self._scale.low, self._scale.high, self.palette()
        steps = round((high - low) / self._scale.step) if self._scale.step else 10
        parts = next(
            n for n in (steps, 10, 8, 6, 5, 4, 3, 2, 1) if 0 < n <= _MAX_TICKS and steps % n == 0
        )
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(sheer(palette.text().color(), 0.25), 4, c=Qt.PenCapStyle.RoundCap))
            painter.drawLine(self.point_of(low), self.point_of(high))
            painter.setPen(palette.placeholderText().color())
            for tick in (low + (high - low) * n / parts for n in range(parts + 1)):
                point = self.point_of(tick)
                painter.drawLine(point + QPointF(0, 4), point + QPointF(0, 8))
                below = QRectF(point.x() - 50, 2 * _TRACK - 2, 100, self.height())
                painter.drawText(below, Qt.AlignmentFlag.AlignHCenter, number_text(round(tick, 6)))
            if self._number is not None:
                painter.setPen(QPen(palette.base(), 2))
                painter.setBrush(palette.highlight())
                painter.drawEllipse(self.point_of(self._number), 9, 9)


def rating_editor(task: Task) -> Editor:
    points = digits_of(task.scale)
    return OneLabelEditor(task, points) if task.labels or points else NumberEditor(task)


def digits_of(scale: Scale | None) -> tuple[str, ...]:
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


def _ends_of(scale: Scale) -> dict[str, str]:
    return {"low": number_text(scale.low), "high": number_text(scale.high)}


def _step_of(scale: Scale) -> float:
    return scale.step or (scale.high - scale.low) / _CONTINUOUS_STEPS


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
        stepping = [("↑ ↓", tr("A step up or down"))] if self.ruler else []
        return [("0 … 9", tr("Type a number")), *stepping]

    def advice(self) -> str:
        if (scale := self.task.scale) is None:
            return tr("Type a number.")
        ends = _ends_of(scale)
        if not scale.step:
            return tr("Type a number from {low} to {high}.", **ends)
        step = number_text(scale.step)
        return tr("Type a number from {low} to {high}, in steps of {step}.", **ends, step=step)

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
