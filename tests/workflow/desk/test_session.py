import sqlite3

import pytest

from annotool import Project, Span
from annotool.model.answers import State
from annotool.model.errors import InputError, ProjectError
from annotool.storage import sqlite
from annotool.workflow.desk import Desk, Sheet
from tests.desks import assign, furnish, labelled_ids
from tests.projects import answers_of, rows_of, store, task_of

TOPIC = task_of("category", ["x", "y"], "topic")
MARKS = task_of("spans", ["A"], "marks")


def test_answers_are_saved_one_by_one_and_a_new_session_resumes(project):
    desk = furnish(project, TOPIC, texts=5).desk("ann")
    first = desk.item.id
    desk.answer("x", unsure=True, note=" hm ")
    second = desk.item.id
    desk.skip()
    again = Project.open(project.location).desk("ann")
    assert again.item == desk.item
    assert rows_of(project.answers()) == {(first, "ann", "x"), (second, "ann", None)}
    assert (again.standing.done, again.standing.skipped, again.standing.left) == (2, 1, 3)
    again.back()
    assert (again.item.id, again.skipped) == (second, True)
    again.back()
    assert again.saved == Sheet({"topic": "x"}, unsure=True, note="hm")


def test_each_annotator_has_an_order_of_their_own(project):
    furnish(project, TOPIC, texts=30)
    ann, bob = labelled_ids(project.desk("ann"), "x"), labelled_ids(project.desk("bob"), "x")
    assert sorted(ann) == sorted(bob) == sorted(project.items.ids)
    assert len({tuple(ann), tuple(bob), tuple(project.items.ids)}) == 3


def test_a_task_may_ask_for_file_order(project):
    furnish(project, task_of("category", ["x"], file_order=True), texts=12)
    assert labelled_ids(project.desk("ann"), "x") == list(project.items.ids)


def test_only_assigned_items_come_and_a_repeat_comes_blank(project):
    furnish(project, TOPIC, texts=20)
    assign(project, "ann", first=range(10), second=[3])
    desk, seen = project.desk("ann"), []
    while desk.item:
        assert desk.draft == Sheet()
        assert desk.item.id not in [answer.item.id for answer in desk.answers()]
        seen.append(desk.item.index)
        desk.answer("x")
    assert sorted(seen) == sorted([*range(10), 3])
    assert [revision.answer.round for revision in project.history("i3")] == [1, 2]
    assert project.desk("bob").standing.total == 0


def test_undo_and_redo_add_revisions(project):
    desk = furnish(project, TOPIC, texts=3).desk("ann")
    first = desk.item
    desk.answer("x")
    desk.back()
    desk.answer("y")
    assert desk.undo() == Sheet({"topic": "y"})
    assert (desk.item, desk.saved.values) == (first, {"topic": "x"})
    desk.undo()
    assert (len(project.answers()), desk.standing.done, desk.can_undo) == (0, 0, False)
    desk.redo()
    assert desk.item != first
    values = [revision.answer.value for revision in project.history(first.id)]
    assert values == ["x", "y", "x", None, "x"]
    desk.answer("y")
    assert not desk.can_redo


def test_the_same_answer_again_adds_no_revision_and_a_correction_adds_its_time(project):
    desk = furnish(project, TOPIC, texts=3).desk("ann")
    first = desk.item.id
    for value in "xxy":
        desk.go_to(0)
        desk.answer(value, seconds=2)
    assert [revision.answer.seconds for revision in project.history(first)] == [2, 4]


def test_several_tasks_are_saved_together_or_not_at_all(project):
    desk = furnish(project, TOPIC, MARKS, texts=2).desk("ann")
    first = desk.item
    with pytest.raises(InputError, match="runs past the end"):
        desk.answer({"topic": "x", "marks": [(0, 99, "A")]})
    assert project.history(first.id, "topic") == []
    desk.answer({"marks": [(0, 4, "A")]})
    assert desk.item == first
    desk.skip()
    assert project.history(first.id, "marks")[-1].answer.value == (Span(0, 4, "A"),)
    assert project.history(first.id, "topic")[-1].answer.state is State.SKIPPED
    assert Desk(project.database, "ann", ["marks"]).standing.skipped == 0


