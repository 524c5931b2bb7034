"""Drawing an audit's sample, and handing it to auditors who had no hand in its gold."""

from collections.abc import Sequence

import numpy as np

from annotool.model.arrays import BoolArray, IntArray
from annotool.model.batch import Purpose
from annotool.model.errors import InputError
from annotool.model.gold_version import GoldVersion
from annotool.model.messages import Notice, counted, listed
from annotool.model.task import clean_name
from annotool.storage import (
    annotators,
    assignments,
    audits,
    batches,
    operations,
    tasks,
)
from annotool.storage.database import Database, Tx
from annotool.workflow.gold.audit.findings import audited_items, had_a_hand


def draw(
    database: Database, version: GoldVersion, n: int, auditors: Sequence[str], seed: int
) -> tuple[str, list[Notice]]:
    """Assign `n` random gold items that no audit of the version has. Returns the batch's name."""
    with database.read() as tx:
        earlier = audits.read(tx, version.info.id)
    alive = {entry.index for entry in audited_items(database, version)}
    done = f"Drew {counted(n, 'item')} for an audit of {version.info.name}"
    with operations.record(database, "audit", done) as tx:
        stored = tasks.read(tx, version.info.task)
        for taken_back in {row.batch_uid for row in earlier if row.item_id not in alive}:
            audits.remove(tx, taken_back)
        taken = [row.item_id for row in audits.read(tx, version.info.id)]
        free = np.setdiff1d(version.gold_items(), taken)
        if not 0 < n <= len(free):
            raise InputError(
                "bad_audit_size",
                "An audit cannot draw {n:,} items: the version {name!r} has {free} that no audit "
                "has drawn.",
                n=n,
                name=version.info.name,
                free=counted(len(free), "gold item"),
            )
        # The hash gives each version its own sample, so that mending what one audit found does
        # not flatter the next.
        generator = np.random.default_rng([seed, int(version.info.hash, 16), len(taken)])
        chosen = generator.choice(free, n, replace=False)
        names = _auditors(tx, auditors)
        involved = np.array([had_a_hand(tx, version, name)[chosen] for name in names])
        auditor = _share_out(involved)
        batch = batches.create(tx, Purpose.AUDIT, tasks=[stored.uid])
        assignments.hand_out(tx, batch, annotators.ids_for(tx, names)[auditor], chosen)
        audits.add(tx, version.info.id, batch.uid, seed, chosen)
    if not (own := int(involved[auditor, np.arange(n)].sum())):
        return batch.name, []
    notice = Notice(
        "auditor_voted",
        "The auditor voted on or decided {items} of this sample. People repeat their own mistakes, "
        "so such an item can show an error but cannot confirm the gold, and it widens the "
        "interval. To choose somebody else, take {batch!r} back with {action.unassign}.",
        items=counted(own, "item"),
        batch=batch.name,
    )
    return batch.name, [notice]


def _auditors(tx: Tx, typed: Sequence[str]) -> list[str]:
    names = annotators.as_known(tx, [clean_name(name, "annotator") for name in typed])
    known = annotators.names_by_id(tx)
    barred = {known[key] for key in (*annotators.models(tx), *annotators.excluded(tx))}
    if unfit := [name for name in names if name in barred]:
        raise InputError(
            "unfit_auditor",
            "A model or an excluded annotator cannot audit: {names}.",
            names=listed(unfit),
        )
    return names


def _share_out(involved: BoolArray) -> IntArray:
    """For each item (a column), the least busy of the auditors (rows) who had no hand in it."""
    load, auditor = np.zeros(len(involved), np.int64), np.zeros(involved.shape[1], np.int64)
    for item in np.argsort(-involved.sum(axis=0), kind="stable").tolist():
        auditor[item] = np.lexsort((load, involved[:, item]))[0]
        load[auditor[item]] += 1
    return auditor
