"""The attributes and relations of many answers, as columns of numbers."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from annotool.model.arrays import BoolArray, IntArray
from annotool.model.ragged import offsets_of, owners, ranges
from annotool.model.values import Span, Spans


@dataclass(frozen=True)
class Statements:
    """What answers say about their spans. Row `i` has those from `offsets[i]` to `offsets[i + 1]`.

    A relation runs from `source` to `target`. An attribute has its span as both, and a span is a
    statement about itself. Equal statements have the same `code`, and a row has each code once.
    """

    code: IntArray
    source: IntArray
    target: IntArray
    # Indexes `names`: the relation's type, or the attribute's name.
    name: IntArray
    # Among the statements with one name and the same ends, it tells an attribute's values apart.
    value: IntArray
    offsets: IntArray
    names: Sequence[str]

    @property
    def counts(self) -> IntArray:
        return np.diff(self.offsets)

    @cached_property
    def row(self) -> IntArray:
        return owners(self.offsets)

    def of_rows(self, rows: IntArray) -> tuple[IntArray, IntArray]:
        """For each statement of these rows: its row's position among them, and its own."""
        counts = self.counts[rows]
        return np.arange(len(rows)).repeat(counts), ranges(self.offsets[rows], counts)

    def where(self, kept: BoolArray) -> Statements:
        own = np.flatnonzero(kept)
        columns = (self.code, self.source, self.target, self.name, self.value)
        code, source, target, name, value = (column[own] for column in columns)
        offsets = np.searchsorted(own, self.offsets)
        return Statements(code, source, target, name, value, offsets, self.names)

    def named(self, name: str) -> Statements:
        return self.where(self.name == self.names.index(name))

    def holds(self, rows: IntArray, codes: IntArray) -> BoolArray:
        """Whether each row has the statement with that code."""
        return np.isin(_paired(rows, codes), self._keys)

    @cached_property
    def _keys(self) -> IntArray:
        return _paired(self.row, self.code)


class Matches(NamedTuple):
    """For each pair of rows: the statements of both, of the first and of the second."""

    both: IntArray
    first: IntArray
    second: IntArray


@dataclass(frozen=True)
class Details:
    """Spans are matched by their offsets, gaps and label."""

    spans: Statements
    attributes: Statements
    # Those with a direction.
    relations: Statements
    all_relations: Statements
    # The same as `relations`, but between stretches of text, whatever their labels.
    unlabelled_relations: Statements

    @classmethod
    def of(cls, values: Sequence[Spans]) -> Details:
        """One row for each value."""
        span, place, text = _coder(), _coder(), _coder()
        spans: _Rows = [[(span(s.bare), span(s.bare), "", 0) for s in value] for value in values]
        attributes: _Rows = [
            [(span(s.bare), span(s.bare), k, text(v)) for s in value for k, v in s.attributes]
            for value in values
        ]

        def relations(end: Callable[[Span], int], *, undirected: bool = False) -> Statements:
            return _statements(
                [
                    [
                        (end(s), end(r.target), r.type, 0)
                        for s in value
                        for r in s.relations
                        if r.directed or undirected
                    ]
                    for value in values
                ]
            )

        held = _statements(spans)
        return cls(
            replace(held, code=held.source),
            _statements(attributes),
            relations(lambda s: span(s.bare)),
            relations(lambda s: span(s.bare), undirected=True),
            relations(lambda s: place(s.fragments)),
        )

    def matches(
        self, statements: Statements, first: IntArray, second: IntArray, *, matched: bool = False
    ) -> Matches:
        """With `matched`, a statement counts only if the other row has its spans too.

        >>> a, b = Span(0, 1, "X", attributes={"id": "1"}), Span(2, 3, "X", attributes={"id": "2"})
        >>> details, rows = Details.of([(a, b), (a,)]), (np.array([0]), np.array([1]))
        >>> np.concatenate(details.matches(details.attributes, *rows)).tolist()
        [1, 2, 1]
        >>> np.concatenate(details.matches(details.attributes, *rows, matched=True)).tolist()
        [1, 1, 1]
        """

        def counted(ours: IntArray, theirs: IntArray) -> IntArray:
            if not matched:
                return statements.counts[ours]
            pair, own = statements.of_rows(ours)
            ends = statements.source[own], statements.target[own]
            has_source, has_target = (self.spans.holds(theirs[pair], end) for end in ends)
            return np.bincount(pair[has_source & has_target], minlength=len(ours))

        pair, own = statements.of_rows(first)
        shared = statements.holds(second[pair], statements.code[own])
        both = np.bincount(pair[shared], minlength=len(first))
        return Matches(both, counted(first, second), counted(second, first))


# For each row, the source, target, name and value of its statements.
_Rows = list[list[tuple[int, int, str, int]]]


def _coder() -> Callable[[Hashable], int]:
    """A function that numbers whatever it is given, from 0."""
    codes: dict[Hashable, int] = {}
    return lambda thing: codes.setdefault(thing, len(codes))


def _statements(rows: _Rows) -> Statements:
    distinct = [dict.fromkeys(row) for row in rows]
    flat = [statement for row in distinct for statement in row]
    names = sorted({name for _, _, name, _ in flat})
    code, position = _coder(), {name: n for n, name in enumerate(names)}
    table = [(code(s), s[0], s[1], position[s[2]], s[3]) for s in flat]
    codes, source, target, name, value = np.array(table, np.int64).reshape(-1, 5).T
    offsets = offsets_of(list(map(len, distinct)))
    return Statements(codes, source, target, name, value, offsets, names)


def _paired(rows: IntArray, codes: IntArray) -> IntArray:
    return (rows.astype(np.int64) << 32) + codes
