"""Adjudicating span by span in the window."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from annotool import Span
from annotool.gui.workspace import Change
from tests.golds import standing_of, voted
from tests.gui.driving import choose, click, named, settle, words
from tests.gui.hands import press, spot
from tests.projects import task_of

TEXT = "Ann met Bob in New York and Bob left New York"
ANN, BOB, BOB_2 = Span(0, 3, "PER"), Span(8, 11, "PER"), Span(28, 31, "PER")
CITY, YORK = Span(15, 23, "LOC"), Span(19, 23, "LOC")


def study(project, *answers, text=TEXT):
    return voted(project, {"a": list(answers)}, task_of("spans", ["PER", "LOC"]), texts=[text])


def drawn(page):
    return sorted(
        span for _, p in named(page, "Text").document.between(0, 999) for span, *_ in p.pieces
    )


def test_one_key_settles_each_dispute_and_identical_ones_follow(project, open_page):
    page = open_page(study(project, [ANN, BOB, CITY, BOB_2], [ANN, YORK]), "gold")
    assert "3 disputes left" in words(page)
    press("0")
    assert drawn(page) == [ANN, (15, 23, "1: LOC"), (19, 23, "2: LOC"), (28, 31, "")]
    assert named(page, "Same for 1 identical dispute (A)").isVisible()
    press("A")
    assert "1 dispute left" in words(page)
    press("2")
    assert standing_of(project) == {"a": ("decided", (ANN, YORK))}
    assert "Nothing needs a decision" in words(page)
    press("Ctrl+Z G")
    assert standing_of(project) == {"a": ("decided", (ANN,))}
    choose(page, "Show", "Gray zone")
    assert "Marked gray by hand" in words(page)


def test_arrows_pass_over_disputes_and_undo_comes_back_to_its_own(project, open_page):
    page = open_page(study(project, [ANN, BOB, CITY], []), "gold")
    press("Right 1 Ctrl+Z")
    assert "Bob (PER)" in words(page) and "3 disputes left" in words(page)
    press("Return")
    assert "3 disputes left" in words(page)
    press("1 Shift+Left 0 Left 1 1")
    assert standing_of(project) == {"a": ("decided", (ANN, CITY))}


def test_a_boundary_is_edited_and_the_other_disputes_stay_open(project, open_page):
    page = open_page(study(project, [ANN, BOB, CITY], [ANN]), "gold")
    press("E Shift+Right Return")
    assert "1 dispute left" in words(page) and "New York (LOC)" in words(page)
    press("1")
    assert standing_of(project) == {"a": ("decided", (ANN, Span(8, 14, "PER"), CITY))}


def test_an_agreed_span_can_be_overruled(project, open_page):
    page = open_page(study(project, [ANN, BOB], [ANN]), "gold")
    text = named(page, "Text")
    QTest.mouseClick(text.viewport(), Qt.MouseButton.LeftButton, pos=spot(text, 1))
    press("0 1")
    assert standing_of(project) == {"a": ("decided", (BOB,))}


def test_a_later_answer_brings_back_one_dispute(project, open_page):
    page = open_page(study(project, [ANN, BOB], []), "gold")
    press("1 1")
    page.operations.write(lambda opened: study(opened, [ANN], []), Change.ANSWERS)
    settle()
    assert "1 dispute left" in words(page) and "An answer has changed since" in words(page)
    press("0")
    assert standing_of(project) == {"a": ("decided", (ANN,))}


def test_an_item_with_too_few_answers_is_accepted_with_its_gray_regions(project, open_page):
    study(project, [ANN, BOB], [ANN]).gold.build(min_votes=3)
    page = open_page(project, "gold")
    press("G")
    assert "too few answers" in words(page)
    click(page, "Accept item (D)")
    parts = project.gold.summary().parts
    assert (parts.gold, parts.gray) == (1, 1)


def test_a_very_long_text_is_loaded_in_the_background(project, open_page):
    spans = tuple(Span(18 * n, 18 * n + 3, "PER") for n in range(2000))
    page = open_page(study(project, spans, spans[::2], text="Ann met Bob today\n" * 2000), "gold")
    press("1 A")
    assert standing_of(project) == {"a": ("decided", spans)}
    click(page, "Undo")
    assert "999 disputes left" in words(page)
