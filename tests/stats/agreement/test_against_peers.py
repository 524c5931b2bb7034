"""Seeded random tables, measured here and by independent libraries."""

from itertools import combinations, permutations

import jiwer
import krippendorff
import numpy as np
import pytest
from nltk.metrics import edit_distance, jaccard_distance
from nltk.metrics.agreement import AnnotationTask
from pytest import approx
from sacrebleu import corpus_chrf
from sklearn.metrics import cohen_kappa_score, f1_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

import annotool

# Items, annotators and labels: few enough to pack into patterns, and too many.
SHAPES = [(40, 2, 2), (60, 3, 5), (50, 6, 40), (30, 12, 4)]


def random_table(shape, missing):
    items, annotators, labels = shape
    generator = np.random.default_rng(shape)
    guesses = generator.integers(labels, size=(items, annotators))
    table = np.where(generator.random(guesses.shape) < 0.5, guesses[:, :1], guesses)
    return np.where(generator.random(table.shape) < missing, np.nan, table)


def shared_columns(table):
    for pair in combinations(table.T, 2):
        both = ~np.isnan(pair).any(axis=0)
        yield pair[0][both].astype(int), pair[1][both].astype(int)


def value(data, name, **options):
    return annotool.agree(data, measures=[name], intervals=False, **options).measures[name].value


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval", "ratio"])
def test_alpha(shape, level):
    table = random_table(shape, missing=0.25)
    expected = krippendorff.alpha(table.T, level_of_measurement=level)
    assert value(table, "alpha", level=level) == approx(expected, abs=1e-9)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("name", "method"), [("fleiss_kappa", "fleiss"), ("brennan_prediger", "randolph")]
)
def test_fleiss_and_brennan_prediger(shape, name, method):
    table = random_table(shape, missing=0)
    expected = fleiss_kappa(aggregate_raters(table)[0], method)
    assert value(table, name) == approx(expected, abs=1e-9)


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize(
    ("name", "weights"),
    [("light_kappa", None), ("kappa_linear", "linear"), ("kappa_quadratic", "quadratic")],
)
def test_kappas_over_pairs(shape, name, weights):
    table, labels = random_table(shape, missing=0.25), np.arange(shape[2])
    kappas = [
        cohen_kappa_score(*pair, labels=labels, weights=weights) for pair in shared_columns(table)
    ]
    assert value(table, name) == approx(np.mean(kappas), abs=1e-9)


def test_each_pair_has_its_cohen_kappa():
    table = random_table((60, 4, 3), missing=0.25)
    rows = annotool.agree(table, intervals=False).diagnosis.pairs()["by_pair"]
    found = [
        row["cohen_kappa"].value for row in sorted(rows, key=lambda r: (r["first"], r["second"]))
    ]
    assert found == approx([cohen_kappa_score(*pair) for pair in shared_columns(table)], abs=1e-9)


def test_f_measure_of_two_is_macro_f1():
    table = random_table((80, 2, 6), missing=0.2)
    [pair] = shared_columns(table)
    assert value(table, "f_measure") == approx(f1_score(*pair, average="macro"), abs=1e-9)


def nltk_task(rows, **options):
    triples = [
        (who, item, answer) for item, row in enumerate(rows) for who, answer in enumerate(row)
    ]
    return AnnotationTask(triples, **options)


def test_conger_is_nltks_multi_kappa():
    table = random_table((50, 4, 3), missing=0)
    assert value(table, "conger_kappa") == approx(nltk_task(table).multi_kappa(), abs=1e-9)


def test_ac2_by_its_definition():
    table = random_table((30, 3, 4), missing=0)
    weights = 1 - np.subtract.outer(np.arange(4), np.arange(4)) ** 2 / 9
    observed = np.mean([weights[pair] for pair in shared_columns(table)])
    shares = np.bincount(table.astype(int).ravel()) / table.size
    expected = weights.sum() / 12 * (shares * (1 - shares)).sum()
    assert value(table, "gwet_ac2") == approx((observed - expected) / (1 - expected), abs=1e-9)


def masi_distance(one, other):
    """nltk rounds the thirds to two places in some releases."""
    credit = 1 if one == other else 2 / 3 if one <= other or other <= one else 1 / 3
    return 1 - (1 - jaccard_distance(one, other)) * credit


@pytest.mark.parametrize(
    ("name", "distance"), [("alpha", masi_distance), ("alpha_jaccard", jaccard_distance)]
)
def test_alpha_on_sets(name, distance):
    generator = np.random.default_rng(1)
    rows = [
        [generator.choice(list("abcde"), 1 + n % 3).tolist() for n in range(m, m + 3)]
        for m in range(30)
    ]
    expected = nltk_task([map(frozenset, row) for row in rows], distance=distance).alpha()
    assert value(rows, name, kind="multilabel") == approx(expected, abs=1e-9)


TEXTS = [
    ["the cat sat on the mat", "the cat sat on a mat", "a cat sat on the mat today"],
    ["добрый день всем", "добрый день", "добрый вечер всем"],
    ["il pleut", "il pleut", "il pleuvait hier"],
]


def test_measures_on_texts():
    def normalised(one, other):
        return edit_distance(one, other) / max(len(one), len(other))

    ordered_pairs = list(permutations(map(list, zip(*TEXTS, strict=True)), 2))
    found = annotool.agree(TEXTS, kind="text").measures
    assert found["alpha"].value == approx(nltk_task(TEXTS, distance=normalised).alpha(), abs=1e-9)
    assert found["wer"].value == approx(np.mean([jiwer.wer(*pair) for pair in ordered_pairs]))
    chrfs = [corpus_chrf(one, [other]).score for one, other in ordered_pairs]
    assert found["chrf"].value == approx(np.mean(chrfs))


def test_sampled_chance_is_close_to_the_exact_one():
    generator = np.random.default_rng(2)
    table = generator.uniform(1, 9, (1200, 1)) + generator.uniform(0, 4, (1200, 2))
    values = table.ravel()
    pairs = (np.subtract.outer(values, values) / np.add.outer(values, values)) ** 2
    result = annotool.agree(table, level="ratio", measures=["alpha"])
    assert result.measures["alpha"].expected == approx(pairs.sum() / (2400 * 2399), rel=5e-3)
    assert "sampled_chance" in [notice.code for notice in result.notices]


def test_a_small_part_of_a_sampled_study_is_exact():
    table = np.random.default_rng(2).uniform(1, 9, (1200, 3))
    table[20:, 2] = np.nan
    result = annotool.agree(table, level="ratio", measures=["alpha"], intervals=False)
    *_, last = result.diagnosis.pairs()["by_pair"]
    expected = krippendorff.alpha(table[:20, 1:].T, level_of_measurement="ratio")
    assert last["alpha"].value == approx(expected, abs=1e-9)
