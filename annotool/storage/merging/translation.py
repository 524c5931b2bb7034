"""Turning another file's ids into ours, adding whatever we lack."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from sqlalchemy import insert, select

from annotool.model.arrays import IntArray
from annotool.model.errors import InputError
from annotool.model.items import Item, ItemColumns
from annotool.storage import items, tasks, values
from annotool.storage.bulk import NULL
from annotool.storage.database import Tx
from annotool.storage.ids import next_id
from annotool.storage.item_import import add_items
from annotool.storage.merging.parcel import Parcel
from annotool.storage.revision_columns import Columns
from annotool.storage.tables.project import annotator, label
from annotool.storage.tasks import StoredTask


def translated(tx: Tx, parcel: Parcel, rows: Columns) -> Columns:
    """`rows` of the parcel with our ids. An item whose text we have changed becomes NULL."""
    task_ids = {
        theirs.id: _task_id(tx, parcel, theirs)
        for theirs in parcel.tasks
        if theirs.id in rows["task_id"]
    }
    annotator_ids = {
        theirs["id"]: _annotator_id(tx, theirs)
        for theirs in parcel.annotators
        if theirs["id"] in rows["annotator_id"]
    }
    value_ids = {NULL: NULL}
    for their_task, our_task in task_ids.items():
        used = np.setdiff1d(rows["value_id"][rows["task_id"] == their_task], [NULL]).tolist()
        ours = values.ids_for_payloads(tx, our_task, [parcel.payloads[n] for n in used])
        value_ids.update(zip(used, ours.tolist(), strict=True))
    item_ids = _item_ids(tx, [parcel.items[n] for n in np.unique(rows["item_id"]).tolist()])
    mappings = {
        "task_id": task_ids,
        "annotator_id": annotator_ids,
        "value_id": value_ids,
        "item_id": item_ids,
    }
    return rows | {name: _mapped(rows[name], ids) for name, ids in mappings.items()}


def _mapped(column: IntArray, ids: Mapping[int, int]) -> IntArray:
    return np.fromiter(map(ids.__getitem__, column.tolist()), np.int64, len(column))


def _task_id(tx: Tx, parcel: Parcel, theirs: StoredTask) -> int:
    present = tasks.read_all(tx)
    same = [ours for ours in present if ours.uid == theirs.uid]
    same += [ours for ours in present if ours.task.name == theirs.task.name]
    ours = same[0] if same else tasks.add(tx, replace(theirs.task, labels=()), theirs.uid)
    alike = ours.kind is theirs.kind or (ours.kind.single and theirs.kind.single)
    numbers_here, numbers_there = (t.kind.ordered and not t.task.labels for t in (ours, theirs))
    if same and not (alike and numbers_here == numbers_there):
        raise InputError(
            f"Its task {theirs.task.name!r} takes another kind of answer than the project's "
            f"{ours.task.name!r}, so nothing was merged.",
            parcel.location,
        )
    _adopt_labels(tx, ours, [row for row in parcel.labels if row["task_id"] == theirs.id])
    return ours.id


def _adopt_labels(tx: Tx, ours: StoredTask, rows: Sequence[Mapping[Any, Any]]) -> None:
    """Make every uid of theirs mean something here: our label of that name, or a new one."""
    leads_to = {row.uid: row.merged_into or row.uid for row in tx.execute(select(label))}
    by_name = {old: ours.label_uids.get(new) for old, new in ours.former_names.items()}
    by_name.update(ours.label_uids)
    for row in sorted(rows, key=lambda row: row["merged_into"] is not None):
        if row["uid"] in leads_to:
            continue
        target = leads_to[row["merged_into"]] if row["merged_into"] else by_name.get(row["name"])
        placed = {"task_id": ours.id, "position": len(leads_to), "merged_into": target}
        if any(row["key"] == entry.key for entry in ours.task.labels):
            placed["key"] = ""
        tx.execute(insert(label), {**row, **placed})
        leads_to[row["uid"]] = target or row["uid"]


def _annotator_id(tx: Tx, theirs: Mapping[Any, Any]) -> int:
    for column in ("uid", "name"):
        found = tx.scalar(select(annotator.c.id).where(annotator.c[column] == theirs[column]))
        if found is not None:
            return found
    new_id = next_id(tx, annotator)
    tx.execute(insert(annotator), {**theirs, "id": new_id})
    return new_id


def _item_ids(tx: Tx, theirs: Sequence[Item]) -> dict[int, int]:
    known = items.find(tx, [entry.id for entry in theirs])
    texts = {entry.id: entry.text for entry in items.read(tx, list(known.values()))}
    if new := [entry for entry in theirs if entry.id not in known]:
        added = add_items(tx, ItemColumns.of(new))
        known.update(zip([entry.id for entry in new], added.indexes.tolist(), strict=True))
    return {
        entry.index: known[entry.id] if _same_text(entry.text, texts.get(entry.id)) else NULL
        for entry in theirs
    }


def _same_text(theirs: str | None, ours: str | None) -> bool:
    return theirs is None or ours is None or theirs == ours
