import pytest
from PySide6.QtGui import QKeySequence, QTextDocument

from annotool.gui.widgets import Button, CheckBox, Tabs, Text, literal_tip


@pytest.mark.parametrize("text", ["<s>x</s>", "R&D &amp; co", "$5 or $6", "<img src='a.png'>"])
def test_a_label_and_a_tip_show_their_text_as_it_is(user, text):
    label, tip = Text(text), QTextDocument()
    tip.setHtml(literal_tip(text))
    assert tip.toPlainText() == text
    assert label.sizeHint().width() == pytest.approx(
        label.fontMetrics().horizontalAdvance(text), abs=2
    )


def test_an_ampersand_makes_no_shortcut(user):
    tabs = Tabs()
    tabs.add("R&D", Text())
    captions = [tabs.tabText(0), *(kind("R&D").text() for kind in (Button, CheckBox))]
    assert [QKeySequence.mnemonic(caption).toString() for caption in captions] == [""] * 3
