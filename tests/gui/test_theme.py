import pytest
from PySide6.QtGui import QColor

from annotool.gui.theme import LABEL_COLOURS, label_colours, theme, tint
from annotool.model.task import Label, Task


def contrast(*pair):
    """The ratio of WCAG 2."""

    def luminance(colour):
        parts = QColor(colour).getRgbF()[:3]
        linear = [p / 12.92 if p <= 0.04045 else ((p + 0.055) / 1.055) ** 2.4 for p in parts]
        return 0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2]

    darker, lighter = sorted(map(luminance, pair))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("mode", ["Light", "Dark"])
def test_all_text_is_readable(user, mode):
    theme().apply(mode)
    c = theme().colours
    papers = [c.window, c.sidebar, c.surface, c.hover, c.selected]
    pairs = [(ink, paper) for ink in (c.text, c.muted, c.link) for paper in papers]
    pairs += [(c.text, tint(colour)) for colour in LABEL_COLOURS.values()]
    pairs += [(c.on_accent, c.accent), (c.success, c.success_fill)]
    pairs += [(c.warning, c.warning_fill), (c.danger, c.danger_fill)]
    assert [pair for pair in pairs if contrast(*pair) < 4.5] == []


def test_a_label_has_its_own_colour_or_that_of_its_position():
    task = Task("t", "category", (Label("a", colour="#123456"), Label("b")))
    assert label_colours(task) == {"a": QColor("#123456"), "b": QColor(LABEL_COLOURS["Orange"])}
