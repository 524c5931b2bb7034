"""A task's labels to choose from: by click, by key or, among many, by typing."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QAbstractButton, QLineEdit, QWidget

from annotool.gui.editors.base import KeyHelp
from annotool.gui.editors.keys import ENTER, label_keys, typed_digit, typed_text
from annotool.gui.language import tr
from annotool.gui.theme import colours_of, ink_on, theme, tint
from annotool.gui.widgets import Text, column, set_tip
from annotool.gui.widgets.layout import Flow
from annotool.model.task import Task
from annotool.model.typed_text import unaccented

_PADDING = 6
_MAX_NAME_WIDTH = 360
_MAX_MEANING_LENGTH = 30

_STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class Chip(QAbstractButton):
    """It paints its own name, so that no character of it is taken for markup or a mnemonic."""

    def __init__(
        self, name: str, key: str, colour: Callable[[], QColor], meaning: str = ""
    ) -> None:
        """A label that is its own key, as a grade is, shows a short `meaning` beside it."""
        super().__init__()
        self.name, self.key = name, key
        self._words = meaning if name == key and 0 < len(meaning) <= _MAX_MEANING_LENGTH else name
        self._colour = colour
        self._aimed_at = False
        self.setCheckable(True)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def set_aimed_at(self, aimed_at: bool) -> None:
        """Show that Enter would choose this one."""
        if aimed_at != self._aimed_at:
            self._aimed_at = aimed_at
            self.update()

    def sizeHint(self) -> QSize:
        height = self.fontMetrics().height() + 2 * _PADDING + 2
        if self._words == self.key:
            return QSize(round(1.5 * height), height)
        name = self.fontMetrics().horizontalAdvance(self._caption())
        return QSize(round(self._cap().right()) + name + 3 * _PADDING, height)

    def nextCheckState(self) -> None:
        """The editor decides what is ticked."""

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The second click of a pair would label an item that nobody has read."""

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, colour, checked = theme().colours, self._colour(), self.isChecked()
        lit = self._aimed_at or (self.underMouse() and self.isEnabled())
        ink = ink_on(colour) if checked else self.palette().text().color()
        edge = colour if lit or checked else QColor(colours.strong_border)
        area, centred = QRectF(self.rect()), Qt.AlignmentFlag.AlignCenter
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(QColor(colours.text), 2) if self._aimed_at else QPen(edge, 1))
            painter.setBrush(colour if checked else tint(colour, 0.7 if lit else 0))
            painter.drawRoundedRect(area.adjusted(1.5, 1.5, -1.5, -1.5), 7, 7)
            if self._words != self.key:
                cap = QColor(colours.surface) if checked else colour
                self._paint_cap(painter, cap if self.isEnabled() else ink)
                area.setLeft(self._cap().right() - 2)
            painter.setPen(ink)
            painter.drawText(area, centred, self._caption())

    def _paint_cap(self, painter: QPainter, colour: QColor) -> None:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colour)
        painter.drawRoundedRect(self._cap(), 4, 4)
        painter.setPen(ink_on(colour))
        painter.drawText(self._cap(), Qt.AlignmentFlag.AlignCenter, self.key.upper())

    def _caption(self) -> str:
        name = " ".join(self._words.split())
        return self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, _MAX_NAME_WIDTH)

    def _cap(self) -> QRectF:
        """The key on a square of the label's colour; with no key, a stripe of it."""
        side = self.fontMetrics().height() + 2
        return QRectF(_PADDING, _PADDING, side if self.key else _PADDING, side)


class LabelSearch:
    """Case and accents do not matter. The closest matches come first.

    >>> LabelSearch(["Débit card", "Card lost", "Card", "Refund"]).find("card")
    ['Card', 'Card lost', 'Débit card']
    >>> LabelSearch(["Débit card", "Card lost"]).find("ca deb")
    ['Débit card']
    """

    def __init__(self, names: Sequence[str]) -> None:
        self._folded = {name: _folded(name) for name in names}

    def starting_with(self, typed: str) -> list[str]:
        """A space at the end asks for the whole name, as NN is also the start of NNS.

        >>> search = LabelSearch(["NN", "NNS", "VB"])
        >>> search.starting_with("nn"), search.starting_with("nn ")
        (['NN', 'NNS'], ['NN'])
        """
        wanted = _folded(typed)
        return [name for name, folded in self._folded.items() if f"{folded} ".startswith(wanted)]

    def find(self, typed: str) -> list[str]:
        wanted = _folded(typed).strip()
        parts = wanted.split()

        def distance(name: str) -> tuple[bool, ...]:
            folded = self._folded[name]
            starts, starts_a_word = folded.startswith(wanted), f" {wanted}" in folded
            return name != typed, folded != wanted, not starts, not starts_a_word

        found = (name for name, folded in self._folded.items() if all(p in folded for p in parts))
        return sorted(found, key=distance)


