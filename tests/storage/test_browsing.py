"""Here, so that these queries also run on PostgreSQL."""

import numpy as np
import pytest

from annotool.model.items import Items
from annotool.workflow.browsing import ItemFilter, ItemFinder, Show, field_names, summaries
from tests.projects import answers_of, store, task_of

ITEMS = Items(
    ["a", "b", "c", "d", "X-007"],
    ["Été à Žižkov", "ДОБРЫЙ день", "e\u0301te\u0301 100%", None, "plain"],
    {"source": ['say "hi"', None, None, "forum", None], "year": [None, None, None, None, 1999]},
)
ROWS = [
    ("a", "ann", "x"),
    ("a", "bob", "x"),
    ("b", "ann", "x"),
    ("b", "bob", "y"),
    ("b", "cy", "y"),
    ("c", "ann", "y"),
    ("d", "bob", None),
]


@pytest.fixture
def find(project):
    details = {
        "unsure": np.array([0, 0, 1, 0, 0, 0, 0], bool),
        "note": np.array(["", "", "", "", "", "", "no text"], object),
    }
    store(project, answers_of(task_of(labels=["x", "y"]), ROWS, ITEMS, **details))
    finder = ItemFinder(project, "label")
    return lambda **wanted: [ITEMS.ids[index] for index in finder.find(ItemFilter(**wanted))]


def test_search_ignores_case_and_the_spelling_of_accents(find):
    assert find(words="ÉTÉ") == ["a", "c"]
    assert find(words="žižkov été") == ["a"]
    assert find(words="добрый") == ["b"]
    assert find(words="%") == ["c"]


def test_search_covers_ids_and_the_values_of_fields_but_not_their_names(find):
    assert find(words="x-0") == find(words="1999") == ["X-007"]
    assert find(words='"hi"') == ["a"]
    assert find(words="source") == []


def test_filters(find):
    assert {show: find(show=show) for show in Show} == {
        Show.ALL: ["a", "b", "c", "d", "X-007"],
        Show.ANSWERED: ["a", "b", "c"],
        Show.UNANSWERED: ["d", "X-007"],
        Show.DISPUTED: ["b"],
        Show.AGREED: ["a"],
        Show.UNSURE: ["b"],
        Show.NOTED: ["d"],
        Show.SKIPPED: ["d"],
        Show.RETIRED: [],
    }


def test_an_annotator_and_a_label_must_meet_in_one_answer(find):
    assert find(annotator="ann", label="y") == ["c"]
    assert find(annotator="cy", show=Show.UNANSWERED) == ["a", "c", "d", "X-007"]
    assert find(annotator="bob", show=Show.UNSURE) == []
    assert find(label="y", words="été") == ["c"]
    assert find(annotator="nobody") == []


def test_summaries_count_current_votes_after_a_merge(project, find):
    assert [s.votes for s in summaries(project, "label", [1, 3])] == [[("y", 2), ("x", 1)], []]
    project.setup.merge_labels("label", "x", "y")
    assert summaries(project, "label", [1])[0].votes == [("y", 3)]


def test_field_names(project, find):
    assert field_names(project) == ["source", "year"]
