"""A lead settles disputes by keyboard."""

import numpy as np

from annotool import Span
from tests.golds import standing_of, voted
from tests.gui.driving import click, return_to, words
from tests.gui.hands import press, write
from tests.projects import task_of


def test_category_disputes(project, open_page, user):
    votes = {"agreed": "xxx", "close": "xxxy", "split": "xxy", "tie": "xy", "wide": "xyz"}
    notes = np.array([""] * 12 + ["<b>ironic</b>", "", ""], object)
    voted(project, votes, texts=[f"The {item} one" for item in votes], note=notes)
    page = open_page(project, "gold")
    assert "Item wide" in words(page) and "<b>ironic</b>" in words(page)
    assert "ana" not in words(page)

    press("Return")
    assert "Item wide" in words(page), "a tie has no proposal to accept"
    press("2")
    write("2", held=True)
    assert "Item tie" in words(page)
    user.enters("Both fit")
    press("G")
    return_to(page)
    press("R")
    write("See rule 3\r")
    press("3 Return")
    assert "Nothing needs a decision" in words(page)
    assert standing_of(project) == {
        "agreed": ("unanimous", "x"),
        "close": ("decided", "x"),
        "split": ("decided", "z"),
        "tie": ("marked",),
        "wide": ("decided", "y"),
    }
    assert project.gold.explain("split").ruling.reason == "See rule 3"
    assert project.gray.list().items[0].reason == "Both fit"

    press("Ctrl+Z Ctrl+Z")
    assert "Item split" in words(page) and "2 to decide" in words(page)
    press("Down")
    click(page, "Show names")
    assert "Item close" in words(page) and "ana, bo, cy" in words(page)


def test_span_disputes(project, open_page, user):
    ann, bob, paris = Span(2, 5, "PER"), Span(10, 13, "PER"), Span(17, 22, "LOC")
    votes = {
        "taken": [[ann], [ann, bob]],
        "edited": [[ann], [ann, Span(17, 22, "PER")]],
        "combined": [[ann, bob], [bob, paris], [ann, paris]],
    }
    voted(project, votes, task_of("spans", ["PER", "LOC"]), texts=["😀 Ann met Bob in Paris"] * 3)
    page = open_page(project, "gold")
    press("1")
    assert "Item edited" in words(page)
    press("E 2")
    assert page.can_leave()
    press("Return")
    assert "3 disputes left" in words(page)
    press("Return Return Return")
    assert standing_of(project) == {
        "taken": ("decided", (ann, bob)),
        "edited": ("decided", (ann, paris)),
        "combined": ("decided", (ann, bob, paris)),
    }


def test_differing_texts_can_all_be_kept_as_references(project, open_page):
    voted(project, {"a": ["one", "uno"], "b": ["two", "dos"], "c": ["3", "4"]}, task_of("text"))
    page = open_page(project, "gold")
    press("A")
    click(page, "Keep as a further reference")
    click(page, "Take dos")
    press("E End")
    write(" cats\r")
    assert standing_of(project) == {
        "a": ("decided", "one", "uno"),
        "b": ("decided", "dos", "two"),
        "c": ("decided", "3 cats"),
    }
