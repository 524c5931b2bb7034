from itertools import combinations

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

from annotool.model.items import Item
from annotool.model.values import Span
from tests.gui.driving import click, settle
from tests.gui.hands import LEFT, drag, press, spot, sweep
from tests.projects import task_of

TASK = task_of("spans", ["PER", "ORG", "LOC"])
TEXT = "The Bank of England met Marie Curie."
BANK, ENGLAND = Span(4, 19, "ORG"), Span(12, 19, "LOC")


def marked(editor):
    return [(editor.canvas.marking.text[a:b], label) for a, b, label in editor.value() or ()]


def click_at(editor, offset, button=LEFT):
    QTest.mouseClick(editor.canvas.viewport(), button, pos=spot(editor.canvas, offset))


WORDS = ["word", "e\u0301te\u0301", "😀", "👩\u200d👩\u200d👧", "𝒳y", "中"]
GAPS = [" ", "\u00a0", "\r\n", "\n", "\r", "\r\n\r\n", " \ufeff", "\t"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(["", "\ufeff"]),
    st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(GAPS)), min_size=1, max_size=8),
    st.data(),
)
def test_offsets_count_code_points_of_the_untouched_text(open_editor, opening, parts, data):
    text, places = opening, []
    for word, gap in parts:
        places.append((len(text), len(text) + len(word)))
        text += word + gap
    numbers = st.integers(0, len(parts) - 1)
    first, last = sorted((data.draw(numbers), data.draw(numbers)))
    expected = (Span(places[first][0], places[last][1], "PER"),)
    editor = open_editor(TASK, text)
    press("Right " * (first + 1) + "Shift+Right " * (last - first) + "1")
    assert editor.value() == expected
    editor.show_item(Item(0, "a", text))
    canvas = editor.canvas
    drag(canvas.viewport(), spot(canvas, places[first][0], 0.1), _end_of(canvas, *places[last]))
    press("1")
    assert editor.value() == expected
    editor.window().close()


def _end_of(canvas, start, end):
    document = canvas.document
    [box] = document.paragraph(document.number_of(start)).boxes(start, end)
    return QPoint(round(box.right() - canvas.in_document(QPointF()).x()), spot(canvas, start).y())


def test_a_drag_snaps_to_words_unless_a_modifier_is_held(open_editor):
    editor = open_editor(TASK, TEXT)
    sweep(editor.canvas, 26, 32)
    press("1")
    sweep(editor.canvas, 12, 15, Qt.KeyboardModifier.ControlModifier)
    press("3")
    assert marked(editor) == [("Eng", "LOC"), ("Marie Curie", "PER")]


def test_a_label_chosen_first_marks_each_drag_and_the_next_one_changes_no_span(open_editor):
    editor = open_editor(TASK, TEXT)
    click(editor, "ORG")
    sweep(editor.canvas, 4, 19)
    press("3")
    window, viewport = editor.window(), editor.canvas.viewport()
    QTest.mouseDClick(
        window.windowHandle(), LEFT, pos=viewport.mapTo(window, spot(editor.canvas, 14))
    )
    assert editor.value() == (BANK, ENGLAND)


@pytest.mark.parametrize(
    ("text", "keys", "expected"),
    [
        ("北京大学的教授", "Right Shift+Right", "北京"),
        ("でコンピューターを", "Right Right", "コンピューター"),
        ("de l'Europe.", "End Left", "Europe"),
        ("one two three", "End Shift+Left Shift+Left Shift+Right", "two three"),
        ("Emma met Marie at the market", "M A R K", "market"),
        ("Emma met Marie Curie", "M A Shift+Right", "Marie Curie"),
        ("unhappy", "Right Ctrl+Shift+Left Ctrl+Shift+Left", "unhap"),
        ("one\n\ntwo\nthree", "Down Down Shift+Down", "two\nthree"),
        ("שלום עולם יפה", "Left Left Shift+Left", "עולם יפה"),
    ],
)
def test_selecting_by_keyboard(open_editor, text, keys, expected):
    editor = open_editor(TASK, text)
    press(f"{keys} 1")
    assert marked(editor) == [(expected, "PER")]


