"""Colours for drawing labels."""

from collections.abc import Callable

from PySide6.QtGui import QColor

from annotool.gui.theme import label_colours, theme
from annotool.model.task import Task

# The luminance at which black and white have the same contrast.
_MIDDLE = 0.179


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
