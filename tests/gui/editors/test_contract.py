"""What holds for the editor and the view of every kind."""

from typing import NamedTuple

import pytest
from PySide6.QtWidgets import QAbstractButton, QLineEdit, QTextEdit

from annotool.gui.editors import EDITORS, value_view_for
from annotool.gui.editors.preference import RankingBoard
from annotool.kinds import KINDS, kind_named
from annotool.model.items import Item
from annotool.model.task import Scale, Task
from annotool.model.values import Span
from tests.gui.driving import shown
from tests.gui.hands import press, write
from tests.projects import task_of

ODD = ["<s>x</s>", "R&D", "$5 or $6"]


class Case(NamedTuple):
    task: Task
    keys: str
    value: object
    fields: dict = {}  # noqa: RUF012


CASES = {
    "category": Case(task_of("category", ODD), "2", "R&D"),
    "multilabel": Case(task_of("multilabel", ODD), "1 3 2 1 Return", ("$5 or $6", "R&D")),
    "rating": Case(task_of("rating", ["low", "high"]), "2", "high"),
    "short scale": Case(task_of("rating", scale=Scale(1, 10)), "0", 10.0),
    "long scale": Case(task_of("rating", scale=Scale(-50, 50, 0.5)), "- 1 2 , 5 Return", -12.5),
    "no scale": Case(task_of("rating"), "7 Return", 7.0),
    "spans": Case(task_of("spans", ODD), "Right Shift+Right 2 Return", (Span(0, 7, "R&D"),)),
    "text": Case(task_of("text"), "O K Return", "ok"),
    "tokens": Case(task_of("tokens", ODD), "1 R 3 Return", tuple(ODD)),
    "preference": Case(task_of("preference"), "B", "B > A", {"candidates": ["x", "y"]}),
    "ranking": Case(
        task_of("preference"), "C = A 2 Return", "A = C > B", {"candidates": ["x", "y", "z"]}
    ),
    "relevance": Case(task_of("relevance", ["0", "1", "2"]), "1", "1"),
}
every_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


def test_every_kind_has_an_editor_and_a_case():
    assert set(EDITORS) == set(KINDS) == {case.task.kind for case in CASES.values()}


@every_case
def test_keys_alone_make_a_valid_value_and_finish_once(open_editor, case):
    editor = open_editor(case.task, **case.fields)
    press(case.keys)
    assert editor.value() == case.value
    assert kind_named(case.task.kind).check(case.task, editor.value()) == case.value
    assert editor.signals[-2:] == ["changed", "finished"]
    assert editor.signals.count("finished") == 1


@every_case
def test_a_given_value_comes_back_silently_and_the_next_item_is_blank(open_editor, case):
    editor = open_editor(case.task, value=case.value, **case.fields)
    assert editor.value() == case.value
    editor.show_item(Item(1, "b", "Another text", case.fields))
    assert editor.value() is None
    assert not [button for button in shown(editor, QAbstractButton) if button.isChecked()]
    assert editor.signals == []


@every_case
def test_enter_with_no_value_gives_advice(open_editor, case):
    editor = open_editor(case.task, **case.fields)
    press("Return")
    assert editor.signals == ["lacking"]


@every_case
def test_a_key_held_down_never_finishes(open_editor, case):
    editor = open_editor(case.task, value=case.value, **case.fields)
    write("10\r", held=True)
    assert "finished" not in editor.signals


@every_case
def test_every_control_has_a_name_and_the_keys_are_explained(open_editor, case):
    editor = open_editor(case.task, **case.fields)
    kinds = QAbstractButton, QLineEdit, QTextEdit, RankingBoard
    controls = [w for kind in kinds for w in shown(editor, kind)]
    assert controls
    assert all(control.accessibleName() for control in controls)
    assert editor.keys()


@every_case
def test_the_view_shows_the_value(qtbot, user, case):
    item, view = Item(0, "a", "Ann met Bob"), value_view_for(case.task)
    qtbot.addWidget(view)
    view.resize(300, 80)
    view.show()
    pictures = []
    for value in (None, case.value):
        view.show_value(item, value, [case.value])
        qtbot.wait(1)
        pictures.append(view.grab().toImage())
    assert pictures[0] != pictures[1]
    assert view.accessibleName() == kind_named(case.task.kind).describe(case.value, item.text)
