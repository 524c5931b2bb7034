"""The items drawn for the audits of a version, and the lead's verdicts on them.

The auditors' answers are ordinary revisions, in the batch that each drawn item names.
"""

import time
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from sqlalchemy import delete, select, update

from annotool.model.arrays import IntArray
from annotool.storage.bulk import in_batches, insert_columns
from annotool.storage.database import Tx
from annotool.storage.tables import audit_item


class DrawnItem(NamedTuple):
    item_id: int
    batch_uid: int
    seed: int
    # None until the lead gives a verdict.
    gold_is_right: bool | None
    judged_by: str | None
    reason: str | None


def read(tx: Tx, version_id: int) -> list[DrawnItem]:
    query = select(*(audit_item.c[name] for name in DrawnItem._fields))
    own = query.filter_by(gold_version_id=version_id).order_by(audit_item.c.item_id)
    return [DrawnItem(*row) for row in tx.execute(own)]


def audited_versions(tx: Tx) -> set[int]:
    return set(tx.scalars(select(audit_item.c.gold_version_id).distinct()))


def add(tx: Tx, version_id: int, batch_uid: int, seed: int, items: IntArray) -> None:
    same = {"gold_version_id": version_id, "batch_uid": batch_uid, "seed": seed}
    columns = {name: np.full(len(items), cell) for name, cell in same.items()}
    insert_columns(tx, audit_item, {**columns, "item_id": items})


def remove(tx: Tx, batch_uid: int) -> None:
    tx.execute(delete(audit_item).filter_by(batch_uid=batch_uid))


def judge(
    tx: Tx, version_id: int, items: Sequence[int], right: bool | None, by: str, reason: str
) -> None:
    verdict = {"gold_is_right": right, "judged_by": by, "judged_at": int(time.time())}
    for batch in in_batches(items):
        rows = update(audit_item).filter_by(gold_version_id=version_id)
        tx.execute(rows.where(audit_item.c.item_id.in_(batch)).values(**verdict, reason=reason))
