import csv
import io
import json

import pytest

from annotool.model.errors import InputError
from tests.formats.saved import codes
from tests.formats.tools.readings import only_task, tasks_of


def result(name, type, to_name="t", **value):
    return {"from_name": name, "to_name": to_name, "type": type, "value": value}


def annotation(user, *results, **more):
    return {"completed_by": user, "result": list(results), **more}


def task(number, *annotations, data=None, **more):
    data = data or {"text": f"👍 Paris {number}"}
    return {"id": number, "data": data, "annotations": list(annotations), **more}


def choice(*labels):
    return result("mood", "choices", choices=list(labels))


def place(start, end, text="Paris", **more):
    return result("names", "labels", start=start, end=end, text=text, labels=["LOC"], **more)


def test_each_control_is_a_task_of_its_kind(read):
    results = [
        choice("good"),
        result("topics", "taxonomy", taxonomy=[["Travel", "Rail"], ["Food"]]),
        result("stars", "rating", rating=4),
        result("price", "number", number=0),
        result("reply", "textarea", text=["Thanks", "Bye"]),
        result("better", "pairwise", selected="left"),
        place(2, 7),
    ]
    reading = read({"a.json": [task(1, annotation({"id": 5, "email": "a@b.c"}, *results))]})
    values = {
        "mood": ("category", "good"),
        "topics": ("multilabel", ("Food", "Travel > Rail")),
        "stars": ("rating", 4),
        "price": ("rating", 0),
        "reply": ("text", "Thanks\nBye"),
        "better": ("category", "left"),
        "names": ("spans", ((2, 7, "LOC"),)),
    }
    expected = {name: (kind, {("1", "a@b.c", value)}) for name, (kind, value) in values.items()}
    assert tasks_of(reading.answers) == expected


def test_cancelled_is_a_skip_empty_is_nothing_to_mark_and_drafts_are_no_votes(read):
    done = [annotation(1, place(2, 7)), annotation(2), annotation(3, was_cancelled=True)]
    others = {"drafts": [annotation(4, place(2, 7))], "predictions": [7, 8]}
    reading = read({"a.json": [task(1, *done, **others), task(2)]})
    assert only_task(reading) == {("1", "1", ((2, 7, "LOC"),)), ("1", "2", ()), ("1", "3", None)}
    assert reading.account.left_out == {"drafts": 1, "predictions": 2}
    assert list(reading.items.ids) == ["1", "2"]


def test_the_later_annotation_counts_and_ground_truth_is_also_gold(read):
    later = annotation(1, choice("bad"), updated_at="2024-02-01T00:00:00Z", ground_truth=True)
    reading = read(
        {"a.json": [task(1, later, annotation(1, choice("good"), created_at="2024-01-01"))]}
    )
    assert only_task(reading) == {("1", "1", "bad")}
    assert [value for _, _, value in tasks_of(reading.gold)["mood"][1]] == ["bad"]


def test_offsets_are_checked_against_the_covered_text(read):
    reading = read({"a.json": [task(1, annotation(1, place(3.0, "8")))]})
    assert only_task(reading) == {("1", "1", ((2, 7, "LOC"),))}
    assert "offsets_converted" in codes(reading)
    with pytest.raises(InputError, match=r"a\.json, line 1: .* should cover 'Paris', but"):
        read({"a.json": [task(1, annotation(1, place(0, 5)))]})


def test_the_text_is_the_field_that_the_spans_lie_on(read):
    data = {"text": "A much longer question", "reply": "In\nParis", "id": "x7"}
    results = [
        place(0, 8, "In\\nParis"),
        place(3, 8),
        place(0, 1, "A", to_name="question"),
        result("sure", "choices", start=3, end=8, choices=["yes"]),
        {"type": "relation", "from_id": "a", "to_id": "b"},
    ]
    reading = read({"a.json": [task(1, annotation(1, *results), data=data)]})
    assert only_task(reading) == {("x7", "1", ((0, 8, "LOC"), (3, 8, "LOC")))}
    assert sum(reading.account.left_out.values()) == 3


def test_several_choices_in_one_file_settle_the_kind_for_all(read):
    files = {"a.json": [task(1, annotation(1, choice("x")))]}
    files["b.json"] = [task(1, annotation(2, choice("x", "y")))]
    assert only_task(read(files)) == {("1", "1", ("x",)), ("1", "2", ("x", "y"))}


def test_two_batches_of_one_user_are_one_annotator(read):
    files = {f"{n}.json": [task(n, annotation(1, choice("x")))] for n in (1, 2)}
    assert only_task(read(files)) == {("1", "1", "x"), ("2", "1", "x")}


def test_older_exports_and_cloud_storage(read):
    old = {"id": 1, "data": {"text": "a"}, "completions": [{"result": [choice("x")]}]}
    stored = annotation({"email": "bo"}, choice("y"), task={"id": 1, "data": {"text": "a"}})
    files = {"ann.json": [old], "17": json.dumps(stored)}
    assert only_task(read(files)) == {("1", "ann", "x"), ("1", "bo", "y")}


def flat(number, user, **cells):
    about = {"id": number, "annotator": user, "annotation_id": user, "lead_time": 2.5}
    return {"text": f"👍 Paris {number}", **about, **cells}


def as_csv(rows):
    lines = io.StringIO()
    writer = csv.DictWriter(lines, sorted({key for row in rows for key in row}))
    writer.writeheader()
    for row in rows:
        writer.writerow(
            {k: json.dumps(v) if type(v) in (list, dict) else v for k, v in row.items()}
        )
    return lines.getvalue()


@pytest.mark.parametrize(("name", "spell"), [("min.json", list), ("a.csv", as_csv)])
def test_flat_exports(read, name, spell):
    spans = [{"start": 2, "end": 7, "text": "Paris", "labels": ["LOC"]}]
    rows = [
        flat(1, 1, label="web", tone="calm", tags="a", stars=[{"rating": 3}], names=spans),
        flat(1, 2, label="web", tone="rude", tags={"choices": ["a", "b"]}, stars=[{"rating": 5}]),
        flat(2, None, label="mail"),
    ]
    reading = read({name: spell(rows)})
    assert tasks_of(reading.answers) == {
        "tone": ("category", {("1", "1", "calm"), ("1", "2", "rude")}),
        "tags": ("multilabel", {("1", "1", ("a",)), ("1", "2", ("a", "b"))}),
        "stars": ("rating", {("1", "1", 3), ("1", "2", 5)}),
        "names": ("spans", {("1", "1", ((2, 7, "LOC"),)), ("1", "2", ())}),
    }
    assert list(reading.items.fields["label"]) == ["web", "mail"]


def test_a_flat_export_that_does_not_show_its_answers_asks(read):
    files = {"a.csv": as_csv([flat(1, 1, origin="web", tone="calm")])}
    with pytest.raises(InputError, match="'origin', 'tone'"):
        read(files)
    assert only_task(read(files, label_columns="tone")) == {("1", "1", "calm")}


def test_times_survive_a_spreadsheet_with_decimal_commas(read):
    table = "id;annotator;annotation_id;lead_time;text;tone\n1;1;1;2,5;a;calm\n1;2;2;4;a;rude\n"
    [answers] = read({"a.csv": table}).answers
    assert answers.seconds.tolist() == [2.5, 4]
