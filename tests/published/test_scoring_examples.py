"""Worked examples whose values follow from the measures' definitions."""

import unicodedata

import numpy as np
import pytest
from pytest import approx

import annotool
from annotool.model.errors import InputError
from annotool.model.serialising import json_data
from tests.scores import notices, scored, value, values, written


def pairs_from(matrix, labels):
    cells = [
        (g, s)
        for g, row in zip(labels, matrix, strict=True)
        for s, n in zip(labels, row, strict=True)
        for _ in range(n)
    ]
    return [list(side) for side in zip(*cells, strict=True)]


def near(**expected):
    return {name: approx(number, abs=5e-5) for name, number in expected.items()}


def among(found, expected):
    assert {name: found[name] for name in expected} == expected


def test_a_two_by_two_table():
    system = scored(*pairs_from([[30, 20], [10, 50]], ["yes", "no"]))
    found = {name: estimate.value for name, estimate in system.measures.items()}
    among(found, near(sensitivity=0.6, specificity=0.8333, precision=0.75, noise=0.25, silence=0.4))
    among(system.labels["yes"], {"tp": 30, "fp": 10, "fn": 20, "tn": 50})


def test_macro_and_micro_averages():
    gold, system = [], []
    for label, found, wanted, right in (("PER", 90, 100, 80), ("ORG", 15, 20, 10)):
        span = [(0, 1, label)]
        gold += [span] * wanted + [[]] * (found - right)
        system += [span] * right + [[]] * (wanted - right) + [span] * (found - right)
    expected = near(
        macro_precision=0.7778, macro_recall=0.65, micro_precision=0.8571, micro_recall=0.75
    )
    among(values(gold, system), expected)


def test_a_confusion_matrix_with_the_gold_in_rows():
    matrix = [[15, 3, 5], [4, 18, 7], [12, 21, 19]]
    sides = pairs_from(matrix, "abc")
    among(
        values(*sides), near(accuracy=0.5, micro_precision=0.5, micro_recall=0.5, macro_f1=0.5068)
    )
    confusion = json_data(scored(*sides))["confusion"]
    assert (confusion["rows"], confusion["columns"], confusion["counts"]) == (
        "gold",
        "system",
        matrix,
    )


def test_a_confusion_matrix_with_the_gold_in_columns():
    said, gold = pairs_from([[65, 5, 5], [30, 90, 5], [5, 5, 90]], "abc")
    system = scored(gold, said)
    assert system.measures["accuracy"].value == approx(0.8167, abs=5e-5)
    assert system.labels["a"]["precision"].value == approx(0.8667, abs=5e-5)
    assert system.labels["a"]["recall"].value == approx(0.65)


@pytest.mark.parametrize(
    ("gold", "system", "accuracy"),
    [
        ("PRO VER VER PREP NC PREP NP", "PRO VER NC PREP NC PREP NP", 6 / 7),
        ("NA NA NA NA NA NA NP", "NA NA NA NA NA NA NA", 6 / 7),
        ("VBD", "XBD", 0),
    ],
)
def test_token_accuracy(gold, system, accuracy, tmp_path):
    sides = gold.split(), system.split()
    assert value("token_accuracy", *([tags] for tags in sides)) == approx(accuracy)
    assert value("token_accuracy", *sides) == approx(accuracy)
    gold_file, system_file = ("".join(f"word {tag}\n" for tag in tags) for tags in sides)
    files = written(tmp_path, gold_conll=gold_file, system_conll=system_file)
    assert values(*files)["token_accuracy"] == approx(accuracy)


@pytest.mark.parametrize(("strict", "f1", "mode"), [(False, 1, "conlleval"), (True, 0, "strict")])
def test_an_i_tag_that_opens_a_span(strict, f1, mode):
    result = annotool.score([["O", "B-LOC", "I-LOC"]], [["O", "I-LOC", "I-LOC"]], strict=strict)
    assert result.systems[0].measures["f1"].value == f1
    assert f"tags:{mode}" in result.signature


