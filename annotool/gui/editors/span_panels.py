"""What stands around a text that is being marked: attributes, relations and a search."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem, QWidget

from annotool.gui.editors.keys import ENTER
from annotool.gui.editors.span_canvas import Canvas
from annotool.gui.editors.span_marking import Link, occurrences
from annotool.gui.editors.text_layout import WORDS
from annotool.gui.key_names import with_keys
from annotool.gui.language import tr
from annotool.gui.theme import theme
from annotool.gui.widgets import (
    STRETCH,
    CheckBox,
    Choice,
    ElidedText,
    IconButton,
    Text,
    column,
    literal_tip,
    row,
    set_role,
    set_tip,
)
from annotool.gui.widgets.buttons import Action
from annotool.kinds.spans import span_words
from annotool.kinds.spans.scheme import MAX_TEXT_LENGTH
from annotool.model.messages import shortened, translatable
from annotool.model.task import Attribute
from annotool.model.values import Span

_MAX_END_LENGTH = 16
_MATCH = translatable("{number:,} of {count:,}")

Key = Qt.Key


class AttributeForm(QWidget):
    """A field for each attribute of the picked span."""

    # An attribute's name, and its new value.
    edited = Signal(str, object)
    # The user is done with a text field.
    left = Signal()

    def __init__(self, attributes: Sequence[Attribute]) -> None:
        super().__init__()
        self.fields: dict[str, CheckBox | Choice | QLineEdit] = {}
        body = column(Text(tr("Attributes"), "overline"), gap=4)
        for attribute in attributes:
            self.fields[attribute.name] = field = self._field(attribute)
            # Tab goes on to the next task. The editor has a key for attributes.
            field.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            set_tip(field, attribute.description)
            if attribute.type == "flag":
                body.addWidget(field)
            else:
                body.addLayout(row((ElidedText(attribute.name), 2), (field, 3)))
        self.setLayout(body)

    def show_span(self, span: Span | None) -> None:
        self.setEnabled(span is not None)
        values = dict(span.attributes) if span else {}
        for name, field in self.fields.items():
            value = values.get(name, "")
            if isinstance(field, CheckBox):
                field.setChecked(bool(value))
            elif isinstance(field, Choice):
                field.value = value
            elif field.text().strip() != value:
                field.setText(str(value))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The keys that a field has no use for must not act on the text."""
        if event.key() in (*ENTER, Key.Key_Escape):
            self.left.emit()

    def _field(self, attribute: Attribute) -> CheckBox | Choice | QLineEdit:
        edit = partial(self.edited.emit, attribute.name)
        if attribute.type == "flag":
            box = CheckBox(attribute.name)
            box.clicked.connect(lambda: edit(box.isChecked()))
            return box
        if attribute.type == "choice":
            choice = Choice(attribute.name, {"—": ""} | {name: name for name in attribute.choices})
            choice.setMinimumWidth(theme().scaled(60))
            choice.chosen.connect(edit)
            return choice
        line = QLineEdit(maxLength=MAX_TEXT_LENGTH)
        line.setAccessibleName(attribute.name)
        line.textEdited.connect(lambda text: edit(text.strip()))
        return line


class _Rows(QListWidget):
    def sizeHint(self) -> QSize:
        return QSize(100, theme().scaled(150))

    def minimumSizeHint(self) -> QSize:
        return QSize(100, theme().scaled(56))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Key.Key_Up, Key.Key_Down, Key.Key_Home, Key.Key_End):
            super().keyPressEvent(event)
            event.accept()
        else:
            event.ignore()


