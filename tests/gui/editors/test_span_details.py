"""Gaps, attributes and relations in the editor, and its search."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtTest import QTest

from annotool import Attribute, Relation, RelationType, Span
from annotool.gui.editors.span_marking import Link, Marking, links_from
from annotool.gui.editors.text_layout import WORDS
from annotool.kinds import SPANS
from tests.gui.driving import click, settle
from tests.gui.hands import LEFT, press, spot, sweep, write
from tests.projects import task_of

TASK = replace(
    task_of("spans", ["PER", "LOC"]),
    attributes=(
        Attribute("negated"),
        Attribute("degree", "choice", ("low", "high")),
        Attribute("id", "text"),
    ),
    relations=(RelationType("in"), RelationType("same", directed=False)),
)
TEXT = "Ada left North and South America with Bob"
ADA, SOUTH, BOB = Span(0, 3, "PER"), Span(19, 32, "LOC"), Span(38, 41, "PER")
NORTH = Span(9, 32, "LOC", gaps=[(14, 25)])
ADA_IN_SOUTH = ADA._replace(relations=[Relation("in", SOUTH)])


def click_at(editor, offset):
    QTest.mouseClick(editor.canvas.viewport(), LEFT, pos=spot(editor.canvas, offset))
    settle()


@pytest.mark.parametrize(
    "keys",
    [
        "N 2 + Right Right Right Return",
        "N Shift+Right Shift+Right Shift+Right 2 Home Right Right Right Shift+Right -",
    ],
)
def test_a_span_gets_a_gap_by_adding_words_or_by_leaving_some_out(open_editor, keys):
    editor = open_editor(TASK, TEXT)
    for key in keys.split():
        write(key) if key in "+-" else press(key)
    assert editor.value() == (NORTH,)
    assert "finished" not in editor.signals


def test_a_gap_by_mouse_which_picks_the_span_that_lies_in_it(open_editor):
    editor = open_editor(TASK, TEXT, (Span(9, 14, "LOC"), SOUTH))
    click_at(editor, 10)
    click(editor, "Add other words to the span (+)")
    sweep(editor.canvas, 25, 32)
    assert editor.value() == (NORTH, SOUTH)
    click_at(editor, 20)
    press("Delete")
    assert editor.value() == (NORTH,)


def test_shrinking_a_span_into_its_gap_drops_the_fragment_beyond(open_editor):
    editor = open_editor(TASK, TEXT, (NORTH,))
    press("Ctrl+Down Shift+Left")
    assert editor.value() == (Span(9, 14, "LOC"),)


def test_attributes_by_keyboard_and_by_mouse(open_editor):
    editor = open_editor(TASK, TEXT)
    press("Right 1 @ 1 @ 2 2 @ 3")
    write("Q7 >1\r")
    assert editor.value() == (
        ADA._replace(attributes={"negated": True, "degree": "high", "id": "Q7 >1"}),
    )
    press("@ 2 0 @ 3 Delete Delete Return")
    click(editor.attributes, "negated")
    assert editor.value() == (ADA,)
    assert "finished" not in editor.signals


@pytest.mark.parametrize(
    "keys",
    ["Right > S Return 1", "> Right Return S 1", "> 1 Right Return S Return", "Right > S > 1"],
)
def test_a_relation_is_a_key_two_picks_and_a_type(open_editor, keys):
    editor = open_editor(TASK, TEXT, (ADA, SOUTH))
    press(keys)
    assert editor.value() == (ADA_IN_SOUTH, SOUTH)
    assert editor.signals == ["changed"]


def test_a_relation_by_mouse_without_a_direction(open_editor):
    editor = open_editor(TASK, TEXT, (ADA, BOB))
    click(editor, "Make a relation (>)")
    for offset in (39, 5, 1):
        click_at(editor, offset)
    click(editor, "same")
    assert editor.value() == (ADA._replace(relations=[Relation("same", BOB, False)]), BOB)


def test_making_a_relation_changes_no_span_and_can_be_stopped(open_editor):
    editor = open_editor(TASK, TEXT, (ADA, SOUTH))
    press("Ctrl+Down > Delete Shift+Right Ctrl+Down Delete Escape")
    assert (editor.value(), editor.signals) == ((ADA, SOUTH), [])


def test_a_far_end_is_found_by_searching_and_followed_from_the_list(open_editor):
    text = "Ada\n" + "more\n" * 500 + "Rome"
    rome = Span(len(text) - 4, len(text), "LOC")
    editor = open_editor(TASK, text, (ADA, rome))
    press("Right > Ctrl+F R O Escape 1")
    assert editor.value() == (ADA._replace(relations=[Relation("in", rome)]), rome)
    assert editor.canvas.in_view()[0] > 0
    assert editor.relations.rows.item(0).text() == "in\nAda → Rome"
    press("< Return")
    assert (editor.canvas.marking.picked.bare, editor.canvas.in_view()[0]) == (ADA, 0)


def test_the_list_reverses_and_removes_a_relation_but_never_its_span(open_editor):
    editor = open_editor(TASK, TEXT, (ADA_IN_SOUTH, SOUTH))
    press("Right < Left")
    assert editor.value() == (ADA, SOUTH._replace(relations=[Relation("in", ADA)]))
    press("Delete Delete")
    assert editor.value() == (ADA, SOUTH)


def test_arcs_are_drawn_only_for_the_picked_span(open_editor):
    def picture(value, keys):
        editor = open_editor(TASK, TEXT, value)
        press(keys)
        return editor.canvas.viewport().grab().toImage()

    linked, plain = (ADA_IN_SOUTH, SOUTH, BOB), (ADA, SOUTH, BOB)
    assert picture(linked, "B Space") == picture(plain, "B Space")
    assert picture(linked, "S Space") != picture(plain, "S Space")


def test_details_follow_a_span_and_go_with_it(open_editor):
    editor = open_editor(TASK, TEXT, (ADA_IN_SOUTH, SOUTH._replace(attributes={"negated": True})))
    press("S Space Shift+Left 1")
    south = Span(19, 24, "PER", (), {"negated": True})
    assert editor.value() == (ADA._replace(relations=[Relation("in", south)]), south)
    press("S Delete")
    assert editor.value() == (ADA,)


def test_the_same_words_are_marked_everywhere_but_not_inside_others(open_editor):
    text = "York, Yorkshire, New York, york, York"
    editor = open_editor(TASK, text, (Span(17, 25, "LOC"),))
    press("Right 2 *")
    assert editor.value() == (Span(0, 4, "LOC"), Span(17, 25, "LOC"), Span(33, 37, "LOC"))
    assert editor.hint.text().endswith(": 1.")


def test_a_search_steps_through_its_matches_and_leaves_one_selected(open_editor):
    editor = open_editor(TASK, "a cat, a Cat (1) and a cat")
    press("Ctrl+F C A Return Return Shift+Return")
    assert editor.search.count.text() == "2 of 3"
    press("Escape 1")
    assert (editor.value(), editor.signals) == ((Span(9, 12, "PER"),), ["changed"])
    press("Ctrl+F")
    write("((")
    assert editor.search.count.text() == "Not found"


NUMBERS = st.integers(0, 7)


@given(st.lists(st.tuples(st.integers(0, 8), NUMBERS, NUMBERS), min_size=20, max_size=60))
def test_any_edits_leave_a_valid_answer_whose_relations_are_all_listed(edits):
    words = [match.span() for match in WORDS.pattern.finditer(TEXT)]
    marking = Marking(TEXT, (ADA_IN_SOUTH, NORTH, SOUTH, BOB))
    for action, m, n in edits:
        marking.select(WORDS.covering(TEXT, words[min(m, n)][0], words[max(m, n)][1]))
        if action == 0 or not marking.spans:
            marking.mark("PER")
            continue
        one, other = (marking.spans[k % len(marking.spans)] for k in (m, n))
        if action == 1:
            marking.add_selection_to(one)
        elif action == 2:
            marking.leave_out_selection()
        else:
            marking.pick(one)
        if action == 3:
            marking.link(Link(one.bare, other.bare, "same" if m % 2 else "in", not m % 2))
        elif action == 4:
            marking.mark("LOC")
        elif action == 5:
            marking.moves_start = bool(m % 2)
            marking.stretch(WORDS, bool(n % 2))
        elif action == 6:
            marking.set_attribute("negated", bool(n % 2))
        elif action == 7:
            marking.remove()
        assert SPANS.check(TASK, marking.spans, TEXT) == marking.spans
        listed = {link for span in marking.spans for link in marking.links_of(span)}
        assert listed == set(links_from(marking.spans))
