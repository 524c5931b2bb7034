"""What the window shows while no project is open."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QLabel, QLayout, QSizePolicy, QWidget

from annotool.gui import settings
from annotool.gui.language import tr
from annotool.gui.opening import Opener
from annotool.gui.theme import APP_ICON, GAP, MARGIN, PADDING, theme
from annotool.gui.widgets import (
    STRETCH,
    ElidedText,
    Glyph,
    IconButton,
    Text,
    clear,
    column,
    holding,
    row,
    scrolling,
    set_role,
)
from annotool.gui.widgets.buttons import Action, Tile
from annotool.model.errors import is_server_url

_WIDTH = 860
_LOGO = 60
_MAX_RECENT = 5


class Welcome(QWidget):
    def __init__(self, opener: Opener) -> None:
        super().__init__()
        self._opener = opener
        self._recent = column(gap=2)
        ways = (
            (
                "plus",
                tr("New project"),
                tr("Start from texts, or from labels you have"),
                opener.new_project,
            ),
            (
                "folder-open",
                tr("Open a project"),
                tr("Or a package from your lead"),
                opener.choose_project,
            ),
            (
                "sparkle",
                tr("Explore the example"),
                tr("Every kind of task, simulated annotators"),
                opener.open_example,
            ),
            (
                "database",
                tr("Connect to a server"),
                tr("A team's shared project"),
                opener.choose_server,
            ),
        )
        start = [_tile(*way, role="tile") for way in ways]
        middle = holding(
            column(
                _masthead(self.devicePixelRatioF()),
                row(
                    (column(Text(tr("Start"), "overline"), *start, STRETCH), 1),
                    (column(Text(tr("Recent"), "overline"), self._recent, STRETCH), 1),
                    gap=MARGIN + PADDING,
                ),
                _drop_zone(),
                gap=MARGIN + 4,
            )
        )
        middle.setMaximumWidth(theme().scaled(_WIDTH))
        centred = column(STRETCH, row(STRETCH, (middle, 20), STRETCH), STRETCH, margin=MARGIN)
        self.setLayout(column(scrolling(centred)))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setFocus()
        self._list_recent()

    def _list_recent(self) -> None:
        clear(self._recent)
        projects = settings.recent_projects()[:_MAX_RECENT]
        for name, location in projects:
            on_server = is_server_url(location)
            where = (
                location
                if on_server or Path(location).exists()
                else tr("Not found: {location}", location=location)
            )
            glyph = "database" if on_server else "file-text"
            tile = _tile(glyph, name, where, partial(self._opener.open, location), role="quiet")
            # A long path is cut short, and takes no room from the other column.
            tile.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            forget = IconButton(
                "x", tr("Take {name} off this list", name=name), partial(self._forget, location)
            )
            self._recent.addLayout(row((tile, 1), forget, gap=0))
        if not projects:
            self._recent.addWidget(Text(tr("Projects that you open will be listed here."), "muted"))

    def _forget(self, location: str) -> None:
        settings.forget(location)
        self._list_recent()


def _tile(icon: str, title: str, caption: str, on_click: Action, *, role: str) -> Tile:
    large = role == "tile"
    words = column(ElidedText(title, "strong"), ElidedText(caption, "caption"), gap=0)
    glyph = Glyph(icon, "link" if large else "muted", 24 if large else 20)
    content = row(glyph, (words, 1), gap=PADDING - 2, margin=PADDING - 4 if large else GAP)
    return Tile(title, content, on_click, role)


def _masthead(pixel_ratio: float) -> QLayout:
    logo = QLabel()
    logo.setPixmap(QIcon(str(APP_ICON)).pixmap(QSize(_LOGO, _LOGO), pixel_ratio))
    motto = Text(tr("From raw texts to a gold standard you can defend."), "muted")
    return row(
        logo, (column(STRETCH, Text("annotool", "display"), motto, STRETCH, gap=0), 1), gap=PADDING
    )


def _drop_zone() -> QWidget:
    zone = QFrame()
    set_role(zone, "drop")
    text = Text(
        tr("Drop a project here to open it, or a file of texts or labels to start one."), "muted"
    )
    zone.setLayout(row(STRETCH, Glyph("file-arrow-down", size=22), text, STRETCH, margin=MARGIN))
    return zone
