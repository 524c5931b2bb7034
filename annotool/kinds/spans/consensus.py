"""Each span that anyone marked is voted on by itself, with its exact ends and label.

An attribute or a relation is voted on by those who marked its spans.
"""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from annotool.kinds.consensus import Consensus, Proposals, ballots_of
from annotool.kinds.spans.parts import SpanParts, detail_parts, question_of, span_part
from annotool.model.answers import Answers
from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray
from annotool.model.coded_tuples import CodedTuples, entries_in
from annotool.model.columnar import concatenated
from annotool.model.gold import Rule
from annotool.model.parts import Part, PartVotes
from annotool.model.progress import Progress, silent
from annotool.model.task import Task
from annotool.model.values import Span, SpanList, are_plain
from annotool.stats.aggregation import parts
from annotool.stats.aggregation.parts import Stretches
from annotool.stats.aggregation.voting import Ballots

_PARTS = SpanParts()


class _Tally(NamedTuple):
    """For each candidate: the share of votes for it or its probability, and what follows."""

    support: FloatArray
    kept: BoolArray
    agreement: FloatArray
    confidence: FloatArray


class SpansConsensus(Consensus):
    def depends_on(self, task: Task) -> tuple[object, ...]:
        # This also outdates the builds of format 0001, which judged whole documents.
        return "by part", [a.name for a in task.attributes], [r.name for r in task.relations]

    def vote(self, votes: Answers, rule: Rule) -> Proposals:
        marked, details = _Marked(votes), _Details(votes)
        return _proposals(marked, details, marked.vote(), details.vote())

    def weigh(
        self, votes: Answers, rule: Rule, known: Mapping[int, Any], progress: Progress = silent
    ) -> Proposals:
        marked, details = _Marked(votes), _Details(votes)
        taught = {item: set(_PARTS.split(value)) for item, value in known.items()}
        return _proposals(marked, details, marked.weigh(taught, progress), details.weigh(taught))


def _weighed(chance: FloatArray, kept: BoolArray, by_vote: _Tally) -> _Tally:
    agreement = np.where(kept, by_vote.support, 1 - by_vote.support)
    agreement = np.where(kept == by_vote.kept, by_vote.agreement, agreement)
    return _Tally(chance, kept, agreement, np.where(kept, chance, 1 - chance))


class _Marked:
    """The spans that each item's annotators marked."""

    def __init__(self, votes: Answers) -> None:
        values = CodedTuples.of(votes.values)
        spans = values.entries
        bare = values.as_sets(SpanList.of(spans) if are_plain(spans) else [s.bare for s in spans])
        self.spans: Sequence[Span] = bare.entries
        self.ballots = ballots_of(votes)
        self.candidates = parts.Candidates.of(self.ballots, votes.value, bare.offsets, bare.code)
        extents = SpanList.of(self.spans).take(self.candidates.part)
        self.stretches = Stretches(self.candidates, extents.start, extents.end)
        self.parts = _PARTS.from_values(CodedTuples.singles(self.spans))

    def vote(self) -> _Tally:
        share = self.candidates.vote_shares(self.ballots)
        kept = parts.is_kept(share)
        backing = self.stretches.backing(self.ballots, share, kept)
        return _Tally(share, kept, backing, backing)

    def weigh(self, known: Mapping[int, set[Part]], progress: Progress) -> _Tally:
        taught = self.candidates.among(known, self.parts)
        chance = self.stretches.probabilities(self.ballots, taught, progress)
        kept = parts.is_kept(chance) & self.stretches.within_room(chance)
        return _weighed(chance, kept, self.vote())

    def rows_of(self, wanted: Sequence[tuple[int, Part]]) -> IntArray:
        """The candidate for each item and span."""
        if not wanted:
            return np.empty(0, np.int64)
        code, width = {part: n for n, part in enumerate(self.parts)}, len(self.spans)
        keys = [item * width + code[part] for item, part in wanted]
        return np.searchsorted(self.candidates.item * width + self.candidates.part, keys)