class RelationList(QWidget):
    """Relations in words, so that both ends can be read however far apart they are."""

    chosen = Signal()
    # Each with the chosen link.
    followed = Signal(object)
    reversed = Signal(object)
    removed = Signal(object)
    left = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.links: Sequence[Link] = ()
        self._text = ""
        self._title = ElidedText(role="overline")
        self.rows = _Rows()
        set_role(self.rows, "bare")
        self.rows.setAccessibleName(tr("Relations"))
        self.rows.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.rows.setUniformItemSizes(True)
        self.rows.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.rows.currentRowChanged.connect(lambda: self.chosen.emit())
        self.rows.itemDoubleClicked.connect(lambda: self.followed.emit(self.current))
        self._buttons = [
            tool(
                "arrows-left-right",
                tr("Reverse the relation"),
                lambda: self.reversed.emit(self.current),
            ),
            tool("trash", tr("Remove the relation"), lambda: self.removed.emit(self.current)),
        ]
        self.setLayout(column(row((self._title, 1), *self._buttons, gap=0), (self.rows, 1), gap=0))

    @property
    def current(self) -> Link | None:
        position = self.rows.currentRow()
        return self.links[position] if 0 <= position < len(self.links) else None

    def show_links(self, title: str, links: Sequence[Link], text: str) -> None:
        self._title.setText(title)
        if links != self.links or text is not self._text:
            current, self.links, self._text = self.current, links, text
            with QSignalBlocker(self.rows):
                self.rows.clear()
                for link in links:
                    self._add_row(link)
            self.choose(current)
        reverse, remove = self._buttons
        reverse.setEnabled(bool(self.current and self.current.directed))
        remove.setEnabled(bool(self.current))

    def choose(self, link: Link | None) -> None:
        with QSignalBlocker(self.rows):
            self.rows.setCurrentRow(self.links.index(link) if link in self.links else -1)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key, link = event.key(), self.current
        if key == Key.Key_Escape or not link:
            self.left.emit()
        elif key in ENTER:
            self.followed.emit(link)
        elif key in (Key.Key_Delete, Key.Key_Backspace) and not event.isAutoRepeat():
            self.removed.emit(link)
        elif key in (Key.Key_Left, Key.Key_Right):
            self.reversed.emit(link)
        elif event.text() == "?":
            event.ignore()

    def _add_row(self, link: Link) -> None:
        ends = [span_words(end, self._text) for end in (link.source, link.target)]
        arrow = " → " if link.directed else " ↔ "
        words = arrow.join(shortened(end, _MAX_END_LENGTH) for end in ends)
        entry = QListWidgetItem(f"{link.type}\n{words}", self.rows)
        entry.setToolTip(literal_tip(arrow.join(ends)))


class SearchBar(QWidget):
    """Selects each match in turn, so that it can be labelled or be the end of a relation."""

    moved = Signal()
    closed = Signal()

    def __init__(self, canvas: Canvas) -> None:
        super().__init__()
        self._canvas = canvas
        self.field = QLineEdit(placeholderText=tr("Find in the text"))
        self.field.setAccessibleName(tr("Find in the text"))
        self.field.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.field.textEdited.connect(self._search)
        self.count = Text(role="caption")
        buttons = (
            tool("caret-up", with_keys(tr("Previous match"), "Shift+Enter"), partial(self._go, -1)),
            tool("caret-down", with_keys(tr("Next match"), "Enter"), partial(self._go, 1)),
            tool("x", with_keys(tr("Close the search"), "Esc"), self._close),
        )
        self.setLayout(row((self.field, 2), *buttons, self.count, STRETCH, gap=4))

    def begin(self) -> None:
        self.show()
        self.field.setFocus()
        self.field.selectAll()
        self._search()

    def put_away(self) -> None:
        self._canvas.look.found = ()
        self.hide()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The keys that the field has no use for must not act on the text."""
        key, backward = event.key(), event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if key == Key.Key_Escape:
            self._close()
        elif key in (*ENTER, Key.Key_Up, Key.Key_Down):
            self._go(-1 if backward or key == Key.Key_Up else 1)

    def _close(self) -> None:
        self.closed.emit()
        self.put_away()

    def _search(self) -> None:
        text = self._canvas.marking.text
        self._canvas.look.found = occurrences(text, self.field.text(), re.IGNORECASE)
        self._go(0)

    def _go(self, step: int) -> None:
        """To the next match, the previous one or, for 0, the first from the selection on."""
        marking, found = self._canvas.marking, self._canvas.look.found
        if found:
            position = bisect_left(found, (marking.place[step > 0],)) - (step < 0)
            position %= len(found)
            marking.select(WORDS.covering(marking.text, *found[position]))
            said = tr(_MATCH, number=position + 1, count=len(found))
        else:
            said = tr("Not found") if self.field.text().strip() else ""
        self.count.setText(said)
        self.moved.emit()


def tool(icon: str, tip: str, on_click: Action) -> IconButton:
    """A button that leaves the keyboard with the text."""
    button = IconButton(icon, tip, on_click)
    button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return button
