"""A task's labels to choose from: by click, by key or, among many, by typing."""

from collections.abc import Collection
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QLineEdit, QWidget

from annotool.gui.editors.base import KeyHelp
from annotool.gui.editors.chip import Chip
from annotool.gui.editors.colours import colours_of
from annotool.gui.editors.keys import ENTER, label_keys, typed_digit, typed_text
from annotool.gui.editors.label_search import LabelSearch
from annotool.gui.theme import theme
from annotool.gui.widgets import Text, column, set_tip
from annotool.gui.widgets.flow import Flow
from annotool.model.task import Task

_STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class Choices(QWidget):
    """With `nothing`, one more chip of that name stands for "none of the labels"."""

    chosen = Signal(str)
    nothing_chosen = Signal()

    def __init__(self, task: Task, nothing: str = "", most_shown: int = 80) -> None:
        super().__init__()
        self._task, self._most_shown = task, most_shown
        self._colour_of = colours_of(task)
        self._keys = label_keys(
            task.labels, without="0" if nothing and "0" not in task.label_names else ""
        )
        self._by_key = {key: name for name, key in self._keys.items()}
        self._descriptions = {label.name: label.description for label in task.labels}
        self._search = LabelSearch(task.label_names)
        self._chips: dict[str, Chip] = {}
        self._shown: list[str] = []
        self._checked: Collection[str] = ()
        self._aim = 0
        self.nothing = Chip(
            nothing, "=" if "0" in self._by_key else "0", lambda: QColor(theme().colours.muted)
        )
        self.nothing.clicked.connect(self.nothing_chosen)
        self.filter = QLineEdit(placeholderText=f"Type to find one of {len(task.labels):,} labels")
        if len(task.labels) > most_shown:
            self.filter.setPlaceholderText(f"{self.filter.placeholderText()}; {most_shown} show")
        self.filter.setAccessibleName(f"Find a label of {task.name}")
        self.filter.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.filter.textChanged.connect(self._refill)
        self._flow = Flow()
        lack = Text("This task has no labels yet: add them in Set-up.", "muted")
        self.setLayout(column(lack, self.filter, self._flow))
        lack.setVisible(not task.labels)
        self._filtering = len(task.labels) > min(len(self._keys), most_shown)
        self.filter.setVisible(self._filtering)
        self._refill()

    def chip(self, name: str) -> Chip:
        if name not in self._chips:
            key, description = self._keys.get(name, ""), self._descriptions[name]
            chip = Chip(name, key, partial(self._colour_of, name), description)
            set_tip(chip, description)
            chip.clicked.connect(partial(self._choose, name))
            self._chips[name] = chip
        return self._chips[name]

    def set_checked(self, names: Collection[str], *, nothing: bool = False) -> None:
        self._checked = [name for name in names if name in self._descriptions]
        self.nothing.setChecked(nothing)
        self._refill()

    def keys(self, action: str) -> KeyHelp:
        keys = [key.upper() for key in self._keys.values()]
        found = [(" ".join(keys) if len(keys) <= 10 else "A label's key", action)] if keys else []
        if self._filtering:
            found.append(("Letters, or /", "Find a label; then ↑ ↓ and Enter"))
        if self.nothing.name:
            found.append((self.nothing.key, self.nothing.name))
        return found

    def use_key(self, event: QKeyEvent) -> bool:
        text = typed_text(event)
        for key in (text.lower(), typed_digit(event)):
            chip = self.chip(self._by_key[key]) if key in self._by_key else self.nothing
            if chip.name and key and key == chip.key:
                # A key held down must not label item after item.
                if not event.isAutoRepeat():
                    chip.click()
                return True
        if self._filtering and text.strip() and text != "?":
            self.filter.setFocus()
            self.filter.insert("" if text == "/" else text)
            return True
        return False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The keys that the filter has no use for."""
        key, typed = Qt.Key(event.key()), self.filter.text().strip()
        if key == Qt.Key.Key_Escape:
            self.stop_filtering()
        elif typed and key in _STEPS:
            self._take_aim((self._aim + _STEPS[key]) % max(len(self._shown), 1))
        elif typed and key in ENTER:
            if self._shown and not event.isAutoRepeat():
                self._choose(self._shown[self._aim])
        else:
            event.ignore()

    def stop_filtering(self) -> None:
        self.filter.clear()
        if self.filter.hasFocus() and (editor := self.parentWidget()):
            editor.setFocus()

    def _choose(self, name: str) -> None:
        self.stop_filtering()
        self.chosen.emit(name)

    def _refill(self) -> None:
        typed = self.filter.text().strip()
        names = self._search.find(typed)[: self._most_shown] if typed else self._at_rest()
        chips = [self.chip(name) for name in names]
        if self.nothing.name and not typed:
            chips.append(self.nothing)
        self._flow.show_widgets(chips)
        self._shown = names
        for name in names:
            self.chip(name).setChecked(name in self._checked)
        self._take_aim(0)

    def _at_rest(self) -> list[str]:
        return list(dict.fromkeys([*self._task.label_names[: self._most_shown], *self._checked]))

    def _take_aim(self, aim: int) -> None:
        self._aim, typing = aim, bool(self.filter.text().strip())
        for number, name in enumerate(self._shown):
            self.chip(name).set_aimed_at(typing and number == aim)
