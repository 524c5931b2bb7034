"""Each label is voted on by itself."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from annotool.kinds.consensus import Consensus, Proposals, ballots_of, with_known
from annotool.model.answers import Answers
from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray
from annotool.model.gold import Rule
from annotool.model.progress import Progress, silent
from annotool.model.ragged import offsets_of
from annotool.model.values import Value
from annotool.stats.aggregation import parts
from annotool.stats.aggregation.beliefs import ClassBelief
from annotool.stats.aggregation.dawid_skene import class_probabilities
from annotool.stats.aggregation.voting import Ballots

# Past this, most labels are too rare to have a model each, and fitting those takes minutes.
_MAX_LABELS_APART = 100


class MultilabelConsensus(Consensus):
    def vote(self, votes: Answers, rule: Rule) -> Proposals:
        ballots, labels = ballots_of(votes), _labels_in(votes.values)
        ticked = _ticked(votes, ballots, labels)
        share = ticked.vote_shares(ballots)
        confidence = parts.weakest(ballots, ticked.item, np.maximum(share, 1 - share))
        return _by_support(ballots, labels, ticked, share, confidence)

    def weigh(
        self, votes: Answers, rule: Rule, known: Mapping[int, Value], progress: Progress = silent
    ) -> Proposals:
        labels = _labels_in(votes.values)
        if len(labels) > _MAX_LABELS_APART:
            return _weighed_together(votes, labels, known, progress)
        # Each label has its own model, as an annotator may be good at one and poor at another.
        sets, value, known_value = with_known(votes, known)
        ballots, labels, beliefs = ballots_of(votes), _labels_in(sets), []
        if not labels:
            return self.vote(votes, rule)
        for n, label in enumerate(labels):
            progress("Weighing the annotators", n, len(labels))
            holds = np.array([*(label in entry for entry in sets), MISSING], np.int8)
            chances = class_probabilities(ballots, holds[value], holds[known_value], 2)
            beliefs.append(ClassBelief(ballots, value, holds, chances))
        return self.decide(labels, beliefs)

    def decide(self, classes: Sequence[Any], beliefs: Sequence[ClassBelief]) -> Proposals:
        ballots = beliefs[0].ballots
        answered, every = ballots.votes > 0, np.arange(ballots.item_count)
        confidence, tied = np.where(answered, 1.0, np.nan), np.zeros(len(every), bool)
        kept = np.zeros((len(every), len(classes)), bool)
        for n, belief in enumerate(beliefs):
            chance = belief.probabilities[1].astype(float)
            kept[:, n] = parts.is_kept(chance) & answered
            confidence *= np.maximum(chance, 1 - chance)
            tied |= parts.split_evenly(ballots, every, chance) & answered
        item, part = np.nonzero(kept)
        proposals = _proposals(ballots, classes, item, part, confidence, tied)
        return replace(proposals, beliefs=beliefs, classes=classes)


def _weighed_together(
    votes: Answers, labels: Sequence[str], known: Mapping[int, Value], progress: Progress
) -> Proposals:
    """One model, of the labels that anyone ticked on each item."""
    ballots = ballots_of(votes)
    ticked = _ticked(votes, ballots, labels)
    chance = ticked.probabilities(ballots, ticked.among(known, labels), progress)
    confidence = parts.all_right(ballots, ticked.item, np.maximum(chance, 1 - chance))
    return _by_support(ballots, labels, ticked, chance, confidence)


def _labels_in(sets: Sequence[Any]) -> list[str]:
    return sorted(set().union(*sets))


def _ticked(votes: Answers, ballots: Ballots, labels: Sequence[str]) -> parts.Candidates:
    sets: Sequence[Any] = votes.values
    code = {label: n for n, label in enumerate(labels)}
    ticks = np.array([code[label] for value in sets for label in value], np.int64)
    return parts.Candidates.of(ballots, votes.value, offsets_of(list(map(len, sets))), ticks)


def _by_support(
    ballots: Ballots,
    labels: Sequence[str],
    ticked: parts.Candidates,
    support: FloatArray,
    confidence: FloatArray,
) -> Proposals:
    kept, tied = parts.is_kept(support), parts.split_evenly(ballots, ticked.item, support)
    return _proposals(ballots, labels, ticked.item[kept], ticked.part[kept], confidence, tied)


def _proposals(
    ballots: Ballots,
    labels: Sequence[str],
    item: IntArray,
    label: IntArray,
    confidence: FloatArray,
    tied: BoolArray,
) -> Proposals:
    sets, value = parts.distinct_sets(ballots, item, label, labels)
    return Proposals(list(sets), value, confidence, tied)
