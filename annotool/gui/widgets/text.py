"""Text shown as it is. Left to itself, Qt renders tags in labels and tips, and swallows `&`."""

from html import escape

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

from annotool.gui.theme import icon, theme
from annotool.model.messages import shortened

_MAX_TIP_LENGTH = 1000


def literal_caption(text: str) -> str:
    """For a button, tab or menu entry.

    >>> literal_caption("R&D")
    'R&&D'
    """
    return text.replace("&", "&&")


def literal_tip(text: str) -> str:
    """For `setToolTip` and a model's ToolTipRole."""
    shown = shortened(text, _MAX_TIP_LENGTH)
    wrapping = "pre" if len(shown) < 60 else "pre-wrap"
    return shown and f'<p style="white-space: {wrapping}">{escape(shown)}</p>'


def set_tip(widget: QWidget, text: str) -> None:
    widget.setToolTip(literal_tip(text))


def set_role(widget: QWidget, role: str, name: str = "role") -> None:
    """Give a widget one of the looks in theme/style.qss, also after it was shown."""
    if (widget.property(name) or "") != role:
        widget.setProperty(name, role)
        if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
            widget.style().unpolish(widget)
            widget.style().polish(widget)


class Text(QLabel):
    """Roles: display, title, heading, strong, reading, muted, caption, overline, key, and the
    tones success, warning and danger."""

    def __init__(
        self, text: str = "", role: str = "", *, wrap: bool = False, selectable: bool = False
    ) -> None:
        super().__init__()
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(text)
        self.setWordWrap(wrap)
        set_role(self, role)
        if role == "key":
            self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        if selectable:
            self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)


class ElidedText(Text):
    """One line that gives way, with an ellipsis, where there is no room."""

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.splitlines()))
        set_tip(self, text)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.contentsRect()
        shown = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideRight, area.width() + 1
        )
        with QPainter(self) as painter:
            painter.drawText(area, self.alignment(), shown)


class Glyph(QWidget):
    """An icon on its own, which follows the theme and the zoom."""

    def __init__(self, name: str, colour: str = "muted", size: int = 18) -> None:
        super().__init__()
        self._size = size
        self.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.set_icon(name, colour)

    def set_icon(self, name: str, colour: str = "muted") -> None:
        self._icon = icon(name, colour)
        self.update()

    def sizeHint(self) -> QSize:
        side = theme().scaled(self._size)
        return QSize(side, side)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            self._icon.paint(painter, self.rect())
