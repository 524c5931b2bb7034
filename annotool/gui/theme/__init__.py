"""How the window looks: colours, spacing, icons and the labels' own colours."""

import json
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cache
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path
from string import Template

from PySide6.QtCore import QObject, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontDatabase,
    QIcon,
    QIconEngine,
    QPainter,
    QPalette,
    QPixmap,
)
from PySide6.QtWidgets import QApplication

from annotool.model.task import Task

MODES = ("System", "Light", "Dark")
_IMAGES = Path(__file__).with_name("images")
APP_ICON = _IMAGES / "annotool.svg"

_LEAST_ZOOM, _MOST_ZOOM = 0.8, 2.0
_MIN_POINT_SIZE = 10.0
_TEXT_SIZES = {"small": 0.9, "large": 1.15, "reading": 1.3, "title": 1.6, "display": 2.1}

# Okabe and Ito's colours, then some of Paul Tol's: both sets are made for colour-blind readers.
LABEL_COLOURS = {
    "Blue": "#0072b2",
    "Orange": "#e69f00",
    "Green": "#009e73",
    "Pink": "#cc79a7",
    "Sky": "#56b4e9",
    "Vermilion": "#d55e00",
    "Yellow": "#ddcc33",
    "Purple": "#aa4499",
    "Olive": "#999933",
    "Indigo": "#6655cc",
    "Teal": "#44aa99",
    "Gray": "#888888",
}

# The luminance at which black and white have the same contrast.
_MIDDLE = 0.179

# In pixels: between neighbours; inside a card and between groups; around a page.
GAP = 8
PADDING = 16
MARGIN = 24


@dataclass(frozen=True)
class Colours:
    window: str
    sidebar: str
    # Cards, fields and tables.
    surface: str
    hover: str
    border: str
    strong_border: str
    text: str
    muted: str
    disabled: str
    # `accent` fills shapes and carries `on_accent`; `link` is the same hue as text.
    accent: str
    accent_hover: str
    on_accent: str
    link: str
    selected: str
    success: str
    success_fill: str
    warning: str
    warning_fill: str
    danger: str
    danger_fill: str


LIGHT = Colours(
    window="#f7f8fa",
    sidebar="#eef0f4",
    surface="#ffffff",
    hover="#e9ecf1",
    border="#e0e3e9",
    strong_border="#c6cbd5",
    text="#1b2230",
    muted="#5b6577",
    disabled="#a0a7b4",
    accent="#3b5bdb",
    accent_hover="#324ebf",
    on_accent="#ffffff",
    link="#2f4bc0",
    selected="#e2e8fd",
    success="#17693f",
    success_fill="#e2f4ea",
    warning="#835400",
    warning_fill="#fdf3da",
    danger="#b3261e",
    danger_fill="#fdeae8",
)

DARK = Colours(
    window="#16181d",
    sidebar="#101216",
    surface="#1e2128",
    hover="#292d37",
    border="#2d313b",
    strong_border="#434956",
    text="#e6e8ee",
    muted="#9ba3b3",
    disabled="#5f6675",
    accent="#4766e6",
    accent_hover="#5573ee",
    on_accent="#ffffff",
    link="#9db1ff",
    selected="#283153",
    success="#6fd39b",
    success_fill="#183226",
    warning="#ecc063",
    warning_fill="#352c16",
    danger="#ff9b93",
    danger_fill="#3d201f",
)


def blend(under: QColor | str, over: QColor | str, share: float) -> QColor:
    """`under` with a `share` of `over` mixed in."""
    low, high = QColor(under), QColor(over)
    return QColor.fromRgbF(
        low.redF() + (high.redF() - low.redF()) * share,
        low.greenF() + (high.greenF() - low.greenF()) * share,
        low.blueF() + (high.blueF() - low.blueF()) * share,
    )


def palette_of(colours: Colours) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(colours.surface), QColor(colours.window))
    for colour, roles in (
        (colours.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText)),
        (colours.surface, (role.Base, role.ToolTipBase)),
        (colours.window, (role.AlternateBase,)),
        (colours.muted, (role.PlaceholderText,)),
        (colours.border, (role.Mid,)),
        (colours.accent, (role.Highlight, role.Accent)),
        (colours.on_accent, (role.HighlightedText,)),
        (colours.link, (role.Link, role.LinkVisited)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(colours.disabled))
    return palette


