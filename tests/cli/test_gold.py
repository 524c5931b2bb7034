import json

import pytest

from annotool.kinds import KINDS
from tests.golds import EXAMPLES, read_rows, voted
from tests.projects import task_of


@pytest.mark.parametrize("kind", KINDS)
def test_every_command_prints_text_and_json_for_every_kind(project, command, tmp_path, kind):
    labels, a, b = EXAMPLES[kind]
    votes = {"1": [a, a], "2": [a, b], "3": [b, b, a], "4": [b]}
    voted(project, votes, task_of(kind, labels), texts=[f"Message {n}" for n in votes])
    cell = KINDS[kind].to_cell(KINDS[kind].coerce(project.task(), b))
    steps = [
        ("gold build", "--rule", "model"),
        ("gold preview", "--rule", "majority"),
        ("gold build",),
        ("gold disputes",),
        ("gold decide", "2", cell, "--reason", "Clearly"),
        ("gray mark", "1", "--reason", "Odd"),
        ("gray list",),
        ("gold explain", "2"),
        ("gold show",),
    ]
    for words, *rest in steps:
        arguments = [*words.split(), project.location, *rest]
        assert command(*arguments).stdout.strip()
        assert json.loads(command(*arguments, "--json").stdout)
    command("gold", "freeze", project.location, "v1")
    command("gray", "clear", project.location, "1")
    command("gold", "accept", project.location, "--min-confidence", "0.6")
    command("gold", "freeze", project.location, "v2", "--split", "50,50")
    diff = json.loads(command("gold", "diff", project.location, "v1", "v2", "--json").stdout)
    assert [(entry["item"], entry["change"]) for entry in diff["items"]] == [
        ("1", "added"),
        # Its open disputes were gray regions.
        ("3", "changed" if KINDS[kind].parts else "added"),
    ]
    assert "v2" in command("gold", "list", project.location).stdout
    command("gold", "export", project.location, "v1", "-o", tmp_path / "gold.csv")
    rows = read_rows(tmp_path / "gold.csv")
    whole = [row for row in rows if row["basis"] != "partly"]
    assert len(rows) - len(whole) == bool(KINDS[kind].parts)
    assert [(row["item"], row["label"], row["basis"]) for row in whole] == [
        ("2", cell, "decided"),
        ("4", cell, "single"),
    ]


def test_a_negative_label_is_a_value_and_a_mistyped_option_is_not(project, command):
    voted(project, {"a": ["-1", "1"]}, task_of(labels=["-1", "1"]))
    command("gold", "decide", project.location, "a", "1", "--reasn", "x", status=2)
    command("gold", "decide", project.location, "a", "-1")
    assert project.gold.explain("a").values == ("-1",)


def test_an_export_replaces_a_file_only_by_force(project, command, tmp_path):
    voted(project, {"a": "xx"}).gold.freeze("v1")
    path = tmp_path / "gold.csv"
    path.write_text("mine")
    assert (
        "--force" in command("gold", "export", project.location, "v1", "-o", path, status=1).stderr
    )
    assert path.read_text() == "mine"
    command("gold", "export", project.location, "v1", "-o", path, "--force")
    assert read_rows(path)[0]["label"] == "x"
