"""Reading a project's items."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Column, bindparam, exists, select, update

from annotool.model.arrays import IntArray
from annotool.model.errors import InputError
from annotool.model.items import Item, Items
from annotool.model.messages import listed
from annotool.model.progress import Progress, silent
from annotool.storage.bulk import in_batches, insert_columns
from annotool.storage.database import Database, Tx
from annotool.storage.ids import next_id
from annotool.storage.tables import item, revision

_ROWS_A_READ = 5_000
CONTENTS = select(item.c.id, item.c.key, item.c.text, item.c.fields)
_BY_INDEX = CONTENTS.where(item.c.id.in_(bindparam("indexes")))

_ITEMS_A_BATCH = 10_000
_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode

# An item's text, and its fields as JSON.
_Entry = tuple[str | None, str | None]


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
    for batch in in_batches(np.unique(indexes).tolist()):
        for index, number in tx.execute(revised.where(item.c.id.between(batch[0], batch[-1]))):
            numbers[index] = number
    return numbers[indexes]


def find(tx: Tx, ids: Sequence[str]) -> dict[str, int]:
    """The index of each of the user's ids that the project holds."""
    return {
        key: index
        for batch in in_batches(ids)
        for key, index in tx.execute(select(item.c.key, item.c.id).where(item.c.key.in_(batch)))
    }


def indexes_of(tx: Tx, ids: Sequence[str]) -> list[int]:
    found = find(tx, ids)
    if unknown := [key for key in ids if key not in found]:
        raise InputError(f"The project has no item {listed(unknown)}.")
    return [found[key] for key in ids]


def stored_items(database: Database) -> Items:
    """A project's items as of now. Each column loads on first use, in short reads."""
    with database.read() as tx:
        length = count(tx)

    def batches(column: Column[Any]) -> Iterator[Sequence[Any]]:
        for start in range(0, length, _ROWS_A_READ):
            part = item.c.id.between(start, min(start + _ROWS_A_READ, length) - 1)
            with database.read() as tx:
                cells = tx.scalars(select(column).where(part).order_by(item.c.id)).all()
            yield cells

    def texts() -> list[str | None] | None:
        column = list(chain.from_iterable(batches(item.c.text)))
        return None if column.count(None) == length else column

    def fetch(indexes: Sequence[int]) -> list[Item]:
        with database.read() as tx:
            return read(tx, indexes)

    return Items(
        lambda: list(chain.from_iterable(batches(item.c.key))),
        texts,
        lambda: _field_columns(batches(item.c.fields)),
        length=length,
        fetch=fetch,
    )


def _field_columns(batches: Iterator[Sequence[str | None]]) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {}
    done = 0
    for cells in batches:
        rows = json.loads(f"[{','.join(cell or '{}' for cell in cells)}]")
        for name in dict.fromkeys(chain(columns, *rows)):
            if name not in columns:
                columns[name] = [None] * done
            columns[name] += _sharing_texts([row.get(name) for row in rows])
        done += len(rows)
    return columns


def _sharing_texts(cells: list[Any]) -> list[Any]:
    """A field such as a source or a query repeats a few texts, which then take their room once."""
    shared: dict[str, str] = {}
    return [shared.setdefault(cell, cell) if isinstance(cell, str) else cell for cell in cells]


class AddedItems(NamedTuple):
    # Each given item's index in the project.
    indexes: IntArray
    new: int
    changed: int


def add_items(tx: Tx, given: Items, progress: Progress = silent) -> AddedItems:
    """Items that the project has already gain the given text and fields."""
    first = end = count(tx)
    indexes = np.empty(len(given), dtype=np.int64)
    changed = 0
    for start in range(0, len(given), _ITEMS_A_BATCH):
        progress("Saving items", start, len(given))
        rows = slice(start, start + _ITEMS_A_BATCH)
        entries = _entries(given, rows)
        known = find(tx, list(entries)) if first else {}
        new = {key: entry for key, entry in entries.items() if key not in known}
        added = dict(zip(new, range(end, end + len(new)), strict=True))
        columns: dict[str, Sequence[Any]] = {"id": list(added.values()), "key": list(new)}
        if given.texts is not None:
            columns["text"] = [text for text, _ in new.values()]
        if given.fields:
            columns["fields"] = [fields for _, fields in new.values()]
        insert_columns(tx, item, columns)
        if given.texts is not None or given.fields:
            changed += sum(_complete(tx, old, entries) for old in in_batches([*known.values()]))
        indexes[rows] = list(map((known | added).__getitem__, entries))
        end += len(new)
    return AddedItems(indexes, end - first, changed)


def _entries(given: Items, rows: slice) -> dict[str, _Entry]:
    ids = given.ids[rows]
    blank = [None] * len(ids)
    names, cells = list(given.fields), [column[rows] for column in given.fields.values()]
    fields = (
        _fields_json({name: c for name, c in zip(names, row, strict=True) if c is not None})
        for row in zip(*cells, strict=True)
    )
    texts = blank if given.texts is None else given.texts[rows]
    return dict(zip(ids, zip(texts, fields if names else blank, strict=True), strict=True))


def _fields_json(fields: Mapping[str, Any]) -> str | None:
    return _to_json(fields) if fields else None


def _complete(tx: Tx, indexes: Sequence[int], entries: Mapping[str, _Entry]) -> int:
    changes = []
    stored = tx.execute(CONTENTS.where(item.c.id.in_(indexes))).all()
    for index, key, old_text, old_json in stored:
        text, new_json = entries[key]
        text = old_text if text is None else text
        if text == old_text and new_json in (None, old_json):
            continue
        if old_text not in (None, text) and _is_answered(tx, index):
            raise InputError(
                f"The item {key!r} has another text in the project, and answers to that "
                "text. Give the new text an id of its own."
            )
        old_fields = json.loads(old_json or "{}")
        fields = old_fields | json.loads(new_json or "{}")
        if (text, fields) != (old_text, old_fields):
            changes.append({"index": index, "text": text, "fields": _fields_json(fields)})
    if changes:
        tx.execute(update(item).where(item.c.id == bindparam("index")), changes)
    return len(changes)


def _is_answered(tx: Tx, index: int) -> bool:
    return bool(tx.scalar(select(exists().where(revision.c.item_id == index))))