class Theme(QObject):
    """A widget that paints itself reads `colours` as it paints. One that keeps a colour or a
    size listens to `changed`."""

    changed = Signal()

    def __init__(self, application: QApplication) -> None:
        super().__init__(application)
        self._application = application
        self._font = _system_font()
        self._applied: tuple[bool, float] | None = None
        self.mode = MODES[0]
        self.zoom = 1.0
        self.dark = False
        self.colours = LIGHT
        application.styleHints().colorSchemeChanged.connect(lambda: self.apply())

    def apply(self, mode: str | None = None, zoom: float | None = None) -> None:
        self.mode = mode if mode in MODES else self.mode
        self.zoom = round(min(max(zoom or self.zoom, _LEAST_ZOOM), _MOST_ZOOM), 1)
        system_is_dark = self._application.styleHints().colorScheme() == Qt.ColorScheme.Dark
        self.dark = system_is_dark if self.mode == "System" else self.mode == "Dark"
        if self._applied == (self.dark, self.zoom):
            return
        self._applied = (self.dark, self.zoom)
        self.colours = DARK if self.dark else LIGHT
        self._application.setPalette(palette_of(self.colours))
        self._application.setFont(self.font())
        self._application.setStyleSheet(self._style_sheet())
        self.changed.emit()

    def font(self, size: str | None = None, *, bold: bool = False) -> QFont:
        """The zoomed font: of body text, or "small", "large", "reading", "title" or "display"."""
        font = QFont(self._font)
        font.setPointSizeF(self._font.pointSizeF() * self.zoom * (_TEXT_SIZES[size] if size else 1))
        if bold:
            font.setWeight(QFont.Weight.DemiBold)
        return font

    def scaled(self, pixels: float) -> int:
        """A length that holds text, at the present zoom."""
        return round(pixels * self.zoom)

    def _style_sheet(self) -> str:
        sheet = Template(Path(__file__).with_name("style.qss").read_text(encoding="utf-8"))
        sizes = {size: f"{self.font(size).pointSizeF():.1f}pt" for size in _TEXT_SIZES}
        return sheet.substitute(
            asdict(self.colours), **sizes, icon=f"{self.scaled(16)}px", images=_IMAGES.as_posix()
        )


@cache
def theme() -> Theme:
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    return Theme(application)


def _system_font() -> QFont:
    font = QApplication.font()
    font.setPointSizeF(max(font.pointSizeF(), _MIN_POINT_SIZE))
    if sys.platform == "linux" and font.family() in ("Sans Serif", "DejaVu Sans"):
        # The desktop has no font of its own, and the fallback is too wide for tables.
        font.setFamilies(["Noto Sans", "Liberation Sans", font.family()])
    return font


@cache
def icon(name: str, colour: str = "muted") -> QIcon:
    """`name` is Phosphor's, as in "check" or "flag-fill". `colour` names a field of `Colours`."""
    _, code_points = _phosphor()
    return QIcon(_Glyph(chr(int(code_points[name], 16)), colour))


@cache
def _phosphor() -> tuple[str, dict[str, str]]:
    """The Phosphor icon font (phosphoricons.com), which comes with QtAwesome.

    It is read from there directly, as importing that package loads a dozen fonts and would double
    the time to the first window.
    """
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


def label_colours(task: Task) -> dict[str, QColor]:
    return {
        label.name: QColor(label.colour if QColor.isValidColorName(label.colour) else default)
        for label, default in zip(task.labels, cycle(LABEL_COLOURS.values()))
    }


def tint(colour: QColor | str, strength: float = 1.0) -> QColor:
    """A wash of the colour, on which ordinary text stays readable in both themes."""
    look = theme()
    return blend(look.colours.surface, colour, min(1, strength * (0.32 if look.dark else 0.2)))


def colours_of(task: Task) -> Callable[[str], QColor]:
    """Each label's colour, and the accent for anything else."""
    known = label_colours(task)
    return lambda name: known[name] if name in known else QColor(theme().colours.accent)


def sheer(colour: QColor | str, opacity: float) -> QColor:
    """Unlike a tint it lets through what lies under it, so overlaps show."""
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def ink_on(colour: QColor) -> QColor:
    """Black or white, whichever is easier to read."""
    red, green, blue = (part**2.2 for part in (colour.redF(), colour.greenF(), colour.blueF()))
    return QColor("black" if 0.2126 * red + 0.7152 * green + 0.0722 * blue > _MIDDLE else "white")
