"""What holds for every measure of every kind."""

import json
from itertools import product

import numpy as np
import pytest
from pytest import approx

import annotool
from annotool.kinds import KINDS
from annotool.kinds.measures import MEASURES, merit
from annotool.model.estimate import Estimate
from annotool.model.preferences import ranking_of
from annotool.reports.terminal import plain_text
from tests.scores import scored, values

SIZE = 40


def draw(kind, generator, names="abc"):
    def label():
        return names[generator.integers(3)]

    makers = {
        "category": label,
        "multilabel": lambda: sorted({label() for _ in range(generator.integers(3))}),
        "rating": lambda: int(generator.integers(1, 6)),
        "spans": lambda: [(n, n + int(generator.integers(1, 4)), label()) for n in (0, 5)],
        "tokens": lambda: [label() for _ in range(4)],
        "preference": lambda: ranking_of(dict(enumerate(generator.integers(3, size=3).tolist()))),
        "claim": lambda: (label(), (0, int(generator.integers(1, 3))), True),
        "text": lambda: " ".join(label() for _ in range(6)),
        "relevance": lambda: {f"d{n}": int(generator.integers(3)) + (n == 0) for n in range(4)},
    }
    return {f"i{n}": makers[kind]() for n in range(SIZE)}


def sides(kind, names="abc"):
    """A gold, and a system that copies it on every second item."""
    gold, other = (draw(kind, np.random.default_rng(seed), names) for seed in (1, 2))
    return gold, {item: (gold, other)[n % 2][item] for n, item in enumerate(gold)}


def everything(kind, gold, system):
    return values(gold, system, kind=kind, measures="all")


def test_every_measure_on_offer_is_in_the_table(kind):
    assert {name.partition("@")[0] for name in KINDS[kind].scoring.offered} <= MEASURES.keys()


def test_the_order_of_items_does_not_matter(kind):
    gold, system = sides(kind)
    backwards = [dict(reversed(side.items())) for side in (gold, system)]
    expected = approx(everything(kind, gold, system))
    assert everything(kind, gold, backwards[1]) == expected
    assert everything(kind, backwards[0], system) == expected
    signatures = {
        annotool.score(g, system, kind=kind, intervals=False).signature
        for g in (gold, backwards[0])
    }
    assert len(signatures) == 1


def test_the_names_of_labels_do_not_matter(kind):
    assert everything(kind, *sides(kind, "zxy")) == approx(everything(kind, *sides(kind)))


def test_having_every_item_twice_changes_no_score(kind):
    gold, system = sides(kind)
    twice = [side | {f"{item}'": v for item, v in side.items()} for side in (gold, system)]
    assert everything(kind, *twice) == approx(everything(kind, gold, system))


def test_the_gold_itself_cannot_be_beaten(kind):
    gold, system = sides(kind)
    perfect, other = (scored(gold, s, kind=kind, measures="all") for s in (gold, system))
    for name, estimate in perfect.measures.items():
        assert merit(name, estimate) >= merit(name, other.measures[name]) - 1e-12, name
    assert not perfect.losses.any()
    assert other.losses[1::2].any() and not other.losses[::2].any()


@pytest.mark.parametrize(
    "dropped", [slice(1, None, 2), slice(0, None, 2), slice(1, 2), slice(1, None)]
)
def test_a_missing_prediction_never_raises_a_score(kind, dropped):
    gold, system = sides(kind)
    fewer = {item: system[item] for item in system.keys() - set(list(system)[dropped])}
    whole, partial = (scored(gold, s, kind=kind, measures="all") for s in (system, fewer))
    assert partial.counts["missing"] == SIZE - len(fewer)
    for name, estimate in partial.measures.items():
        assert merit(name, estimate) <= merit(name, whole.measures[name]) + 1e-12, name


@pytest.mark.parametrize("missing", [[0], [0, 5], [1, 4, 8]])
def test_missing_categories_score_just_under_the_worst_answers(missing):
    gold, system = list("aaaabbbccd"), list("aabababcdd")

    def with_answers(answers):
        given = dict(zip(missing, answers, strict=True))
        said = [given.get(item, label) for item, label in enumerate(system)]
        return scored(gold, said, beta=2).measures

    found = with_answers([None] * len(missing))
    filled = list(map(with_answers, product("abcd", repeat=len(missing))))
    for name in ("macro_f1", "macro_precision", "weighted_f1", "macro_f_beta", "micro_f1"):
        worst = min(measures[name].value for measures in filled)
        assert worst - 0.02 < found[name].value <= worst + 1e-12, name
    assert found["micro_precision"].value == approx(found["accuracy"].value)


