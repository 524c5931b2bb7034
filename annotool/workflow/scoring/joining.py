"""Setting a system's rows beside the gold's items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from annotool.formats.evaluation.listing import Listing
from annotool.formats.spelling import spelling_key, tidy
from annotool.kinds import Kind
from annotool.kinds.scoring import MISSING, Outputs
from annotool.model.arrays import IntArray
from annotool.model.estimate import Notice
from annotool.model.phrases import counted, listed
from annotool.workflow.scoring.standard import Standard, together


@dataclass(frozen=True)
class Joined:
    """`outputs` has a row for every item that the gold knows of."""

    outputs: Outputs
    extra: Sequence[str] = ()
    duplicate: Sequence[str] = ()
    notices: Sequence[Notice] = ()


def joined(standard: Standard, system: Listing, kind: Kind) -> Joined:
    """By id where both sides have them, and otherwise by order."""
    if system.ids is None or standard.listing.ids is None:
        return _by_order(standard, system)
    known, ids = standard.items.ids, list(system.ids)
    if len(ids) == len(known) and ids == list(known):
        return Joined(system.outputs)
    item = _positions(known, ids, caseless=system.caseless or standard.listing.caseless)
    own = np.flatnonzero(item != MISSING)
    if not len(own) and not system.marks_only:
        raise system.error(
            f"None of its ids, such as {listed(ids[:3])}, is among the gold's, such as "
            f"{listed(known[:3])}. If the ids are in another column, name it with --item-column."
        )
    row = np.full(len(known), MISSING)
    # Of several rows for one item, the last is left standing.
    np.maximum.at(row, item[own], own)
    repeats = own[row[item[own]] != own]
    outputs = system.outputs.take(row)
    if kind.several and len(repeats):
        outputs, repeats = _with_all_labels(outputs, system.outputs, repeats, item, kind), own[:0]
    if system.marks_only:
        value = np.where(row == MISSING, len(outputs.values), outputs.value)
        outputs = Outputs([*outputs.values, kind.scoring.blank], value)
    extra, duplicate = ([ids[n] for n in rows] for rows in (np.flatnonzero(item < 0), repeats))
    return Joined(outputs, extra, duplicate)


def with_unlisted(gold: Listing, systems: Sequence[Listing]) -> Listing:
    """A table of spans leaves out the items that have none. Spans found there are false."""
    if not gold.marks_only or gold.ids is None:
        return gold
    listed_ids = set(gold.ids)
    others = dict.fromkeys(i for system in systems for i in system.ids or () if i not in listed_ids)
    outputs = Outputs.each([*gold.outputs.cells(), *[()] * len(others)])
    return replace(gold, outputs=outputs, ids=[*gold.ids, *others], lines=None)


def _positions(known: Sequence[str], ids: Sequence[str], *, caseless: bool) -> IntArray:
    index = dict(zip(known, range(len(known)), strict=True))
    item = np.array([index.get(name, MISSING) for name in ids], dtype=np.int64)
    if len(unknown := np.flatnonzero(item == MISSING)):
        # An id that has been through a spreadsheet or pandas may be " 7" or 7.0.
        key, free = spelling_key if caseless else tidy, np.setdiff1d(np.arange(len(known)), item)
        index = {key(known[place]): place for place in free.tolist()}
        item[unknown] = [index.get(key(ids[row]), MISSING) for row in unknown.tolist()]
    return item


def _with_all_labels(
    outputs: Outputs, rows: Outputs, repeats: IntArray, item: IntArray, kind: Kind
) -> Outputs:
    """A row for each of an item's labels is one prediction."""
    cells = outputs.cells()
    for row in repeats.tolist():
        cells[item[row]] = together([cells[item[row]], rows[row]], kind)
    value = np.where(outputs.value == MISSING, MISSING, np.arange(len(cells)))
    return Outputs([cell or () for cell in cells], value, outputs.scores)


def _by_order(standard: Standard, system: Listing) -> Joined:
    gold, known = standard.listing, len(standard.listing)
    notices = []
    if (system.ids is None) != (gold.ids is None):
        without = standard.name if gold.ids is None else system.source
        message = f"{without} has no ids, so predictions were matched to the gold by their order."
        notices.append(Notice("joined_by_order", message))
    if len(system) == known:
        return Joined(system.outputs, notices=notices)
    for items in (standard.scored, np.union1d(standard.scored, standard.gray)):
        if len(system) == len(items) and gold.ids is not None:
            row = np.full(known, MISSING)
            row[items] = np.arange(len(items))
            return Joined(system.outputs.take(row), notices=notices)
    wanted = known if gold.ids is None else len(standard.scored)
    raise system.error(
        f"It has {counted(len(system), system.unit)}, and {standard.name} has {wanted:,}. "
        "Without ids on both sides, the numbers have to be equal."
    )
