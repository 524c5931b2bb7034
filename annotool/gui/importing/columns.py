"""A table's columns, each with what it is read as and a glimpse of its cells."""

from collections.abc import Sequence
from functools import partial
from pathlib import PurePath
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QWidget

from annotool.formats.reading import Preview, Role
from annotool.gui.theme import GAP, PADDING, theme
from annotool.gui.widgets import STRETCH, Choice, ElidedText, Text, clear, column, row, scrolling
from annotool.model.phrases import counted

_CAPTIONS = {
    Role.ITEM: "Item id",
    Role.TEXT: "Text",
    Role.ANNOTATOR: "Annotator",
    Role.LABEL: "Answers",
    Role.FIELD: "Field of the item",
    Role.IGNORED: "Leave out",
}
_ONE_COLUMN = {
    Role.TEXT: "text_column",
    Role.ANNOTATOR: "annotator_column",
}
_MOST_COLUMNS = 200
_EXAMPLES = 8


class ColumnMapping(QWidget):
    """Only what the user changes becomes an option. The rest is recognised afresh each time."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.options: dict[str, Any] = {}
        self._previews: Sequence[Preview] = ()
        self._choices: dict[str, Choice] = {}
        self._shown: Preview | None = None
        self._file = Choice("File")
        self._file.chosen.connect(self._fill)
        self._note = Text(role="muted", wrap=True)
        self._grid = QGridLayout()
        self._grid.setHorizontalSpacing(PADDING)
        self._grid.setVerticalSpacing(GAP - 2)
        self._grid.setColumnMinimumWidth(0, theme().scaled(150))
        self._grid.setColumnStretch(2, 1)
        rows = scrolling(column(self._grid, self._note, STRETCH))
        self.setLayout(column(row(self._file, STRETCH), (rows, 1)))
        self._file.hide()

    def show_previews(self, previews: Sequence[Preview]) -> None:
        self._previews = previews
        names = [PurePath(preview.file).name for preview in previews]
        names = names if len(set(names)) == len(names) else [each.file for each in previews]
        self._file.set_options({name: number for number, name in enumerate(names)})
        self._file.setVisible(len(previews) > 1)
        self._fill()

    def _fill(self) -> None:
        before, preview = self._shown, self._previews[self._file.value] if self._previews else None
        self._shown, roles = preview, preview.roles if preview else {}
        # The widgets stay while the table does, so that the keyboard's focus stays too.
        if not (before and preview and before.rows == preview.rows and [*before.roles] == [*roles]):
            self._lay_out(preview)
        for name, choice in self._choices.items():
            detail = {"Detail of the answer": Role.DETAIL} if roles[name] is Role.DETAIL else {}
            choice.set_options({caption: role for role, caption in _CAPTIONS.items()} | detail)
            choice.value = roles[name]
        hidden = len(roles) - len(self._choices)
        more = f"{counted(hidden, 'more column')} not shown." if hidden else ""
        self._note.setText(more if preview else "These files have no columns to choose from.")

    def _lay_out(self, preview: Preview | None) -> None:
        clear(self._grid)
        self._choices = {}
        if preview is None:
            return
        for place, heading in enumerate(("Column", "Read as", "First values")):
            self._grid.addWidget(Text(heading, "overline"), 0, place)
        for number, name in enumerate(list(preview.roles)[:_MOST_COLUMNS]):
            self._choices[name] = choice = Choice(f"Read {name} as")
            choice.chosen.connect(partial(self._assign, name))
            cells = dict.fromkeys(cell for cells in preview.rows if (cell := cells[number]))
            examples = "  ·  ".join(
                " ".join(cell[:120].split()) for cell in list(cells)[:_EXAMPLES]
            )
            widgets = (ElidedText(name, "strong"), choice, ElidedText(examples, "muted"))
            for place, widget in enumerate(widgets):
                self._grid.addWidget(widget, number + 1, place)

    def _assign(self, name: str, role: Role) -> None:
        roles = self._shown.roles if self._shown else {}
        old = roles[name]
        now = {**roles, **{other: choice.value for other, choice in self._choices.items()}}
        if old in _ONE_COLUMN:
            self.options[_ONE_COLUMN[old]] = ""
        if role in _ONE_COLUMN:
            self.options[_ONE_COLUMN[role]] = name
        if Role.ITEM in (old, role):
            self.options["item_column"] = ",".join(n for n in now if now[n] is Role.ITEM)
        if Role.LABEL in (old, role):
            self.options["label_columns"] = [n for n in now if now[n] is Role.LABEL]
        ignored = [other for other in self.options.get("ignore_columns", ()) if other != name]
        self.options["ignore_columns"] = [*ignored, name] if role is Role.IGNORED else ignored
        self.changed.emit()