def test_a_missing_score_never_raises_an_area_however_the_scores_tie():
    generator, areas = np.random.default_rng(0), ["roc_auc", "pr_auc"]
    for _ in range(40):
        gold, said = [0, 1, *generator.integers(2, size=6)], generator.choice([0.2, 0.5, 0.8], 8)
        before = values(gold, said, measures=areas)
        for item in generator.permutation(8)[:4]:
            said[item] = np.nan
            after = values(gold, said, measures=areas)
            assert all(after[name] <= before[name] + 1e-12 for name in areas), (gold, said)
            before = after


def test_a_positive_item_with_no_score_is_never_found():
    system = scored([1, 0, 1, 1], [0.9, 0.8, 0.7, np.nan])
    assert system.measures["pr_auc"].value == approx((1 + 2 / 3 + 0) / 3)
    [curve] = system.comparison.curves()
    assert np.diff(curve.recall) @ curve.precision[1:] == approx(system.measures["pr_auc"].value)


@pytest.mark.parametrize(
    ("gold", "said", "labels", "mae"),
    [
        ([2, 3, 3, 4], [None, 3, 3, 4], [1, 2, 3, 4, 5], 4 / 4),
        # Leaving out a wild rating gains nothing.
        ([2, 3, 3, 4], [99, 3, 3, 4], [1, 2, 3, 4, 5], 4 / 4),
        ([2, 3, 3, 4], [5.5, 3, 3, 4], [1, 2, 3, 4, 5], 3.5 / 4),
        # The answer that is missing could be any number.
        ([1, 1, 5, 5], [None, 1, 5, 5], None, None),
    ],
)
def test_a_missing_rating_is_the_worst_only_on_a_scale_with_ends(gold, said, labels, mae):
    found = values(gold, said, kind="rating", labels=labels and list(map(str, labels)))
    assert (found["mae"], found["rmse"] is None) == (mae, mae is None)
    assert found["accuracy"] <= 3 / 4


def test_few_missing_among_many_categories_cost_little():
    gold = [item % 100 for item in range(5000)]
    found = scored(gold, [None] * 50 + gold[50:]).measures
    assert found["macro_f1"].value == approx(0.99, abs=1e-3)


@pytest.mark.parametrize("label", [0, 1])
def test_scores_against_a_gold_of_one_class_have_no_roc_area(label):
    found = scored([label] * 2, [0.2, 0.9]).measures
    assert (found["accuracy"].value, found["roc_auc"].value) == (0.5, None)


def test_a_label_on_every_item_has_no_specificity():
    assert scored(["a", "a"], ["a", "a"]).measures["specificity"].value is None
    assert scored([{"a"}, {"a", "b"}], [{"a"}, {"a", "b"}]).measures["specificity"].value == 1


def test_swapping_the_sides_swaps_precision_and_recall(kind):
    gold, system = sides(kind)
    there, back = everything(kind, gold, system), everything(kind, system, gold)
    symmetric = {
        "accuracy",
        "micro_f1",
        "macro_f1",
        "partial_f1",
        "mcc",
        "mae",
        "pearson",
        "rougeL",
    }
    for name in there.keys() & symmetric:
        assert there[name] == approx(back[name]), name
    for name in there.keys() & {"micro_precision", "macro_precision", "rouge1_precision"}:
        assert there[name] == approx(back[name.replace("precision", "recall")]), name


def test_every_score_has_an_interval_around_it_or_a_reason(kind):
    for name, estimate in scored(
        *sides(kind), kind=kind, measures="all", intervals=True
    ).measures.items():
        if estimate.value is None:
            assert estimate.undefined, name
        else:
            assert estimate.low <= estimate.value <= estimate.high, name
            assert estimate.low < estimate.high, name


@pytest.mark.parametrize("size", [1, SIZE])
def test_a_whole_result_shows_and_is_plain_json(kind, size):
    gold, system = (dict(list(side.items())[-size:]) for side in sides(kind))
    result = annotool.score(gold, system, gold, dict(list(system.items())[:5]), kind=kind)
    content = json.loads(json.dumps(result.to_json(), allow_nan=False))
    lead = result.headline[0]
    assert Estimate(**content["systems"][0]["measures"][lead]) == result.systems[0].measures[lead]
    assert len(content["comparisons"]) == 3
    text = plain_text(result, details=True)
    assert result.signature in text and "nan" not in text.split()
    assert "<table" in result._repr_html_()
