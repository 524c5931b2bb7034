import json

from annotool import Project
from tests.formats.saved import save
from tests.projects import rows_of

WIDE = "item,ana,ben\n1,low,NA\n2,High,high\n3,high,low\n"


def test_import_makes_the_project_and_accounts_for_every_record(command, tmp_path):
    location, path = tmp_path / "new.annotool", save(tmp_path, WIDE)
    options = ("--task", "risk", "--kind", "rating", "--labels", "low,high", "--rename", "ben=Ben")
    result = command("import", location, path, *options)
    assert "2 annotators, 3 items, wide table" in result.stdout
    assert "Added 3 items, 5 answers." in result.stdout
    assert "'High' as 'high'" in result.stderr
    with Project.open(location) as project:
        assert project.name == "new"
        assert ("3", "Ben", "low") in rows_of(project.answers("risk"))
    again = json.loads(command("import", location, path, *options, "--json").stdout)
    assert again["tasks"][0]["answers"] == {"new": 0, "changed": 0, "unchanged": 5}
    assert again["left_out"] == {"cells with no answer": 1}


def test_a_question_or_a_dry_run_makes_no_project(command, tmp_path):
    location, path = tmp_path / "new.annotool", save(tmp_path, WIDE)
    assert "line 2: 'NA' may be a label" in command("import", location, path, status=1).stderr
    dry = command("import", location, path, "--missing", "", "--dry-run")
    assert "Would add 3 items, 6 answers." in dry.stdout
    assert not location.exists()


def test_standard_input(command, tmp_path):
    result = command("import", tmp_path / "new.annotool", "-", stdin="id,text\n1,One\n")
    assert "Added 1 item." in result.stdout


def test_a_table_in_the_projects_place_is_left_alone(command, tmp_path):
    path = save(tmp_path, WIDE)
    assert "not an annotool project" in command("import", path, path, status=1).stderr
    assert path.read_text() == WIDE


def test_a_project_is_merged_and_not_imported(command, project, tmp_path):
    result = command("import", tmp_path / "new.annotool", project.location, status=1)
    assert "annotool merge" in result.stderr
