"""Where the parts of some items stand, once the lead's decisions are laid over a rule's outcome.

A decision on a whole item covers the earlier decisions on its parts, and later ones amend it.
"""

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from annotool.kinds.parts import Parts, States
from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray
from annotool.model.columnar import concatenated, first_uses, ranked, taken
from annotool.model.gold import (
    Basis,
    Decisions,
    PartStanding,
    PartState,
    Ruling,
    RulingKind,
    Standing,
    Status,
)
from annotool.model.parts import Part, Verdict, regions_of, touches
from annotool.model.values import Stretch, Value
from annotool.stats.grouping import renumber
from annotool.storage import revisions
from annotool.storage.database import Tx
from annotool.storage.decisions import PartDecisions
from annotool.storage.tasks import StoredTask


class _Source(NamedTuple):
    """Pairs of an item and one of the `parts`."""

    item: IntArray
    parts: Sequence[Part]
    part: IntArray

    @classmethod
    def of(cls, item: IntArray, parts: Sequence[Part], part: IntArray) -> "_Source":
        used, place = renumber(part)
        # Stored parts are parsed on first use, so leave them alone if there are no rows.
        return cls(item, taken(parts, used) if len(used) else [], place)


class PartStates:
    """One row for each part that the rule or a decision names, by item and then by part."""

    def __init__(
        self,
        stored: StoredTask,
        items: IntArray,
        by_rule: Standing,
        whole: Decisions,
        on_parts: PartDecisions,
    ) -> None:
        """The `items` are in ascending order."""
        assert stored.kind.parts
        self.items, self._stored, self._parts = items, stored, stored.kind.parts
        on_parts = on_parts.after(whole).among(items)
        decided = np.flatnonzero(np.isin(whole.item, items))
        # For each item: its basis before any decision on a part, and its latest ruling.
        self.item_basis, self.item_ruling = by_rule.basis[items], np.full(len(items), MISSING)
        self.item_basis[np.isin(items, whole.item)] = whole.basis[decided]
        self.item_ruling[np.isin(items, whole.item)] = whole.ruling[decided]
        self.rulings = {n: whole.rulings[n] for n in np.unique(whole.ruling[decided]).tolist()}
        self.rulings |= {n: on_parts.rulings[n] for n in np.unique(on_parts.ruling).tolist()}

        listed, valued = by_rule.parts.among(items)[0], items[by_rule.value[items] != MISSING]
        decided = decided[whole.value[decided] != MISSING]
        agreed, of_rule, chosen, amended = self._make_rows(
            self._parts_in(valued, by_rule.values_of(valued)),
            _Source.of(listed.item, listed.parts, listed.part),
            self._parts_in(whole.item[decided], taken(whole.values, whole.value[decided])),
            _Source.of(on_parts.item, on_parts.parts, on_parts.part),
        )
        self._set(agreed, *PartState()[:3])
        self._set(of_rule, listed.basis, listed.kept, listed.confidence)
        self._decide_whole(whole.item[decided], chosen)
        self._decide_parts(amended, on_parts)
        np.maximum.at(self.item_ruling, items.searchsorted(on_parts.item), on_parts.ruling)
        self._reopen_retired()

    def of(self, item: int) -> dict[Part, PartState]:
        own = self._slice(item)
        rows = self.rows.where(own)
        columns = rows.basis, rows.kept, rows.confidence, self.ruling[own], self.stale[own]
        # Most rows share their state with many others.
        state = cache(lambda basis, *rest: PartState(Basis(basis), *rest))
        states = map(state, *(column.tolist() for column in columns))
        return dict(zip(taken(rows.parts, rows.part), states, strict=True))

    def applying(self) -> BoolArray:
        """The rows for which all that their part requires is in the gold."""
        rows = self.rows
        applies = self._parts.are_main(rows.parts)[rows.part]
        for item in np.unique(rows.item[~applies]).tolist():
            states = self.of(item)
            applies[self._slice(item)] = [self._parts.applies(part, states) for part in states]
        return applies

    def mark_stale(self, tx: Tx, outrun: Mapping[int, Mapping[int, int]]) -> None:
        """`outrun` is as `decisions.outrun` gives it."""
        for item in np.intersect1d(self.items, list(outrun)).astype(int).tolist():
            found = _are_stale(tx, self._stored, self._parts, item, self.of(item), outrun[item])
            self.stale[self._slice(item)] = list(found)

    def _slice(self, item: int) -> slice:
        return slice(*self.rows.item.searchsorted([item, item + 1]))

    def _parts_in(self, items: IntArray, values: Sequence[Value]) -> _Source:
        split = self._parts.split_all(values)
        return _Source.of(items[split.owner], split.entries, split.code)

    def _make_rows(self, *sources: _Source) -> list[IntArray]:
        """Returns the rows that each source names."""
        parts, rank = ranked(concatenated(*(source.parts for source in sources)))
        ranks = np.split(rank, np.cumsum([len(source.parts) for source in sources[:-1]]))
        width = np.int64(max(len(parts), 1))
        keys = [s.item * width + own[s.part] for s, own in zip(sources, ranks, strict=True)]
        distinct, row = renumber(np.concatenate(keys))
        (item, part), size = np.divmod(distinct, width), len(distinct)
        # Until a source says otherwise, a part is dropped, and nothing speaks for that.
        basis, kept = np.full(size, Basis.DECIDED), np.zeros(size, bool)
        self.rows = PartStanding(parts, part, item, basis, kept, np.zeros(size))
        self.ruling, self.stale = np.full(size, MISSING), np.zeros(size, bool)
        return np.split(row, np.cumsum([len(own) for own in keys[:-1]]))

    def _set(
        self, rows: IntArray, basis: ArrayLike, kept: ArrayLike, confidence: ArrayLike
    ) -> None:
        self.rows.basis[rows], self.rows.kept[rows] = basis, kept
        self.rows.confidence[rows] = confidence

    def _decide(self, rows: IntArray, verdict: IntArray, ruling: IntArray) -> None:
        before = self.rows.kept[rows], self.rows.confidence[rows]
        self._set(rows, *_after(verdict, self._are(ruling, RulingKind.IN_BULK), *before))
        self.ruling[rows] = ruling

    def _are(self, rulings: IntArray, kind: RulingKind) -> BoolArray:
        return np.isin(rulings, [n for n, ruling in self.rulings.items() if ruling.kind is kind])

    def _decide_whole(self, items: IntArray, chosen: IntArray) -> None:
        """These items keep their `chosen` rows, and drop all others."""
        rows = np.flatnonzero(np.isin(self.rows.item, items))
        ruling = self.item_ruling[self.items.searchsorted(self.rows.item[rows])]
        self._decide(rows, np.where(np.isin(rows, chosen), Verdict.KEEP, Verdict.DROP), ruling)
        self.rows.basis[rows[self._are(ruling, RulingKind.IMPORTED)]] = Basis.IMPORTED

    def _decide_parts(self, rows: IntArray, on_parts: PartDecisions) -> None:
        """A decision can build on the last, so each part's first ones are taken, then the next."""
        left = np.arange(len(rows))
        while len(left):
            first = first_uses(rows[left])
            now, left = left[first], np.delete(left, first)
            self._decide(rows[now], on_parts.verdict[now], on_parts.ruling[now])

    def _reopen_retired(self) -> None:
        rows, (task, kind) = self.rows, (self._stored.task, self._stored.kind)
        if task.retired_labels:
            barred = kind.with_retired_label(task, self._parts.to_values(rows.parts))
            in_gold = rows.kept & rows.has(Status.GOLD)
            rows.basis[in_gold & np.isin(rows.part, barred)] = Basis.RETIRED_LABEL