class _Details:
    """The attributes and relations that each item's annotators gave."""

    def __init__(self, votes: Answers) -> None:
        values: Sequence[Any] = votes.values
        is_rich = np.zeros(len(values), bool)
        if not are_plain(entries_in(values)):
            is_rich[:] = [not are_plain(value) for value in values]
        voters: defaultdict[int, list[int]] = defaultdict(list)
        for vote in np.flatnonzero(np.isin(votes.item, votes.item[is_rich[votes.value]])).tolist():
            voters[int(votes.item[vote])].append(vote)
        self.candidates: list[tuple[int, Part]] = []
        questions: dict[Hashable, int] = {}
        question, rows = [], []
        for item, own in sorted(voters.items()):
            answers = [values[code] for code in votes.value[own].tolist()]
            spans = [{span_part(span.bare) for span in answer} for answer in answers]
            given = [{p for span in answer for p in detail_parts(span)} for answer in answers]
            answered = [set(map(question_of, details)) for details in given]
            for part in sorted(set().union(*given)):
                asked, required = question_of(part), _PARTS.requires(part)
                question.append(questions.setdefault((item, asked), len(questions)))
                rows += [
                    (len(self.candidates), vote, part in given[n], asked in answered[n])
                    for n, vote in enumerate(own)
                    if spans[n].issuperset(required)
                ]
                self.candidates.append((item, part))
        self.question = np.array(question, np.int64)
        candidate, vote_of, self._said_yes, self._said_any = np.array(rows, int).reshape(-1, 4).T
        self._ballots = Ballots(candidate, votes.annotator[vote_of], len(self.candidates))

    def vote(self) -> _Tally:
        share, any_share = self._share(self._said_yes), self._share(self._said_any)
        kept = parts.is_kept(share)
        # Those who gave three different values did not vote for having none.
        against = np.where(np.isin(self.question, self.question[kept]), share, any_share)
        backing = np.where(kept, share, 1 - against)
        return _Tally(share, kept, backing, backing)

    def weigh(self, known: Mapping[int, set[Part]]) -> _Tally:
        if not self.candidates:
            return self.vote()
        taught = [part in known[n] if n in known else MISSING for n, part in self.candidates]
        chance = parts.chance_of_yes(self._ballots, self._said_yes, np.array(taught, np.int64))
        order = np.lexsort((-chance, self.question))
        # Rivals that nobody gave together, such as two values of an attribute, exclude each other.
        allowed = self._share(self._said_yes) == self._share(self._said_any)
        allowed[order[np.diff(self.question[order], prepend=-1) != 0]] = True
        return _weighed(chance, parts.is_kept(chance) & allowed, self.vote())

    def _share(self, said: IntArray) -> FloatArray:
        return np.bincount(self._ballots.item, said, len(self.candidates)) / self._ballots.votes


def _proposals(
    marked: _Marked, details: _Details, of_spans: _Tally, of_details: _Tally
) -> Proposals:
    ballots, count = marked.ballots, len(marked.candidates.item)
    tally = _Tally._make(map(np.append, of_spans, of_details))
    needs = [
        (count + n, (item, span))
        for n, (item, part) in enumerate(details.candidates)
        for span in _PARTS.requires(part)
    ]
    extra = [part for _, part in details.candidates]
    votes = PartVotes(
        np.append(marked.candidates.item, np.array([n for n, _ in details.candidates], np.int64)),
        concatenated(marked.parts, extra),
        np.append(marked.candidates.part, len(marked.spans) + np.arange(len(extra))),
        tally.kept,
        tally.agreement,
        tally.confidence,
        parts.is_even(tally.support),
        np.append(marked.stretches.numbers, count + details.question),
        np.array([[row for row, _ in needs], marked.rows_of([s for _, s in needs])], np.int64).T,
    )
    rows = np.flatnonzero(votes.given(votes.kept))
    rows = rows[np.argsort(votes.item[rows], kind="stable")]
    kept = rows[votes.kept[rows]]
    sets, value = parts.distinct_sets(ballots, votes.item[kept], votes.part[kept], votes.parts)
    confidence = parts.weakest(ballots, votes.item[rows], votes.confidence[rows])
    tied = parts.split_evenly(ballots, votes.item[rows], tally.support[rows])
    return Proposals(_PARTS.join_all(sets), value, confidence, tied, votes)
