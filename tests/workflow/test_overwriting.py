"""No output takes a project's place, unless that project is first kept among the backups."""

import shutil
from pathlib import Path

import pytest

from annotool import Project
from annotool.model.errors import AnnotoolError
from annotool.workflow.demo import build_demo
from annotool.workflow.safety import list_backups, restore
from tests.projects import answers_of, rows_of, store, task_of

ROWS = {("a", "A", "x"), ("b", "A", "y"), ("a", "B", "x"), ("b", "B", "y")}
OTHER_ROWS = {("z", "Z", "x")}


@pytest.fixture
def study(project):
    store(project, answers_of(task_of(labels="xy"), sorted(ROWS)))
    project.gold.freeze("v1")
    return project


@pytest.fixture
def other(tmp_path):
    with Project.create(tmp_path / "other.annotool") as project:
        store(project, answers_of(task_of(labels="xy"), list(OTHER_ROWS)))
        yield project


def answers_in(path):
    return rows_of(Project.open(path).answers())


@pytest.mark.parametrize(
    ("call", "name"),
    [
        ("export STUDY -o TARGET --format csv", "p.annotool"),
        ("export STUDY -o out.csv --pseudonym-key TARGET", "p.csv"),
        ("pack STUDY --annotator A -o TARGET", "p.annotool"),
        ("backup STUDY -o TARGET", "p.annotool"),
        ("gold export STUDY v1 -o TARGET --format csv", "p.annotool"),
        ("gold export STUDY v1 -o out.csv --card TARGET", "p.annotool"),
        ("sample texts.csv -n 1 -o TARGET", "p.csv"),
        ("status STUDY --report TARGET", "p.html"),
        ("status STUDY --tables TARGET", "p.md"),
    ],
)
def test_force_replaces_no_project(study, other, command, tmp_path, monkeypatch, call, name):
    monkeypatch.chdir(tmp_path)
    Path("texts.csv").write_text("id,text\n1,one\n2,two\n")
    before = Path(shutil.copy(other.location, name)).read_bytes()
    words = [{"STUDY": study.location, "TARGET": name}.get(word, word) for word in call.split()]
    assert "project" in command(*words, "--force", status=1).stderr
    assert Path(name).read_bytes() == before
    assert not Path("out.csv").exists()


def test_a_damaged_project_is_not_overwritten_either(study, tmp_path):
    (damaged := tmp_path / "damaged.annotool").write_bytes(bytes(100) + b"weeks of work")
    with pytest.raises(AnnotoolError) as error:
        study.team.pack("A", damaged, force=True)
    assert error.value.code == "project_in_the_way"


def test_a_backup_replaces_an_earlier_copy_only_while_that_has_no_work_of_its_own(study, tmp_path):
    nightly = tmp_path / "nightly.annotool"
    study.safety.backup(nightly)
    study.setup.add_annotator("C")
    with pytest.raises(AnnotoolError, match="force=True"):
        study.safety.backup(nightly)
    study.safety.backup(nightly, force=True)
    Project.open(nightly).setup.add_annotator("D")
    with pytest.raises(AnnotoolError, match="never overwritten"):
        study.safety.backup(nightly, force=True)
    assert Project.open(nightly).annotators == ["A", "B", "C", "D"]


def test_copy_keeps_the_project_that_it_replaces(study, other):
    with pytest.raises(AnnotoolError) as error:
        other.safety.copy(study.location)
    assert error.value.code == "project_exists"
    kept = other.safety.copy(study.location, force=True).kept
    assert (answers_in(study.location), answers_in(kept)) == (OTHER_ROWS, ROWS)
    assert list_backups(study.location).backups[0].path == kept


def test_a_project_is_not_copied_onto_itself_through_a_link(study, tmp_path):
    (link := tmp_path / "link.annotool").hardlink_to(study.location)
    with pytest.raises(AnnotoolError) as error:
        study.safety.copy(link, force=True)
    assert error.value.code == "copy_onto_itself"


def test_the_example_is_kept_when_it_is_built_afresh(study, tmp_path, monkeypatch):
    monkeypatch.setattr("annotool.workflow.demo.building.build", lambda to, _: Project.create(to))
    path = shutil.copy(study.location, tmp_path / "demo.annotool")
    build_demo(tmp_path, force=True)
    assert Project.open(path).tasks == []
    assert answers_in(list_backups(path).backups[0].path) == ROWS


@pytest.mark.parametrize(
    "start", ["postgre://", "postgresql:/", "postgresql//", "jdbc:postgresql://", ""]
)
def test_a_mistyped_address_becomes_no_file(study, command, tmp_path, monkeypatch, start):
    monkeypatch.chdir(tmp_path)
    address = f"{start}lead:S3cret@127.0.0.1/study"
    for call in (
        ["copy", study.location],
        ["export", study.location, "--format=csv", "-o"],
        ["status"],
    ):
        assert "S3cret" not in command(*call, address, status=1).output
    assert not [path for path in tmp_path.rglob("*") if "S3cret" in path.name]


def test_another_projects_backup_is_restored_only_by_name(study, other):
    backup = study.safety.backup().target
    Path(other.location).replace(study.location)
    assert "another project" in str(list_backups(study.location))
    with pytest.raises(AnnotoolError) as error:
        restore(study.location, force=True)
    assert error.value.code == "backups_of_another_project"
    restored = restore(study.location, backup, force=True)
    assert [notice.code for notice in restored.notices] == ["another_project"]
    assert (answers_in(study.location), answers_in(restored.kept)) == (ROWS, OTHER_ROWS)