def state_after(verdict: Verdict, ruling: Ruling, before: PartState | None) -> PartState:
    before = before or PartState(kept=False, confidence=0)
    given = verdict, ruling.kind is RulingKind.IN_BULK, before.kept, before.confidence
    basis, kept, confidence = _after(*map(np.array, given))
    return PartState(Basis(int(basis)), bool(kept), float(confidence), ruling.id)


def _after(
    verdict: IntArray, in_bulk: BoolArray, was_kept: BoolArray, confidence: FloatArray
) -> tuple[IntArray, BoolArray, FloatArray]:
    """The basis, whether it is kept and the confidence of each part after a verdict."""
    gray = verdict == Verdict.GRAY
    kept = np.where(gray, was_kept, verdict == Verdict.KEEP)
    basis = np.where(gray, Basis.MARKED, np.where(in_bulk, Basis.ACCEPTED, Basis.DECIDED))
    # Nobody looked at a part that was taken in bulk, so it is only as sure as the rule is.
    return basis, kept, np.where(in_bulk & ~gray, confidence * (kept == was_kept), 1.0)


def _are_stale(
    tx: Tx, stored: StoredTask, parts: Parts, item: int, states: States, outrun: Mapping[int, int]
) -> Iterator[bool]:
    """For each part, whether it is decided and a later answer touches it.

    It does so if it newly speaks against the decision, or brings a rival that nobody had seen.
    """
    past = revisions.for_voting(tx, stored, item)
    ids = [entry.id for entry in past]

    @cache
    def answers_among(count: int) -> dict[str, set[Part]]:
        latest = {entry.answer.annotator: entry.answer.value for entry in past[:count]}
        return {who: set(parts.split(value)) for who, value in latest.items() if value is not None}

    @cache
    def unseen(count: int) -> list[Stretch]:
        new = set().union(*now.values()).difference(*answers_among(count).values())
        undecided = (part for part in new if part in states and states[part].ruling == MISSING)
        return regions_of(part[:2] for part in undecided if not parts.requires(part))

    def is_stale(part: Part, state: PartState) -> bool:
        count = bisect_left(ids, outrun[state.ruling])
        before = answers_among(count)
        for who, answer in now.items():
            given = part in answer
            changed = who not in before or given != (part in before[who])
            against = who in before if state.status is Status.GRAY else given != state.kept
            if changed and against and answer.issuperset(parts.requires(part)):
                return True
        return state.kept and touches(unseen(count), part.start, part.end)

    now = answers_among(len(past))
    return (state.ruling in outrun and is_stale(part, state) for part, state in states.items())
