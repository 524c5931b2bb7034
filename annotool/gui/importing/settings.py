"""The reading options as fields, each of which starts out leaving its matter to recognition."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCompleter, QLineEdit, QWidget

from annotool.formats.recognition import format_names
from annotool.formats.typing_habits import NOT_AVAILABLE
from annotool.gui.widgets import STRETCH, Button, Choice, Text, column, form
from annotool.kinds import KINDS

_AUTOMATIC = {"Automatic": None}
# The rest show on request, or once a file needs them.
_USUAL_ROWS = 4


class Settings(QWidget):
    changed = Signal()

    def __init__(self, tasks: Sequence[str]) -> None:
        super().__init__()
        self._choices: dict[str, Choice] = {}
        self._lines: dict[str, QLineEdit] = {}
        self._told: dict[str, Any] = {}
        what = {"Items": "items", "Answers": "labels", "Gold values": "gold"}
        content = {
            "Read as": self._choice("as_", what),
            "Task": self._line("task", "Automatic", tasks),
            "Kind": self._choice("kind", {kind.title: name for name, kind in KINDS.items()}),
            "Labels": self._line("labels", "In order: low, high"),
            "NA cells": self._choice("missing", {"No answer": tuple(NOT_AVAILABLE), "A label": ()}),
            "Also missing": self._line("marks", "As in -99, ?"),
            "Between labels": self._line("label_separator", "Automatic"),
            "Empty lists": self._choice(
                "empty_lists", {"Nothing to mark": "answer", "Not seen": "unseen"}
            ),
        }
        separators = {"Comma": ",", "Semicolon": ";", "Tab": "\t", "Bar": "|", "Space": " "}
        files = {
            "Format": self._choice("format", {name: name for name in format_names()}),
            "Annotators": self._choice("raters_in_rows", {"In columns": False, "In rows": True}),
            "Join files on": self._choice("join", {"Id": "id", "Text": "text"}),
            "Header": self._choice("header", {"Yes": True, "No": False}),
            "Separator": self._choice("separator", separators),
            "Sheet": self._line("sheet", "Automatic"),
            "Encoding": self._line("encoding", "Automatic"),
            "A text item is": self._choice("text_unit", {"A line": "line", "A file": "file"}),
        }
        self._form = form(content | files)
        self._form.setVerticalSpacing(6)
        self._form.insertRow(len(content), Text("How the files are laid out", "overline"))
        self._more = Button("More options", self.show_all, icon="caret-down", role="quiet")
        self.setLayout(column(self._form, self._more, STRETCH))
        for number in range(_USUAL_ROWS, self._form.rowCount()):
            self._form.setRowVisible(number, False)

    def show_all(self) -> None:
        self._more.hide()
        for number in range(_USUAL_ROWS, self._form.rowCount()):
            self._form.setRowVisible(number, True)

    @property
    def is_typing(self) -> bool:
        return isinstance(self.focusWidget(), QLineEdit) and self.focusWidget().hasFocus()

    def options(self) -> dict[str, Any]:
        options = {name: choice.value for name, choice in self._choices.items()}
        options |= {name: line.text().strip() or None for name, line in self._lines.items()}
        if marks := options.pop("marks"):
            options["missing"] = (*(options["missing"] or ()), *map(str.strip, marks.split(",")))
        return {name: value for name, value in options.items() if value is not None}

    def _choice(self, option: str, values: dict[str, Any]) -> Choice:
        self._choices[option] = choice = Choice("", _AUTOMATIC | values)
        choice.chosen.connect(self._announce)
        return choice

    def _line(self, option: str, example: str, known: Sequence[str] = ()) -> QLineEdit:
        self._lines[option] = line = QLineEdit(placeholderText=example)
        if known:
            completer = QCompleter(list(known), line)
            completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
            line.setCompleter(completer)
        line.textChanged.connect(self._announce)
        return line

    def _announce(self) -> None:
        if (options := self.options()) != self._told:
            self._told = options
            self.changed.emit()
