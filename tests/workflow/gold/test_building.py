import numpy as np
import pytest

from annotool import Project
from annotool.model.errors import InputError
from annotool.model.gold import Rule
from tests.desks import assign, furnish
from tests.golds import codes, standing_of, voted, votes_of
from tests.projects import store, task_of

VOTES = {"all": "xxx", "most": "xxy", "half": "xxyz", "tie": "xy", "one": "z", "skip": [None]}


def bases(project, *rule, **settings):
    project.gold.build(*rule, **settings)
    return [basis for basis, *_ in standing_of(project).values()]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, "unanimous disputed disputed tied single"),
        ({"rule": "majority"}, "unanimous majority disputed tied single"),
        ({"rule": "majority", "threshold": 0.5}, "unanimous majority majority tied single"),
        ({"rule": "majority", "threshold": 0.67}, "unanimous majority disputed tied single"),
        ({"rule": "majority", "threshold": 0.7}, "unanimous disputed disputed tied single"),
        ({"rule": "majority", "min_votes": 3}, "unanimous majority disputed too_few too_few"),
        ({"min_agreement": 0.6}, "unanimous disputed low_agreement low_agreement single"),
        ({"max_entropy": 1}, "unanimous disputed high_entropy tied single"),
        ({"gray_share": 0.4}, "unanimous disputed low_confidence low_confidence single"),
        ({"rule": "model", "gray_share": 0}, "model model model model single"),
    ],
    ids=str,
)
def test_rules(project, settings, expected):
    assert bases(voted(project, VOTES), **settings) == [*expected.split(), "skipped"]


def test_the_model_breaks_a_tie_only_when_asked_and_says_so(project):
    voted(project, {"a": "xy", "b": "yx"})
    assert bases(project, "model") == ["tied", "tied"]
    assert codes(project.gold.build("model", gray_share=0)) == ["ties_broken"]


def test_an_item_that_most_were_unsure_of_is_gray_unless_none_is_to_be(project):
    voted(project, {"a": "xx", "b": "xx"}, unsure=np.array([True, True, True, False]))
    assert bases(project) == ["unsure", "unanimous"]
    assert bases(project, max_unsure=0) == ["unsure", "unsure"]
    assert bases(project, gray_share=0) == ["unanimous", "unanimous"]


def test_an_item_that_waits_for_an_assigned_answer_is_pending(project):
    voted(project, {"a": "xx", "b": "x", "c": ["x", None]}).gold.build()
    assign(project, "bo", [0, 1, 2], second=[0])
    assert [basis for basis, _ in standing_of(project).values()] == [
        "unanimous",
        "pending",
        "single",
    ]
    frozen = project.gold.freeze("v1")
    assert (frozen.counts["gold"], frozen.counts["gray"], frozen.counts["pending"]) == (2, 1, 1)


def test_a_second_round_is_no_second_vote(project):
    voted(project, {"a": "x"})
    store(project, votes_of(task_of(labels="xyz"), {"a": "y"}, round=np.array([2])))
    assert standing_of(project) == {"a": ("single", "x")}


def crowd(project, items=200):
    random = np.random.default_rng(0)
    truth = random.choice(list("xy"), items, p=[0.8, 0.2])
    # The rare label is the hard one.
    slips = random.random((items, 3)) < np.where(truth == "y", 0.45, 0.05)[:, None]
    votes = np.where(slips, "z", truth[:, None])
    return voted(project, {str(n): row for n, row in enumerate(votes.tolist())})


@pytest.mark.parametrize("rule", ["majority", "model"])
def test_a_preview_foretells_each_build_and_changes_nothing(project, rule):
    crowd(project).gold.decide("0", "y")
    project.gray.mark("1")
    steps = project.gold.preview(rule).steps
    assert codes(project.gold.summary())[0] == "default_rule"
    assert steps[30].lowest_confidence > steps[0].lowest_confidence
    for step in steps[0], steps[7], steps[30]:
        built = project.gold.build(rule, gray_share=step.share)
        assert (built.counts["gold"], built.counts["gray"]) == (step.gold, step.gray)
        assert built.labels == step.labels


def test_a_label_that_is_being_emptied_is_flagged(project):
    built = crowd(project).gold.build("majority", gray_share=0.25)
    assert built.counts["gray"] == 50
    assert [entry.label for entry in built.labels if entry.emptied] == ["y", "z"]
    assert "label_emptied" in codes(built)


def test_deciding_gray_items_does_not_push_others_into_the_gray_share(project):
    crowd(project).gold.build("majority", gray_share=0.1)
    for entry in project.gray.list().items:
        project.gold.decide(entry.item, "y")
    assert project.gold.build("majority", gray_share=0.1).counts["gray"] == 0


@pytest.mark.parametrize(
    ("settings", "code"),
    [
        ({"rule": "best"}, "unknown_rule"),
        ({"gray_share": 20}, "not_a_share"),
        ({"gray_share": float("nan")}, "not_a_share"),
        ({"threshold": 0.8}, "threshold_without_majority"),
        ({"tolerance": 1}, "rule_needs_ratings"),
    ],
)
def test_a_rule_that_makes_no_sense_is_refused(project, settings, code):
    with pytest.raises(InputError) as error:
        voted(project, VOTES).gold.build(**settings)
    assert error.value.code == code


def test_without_answers_there_is_nothing_to_build_or_freeze(project):
    furnish(project, task_of(labels="xy"), texts=2)
    with pytest.raises(InputError, match="Nobody has answered"):
        project.gold.build("model")
    with pytest.raises(InputError, match="is gold yet"):
        project.gold.freeze("v1")
    project.gold.decide("i1", "y")
    assert project.gold.freeze("v1").counts["unanswered"] == 1


@pytest.fixture
def conflicted(project, tmp_path):
    """Ana answered in two packages: differently on the first item, and alike on the second."""
    furnish(project, task_of(labels="xy"), texts=2)
    copies = [tmp_path / f"{first}.annotool" for first in "xy"]
    for path, first in zip(copies, "xy", strict=True):
        project.team.pack("Ana", path)
        with Project.open(path) as package:
            desk = package.desk("Ana")
            desk.answer(first)
            desk.answer("x")
    project.team.merge(*copies)
    return project


@pytest.mark.parametrize(
    "rule", [Rule(), Rule("majority", threshold=0), Rule("model", gray_share=0)], ids=str
)
def test_an_unsettled_merge_conflict_never_becomes_gold(conflicted, rule):
    disputed, agreed = conflicted.items.ids
    assert "merge_conflicts" in codes(conflicted.gold.build(rule))
    assert conflicted.gold.accept(min_confidence=0).items == 0
    explanation = conflicted.gold.explain(disputed)
    assert (explanation.basis.word, explanation.values) == ("conflict", ())
    assert {a.value for a in [*explanation.answers, *explanation.rivals]} == {"x", "y"}
    assert "merge_conflicts" in codes(conflicted.gold.freeze("v1"))
    assert [entry.id for entry in conflicted.gold.version("v1")] == [agreed]


def test_a_conflict_is_not_hidden_in_the_gray_share_and_is_gold_once_settled(conflicted):
    assert conflicted.gold.build(gray_share=1).basis == {"low_confidence": 1, "conflict": 1}
    conflicted.gold.build()
    [conflict] = conflicted.team.conflicts()
    conflicted.team.settle(conflict, take_rival=True)
    assert standing_of(conflicted)[conflict.item.id] == ("single", conflict.rival.answer.value)
