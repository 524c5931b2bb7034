"""Shuffled texts and random labels show nothing."""

import numpy as np
import polars as pl
import pytest

import annotool


def random_texts(seed, items, length):
    words = np.random.default_rng(seed).zipf(1.3, (items, length)) % 3000
    return [" ".join(f"w{word}" for word in row) for row in words]


def labelled(texts, labels):
    ids = [f"i{n}" for n in range(len(texts))]
    return pl.DataFrame({"item": ids, "text": texts, "annotator": "ana", "label": labels})


def test_the_information_in_shuffled_text_is_its_baseline():
    measures = annotool.corpus(random_texts(0, 500, 40)).measures
    found, baseline = (measures[f"{n}mutual_information"].value for n in ("", "shuffled_"))
    assert found > 1
    assert found == pytest.approx(baseline, abs=0.03)


def test_real_order_stands_above_the_baseline():
    measures = annotool.corpus(["a b c d " * 200]).measures
    assert measures["mutual_information"].value == pytest.approx(2, abs=0.01)
    assert measures["shuffled_mutual_information"].value < 0.02


@pytest.mark.parametrize(("items", "length"), [(1, 20_000), (2500, 8)])
@pytest.mark.parametrize("node", [None, "w1"])
def test_a_wide_window_finds_no_attraction_in_shuffled_text(items, length, node):
    texts = random_texts(1, items, length)
    for pair in annotool.corpus(texts, window=10, sort="count", top=5, node=node).collocations:
        assert abs(pair.t) < 4
        assert abs(pair.mi) < 0.1


def test_random_labels_have_no_keywords():
    alarms = 0
    for seed in range(20):
        labels = np.random.default_rng(seed).choice(["x", "y", "z"], 600)
        result = annotool.corpus(labelled(random_texts(seed, 600, 25), labels))
        assert len(result.words_by_label) == 3
        alarms += any(group.words for group in result.words_by_label)
    assert alarms <= 1


def test_a_real_keyword_is_found_among_thousands():
    labels = ["x", "y"] * 300
    texts = [
        text + " refund" * (n < 40 and n % 2) for n, text in enumerate(random_texts(0, 600, 25))
    ]
    found = annotool.corpus(labelled(texts, labels)).words_by_label
    assert {group.label: [w.word for w in group.words] for group in found} == {
        "x": [],
        "y": ["refund"],
    }


def test_the_item_tells_nothing_of_coin_flips():
    flips = np.random.default_rng(0).choice(["x", "y"], (2, 1000))
    answers = pl.DataFrame(
        {"item": [f"i{n}" for n in range(1000)], "ana": flips[0], "ben": flips[1]}
    )
    of_item = annotool.corpus(answers).label_information[0]
    assert of_item.mutual_information == pytest.approx(0.5, abs=0.05)
    assert of_item.shuffled_mutual_information == pytest.approx(0.5, abs=0.01)
