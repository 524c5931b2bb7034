import json

import pytest

from annotool import Project
from annotool.model.items import Items
from tests.projects import answers_of, store, task_of


@pytest.fixture
def study(project):
    fields = {"hint": [None, "Think of rain."], "gold": ["x", "y"]}
    items = Items(["a", "b"], ["Es regnet.", "Es schneit."], fields)
    task = task_of(labels="xy", fields=("text", "hint"))
    store(project, answers_of(task, [("a", "A", "x")], items))
    return project


def test_the_preview_shows_every_part_that_the_package_holds(study, tmp_path):
    preview = study.team.preview_package("B")
    assert preview.rows == [("id", "a"), ("text", "Es regnet."), ("hint", "Think of rain.")]
    assert preview.left_out == ["gold"]
    assert study.annotators == ["A"]
    packed = study.team.pack("B", tmp_path / "B.annotool")
    assert packed.contents == preview
    assert list(Project.open(packed.path).items.fields) == ["hint"]


def test_the_command_shows_the_sample_with_or_without_packing(study, command, tmp_path):
    call, path = ("pack", study.location, "--annotator", "A"), tmp_path / "A.annotool"
    command(*call, status=2)
    assert json.loads(command(*call, "--preview", "-o", path, "--json").stdout)["id"] == "a"
    assert not path.exists()
    assert "Es regnet." in command(*call, "-o", path).stdout
