"""The stretches of text that spans cover, for many answers at once."""

from typing import NamedTuple

import numpy as np

from annotool.model.arrays import BoolArray, IntArray
from annotool.model.coded_tuples import CodedTuples
from annotool.model.values import SpanList, are_plain


class _Fragments(NamedTuple):
    """Each answer has a range of its own on one line, so that one search serves all answers."""

    # The position of its span among the answers' codes.
    span: IntArray
    start: IntArray
    end: IntArray

    @classmethod
    def of(cls, answers: CodedTuples, room: int) -> "_Fragments":
        span: IntArray = np.arange(len(answers.code))
        if are_plain(answers.entries):
            spans = SpanList.of(answers.entries).take(answers.code)
            start, end = spans.start, spans.end
        else:
            own = CodedTuples.of([entry.fragments for entry in answers.entries]).take(answers.code)
            span, (start, end) = own.owner, np.array(own.entries)[own.code].T
        shift = answers.owner[span] * np.int64(room)
        return cls(span, start + shift, end + shift)

    def regions(self) -> tuple[IntArray, IntArray]:
        """The starts and ends in order, with the fragments that overlap joined."""
        start, end = np.sort(self.start), np.sort(self.end)
        # A region begins where all that began earlier has ended.
        begins = start >= np.append(0, end)[:-1]
        return start[begins], end[np.roll(begins, -1)]


def covered_by(answers: CodedTuples, label: str) -> CodedTuples:
    """For each answer, a span with the `label` over each run of spans that overlap.

    >>> from annotool.model.values import Span
    >>> answer = Span(0, 4, "A"), Span(2, 5, "B"), Span(5, 9, "A", [(6, 7)])
    >>> [span[:2] for span in covered_by(CodedTuples.of([answer]), "X")[0]]
    [(0, 5), (5, 6), (7, 9)]
    """
    room = _room(answers)
    start, end = _Fragments.of(answers, room).regions()
    spans = SpanList(start % room, end % room, np.zeros(len(start), np.int32), [label])
    return CodedTuples.sets(spans, np.arange(len(spans)), start // room, len(answers))


def touching(answers: CodedTuples, others: CodedTuples) -> BoolArray:
    """For each code, whether its span overlaps one of the `others` in the same row."""
    room = max(_room(answers), _room(others))
    own, (start, end) = _Fragments.of(answers, room), _Fragments.of(others, room).regions()
    touches = start.searchsorted(own.end) > end.searchsorted(own.start, "right")
    return np.bincount(own.span[touches], minlength=len(answers.code)) > 0


def _room(answers: CodedTuples) -> int:
    return int(SpanList.of(answers.entries).end.max(initial=0)) + 1