def test_right_to_left_text_starts_at_the_right_and_is_dragged_leftward(open_editor):
    editor = open_editor(TASK, "שלום עולם יפה")
    canvas = editor.canvas
    assert spot(canvas, 0).x() > canvas.width() * 0.9
    drag(canvas.viewport(), spot(canvas, 1), spot(canvas, 7))
    press("1")
    assert marked(editor) == [("שלום עולם", "PER")]


def test_clicks_go_through_nested_spans_to_relabel_or_remove_one(open_editor):
    editor = open_editor(TASK, TEXT, (BANK, ENGLAND))
    click_at(editor, 14)
    click_at(editor, 14)
    press("1")
    assert marked(editor) == [("Bank of England", "PER"), ("England", "LOC")]
    click_at(editor, 14, Qt.MouseButton.RightButton)
    assert marked(editor) == [("Bank of England", "PER")]


def test_a_span_is_resized_by_its_handles(open_editor):
    editor = open_editor(TASK, TEXT, (BANK,))
    canvas = editor.canvas
    click_at(editor, 5)
    drag(canvas.viewport(), spot(canvas, 18, 1), spot(canvas, 6))
    drag(canvas.viewport(), spot(canvas, 4, 0), spot(canvas, 1))
    assert marked(editor) == [("The Bank", "ORG")]


def test_a_span_is_picked_resized_and_removed_by_keyboard(open_editor):
    editor = open_editor(TASK, TEXT, (BANK, ENGLAND))
    press("Ctrl+Down Shift+Right Home Shift+Left")
    assert marked(editor) == [("The Bank of England met", "ORG"), ("England", "LOC")]
    press("Ctrl+Down Delete Ctrl+Up Delete")
    assert editor.value() is None


def test_a_span_resized_over_its_twin_does_not_swallow_it(open_editor):
    editor = open_editor(TASK, "a b c", (Span(0, 1, "PER"), Span(0, 3, "PER")))
    press("Ctrl+Down Shift+Right Shift+Right")
    assert marked(editor) == [("a b", "PER"), ("a b c", "PER")]


def test_nothing_to_mark_is_an_answer_but_never_wipes_out_spans(open_editor):
    editor = open_editor(TASK, TEXT, (BANK,))
    press("0")
    assert (editor.value(), editor.signals) == ((BANK,), [])
    editor.set_value(None)
    press("0")
    assert (editor.value(), editor.signals) == ((), ["changed", "finished"])


def test_every_overlapping_span_has_a_tag_that_nothing_covers(open_editor):
    spans = (Span(0, 3, "PER"), Span(0, 3, "ORG"), BANK, ENGLAND, Span(9, 29, "PER"))
    editor = open_editor(TASK, f"{TEXT} " * 4, tuple(sorted(spans)))
    paragraph = editor.canvas.document.paragraph(0)
    tags = [piece.tag for piece in paragraph.pieces]
    assert {piece.span for piece in paragraph.pieces} == set(spans)
    assert not any(a.intersects(b) for a, b in combinations(tags, 2))
    assert not any(tag.intersects(line) for tag in tags for line in paragraph.boxes(0, 999))


@pytest.mark.parametrize("gap", [" ", "\n"], ids=["one line", "many lines"])
def test_the_end_of_a_long_document_comes_into_view_and_can_be_marked(open_editor, gap):
    text = f"😀 {TEXT}{gap}" * 20_000 + "Finis"
    editor = open_editor(TASK, text)
    press("End")
    canvas = editor.canvas
    assert canvas.viewport().rect().contains(spot(canvas, len(text) - 1))
    press("Escape")
    sweep(canvas, len(text) - 4, len(text) - 1)
    press("1")
    assert marked(editor) == [("Finis", "PER")]


def test_scrolling_up_into_unseen_text_moves_it_by_just_that_much(open_editor):
    canvas = open_editor(TASK, f"{'W' * 30} {TEXT * 5}\n" * 500).canvas
    bar = canvas.verticalScrollBar()
    bar.setValue(bar.maximum() // 2)
    for _ in range(20):
        offset = canvas.document.offset_at(canvas.in_document(QPointF(20, 20)))
        before = canvas.place_of(offset).top()
        bar.setValue(bar.value() - 60)
        settle()
        assert canvas.place_of(offset).top() == before + 60
