"""Taking in the answers of a package or another copy of the project."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import insert, or_, select, true

from annotool.model.answers import Conflict, Revision
from annotool.model.arrays import BoolArray, IntArray
from annotool.model.errors import InputError
from annotool.model.items import Item, Items
from annotool.storage import items, revisions, tasks, values
from annotool.storage.bulk import NULL, gathered, scattered
from annotool.storage.database import Database, Tx
from annotool.storage.ids import next_id
from annotool.storage.integrity import faults_of
from annotool.storage.items import add_items
from annotool.storage.revisions import insert_revisions, mark_replaced
from annotool.storage.snapshot import (
    CONTENT,
    KEY,
    LINEAGE,
    Columns,
    joint_keys,
    read_columns,
    read_within,
)
from annotool.storage.tables import annotator, label, revision
from annotool.storage.tasks import StoredTask

# The greatest revision of an answer, in this order, is the current one.
_RANK = ("depth", "answered_at", "uid")

_SAID = ("state", "value_id", "unsure", "note")


class Held(NamedTuple):
    """The uids of a project's revisions before the id `end`."""

    uids: IntArray
    end: int


@dataclass(frozen=True)
class Parcel:
    """The revisions that the project lacked. Every id in here is the other file's."""

    location: str
    revisions: Columns
    # How many more it has, which the project held already.
    known: int
    # The project's revisions from this id on were not looked at.
    held_end: int
    tasks: Sequence[StoredTask]
    # Rows of their tables.
    labels: Sequence[Mapping[Any, Any]]
    annotators: Sequence[Mapping[Any, Any]]
    items: Mapping[int, Item]
    payloads: Mapping[int, str]

    @property
    def has_news(self) -> bool:
        return len(self.revisions["uid"]) > 0


def held_by(database: Database) -> Held:
    with database.read() as tx:
        end = next_id(tx, revision)
    return Held(read_columns(database.read, end, true(), ["uid"])["uid"], end)


def read_parcel(other: Database, held: Held) -> Parcel:
    location = other.backend.location
    if faults := faults_of(other):
        raise InputError(f"It is damaged, so nothing was merged. {faults[0]}", location)
    with other.read() as tx:
        revisions = read_within(tx, true(), (*KEY, *LINEAGE), CONTENT)
        known = np.isin(revisions["uid"], held.uids)
        revisions = {name: revisions.pop(name)[~known] for name in list(revisions)}
        value_ids = np.setdiff1d(revisions["value_id"], [NULL]).tolist()
        answered = items.read(tx, np.unique(revisions["item_id"]).tolist())
        return Parcel(
            location,
            revisions,
            int(known.sum()),
            held.end,
            tasks.read_all(tx),
            tx.execute(select(label).order_by(label.c.position)).mappings().all(),
            tx.execute(select(annotator)).mappings().all(),
            {entry.index: entry for entry in answered},
            dict(zip(value_ids, values.payloads_of(tx, value_ids), strict=True)),
        )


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
    if same and ours.kind.value_type(ours.task) != theirs.kind.value_type(theirs.task):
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
        added = add_items(tx, Items.of(new))
        known.update(zip([entry.id for entry in new], added.indexes.tolist(), strict=True))
    return {
        entry.index: known[entry.id] if _same_text(entry.text, texts.get(entry.id)) else NULL
        for entry in theirs
    }


def _same_text(theirs: str | None, ours: str | None) -> bool:
    return theirs is None or ours is None or theirs == ours


class Merged(NamedTuple):
    # Answers that the project did not have, and those that now have another current revision.
    new: int
    changed: int
    # The other file's revisions.
    added: int
    known: int
    # Ids of items whose text here is not the one that was answered there.
    other_texts: list[str]


def merge_parcel(tx: Tx, parcel: Parcel) -> Merged:
    # An earlier parcel, or another merge, may have brought some of its news meanwhile.
    arrived = read_within(tx, revision.c.id >= parcel.held_end, ["uid"])["uid"]
    unknown = ~np.isin(parcel.revisions["uid"], arrived)
    theirs = {name: column[unknown] for name, column in parcel.revisions.items()}
    rows = translated(tx, parcel, theirs)
    fits = rows["item_id"] != NULL
    misfits = [parcel.items[n].id for n in np.unique(theirs["item_id"][~fits]).tolist()]
    new, changed = _add(tx, {name: column[fits] for name, column in rows.items()})
    return Merged(new, changed, int(fits.sum()), parcel.known + int((~unknown).sum()), misfits)


