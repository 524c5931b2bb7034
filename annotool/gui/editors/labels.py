"""Editors whose value is made of whole labels."""

from dataclasses import replace
from typing import Any

from PySide6.QtGui import QKeyEvent

from annotool.gui.editors.base import Editor, KeyHelp
from annotool.gui.editors.choices import Choices
from annotool.gui.language import tr
from annotool.gui.theme import theme
from annotool.gui.widgets import column
from annotool.kinds import kind_named
from annotool.model.items import Item
from annotool.model.task import Label, Task
from annotool.model.values import LabelSet, Value


class _LabelEditor(Editor):
    def __init__(self, task: Task, choices: Choices) -> None:
        super().__init__(task)
        self.choices = choices
        self._kind = kind_named(task.kind)
        self._value: Any = None
        self.setLayout(column(choices))

    def show_item(self, item: Item, value: Value | None = None) -> None:
        self.choices.stop_filtering()
        self.set_value(value)

    def value(self) -> Value | None:
        return self._value

    def use_key(self, event: QKeyEvent) -> bool:
        return self.choices.use_key(event)

    def _edit(self, value: Value | None) -> None:
        self.setFocus()
        self.set_value(value)
        self.changed.emit()


class OneLabelEditor(_LabelEditor):
    """`points` are the numbers of a short scale, which stand in for labels."""

    instant = True

    def __init__(self, task: Task, points: tuple[str, ...] = ()) -> None:
        numbers = tuple(Label(point, colour=theme().colours.accent) for point in points)
        super().__init__(task, Choices(replace(task, labels=task.labels or numbers)))
        self.choices.chosen.connect(self._choose)

    def set_value(self, value: Value | None) -> None:
        self._value = value
        self.choices.set_checked([] if value is None else [self._kind.to_cell(value)])

    def keys(self) -> KeyHelp:
        return self.choices.keys(tr("Choose, and go on"))

    def advice(self) -> str:
        return tr("Choose one, by its key or with a click.")

    def _choose(self, name: str) -> None:
        self._edit(self._kind.coerce(self.task, name))
        self.finished.emit()


class SeveralLabelsEditor(_LabelEditor):
    def __init__(self, task: Task) -> None:
        super().__init__(task, Choices(task, nothing=tr("None of these")))
        self.choices.chosen.connect(self._toggle)
        self.choices.nothing_chosen.connect(self._choose_none)

    def set_value(self, value: Any) -> None:
        self._value = value
        self.choices.set_checked(value or (), nothing=value == ())

    def keys(self) -> KeyHelp:
        return self.choices.keys(tr("Tick or untick a label"))

    def advice(self) -> str:
        return tr("Tick a label, or press {key} for none of them.", key=self.choices.nothing.key)

    def _toggle(self, name: str) -> None:
        ticked: LabelSet = tuple(sorted({*(self._value or ())} ^ {name}))
        self._edit(ticked or None)

    def _choose_none(self) -> None:
        self._edit(())
        self.finished.emit()
