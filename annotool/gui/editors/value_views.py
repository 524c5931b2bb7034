"""Read-only views of one value on its item."""

from functools import partial
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from annotool.gui.editors.chip import Chip
from annotool.gui.editors.colours import colours_of
from annotool.gui.editors.differences import with_differences
from annotool.gui.editors.reading.view import TextView
from annotool.gui.theme import LABEL_COLOURS
from annotool.gui.widgets import Text, clear, column, set_role
from annotool.gui.widgets.flow import Flow
from annotool.kinds import kind_named
from annotool.model.items import Item
from annotool.model.task import Task
from annotool.model.values import Span, Value

_TALLEST = 320


class ValueView(QWidget):
    def __init__(self, task: Task) -> None:
        super().__init__()
        self.task = task
        self._body = column(gap=2)
        self.setLayout(self._body)

    def show_value(self, item: Item, value: Value | None, beside: Value | None = None) -> None:
        """What differs from `beside` stands out. None shows as no answer."""
        clear(self._body)
        words = (
            "no answer" if value is None else kind_named(self.task.kind).describe(value, item.text)
        )
        self.setAccessibleName(words)
        self._body.addWidget(
            Text(words, "muted") if value in (None, (), "") else self._view(item, value, beside)
        )

    def _view(self, item: Item, value: Any, beside: Any) -> QWidget:
        raise NotImplementedError


class LabelsView(ValueView):
    def _view(self, item: Item, value: Any, beside: Any) -> QWidget:
        kind, colour_of = kind_named(self.task.kind), colours_of(self.task)
        names = list(kind.labels_in(value)) or [kind.to_cell(value)]
        chips = [Chip(name, "", partial(colour_of, name)) for name in names]
        flow = Flow()
        flow.show_widgets(chips)
        flow.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        for chip in chips:
            chip.setChecked(beside not in (None, value) and chip.name not in kind.labels_in(beside))
        return flow


class SpansView(ValueView):
    def _view(self, item: Item, value: Any, beside: Any) -> QWidget:
        if not item.text:
            return Text(self.accessibleName(), wrap=True)
        view = _compact(TextView(colours_of(self.task)))
        view.set_text(item.text, value)
        view.look.faint = () if beside in (None, value) else set(beside)
        return view


class WritingView(ValueView):
    def _view(self, item: Item, value: Any, beside: Any) -> QWidget:
        view = _compact(TextView(lambda label: QColor(LABEL_COLOURS["Orange"])))
        text, ranges = with_differences(value, value if beside is None else beside)
        view.set_text(text, [Span(start, end, "") for start, end in ranges])
        return view


def _compact(view: TextView) -> TextView:
    set_role(view, "")
    view.keep_height(_TALLEST)
    return view
