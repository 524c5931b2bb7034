"""What the consensus of every kind must do."""

import numpy as np
import pytest

from annotool.kinds import KINDS
from annotool.kinds.consensus import disputed_items
from annotool.model.arrays import MISSING
from annotool.model.gold import Rule
from tests.golds import EXAMPLES, votes_of
from tests.kinds.claim import Claim
from tests.projects import task_of

CLAIMS = "xy", Claim("x", (0, 2), False), Claim("y", (4, 6), True)


@pytest.fixture
def example(kind):
    labels, one, other = EXAMPLES.get(kind, CLAIMS)
    return KINDS[kind].consensus, task_of(kind, labels), one, other


def mixed(task, a, b):
    votes = {"all": [a, a, a], "most": [a, b, b], "tie": [a, b], "one": [b], "none": [None]}
    return votes_of(task, votes).votes()


def values_in(proposals):
    return [None if code == MISSING else proposals.values[code] for code in proposals.value]


def test_votes_are_counted_and_a_tie_is_never_settled(example):
    consensus, task, a, b = example
    rule = Rule("majority")
    proposals = consensus.vote(mixed(task, a, b), rule)
    unanimous, most, _, single, none = values_in(proposals)
    assert (unanimous, most, single, none) == (a, b, b, None)
    np.testing.assert_allclose(proposals.confidence, [1, 2 / 3, 0.5, 1, np.nan])
    assert proposals.tied.tolist() == [False, False, True, False, False]
    assert proposals.settled(rule).tolist() == [True, True, False, True, False]
    assert proposals.settled(Rule()).tolist() == [True, False, False, True, False]
    assert not proposals.settled(Rule("majority", threshold=0))[2]


def test_disputed_items_are_those_whose_votes_differ(example):
    assert disputed_items(mixed(*example[1:])).tolist() == [1, 2]


def test_no_votes_give_no_values(example):
    consensus, task, *_ = example
    assert values_in(consensus.vote(votes_of(task, {"a": [None]}).votes(), Rule())) == [None]


@pytest.mark.parametrize("method", ["vote", "weigh"])
def test_the_order_of_the_rows_changes_nothing(example, method):
    consensus, task, a, b = example
    votes, more = mixed(task, a, b), [{}] if method == "weigh" else []
    first, second = (
        getattr(consensus, method)(rows, Rule("model"), *more)
        for rows in (votes, votes.where(np.arange(len(votes))[::-1]))
    )
    assert values_in(first) == values_in(second)
    np.testing.assert_allclose(first.confidence, second.confidence, atol=1e-5)


def test_the_model_trusts_whoever_the_known_items_bear_out(example):
    consensus, task, a, b = example
    votes = {str(n): [a, b] if n % 2 else [b, a] for n in range(60)}
    answers = votes_of(task, votes)
    kind = KINDS[task.kind]
    for trusted in 0, 1:
        truth = [kind.coerce(task, values[trusted]) for values in votes.values()]
        proposals = consensus.weigh(answers, Rule("model"), dict(enumerate(truth[:50])))
        assert values_in(proposals)[50:] == truth[50:]
        assert ((proposals.confidence > 0.5) & (proposals.confidence <= 1)).all()


def test_the_model_copes_with_one_value_throughout(example):
    consensus, task, _, b = example
    proposals = consensus.weigh(votes_of(task, {"a": [b, b], "b": []}), Rule("model"), {})
    assert values_in(proposals) == [b, None]
    assert proposals.confidence[0] > 0.5 and np.isnan(proposals.confidence[1])