def _add(tx: Tx, rows: Columns) -> tuple[int, int]:
    if not len(rows["uid"]):
        return 0, 0
    involved = revision.c.annotator_id.in_(np.unique(rows["annotator_id"]).tolist())
    ours = read_within(tx, involved & revision.c.replaced_by.is_(None), ("id", *KEY, *_RANK))
    keys, our_keys = joint_keys(KEY, rows, ours)
    order = np.lexsort([*(rows[name] for name in reversed(_RANK)), keys])
    rows, keys = {name: column[order] for name, column in rows.items()}, keys[order]
    rows["id"] = next_id(tx, revision) + np.arange(len(keys))
    best = np.flatnonzero(np.append(keys[1:] != keys[:-1], True))
    _, contested, rival = np.intersect1d(keys[best], our_keys, return_indices=True)
    wins = _outranks(rows, best[contested], ours, rival)
    # A revision that was never current here is replaced by its own arrival.
    rows["replaced_by"] = rows["id"].copy()
    rows["replaced_by"][np.delete(best, contested[~wins])] = NULL
    insert_revisions(tx, rows)
    mark_replaced(tx, ours["id"][rival[wins]], rows["id"][best[contested[wins]]])
    return len(best) - len(contested), int(wins.sum())


def _outranks(these: Columns, rows: IntArray, those: Columns, rivals: IntArray) -> BoolArray:
    wins = np.zeros(len(rows), dtype=bool)
    for name in reversed(_RANK):
        this, that = these[name][rows], those[name][rivals]
        wins = np.where(this == that, wins, this > that)
    return wins


def find_conflicts(tx: Tx) -> list[Conflict]:
    task_id, rival_id, current_id = _rivals(tx)
    conflicts = []
    for stored in tasks.read_all(tx):
        pairs = np.column_stack([current_id, rival_id])[task_id == stored.id]
        found = revisions.by_id(tx, stored, np.unique(pairs).tolist())
        differing = [
            (found[current], found[rival])
            for current, rival in pairs.tolist()
            # Two stored values are one where their labels have been merged.
            if replace(found[current].answer, seconds=None)
            != replace(found[rival].answer, seconds=None)
        ]
        about = items.read(tx, [rival.answer.item for _, rival in differing])
        for item, (current, rival) in zip(about, differing, strict=True):
            ours = stored.kind.describe_answer(current.answer, item.text)
            theirs = stored.kind.describe_answer(rival.answer, item.text)
            conflicts.append(Conflict(item, current, rival, (ours, theirs)))
    return sorted(conflicts, key=lambda conflict: conflict.rival.id)


def _rivals(tx: Tx) -> tuple[IntArray, IntArray, IntArray]:
    """Each one's task, its id, and the id of the current revision, which says something else."""
    rival, current = revision.alias("rival"), revision.alias("counting")
    columns = rival.c.uid, rival.c.task_id, rival.c.id, current.c.id
    query = select(*(gathered(tx, column) for column in columns)).where(
        rival.c.replaced_by.is_not(None),
        current.c.replaced_by.is_(None),
        *(rival.c[name] == current.c[name] for name in KEY),
        or_(*(rival.c[name].is_distinct_from(current.c[name]) for name in _SAID)),
    )
    uid, task_id, rival_id, current_id = map(scattered, tx.execute(query).one())
    loose = np.ones(len(uid), bool)
    if len(uid):
        parents = read_within(tx, revision.c.depth > 0, ("parent_uid", "settles_uid"))
        loose = ~np.isin(uid, np.concatenate([*parents.values()]))
    return task_id[loose], rival_id[loose], current_id[loose]


def settle(tx: Tx, conflicts: Iterable[Conflict], *, take_rival: bool) -> None:
    """For each, add a revision that follows both, and says what the chosen one said."""
    task_named = cache(partial(tasks.read, tx))
    for conflict in conflicts:
        task = task_named(conflict.rival.answer.task)
        rival_uid = tx.scalar(select(revision.c.uid).where(revision.c.id == conflict.rival.id))
        current, rival = _both(tx, task, conflict.rival)
        revisions.append(tx, task, (rival if take_rival else current).answer, rival_uid)


def _both(tx: Tx, stored: StoredTask, rival: Revision) -> tuple[Revision, Revision]:
    """As they are now: the answer or its labels may have changed since they were shown."""
    said = rival.answer
    history = revisions.of_item(tx, stored, said.item, by=said.annotator, history=True)
    current = next(e for e in history if e.current and e.answer.round == said.round)
    return current, next(entry for entry in history if entry.id == rival.id)
