"""Small cases whose right results can be worked out on paper."""

import tracemalloc

import numpy as np
import pytest
from pytest import approx

import annotool
from annotool import AnnotoolError
from tests.golds import codes


def agree(*annotators, **options):
    return annotool.agree([list(item) for item in zip(*annotators, strict=True)], **options)


def one_document(*answers, **options):
    return annotool.agree(np.fromiter(answers, object).reshape(1, -1), kind="spans", **options)


def test_an_item_with_one_answer_does_not_lower_alpha():
    assert agree("xyx", ["x", "y", None]).measures["alpha"].value == 1


def test_rows_given_twice_count_once(tmp_path):
    rows = [
        f"{n},{who},{label}"
        for who, labels in [("A", "xxyy"), ("B", "xyyy")]
        for n, label in enumerate(labels)
    ]
    (path := tmp_path / "labels.csv").write_text("\n".join(["item,annotator,label", *rows, *rows]))
    result = annotool.agree(path)
    assert result.measures["cohen_kappa"].value == approx(0.5)
    assert result.measures["alpha"].value == approx(0.5333, abs=1e-4)
    assert any("duplicate" in code for code in codes(result))


def test_a_single_label_leaves_kappa_and_alpha_undefined():
    found = agree("xxx", "xxx", measures="all").measures
    assert found.pop("percent_agreement").value == found.pop("f_measure").value == 1
    assert found["cohen_kappa"].observed == 1
    assert all(each.value is None and "the same" in each.undefined for each in found.values())


def test_with_no_item_answered_twice_everything_is_undefined():
    found = agree(["x", None, "y"], [None, "y", None], measures="all").measures
    assert {each.undefined for each in found.values()} == {"no item has two answers"}


def test_fleiss_takes_the_general_form_when_answers_are_missing():
    found = annotool.agree([[1, 1, 1], [2, 2, None], [1, 1, 2]]).measures
    assert (found["fleiss_kappa"].value, found["alpha"].value) == approx((0.55, 0.5333), abs=1e-4)


def test_cohen_takes_only_the_shared_items():
    kappa = agree("xxyyx", ["x", "y", "y", "y", None]).measures["cohen_kappa"]
    assert (kappa.value, kappa.n) == (approx(0.5), 4)


def test_high_agreement_with_low_kappa_is_explained():
    result = agree([1] * 10, [1] * 9 + [2])
    kappa = result.measures["cohen_kappa"]
    assert (kappa.value, kappa.observed) == approx((0, 0.9))
    assert codes(result) == ["skewed_labels", "few_items"]


def test_a_negative_alpha_is_not_clamped():
    result = agree([1, 2, 1, 2], [2, 1, 2, 1])
    assert result.measures["alpha"].value == approx(-0.75)
    assert "negative" in codes(result)


WORDS = ["low", "mid", "high", "low", "high"], ["mid", "mid", "high", "low", "mid"]


def test_words_in_a_declared_order():
    found = agree(*WORDS, level="ordinal", labels="low,mid,high").measures
    assert (found["kappa_linear"].value, found["alpha"].value) == approx((0.5455, 0.7), abs=1e-4)


@pytest.mark.parametrize("options", [{"level": "ordinal"}, {"measures": ["kappa_linear"]}])
def test_words_are_never_sorted_alphabetically(options):
    with pytest.raises(AnnotoolError, match="order of the labels"):
        agree(*WORDS, **options)


@pytest.mark.parametrize("options", [{}, {"kind": "rating"}, {"labels": "1,2,3,4,5"}])
def test_unused_points_keep_their_place(options):
    result = agree([1, 2, 5, 5, 1], [2, 2, 5, 2, 1], measures=["kappa_quadratic"], **options)
    assert result.measures["kappa_quadratic"].value == approx(0.6269, abs=1e-4)


@pytest.mark.parametrize("unit", [1, 100_000])
def test_interval_alpha_has_no_unit(unit):
    table = np.array([[0, 1, 2, 0], [0, 2, 2, 1]]).T * unit
    assert annotool.agree(table, level="interval").measures["alpha"].value == approx(
        0.7083, abs=1e-4
    )


def test_interval_alpha_on_values_that_all_differ():
    found = agree(np.arange(100), np.arange(100) + 0.5, level="interval").measures
    assert found["alpha"].value == approx(0.99985075, abs=1e-8)


def test_memory_is_linear_in_distinct_values():
    table = np.arange(10_000)[:, np.newaxis] + [0, 0.5]
    annotool.agree(table[:2000], level="interval")
    tracemalloc.start()
    annotool.agree(table, level="interval")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    # A table of every two values would take 3.2 GB.
    assert peak < 100e6


@pytest.mark.parametrize(("weight", "disorder"), [(1, 0.816), (3, 0.848)])
def test_gamma_disorder(weight, disorder):
    a, b = [(0, 4, "X"), (10, 14, "Y"), (20, 22, "X")], [(0, 6, "X"), (10, 14, "X")]
    result = one_document(a, b, gamma_alpha=weight)
    assert result.measures["gamma"].observed == approx(disorder)


@pytest.mark.parametrize(("third", "disorder"), [([], 1), (None, 0)])
def test_marking_nothing_counts_for_gamma_and_not_answering_does_not(third, disorder):
    result = one_document([(0, 4, "X")], [(0, 4, "X")], third)
    assert result.measures["gamma"].observed == approx(disorder)
