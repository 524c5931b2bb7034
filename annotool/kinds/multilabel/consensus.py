"""Each label is voted on by itself."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from annotool.kinds.consensus import Consensus, Proposals, ballots_of, with_known
from annotool.model.answers import Answers
from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.gold import NO_VALUE
from annotool.model.gold_rule import Rule
from annotool.model.progress import Progress, silent
from annotool.model.values import Value
from annotool.stats.aggregation import parts
from annotool.stats.aggregation.ballots import Ballots
from annotool.stats.ragged import offsets_of


class MultilabelConsensus(Consensus):
    def vote(self, votes: Answers, rule: Rule) -> Proposals:
        sets: Sequence[Any] = votes.values
        labels = sorted({label for value in sets for label in value})
        code = {label: n for n, label in enumerate(labels)}
        ticks = np.array([code[label] for value in sets for label in value], np.int64)
        ballots, offsets = ballots_of(votes), offsets_of([len(value) for value in sets])
        ticked = parts.Candidates.of(ballots, votes.value, offsets, ticks)
        share = ticked.vote_shares(ballots)
        kept = parts.is_kept(share)
        confidence = parts.weakest(ballots, ticked.item, np.maximum(share, 1 - share))
        tied = parts.split_evenly(ballots, ticked.item, share)
        return _proposals(ballots, labels, ticked.item[kept], ticked.part[kept], confidence, tied)

    def weigh(
        self, votes: Answers, rule: Rule, known: Mapping[int, Value], progress: Progress = silent
    ) -> Proposals:
        sets, value, known_value = with_known(votes, known)
        labels = sorted({label for entry in sets for label in entry})
        ballots = ballots_of(votes)
        answered, every = ballots.votes > 0, np.arange(ballots.item_count)
        confidence, tied = np.where(answered, 1.0, np.nan), np.zeros(len(every), bool)
        kept = np.zeros((len(every), len(labels)), bool)
        for n, label in enumerate(labels):
            progress("Weighing the annotators", n, len(labels))
            holds = np.array([*(label in entry for entry in sets), NO_VALUE], np.int8)
            chance = parts.chance_of_yes(ballots, holds[value], holds[known_value])
            kept[:, n] = parts.is_kept(chance) & answered
            confidence *= np.maximum(chance, 1 - chance)
            tied |= parts.split_evenly(ballots, every, chance) & answered
        item, part = np.nonzero(kept)
        return _proposals(ballots, labels, item, part, confidence, tied)


def _proposals(
    ballots: Ballots,
    labels: Sequence[str],
    item: IntArray,
    label: IntArray,
    confidence: FloatArray,
    tied: BoolArray,
) -> Proposals:
    sets, value = parts.distinct_sets(ballots, item, label)
    return Proposals([tuple(labels[n] for n in entry) for entry in sets], value, confidence, tied)