@pytest.mark.parametrize("labels", ["AB", "BA"])
def test_two_spans_in_one_place(labels):
    assert value("f1", [[(0, 1, "A")]], [[(0, 1, label) for label in labels]]) == approx(2 / 3)


@pytest.mark.parametrize(
    ("measure", "gold", "system", "expected"),
    [
        ("wer", ["oui\u00a0!"], ["oui !"], 0),
        ("wer", ["été"], [unicodedata.normalize("NFD", "été")], 0),
        ("wer", ["x y", ""], ["x y", "z"], 0.5),
        ("wer", ["a", "b c d e"], ["z", "b c d e"], 0.2),
        ("rouge1", ["добрый день"], ["добрый день"], 1),
        ("rouge1", ["být"], ["bát"], 0),
        ("rouge1", ["今日は晴れ"], ["今日は雨"], 2 / 3),
        ("rougeL", ["a b\nc d"], ["c d\na b"], 0.5),
        ("rougeLsum", ["a b\nc d"], ["c d\na b"], 1),
        ("bleu", ["a b c d e"], ["a b c x e"], 42.7287),
    ],
)
def test_texts(measure, gold, system, expected):
    assert value(measure, gold, system) == approx(expected, abs=5e-5)


def test_an_empty_reference_leaves_wer_undefined():
    system = scored([""], ["a b c"], measures=["wer"])
    assert system.measures["wer"].value is None
    assert "empty" in system.measures["wer"].undefined
    assert system.parts["wer"]["insertions"] == 3


def test_line_files_of_unequal_length_are_refused(tmp_path):
    with pytest.raises(InputError, match=r"It has 2 lines, and .*gold\.txt has 3"):
        annotool.score(*written(tmp_path, gold_txt="a b\nc d\ne f\n", system_txt="a b\nc d\n"))


def test_ties_go_by_descending_id_whatever_the_rank_column(tmp_path):
    run = "q Q0 d10 1 5 mine\nq Q0 d9 2 5 mine\n"
    assert value("map", *written(tmp_path, qrels_txt="q 0 d10 1\n", run_txt=run)) == 0.5


def test_a_query_that_the_run_lacks_scores_zero():
    result = annotool.score({"1": {"a": 1}, "2": {"b": 1}}, {"1": {"a": 3.0}})
    assert result.systems[0].measures["map"].value == 0.5
    assert "1 query of 2" in notices(result)["missing_predictions"]


def test_one_of_three_relevant_documents():
    found = values({"q": dict.fromkeys("abc", 1)}, {"q": {"a": 1}}, measures="ndcg,ndcg@1,P@5")
    assert found == {"ndcg": approx(0.4693, abs=5e-5), "ndcg@1": 1, "p@5": 0.2}


@pytest.mark.parametrize(("exponential", "ndcg"), [(False, 0.7967), (True, 0.7098)])
def test_graded_relevance(exponential, ndcg):
    sides = {"q": {"a": 1, "b": 3}}, {"q": {"a": 2, "b": 1}}
    assert value("ndcg", *sides, exponential_gain=exponential) == approx(ndcg, abs=5e-5)


def test_weighted_kappas_keep_unused_points_in_place():
    assert value("kappa_quadratic", [1, 2, 5, 5, 1], [2, 2, 5, 2, 1]) == approx(0.6269, abs=5e-5)
    words = ["low", "mid", "high", "low", "high"], ["mid", "mid", "high", "low", "mid"]
    assert value("kappa_linear", *words, labels="low,mid,high") == approx(0.5455, abs=5e-5)
    with pytest.raises(InputError, match="give their order"):
        value("kappa_linear", *words, kind="rating")


def test_cross_entropy_is_in_bits():
    found = values([0, 1, 1, 2], np.tile([0.25, 0.5, 0.25], (4, 1)))
    among(found, near(cross_entropy=1.5, perplexity=2**1.5))
