import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from pytest import approx

import annotool
from annotool.model.errors import InputError
from tests.scores import notices, scored, value, values, written

GOLD = "item,label\n007,cat\n7,dog\n8,cat\n9,bird\n"


@pytest.mark.parametrize(
    "system",
    [
        {"system_csv": "item,label\n9,bird\n8,dog\n7,dog\n007,cat\n"},
        {"system_csv": "Mine\n\nID;Prediction\r\n007;CAT \r\n\r\n7;Dog\r\n8;dog\r\n9;bird\r\n"},
        {"system_tsv": "007\tcat\n7\tdog\n8\tdog\n9\tbird\n"},
        {"system_txt": "id,pred\n007,cat\n7,dog\n8,dog\n9,bird\n"},
        {"system_txt": "label\ncat\ndog\ndog\nbird\n"},
        {"system_txt": "9,bird\n8,dog\n7.0,dog\n007,cat\n"},
        {"system_txt": "9 bird\n8 dog\n7 dog\n007 cat\n"},
        {"system_json": '{"9": "bird", "8": "dog", "7": "Dog", "007": "cat"}'},
        {"system_json": '["cat", "dog", "dog", "bird"]'},
        {"system_txt": "cat\ndog\ndog\nbird\n"},
        {"system_csv": "id,label,prediction\n007,cat,cat\n7,dog,dog\n8,cat,dog\n9,bird,bird\n"},
        {"system_csv": "id,animal,text\n007,cat,a\n7,dog,b\n8,dog,c\n9,bird,d\n"},
        {"system_csv": "id,cat,dog,bird\n007,.8,.1,.1\n7,.1,.8,.1\n8,.4,.5,.1\n9,0,0,1\n"},
        {"system_csv": "id;P(Cat);p_dog;bird_prob\n007;0,8;0,1;0,1\n7;0;1;0\n8;0;1;0\n9;0;0;1\n"},
        {
            "system_jsonl": "".join(
                json.dumps({"id": item, "probabilities": {label: 1.0}}) + "\n"
                for item, label in [("007", "cat"), (7, "dog"), (8, "dog"), (9, "bird")]
            )
        },
    ],
)
def test_the_same_predictions_however_they_are_saved(tmp_path, system):
    assert values(*written(tmp_path, gold_csv=GOLD, **system))["accuracy"] == 0.75


def test_one_file_may_hold_both_sides(tmp_path):
    [both] = written(tmp_path, both_csv="text,y_true,y_pred\nx,a,a\ny,b,a\n")
    assert values(both)["accuracy"] == 0.5


def test_missing_extra_and_duplicate_predictions_are_counted(tmp_path):
    system = "item,label\n007,dog\n007,cat\n7,\n9,bird\n10,cat\n"
    result = annotool.score(*written(tmp_path, gold_csv=GOLD, system_csv=system))
    assert result.systems[0].counts == {"items": 4, "missing": 2, "extra": 1, "duplicate": 1}
    assert result.systems[0].measures["accuracy"].value == 0.5
    assert {f"{sort}_predictions" for sort in ("missing", "extra", "duplicate")} <= notices(
        result
    ).keys()


@pytest.mark.parametrize(
    ("gold", "system", "kind", "measure", "expected"),
    [
        ("1,1\n2,0\n3,1", "1,0.9\n2,0.6\n3,0.4", "category", "roc_auc", 0.5),
        ("1,1\n2,0\n3,1", "1,1.0\n2,0.0\n3,0.0", "category", "recall", 0.5),
        ("1,1\n2,3\n3,5\n4,NA", '1,"1,5"\n2,3\n3,4', "rating", "mae", 0.5),
        ("1,1\n2,3\n3,5\n4,#N/A", "1,1.5\n2,3\n3,4", "rating", "mae", 0.5),
        ("1,a|b\n2,\n3,b", "1,B | a\n2,\n3,a", "multilabel", "accuracy", 2 / 3),
        ('1,"[""a""]"\n2,[]', "1,a\n2,a", "multilabel", "micro_precision", 0.5),
        ('1,"[[0,2,""X""]]"\n2,[]', '1,"[[0,2,""x""]]"\n2,', "spans", "f1", 1),
        ('1,"[""B-X"",""O""]"', '1,"[""B-X"",""B-X""]"', "spans", "precision", 0.5),
        ("1,the cat sat down\n2,so did the dog", "1,the cat sat down\n2,", "text", "wer", 0.5),
        ("1,the cat sat down\n1,a cat sat down", "1,a cat sat down", "text", "wer", 0),
        ("1,very good\n2,not so good", "1,very good\n2,very good", "category", "accuracy", 0.5),
    ],
)
def test_the_kind_is_recognised(tmp_path, gold, system, kind, measure, expected):
    files = written(tmp_path, gold_csv=f"id,label\n{gold}\n", system_csv=f"id,label\n{system}\n")
    result = annotool.score(*files, intervals=False)
    assert (result.kind, result.systems[0].measures[measure].value) == (kind, approx(expected))


