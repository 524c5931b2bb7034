import pytest
from PySide6.QtWidgets import QLineEdit

from annotool import Span
from annotool.model.errors import ProjectError
from annotool.model.task import Scale
from annotool.workflow.setup import Setup
from tests.desks import furnish
from tests.gui.driving import (
    cells,
    choose,
    click,
    click_cell,
    fill,
    named,
    open_tab,
    press,
    settle,
    shown,
    trigger,
    words,
)
from tests.gui.studies import LABELS, label_study
from tests.projects import rows_of, task_of


@pytest.fixture
def page(project, open_page):
    return open_page(label_study(project), "setup")


def type_over(page, row, column, text):
    table = named(page, "Labels")
    click_cell(table, row, column)
    press(table, "Return")
    [editor] = shown(table, QLineEdit)
    editor.setAccessibleName("Cell")
    press(fill(table, "Cell", text), "Return")


def test_a_first_task_is_set_up_from_the_empty_page(project, open_page, user):
    def describe(dialog):
        named(dialog, "Labels").setPlainText("good\n\n bad \n")
        click(dialog, "Add task")
        assert "The task needs a name." in words(dialog)
        fill(dialog, "Name", "tone")
        dialog.action_button.click()

    page = open_page(project, "setup")
    user.does(describe)
    click(page, "Set up a task…")
    assert project.task("tone").label_names == ("good", "bad")
    assert cells(named(page, "Labels")) == [["good", "1", ""], ["bad", "2", ""]]


def test_a_rating_gets_a_scale_or_words(project, page, user):
    def describe(dialog):
        fill(dialog, "Name", "fit")
        choose(dialog, "Kind", "Rating")
        dialog.action_button.click()

    user.does(describe)
    click(page, "New task…")
    assert project.task("fit").scale == Scale(1, 5)
    fill(page, "Step", "0,5")
    click(page, "Set scale")
    assert project.task("fit").scale == Scale(1, 5, 0.5)
    press(fill(page, "New label", "low"), "Return")
    assert (project.task("fit").scale, project.task("fit").label_names) == (None, ("low",))


def test_the_proposed_relevance_scale_has_a_grade_for_not_relevant(project, page, user):
    def describe(dialog):
        fill(dialog, "Name", "fit")
        choose(dialog, "Kind", "Relevance")
        dialog.action_button.click()

    user.does(describe)
    click(page, "New task…")
    assert project.task("fit").scale == Scale(0, 3)


def test_labels_are_added_described_keyed_coloured_and_ordered(project, page):
    press(fill(page, "New label", "新"), "Return")
    type_over(page, 3, 1, "n")
    type_over(page, 3, 2, "Anything <new>")
    trigger(named(page, "Colour"), "Green")
    click(page, "Move up")
    click(page, "Move up")
    label = project.task().labels[1]
    assert (label.name, label.key, label.colour) == ("新", "n", "#009e73")
    assert label.description == "Anything <new>"


def test_answers_follow_a_rename_and_a_merge(project, page, user):
    type_over(page, 0, 0, "x")
    assert ("a", "ann", "x") in rows_of(project.answers())
    user.confirms()
    click(page, "Merge…")
    assert {value for _, _, value in rows_of(project.answers())} == {"R&D"}
    assert len(project.answers()) == 4
    assert [row[0] for row in cells(named(page, "Labels"))] == LABELS[1:]


def test_a_refused_change_is_explained_and_undone_on_screen(project, page):
    type_over(page, 0, 0, "R&D")
    assert "There is already a label called 'R&D'." in words(page)
    click(page, "Remove")
    assert "Retire it, or merge it into another." in words(page)
    assert [row[0] for row in cells(named(page, "Labels"))] == LABELS
    click_cell(named(page, "Labels"), 2, 0)
    click(page, "Remove")
    assert list(project.task().label_names) == LABELS[:2]


def test_guidelines_are_saved_on_request_and_on_leaving(project, page):
    open_tab(page, "Guidelines")
    fill(page, "Guidelines", "# One")
    click(page, "Save guidelines")
    fill(page, "Guidelines", "# Two")
    page.workspace.go_to("items")
    assert (project.task().guidelines, project.task().guidelines_revision) == ("# Two", 2)


