"""Phosphor icons (phosphoricons.com), drawn in the colours of whichever theme is in force.

The font comes with QtAwesome. It is read from there directly, as importing that package loads a
dozen fonts and would double the time to the first window.
"""

import json
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from PySide6.QtCore import QPoint, QRect, QSize, Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QIcon, QIconEngine, QPainter, QPixmap

from annotool.gui.theme.current import theme


@cache
def icon(name: str, colour: str = "muted") -> QIcon:
    """`name` is Phosphor's, as in "check" or "flag-fill". `colour` names a field of `Colours`."""
    _, code_points = _phosphor()
    return QIcon(_Glyph(chr(int(code_points[name], 16)), colour))


@cache
def _phosphor() -> tuple[str, dict[str, str]]:
    package = find_spec("qtawesome")
    assert package and package.origin
    fonts = Path(package.origin).with_name("fonts")
    loaded = QFontDatabase.addApplicationFont(str(next(fonts.glob("phosphor*.ttf"))))
    code_points = json.loads(next(fonts.glob("phosphor*.json")).read_bytes())
    return QFontDatabase.applicationFontFamilies(loaded)[0], code_points


class _Glyph(QIconEngine):
    def __init__(self, character: str, colour: str) -> None:
        super().__init__()
        self._character = character
        self._colour = colour

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        font = QFont(_phosphor()[0])
        font.setPixelSize(max(1, min(rect.width(), rect.height())))
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
        colour = "disabled" if mode == QIcon.Mode.Disabled else self._colour
        painter.save()
        painter.setFont(font)
        painter.setPen(QColor(getattr(theme().colours, colour)))
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, self._character)
        painter.restore()

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            self.paint(painter, QRect(QPoint(), size), mode, state)
        return pixmap

    def clone(self) -> QIconEngine:
        return _Glyph(self._character, self._colour)
