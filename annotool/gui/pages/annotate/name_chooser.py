"""Saying who you are."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from annotool.gui.theme import MARGIN, theme
from annotool.gui.widgets import STRETCH, Banner, Button, Card, Text, column, row
from annotool.model.typed_text import caseless, evenly_spaced

_MOST_LISTED = 200
_STEPS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}


class NameChooser(QWidget):
    """Typing narrows the list, but only a click or an arrow picks from it: Ann is not Anna."""

    chosen = Signal(str)

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        self._names = sorted(names, key=str.casefold)
        self.entry = QLineEdit(placeholderText="Your name")
        self.entry.setAccessibleName("Your name")
        self.entry.textEdited.connect(self._narrow)
        self.entry.textChanged.connect(self._say_what_starts)
        self.entry.returnPressed.connect(self._start)
        self.known = QListWidget()
        self.known.setAccessibleName("Annotators")
        self.known.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.known.setFixedHeight(min(len(names), 6) * theme().scaled(30) + 12)
        self.known.itemClicked.connect(self._start_as)
        self.problem = Banner()
        self._button = Button("Start", self._start, role="primary")
        card = Card(
            Text("Who is annotating?", "title"),
            Text(
                "You get your own items, in your own order, and see nobody else's answers.",
                "muted",
                wrap=True,
            ),
            4,
            row((self.entry, 1), self._button),
            self.known,
            self.problem,
            margin=MARGIN,
        )
        card.setFixedWidth(theme().scaled(460))
        self.setLayout(column(STRETCH, row(STRETCH, card, STRETCH), STRETCH, 3 * MARGIN))
        self.setFocusProxy(self.entry)
        self.known.setVisible(bool(names))
        self._narrow("")
        self._say_what_starts()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step, count = _STEPS.get(Qt.Key(event.key())), self.known.count()
        if step and count:
            self.known.setCurrentRow(max(self.known.currentRow() + step, -1) % count)
            self.entry.setText(self.known.currentItem().text())
        else:
            event.ignore()

    def _narrow(self, typed: str) -> None:
        wanted = caseless(typed.strip())
        self.known.clear()
        self.known.addItems([n for n in self._names if wanted in n.casefold()][:_MOST_LISTED])

    def _say_what_starts(self) -> None:
        typed = evenly_spaced(self.entry.text()).casefold()
        is_new = typed and self._names and typed not in map(str.casefold, self._names)
        self._button.setText("Join as new" if is_new else "Start")
        self._button.setEnabled(bool(typed))

    def _start(self) -> None:
        if self.entry.text().strip():
            self.chosen.emit(self.entry.text())

    def _start_as(self, entry: QListWidgetItem) -> None:
        self.chosen.emit(entry.text())
