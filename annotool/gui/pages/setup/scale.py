"""The three numbers of a scale."""

from dataclasses import astuple

from PySide6.QtWidgets import QLineEdit, QWidget

from annotool.formats.typing_habits import number_in
from annotool.gui.theme import theme
from annotool.gui.widgets import STRETCH, Text, row, set_tip
from annotool.kinds.cells import number_text
from annotool.model.errors import InputError
from annotool.model.task import Scale

USUAL_SCALE = Scale(1.0, 5.0)


class ScaleFields(QWidget):
    def __init__(self) -> None:
        super().__init__()
        low, high, step = self._fields = [_field(name) for name in ("Lowest", "Highest", "Step")]
        set_tip(step, "A step of 0 allows any number in the range.")
        self.setLayout(row(Text("From"), low, Text("to"), high, Text("in steps of"), step, STRETCH))
        self.show_scale(USUAL_SCALE)

    def show_scale(self, scale: Scale) -> None:
        for field, number in zip(self._fields, astuple(scale), strict=True):
            field.setText(number_text(float(number)))

    def scale(self) -> Scale:
        return Scale(*(_number(field.text()) for field in self._fields))


def _number(text: str) -> float:
    if (number := number_in(text)) is None:
        raise InputError(f"{text!r} is not a number.")
    return number


def _field(name: str) -> QLineEdit:
    field = QLineEdit()
    field.setAccessibleName(name)
    field.setFixedWidth(theme().scaled(64))
    return field
