from functools import partial

import pytest

from annotool.model.errors import InputError
from annotool.model.task import Label, Scale
from tests.projects import answers_of, rows_of, store, task_of


@pytest.fixture
def setup(project):
    task = task_of(labels=["low", "high", "unused"], declared=False)
    store(project, answers_of(task, [("a", "A", "low"), ("a", "B", "high")]))
    return project.setup


def test_a_task_is_stored_as_given(project):
    labels = [Label("R&D", "Research", "r", "#112233"), "other"]
    added = project.setup.add_task(
        " topic ", labels=labels, fields=["title", "text"], guidelines="Hi"
    )
    assert added == project.task("topic")
    assert added.labels == (labels[0], Label("other"))
    assert (added.declared, added.fields, added.guidelines_revision) == (True, ("title", "text"), 1)


def test_only_new_guidelines_make_a_revision(setup):
    steps = [
        {"guidelines": "One"},
        {"guidelines": "One"},
        {"file_order": True},
        {"guidelines": "Two"},
    ]
    assert [setup.change_task(**step).guidelines_revision for step in steps] == [1, 1, 1, 2]


def test_renaming_and_merging_keep_every_answer(project, setup):
    setup.rename_label(None, "low", "small")
    assert rows_of(project.answers()) == {("a", "A", "small"), ("a", "B", "high")}
    assert setup.merge_labels(None, "high", "small").label_names == ("small", "unused")
    assert rows_of(project.answers()) == {("a", "A", "small"), ("a", "B", "small")}
    assert [reason for *_, reason in project.safety.backups().backups] == ["before merging labels"]


def test_listing_the_labels_declares_their_order_and_describing_one_does_not(setup):
    assert not setup.change_label(None, "low", description="Little").declared
    task = setup.change_task(labels=["high", "low"], kind="rating")
    assert (task.declared, task.labels) == (True, (Label("high"), Label("low", "Little")))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda s: s.remove_label(None, "low"), "Retire it"),
        (lambda s: s.rename_label(None, "low", "high"), "already a label"),
        (lambda s: s.add_label(None, "low"), "already has a label"),
        (lambda s: s.change_label(None, "low", key="ab"), "one letter or digit"),
        (lambda s: s.change_label(None, "low", colour="red;"), "#1f77b4"),
        (lambda s: s.change_task(kind="spans"), "cannot become"),
        (lambda s: s.add_task("label"), "already a task"),
        (lambda s: s.add_task("t", "text", ["x"]), "has no labels"),
        (lambda s: s.add_task("t", "rating", scale=(5, 1)), "lower to a higher"),
        (lambda s: s.remove_task("label"), "has answers"),
        (lambda s: s.remove_annotator("A"), "has given answers"),
        (lambda s: s.rename_annotator("A", "B"), "already an annotator"),
        (lambda s: s.add_annotator("  "), "needs a name"),
    ],
)
def test_a_change_that_would_do_harm_is_refused(project, setup, change, message):
    before = project.tasks, project.annotators
    with pytest.raises(InputError, match=message):
        change(setup)
    assert (project.tasks, project.annotators) == before


def test_a_scale_cannot_shrink_past_an_answer(project):
    store(project, answers_of(task_of("rating", scale=Scale(1, 9)), [("a", "A", 7)]))
    assert project.setup.change_task(scale=(1, 7)).scale == Scale(1, 7)
    with pytest.raises(InputError, match="7 is off the scale"):
        project.setup.change_task(scale=(1, 5))


def test_what_nothing_uses_can_be_removed(project, setup):
    setup.add_task("spare", labels="x,y", guidelines="Hi")
    setup.remove_task("spare")
    setup.remove_annotator(setup.add_annotator("C"))
    assert setup.remove_label(None, "unused").label_names == ("low", "high")
    assert project.annotators == ["A", "B"]


def test_one_string_is_a_list_as_the_commands_take_it(project):
    added = project.setup.add_task("tone", labels="good,bad", fields="text")
    assert (added.label_names, added.fields) == (("good", "bad"), ("text",))
    with pytest.raises(InputError, match="A scale is"):
        project.setup.add_task("fluency", "rating", scale=(5,))


def test_a_task_keeps_a_label_to_offer(project):
    setup = project.setup
    setup.add_task("tone", labels="good,bad")
    setup.retire_label(None, "bad")
    for step in (setup.retire_label, setup.remove_label, partial(setup.merge_labels, into="bad")):
        with pytest.raises(InputError, match="only retired labels"):
            step(None, "good")


def test_nobody_takes_the_name_of_a_model(project):
    project.import_data([["x", "y"]])
    project.models.add(["x"], name="gpt")
    with pytest.raises(InputError, match="is a model"):
        project.setup.rename_annotator(project.annotators[0], "GPT")
