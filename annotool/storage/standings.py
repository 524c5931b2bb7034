"""Where items stand once the lead's decisions are laid over a rule's outcome."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from annotool.kinds.parts import Parts
from annotool.model.arrays import BoolArray, IntArray
from annotool.model.coded_tuples import CodedTuples
from annotool.model.gold import IN_DISPUTE, Basis, PartState, Ruling, Standing, Status, has_status
from annotool.model.item_values import ItemValues
from annotool.model.parts import Part
from annotool.storage import decisions
from annotool.storage.database import Tx
from annotool.storage.part_states import PartStates
from annotool.storage.tasks import StoredTask

# The first of these that one of an item's parts has gives the item's basis.
_BASIS_BY_PART = {
    Basis.RETIRED_LABEL: Basis.RETIRED_LABEL,
    Basis.TIED: Basis.TIED,
    Basis.DISPUTED: Basis.DISPUTED,
    Basis.DECIDED: Basis.DECIDED,
    Basis.MARKED: Basis.DECIDED,
    Basis.ACCEPTED: Basis.ACCEPTED,
}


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
    if parts is None:
        return standing
    on_parts, outrun = decisions.on_parts(tx, stored), decisions.outrun(tx, stored)
    # The items with a decision on a part, or with an answer that came after a decision.
    amended = np.isin(np.arange(len(standing)), np.append(on_parts.item, np.fromiter(outrun, int)))
    if not len(items := np.flatnonzero(amended & (standing.basis != Basis.MARKED))):
        return standing
    states = PartStates(stored, items, by_rule, whole, on_parts)
    states.mark_stale(tx, outrun)
    return _with_parts(parts, standing, states, items)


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
    states = PartStates(stored, np.array([item]), by_rule, whole, on_parts)
    states.mark_stale(tx, outrun)
    own = ItemParts(Basis(states.item_basis[0]), states.of(item), states.rulings)
    if (len(on_parts.item) or outrun) and own.basis is not Basis.MARKED:
        standing = _with_parts(parts, standing, states, np.array([0]))
    return standing, own


def _with_parts(parts: Parts, standing: Standing, states: PartStates, items: IntArray) -> Standing:
    """`items` are where those of the `states` are in the `standing`."""
    basis, confidence, tied, ruling, stale = (
        getattr(standing, name).copy()
        for name in ("basis", "confidence", "tied", "ruling", "stale")
    )
    owner, live = states.items.searchsorted(states.rows.item), states.applying()
    rows, gray = replace(states.rows, item=items[owner]), states.rows.has(Status.GRAY)
    basis[items] = item_basis(states.item_basis, owner[live], rows.basis[live])
    confidence[items], stale[items], ruling[items] = 1, False, states.item_ruling
    np.minimum.at(confidence, rows.item[live & ~gray], rows.confidence[live & ~gray])
    tied[items] = np.isin(basis[items], (Basis.TIED, Basis.CONFLICT, Basis.RETIRED_LABEL))
    stale[rows.item[live & states.stale]] = True
    # Where the rule has changed its mind since a decision, the decision comes last and holds.
    kept = np.flatnonzero(rows.kept & ~gray)
    kept = kept[np.lexsort((states.ruling[kept], owner[kept]))]
    sizes = np.bincount(owner[kept], minlength=len(items))
    own = CodedTuples.sized(rows.parts, rows.part[kept], sizes)
    values = parts.join_all(own, map(standing.value_of, items.tolist()))
    return replace(
        standing.with_values(ItemValues(items, values)),
        basis=basis,
        confidence=confidence,
        tied=tied,
        ruling=ruling,
        stale=stale,
        rulings={**standing.rulings, **states.rulings},
        parts=standing.parts.replacing(items, rows),
    )


def item_basis(before: IntArray, owner: IntArray, of_parts: IntArray) -> IntArray:
    """Items' bases, from those that they had `before` and those that their parts have now."""

    def having(basis: Basis) -> BoolArray:
        return np.bincount(owner[of_parts == basis], minlength=len(before)) > 0

    by_parts = has_status(before, Status.GOLD) | np.isin(before, (*IN_DISPUTE, Basis.RETIRED_LABEL))
    cases = [by_parts & having(basis) for basis in _BASIS_BY_PART]
    return np.select(cases, list(_BASIS_BY_PART.values()), before)