@pytest.mark.parametrize(
    ("system", "auc"),
    [
        ("id,label,score\n1,yes,0.9\n2,no,0.95\n3,no,0.6\n", 1),
        ("id,label,score\n1,yes,0.9\n2,no,0.4\n3,no,0.1\n", 0.5),
        ("id,score\n1,3.5\n2,-2.5\n3,0.5\n", 1),
        ("id,p_yes\n1,0.9\n2,0.3\n3,0.4\n", 1),
    ],
)
def test_one_score_is_the_positive_labels_or_the_given_labels(tmp_path, system, auc):
    files = written(tmp_path, gold_csv="id,label\n1,yes\n2,no\n3,yes\n", system_csv=system)
    assert values(*files)["roc_auc"] == auc


def test_rows_of_one_item_can_be_its_labels(tmp_path):
    files = written(
        tmp_path, gold_csv="id,label\n1,a\n1,b\n2,a\n", system_csv="id,label\n1,b\n2,b\n1,a\n"
    )
    assert value("accuracy", *files, kind="multilabel") == 0.5


def test_a_column_of_zeros_and_ones_for_each_label(tmp_path):
    files = written(
        tmp_path, gold_csv="id,joy,fear\n1,1,1\n2,0,0\n", system_csv="id,joy,fear\n1,1,1\n2,0,1\n"
    )
    assert values(*files)["micro_precision"] == approx(2 / 3)


def test_in_span_tables_an_unlisted_item_has_no_spans(tmp_path):
    header = "item,start,end,label\n"
    files = written(
        tmp_path,
        gold_csv=f"{header}a,0,3,X\na,5,7,Y\nb,0,1,X\n",
        system_csv=f"{header}a,0,3,X\nc,0,3,X\n",
    )
    system = scored(*files)
    assert system.counts == {"items": 3, "missing": 0, "extra": 0, "duplicate": 0}
    assert (system.measures["precision"].value, system.measures["recall"].value) == (0.5, 1 / 3)


def test_rankings_in_tables(tmp_path):
    gold, run = "query_id,doc_id,relevance\nq,a,1\nq,b,0\n", "qid,docid,rank\nq,b,1\nq,a,2\n"
    assert values(*written(tmp_path, gold_csv=gold, run_csv=run))["mrr"] == 0.5


def test_a_list_of_references(tmp_path):
    gold = json.dumps({"id": 1, "references": ["one two three", "four five six"]})
    files = written(tmp_path, gold_jsonl=gold, system_jsonl='{"id": 1, "output": "four five six"}')
    assert values(*files)["wer"] == 0


