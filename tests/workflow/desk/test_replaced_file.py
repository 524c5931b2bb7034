"""A sync client puts another file in the place of a project that is open on a desk."""

import shutil
from pathlib import Path

import pytest

from annotool import Project
from annotool.files import rescue_folder
from annotool.model.errors import ProjectError
from tests.desks import furnish
from tests.projects import rows_of, task_of


@pytest.fixture
def path(project):
    return Path(furnish(project, task_of(labels="xy", file_order=True), texts=4).location)


def stored(path):
    with Project.open(path) as project:
        assert project.safety.check().sound
        return {item: value for item, _, value in rows_of(project.answers())}


def refused(step, *arguments):
    with pytest.raises(ProjectError) as error:
        step(*arguments)
    assert error.value.code == "project_replaced"
    return str(error.value)


@pytest.mark.parametrize("put_back", [Path.replace, shutil.copyfile])
def test_the_answers_are_written_back_into_an_older_copy(project, path, tmp_path, put_back):
    older = Path(shutil.copy(path, tmp_path / "cloud"))
    desk = project.desk("Ana")
    desk.answer("x")
    desk.answer("x", note="sure")
    desk.back()
    desk.answer("y")
    put_back(older, path)
    assert "(2 answers) was written back" in refused(desk.answer, "x")
    refused(desk.answer, "x")
    assert stored(path) == {"i0": "x", "i1": "y"}
    reopened = Project.open(path)
    assert [entry.answer.note for entry in reopened.history("i1")] == ["sure", ""]
    assert reopened.team.conflicts() == []
    assert list(rescue_folder().iterdir()) == []


def test_no_answer_lands_on_another_item_of_a_diverged_copy(project, path, tmp_path):
    other = shutil.copy(path, tmp_path / "other.annotool")
    for target, rows in ((path, "a,I love it\nb,Me too"), (other, "c,I hate it\nd,So do I")):
        (table := tmp_path / "more.csv").write_text(f"id,text\n{rows}\n")
        Project.open(target).import_data(table, as_="items")
    desk = project.desk("Ana")
    desk.go_to(4)
    desk.answer("x")
    Path(other).replace(path)
    refused(desk.answer, "x")
    assert stored(path) == {"a": "x"}
    assert Project.open(path).item("a").text == "I love it"


def test_a_package_gets_the_answers_of_every_desk_since_it_was_opened(project, path, tmp_path):
    package = Project.open(project.team.pack("Ana", tmp_path / "Ana.annotool").path)
    older = shutil.copy(package.location, tmp_path / "cloud")
    package.desk("Ana").answer("x")
    package.desk("Ana").answer("y")
    package.safety.confirm_saved()
    shutil.copyfile(older, package.location)
    refused(package.safety.confirm_saved)
    assert stored(package.location) == {"i0": "x", "i1": "y"}


def test_another_project_is_left_alone_and_the_answers_get_a_file(project, path, tmp_path):
    before = shutil.copy(path, tmp_path / "before.annotool")
    desk = project.desk("Ana")
    desk.answer("y")
    path.unlink()
    foreign = furnish(Project.create(path), task_of(labels="xy"), texts=4)
    message = refused(desk.answer, "x")
    [rescued] = rescue_folder().iterdir()
    assert str(rescued) in message
    assert len(foreign.answers()) == 0
    Project.open(before).team.merge(rescued)
    assert stored(before) == {"i0": "y"}
