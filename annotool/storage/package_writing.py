"""Writing one annotator's package: a new project that holds their share and nothing else.

It is built up from empty, never cut down from a copy, so no free page holds anyone else's work.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sqlalchemy import select

from annotool.model.arrays import MISSING, IntArray
from annotool.model.items import Item, Items
from annotool.storage import annotators, assignments, batches, items
from annotool.storage.bulk import in_batches
from annotool.storage.copying import copy_rows
from annotool.storage.database import Database, Tx, lay_out
from annotool.storage.items import add_items
from annotool.storage.revisions import CONTENT, KEY, LINEAGE, insert_revisions, read_within
from annotool.storage.sqlite import SqliteFile
from annotool.storage.tables import annotator, guidelines, label, revision, task, value


class Packed(NamedTuple):
    items: int
    # How many of the annotator's own answers went along.
    answers: int


def packed_indexes(tx: Tx, names: Sequence[str]) -> IntArray:
    """The items that these annotators are assigned or have answered; all, if none is assigned."""
    if not assignments.any_made(tx):
        return np.arange(items.count(tx))
    people = [annotators.id_of(tx, name) for name in names]
    answered = read_within(tx, revision.c.annotator_id.in_(people), ["item_id"])["item_id"]
    assigned = [assignments.read(tx, person).item_id for person in people]
    return np.unique(np.concatenate([answered, *assigned]))


def write_package(
    database: Database,
    name: str,
    trimmed: Callable[[Item], Item],
    path: Path,
    *,
    force: bool,
    replace_project: bool,
) -> Packed:
    """`trimmed` gives an item as the annotator may see it."""
    with (
        database.read() as tx,
        SqliteFile(path).creating(force=force, replace_project=replace_project) as into,
    ):
        lay_out(into, database.uid, database.name, package_for=name)
        person = annotators.id_of(tx, name)
        for table in (task, label, guidelines):
            copy_rows(tx, select(table), into, table)
        # Whether the lead has excluded them, and why, stays behind.
        known_as = select(annotator.c.id, annotator.c.uid, annotator.c.name, annotator.c.role)
        copy_rows(tx, known_as.where(annotator.c.id == person), into, annotator)
        share = assignments.read(tx, person)
        # Outdated revisions stay behind, so all that the package holds fits its items.
        theirs = (revision.c.annotator_id == person) & revision.c.outdated.is_(None)
        own = read_within(tx, theirs, ("id", "replaced_by", *KEY, *LINEAGE), CONTENT)
        indexes = packed_indexes(tx, [name])
        add_items(into, Items.of([*map(trimmed, items.read(tx, indexes.tolist()))]))
        own_batches = set(np.union1d(share.batch_uid, own["batch_uid"]).tolist())
        batches.adopt(into, [b for b in batches.read_all(tx) if b.uid in own_batches])
        assignments.add(into, share._replace(item_id=np.searchsorted(indexes, share.item_id)))
        for batch in in_batches(np.setdiff1d(own["value_id"], [MISSING]).tolist()):
            copy_rows(tx, select(value).where(value.c.id.in_(batch)), into, value)
        current = own["replaced_by"] == MISSING
        renumbered = {
            "id": np.arange(len(current)),
            "replaced_by": np.where(
                current, MISSING, np.searchsorted(own["id"], own["replaced_by"])
            ),
            "item_id": np.searchsorted(indexes, own["item_id"]),
        }
        insert_revisions(into, {**own, **renumbered})
        return Packed(len(indexes), int((current & (own["value_id"] != MISSING)).sum()))
