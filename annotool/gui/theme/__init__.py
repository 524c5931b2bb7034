"""How the window looks: colours, spacing, icons and the labels' own colours."""

from annotool.gui.theme.colours import blend
from annotool.gui.theme.current import APP_ICON, MODES, theme
from annotool.gui.theme.icons import icon
from annotool.gui.theme.labels import LABEL_COLOURS, label_colours, tint

__all__ = [
    "APP_ICON",
    "GAP",
    "LABEL_COLOURS",
    "MARGIN",
    "MODES",
    "PADDING",
    "blend",
    "icon",
    "label_colours",
    "theme",
    "tint",
]

# In pixels: between neighbours; inside a card and between groups; around a page.
GAP = 8
PADDING = 16
MARGIN = 24
