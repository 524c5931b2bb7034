"""Where items and their parts stand once the lead's decisions are laid over a rule's outcome.

A decision on a whole item covers the earlier decisions on its parts, and later ones amend it.
"""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from annotool.kinds.parts import Parts, States
from annotool.model.arrays import MISSING
from annotool.model.gold import (
    IN_DISPUTE,
    Basis,
    Decisions,
    PartState,
    Ruling,
    RulingKind,
    Standing,
    Status,
)
from annotool.model.item_values import ItemValues
from annotool.model.parts import Part, Verdict, regions_of, touches
from annotool.model.values import Stretch
from annotool.storage import decisions, revisions
from annotool.storage.database import Tx
from annotool.storage.decisions import PartDecision
from annotool.storage.tasks import StoredTask


class ItemParts(NamedTuple):
    """Where each part of one item stands, and the rulings that had a say in it."""

    # The item's own, before any decision on a part.
    basis: Basis
    states: dict[Part, PartState]
    rulings: dict[int, Ruling]


def decided(tx: Tx, stored: StoredTask, by_rule: Standing) -> Standing:
    """The standing with the decisions in force."""
    whole = decisions.in_force(tx, stored)
    standing, parts = by_rule.under(whole), stored.kind.parts
    if parts is None or not (amended := _amended(tx, stored, by_rule, standing, whole)):
        return standing
    return _with_parts(parts, standing, amended)


def of_item(
    tx: Tx, stored: StoredTask, by_rule: Standing, item: int
) -> tuple[Standing, ItemParts | None]:
    """One item as item 0, and its parts if it has any. This is quick on a project of any size."""
    whole = decisions.in_force_on(tx, stored, [item])
    standing = by_rule.only(item).under(replace(whole, item=whole.item - item))
    if further := whole.alternatives.get(item):
        standing = replace(standing, alternatives={0: further})
    if (parts := stored.kind.parts) is None:
        return standing, None
    on_parts, outrun = decisions.on_parts(tx, stored, [item]), decisions.outrun(tx, stored, [item])
    own = _item_parts(tx, stored, by_rule, whole, item, on_parts, outrun.get(item, {}))
    amended = (on_parts or outrun) and own.basis is not Basis.MARKED
    return (_with_parts(parts, standing, {0: own}) if amended else standing), own


def _with_parts(parts: Parts, standing: Standing, amended: Mapping[int, ItemParts]) -> Standing:
    basis, confidence, tied, ruling, stale = (
        getattr(standing, name).copy()
        for name in ("basis", "confidence", "tied", "ruling", "stale")
    )
    values, rulings = {}, dict(standing.rulings)
    for item, own in amended.items():
        live = [state for part, state in own.states.items() if parts.applies(part, own.states)]
        values[item] = parts.best_value(own.states, standing.value_of(item))
        basis[item] = item_basis(own.basis, {state.basis for state in live})
        counted = (state.confidence for state in live if state.status is not Status.GRAY)
        confidence[item] = min(counted, default=1.0)
        tied[item] = basis[item] in (Basis.TIED, Basis.CONFLICT, Basis.RETIRED_LABEL)
        stale[item] = any(state.stale for state in live)
        ruling[item] = max(own.rulings)
        rulings |= own.rulings
    return replace(
        standing.with_values(ItemValues.of(values)),
        basis=basis,
        confidence=confidence,
        tied=tied,
        ruling=ruling,
        stale=stale,
        rulings=rulings,
        parts=standing.parts.replacing({item: own.states for item, own in amended.items()}),
    )


def item_basis(before: Basis, of_parts: set[Basis]) -> Basis:
    """An item's basis, from the one that it had `before` and those that its parts have now."""
    if before.status is not Status.GOLD and before not in (*IN_DISPUTE, Basis.RETIRED_LABEL):
        return before
    for basis in (Basis.RETIRED_LABEL, Basis.TIED, Basis.DISPUTED, Basis.DECIDED):
        if basis in of_parts:
            return basis
    if Basis.MARKED in of_parts:
        return Basis.DECIDED
    return Basis.ACCEPTED if Basis.ACCEPTED in of_parts else before


def state_after(verdict: Verdict, ruling: Ruling, before: PartState | None) -> PartState:
    if verdict is Verdict.GRAY:
        return PartState(Basis.MARKED, bool(before and before.kept), ruling=ruling.id)
    kept = verdict is Verdict.KEEP
    if ruling.kind is not RulingKind.IN_BULK:
        return PartState(Basis.DECIDED, kept, ruling=ruling.id)
    # Nobody looked at it, so it is only as sure as the rule is.
    sure = before.confidence if before and before.kept == kept else 0.0
    return PartState(Basis.ACCEPTED, kept, sure, ruling.id)


def _amended(
    tx: Tx,
    stored: StoredTask,
    by_rule: Standing,
    standing: Standing,
    whole: Decisions,
) -> dict[int, ItemParts]:
    """The items with a decision on a part, or with an answer that came after a decision."""
    on_parts: defaultdict[int, list[PartDecision]] = defaultdict(list)
    for entry in decisions.on_parts(tx, stored):
        on_parts[entry.item].append(entry)
    outrun = decisions.outrun(tx, stored)
    return {
        item: _item_parts(tx, stored, by_rule, whole, item, on_parts[item], outrun.get(item, {}))
        for item in sorted({*on_parts, *outrun})
        if item < len(standing) and standing.basis[item] != Basis.MARKED
    }


def _item_parts(
    tx: Tx,
    stored: StoredTask,
    by_rule: Standing,
    whole: Decisions,
    item: int,
    on_parts: Sequence[PartDecision],
    outrun: Mapping[int, int],
) -> ItemParts:
    parts = stored.kind.parts
    assert parts
    basis, states, rulings = Basis(by_rule.basis[item]), parts.states(by_rule, item), {}
    row = np.searchsorted(whole.item, item)
    if row < len(whole) and whole.item[row] == item:
        ruling = whole.rulings[whole.ruling[row]]
        basis, rulings = Basis(whole.basis[row]), {ruling.id: ruling}
        if whole.value[row] != MISSING:
            kept = set(parts.split(whole.values[whole.value[row]]))
            states = {
                part: state_after(Verdict(part in kept), ruling, states.get(part))
                for part in {*states, *kept}
            }
            if ruling.kind is RulingKind.IMPORTED:
                states = {
                    part: state._replace(basis=Basis.IMPORTED) for part, state in states.items()
                }
            on_parts = decisions.after_whole(on_parts, ruling)
    for _, part, verdict, ruling in on_parts:
        states[part], rulings[ruling.id] = state_after(verdict, ruling, states.get(part)), ruling
    gold = [part for part, state in states.items() if stored.task.retired_labels and state.in_gold]
    for n in stored.kind.with_retired_label(stored.task, [part.value for part in gold]):
        states[gold[n]] = states[gold[n]]._replace(basis=Basis.RETIRED_LABEL)
    if outrun:
        states |= _stale_states(tx, stored, parts, item, states, outrun)
    return ItemParts(basis, states, rulings)


def _stale_states(
    tx: Tx, stored: StoredTask, parts: Parts, item: int, states: States, outrun: Mapping[int, int]
) -> dict[Part, PartState]:
    """The decided parts that a later answer touches.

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
    return {
        part: state._replace(stale=True)
        for part, state in states.items()
        if state.ruling in outrun and is_stale(part, state)
    }