def test_items_passed_by_come_round_again(project):
    desk = furnish(project, TOPIC, texts=3).desk("ann")
    first = desk.item.id
    desk.forward()
    assert labelled_ids(desk, "x")[-1] == first
    with pytest.raises(InputError, match="no item"):
        desk.answer("x")


def test_a_failed_save_leaves_the_desk_as_it_was(project, monkeypatch):
    monkeypatch.setattr(sqlite, "BUSY_SECONDS", 0.01)
    desk = furnish(project, TOPIC, texts=3).desk("ann")
    first = desk.item
    reader = sqlite3.connect(project.location, isolation_level=None)
    reader.executescript("BEGIN; SELECT * FROM item")
    with pytest.raises(ProjectError, match="locked"):
        desk.answer("x")
    reader.close()
    assert (desk.item, desk.standing.done, desk.can_undo) == (first, 0, False)
    desk.answer("x")
    assert rows_of(project.answers()) == {(first.id, "ann", "x")}


def test_an_answer_records_the_guidelines_in_force(project):
    desk = furnish(project, task_of("category", ["x"], guidelines="Be kind."), texts=1).desk("ann")
    desk.answer("x")
    assert project.history("i0")[0].guidelines_revision == 1


def test_a_draft_is_no_answer_but_outlives_the_session(project):
    desk = furnish(project, TOPIC, MARKS, texts=3).desk("ann")
    desk.draft = half_made = Sheet({"marks": (Span(0, 4, "A"),)}, note="later")
    desk.keep_drafts()
    assert len(project.answers("marks")) == 0
    assert project.desk("bob").draft == Sheet()
    again = project.desk("ann")
    assert again.draft == half_made
    again.answer({"topic": "x", "marks": []})
    again.back()
    assert again.draft == Sheet({"topic": "x", "marks": ()})


def test_a_draft_stays_with_an_annotator_who_is_renamed(project):
    desk = furnish(project, TOPIC, texts=1).desk("ann")
    desk.draft = Sheet(note="later")
    desk.keep_drafts()
    project.setup.rename_annotator("ann", "anna")
    assert project.desk("anna").draft == Sheet(note="later")
    assert project.desk(project.setup.add_annotator("ann")).draft == Sheet()


def test_a_name_typed_another_way_is_the_same_person(project):
    furnish(project, TOPIC, texts=1).desk("Anna Berg")
    assert project.desk(" anna  berg").annotator == "Anna Berg"
    with pytest.raises(InputError, match="needs a name"):
        project.desk(" ")
    assert project.annotators == ["Anna Berg"]


def test_accents_match_however_the_keyboard_composes_them(project):
    desk = furnish(project, TOPIC, texts=["Cafe\u0301"]).desk("Zo\u00eb")
    desk.answer("x")
    assert project.desk("ZOE\u0308").annotator == "Zo\u00eb"
    assert len(desk.answers("caf\u00e9")) == 1


def test_the_pace_ignores_a_break(project):
    desk = furnish(project, TOPIC, texts=10).desk("ann")
    for seconds in (2, 900, 4):
        assert desk.standing.seconds_left is None
        desk.answer("x", seconds=seconds)
    assert (desk.standing.seconds_an_item, desk.standing.seconds_left) == (4, 28)


def test_own_answers_are_searched_and_filtered(project):
    texts = ["Red fox", "Grey wolf", "Red deer", "Brown bear"]
    task = task_of("category", ["x", "y"], file_order=True)
    furnish(project, task, texts=texts, gold=["secret"] * 4)
    store(project, answers_of(task, [("i3", "bob", "x")]))
    desk = project.desk("ann")
    desk.answer("x")
    desk.answer("y", unsure=True, note="Or a dog?")
    desk.skip()

    def found(*search, **filters):
        return [answer.item.id for answer in desk.answers(*search, **filters)]

    assert found() == ["i2", "i1", "i0"]
    assert found("RED") == ["i2", "i0"]
    assert found("red", only="skipped") == ["i2"]
    assert found("dog") == found(only="noted") == found(only="unsure") == found(label="y") == ["i1"]
    assert found("secret") == found("bear") == []
    desk.go_to(desk.answers("wolf")[0].position)
    assert desk.item.text == "Grey wolf"
