"""Label in the window with real keys and clicks, reopen the project, and find the same values."""

import pytest
from PySide6.QtWidgets import QAbstractButton

from annotool import Project, Span
from annotool.gui.editors.choices import Chip
from annotool.gui.editors.text_view import TextView
from annotool.model.task import Scale
from tests.desks import furnish
from tests.gui.driving import click, named, shown, words
from tests.gui.hands import press, sweep, write
from tests.projects import rows_of, task_of

ODD = ["<s>x</s>", "R&D", "$5 or $6"]
TEXTS = ["😀 Ann met <s>Bob</s>", "R&D costs\r\n$5 or $6"]


def category(page):
    press("1")
    click(page, "R&D")
    return "<s>x</s>", "R&D"


def multilabel(page):
    press("2")
    click(page, "$5 or $6")
    press("Return 0")
    return ("$5 or $6", "R&D"), ()


def rating(page):
    press("4")
    click(page, "2")
    return 4.0, 2.0


def spans(page):
    press("Right Right 1")
    sweep(page.desk_view.form.active.canvas, 3, 8)
    click(page, "R&D")
    click(page, "Save")
    click(page, "Nothing to mark")
    return (Span(2, 5, "<s>x</s>"), Span(2, 9, "R&D")), ()


def text(page):
    write(" & Zoë\r")
    click(page, "Save")
    return f"{TEXTS[0]} & Zoë", TEXTS[1]


def relevance(page):
    assert named(page, "query", TextView).document.text == "Who met Bob?"
    press("0")
    click(page, "2")
    return "0", "2"


@pytest.mark.parametrize(
    ("label", "settings"),
    [
        (category, {"labels": ODD}),
        (multilabel, {"labels": ODD}),
        (rating, {"scale": Scale(1, 5)}),
        (spans, {"labels": ODD}),
        (text, {"start_from": "text"}),
        (relevance, {"labels": ["0", "1", "2"]}),
    ],
    ids=lambda part: getattr(part, "__name__", ""),
)
def test_what_is_labelled_is_there_after_reopening(project, open_window, label, settings):
    task = task_of(label.__name__, file_order=True, **settings)
    furnish(project, task, texts=TEXTS, query=["Who met Bob?"] * 2)
    window = open_window(project, "annotate")
    write("Zoë\r")
    first, second = label(window.view.page)
    assert "All done: 2 items" in words(window)
    assert window.close()

    reopened = Project.open(project.location)
    assert rows_of(reopened.answers()) == {("i0", "Zoë", first), ("i1", "Zoë", second)}
    page = open_window(reopened, "annotate").view.page
    for item_text, value in ((TEXTS[1], second), (TEXTS[0], first)):
        press("Alt+Left")
        assert page.desk_view.form.values() == {"label": value}
        assert shown(page, TextView)[-1].document.text == item_text
    if settings.get("labels") == ODD:
        assert [chip.name for chip in shown(page, Chip)][:3] == ODD
    assert all(button.accessibleName() for button in shown(page.desk_view, QAbstractButton))
