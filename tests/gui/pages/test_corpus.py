import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

import annotool
from annotool.gui.widgets.table import DataTable
from tests.gui.driving import choose, fill, named, open_tab, settle, trigger, words

TEXTS = [
    "New York is big",
    "I love new york",
    "a <b>red</b> bike",
    "my red, old bike",
    "york is old",
]


@pytest.fixture
def page(open_page, project):
    annotool.sample(TEXTS, 5, into=project)
    return open_page(project, "corpus")


def column(page, name, number):
    model = named(page, name, DataTable).model()
    return [model.index(row, number).data() for row in range(model.rowCount())]


def enter(page, name, text):
    QTest.keyClick(fill(page, name, text), Qt.Key.Key_Return)
    settle()


def test_a_click_shows_a_pair_in_context(page):
    assert "Entropy" in words(page)
    open_tab(page, "Collocations")
    assert column(page, "Pairs", 0) == ["new york", "york is"]
    assert column(page, "In context", 2) == ["New York", "new york"]
    table = named(page, "Pairs", DataTable)
    spot = table.visualRect(table.model().index(1, 0)).center()
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, pos=spot)
    settle()
    assert column(page, "In context", 3) == ["big", "old"]


def test_a_node_and_a_window_find_words_further_apart(page):
    open_tab(page, "Collocations")
    choose(page, "Sort by", "Count")
    enter(page, "With the word", "Bike")
    enter(page, "Window", "2")
    assert column(page, "Pairs", 0) == ["bike red"]
    assert column(page, "In context", 2) == ["red</b> bike", "red, old bike"]
    enter(page, "With the word", "red bike")
    assert "not one token" in words(page)


def test_tagged_files_offer_patterns(open_page, project, user, tmp_path):
    (tmp_path / "a.conll").write_text("the DT\nold JJ\nman NN\n\n" * 2)
    page = open_page(project, "corpus")
    assert "Nothing to count yet" in words(page)
    user.picks(tmp_path / "a.conll")
    trigger(named(page, "Texts"), "Files…")
    open_tab(page, "Collocations")
    enter(page, "Tags, as ADJ NOUN", "JJ NN")
    assert column(page, "Pairs", 0) == ["old man"]


def test_a_models_perplexity_shows_in_a_dialog(page, user, tmp_path):
    (tmp_path / "scores.txt").write_text("-1\n-3\n")
    seen = []

    def read(dialog):
        settle()
        seen.append(words(dialog))
        dialog.accept()

    user.picks(tmp_path / "scores.txt")
    user.confirms()
    user.does(read)
    trigger(named(page, "Texts"), "A language model's log-probabilities…")
    assert "7.389" in seen[0]
