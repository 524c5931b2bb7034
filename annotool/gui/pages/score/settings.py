"""The choices that change what a task's measures mean."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from annotool.gui.widgets import CheckBox, Choice, Dialog, form
from annotool.kinds import Kind
from annotool.kinds.cells import number_text
from annotool.kinds.scoring.options import TOKENIZERS, ScoreOptions
from annotool.model.errors import InputError
from annotool.model.task import Task

_AUTOMATIC = "Automatic"
_SWITCHES = {
    "strict": "A span of tags has to open with B or S",
    "lowercase": "Ignore letter case",
    "stem": "Stem English words for ROUGE",
    "exponential_gain": "Exponential gain in nDCG",
}
_NUMBERS = {
    "threshold": "Threshold for scores",
    "beta": "Beta of F-beta",
    "slot_costs": "Cost of wrong type, boundaries, both",
    "relevance_level": "Lowest relevant grade",
}
_COLUMNS = {"item_column": "Column of ids", "system_column": "Column of outputs"}


class SettingsDialog(Dialog):
    """`chosen` holds keyword arguments for `score`, once the dialog is accepted."""

    def __init__(self, parent: QWidget, task: Task, kind: Kind, present: Mapping[str, Any]) -> None:
        self.chosen: dict[str, Any] = {}
        self._readers: dict[str, Callable[[], Any]] = {}
        values = asdict(ScoreOptions()) | dict(present)
        choices = {
            "positive": ("Positive label", task.label_names),
            "tokenize": ("Tokens", TOKENIZERS),
        }
        fields: dict[str, QWidget] = {}
        switches = []
        for name in kind.scoring.settings:
            if name in _SWITCHES:
                switches.append(box := CheckBox(_SWITCHES[name], values[name]))
                self._readers[name] = box.isChecked
            elif name in _NUMBERS:
                fields[_NUMBERS[name]] = self._numbers(name, values[name])
            else:
                fields[choices[name][0]] = self._choice(name, *choices[name], values[name])
        for name, caption in _COLUMNS.items():
            fields[caption] = self._column(name, values.get(name))
        super().__init__(
            parent, "Scoring options", form(fields), *switches, action="Apply", on_accept=self._read
        )

    def _choice(self, name: str, caption: str, options: tuple[str, ...], value: Any) -> Choice:
        choice = Choice(caption, {_AUTOMATIC: None, **{option: option for option in options}})
        choice.value = value
        self._readers[name] = lambda: choice.value
        return choice

    def _column(self, name: str, value: Any) -> QLineEdit:
        line = QLineEdit(value, placeholderText=_AUTOMATIC)
        self._readers[name] = lambda: line.text().strip() or None
        return line

    def _numbers(self, name: str, value: Any) -> QLineEdit:
        several = isinstance(value, tuple | list)
        numbers = value if several else [] if value is None else [value]
        line = QLineEdit("; ".join(map(number_text, numbers)), placeholderText=_AUTOMATIC)

        def read() -> Any:
            try:
                typed = [float(n) for n in line.text().replace(",", ".").split(";") if n.strip()]
            except ValueError:
                raise InputError(f"{_NUMBERS[name]}: {line.text()!r} is not a number.") from None
            return None if not typed else tuple(typed) if several else typed[0]

        self._readers[name] = read
        return line

    def _read(self) -> None:
        chosen = {
            name: value for name, read in self._readers.items() if (value := read()) is not None
        }
        ScoreOptions(**{name: chosen[name] for name in chosen.keys() - _COLUMNS.keys()})
        self.chosen = chosen
