"""Exports that once gave a wrong figure. A language model wrote those in `exports/`."""

import json
import zipfile
from pathlib import Path

import polars as pl
import pytest

import annotool
from annotool.model.errors import InputError
from annotool.model.values import plain_spans
from tests.formats.saved import codes, read, save, save_records
from tests.formats.tools.readings import only_task, tasks_of

EXPORTS = Path(__file__).parent / "exports"


def figure(name, measure="alpha", **options):
    result = annotool.agree(EXPORTS / name, intervals=False, **options)
    return pytest.approx(result.measures[measure].value, abs=5e-4)


def offered(name, code):
    """The options of each choice."""
    with pytest.raises(InputError) as error:
        read(EXPORTS / name)
    assert error.value.code == code
    return [choice.options for choice in error.value.choices]


def records_in(name):
    text = (EXPORTS / name).read_text(encoding="utf-8")
    return json.loads(text) if name.endswith(".json") else list(map(json.loads, text.splitlines()))


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("argilla/flat.json", {}, 0.3889),
        ("argilla/nested.json", {}, 0.3889),
        ("potato/out", {"task": "verdict"}, 0.3889),
        ("label-studio-empty-second-annotation/export.json", {}, 0.3889),
        ("doccano-csv", {}, 0.368),
        ("doccano-meta-labels", {}, 0.4444),
        ("doccano-meta-entities", {}, 0.4444),
        ("doccano-admin", {"measure": "f_measure", "empty_lists": "answer"}, 1),
        ("inception.zip", {"measure": "f_measure"}, 1),
        ("label-studio-per-item/full.json", {"measure": "percent_agreement"}, 0.5),
    ],
)
def test_figures(name, options, expected):
    assert figure(name, **options) == expected


def test_a_shared_login_is_asked_about():
    name = "label-studio-empty-second-annotation/one-login.json"
    everyone, latest = offered(name, "shared_login")
    assert figure(name, **everyone) == 0.3889
    assert read(EXPORTS / name, **latest).annotators == ["1"]


@pytest.mark.parametrize("form", ["flat.csv", "min.json"])
@pytest.mark.parametrize(
    "case",
    ["data-label", "per-item", "state-column", "two-texts", "unanimous-control"],
)
def test_flat_label_studio_exports_read_like_the_full_one_or_ask(case, form):
    name = f"label-studio-{case}/{form}"
    full = tasks_of(read(EXPORTS / f"label-studio-{case}/full.json").answers)
    is_unclear = case == "two-texts" or (
        form == "flat.csv" and case in ("data-label", "unanimous-control")
    )
    choices = offered(name, "controls_unclear") if is_unclear else [{}]
    assert full in [tasks_of(read(EXPORTS / name, **options).answers) for options in choices]


@pytest.mark.parametrize("form", ["flat.csv", "min.json"])
def test_only_a_full_label_studio_export_ties_details_to_their_regions(form):
    [full] = read(EXPORTS / "label-studio-per-region/full.json").answers
    first = full.values[full.value[0]][0]
    assert first.attributes == (("polarity", "pos"),)
    assert [relation.target for relation in first.relations] == [(8, 11, "PER")]
    flat = read(EXPORTS / "label-studio-per-region" / form)
    plain = full.with_values(list(map(plain_spans, full.values)))
    assert tasks_of(flat.answers) == tasks_of([plain])
    assert "choices results on regions" in flat.account.left_out


@pytest.mark.parametrize(
    ("name", "tasks"),
    [("mturk-pair", {"fluency1", "fluency2", "better"}), ("mturk-q1q2", {"q1", "q2"})],
)
def test_numbered_mturk_columns_are_asked_about(name, tasks):
    whole, split = (read(EXPORTS / name, **options) for options in offered(name, "hit_or_items"))
    assert (len(whole.items), tasks_of(whole.answers).keys()) == (3, tasks)
    assert (len(split.items), len(split.answers)) == (6, 1)


@pytest.mark.parametrize("name", ["text_input", "blocks"])
def test_prodigy_texts_under_a_field_id(name):
    reading = read(EXPORTS / "prodigy-field-id" / f"{name}.jsonl")
    [(task, (kind, rows))] = tasks_of(reading.answers).items()
    assert (task, kind, dict(reading.items.fields)) == ("summary", "text", {})
    assert ("100", "ds-bo", "bo wrote something else 0") in rows


def test_prodigy_blocks_of_one_annotator_are_asked_about(tmp_path):
    path = tmp_path / "a.json"
    path.write_text(json.dumps(records_in("prodigy-field-id/blocks.jsonl")[::2]))
    readings = [read(path, **options) for options in offered(path, "answer_field_unclear")]
    assert [list(tasks_of(reading.answers)) for reading in readings] == [["summary"], ["answer"]]


def test_prodigy_pages_are_items_and_audio_is_refused():
    rows = only_task(read(EXPORTS / "prodigy-field-id/pages.jsonl"))
    assert {("100-page1", "ds-ana", "a"), ("100-page1", "ds-bo", "b")} <= rows
    reading = read(EXPORTS / "prodigy-field-id/audio.jsonl")
    assert (reading.answers, reading.account.left_out["regions of audio or images"]) == ([], 6)
    with pytest.raises(InputError) as error:
        figure("prodigy-field-id/audio.jsonl")
    assert error.value.code == "answers_not_held"


def test_prodigy_suggestions_without_a_view_are_yes_or_no():
    rows = only_task(read(EXPORTS / "prodigy-old-binary"))
    assert [verdict for _, _, verdict in sorted(rows)] == ["accept", "reject", "accept"]


def test_a_prodigy_review_holds_everyones_answers():
    reading = read(EXPORTS / "prodigy-review")
    assert reading.annotators == ["ds-ana", "ds-bo"]
    assert len(only_task(reading)) == 2 * len(reading.gold[0]) == 2 * len(reading.items)


