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
