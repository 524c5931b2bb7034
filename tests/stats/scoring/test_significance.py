import numpy as np
import pytest
from pytest import approx
from scipy import stats
from statsmodels.stats.multitest import multipletests

import annotool
from annotool.stats.item_statistics import mean_statistics
from annotool.stats.scoring.classes import class_statistics
from annotool.stats.scoring.curves import area_statistics
from annotool.stats.scoring.ratings import spearman_statistics
from annotool.stats.significance import holm, paired_test


def test_on_accuracy_it_is_mcnemars_exact_test():
    gold = np.zeros(100, int)
    first, second = (
        np.repeat([0, 0, 1, 1], [60, 17, 7, 16]),
        np.repeat([0, 1, 0, 1], [60, 17, 7, 16]),
    )
    tallies = (class_statistics(gold, system, 2) for system in (first, second))
    lead, p = paired_test(*tallies, "accuracy", draws=40_000)
    assert lead.value == approx(0.1)
    assert p == approx(stats.binomtest(17, 24).pvalue, abs=0.004)


def test_the_interval_holds_zero_where_the_test_finds_no_difference():
    gold = np.arange(30) % 3
    wrong = np.where(np.arange(30) < 5, (gold + 1) % 3, gold)
    lead, p = paired_test(
        class_statistics(gold, gold, 3), class_statistics(gold, wrong, 3), "accuracy"
    )
    assert p > 0.05
    assert lead.low <= 0 < lead.value < lead.high


def test_labels_that_the_gold_lacks_do_not_widen_macro_recall():
    gold = np.arange(300) % 3
    system = np.where(np.arange(300) < 6, np.arange(300) + 3, gold)
    recall = class_statistics(gold, system, 9).estimates()["macro_recall"]
    assert 0.95 < recall.low < recall.value == approx(0.98)


def test_alike_systems_are_told_apart_one_time_in_twenty():
    generator, trials = np.random.default_rng(0), 400
    rejected = 0
    for seed in range(trials):
        ease = generator.random(40)
        alike = (mean_statistics({"score": ease * generator.random(40)}) for _ in "ab")
        rejected += paired_test(*alike, "score", draws=400, seed=seed)[1] < 0.05
    assert 0.025 < rejected / trials < 0.075


def test_identical_systems_do_not_differ():
    [test] = annotool.score(list("abab"), list("abaa"), list("abaa")).comparisons
    assert (test.difference.value, test.p, test.significant) == (0, 1, False)


def test_a_leaderboard_puts_the_lowest_error_first_and_corrects_its_tests():
    gold = np.linspace(0, 1, 50)
    systems = [gold + error for error in (0.3, 0.1, 0.2)]
    result = annotool.score(gold, *systems, names=["far", "near", "between"])
    assert [system.name for system in result.ranked] == ["near", "between", "far"]
    assert [test.p_corrected for test in result.comparisons] == holm(
        [t.p for t in result.comparisons]
    )
    assert all(test.significant and test.difference.value < 0 for test in result.comparisons)


def test_a_rare_label_has_a_wide_interval_whatever_the_other_labels():
    gold = [*range(1, 30)] * 5 + [0] * 6
    recall = annotool.score(gold, gold).systems[0].labels["0"]["recall"]
    assert 0.4 < recall.low <= stats.beta.ppf(0.025, 6.5, 0.5)


def test_holm_equals_statsmodels():
    p_values = np.random.default_rng(0).random(12) ** 3
    assert holm(p_values.tolist()) == approx(multipletests(p_values, method="holm")[1])


@pytest.mark.parametrize("name", ["roc_auc", "pr_auc", "spearman"])
def test_influences_have_the_spread_of_a_plain_bootstrap(name):
    generator = np.random.default_rng(0)
    truth = generator.random(300) < 0.3
    scores = (truth + generator.normal(size=300)).round(1)
    other = (scores + generator.normal(size=300)).round()

    def tally(rows):
        if name == "spearman":
            return spearman_statistics(other[rows], scores[rows])
        return area_statistics(name, truth[rows, None], scores[rows, None])

    plain = [tally(generator.integers(300, size=300)).values()[name] for _ in range(500)]
    assert tally(np.arange(300)).rows[:, 0].std() / np.sqrt(300) == approx(np.std(plain), rel=0.1)
