"""Buttons whose captions show `&` as it is."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QLayout, QMenu, QPushButton, QToolButton

from annotool.gui.theme import icon as themed_icon
from annotool.gui.widgets.text import literal_caption, set_role, set_tip

Action = Callable[[], object]

_ICON_COLOURS = {"primary": "on_accent", "danger": "danger"}
# Qt sets a caption hard against its icon, and no style sheet can part them.
_ICON_GAP = " "


class Button(QPushButton):
    """Roles: primary (one to a view), danger, and quiet (no frame)."""

    def __init__(
        self,
        text: str,
        on_click: Action | None = None,
        *,
        icon: str = "",
        role: str = "",
        tip: str = "",
    ) -> None:
        super().__init__()
        if icon:
            self.setIcon(themed_icon(icon, _ICON_COLOURS.get(role, "muted")))
        self.setText(text)
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        set_role(self, role)
        set_tip(self, tip)
        if on_click:
            self.clicked.connect(lambda: on_click())

    def setText(self, text: str) -> None:
        gap = "" if self.icon().isNull() or not text else _ICON_GAP
        super().setText(gap + literal_caption(text))
        self.setAccessibleName(text)


class MenuButton(Button):
    def __init__(self, text: str, *, icon: str = "", role: str = "", tip: str = "") -> None:
        super().__init__(text, icon=icon, role=role, tip=tip)
        self.setProperty("menu", True)
        self.setMenu(QMenu(self))

    def add(self, text: str, on_click: Action) -> QAction:
        return add_action(self.menu(), text, on_click)


class Tile(Button):
    """A large button with any content."""

    def __init__(self, name: str, content: QLayout, on_click: Action, role: str = "tile") -> None:
        super().__init__("", on_click, role=role)
        self._content = content
        self.setAccessibleName(name)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setLayout(content)

    def sizeHint(self) -> QSize:
        return self._content.sizeHint()

    def minimumSizeHint(self) -> QSize:
        return self._content.minimumSize()


class IconButton(QToolButton):
    """`tip` is also the name that a screen reader says."""

    def __init__(self, icon: str, tip: str, on_click: Action | None = None) -> None:
        super().__init__()
        self.setIcon(themed_icon(icon))
        self.setIconSize(QSize(18, 18))
        self.setAccessibleName(tip)
        set_tip(self, tip)
        if on_click:
            self.clicked.connect(lambda: on_click())


class CheckBox(QCheckBox):
    def __init__(self, text: str, checked: bool = False) -> None:
        super().__init__(literal_caption(text))
        self.setAccessibleName(text)
        self.setChecked(checked)


def add_action(menu: QMenu, text: str, on_click: Action, shortcut: str = "") -> QAction:
    action = menu.addAction(literal_caption(text))
    action.setShortcut(shortcut)
    action.triggered.connect(lambda: on_click())
    return action
