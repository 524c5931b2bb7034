"""The facet of a kind that turns votes into one value per item."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from annotool.model.answers import Answers
from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray
from annotool.model.gold import Rule
from annotool.model.parts import PartVotes
from annotool.model.progress import Progress, silent
from annotool.model.task import Task
from annotool.model.values import Value
from annotool.stats.aggregation.beliefs import Belief, ClassBelief
from annotool.stats.aggregation.dawid_skene import class_probabilities
from annotool.stats.aggregation.model_selection import (
    MAX_CONFUSION_CLASSES,
    likeliest,
    most_probable,
)
from annotool.stats.aggregation.voting import Ballots, plurality


@dataclass(frozen=True)
class Proposals:
    """The best value for each of `Answers.items`, or MISSING where nobody answered.

    Of tied values one is proposed, and the item is flagged.
    """

    values: Sequence[Value]
    value: IntArray
    # The share of votes behind the value or, from the model, its probability. NaN for no value.
    confidence: FloatArray
    tied: BoolArray
    # From a kind whose values become gold part by part.
    parts: PartVotes | None = None
    # From a model that can say what one more answer would add: a belief about the whole value, or
    # one for each label. `classes` has the values or the labels that they are about.
    beliefs: Sequence[Belief] = ()
    classes: Sequence[Any] = ()
    # The items' texts served as a prior.
    used_text: bool = False

    def settled(self, rule: Rule) -> BoolArray:
        """The items whose value is backed well enough for the rule."""
        return rule.backs(self.confidence) & ~self.tied & (self.value != MISSING)


class Consensus:
    """Votes on whole values. A kind whose values have parts or an order overrides that.

    `votes` is the outcome of `Answers.votes()`. `weigh` needs at least one.
    """

    def fitted(self, votes: Answers, rule: Rule) -> Rule:
        """The rule with whatever it leaves to the data filled in."""
        return rule

    def depends_on(self, task: Task) -> tuple[object, ...]:
        """The settings of the task that can change what a rule says."""
        return ()

    def agree(self, task: Task, rule: Rule, gold: Any, answer: Any) -> bool:
        """Whether an answer backs this gold value, by the rule's standard."""
        return bool(gold == answer)

    def vote(self, votes: Answers, rule: Rule) -> Proposals:
        """Every annotator counts the same."""
        return Proposals(votes.values, *plurality(votes.item, votes.value, len(votes.items)))

    def weigh(
        self, votes: Answers, rule: Rule, known: Mapping[int, Value], progress: Progress = silent
    ) -> Proposals:
        """Annotators count by their estimated reliability.

        The `known` values, by item, teach that estimate. Their own items are still judged by
        their votes, so that the lead can see what the model would have said.
        """
        values, choice, known_choice = with_known(votes, known)
        ballots = ballots_of(votes)
        if len(values) > MAX_CONFUSION_CLASSES:
            return Proposals(values, *likeliest(ballots, choice, known_choice, progress))
        found = class_probabilities(ballots, choice, known_choice, len(values), progress)
        return self.decide(values, [ClassBelief(ballots, choice, np.arange(len(values)), found)])

    def decide(self, classes: Sequence[Any], beliefs: Sequence[ClassBelief]) -> Proposals:
        """The likeliest values, under beliefs such as `weigh` gives."""
        [belief] = beliefs
        winners = most_probable(belief.ballots, belief.probabilities)
        return Proposals(classes, *winners, beliefs=beliefs, classes=classes)


def disputed_items(votes: Answers) -> IntArray:
    """The indexes of the items whose votes are not all the same."""
    some_value = np.zeros(len(votes.items), votes.value.dtype)
    some_value[votes.item] = votes.value
    return np.flatnonzero(np.bincount(votes.item[votes.value != some_value[votes.item]]))


def ballots_of(votes: Answers) -> Ballots:
    return Ballots(votes.item, votes.annotator, len(votes.items))


def with_known(votes: Answers, known: Mapping[int, Value]) -> tuple[list[Any], IntArray, IntArray]:
    """The values in use, each vote's code among them, and each item's known code or MISSING.

    The values are sorted, so that no outcome depends on the order in which answers came.
    """
    voted = [votes.values[code] for code in np.flatnonzero(np.bincount(votes.value)).tolist()]
    values: list[Any] = sorted({*voted, *known.values()})
    codes = {value: code for code, value in enumerate(values)}
    recoded = np.array([codes.get(value, MISSING) for value in votes.values], np.int32)
    known_code = np.full(len(votes.items), MISSING)
    known_code[list(known)] = [codes[value] for value in known.values()]
    return values, recoded[votes.value], known_code
