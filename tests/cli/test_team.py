import json

import pytest

from annotool import Project
from tests.desks import furnish
from tests.projects import rows_of, task_of


@pytest.fixture
def study(project):
    return furnish(project, task_of(labels="xy"), texts=20).location


def test_each_way_to_assign(study, command):
    def added(*options):
        return json.loads(command("assign", study, "--json", "--annotators", *options).stdout)[
            "added"
        ]

    assert added("A,B", "--overlap", 0.5) == 30
    assert added("C", "--from", "B") == 15
    assert added("A", "--repeats", 0.2) == 3
    assert added("A,B,C", "--disputed") == 0
    command("assign", study, "--annotators", "A", "--disputed", "--per-item", 1, status=2)
    assert (
        "no item can have 3"
        in command("assign", study, "--annotators", "A,B", "--per-item", 3, status=1).stderr
    )


def test_a_conflict_shows_in_the_status_until_it_is_settled(project, study, command, tmp_path):
    package = tmp_path / "A.annotool"
    command("pack", study, "--annotator", "A", "-o", package)
    assert "--force" in command("pack", study, "--annotator", "A", "-o", package, status=1).stderr
    project.desk("A").answer("x")
    Project.open(package).desk("A").answer("y")
    assert "Conflicts" in command("merge", study, package).stdout
    [conflict] = json.loads(command("status", study, "--json").stdout)["conflicts"]
    command("settle", study, "nothing", "--keep", "other", status=1)
    command("settle", study, conflict["item"], "--keep", "other")
    assert rows_of(project.answers()) == {(conflict["item"], "A", conflict["rival"])}
    assert "Conflicts" not in command("status", study).stdout


def test_questions_redos_and_examples(project, study, command):
    command("assign", study, "--annotators", "A", "--item", "i1", "--batch", "Pilot")
    project.desk("A").answer("x", note="Why?", question=True)
    [question] = json.loads(command("inbox", study, "--json").stdout)["questions"]
    assert (question["item"], question["text"]) == ("i1", "Why?")
    command("reply", study, "i1", "--message", "Because.")
    assert "Because." in command("inbox", study, "--replied").stdout
    command("redo", study, "--label", "x", "--message", "Again")
    for id in ("i2", "i3", "i4"):
        project.gold.decide(id, "y")
    command("example", study, "i2", "--reason", "Irony")
    assert "Irony" in project.task().guidelines
    command("assign", study, "--annotators", "A", "--item", "i3", "--practice")
    command("assign", study, "--annotators", "A", "--controls", 1, "--preview")
    status = json.loads(command("status", study, "--json").stdout)
    assert [(b["name"], b["left"]) for b in status["batches"]] == [
        ("Pilot", 0),
        ("Redo 1", 1),
        ("Practice 1", 1),
    ]
    assert (status["unassigned"], status["annotators"][0]["redos"]) == (18, 1)


def test_at_a_terminal_nothing_is_packed_until_the_sample_is_accepted(
    study, command, tmp_path, monkeypatch
):
    monkeypatch.setattr("annotool.cli.team.is_interactive", lambda: True)
    pack = ("pack", study, "--annotator", "A", "-o", tmp_path / "A.annotool")
    assert "Text number 0" in command(*pack, stdin="n\n", status=1).stdout
    assert not pack[-1].exists()
    assert command(*pack, stdin="y\n").stdout.count("Text number 0") == 1
    assert "package" in command("redo", pack[-1], "i0", "--message", "No", status=1).stderr