def _folded(text: str) -> str:
    return unaccented(text.casefold().replace("_", " "))


class Choices(QWidget):
    """With `nothing`, one more chip of that name stands for "none of the labels".

    With `by_prefix`, a label is chosen as soon as it alone begins with what has been typed.
    """

    chosen = Signal(str)
    nothing_chosen = Signal()

    def __init__(
        self, task: Task, nothing: str = "", most_shown: int = 80, *, by_prefix: bool = False
    ) -> None:
        super().__init__()
        self._colour_of = colours_of(task)
        task = replace(task, labels=tuple(label for label in task.labels if not label.retired))
        self._task, self._most_shown, self._by_prefix = task, most_shown, by_prefix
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
        # The rest of the name that a prefix last chose, and whether the user is typing it too.
        self._rest, self._is_typing_rest = "", False
        self.nothing = Chip(
            nothing, "=" if "0" in self._by_key else "0", lambda: QColor(theme().colours.muted)
        )
        self.nothing.clicked.connect(self.nothing_chosen)
        hint = tr("Type to find one of {count:,} labels", count=len(task.labels))
        if len(task.labels) > most_shown:
            hint = tr("{hint}; {count} show", hint=hint, count=most_shown)
        self.filter = QLineEdit(placeholderText=hint)
        if by_prefix:
            self.filter.setPlaceholderText(tr("Type the start of a label, or press its key"))
            self.filter.textChanged.connect(self._choose_by_prefix)
        self.filter.setAccessibleName(tr("Find a label of {task}", task=task.name))
        self.filter.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.filter.textChanged.connect(self._refill)
        self._flow = Flow()
        lack = Text(tr("This task has no labels yet: add them in Set-up."), "muted")
        self.setLayout(column(lack, self.filter, self._flow))
        lack.setVisible(not task.labels)
        self._filtering = by_prefix or len(task.labels) > min(len(self._keys), most_shown)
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
        found = (
            [(" ".join(keys) if len(keys) <= 10 else tr("A label's key"), action)] if keys else []
        )
        if self._by_prefix:
            effect = tr("Type the start of a label. Space ends a name that begins another.")
            found.append((tr("Letters"), effect))
        elif self._filtering:
            found.append((tr("Letters, or /"), tr("Find a label; then ↑ ↓ and Enter")))
        if self.nothing.name:
            found.append((self.nothing.key, self.nothing.name))
        return found

    def use_key(self, event: QKeyEvent, *, filters: bool = True) -> bool:
        """Without `filters`, letters that are no label's key are left to the caller."""
        text = typed_text(event)
        for key in (text.lower(), typed_digit(event)):
            chip = self.chip(self._by_key[key]) if key in self._by_key else self.nothing
            if chip.name and key and key == chip.key:
                # A key held down must not label item after item.
                if not event.isAutoRepeat():
                    chip.click()
                return True
        if filters and self._filtering and text.strip() and text != "?":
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
        self._rest, self._is_typing_rest = "", False
        self.stop_filtering()
        self.chosen.emit(name)

    def _choose_by_prefix(self, typed: str) -> None:
        """After "no" has chosen NOUN, "un" is dropped, since it starts no other name."""
        if not typed:
            return
        names = self._search.starting_with(typed)
        surplus = max(n for n in range(len(typed) + 1) if self._rest.startswith(_folded(typed[:n])))
        if surplus and (self._is_typing_rest or not names):
            self._rest, self._is_typing_rest = self._rest[surplus:], True
            if typed[surplus:]:
                self.filter.setText(typed[surplus:])
            else:
                self.stop_filtering()
        elif len(names) == 1 and not self._chooses(rest := _folded(names[0])[len(typed) :]):
            self._choose(names[0])
            self._rest = rest

    def _chooses(self, letters: str) -> bool:
        """Whether typing them would choose a name, as the "x" of "aux" would choose X."""
        starts = (letters[: n + 1] for n in range(len(letters)))
        is_key = letters[:1] in self._by_key
        return is_key or any(len(self._search.starting_with(start)) == 1 for start in starts)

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
