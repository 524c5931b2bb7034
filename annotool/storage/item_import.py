"""Adding items in bulk."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import bindparam, exists, select, update

from annotool.model.arrays import IntArray
from annotool.model.errors import InputError
from annotool.model.items import Item, Items
from annotool.model.progress import Progress, silent
from annotool.storage import items
from annotool.storage.bulk import in_batches, insert_columns
from annotool.storage.database import Tx
from annotool.storage.tables.answers import revision
from annotool.storage.tables.project import item

_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), allow_nan=False).encode


class AddedItems(NamedTuple):
    # Each given item's index in the project.
    indexes: IntArray
    new: int
    changed: int


def add_items(tx: Tx, given: Items, progress: Progress = silent) -> AddedItems:
    """Items that the project has already gain the given text and fields."""
    first = items.count(tx)
    known = items.find(tx, given.ids) if first else {}
    indexes = np.array([known.get(key, -1) for key in given.ids], dtype=np.int64)
    new, old = np.flatnonzero(indexes < 0).tolist(), np.flatnonzero(indexes >= 0).tolist()
    indexes[new] = np.arange(first, first + len(new))
    columns: dict[str, Sequence[Any]] = {
        "id": range(first, first + len(new)),
        "key": [given.ids[n] for n in new],
    }
    if (texts := given.texts) is not None:
        columns["text"] = [texts[n] for n in new]
    if given.fields:
        columns["fields"] = [
            _fields_json(entry.fields) for batch in in_batches(new) for entry in given.take(batch)
        ]
    insert_columns(tx, item, columns, progress, "Saving items")
    changed = 0
    if texts is not None or given.fields:
        for batch in in_batches(old):
            changed += _complete(tx, items.read(tx, indexes[batch].tolist()), given.take(batch))
    return AddedItems(indexes, len(new), changed)


def _fields_json(fields: Mapping[str, Any]) -> str | None:
    return _to_json(fields) if fields else None


def _complete(tx: Tx, stored: Sequence[Item], given: Sequence[Item]) -> int:
    changes = []
    for before, after in zip(stored, given, strict=True):
        text = before.text if after.text is None else after.text
        fields = {**before.fields, **after.fields}
        if before.text not in (None, text) and _is_answered(tx, before.index):
            raise InputError(
                f"The item {before.id!r} has another text in the project, and answers to that "
                "text. Give the new text an id of its own."
            )
        if (text, fields) != (before.text, before.fields):
            changes.append({"index": before.index, "text": text, "fields": _fields_json(fields)})
    if changes:
        tx.execute(update(item).where(item.c.id == bindparam("index")), changes)
    return len(changes)


def _is_answered(tx: Tx, index: int) -> bool:
    return bool(tx.scalar(select(exists().where(revision.c.item_id == index))))
