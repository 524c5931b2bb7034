import pytest

from annotool.model.errors import InputError
from tests.formats.saved import read, save, save_records, votes
from tests.projects import rows_of

BY_TASK = {
    "fluency": {("1", "ana", "4"), ("2", "ana", "2")},
    "adequacy": {("1", "ana", "5"), ("2", "ana", "3")},
}


def rated(column, first="fluency", second="adequacy", **others):
    return [
        {"id": 1, **others, column: {first: 4, second: 5}},
        {"id": 2, **others, column: {first: 2, second: 3}},
    ]


def by_task(reading):
    return {answers.task.name: rows_of(answers) for answers in reading.answers}


@pytest.mark.parametrize("column", ["ratings", "label", "scores"])
def test_each_criterion_of_an_object_is_a_task(tmp_path, column):
    assert by_task(read(save_records(tmp_path, rated(column), "ana.jsonl"))) == BY_TASK
    assert by_task(read(save_records(tmp_path, rated(column, annotator="ana")))) == BY_TASK


def test_columns_named_after_criteria_are_no_annotators(tmp_path):
    file = save(tmp_path, "id,fluency,adequacy\n1,4,5\n2,2,3\n", "ana.csv")
    assert by_task(read(file)) == BY_TASK


def test_facts_about_items_are_no_criteria(tmp_path):
    text = "id,text,style,tone\n1,It was fine,formal,calm\n2,It was not,casual,angry\n"
    assert not read(save(tmp_path, text)).answers


def test_other_keys_beside_an_annotator_need_a_choice(tmp_path):
    file = save_records(tmp_path, rated("label", "wit", "pace", annotator="ana"))
    with pytest.raises(InputError, match=r"(?s)label.wit.*label.pace"):
        read(file)
    assert votes(read(file, label_columns="wit")) == BY_TASK["fluency"]


def test_the_options_overrule_the_keys(tmp_path):
    file = save_records(tmp_path, rated("ratings", "wit", "pace"), "ana.jsonl")
    assert votes(read(file, label_columns="wit")) == BY_TASK["fluency"]
    file = save_records(tmp_path, rated("ratings"))
    assert read(file, annotator_column="ratings").annotators == ["fluency", "adequacy"]
