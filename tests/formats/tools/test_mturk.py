import csv
import io
import json

import pytest

from annotool.formats.detect import read_sources
from annotool.formats.export.table import write_table
from annotool.formats.options import ReadOptions
from annotool.model.errors import InputError
from tests.formats.saved import codes
from tests.formats.tools.readings import only_task, tasks_of


def batch(columns, *rows):
    """As MTurk writes it, with rows that stop before the last two columns."""
    lines = io.StringIO()
    header = ["HITId", "WorkerId", "AssignmentStatus", *columns.split(), "Approve", "Reject"]
    csv.writer(lines, quoting=csv.QUOTE_ALL).writerows([header, *rows])
    return {"Batch_1_batch_results.csv": lines.getvalue()}


def test_rejected_work_is_left_out(read):
    reading = read(
        batch(
            "WorkTimeInSeconds Input.text Answer.mood.label Answer.feedback",
            ["H1", "A", "Approved", "12", "Fine", "good", "fun task"],
            ["H1", "B", "Submitted", "9", "Fine", "bad", "{}"],
            ["H1", "C", "Rejected", "1", "Fine", "bad", ""],
            ["H1", "D", "Submitted", "1", "Fine", "bad", "", "", "too fast"],
        )
    )
    expected = {("H1", "A", "good"), ("H1", "B", "bad")}
    assert tasks_of(reading.answers) == {"mood": ("category", expected)}
    assert reading.account.left_out == {"rejected assignments": 2}
    assert (reading.answers[0].note[0], reading.answers[0].seconds[0]) == ("fun task", 12)
    assert list(reading.items.texts) == ["Fine"]


def test_buttons_boxes_and_the_users_own_ids(read):
    files = batch(
        "Input.id Answer.mood.good Answer.mood.bad Answer.topics",
        ["H1", "A", "Approved", "007", "true", "false", "food|rail"],
        ["H1", "B", "Approved", "007", "false", "true", ""],
    )
    assert tasks_of(read(files).answers) == {
        "mood": ("category", {("007", "A", "good"), ("007", "B", "bad")}),
        "topics": ("multilabel", {("007", "A", ("food", "rail")), ("007", "B", ())}),
    }
    assert list(tasks_of(read(files, label_columns="Answer.mood").answers)) == ["mood"]


def test_answers_packed_as_json(read):
    entities = [{"startOffset": 3, "endOffset": 8, "label": "LOC"}]
    packed = json.dumps([{"mood": {"good": False, "bad": True}, "names": {"entities": entities}}])
    files = batch("Input.text Answer.taskAnswers", ["H1", "A", "Approved", "👍 Paris", packed])
    assert tasks_of(read(files).answers) == {
        "mood": ("category", {("H1", "A", "bad")}),
        "names": ("spans", {("H1", "A", ((2, 7, "LOC"),))}),
    }


def test_a_hit_of_several_items(read):
    columns = "Input.text_1 Input.text_2 Answer.mood1 Answer.mood2"
    reading = read(batch(columns, ["H1", "A", "Approved", "Fine", "Awful", "good", "bad"]))
    assert only_task(reading) == {("H1-1", "A", "good"), ("H1-2", "A", "bad")}
    assert list(reading.items.texts) == ["Fine", "Awful"]
    assert "several_items_a_hit" in codes(reading)


def test_a_batch_saved_as_a_workbook_still_leaves_rejected_work_out(tmp_path):
    columns = {"HITId": "HH", "WorkerId": "AB", "AssignmentStatus": ["Approved", "Rejected"]}
    path = write_table(tmp_path / "a.xlsx", columns | {"Answer.mood": ["good", "bad"]}).path
    assert only_task(read_sources([path], ReadOptions())) == {("H", "A", "good")}


def test_a_row_without_a_worker_is_refused(read):
    with pytest.raises(InputError, match="line 2: The row has no WorkerId"):
        read(batch("Answer.mood", ["H1", "", "Approved", "good"]))


def test_typed_spellings_are_one_label(read):
    rows = [
        ["H1", who, "Approved", label]
        for who, label in zip("ABC", ["good", "Good ", "good"], strict=True)
    ]
    assert {label for _, _, label in only_task(read(batch("Answer.mood", *rows)))} == {"good"}
