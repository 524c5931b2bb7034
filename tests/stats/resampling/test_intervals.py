import numpy as np
import pytest
from pytest import approx
from scipy.sparse import csr_array
from scipy.stats import beta

from annotool.model.errors import Cancelled
from annotool.stats.item_statistics import JACKKNIFE, ItemStatistics

RIGHT_AND_WRONG = np.array([[1, 1], [0, 1]])
NUMBERS = np.column_stack([np.random.default_rng(0).normal(size=20_000), np.ones(20_000)])


def mean(totals):
    return {"value": totals[:, 0] / totals[:, 1]}


@pytest.mark.parametrize("right", [100, 75])
def test_a_proportion_gets_the_jeffreys_interval(right):
    rows = RIGHT_AND_WRONG.repeat([right, 100 - right], axis=0)
    found = ItemStatistics(rows, mean, unseen=RIGHT_AND_WRONG).estimate()
    jeffreys = beta(right + 0.5, 100.5 - right).interval(0.95)
    assert (found.low, found.high) == approx(jeffreys, abs=0.01)
    assert found.low < found.value <= found.high


def test_repeats_stand_for_repeated_rows():
    counted = ItemStatistics(RIGHT_AND_WRONG, mean, repeats=np.array([30, 10]))
    repeated = ItemStatistics(csr_array(RIGHT_AND_WRONG.repeat([30, 10], axis=0)), mean)
    assert vars(counted.estimate()) == approx(vars(repeated.estimate()))


def test_many_distinct_rows_are_pooled_without_changing_the_spread():
    sample = ItemStatistics(NUMBERS, mean)
    rows, weights = sample.resampler().units
    assert len(weights) < 2000
    assert weights @ rows == approx(sample.totals)
    found = sample.estimate()
    assert found.high - found.low == approx(2 * 1.96 / 20_000**0.5, rel=0.08)


@pytest.mark.parametrize(("items", "t"), [(2, 12.7062), (3, 4.3027), (30, 2.0452)])
def test_the_jackknife_of_a_mean_is_students_interval(items, t):
    numbers = NUMBERS[:items, 0]
    margin = t * numbers.std(ddof=1) / items**0.5
    found = ItemStatistics(NUMBERS[:items], mean, methods=[JACKKNIFE]).estimate()
    expected = numbers.mean() - margin, numbers.mean() + margin
    assert (found.low, found.high) == approx(expected, abs=1e-4)


def test_an_undefined_measure_says_why():
    found = ItemStatistics(np.zeros((3, 2)), mean, {"value": "no words"}).estimate()
    assert (found.value, found.undefined) == (None, "no words")


def test_resampling_can_be_cancelled():
    def cancel(stage, done=0, total=0):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        ItemStatistics(NUMBERS, mean).estimate(progress=cancel)
