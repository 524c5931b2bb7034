"""Each span that anyone marked is voted on by itself, with its exact ends and label."""

from collections.abc import Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from annotool.kinds.consensus import Consensus, Proposals, ballots_of
from annotool.model.answers import Answers
from annotool.model.arrays import BoolArray, FloatArray, IntArray
from annotool.model.gold import NO_VALUE
from annotool.model.gold_rule import Rule
from annotool.model.progress import Progress, silent
from annotool.model.values import Span, Value
from annotool.stats.aggregation import parts
from annotool.stats.aggregation.overlaps import Stretches
from annotool.stats.spans.columns import SpanColumns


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
        chance = marked.candidates.probabilities(marked.ballots, marked.among(known), progress)
        kept = parts.is_kept(chance) & marked.stretches.within_room(chance)
        backing = np.where(kept, chance, 1 - chance)
        confidence = parts.all_right(marked.ballots, marked.candidates.item, backing)
        return marked.proposals(chance, kept, confidence)


def _distinct_spans(values: Sequence[Any]) -> tuple[list[Span], IntArray, IntArray, IntArray]:
    """The spans in order, their starts and ends, and the values' offsets into codes for them."""
    spans: list[Span] = list(chain.from_iterable(values))
    columns = SpanColumns.of(values, sorted({span.label for span in spans}))
    order = np.lexsort((columns.label, columns.end, columns.start))
    differs = np.zeros(len(order), bool)
    for column in columns.start, columns.end, columns.label:
        differs |= np.diff(column[order], prepend=-1) != 0
    code = np.empty(len(order), np.int32)
    code[order] = np.cumsum(differs) - 1
    distinct = order[differs]
    bounds = np.array([columns.start[distinct], columns.end[distinct]])
    return [spans[n] for n in distinct.tolist()], bounds, columns.offsets, code


class _Marked:
    """The spans that each item's annotators marked."""

    def __init__(self, votes: Answers) -> None:
        self._spans, bounds, offsets, code = _distinct_spans(votes.values)
        self.ballots = ballots_of(votes)
        self.candidates = parts.Candidates.of(self.ballots, votes.value, offsets, code)
        self.stretches = Stretches(self.candidates, *bounds[:, self.candidates.part])

    def among(self, known: Mapping[int, Any]) -> IntArray:
        """For each candidate, whether its item's known value holds it, or NO_VALUE."""
        item, part = self.candidates.item, self.candidates.part
        holds = np.full(len(item), NO_VALUE)
        rows = np.flatnonzero(np.isin(item, list(known)))
        pairs = zip(item[rows].tolist(), part[rows].tolist(), strict=True)
        holds[rows] = [self._spans[span] in known[index] for index, span in pairs]
        return holds

    def proposals(self, support: FloatArray, kept: BoolArray, confidence: FloatArray) -> Proposals:
        item, part = self.candidates.item, self.candidates.part
        sets, value = parts.distinct_sets(self.ballots, item[kept], part[kept])
        values = [tuple(map(self._spans.__getitem__, entry)) for entry in sets]
        return Proposals(values, value, confidence, parts.split_evenly(self.ballots, item, support))
