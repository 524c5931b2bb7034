"""Weights from one wave of sampling or several."""

import numpy as np
import pytest

from annotool.model.sample import Design, Sample
from annotool.stats.sampling import designs
from annotool.workflow.item_weights import weighting

SIZE = 1000
# A tenth of the population is rare.
RARE = (np.arange(SIZE) < 100).astype(int)


def wave(name, size, random, *, balanced=False, after=(), pool=None, source="pool"):
    pool = np.arange(SIZE) if pool is None else pool
    for earlier in after:
        pool = np.setdiff1d(pool, earlier.items)
    exclude = tuple(earlier.name for earlier in after)
    if balanced:
        design = Design(size, "stratified", by="topic", balanced=True, exclude=exclude)
        draw = designs.stratified(RARE[pool], size, random, balanced=True)
    else:
        design = Design(size, exclude=exclude)
        draw = designs.simple_random(len(pool), size, random)
    return Sample(name, design, source, len(pool), pool[draw.positions], draw.probabilities)


def mask(*parts):
    return np.isin(np.arange(SIZE), np.concatenate(parts))


def rare_share(samples, answered):
    return np.average(RARE[answered], weights=weighting(samples, answered).weights[answered])


@pytest.fixture
def random():
    return np.random.default_rng(0)


def test_one_wave_weighs_each_item_by_the_inverse_of_its_chance(random):
    first = wave("a", 100, random, balanced=True)
    found = weighting([first], mask(first.items))
    assert found.weights[first.items].tolist() == [2.0] * 50 + [18.0] * 50
    assert "100 of 1,000 (stratified by topic, balanced, seed 0)" in found.description


@pytest.mark.parametrize("excluding", [True, False])
@pytest.mark.parametrize("balanced", [True, False])
def test_two_waves_estimate_the_population(random, balanced, excluding):
    shares = []
    for _ in range(100):
        first = wave("a", 100, random, balanced=True)
        second = wave("b", 60, random, balanced=balanced, after=[first] if excluding else [])
        answered = mask(first.items, second.items)
        shares.append(rare_share([first, second], answered))
    assert np.mean(shares) == pytest.approx(0.1, abs=0.004)
    assert weighting([first, second], answered).weights[answered].sum() == pytest.approx(SIZE)


def test_equal_chances_need_no_weights(random):
    first = wave("a", 100, random)
    second = wave("b", 30, random, after=[first])
    found = weighting([first, second], mask(first.items, second.items))
    assert found.weights is None
    assert "2 waves" in found.description


def test_waves_that_use_up_the_population_need_no_weights(random):
    first = wave("a", 100, random, balanced=True)
    second = wave("b", 900, random, after=[first])
    assert weighting([first, second], np.ones(SIZE, bool)).weights is None


def test_a_pilot_sample_does_not_weigh_a_fully_answered_project(random):
    assert weighting([wave("a", 100, random, balanced=True)], np.ones(SIZE, bool)).weights is None


def test_a_sample_that_nobody_answered_is_ignored(random):
    trial, real = wave("trial", 800, random), wave("real", 100, random, balanced=True)
    assert rare_share([trial, real], mask(real.items)) == pytest.approx(0.1)


def test_a_few_items_outside_the_sample_keep_the_weights(random):
    first = wave("a", 100, random, balanced=True)
    extra = np.setdiff1d(np.arange(SIZE), first.items)[-5:]
    assert rare_share([first], mask(first.items, extra)) == pytest.approx(0.1, abs=0.002)
    assert "5 other items" in weighting([first], mask(first.items, extra)).description


def test_a_half_answered_wave_still_stands_for_the_population(random):
    first = wave("a", 100, random, balanced=True)
    second = wave("b", 60, random, balanced=True, after=[first])
    answered = mask(first.items, second.items[::2])
    assert rare_share([first, second], answered) == pytest.approx(0.1)


def test_a_sample_of_a_sample_takes_both_chances(random):
    first = wave("a", 100, random, balanced=True)
    inner = wave("b", 50, random, balanced=True, pool=first.items, source="project")
    assert rare_share([first, inner], mask(inner.items)) == pytest.approx(0.1)


def test_without_samples_there_is_nothing_to_say():
    found = weighting([], np.ones(SIZE, bool))
    assert (found.weights, found.description) == (None, "")
