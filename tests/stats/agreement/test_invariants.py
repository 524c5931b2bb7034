"""What holds for every measure on labels and ratings."""

import numpy as np
import pytest
from pytest import approx

import annotool
from annotool.stats.agreement.icc import icc
from annotool.stats.agreement.ratings import Ratings

GENERATOR = np.random.default_rng(5)
TRUTH = GENERATOR.integers(1, 5, size=(60, 1))
NOISY = np.where(GENERATOR.random((60, 3)) < 0.6, TRUTH, GENERATOR.integers(1, 5, size=(60, 3)))
TABLE = np.where(GENERATOR.random((60, 3)) < 0.1, np.nan, NOISY)


def measure(table, level="ordinal", intervals=False, **options):
    found = annotool.agree(table, level=level, measures="all", intervals=intervals, **options)
    return {name: each for name, each in found.measures.items() if each.value is not None}


def values(table, **options):
    return {name: each.value for name, each in measure(table, **options).items()}


@pytest.fixture(params=[2, 3], ids=["two annotators", "three annotators"])
def table(request):
    return TABLE[:, : request.param]


def test_the_order_of_items_does_not_matter(table):
    assert values(table[::-1]) == approx(values(table))


def test_the_order_of_annotators_does_not_matter(table):
    assert values(table[:, ::-1]) == approx(values(table))


def test_the_names_of_labels_do_not_matter(table):
    assert values(table * 7 % 5, level="nominal") == approx(values(table, level="nominal"))


def test_a_scale_can_be_stretched(table):
    assert values(table * 1000) == approx(values(table))


def test_unanswered_items_and_idle_annotators_do_not_matter(table):
    padded = np.pad(table, ((2, 0), (1, 0)), constant_values=np.nan)
    assert values(padded) == approx(values(table))


def test_values_follow_from_their_observed_and_expected_parts(table):
    for name, found in measure(table[:, :2]).items():
        if name.startswith("alpha"):
            assert found.value == approx(1 - found.observed / found.expected)
        elif found.expected is not None:
            assert found.value == approx((found.observed - found.expected) / (1 - found.expected))


def test_intervals_hold_the_value_and_follow_the_seed(table):
    found = measure(table, intervals=True)
    assert all(each.low < each.value < each.high <= 1 for each in found.values())
    assert found == measure(table, intervals=True)
    assert found != measure(table, intervals=True, seed=1)


def test_intervals_narrow_with_the_root_of_the_items(table):
    few, many = (measure(np.tile(table, (n, 1)), intervals=True) for n in (4, 64))
    for name, found in many.items():
        assert (few[name].high - few[name].low) / (found.high - found.low) == approx(4, rel=0.2)


@pytest.mark.parametrize("items", [8, 60])
def test_perfect_agreement_is_1_but_not_certain(items):
    for name, found in measure(TRUTH[:items].repeat(2, axis=1), intervals=True).items():
        assert (found.value, found.high) == approx((1, 1)), name
        assert found.low < 0.999, name


@pytest.mark.parametrize("few", [8, 20])
def test_a_small_iccs_interval_holds_the_truth_where_most_ratings_are_equal(few):
    """The F interval alone holds it three times in four."""
    generator = np.random.default_rng(0)

    def correlation(items):
        slips = generator.integers(-2, 3, (items, 2)) * (generator.random((items, 2)) < 0.15)
        table = generator.integers(2, 7, (items, 1)) + slips
        return icc(Ratings.of(table), np.arange(9.0), model=1)

    true, found = correlation(20_000).value, [correlation(few).estimate() for _ in range(100)]
    assert sum(each.low <= true <= each.high for each in found) >= 93
