"""Telling the user how things stand, without stopping them."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QWidget

from annotool.gui.theme import GAP, MARGIN, theme
from annotool.gui.widgets.layout import STRETCH, column, holding, row
from annotool.gui.widgets.text import Glyph, Text, set_role

_TONES = {
    "info": ("info", "link"),
    "success": ("check-circle", "success"),
    "warning": ("warning", "warning"),
    "danger": ("warning-circle", "danger"),
}
_TOAST_MS = 4000


class Banner(QFrame):
    """A message in a coloured strip, hidden while it has none.

    Tones: info, success, warning and danger.
    """

    def __init__(self, text: str = "", tone: str = "info", *buttons: QWidget) -> None:
        super().__init__()
        set_role(self, "banner")
        self._glyph = Glyph("info")
        self._text = Text(wrap=True, selectable=True)
        layout = row(self._glyph, (self._text, 1), *buttons, gap=GAP + 2)
        layout.setContentsMargins(12, GAP, 12, GAP)
        self.setLayout(layout)
        self.say(text, tone)

    def say(self, text: str, tone: str = "info") -> None:
        self._text.setText(text)
        self._glyph.set_icon(*_TONES[tone])
        set_role(self, tone, "tone")
        # Showing a widget that has no parent yet would open it as a window.
        if self.parent() or not text:
            self.setVisible(bool(text))
        else:
            self.setAttribute(Qt.WidgetAttribute.WA_WState_ExplicitShowHide, False)

    def text(self) -> str:
        return self._text.text()


class EmptyState(QWidget):
    """Stands where there is nothing to show yet, and says what to do next."""

    def __init__(self, icon: str, title: str, text: str = "", *buttons: QWidget) -> None:
        super().__init__()
        self._title = Text(title, "heading", wrap=True)
        self._text = Text(text, "muted", wrap=True, selectable=True)
        for line in (self._title, self._text):
            line.setAlignment(Qt.AlignmentFlag.AlignCenter)
        middle = column(
            STRETCH,
            row(STRETCH, Glyph(icon, "disabled", 44), STRETCH),
            self._title,
            self._text,
            GAP,
            row(STRETCH, *buttons, STRETCH),
            MARGIN,
            STRETCH,
        )
        narrow = holding(middle)
        narrow.setMaximumWidth(theme().scaled(480))
        self.setLayout(row(STRETCH, (narrow, 8), STRETCH))

    def say(self, title: str, text: str = "") -> None:
        self._title.setText(title)
        self._text.setText(text)


class Toast(Text):
    """A short confirmation that floats over the foot of a window and goes by itself."""

    def __init__(self, window: QWidget) -> None:
        super().__init__(role="toast")
        self._window = window
        self.setParent(window)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self._timer = QTimer(self, singleShot=True, interval=_TOAST_MS)
        self._timer.timeout.connect(self.hide)
        self.hide()

    def say(self, text: str) -> None:
        self._timer.start()
        room = self._window.width() - 6 * MARGIN
        self.setText(self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, room))
        self.adjustSize()
        left = (self._window.width() - self.width()) // 2
        self.move(left, self._window.height() - self.height() - MARGIN)
        self.show()
        self.raise_()


def toast(widget: QWidget, text: str) -> None:
    """Confirm something briefly, in the window that holds `widget`."""
    window = widget.window()
    shown = window.findChild(Toast, options=Qt.FindChildOption.FindDirectChildrenOnly)
    (shown or Toast(window)).say(text)