@pytest.mark.parametrize(
    ("gold", "system", "message"),
    [
        (GOLD, "item,label\nx,cat\n", "None of its ids, such as 'x'"),
        (GOLD, "item,label\n007,0\n7,1\n", "None of the labels of system"),
        (GOLD, "item,first,second\n7,cat,dog\n", "Which of 'first', 'second'"),
        (GOLD, "item,label\n", "no row under it"),
        (GOLD, "", "empty"),
        (GOLD, "item,label\n7,cat\n,dog\n", "line 3: The row has no 'item'"),
        (GOLD, "item,cat,dog\n7,0.5,0.5\n8,high,0\n", "line 3: 'high' in the column 'cat'"),
        (GOLD, "item,score\n7,0.5\n", "positive="),
        (GOLD + "8,dog\n", GOLD, r"gold\.csv, line 6: The item '8' has several different values"),
        (GOLD + "10,N/A\n", GOLD, "line 6: 'N/A' may be a label"),
        ("item,label\n1,1.5\n2,2\n", "item,label\n1,1\n2,two\n", r"system\.csv, line 3: 'two'"),
        ("item,start,end,label\na,3,1,X\n", GOLD, "line 2: A span cannot run from 3 to 1"),
    ],
)
def test_bad_input_names_its_cause(tmp_path, gold, system, message):
    with pytest.raises(InputError, match=message):
        annotool.score(*written(tmp_path, gold_csv=gold, system_csv=system))


@pytest.mark.parametrize(
    "system",
    [
        [1, 0, None],
        [True, False, False],
        (1.0, 0.0, float("nan")),
        np.array([1, 0, 0], dtype=np.uint8),
        pd.Series([1, 0, None], dtype="Int64"),
        pd.Series(["1", "0", None]),
        pl.Series([1, 0, None]),
        pd.DataFrame({"prediction": [1, 0, 0]}),
        pl.DataFrame({"label": ["1", "0", "0"]}),
        [[0.1, 0.9], [0.8, 0.2], [0.7, 0.3]],
        [{1: 0.9, 0: 0.1}, {0: 1.0}, {0: 1.0}],
    ],
)
def test_python_values(system):
    assert values([1, 0, 1], system)["accuracy"] == approx(2 / 3)


@pytest.mark.parametrize(
    ("gold", "system", "kind"),
    [
        ([["PRO", "VER", "NC"]], [["PRO", "NC", "VER"]], "spans"),
        ([["b", "a"], ["a"]], [["a"], ["a"]], "multilabel"),
        (["今天天气很好。"], ["今天天气不错。"], "text"),
        (["the cat sat"], ["the cat sat"], "text"),
        (["very good", "bad"], ["bad", "bad"], "category"),
        ([1, 2], [1.2, 1.9], "rating"),
        ({"q": {"a": 1}}, {"q": ["b", "a"]}, "relevance"),
    ],
)
def test_the_kind_of_python_values(gold, system, kind):
    assert annotool.score(gold, system, intervals=False).kind == kind


def test_scores_that_are_no_probabilities_give_labels_only_with_a_threshold():
    assert value("accuracy", [0, 1], [-3.5, 2.5]) is None
    assert value("accuracy", [0, 1], [-3.5, 2.5], threshold=0) == 1


def test_a_series_is_joined_by_an_index_of_ids():
    assert value("accuracy", {"x": "a", "y": "b"}, pd.Series({"y": "b", "x": "a"})) == 1


def test_a_row_of_totals_is_no_item(tmp_path):
    files = written(tmp_path, gold_csv=GOLD + "Total,4\n", system_csv=GOLD)
    result = annotool.score(*files, intervals=False)
    accuracy = result.systems[0].measures["accuracy"]
    assert (accuracy.value, accuracy.n) == (1, 4)
    assert "1 summary row" in notices(result)["summary_rows"]


@pytest.mark.parametrize(
    ("gold", "system"),
    [
        ("1,B-PER\n2,I-PER\n3,O\n4,O\n", "4,O\n3,O\n2,O\n1,B-PER\n"),
        ("1,DET NOUN VERB\n2,NOUN\n", "2,NOUN\n1,DET NOUN NOUN\n"),
    ],
)
def test_token_accuracy_of_tags_in_a_table(tmp_path, gold, system):
    files = written(tmp_path, gold_csv="item,label\n" + gold, system_csv="item,label\n" + system)
    assert value("token_accuracy", *files) == 0.75


def test_rows_of_single_tags_give_no_spans(tmp_path):
    [tags] = written(tmp_path, tags_csv="item,label\n1,B-PER\n2,I-PER\n")
    with pytest.raises(InputError, match="not a list of spans"):
        value("f1", tags, tags, kind="spans")
