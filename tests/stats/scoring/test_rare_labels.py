import numpy as np

from annotool.stats.scoring.classes import class_statistics


def test_the_interval_of_macro_f1_holds_the_truth_among_rare_labels():
    random, labels, items = np.random.default_rng(0), 40, 60
    share = 1 / np.arange(1, labels + 1)
    share /= share.sum()
    # The system copies the gold 9 times in 10, and otherwise guesses by the labels' shares.
    truth = np.mean(0.9 + 0.1 * share)
    held = 0
    for _ in range(20):
        gold, guess = random.choice(labels, (2, items), p=share)
        system = np.where(random.random(items) < 0.9, gold, guess)
        found = class_statistics(gold, system, labels).estimates()["macro_f1"]
        held += found.low <= truth <= found.high
    assert held >= 19


def test_one_right_item_for_each_label_does_not_prove_a_perfect_system():
    each = np.arange(30)
    assert class_statistics(each, each, 30).estimates()["macro_f1"].low < 0.9


def test_common_labels_keep_the_interval_of_the_plain_resamples():
    gold = np.arange(900) % 3
    found = class_statistics(
        gold, np.where(np.arange(900) % 5, gold, (gold + 1) % 3), 3
    ).estimates()
    macro, accuracy = (found[name].high - found[name].low for name in ("macro_f1", "accuracy"))
    assert macro < 1.03 * accuracy
