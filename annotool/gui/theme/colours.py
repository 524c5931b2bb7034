"""The light and the dark palette. Text keeps a contrast of 4.5 to 1 on its background."""

from dataclasses import dataclass

from PySide6.QtGui import QColor, QPalette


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
