import sys

import pytest
from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from annotool.gui.editors.choices import Chip
from annotool.model.task import Label, Scale, Task
from tests.gui.driving import click, named, shown
from tests.gui.hands import LEFT, PLAIN, press, write
from tests.projects import task_of

MANY = [
    f"{thing} {fate}"
    for thing in ("card", "débit", "refund")
    for fate in "abcdefghijklmnopqrstuvwxyz0123"
]
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="these are the key codes of Linux")


@on_linux
@pytest.mark.parametrize("top_row", ["&é\"'(-è_çà", "+ěščřžýáíé"], ids=["French", "Czech"])
def test_the_top_row_counts_as_digits_whatever_it_types(open_editor, top_row):
    editor, chosen = open_editor(task_of("category", MANY)), []
    for scan_code, character in enumerate(top_row, 10):
        write(character, scan_code=scan_code)
        chosen.append(editor.value())
    assert chosen == MANY[:10]


@on_linux
def test_a_number_can_be_typed_on_the_french_top_row(open_editor):
    editor = open_editor(task_of("rating", scale=Scale(0, 100)))
    write("-", scan_code=15)
    write("é", scan_code=11)
    assert editor.value() == 62


def test_typing_finds_a_label_among_dozens(open_editor):
    editor = open_editor(task_of("category", MANY))
    write("debit 2")
    assert [chip.name for chip in shown(editor, Chip)] == ["débit 2"]
    press("Return")
    assert (editor.value(), editor.signals) == ("débit 2", ["changed", "finished"])
    write("ref")
    press("Down Down Up Return")
    assert editor.value() == "refund b"


def test_a_search_with_no_match_chooses_nothing(open_editor):
    editor = open_editor(task_of("category", MANY), value="card a")
    write("nowhere")
    press("Return Escape")
    assert (editor.signals, editor.hasFocus()) == ([], True)


def test_a_label_may_have_a_letter_of_its_own(open_editor):
    editor = open_editor(Task("t", "category", (Label("yes", key="Y"), Label("no", key="1"))))
    press("Y")
    assert editor.value() == "yes"
    press("1")
    assert editor.value() == "no"


def test_a_double_click_chooses_once(open_editor):
    editor = open_editor(task_of("category", ["a", "b"]))
    chip = named(editor, "b")
    window = editor.window()
    QTest.mouseDClick(window.windowHandle(), LEFT, pos=chip.mapTo(window, chip.rect().center()))
    assert editor.signals == ["changed", "finished"]


def test_none_of_the_labels_is_an_answer_and_no_tick_is_not(open_editor):
    editor = open_editor(task_of("multilabel", ["a", "b"]))
    click(editor, "a")
    click(editor, "a")
    assert editor.value() is None
    press("0")
    assert (editor.value(), editor.signals[-1]) == ((), "finished")


def test_a_number_must_lie_on_the_scale(open_editor):
    editor = open_editor(task_of("rating", scale=Scale(0, 100, 5)))
    for typed in ("105", "12"):
        editor.set_value(None)
        write(f"{typed}\r")
        assert (editor.value(), editor.signals[-1]) == (None, "lacking")
    QTest.mouseClick(editor.ruler, LEFT, pos=editor.ruler.point_of(71).toPoint())
    press("Up")
    assert editor.value() == 75


def test_a_repeat_that_qt_fails_to_flag_is_dropped_too(open_editor):
    editor = open_editor(task_of("category", ["a", "b"]))
    down, up = QEvent.Type.KeyPress, QEvent.Type.KeyRelease
    for kind, milliseconds in [(down, 100), (up, 700), (down, 700), (up, 720), (down, 790)]:
        event = QKeyEvent(kind, Qt.Key.Key_1, PLAIN, 10, 0, 0, "1")
        event.setTimestamp(milliseconds)
        QApplication.sendEvent(editor.window().windowHandle(), event)
    assert editor.signals.count("finished") == 2


def test_a_double_letter_that_a_program_types_at_once_is_kept(open_editor):
    editor = open_editor(task_of("text"))
    for kind in [QEvent.Type.KeyPress, QEvent.Type.KeyRelease] * 2:
        event = QKeyEvent(kind, Qt.Key.Key_O, PLAIN, 32, 0, 0, "o")
        event.setTimestamp(100)
        QApplication.sendEvent(editor.window().windowHandle(), event)
    assert editor.value() == "oo"
