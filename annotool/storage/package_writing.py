"""Writing one annotator's package: a new project that holds their share and nothing else.

It is built up from empty, never cut down from a copy, so no free page holds anyone else's work.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sqlalchemy import select, update

from annotool.model.arrays import MISSING, IntArray
from annotool.model.batch import Purpose
from annotool.model.items import Item, Items
from annotool.model.media import media_in
from annotool.storage import annotators, assignments, batches, feedback, items, media, suggestions
from annotool.storage.blinding import Blinding
from annotool.storage.bulk import in_batches
from annotool.storage.copying import copy_rows
from annotool.storage.database import Database, Tx, lay_out
from annotool.storage.items import add_items
from annotool.storage.revisions import (
    CONTENT,
    KEY,
    LINEAGE,
    NOT_UNDONE,
    insert_revisions,
    read_within,
    rows_where,
)
from annotool.storage.sqlite import SqliteFile
from annotool.storage.tables import annotator, guidelines, label, project, revision, task, value


class Packed(NamedTuple):
    items: int
    # How many of the annotator's own answers went along.
    answers: int


def packed_indexes(tx: Tx, names: Sequence[str]) -> IntArray:
    """The items that these annotators have answered or are to answer."""
    known = annotators.ids_by_name(tx)
    people = [known[name] for name in names if name in known]
    theirs = revision.c.annotator_id.in_(people) & NOT_UNDONE
    answered = read_within(tx, theirs, ["item_id"])["item_id"]
    if names and all(assignments.any_made(tx, known.get(name)) for name in names):
        asked = np.concatenate([assignments.read(tx, person).item_id for person in people])
    else:
        asked = np.arange(items.count(tx))
    return np.union1d(answered, np.setdiff1d(asked, items.retired(tx)))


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
        indexes = packed_indexes(tx, [name])
        share = assignments.read(tx, person)
        share = share.where(np.isin(share.item_id, indexes))
        told = [entry for entry in feedback.for_annotator(tx, person) if entry.item_id in indexes]
        # Outdated revisions stay behind, so all that the package holds fits its items.
        theirs = (revision.c.annotator_id == person) & revision.c.outdated.is_(None)
        own = read_within(tx, theirs, ("id", "replaced_by", *KEY, *LINEAGE), CONTENT)
        # An audit is blind, also to what the auditor once answered.
        audits, audit_round = share.where(share.purpose == Purpose.AUDIT), np.zeros(items.count(tx))
        np.maximum.at(audit_round, audits.item_id, audits.round)
        hidden = own["round"] < audit_round[own["item_id"]]
        own = rows_where(own, ~hidden)
        # Controls pass for ordinary items. A merge knows them again by their assignments.
        own["purpose"][own["purpose"] == Purpose.CONTROL] = MISSING
        share.purpose[share.purpose == Purpose.CONTROL] = Purpose.INDEPENDENT
        into.execute(update(project).values(packed_end=len(own["id"])))
        contents = [*map(trimmed, items.read(tx, indexes.tolist()))]
        blinding = Blinding(tx, contents)
        contents, own, told = blinding.items, blinding.revisions(own), blinding.feedback(told)
        add_items(into, Items.of(contents))
        media.copy(tx, media_in(contents), into)
        items.set_retired(into, np.flatnonzero(np.isin(indexes, items.retired(tx))).tolist(), True)
        own_batches = set(np.union1d(share.batch_uid, own["batch_uid"]).tolist())
        batches.adopt(into, [b for b in batches.read_all(tx) if b.uid in own_batches])
        assignments.add(into, share._replace(item_id=np.searchsorted(indexes, share.item_id)))
        value_ids = {*np.unique(own["value_id"]).tolist(), *(entry.value_id for entry in told)}
        for batch in in_batches(sorted(value_ids - {MISSING, None})):
            copy_rows(tx, select(value).where(value.c.id.in_(batch)), into, value)
        blinding.add_values(into)
        feedback.add(into, [e._replace(item_id=int(indexes.searchsorted(e.item_id))) for e in told])
        current = own["replaced_by"] == MISSING
        renumbered = {
            "id": np.arange(len(current)),
            "replaced_by": np.where(
                current, MISSING, np.searchsorted(own["id"], own["replaced_by"])
            ),
            "item_id": np.searchsorted(indexes, own["item_id"]),
        }
        insert_revisions(into, {**own, **renumbered})
        suggestions.copy_into_package(tx, into, person, indexes, blinding)
        return Packed(len(indexes), int((current & (own["value_id"] != MISSING)).sum()))
