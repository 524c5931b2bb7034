"""The question that is asked when files can be read in more than one way."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QListWidget, QWidget

from annotool.gui.theme import GAP, MARGIN, theme
from annotool.gui.widgets.buttons import Button
from annotool.gui.widgets.layout import STRETCH, column, row
from annotool.gui.widgets.text import Text
from annotool.model.errors import AnnotoolError


class Readings(QListWidget):
    """The ways in which the files can be read."""

    picked = Signal()

    def __init__(self, height: int = 170) -> None:
        super().__init__()
        self.setAccessibleName("Possible readings")
        self.setWordWrap(True)
        self.setSpacing(GAP // 2)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setMaximumHeight(theme().scaled(height))
        self._options: list[Mapping[str, Any]] = []
        self.itemSelectionChanged.connect(self.picked)
        self.hide()

    @property
    def options(self) -> dict[str, Any]:
        return dict(self._options[self.currentRow()]) if self.selectedItems() else {}

    def offer(self, readings: Sequence[tuple[str, Mapping[str, Any]]]) -> None:
        """Each is a description with its options."""
        with QSignalBlocker(self):
            self.clear()
            self.addItems([f"{n}.  {text}" for n, (text, _) in enumerate(readings, start=1)])
        self._options = [options for _, options in readings]
        self.setVisible(bool(readings))


class ReadingQuestion(QWidget):
    """Stands in for a result until one of the error's choices is picked.

    `use` is given that choice's options.
    """

    def __init__(self, error: AnnotoolError, use: Callable[[dict[str, Any]], object]) -> None:
        super().__init__()
        name = PurePath(error.file).name if error.file else "the files"
        readings = Readings(height=320)
        button = Button("Use this reading", lambda: use(readings.options), role="primary")
        button.setEnabled(False)
        readings.picked.connect(lambda: button.setEnabled(bool(readings.selectedItems())))
        readings.itemDoubleClicked.connect(button.click)
        heading = Text(f"How should {name} be read?", "heading", wrap=True)
        cause = Text(str(error.cause), "muted", wrap=True, selectable=True)
        parts = heading, cause, (readings, 8), row(button, STRETCH), STRETCH
        self.setLayout(column(*parts, margin=MARGIN))
        readings.offer([(choice.description, choice.options) for choice in error.choices])
