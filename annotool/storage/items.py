"""A project's items: reading them, and adding to them."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Column, ColumnElement, Select, bindparam, exists, func, select, true, update

from annotool.kinds import Kind
from annotool.model.arrays import MISSING, IntArray
from annotool.model.errors import InputError
from annotool.model.items import Item, Items
from annotool.model.messages import listed
from annotool.model.progress import Progress, silent
from annotool.storage import item_revisions, operations, tasks
from annotool.storage.bulk import SHORT_READ_SIZE, gathered, in_batches, insert_columns, scattered
from annotool.storage.database import Database, Tx
from annotool.storage.item_revisions import Edit, fields_json
from annotool.storage.tables import item, next_id

_CONTENTS = select(item.c.id, item.c.key, item.c.text, item.c.fields)
_BY_INDEX = _CONTENTS.where(item.c.id.in_(bindparam("indexes")))

# An item's index, id, text, and its fields as JSON.
RawItem = tuple[int, str, str | None, str | None]


def count(tx: Tx) -> int:
    return next_id(tx, item)


def read(tx: Tx, indexes: Sequence[int]) -> list[Item]:
    wanted = [int(index) for index in indexes]
    found = {
        index: Item(index, key, text, json.loads(fields) if fields else {})
        for batch in in_batches(wanted)
        for index, key, text, fields in tx.execute(_BY_INDEX, {"indexes": batch})
    }
    return [found[index] for index in wanted]


def revisions_of(tx: Tx, indexes: IntArray) -> IntArray:
    """The number of each item's present revision."""
    numbers = np.zeros(count(tx), np.int64)
    revised = select(item.c.id, item.c.revision).where(item.c.revision > 0)
    if len(indexes):
        among = item.c.id.between(int(indexes.min()), int(indexes.max()))
        for index, number in tx.execute(revised.where(among)):
            numbers[index] = number
    return numbers[indexes]


def retired(tx: Tx) -> IntArray:
    """The indexes of the items that count nowhere, in order: the retired and the removed."""
    return _indexes_where(tx, item.c.retired | item.c.removed)


def removed(tx: Tx) -> IntArray:
    """The indexes of the items whose import was undone, in order."""
    return _indexes_where(tx, item.c.removed)


def active(tx: Tx) -> IntArray:
    """The indexes of the items that are not `retired`, in order."""
    return np.delete(np.arange(count(tx)), retired(tx))


def _indexes_where(tx: Tx, condition: ColumnElement[bool]) -> IntArray:
    return np.sort(scattered(tx.scalar(select(gathered(tx, item.c.id)).where(condition))))


def set_retired(tx: Tx, indexes: Sequence[int], retired: bool) -> None:
    for batch in in_batches(indexes):
        tx.execute(update(item).where(item.c.id.in_(batch)).values(retired=retired))


def find(tx: Tx, ids: Sequence[str], *, removed: bool = False) -> dict[str, int]:
    """The index of each of the user's ids that the project holds or, with `removed`, held."""
    query = select(item.c.key, item.c.id).where(true() if removed else ~item.c.removed)
    return {
        key: index
        for batch in in_batches(ids)
        for key, index in tx.execute(query.where(item.c.key.in_(batch)))
    }


