import csv
import json

import numpy as np
import pytest

from annotool.model.errors import InputError, OutputError
from annotool.model.items import Items
from tests.projects import answers_of, store, task_of

PEOPLE = [f"person {letter}" for letter in "abcdefghijkl"]
TOPIC = task_of(labels=list("ABCDEFGHIJKL"), name="topic")


@pytest.fixture
def study(project):
    fields = {"source": ["web", "mail"], "checked by": ["Person B (lead)", None]}
    items = Items(["1", "2"], ["Paris calls", "Fine"], fields)
    rows = [(item, name, name[-1].upper()) for name in PEOPLE for item in "21"]
    notes = np.array(["signed, person a", *[""] * 23], dtype=object)
    times = np.arange(24.0)
    store(project, answers_of(TOPIC, rows, items, note=notes, answered_at=times))
    marks = [("1", PEOPLE[1], [(0, 5, "LOC")])]
    store(project, answers_of(task_of("spans", ["LOC"], name="places"), marks, items))
    return project


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_every_task_is_written_item_by_item(study, tmp_path):
    result = study.export(tmp_path / "a.csv")
    rows = [(row["task"], row["item"], row["annotator"]) for row in table(result.path)]
    assert rows == [*(("topic", i, n) for i in "12" for n in PEOPLE), ("places", "1", PEOPLE[1])]
    assert result.summary == f"Wrote 25 answers to {tmp_path / 'a.csv'}."


def test_an_answer_that_an_import_changed_is_written_after_the_first(study, tmp_path):
    store(study, answers_of(TOPIC, [("1", PEOPLE[0], "B")]))
    result = study.export(tmp_path / "a.csv", task="topic", annotators=PEOPLE[:1])
    assert [(row["item"], row["label"]) for row in table(result.path)] == [
        ("1", "A"),
        ("1", "B"),
        ("2", "A"),
    ]


def test_a_format_finds_the_one_task_that_it_can_hold(study, tmp_path):
    assert "Paris\tB-LOC" in study.export(tmp_path / "a.conll").path.read_text()


def test_pseudonyms_leak_through_no_column_and_no_order(study, tmp_path):
    result = study.export(tmp_path / "a.csv", with_text=True, pseudonym_key=tmp_path / "key.csv")
    rows = table(result.path)
    key = {row["pseudonym"]: row["annotator"] for row in table(tmp_path / "key.csv")}
    assert "person" not in result.path.read_text().casefold()
    assert list(rows[0]) == ["item", "annotator", "label", "task", "kind", "text", "source"]
    assert "notes, times of day, the field 'checked by'" in result.notices[0].message
    assert all(key[row["annotator"]][-1].upper() == row["label"] for row in rows[:24])
    assert key[rows[24]["annotator"]] == PEOPLE[1]
    assert [row["annotator"] for row in rows[:12]] == sorted(key) != list(key)
    wide = study.export(tmp_path / "b.csv", task="topic", wide=True, pseudonyms=True)
    assert list(table(wide.path)[0]) == ["item", *sorted(key)]


def test_a_pseudonym_outlasts_newcomers(study, tmp_path):
    before = study.export(tmp_path / "a.csv", task="places", pseudonyms=True).path.read_bytes()
    study.setup.add_annotator("Aaron")
    assert (
        study.export(tmp_path / "b.csv", task="places", pseudonyms=True).path.read_bytes() == before
    )


def test_a_task_without_answers_gives_a_header_and_a_notice(project, tmp_path):
    with pytest.raises(InputError, match="no task yet"):
        project.export(tmp_path / "a.csv")
    project.setup.add_task("topic", "category", ["x"])
    result = project.export(tmp_path / "a.csv", annotators=[], pseudonyms=True)
    assert result.path.read_text() == "item,annotator,label,task,kind\n"
    assert [notice.code for notice in result.notices] == ["no_answers"]


def test_the_project_itself_is_never_overwritten(study):
    with pytest.raises(OutputError, match="never overwritten"):
        study.export(study.location, format="csv", force=True)


def test_the_command(study, command, tmp_path):
    path = tmp_path / "a.jsonl"
    arguments = ("export", study.location, "-o", path, "--task", "places")
    assert "Wrote 1 answer to" in command(*arguments).stdout
    assert json.loads(path.read_text())["label"] == [{"start": 0, "end": 5, "label": "LOC"}]
    assert "--force" in command(*arguments, status=1).stderr
    assert json.loads(command(*arguments, "--no-text", "--force", "--json").stdout)["records"] == 1
    assert "text" not in json.loads(path.read_text())
    refused = command(*arguments, "--force", "--annotators", "zoe", status=1)
    assert "no annotator called 'zoe'" in refused.stderr
