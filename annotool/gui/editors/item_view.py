"""The fields of an item that its tasks name."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from annotool.gui.editors.text_view import TextView
from annotool.gui.widgets import ElidedText, column
from annotool.model.items import TEXT, Item
from annotool.model.task import Task
from annotool.workflow.desk import shown_fields


class ItemView(QWidget):
    """It hides itself where it has nothing to show."""

    def __init__(self, tasks: Sequence[Task]) -> None:
        super().__init__()
        self._tasks = tasks
        self._rows: list[tuple[ElidedText, TextView]] = []
        self._body = column(gap=0)
        self.setLayout(self._body)

    def show_item(self, item: Item, *, without_text: bool = False) -> None:
        fields = shown_fields(self._tasks, item)
        captioned = list(fields) != [TEXT]
        shown = [field for field in fields.items() if not (without_text and field[0] == TEXT)]
        while len(self._rows) < len(shown):
            self._add_row()
        for (caption, view), (name, text) in zip(self._rows, shown, strict=False):
            caption.setText(name.replace("_", " "))
            view.setAccessibleName(name)
            view.set_text(text)
        for number, (caption, view) in enumerate(self._rows):
            caption.setVisible(captioned and number < len(shown))
            view.setVisible(number < len(shown))
        if self.parent():
            self.setVisible(bool(shown))

    def _add_row(self) -> None:
        caption, view = ElidedText(role="overline"), TextView()
        caption.setContentsMargins(6, 4, 0, 0)
        self._body.addWidget(caption)
        self._body.addWidget(view)
        self._rows.append((caption, view))
