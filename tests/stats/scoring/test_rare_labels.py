import numpy as np

from annotool.stats.scoring.classes import class_tally


def test_the_interval_of_macro_f1_mostly_holds_the_truth_among_rare_labels():
    random, labels, items = np.random.default_rng(0), 20, 100
    share = 1 / np.arange(1, labels + 1)
    share /= share.sum()
    # The system copies the gold 7 times in 10, and otherwise guesses by the labels' shares.
    truth = np.mean(0.7 + 0.3 * share)
    held = 0
    for _ in range(30):
        gold, guess = random.choice(labels, (2, items), p=share)
        system = np.where(random.random(items) < 0.7, gold, guess)
        found = class_tally(gold, system, labels).estimates()["macro_f1"]
        held += found.low <= truth <= found.high
    assert held >= 25
