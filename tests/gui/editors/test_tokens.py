"""Tagging tokens by key and by click."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.gui.driving import settle
from tests.gui.hands import press, write
from tests.projects import task_of

TASK = task_of("tokens", ["NN", "NNS", "NNP", "VB", "DT"])


def test_a_prefix_tags_as_soon_as_one_tag_has_it_and_a_space_ends_a_whole_name(open_editor):
    editor = open_editor(TASK, "the dog bites dogs")
    write("dnn vnns")
    assert editor.value() == ("DT", "NN", "VB", "NNS")
    write("v")
    assert editor.value() == ("DT", "NN", "VB", "NNS"), "a key too many changes nothing"
    assert "finished" not in editor.signals


def test_an_incomplete_sentence_is_only_a_draft_and_enter_goes_to_the_gap(open_editor):
    editor = open_editor(TASK)
    press("1 Space Right Left Right 2 Home Return")
    assert (editor.value(), editor.draft()) == (None, ("NN", "", "NNS"))
    assert (editor.signals[-1], editor.grid.current) == ("lacking", 1)
    press("Backspace")
    assert (editor.draft(), editor.grid.current) == (("", "", "NNS"), 0)


def test_right_to_left_tokens_start_at_the_right_and_arrows_go_where_they_point(open_editor):
    editor = open_editor(TASK, "هو گهر ويو")
    first, second, third = editor.grid.cells
    assert first.left() > second.left() > third.left()
    press("Left 4")
    QTest.mouseClick(editor.grid.viewport(), Qt.MouseButton.LeftButton, pos=first.center())
    press("5")
    assert editor.draft() == ("DT", "VB", "")


def test_a_long_sentence_scrolls_with_the_cursor_and_no_token_moves(open_editor):
    editor = open_editor(TASK, "a word " * 200)
    grid, cells = editor.grid, list(editor.grid.cells)
    press("3 Down Down")
    below = cells[grid.current]
    assert grid.cells == cells and below.left() <= cells[1].center().x() <= below.right()
    assert len({cell.y() for cell in cells[: grid.current + 1]}) == 3
    press("End")
    settle()
    top = grid.verticalScrollBar().value()
    assert 0 < top <= cells[-1].top() and cells[-1].bottom() <= top + grid.viewport().height()


def test_tags_start_from_a_field_and_those_that_the_task_lacks_are_left_open(open_editor):
    task = task_of("tokens", TASK.label_names, start_from="guess")
    editor = open_editor(task, "New York is", tokens=["New York", "is"], guess=["NNP", "VBZ"])
    press("V Return")
    assert (editor.value(), editor.signals[-1]) == (("NNP", "VB"), "finished")


def test_the_rest_of_a_whole_name_does_not_spill_into_the_next_token(open_editor):
    task = task_of("tokens", ["NOUN", "NUM", "PRON", "PROPN", "PUNCT", "VERB"])
    editor = open_editor(task, "a b c d e f g")
    write("nounpunctpropnverbpuno2")
    assert editor.value() == ("NOUN", "PUNCT", "PROPN", "VERB", "PUNCT", "NOUN", "NUM")


def test_a_name_whose_rest_is_another_tag_waits_for_it(open_editor):
    editor = open_editor(task_of("tokens", ["ADJ", "AUX", "CCONJ", "X"]), "a b c d e")
    write("auxcconjau")
    press("Return")
    write("xadj")
    assert editor.value() == ("AUX", "CCONJ", "AUX", "X", "ADJ")
