"""Strengths against a logistic regression, and rank correlations against SciPy."""

import numpy as np
import pytest
from pytest import approx
from scipy.stats import friedmanchisquare, kendalltau, spearmanr
from sklearn.linear_model import LogisticRegression

import annotool
from annotool.stats.preferences.kendall import kendall_w
from annotool.stats.preferences.pairs import RankingPairs
from annotool.stats.preferences.strengths import Contests, bradley_terry, win_rates

TRUE = np.array([0.9, 0.2, -0.3, -0.8])


def contests(first, second, score, unit=None):
    unit = np.arange(len(score)) if unit is None else unit
    columns = map(np.asarray, (first, second, score, unit))
    return Contests("abcd"[: max(*first, *second) + 1], *columns, np.ones(len(score)))


def simulated(generator, items, copies=1):
    """All the `copies` of an item's comparison have the same outcome."""
    first = generator.integers(4, size=items)
    second = (first + generator.integers(1, 4, size=items)) % 4
    won = generator.logistic(size=items) < TRUE[first] - TRUE[second]
    columns = first, second, won.astype(float), np.arange(items)
    return contests(*(column.repeat(copies) for column in columns))


def test_strengths_are_those_of_a_logistic_regression():
    found = simulated(np.random.default_rng(0), 300)
    sides = np.eye(4)[found.first] - np.eye(4)[found.second]
    fit = LogisticRegression(C=1e12, fit_intercept=False, tol=1e-10).fit(sides, found.score)
    assert [own.value for own in bradley_terry(found).values()] == approx(fit.coef_[0], abs=1e-5)


@pytest.mark.parametrize(("items", "copies"), [(60, 1), (200, 3)])
def test_intervals_cover_the_truth_also_where_annotators_repeat_each_other(items, copies):
    generator = np.random.default_rng(1)
    rates = (1 / (1 + np.exp(TRUE - TRUE[:, np.newaxis]))).sum(axis=1) / 3 - 1 / 6
    studies = [simulated(generator, items, copies) for _ in range(200)]
    for measure, truth in (bradley_terry, TRUE), (win_rates, rates):
        pairs = (pair for own in studies for pair in zip(measure(own).values(), truth, strict=True))
        covered = [own.low <= true <= own.high for own, true in pairs if own.value is not None]
        assert 0.93 < np.mean(covered) < 0.985


@pytest.mark.parametrize(
    ("found", "reason"),
    [
        (contests([0, 1, 1], [1, 2, 2], [1.0, 1, 0]), "'a' never loses"),
        (contests([0, 2], [1, 3], [0.5, 0.5]), "no comparison connects"),
    ],
)
def test_strengths_that_do_not_exist_say_why(found, reason):
    assert all(
        own.value is None and reason in own.undefined for own in bradley_terry(found).values()
    )


def test_columns_of_names_give_the_same_strengths_and_intervals():
    found = simulated(np.random.default_rng(2), 50, copies=2)
    first, second = (np.array([*found.names])[side] for side in (found.first, found.second))
    public = annotool.bradley_terry(first, second.tolist(), found.score, groups=found.unit)
    for name, own in bradley_terry(found).items():
        assert (public[name].value, public[name].low) == approx((own.value, own.low))


@pytest.mark.parametrize(
    "columns",
    [
        (["x"], ["y"], [2]),
        (["x"], ["x"], [1]),
        (["x"], [None], [1]),
        (["x"], ["y"], ["a"]),
        ([], ["y"], [1]),
    ],
)
def test_columns_that_are_no_comparisons_are_refused(columns):
    with pytest.raises(annotool.InputError):
        annotool.bradley_terry(*columns)


@pytest.mark.parametrize("seed", range(5))
def test_rank_correlations_with_ties(seed):
    ranks = np.random.default_rng(seed).integers(4, size=(3, 7))
    pairs = RankingPairs.of([dict(enumerate(own)) for own in ranks.tolist()])
    both = pairs.overlap(np.array([0]), np.array([1]))
    assert both.kendall_tau()[0] == approx(kendalltau(*ranks[:2]).statistic)
    assert both.spearman()[0] == approx(spearmanr(*ranks[:2]).statistic)
    w = kendall_w(pairs, np.zeros(3, int), np.arange(3)).value
    assert w == approx(friedmanchisquare(*ranks.T).statistic / (3 * 6))
