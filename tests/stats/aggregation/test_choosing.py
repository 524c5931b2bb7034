"""The model on simulated annotators, in shapes unlike the real sets."""

import tracemalloc

import numpy as np
import pytest

from annotool.model.gold import NO_VALUE
from annotool.stats.aggregation.model_selection import likeliest
from annotool.stats.aggregation.voting import Ballots, plurality


def simulate(items=2000, annotators=40, classes=3, votes=3, spammers=0.0, skew=0.0, near=False):
    """A spammer always gives one class. With `near`, a mistake lands on a neighbouring class."""
    random = np.random.default_rng(0)
    shares = 1 / np.arange(1, classes + 1) ** skew
    truth = random.choice(classes, items, p=shares / shares.sum())
    item = np.repeat(np.arange(items), votes)
    gaps = random.integers(1, annotators // votes + 1, (items, votes)).cumsum(axis=1)
    annotator = (random.integers(annotators, size=(items, 1)) + gaps).ravel() % annotators
    slip = random.choice([-1, 1], len(item)) if near else random.integers(1, classes, len(item))
    right = random.random(len(item)) < random.uniform(0.6, 0.95, annotators)[annotator]
    choice = np.where(right, truth[item], (truth[item] + slip) % classes)
    choice = np.where(annotator < spammers * annotators, annotator % 2, choice)
    return Ballots(item, annotator, items), choice, truth


def fitted(ballots, choice):
    return likeliest(ballots, choice, np.full(ballots.item_count, NO_VALUE))


@pytest.mark.parametrize(
    ("shape", "least_gain"),
    [
        ({}, 0),
        ({"votes": 5, "spammers": 0.4}, 0.1),
        ({"classes": 2, "skew": 4}, 0.04),
        ({"classes": 5, "near": True}, 0.01),
        ({"classes": 40, "skew": 1}, 0.02),
        ({"annotators": 3, "items": 300}, 0),
        ({"votes": 2}, 0.03),
        ({"annotators": 2000}, -0.005),
    ],
    ids=str,
)
def test_it_does_at_least_as_well_as_counting(shape, least_gain):
    ballots, choice, truth = simulate(**shape)
    counted = plurality(ballots.item, choice, len(truth)).choice
    winners = fitted(ballots, choice)
    right = winners.choice == truth
    assert right.mean() >= (counted == truth).mean() + least_gain
    surer = winners.share > np.median(winners.share)
    assert right[surer].mean() > right[~surer].mean()


def test_lone_votes_prove_nobody_reliable():
    ballots, choice, _ = simulate(votes=1, classes=2)
    winners = fitted(ballots, choice)
    assert (winners.choice == choice).all()
    assert winners.share.max() < 0.8


def test_thousands_of_annotators_and_hundreds_of_labels_take_little_memory():
    ballots, choice, truth = simulate(items=30_000, annotators=5000, classes=500)
    tracemalloc.start()
    winners = fitted(ballots, choice)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6
    assert (winners.choice == truth).mean() > 0.9


def test_ties_fall_evenly_among_the_labels():
    winners = plurality(np.repeat(np.arange(100), 2), np.tile([0, 1], 100), 100)
    assert winners.tied.all() and winners.choice.sum() == 50
