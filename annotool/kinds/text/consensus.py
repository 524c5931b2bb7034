"""Written answers agree when they read the same. The gold text is one that somebody wrote."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from annotool.kinds.consensus import Consensus, Proposals, ballots_of
from annotool.model.answers import Answers, code_values, in_use
from annotool.model.arrays import MISSING, IntArray
from annotool.model.gold import Rule
from annotool.model.progress import Progress, silent
from annotool.model.task import Task
from annotool.model.typed_text import evenly_spaced
from annotool.model.values import Value
from annotool.stats.aggregation.open_choice import likeliest_given
from annotool.stats.aggregation.voting import Winners, plurality


class TextConsensus(Consensus):
    def agree(self, task: Task, rule: Rule, gold: Any, answer: Any) -> bool:
        return evenly_spaced(gold) == evenly_spaced(answer)

    def vote(self, votes: Answers, rule: Rule) -> Proposals:
        reading = _readings(votes.values)[votes.value]
        return _as_written(votes, reading, plurality(votes.item, reading, len(votes.items)))

    def weigh(
        self, votes: Answers, rule: Rule, known: Mapping[int, Value], progress: Progress = silent
    ) -> Proposals:
        readings = _readings([*votes.values, *known.values()])
        reading, known_reading = readings[votes.value], np.full(len(votes.items), MISSING)
        known_reading[list(known)] = readings[len(votes.values) :]
        winners = likeliest_given(ballots_of(votes), reading, known_reading, progress)
        return _as_written(votes, reading, winners)


def _readings(texts: Iterable[Any]) -> IntArray:
    """Equal codes for texts that differ only in white space or in how accents are composed."""
    return code_values(map(evenly_spaced, texts))[1]


def _as_written(votes: Answers, reading: IntArray, winners: Winners) -> Proposals:
    won = reading == winners.choice[votes.item]
    spelling = plurality(votes.item[won], votes.value[won], len(votes.items)).choice
    return Proposals(*in_use(votes.values, spelling), winners.share, winners.tied)
