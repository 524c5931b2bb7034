from PySide6.QtWidgets import QSpinBox, QTableView

from annotool import Project
from tests.desks import furnish, labelled_ids
from tests.gui.driving import choose, click, fill, named, press, settle, words
from tests.gui.studies import label_study
from tests.projects import rows_of, task_of


def test_an_empty_project_says_what_to_do_next(project, open_page):
    assert "Import items" in words(open_page(project, "team"))


def test_answers_without_times_show_no_pace(project, open_page):
    page = open_page(label_study(project), "team")
    assert named(page, "Annotators", QTableView).model().columns[-1] == "Unsure"
    project.desk("new").answer(project.task().label_names[0], seconds=2)
    page.workspace.reload()
    settle()
    assert "Seconds per item" in named(page, "Annotators", QTableView).model().columns


def test_assigning_packing_and_merging(project, open_page, user, tmp_path):
    page = open_page(furnish(project, task_of(labels="xy"), texts=12), "team")

    def assign_to_two(dialog):
        fill(dialog, "New annotators", "A")
        click(dialog, "Assign")
        assert "more annotators" in words(dialog)
        fill(dialog, "New annotators", "A, <b>B</b>")
        named(dialog, "Overlap", QSpinBox).setValue(50)
        click(dialog, "Assign")

    user.does(assign_to_two)
    click(page, "Assign…")
    assert "Made 18 assignments, to 2 annotators, as “Batch 1”." in words(page)

    def read_the_sample(dialog):
        assert project.items.texts[0] in words(dialog)
        assert not (tmp_path / "out").exists()
        click(dialog, "Choose a folder…")

    user.does(read_the_sample)
    user.picks(tmp_path / "out")
    click(page, "Pack…")
    paths = sorted((tmp_path / "out").iterdir())
    for package in map(Project.open, paths):
        assert len(labelled_ids(package.desk(package.package_for), "x")) == 9

    def read_the_preview(dialog):
        settle()
        assert "Merging would bring 18 new answers" in words(dialog)
        assert len(project.answers()) == 0
        click(dialog, "Merge")

    user.picks(*paths)
    user.does(read_the_preview)
    click(page, "Merge…")
    assert len(project.answers()) == 18


def test_one_of_a_crowd_is_chosen_without_unticking_the_others(project, open_page, user):
    furnish(project, task_of(labels="xy"), texts=4)
    for name in "ABC":
        project.setup.add_annotator(name)
    page = open_page(project, "team")

    def choose_the_first(dialog):
        click(dialog, "Everyone")
        people = named(dialog, "Annotators")
        people.setCurrentRow(0)
        press(people, "Space")
        assert not named(dialog, "Everyone").isChecked()
        named(dialog, "Annotators per item", QSpinBox).setValue(1)
        click(dialog, "Assign")

    user.does(choose_the_first)
    click(page, "Assign…")
    assert "Made 4 assignments, to 1 annotator, as “Batch 1”." in words(page)


def test_hidden_repeats_are_a_step_of_the_dialog(project, open_page, user):
    furnish(project, task_of(labels="xy"), texts=40).team.assign("A")
    page = open_page(project, "team")

    def ask_for_repeats(dialog):
        choose(dialog, "Step", "Hidden repeats")
        click(dialog, "Assign")

    user.does(ask_for_repeats)
    click(page, "Assign…")
    assert project.team.status().annotators[0].left == 42


def test_a_conflict_is_shown_until_it_is_settled(project, open_page, user, tmp_path):
    furnish(project, task_of(labels="xy"), texts=["长句" * 300])
    package = Project.open(project.team.pack("A", tmp_path / "A.annotool").path)
    project.desk("A").answer("x")
    package.desk("A").answer("y")
    [conflict] = project.team.merge(package.location).conflicts
    page = open_page(project, "team")
    assert "1 answer was edited in two copies." in words(page)

    def take_the_rival(dialog):
        assert "长句长句" in words(dialog)
        click(dialog, "Take the other copy's")

    user.does(take_the_rival)
    click(page, "Settle…")
    settle()
    assert rows_of(project.answers()) == {("i0", "A", conflict.rival.answer.value)}
    assert "edited in two copies" not in words(page)
