import numpy as np
import pytest
from pytest import approx
from scipy.sparse import csr_array
from scipy.stats import beta

from annotool.model.errors import Cancelled
from annotool.model.progress import silent
from annotool.stats.resampling import Bootstrap, estimates, jackknife_interval

RIGHT_AND_WRONG = np.array([[1, 1], [0, 1]])
NUMBERS = np.column_stack([np.random.default_rng(0).normal(size=20_000), np.ones(20_000)])


def mean(totals):
    return {"mean": totals[:, 0] / totals[:, 1]}


@pytest.mark.parametrize("right", [100, 75])
def test_a_proportion_gets_the_jeffreys_interval(right):
    rows = RIGHT_AND_WRONG.repeat([right, 100 - right], axis=0)
    found = estimates(Bootstrap(rows, unseen=RIGHT_AND_WRONG), mean)["mean"]
    jeffreys = beta(right + 0.5, 100.5 - right).interval(0.95)
    assert (found.low, found.high) == approx(jeffreys, abs=0.01)
    assert found.low < found.value <= found.high


def test_weights_stand_for_repeated_rows():
    weighted = Bootstrap(RIGHT_AND_WRONG, np.array([30, 10]))
    repeated = Bootstrap(csr_array(RIGHT_AND_WRONG.repeat([30, 10], axis=0)))
    assert vars(estimates(weighted, mean)["mean"]) == approx(
        vars(estimates(repeated, mean)["mean"])
    )


def test_many_distinct_rows_are_pooled_without_changing_the_spread():
    sample = Bootstrap(NUMBERS)
    rows, weights = sample.units
    assert len(weights) < 2000
    assert weights @ rows == approx(sample.totals)
    found = estimates(sample, mean)["mean"]
    assert found.high - found.low == approx(2 * 1.96 / 20_000**0.5, rel=0.08)


def test_the_jackknife_of_a_mean_is_students_interval():
    numbers = NUMBERS[:30, 0]
    margin = 2.0452 * numbers.std(ddof=1) / 30**0.5
    found = jackknife_interval(Bootstrap(NUMBERS[:30]), lambda t: mean(t)["mean"], silent)
    assert found == approx((numbers.mean() - margin, numbers.mean() + margin), abs=1e-4)


def test_an_undefined_measure_says_why():
    found = estimates(Bootstrap(np.zeros((3, 2))), mean, undefined={"mean": "no words"})["mean"]
    assert (found.value, found.undefined) == (None, "no words")


def test_resampling_can_be_cancelled():
    def cancel(stage, done=0, total=0):
        if done:
            raise Cancelled

    with pytest.raises(Cancelled):
        estimates(Bootstrap(NUMBERS), mean, progress=cancel)
