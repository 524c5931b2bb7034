import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from annotool.stats.sampling.designs import (
    Reservoir,
    by_distance,
    normal,
    simple_random,
    stratified,
    systematic,
)

STRATUM = np.repeat([0, 1, 2], [18, 4, 1])
POPULATION = len(STRATUM)
DISTANCE = np.linspace(0, 1, POPULATION) ** 2
DESIGNS = {
    "random": lambda random: simple_random(POPULATION, 7, random),
    "systematic": lambda random: systematic(np.arange(POPULATION), 7, random),
    "stratified": lambda random: stratified(STRATUM, 7, random),
    "balanced": lambda random: stratified(STRATUM, 8, random, balanced=True),
    "too few to go round": lambda random: stratified(STRATUM, 2, random),
    "typical": lambda random: by_distance(STRATUM, DISTANCE, 7, random, unusual=False),
    "unusual": lambda random: by_distance(STRATUM, DISTANCE, 12, random, unusual=True),
}


def assert_uniform(counts, draws, chance):
    assert np.abs(counts / draws - chance).max() < 4 * np.sqrt(chance * (1 - chance) / draws)
    assert chisquare(counts).pvalue > 0.001


def test_random_sampling_is_uniform_over_every_position():
    random = np.random.default_rng(1)
    drawn = [simple_random(12, 3, random).positions for _ in range(6000)]
    assert_uniform(np.bincount(np.concatenate(drawn), minlength=12), 6000, 3 / 12)


@pytest.mark.parametrize(("size", "length"), [(1, 2), (3, 4), (3, 12), (2, 60)])
def test_the_reservoir_is_uniform_over_every_position(size, length):
    counts = np.zeros(length)
    for seed in range(6000):
        reservoir = Reservoir(size, seed)
        reservoir.offer(range(length))
        counts[[record for _, record in reservoir.kept()]] += 1
    assert_uniform(counts, 6000, size / length)


def test_the_reservoir_does_not_depend_on_the_batches():
    whole, pieces = Reservoir(5, 3), Reservoir(5, 3)
    whole.offer(range(1000))
    for start in range(0, 1000, 4):
        pieces.offer(range(start, start + 4))
    assert pieces.kept() == whole.kept()
    assert all(position == record for position, record in whole.kept())


@pytest.mark.parametrize("name", DESIGNS)
def test_the_stated_chances_are_true_so_weighted_estimates_are_unbiased(name):
    random, draws = np.random.default_rng(2), 1000
    weights = np.zeros((draws, POPULATION))
    for row in weights:
        positions, probabilities = DESIGNS[name](random)
        assert len(set(positions)) == len(positions)
        row[positions] = 1 / probabilities
    # Each item stands for itself once on average, which makes any weighted total unbiased.
    outcomes = np.column_stack([np.eye(POPULATION), DISTANCE + STRATUM])
    totals = weights @ outcomes
    error = np.abs(totals.mean(axis=0) - outcomes.sum(axis=0))
    assert (error <= 4 * totals.std(axis=0) / np.sqrt(draws) + 1e-9).all()


@given(st.lists(st.integers(1, 30), min_size=1, max_size=6), st.floats(0, 1), st.booleans())
def test_a_stratified_sample_has_its_size_and_misses_no_stratum(sizes, share, balanced):
    stratum = np.repeat(np.arange(len(sizes)), sizes)
    size = max(1, round(share * len(stratum)))
    positions = stratified(stratum, size, np.random.default_rng(0), balanced=balanced).positions
    assert len(set(positions)) == size
    assert len(set(stratum[positions])) == min(size, len(sizes))


def test_strata_get_their_shares_or_equal_numbers():
    stratum, random = np.repeat([0, 1, 2], [600, 300, 100]), np.random.default_rng(0)
    for balanced, size, counts in [(False, 50, [30, 15, 5]), (True, 400, [150, 150, 100])]:
        draw = stratified(stratum, size, random, balanced=balanced)
        assert np.bincount(stratum[draw.positions]).tolist() == counts


def test_systematic_steps_are_regular_where_they_are_not_whole():
    positions = systematic(np.arange(100), 30, np.random.default_rng(0)).positions
    assert set(np.diff(positions)) == {3, 4}


@pytest.mark.parametrize("seed", range(5))
def test_normal_takes_the_nearest_unused_item(seed):
    values = np.random.default_rng(seed + 10).uniform(0, 10, 40)
    replay = np.random.default_rng(seed)
    replay.random(40)
    unused = set(range(40))
    for target in replay.normal(8, 2, 30):
        unused.remove(min(unused, key=lambda n: abs(values[n] - target)))
    drawn = normal(values, 30, np.random.default_rng(seed), 8, 2).positions
    assert set(drawn) == set(range(40)) - unused