def some_ids(tx: Tx, most: int) -> list[str]:
    """The first and the last id in sorted order, and up to `most` from all over the project."""
    spread = range(0, count(tx), count(tx) // most + 1)
    ends = [tx.scalar(select(end(item.c.key))) for end in (func.min, func.max)]
    return [*filter(None, [*ends, *tx.scalars(select(item.c.key).where(item.c.id.in_(spread)))])]


def indexes_of(tx: Tx, ids: Sequence[str]) -> list[int]:
    found = find(tx, ids)
    if unknown := [key for key in ids if key not in found]:
        raise InputError("unknown_item", "The project has no item {ids}.", ids=listed(unknown))
    return [found[key] for key in ids]


def scan(database: Database, progress: Progress, stage: str) -> Iterator[RawItem]:
    """Every item in order, in reads too short to hold up a save."""
    with database.read() as tx:
        length = count(tx)
    for part in _parts(_CONTENTS, length):
        with database.read() as tx:
            rows: Sequence[Any] = tx.execute(part).all()
        progress(stage, rows[0].id, length)
        yield from rows


def stored_items(database: Database) -> Items:
    """A project's items as of now. Each column loads on first use, in short reads."""
    with database.read() as tx:
        length = count(tx)

    def cells(column: Column[Any]) -> list[Any]:
        found: list[Any] = []
        for part in _parts(select(column), length):
            # An object per row would start the garbage collector, while a save waits for the read.
            with database.read() as tx:
                found += tx.scalars(part)
        return found

    def texts() -> list[str | None] | None:
        with database.read() as tx:
            some = tx.scalar(select(exists().where(item.c.id < length, item.c.text.is_not(None))))
        return cells(item.c.text) if some else None

    def fields() -> dict[str, list[Any]]:
        rows = json.loads(f"[{','.join(cell or '{}' for cell in cells(item.c.fields))}]")
        names = dict.fromkeys(chain.from_iterable(rows))
        return {name: [row.get(name) for row in rows] for name in names}

    def fetch(indexes: Sequence[int]) -> list[Item]:
        with database.read() as tx:
            return read(tx, indexes)

    return Items(lambda: cells(item.c.key), texts, fields, length=length, fetch=fetch)


def present_items(database: Database) -> Items:
    """`stored_items` without the removed ones."""
    with database.read() as tx:
        length, gone = count(tx), removed(tx)
    every = stored_items(database)
    return every.subset(np.delete(np.arange(length), gone)) if len(gone) else every


def _parts(query: Select[*tuple[Any, ...]], length: int) -> Iterator[Select[*tuple[Any, ...]]]:
    for start in range(0, length, SHORT_READ_SIZE):
        part = item.c.id.between(start, min(start + SHORT_READ_SIZE, length) - 1)
        yield query.where(part).order_by(item.c.id)


class AddedItems(NamedTuple):
    # Each given item's index in the project.
    indexes: IntArray
    new: int
    changed: int
    # Fields that no desk shows, and that were replaced on items with answers or gold values.
    hidden_changes: Sequence[str] = ()


def add_items(
    tx: Tx, given: Items, progress: Progress = silent, *, trust_ids: bool = False
) -> AddedItems:
    """Add the new items. Those that the project has already gain the given text and fields.

    That is refused where it would change what someone answered and, unless `trust_ids`, where the
    given item looks like another one that happens to have the same id.
    """
    first = count(tx)
    known = find(tx, given.ids, removed=True) if first else {}
    new_rows = [row for row, key in enumerate(given.ids) if key not in known]
    indexes = np.array([known.get(key, MISSING) for key in given.ids], np.int64)
    indexes[new_rows] = first + np.arange(len(new_rows))
    returning = np.isin(indexes, removed(tx))
    _bring_back(tx, given, indexes, np.flatnonzero(returning))
    present = np.flatnonzero((indexes < first) & ~returning)
    operations.rely_on(tx, item, indexes[present])
    edits = _edits(tx, given, indexes, present)
    hidden_changes = item_revisions.revise(tx, edits, trust_ids=trust_ids) if edits else []
    new = given.subset(np.array(new_rows, np.int64)) if known else given
    columns: dict[str, Sequence[Any] | IntArray] = {"id": indexes[new_rows], "key": new.ids}
    if new.texts is not None:
        columns["text"] = new.texts
    if new.fields:
        rows = zip(*new.fields.values(), strict=True)
        columns["fields"] = [fields_json(zip(new.fields, row, strict=True)) for row in rows]
    insert_columns(tx, item, columns, progress, "Saving items")
    return AddedItems(indexes, len(indexes) - len(present), len(edits), hidden_changes)


def prepared(tx: Tx, content: Item, before: Item | None = None) -> Item:
    """The content with all that the project's tasks point into, such as its tokens."""
    for kind in _anchored_kinds(tx):
        content = kind.prepare_item(content, before)
    return content


def prepare(tx: Tx, indexes: IntArray | None = None) -> None:
    """Record with these items, or with all, what the project's tasks point into and they lack."""
    for kind in _anchored_kinds(tx):
        wanted = np.arange(count(tx)) if indexes is None else indexes
        for batch in in_batches(np.setdiff1d(wanted, removed(tx)).tolist()):
            pairs = ((old, kind.prepare_item(old)) for old in read(tx, batch))
            item_revisions.replace_content(tx, [new for old, new in pairs if new != old])


def _anchored_kinds(tx: Tx) -> set[Kind]:
    return {each.kind for each in tasks.read_all(tx, archived=True) if each.kind.anchor_fields}


def _bring_back(tx: Tx, given: Items, indexes: IntArray, returning: IntArray) -> None:
    """Removed items get their places back, with the given content and none of their old."""
    for rows in in_batches(returning.tolist()):
        chosen = indexes[rows].tolist()
        tx.execute(update(item).where(item.c.id.in_(chosen)).values(removed=False, retired=False))
        pairs = zip(read(tx, chosen), given.take(rows), strict=True)
        edits = [Edit(old, replace(new, index=old.index)) for old, new in pairs]
        item_revisions.overwrite(tx, [edit for edit in edits if edit.changes_content])


def _edits(tx: Tx, given: Items, indexes: IntArray, present: IntArray) -> list[Edit]:
    """What the `present` rows of the given items change in the project's."""
    if not len(present) or (given.texts is None and not given.fields):
        return []
    edits, kinds = [], _anchored_kinds(tx)
    for rows in in_batches(present.tolist()):
        for old, new in zip(read(tx, indexes[rows].tolist()), given.take(rows), strict=True):
            text = old.text if new.text is None else new.text
            content = Item(old.index, old.id, text, {**old.fields, **new.fields})
            for kind in kinds:
                is_given = new.fields.keys() >= set(kind.anchor_fields)
                content = kind.prepare_item(content, None if is_given else old)
            edit = Edit(old, content)
            if edit.changes_content:
                edits.append(edit)
    return edits
