import pandas as pd
import pytest

from annotool.model.errors import InputError
from tests.formats.saved import codes, read, save_records, votes

BY_PLACE = {("1", "1", "x"), ("1", "2", "x"), ("2", "1", "y")}


def records(column, *cells, **others):
    return [{"id": n, "text": f"Text {n}", column: c, **others} for n, c in enumerate(cells, 1)]


@pytest.mark.parametrize("options", [{}, {"label_columns": "labels"}])
def test_an_object_names_its_annotators(tmp_path, options):
    rows = records("labels", {"ana": "x", "ben": "y"}, {"ben": "x", "cy": None}, {})
    for source in save_records(tmp_path, rows), pd.DataFrame(rows):
        reading = read(source, **options)
        assert votes(reading) == {("1", "ana", "x"), ("1", "ben", "y"), ("2", "ben", "x")}
        assert len(reading.items) == 3


def test_a_list_of_annotators_labels_goes_by_place(tmp_path):
    rows = records("annotator_labels", ["x", "x"], ["y"], gold_label="x", label="z")
    reading = read(save_records(tmp_path, rows))
    assert votes(reading) == BY_PLACE
    assert "pooled_labels" in codes(reading)


@pytest.mark.parametrize("others", [{}, {"item": None}], ids=["like doccano", "table"])
def test_a_list_that_repeats_a_label_needs_a_choice(tmp_path, others):
    rows = records("labels", ["x", "x"], ["y"])
    file = save_records(tmp_path, [{"item": r.pop("id"), **r} for r in rows] if others else rows)
    with pytest.raises(InputError, match=r"repeats a label|a label twice"):
        read(file)
    assert votes(read(file, format="jsonl", annotator_column="labels")) == BY_PLACE
    assert votes(read(file, kind="multilabel")) == {("1", "all", ("x",)), ("2", "all", ("y",))}


def test_records_of_labels_alone_are_numbered(tmp_path):
    file = save_records(tmp_path, [{"ratings": ["x", "x"]}, {"ratings": ["y"]}])
    assert votes(read(file)) == BY_PLACE


@pytest.mark.parametrize(
    ("column", "cell"),
    [("votes", {"x": 2, "y": 1}), ("answers", {"text": ["a"]}), ("responses", ["a", "b"])],
)
def test_other_objects_and_lists_stay_fields(tmp_path, column, cell):
    assert not read(save_records(tmp_path, records(column, cell, cell))).answers


def test_ticks_by_name_need_a_choice(tmp_path):
    file = save_records(tmp_path, records("labels", {"toxic": True, "spam": False}))
    with pytest.raises(InputError, match="may be annotators, or labels"):
        read(file)


def test_the_text_is_the_same_with_the_answers_as_with_the_gold(tmp_path):
    rows = [
        {"pairID": n, "annotator_labels": ["x"] * 5, "gold_label": "x"}
        | {"sentence1": f"A man walks down street {n // 3}", "sentence2": f"He is out {n}"}
        for n in range(12)
    ]
    file = save_records(tmp_path, rows)
    assert list(read(file).items.texts) == list(read(file, as_="gold").items.texts)
