"""All that a merge needs of the other file, read in one go."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from sqlalchemy import select, true

from annotool.model.errors import InputError
from annotool.model.items import Item
from annotool.storage import items, tasks, values
from annotool.storage.bulk import NULL
from annotool.storage.database import Database
from annotool.storage.revision_columns import CONTENT, KEY, LINEAGE, Columns, read_within
from annotool.storage.soundness import faults_of
from annotool.storage.tables.project import annotator, label
from annotool.storage.tasks import StoredTask


@dataclass(frozen=True)
class Parcel:
    """Every id in here is the other file's."""

    location: str
    revisions: Columns
    tasks: Sequence[StoredTask]
    # Rows of their tables.
    labels: Sequence[Mapping[Any, Any]]
    annotators: Sequence[Mapping[Any, Any]]
    items: Mapping[int, Item]
    payloads: Mapping[int, str]


def read_parcel(other: Database) -> Parcel:
    location = other.backend.location
    if faults := faults_of(other):
        raise InputError(f"It is damaged, so nothing was merged. {faults[0]}", location)
    with other.read() as tx:
        revisions = read_within(tx, true(), (*KEY, *LINEAGE), CONTENT)
        value_ids = np.setdiff1d(revisions["value_id"], [NULL]).tolist()
        answered = items.read(tx, np.unique(revisions["item_id"]).tolist())
        return Parcel(
            location,
            revisions,
            tasks.read_all(tx),
            tx.execute(select(label).order_by(label.c.position)).mappings().all(),
            tx.execute(select(annotator)).mappings().all(),
            {entry.index: entry for entry in answered},
            dict(zip(value_ids, values.payloads_of(tx, value_ids), strict=True)),
        )
