import pytest

from annotool.kinds.shown import shown_fields
from annotool.model.items import Item
from tests.projects import task_of

PROSE = "A man is playing a guitar."


def test_named_fields_show_in_the_order_of_the_tasks_and_once():
    item = Item(0, "a", "Text", {"source": "Quelle", "year": 1999, "gold": "x"})
    tasks = [task_of(fields=("source", "text")), task_of(fields=("year", "source", "absent"))]
    assert list(shown_fields(tasks, item).items()) == [
        ("source", "Quelle"),
        ("text", "Text"),
        ("year", "1999"),
    ]


def test_without_named_fields_the_text_shows_alone_or_after_its_query():
    item = Item(0, "a", "Text", {"query": "Why?", "source": PROSE})
    assert shown_fields([task_of()], item) == {"text": "Text"}
    assert list(shown_fields([task_of("relevance")], item)) == ["query", "text"]


def test_the_other_half_of_a_pair_shows_unless_it_could_be_an_answer():
    item = Item(0, "a", "Text", {"hypothesis": PROSE})
    assert shown_fields([task_of()], item) == {"text": "Text", "hypothesis": PROSE}
    assert shown_fields([task_of("text")], item) == {"text": "Text"}
    assert shown_fields([task_of(fields=("text",))], item) == {"text": "Text"}


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("gold_label", PROSE),
        ("Explanation", PROSE),
        ("sentiment", "pos"),
        ("alice", "does not follow at all"),
        ("similarity", 4.5),
    ],
)
def test_an_item_without_text_shows_its_content_but_no_verdict(name, cell):
    tasks = [task_of(labels=["does not follow at all"])]
    content = {"word1": "cup", "věta": PROSE}
    assert shown_fields(tasks, Item(0, "a", None, {**content, name: cell})) == content
    assert shown_fields(tasks, Item(0, "a", None, {name: cell})) == {"id": "a"}


def test_a_writing_task_shows_no_prose_that_could_be_an_answer():
    item = Item(0, "a", None, {"source": PROSE, "french": "Un homme joue de la guitare."})
    assert shown_fields([task_of("text")], item) == {"source": PROSE}
