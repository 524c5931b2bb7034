"""Setting a system's rows beside the gold's items."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import repeat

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
    item = np.fromiter(map(index.get, ids, repeat(MISSING)), np.int64, len(ids))
    if len(unknown := np.flatnonzero(item == MISSING)):
        # An id that has been through a spreadsheet or pandas may be " 7" or 7.0.
        key, free = (
            spelling_key if caseless else tidy,
            np.isin(np.arange(len(known)), item, invert=True),
        )
        index = {key(known[place]): place for place in np.flatnonzero(free).tolist()}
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


def items_by_order(standard: Standard, system: Listing) -> IntArray:
    """The item of each row: they are all the items, the gold ones, or the gold and gray ones."""
    known, with_ids = len(standard.listing), standard.listing.ids is not None
    if len(system) == known:
        return np.arange(known)
    if with_ids and len(system) == len(standard.scored):
        return standard.scored
    if with_ids and len(system) == len(standard.scored) + len(standard.gray):
        return standard.scored_and_gray
    raise system.error(
        f"It has {counted(len(system), system.unit)}, and {standard.name} has "
        f"{len(standard.scored) if with_ids else known:,}. "
        "Without ids on both sides, the numbers have to be equal."
    )


def _rows_by_text(gold: Listing, system: Listing) -> IntArray | None:
    """Each item's row, where the two sides have the same texts in different orders."""
    if gold.texts is None or system.texts is None or len(gold) != len(system):
        return None
    wanted, given = (
        np.array([t or "" for t in side], object) for side in (gold.texts, system.texts)
    )
    if np.array_equal(wanted, given):
        return None
    row = np.empty(len(gold), dtype=np.int64)
    row[np.argsort(wanted, kind="stable")] = np.argsort(given, kind="stable")
    return row if np.array_equal(wanted, given[row]) else None


def _by_index(wanted: IntArray, given: IntArray, system: Listing) -> Joined | None:
    """Where the system's pandas index is the gold's in another order."""
    if np.array_equal(wanted, given):
        return None
    (ids, place), order = np.unique(wanted, return_inverse=True), np.argsort(given)
    if len(ids) < len(wanted) or not np.array_equal(ids, given[order]):
        return None
    message = f"The index of {system.source} is the gold's in another order. It was matched by "
    # A plain count is what pandas gives to predictions that come with no index.
    if np.array_equal(given, np.arange(len(given))):
        notice = Notice("joined_by_order", message + "position, as it merely counts the rows.")
        return Joined(system.outputs, notices=[notice])
    notice = Notice("joined_by_index", message + "that index.")
    return Joined(system.outputs.take(order[place]), notices=[notice])


def _by_order(standard: Standard, system: Listing) -> Joined:
    gold, outputs, notices = standard.listing, system.outputs, []
    if (shuffled := _rows_by_text(gold, system)) is not None:
        message = (
            f"{system.source} is in another order than the gold, and was matched by its texts."
        )
        return Joined(outputs.take(shuffled), notices=[Notice("joined_by_text", message)])
    if (
        gold.index is not None
        and system.index is not None
        and (indexed := _by_index(gold.index, system.index, system))
    ):
        return indexed
    if len(system) != len(gold):
        row = np.full(len(gold), MISSING)
        row[items_by_order(standard, system)] = np.arange(len(system))
        outputs = outputs.take(row)
    if (system.ids is None) != (gold.ids is None):
        without = standard.name if gold.ids is None else system.source
        message = f"{without} has no ids, so predictions were matched to the gold by their order."
        notices.append(Notice("joined_by_order", message))
    return Joined(outputs, notices=notices)
