"""The colour of each label: its own, or else one chosen from its position."""

from itertools import cycle

from PySide6.QtGui import QColor

from annotool.gui.theme.colours import blend
from annotool.gui.theme.current import theme
from annotool.model.task import Task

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


def label_colours(task: Task) -> dict[str, QColor]:
    return {
        label.name: QColor(label.colour if QColor.isValidColorName(label.colour) else default)
        for label, default in zip(task.labels, cycle(LABEL_COLOURS.values()))
    }


def tint(colour: QColor | str, strength: float = 1.0) -> QColor:
    """A wash of the colour, on which ordinary text stays readable in both themes."""
    look = theme()
    return blend(look.colours.surface, colour, min(1, strength * (0.32 if look.dark else 0.2)))
