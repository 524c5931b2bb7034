"""Putting widgets side by side and in cards, with the theme's spacing."""

from collections.abc import Sequence
from typing import Literal, TypeVar

from PySide6.QtCore import QEvent, QPoint, QRect, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QStackedWidget,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from annotool.gui.theme import GAP, PADDING
from annotool.gui.widgets.text import Text, literal_caption, set_role

STRETCH: Literal["stretch"] = "stretch"

# A number is a gap in pixels. In a pair, the number is the part's share of the spare room.
Part = QWidget | QLayout | int | Literal["stretch"] | tuple[QWidget | QLayout, int]

_Box = TypeVar("_Box", bound=QBoxLayout)


def row(*parts: Part, gap: int = GAP, margin: int = 0) -> QHBoxLayout:
    return _filled(QHBoxLayout(), parts, gap, margin)


def column(*parts: Part, gap: int = GAP, margin: int = 0) -> QVBoxLayout:
    return _filled(QVBoxLayout(), parts, gap, margin)


def _filled(box: _Box, parts: tuple[Part, ...], gap: int, margin: int) -> _Box:
    box.setSpacing(gap)
    box.setContentsMargins(margin, margin, margin, margin)
    for entry in parts:
        part, share = entry if isinstance(entry, tuple) else (entry, 0)
        if isinstance(part, QWidget):
            box.addWidget(part, share)
        elif isinstance(part, QLayout):
            box.addLayout(part, share)
        elif isinstance(part, int):
            box.addSpacing(part)
        else:
            box.addStretch(1)
    return box


def holding(content: QWidget | QLayout) -> QWidget:
    """A layout as a widget."""
    if isinstance(content, QWidget):
        return content
    holder = QWidget()
    holder.setLayout(content)
    return holder


def scrolling(content: QWidget | QLayout) -> QScrollArea:
    area, inside = QScrollArea(), holding(content)
    area.setWidgetResizable(True)
    area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    area.setWidget(inside)
    inside.setAutoFillBackground(False)
    return area


def clear(layout: QLayout) -> None:
    """Remove and delete all that a layout holds."""
    while entry := layout.takeAt(0):
        if widget := entry.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := entry.layout():
            clear(inner)
            inner.deleteLater()


class Card(QFrame):
    """A raised panel. More can be added to `body`."""

    def __init__(self, *parts: Part, title: str = "", gap: int = GAP, margin: int = PADDING):
        super().__init__()
        set_role(self, "card")
        heading = [Text(title, "heading", wrap=True)] if title else []
        self.body = column(*heading, *parts, gap=gap, margin=margin)
        self.setLayout(self.body)


class Divider(QFrame):
    def __init__(self) -> None:
        super().__init__()
        set_role(self, "rule")


class Stack(QStackedWidget):
    def hasHeightForWidth(self) -> bool:
        # Otherwise a page's preferred height would count as its minimum.
        return False


class Tabs(QTabWidget):
    def add(self, title: str, content: QWidget | QLayout) -> int:
        """Add a tab, with a gap between the tab bar and its content."""
        return self.addTab(
            holding(column(PADDING - 4, (content, 1), gap=0)), literal_caption(title)
        )


class Flow(QWidget):
    """It fixes its own height, as height-for-width would stop its neighbours from shrinking."""

    def __init__(self, gap: int = 4) -> None:
        super().__init__()
        self._gap = gap
        self._widgets: list[QWidget] = []

    def show_widgets(self, widgets: Sequence[QWidget]) -> None:
        """Those shown before are hidden, and can be shown again."""
        if self._widgets == list(widgets):
            return
        for widget in set(self._widgets) - set(widgets):
            widget.hide()
        self._widgets = list(widgets)
        for widget in widgets:
            if widget.parent() is not self:
                widget.setParent(self)
            widget.show()
        self._arrange()

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self._arrange()
        return super().event(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def _arrange(self) -> None:
        x = y = bottom = 0
        for widget in self._widgets:
            size = widget.sizeHint()
            if x and x + size.width() > self.width():
                x, y = 0, bottom + self._gap
            widget.setGeometry(QRect(QPoint(x, y), size))
            x, bottom = x + size.width() + self._gap, max(bottom, y + size.height())
        self.setFixedHeight(bottom)
