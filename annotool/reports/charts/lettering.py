"""Users' words on a chart: in any script, and never read as maths."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from matplotlib.font_manager import FontEntry, FontProperties, findfont, fontManager, get_font

from annotool.model.phrases import shortened

# It comes with matplotlib, so charts look the same on every machine.
_FIRST_CHOICE = "DejaVu Sans"
_REGULAR = 400


def label(text: str, longest: int = 90) -> str:
    """One short line, with a mark in place of what no installed font can draw."""
    text = shortened(" ".join(text.split()), longest)
    return "".join(character if _family_for(character) else "\ufffd" for character in text)


def lettering(labels: Iterable[str], colour: str, size: float = 9) -> dict[str, Any]:
    """The text properties that draw these labels."""
    needed = {_family_for(character) or _FIRST_CHOICE for text in labels for character in text}
    families = [_FIRST_CHOICE, *sorted(needed - {_FIRST_CHOICE})]
    return {"fontfamily": families, "fontsize": size, "color": colour, "parse_math": False}


@cache
def _family_for(character: str) -> str | None:
    if character.isprintable():
        for family in _families():
            if _draws(family, character):
                return family
    return None


def _draws(family: str, character: str) -> bool:
    # Looking a family up is slow, so its listed file is tried first.
    return bool(
        get_font(_families()[family].fname).get_char_index(ord(character))
        and get_font(findfont(FontProperties(family=[family]))).get_char_index(ord(character))
    )


@cache
def _families() -> dict[str, FontEntry]:
    """The upright fonts, those without serifs first."""
    fonts = [
        font
        for font in fontManager.ttflist
        if (font.style, font.weight) == ("normal", _REGULAR) and "Last Resort" not in font.name
    ]
    fonts.sort(key=lambda font: (font.name != _FIRST_CHOICE, "Sans" not in font.name, font.name))
    return {font.name: font for font in fonts}
