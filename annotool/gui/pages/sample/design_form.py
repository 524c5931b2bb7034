"""The settings of a draw. Only those that the chosen method reads are shown."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PySide6.QtCore import QLocale, QSignalBlocker, Signal
from PySide6.QtGui import QDoubleValidator
from PySide6.QtWidgets import QComboBox, QLineEdit, QSpinBox, QWidget

from annotool.gui.widgets import STRETCH, CheckBox, Choice, Text, choose_file, column, form
from annotool.model.defaults import SEED
from annotool.model.sample import METHODS, PREFERENCES
from annotool.workflow.sampling.choices import FieldChoices

_FIRST_SIZE = 100
_LARGEST_NUMBER = 2**31 - 1
_MOST_CLUSTERS = 1000
_ASK_FOR_FILE = Path()


class DesignForm(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._fields = FieldChoices([], [], [], 0)
        self._suggested_size = _FIRST_SIZE
        self._vector_file: Path | None = None
        self._method = Choice("Method", {name.capitalize(): name for name in METHODS})
        self._about = Text(role="caption", wrap=True)
        self._size = QSpinBox(minimum=1, maximum=_LARGEST_NUMBER, value=_FIRST_SIZE)
        self._seed = QSpinBox(minimum=0, maximum=_LARGEST_NUMBER, value=SEED)
        self._by = Choice("Field")
        self._balanced = Choice("Shares", {"Proportional": False, "Equal": True})
        self._mean, self._sd = _number_field(), _number_field()
        self._clusters = QSpinBox(maximum=_MOST_CLUSTERS)
        self._clusters.setSpecialValueText("Automatic")
        self._prefer = Choice(
            "Prefer", {f"{name.capitalize()} items": name for name in PREFERENCES}
        )
        self._vectors = Choice("Similarity")
        self._exclude = Choice("Leave out")
        self._distinct = CheckBox("Leave out duplicate texts")
        self._settings: dict[str, tuple[str, QWidget]] = {
            "by": ("Field", self._by),
            "balanced": ("Shares", self._balanced),
            "mean": ("Mean", self._mean),
            "sd": ("SD", self._sd),
            "prefer": ("Prefer", self._prefer),
            "clusters": ("Clusters", self._clusters),
            "vectors": ("Similarity", self._vectors),
        }
        rows = {"Method": self._method, "Size": self._size, **dict(self._settings.values())}
        self._form = form(rows | {"Seed": self._seed, "Leave out": self._exclude})
        self._form.insertRow(1, self._about)
        self.setLayout(column(self._form, self._distinct, STRETCH))
        self._connect()
        self._show_settings()

    def options(self) -> dict[str, Any]:
        """The arguments of `annotool.sample`, but for the source."""
        settings = {
            "by": self._by.value,
            "balanced": self._balanced.value,
            "mean": _number_in(self._mean),
            "sd": _number_in(self._sd),
            "prefer": self._prefer.value,
            "clusters": self._clusters.value() or None,
            "vectors": self._vectors.value,
        }
        return {
            "n": self._size.value(),
            "method": self._method.value,
            "seed": self._seed.value(),
            "exclude": self._exclude.value or (),
            "distinct": self._distinct.isChecked(),
            **{name: settings[name] for name in METHODS[self._method.value].settings},
        }

    def offer(self, fields: FieldChoices, earlier: Sequence[str]) -> None:
        self._fields = fields
        self._suggest_size(fields.population)
        every = {"All earlier samples": tuple(earlier)} if len(earlier) > 1 else {}
        self._exclude.set_options({"No sample": (), **every, **{name: (name,) for name in earlier}})
        self._form.setRowVisible(self._exclude, bool(earlier))
        self._show_settings()

    def _suggest_size(self, population: int) -> None:
        """At most half of a small population, until the user has set a size."""
        if self._size.value() == self._suggested_size:
            self._suggested_size = min(_FIRST_SIZE, max(1, population // 2))
            with QSignalBlocker(self._size):
                self._size.setValue(self._suggested_size)

    def _connect(self) -> None:
        self._method.chosen.connect(self._show_settings)
        self._vectors.chosen.connect(self._choose_vectors)
        for choice in self.findChildren(Choice):
            choice.chosen.connect(self.changed)
        for number in self.findChildren(QSpinBox):
            number.valueChanged.connect(self.changed)
        for field in (self._mean, self._sd):
            field.textChanged.connect(self.changed)
        self._distinct.toggled.connect(self.changed)

    def _show_settings(self) -> None:
        name = self._method.value
        self._about.setText(METHODS[name].description)
        for setting, (_, widget) in self._settings.items():
            self._form.setRowVisible(widget, setting in METHODS[name].settings)
        names = self._fields.all if name == "stratified" else self._fields.numeric
        in_order = {"In the items' order": None} if name == "systematic" else {}
        self._by.set_options({**in_order, **{field: field for field in names}})
        file = {self._vector_file.name: self._vector_file} if self._vector_file else {}
        fields = {f"Vectors in {field}": field for field in self._fields.vectors}
        self._vectors.set_options(
            {"Words (TF-IDF)": None, **fields, **file, "Vectors in a file…": _ASK_FOR_FILE}
        )
        # A long name must not widen the panel.
        for choice in self.findChildren(Choice):
            choice.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContentsOnFirstShow)
            choice.setMinimumWidth(1)

    def _choose_vectors(self, chosen: object) -> None:
        if chosen == _ASK_FOR_FILE:
            path = choose_file(self, "Vectors, a row an item", {"Vectors": "*.npy *.csv *.jsonl"})
            self._vector_file = path or self._vector_file
            self._show_settings()
            self._vectors.value = path


def _number_field() -> QLineEdit:
    field = QLineEdit(placeholderText="As in the population")
    field.setValidator(QDoubleValidator(field))
    return field


def _number_in(field: QLineEdit) -> float | None:
    number, readable = QLocale().toDouble(field.text())
    return number if readable else None