def test_guidelines_that_cannot_be_saved_stay_on_screen(project, page, user, monkeypatch):
    def full(*arguments, **changes):
        raise ProjectError("disk_full", "The disk is full.")

    open_tab(page, "Guidelines")
    fill(page, "Guidelines", "Hours of thought")
    with monkeypatch.context() as patch:
        patch.setattr(Setup, "change_task", full)
        user.cancels()
        page.workspace.go_to("items")
    assert "The disk is full." in user.read[-1]
    click(page, "Save guidelines")
    assert project.task().guidelines == "Hours of thought"


def test_the_task_is_renamed_and_given_fields(project, page):
    open_tab(page, "Task")
    press(fill(page, "Name", "topic"), "Return")
    choose(page, "Order of items", "As in the file")
    fields = named(page, "Fields shown")
    fields.setCurrentRow(1)
    press(fields, "Space")
    task = project.task("topic")
    assert (task.fields, task.file_order) == (("text", "from"), True)


def test_only_a_task_without_answers_can_go(project, page, user):
    open_tab(page, "Task")
    user.confirms()
    click(page, "Remove task…")
    assert "has answers or gold" in user.read[-1]
    assert len(project.tasks) == 1


def test_annotators_are_added_renamed_and_removed(project, page, user):
    open_tab(page, "Annotators")
    press(fill(page, "New annotator", "Zoë"), "Return")
    user.enters("Ann")
    click(page, "Rename…")
    settle()
    assert project.annotators == ["Ann", "bob", "Zoë"]
    click_cell(named(page, "Annotators"), 2, 0)
    user.confirms()
    click(page, "Remove…")
    assert project.annotators == ["Ann", "bob"]


def test_labels_typed_on_one_line_are_parted_at_commas(project, open_page, user):
    def describe(dialog):
        fill(dialog, "Name", "tone")
        fill(dialog, "Labels", "calm, angry,")
        dialog.action_button.click()

    user.does(describe)
    click(open_page(project, "setup"), "Set up a task…")
    assert project.task().label_names == ("calm", "angry")


def test_attributes_and_relation_types_are_declared_and_renamed(project, open_page, user):
    def save(dialog, name):
        fill(dialog, "Name", name)
        dialog.action_button.click()

    def add_degree(dialog):
        choose(dialog, "Value", "One of a list")
        save(dialog, "degree")
        assert "needs choices" in words(dialog)
        named(dialog, "Choices").setPlainText("low\nhigh")
        dialog.action_button.click()

    def rename_both(dialog):
        user.enters("mild")
        click(dialog, "Rename the choice at the cursor…")
        save(dialog, "level")

    page = open_page(furnish(project, task_of("spans", ["A"], "marks"), texts=1), "setup")
    open_tab(page, "Attributes and relations")
    user.does(add_degree)
    click(page, "Add attribute…")
    user.does(lambda dialog: save(dialog, "of"))
    click(page, "Add relation type…")
    project.desk("ann").answer([Span(0, 4, "A", attributes={"degree": "low"})])
    card = named(page, "Attributes").parent()
    user.does(rename_both)
    click(card, "Change…")
    assert cells(named(page, "Attributes")) == [["level", "mild, high", ""]]
    assert cells(named(page, "Relation types")) == [["of", "One way", ""]]
    assert [row.value[0].attributes for row in project.answers()] == [(("level", "mild"),)]
    click(card, "Remove")
    assert "Answers use what this change would take away" in words(page)


def test_a_new_task_warns_of_a_field_that_its_kind_needs(page, user):
    def try_kinds(dialog):
        height = dialog.height()
        choose(dialog, "Kind", "Relevance")
        assert "the field 'query'" in words(dialog)
        choose(dialog, "Kind", "Written text")
        assert "the field" not in words(dialog) and dialog.height() < height
        dialog.reject()

    user.does(try_kinds)
    click(page, "New task…")
