import numpy as np
import pytest

from annotool.model.answers import Answer
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.storage import revisions, tasks
from tests.projects import answers_of, rows_of, store, task_of

TASK = task_of(labels="xyz")


def give(project, *rows, **columns):
    """How many answers were new, changed and unchanged."""
    return store(project, answers_of(TASK, rows, **columns))[:3]


def history(project, item):
    return [(entry.answer.value, entry.current) for entry in project.history(item)]


def test_answers_and_skips_come_back(project):
    rows = [(f"i{n}", name, "xyz"[n % 3]) for n in range(130) for name in "AB"] + [("s", "A", None)]
    assert give(project, *rows) == (261, 0, 0)
    assert rows_of(project.answers()) == set(rows)


def test_details_come_back(project):
    details = {
        "round": np.array([1, 2]),
        "unsure": np.array([True, False]),
        "note": np.array(["", "100% odd?"], dtype=object),
        "seconds": np.array([1.5, np.nan]),
        "answered_at": np.array([np.nan, 1.7e9]),
    }
    give(project, ("a", "A", "x"), ("a", "A", "y"), **details)
    answers = project.answers(details=True)
    for name, column in details.items():
        np.testing.assert_array_equal(getattr(answers, name), column)
    assert rows_of(answers.votes()) == {("a", "A", "x")}


def test_a_changed_answer_keeps_the_earlier_one_as_history(project):
    give(project, ("a", "A", "x"), ("b", "A", "x"))
    assert give(project, ("a", "A", "y"), ("b", "A", "x"), ("c", "A", "x")) == (1, 1, 1)
    assert history(project, "a") == [("x", False), ("y", True)]


def test_the_file_imported_last_counts_even_if_it_came_before(project):
    give(project, ("a", "A", "x"))
    give(project, ("a", "A", "y"))
    assert give(project, ("a", "A", "x")) == (0, 1, 0)
    assert history(project, "a") == [("x", False), ("y", False), ("x", True)]


def test_a_longer_file_does_not_undo_a_correction_at_the_desk(project):
    give(project, ("a", "A", "x"))
    with project.database.write() as tx:
        revisions.append(tx, tasks.read(tx), Answer("label", 0, "A", "z"))
    assert give(project, ("a", "A", "x"), ("b", "A", "x")) == (1, 0, 1)
    assert history(project, "a") == [("x", False), ("z", True)]


def test_rows_that_the_file_itself_overrules_become_history_once(project):
    rows = [("a", "A", "x"), ("b", "A", "x"), ("a", "A", "y")]
    give(project, *rows, replaced=np.array([True, False, False]))
    give(project, *rows, ("c", "A", "x"), replaced=np.array([True, False, False, False]))
    assert history(project, "a") == [("x", False), ("y", True)]


def test_answers_follow_renamed_and_merged_labels(project):
    give(project, ("a", "A", "x"), ("a", "B", "y"))
    with project.database.write() as tx:
        tasks.merge_label(tx, tasks.read(tx), "x", "y")
        tasks.rename_label(tx, tasks.read(tx), "y", "w")
        assert tasks.read(tx).former_names == {"x": "w", "y": "w"}
    assert project.answers().values == ["w"]
    assert store(project, answers_of(project.task(), [("a", "A", "w")])).unchanged == 1


def test_an_answered_text_cannot_change(project):
    give(project, ("a", "A", "x"))
    give(project, ("a", "A", "x"), items=Items(["a"], ["one"], {"n": [1]}))
    with pytest.raises(InputError, match="another text"):
        give(project, ("a", "B", "x"), items=Items(["a"], ["two"]))
    assert (project.item("a").text, project.item("a").fields) == ("one", {"n": 1})
    assert project.annotators == ["A"]
