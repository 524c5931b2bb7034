"""Each span that anyone marked is voted on by itself, with its exact ends and label."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from annotool.kinds.consensus import Consensus, Proposals, ballots_of
from annotool.model.answers import Answers, code_values
from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.gold import Rule
from annotool.model.progress import Progress, silent
from annotool.model.values import Span, Value
from annotool.stats.aggregation import parts
from annotool.stats.aggregation.parts import Stretches
from annotool.stats.ragged import offsets_of


class SpansConsensus(Consensus):
    def vote(self, votes: Answers, rule: Rule) -> Proposals:
        marked = _Marked(votes)
        share = marked.candidates.vote_shares(marked.ballots)
        kept = parts.is_kept(share)
        backing = marked.stretches.backing(marked.ballots, share, kept)
        confidence = parts.weakest(marked.ballots, marked.candidates.item, backing)
        return marked.proposals(share, kept, confidence)

    def weigh(
        self, votes: Answers, rule: Rule, known: Mapping[int, Value], progress: Progress = silent
    ) -> Proposals:
        marked = _Marked(votes)
        taught = marked.candidates.among(known, marked.spans)
        chance = marked.candidates.probabilities(marked.ballots, taught, progress)
        kept = parts.is_kept(chance) & marked.stretches.within_room(chance)
        backing = np.where(kept, chance, 1 - chance)
        confidence = parts.all_right(marked.ballots, marked.candidates.item, backing)
        return marked.proposals(chance, kept, confidence)


def _distinct_spans(values: Sequence[Any]) -> tuple[list[Span], IntArray]:
    """The spans in order, and the place among them of each value's spans, end to end."""
    distinct, code = code_values(chain.from_iterable(values))
    spans: list[Any] = distinct
    order = sorted(range(len(spans)), key=spans.__getitem__)
    return [spans[n] for n in order], np.argsort(order).astype(np.int32)[code]


class _Marked:
    """The spans that each item's annotators marked."""

    def __init__(self, votes: Answers) -> None:
        values: Sequence[Any] = votes.values
        self.spans, code = _distinct_spans(values)
        offsets = offsets_of(list(map(len, values)))
        self.ballots = ballots_of(votes)
        self.candidates = parts.Candidates.of(self.ballots, votes.value, offsets, code)
        bounds = np.array([span[:2] for span in self.spans], np.int64).reshape(-1, 2)
        self.stretches = Stretches(self.candidates, *bounds[self.candidates.part].T)

    def proposals(self, support: FloatArray, kept: BoolArray, confidence: FloatArray) -> Proposals:
        item, part = self.candidates.item, self.candidates.part
        sets, value = parts.distinct_sets(self.ballots, item[kept], part[kept])
        values = [tuple(map(self.spans.__getitem__, entry)) for entry in sets]
        return Proposals(values, value, confidence, parts.split_evenly(self.ballots, item, support))
