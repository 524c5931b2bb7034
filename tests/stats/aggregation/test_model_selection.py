"""The model on simulated annotators, in shapes unlike the real sets."""

import tracemalloc

import numpy as np
import pytest

from annotool.model.arrays import MISSING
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
    return likeliest(ballots, choice, np.full(ballots.item_count, MISSING))


@pytest.mark.parametrize(
    ("shape", "least_gain"),
    [
        ({}, 0),
        ({"votes": 5, "spammers": 0.4}, 0.1),
        ({"classes": 2, "skew": 4}, 0.04),
        ({"classes": 5, "near": True}, 0.01),
        ({"classes": 30, "skew": 1}, 0.01),
        ({"classes": 30, "votes": 5, "spammers": 0.4}, 0),
        ({"classes": 80, "votes": 5, "spammers": 0.4}, 0.2),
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


# How many votes each item gets, given the five that it could get.
DESIGNS = {
    "a second after a common label": lambda votes: np.where(votes[:, 0] == 0, 2, 1),
    "a second after a rare label": lambda votes: np.where(votes[:, 0] == 1, 2, 1),
    "two more after a rare label": lambda votes: np.where(votes[:, 0] == 1, 3, 1),
    "a third on disagreement": lambda votes: np.where(votes[:, 0] != votes[:, 1], 3, 2),
    "more on doubtful items": lambda votes: np.where((votes == votes[:, :1]).sum(axis=1) < 4, 4, 1),
}


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("design", DESIGNS)
def test_votes_that_were_asked_for_because_of_others_do_no_harm(design, classes):
    ballots, choice, truth = simulate(classes=classes, votes=5, skew=1)
    votes = choice.reshape(-1, 5)
    asked = (np.arange(5) < DESIGNS[design](votes)[:, None]).ravel()
    chosen = Ballots(ballots.item[asked], ballots.annotator[asked], len(truth))
    winners = fitted(chosen, choice[asked])
    assert (winners.choice == truth).mean() >= (votes[:, 0] == truth).mean() - 0.01


def test_known_gold_exposes_an_annotator_whose_other_votes_are_alone():
    random = np.random.default_rng(0)
    truth, annotator = random.integers(2, size=2000), np.arange(2000) % 4
    choice = np.where(annotator == 0, random.integers(2, size=2000), truth)
    known = np.where(np.arange(2000) < 200, truth, MISSING)
    winners = likeliest(Ballots(np.arange(2000), annotator, 2000), choice, known)
    assert winners.share[annotator == 0].max() < 0.7 < 0.9 < winners.share[annotator > 0].min()


def test_the_model_does_not_change_with_the_number_of_items():
    ballots, choice, _ = simulate(classes=30, near=True, items=500)
    padded = Ballots(ballots.item, ballots.annotator, 250_000)
    assert np.array_equal(fitted(padded, choice).choice[:500], fitted(ballots, choice).choice)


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