@pytest.mark.parametrize(
    ("name", "text"), [("control", "Ann \x02 Bob"), ("trailing-space", "Ann met \nBob")]
)
def test_webanno_texts_are_exact(name, text):
    reading = read(EXPORTS / f"webanno-{name}")
    [(_, _, spans)] = only_task(reading)
    assert list(reading.items.texts) == [text]
    assert [text[start:end] for start, end, _ in spans] == ["Ann", "Bob"]


def test_unfinished_inception_documents_are_counted(tmp_path):
    reading = read(EXPORTS / "inception.zip")
    assert reading.account.left_out == {"unfinished documents": 2}
    with zipfile.ZipFile(EXPORTS / "inception.zip") as archive:
        archive.extractall(tmp_path)
    manifest = tmp_path / "exportedproject.json"
    manifest.write_text(manifest.read_text().replace("FINISHED", "IN_PROGRESS"))
    assert offered(tmp_path, "nothing_finished") == []
    assert len(only_task(read(tmp_path / "annotation"))) == 6


def argilla_record(number, **questions):
    record = {"id": str(number), "status": "completed", "text": "to Rome"}
    for name, values in questions.items():
        record[f"{name}.responses"] = values
        record[f"{name}.responses.users"] = ["a", "b", "c"][: len(values)]
        record[f"{name}.responses.status"] = ["submitted", "discarded", "draft"][: len(values)]
    return record


@pytest.mark.parametrize("ending", ["json", "parquet"])
def test_argilla_questions_and_statuses(tmp_path, ending):
    span = {"start": 3, "end": 7, "label": "LOC"}
    questions = {"stars": [4, 1, 2], "tags": [["x"]], "names": [[span]]}
    record = argilla_record(1, **questions, order=[["x", "y"], ["y", "x"]])
    getattr(pl.DataFrame([record]), f"write_{ending}")(tmp_path / f"a.{ending}")
    reading = read(tmp_path)
    assert tasks_of(reading.answers) == {
        "stars": ("rating", {("1", "a", 4), ("1", "b", None)}),
        "tags": ("multilabel", {("1", "a", ("x",))}),
        "names": ("spans", {("1", "a", ((3, 7, "LOC"),))}),
    }
    assert reading.account.left_out == {"drafts": 1, "rankings": 2}


def test_nested_argilla_records_do_not_tell_drafts():
    assert "status_unknown" in codes(read(EXPORTS / "argilla/nested.json"))


def test_potato_controls(tmp_path):
    schemes = {
        "tags": {"a": "tags:::a", "b": "tags:::b", "free_response": "hard"},
        "sure": {"scale_10": "0"},
        "slider": {"warmth": "7.5"},
        "qualities": {"fluent": "Agree"},
    }
    span = {"start": 3, "end": 7, "span": "Rome", "annotation": "LOC"}
    record = {"id": "1", "displayed_text": "to Rome", "label_annotations": schemes}
    line = json.dumps({**record, "span_annotations": [span]}) + "\n"
    (tmp_path / "ann").mkdir()
    (tmp_path / "ann/annotation_order.txt").write_text("1\n")
    for folder in tmp_path, tmp_path / "ann":
        (folder / "annotated_instances.jsonl").write_text(line)
    values = {name: rows for name, (_, rows) in tasks_of(read(tmp_path).answers).items()}
    assert values == {
        "tags": {("1", "ann", ("a", "b"))},
        "sure": {("1", "ann", 10)},
        "warmth": {("1", "ann", 7.5)},
        "qualities: fluent": {("1", "ann", "Agree")},
        "spans": {("1", "ann", ((3, 7, "LOC"),))},
    }


def test_potato_user_states_and_tables(tmp_path):
    labels = {"1": [[{"schema": "verdict", "name": "keep"}, "keep"]]}
    state = {"user_id": "ann", "instance_id_to_label_to_value": labels}
    (tmp_path / "user_state.json").write_text(json.dumps(state))
    table = "user,instance_id,displayed_text,verdict:::keep,verdict:::drop\nann,1,Fine,true,\n"
    (tmp_path / "annotated_instances.csv").write_text(table)
    for path in tmp_path.iterdir():
        assert only_task(read(path)) == {("1", "ann", "keep")}


def test_what_potato_keeps_beside_a_users_state_is_no_table(tmp_path):
    box = [{"schema": "cars", "name": "_data"}, '[{"type": "bbox"}]']
    labels = {"1": [[{"schema": "verdict", "name": "keep"}, True], box]}
    state = {"user_id": "ann", "instance_id_to_label_to_value": labels}
    save(tmp_path, json.dumps(state), "ann/user_state.json")
    history = [{"user_id": "ann", "instance_id": "1", "label": "drop"}]
    save_records(tmp_path, history, "ann/annotation_history.jsonl")
    reading = read(tmp_path)
    assert only_task(reading) == {("1", "ann", "keep")}
    assert sum(reading.account.left_out.values()) == 1


def test_an_edited_doccano_table_still_has_several_labels(tmp_path):
    table = "Round 1\nLabel;ID;Text;Comments\nfood#price;1.0;Fine;\nC#;2.0;Slow;\n"
    rows = only_task(read(save(tmp_path, table, "ann.csv")))
    assert rows == {("1", "ann", ("food", "price")), ("2", "ann", ("C#",))}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("prodigy-field-id/blocks.jsonl", {"label_columns": "sumary"}),
        ("label-studio-per-item/full.json", {"annotator_column": "worker"}),
    ],
)
def test_a_mistyped_name_is_refused(name, options):
    with pytest.raises(InputError) as error:
        read(EXPORTS / name, **options)
    assert error.value.code == "no_such_field"
