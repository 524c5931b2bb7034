"""What is particular to each kind's consensus."""

import numpy as np
import pytest

from annotool.kinds import KINDS
from annotool.model.gold import Rule
from annotool.model.task import Scale
from tests.golds import votes_of
from tests.projects import answers_of, task_of

FIVE_POINTS = task_of("rating", scale=Scale(1, 5), declared=True)
WORDS = task_of("rating", ["low", "mid", "high"])
SLIDER = task_of("rating", scale=Scale(0, 100), declared=True)
SPANS = task_of("spans", "XY")


def outcome(task, values, name="majority", **settings):
    """The value and its confidence, or None where the rule leaves it to the lead."""
    rule = Rule(name, **settings)
    proposals = KINDS[task.kind].consensus.vote(votes_of(task, {"a": values}), rule)
    found = proposals.values[proposals.value[0]], round(proposals.confidence[0], 2)
    return found if proposals.settled(rule)[0] else None


@pytest.mark.parametrize(
    ("task", "values", "settings", "expected"),
    [
        (FIVE_POINTS, [2, 3, 4], {}, (3, 1)),
        (FIVE_POINTS, [1, 3, 5], {}, None),
        (FIVE_POINTS, [2, 3, 4], {"tolerance": 0}, None),
        (FIVE_POINTS, [2, 3, 3], {"name": "unanimous"}, None),
        (FIVE_POINTS, [2, 3, 3], {"name": "unanimous", "tolerance": 1}, (3, 1)),
        (FIVE_POINTS, [3, 4], {}, None),
        (FIVE_POINTS, [3, 4], {"average": "mean"}, (3.5, 1)),
        (SLIDER, [40, 45], {}, (42.5, 1)),
        (SLIDER, [0.1, 0.1, 0.1], {"name": "unanimous", "average": "mean"}, (0.1, 1)),
        (WORDS, ["low", "mid", "high"], {}, None),
        (WORDS, ["low", "mid", "high"], {"tolerance": 1}, ("mid", 1)),
        (WORDS, ["low", "high", "high"], {"average": "mean", "tolerance": 1}, ("mid", 1)),
        (WORDS, ["low", "mid"], {"average": "mean", "tolerance": 1}, None),
    ],
)
def test_ratings(task, values, settings, expected):
    assert outcome(task, values, **settings) == expected


def test_labels_are_voted_on_one_by_one():
    task = task_of("multilabel", "xyz")
    assert outcome(task, ["x|y", "y|z", "x|z"]) == (("x", "y", "z"), 0.67)
    assert outcome(task, ["x", "y", "z"]) == ((), 0.67)
    assert outcome(task, ["x|y", "y|z", "x|z"], threshold=0.75) is None


def test_spans_are_voted_on_one_by_one():
    name, place, nested = (0, 4, "X"), (8, 12, "Y"), (0, 2, "Y")
    answers = [[name, nested], [name, place], [place, nested]]
    assert outcome(SPANS, answers) == ((nested, name, place), 0.67)
    assert outcome(SPANS, [[name], [name], [(0, 5, "X")]]) == ((name,), 0.67)
    assert outcome(SPANS, [[name], [], []]) == ((), 0.67)


def test_a_span_that_all_saw_and_marked_differently_is_not_dropped_unseen():
    assert outcome(SPANS, [[(0, 4, "X")], [(0, 5, "X")], [(0, 4, "Y")]]) is None
    assert outcome(SPANS, [[(0, 4, "X")], [(4, 8, "X")], []]) == ((), 0.67)


def test_texts_agree_despite_spacing_and_accents_and_stay_as_written():
    texts = ["un  été", "un  été", "un e\u0301te\u0301 "]
    assert outcome(task_of("text"), texts, "unanimous") == ("un  été", 1)
    assert outcome(task_of("text"), ["Oui", "oui"]) is None


def test_the_model_beats_the_mean_where_raters_differ_in_noise_and_bias():
    random = np.random.default_rng(0)
    truth = random.uniform(20, 80, 400)
    ratings = truth[:, None] + random.normal([0, 0, 6, -6], [2, 2, 12, 12], (400, 4))
    votes = votes_of(SLIDER, {str(n): row for n, row in enumerate(ratings.tolist())})
    proposals = KINDS["rating"].consensus.weigh(votes, Rule("model", tolerance=3), {})
    errors = np.abs(np.array(proposals.values)[proposals.value] - truth)
    assert errors.mean() < np.abs(ratings.mean(axis=1) - truth).mean() / 2
    assert proposals.confidence.mean() == pytest.approx((errors <= 3).mean(), abs=0.15)


def test_among_many_labels_the_model_sides_with_the_reliable_annotator():
    labels = [f"code {n:03}" for n in range(150)]
    rows = [
        (str(n), annotator, (labels[(n + slip * (n % 3 == turn)) % 150],))
        for n in range(300)
        for annotator, slip, turn in (("good", 0, 0), ("fair", 0, 0), ("poor", 7, 0), ("bad", 9, 1))
    ]
    rows += [("last", "good", (labels[0],)), ("last", "poor", (labels[1],))]
    votes = answers_of(task_of("multilabel", labels), rows).votes()
    consensus = KINDS["multilabel"].consensus
    assert consensus.vote(votes, Rule("majority")).tied[-1]
    weighed = consensus.weigh(votes, Rule("model"), {0: (labels[0],)})
    expected = [(labels[n % 150],) for n in range(301)]
    assert [weighed.values[code] for code in weighed.value] == expected
