"""Sending answers back to those who gave them, with a message."""

from collections.abc import Sequence

import numpy as np

from annotool.model import eligibility
from annotool.model.arrays import IntArray
from annotool.model.batch import Batch, Purpose
from annotool.model.errors import InputError
from annotool.model.messages import counted, listed
from annotool.model.typed_text import as_names
from annotool.storage import annotators, assignments, batches, items, operations, tasks
from annotool.storage.database import Database, Tx
from annotool.storage.revisions import joint_keys
from annotool.storage.snapshot import take_snapshot
from annotool.storage.tasks import StoredTask
from annotool.workflow.team.plan import AssignResult, shares_of


def redo(
    database: Database,
    ids: Sequence[str],
    label: str | None,
    names: Sequence[str] | None,
    task: str | None,
    message: str,
    batch: str | None,
) -> AssignResult:
    """Send back the answers on these items that have this label and come from these people."""
    database.refuse_package()
    if not message.strip():
        raise InputError("no_message", "Say in {option.message} what the annotators are to check.")
    if not ids and label is None:
        raise InputError("nothing_chosen", "Name the items to redo, or give {option.label}.")
    with database.read() as tx:
        chosen = _tasks_to_redo(tx, task, label)
        indexes = items.indexes_of(tx, ids)
        people = annotators.ids_by_name(tx)
        only = [annotators.id_of(tx, n) for n in annotators.as_known(tx, as_names(names or ()))]
    found = []
    for stored in chosen:
        answers = take_snapshot(database, stored.task.name).answers
        for given in (eligibility.votes(answers), eligibility.first_skips(answers)):
            who = np.array([people[name] for name in given.annotators], int)[given.annotator]
            wanted = np.isin(given.item, indexes) if ids else np.ones(len(given), bool)
            if only:
                wanted &= np.isin(who, only)
            if label is not None:
                has_label = stored.kind.has_label(given.values, label)
                wanted &= np.isin(given.value, np.flatnonzero(has_label))
            found.append([who[wanted], given.item[wanted], np.full(wanted.sum(), stored.id)])
    annotator_id, item_id, task_id = np.concatenate(found, axis=1)
    if not len(item_id):
        raise InputError("nothing_to_send_back", "No answer fits this choice, so none goes back.")
    with operations.record(database, "redo") as tx:
        result = send_back(tx, annotator_id, item_id, task_id, message, batch)
        operations.describe(tx, f"Sent {counted(result.added, 'answer')} back as “{result.batch}”")
        return result


def send_back(
    tx: Tx,
    annotator_id: IntArray,
    item_id: IntArray,
    task_id: IntArray,
    message: str,
    name: str | None = None,
) -> AssignResult:
    """Ask for these answers again. The three arrays have one entry per answer.

    An answer that is waiting for a redo with the same message is left out. An item comes back
    once, with all of its tasks that are named, so each set of tasks makes one batch.
    """
    message, workload = message.strip(), assignments.read_workload(tx)
    alike = [
        b.uid for b in batches.read_all(tx) if (b.purpose, b.message) == (Purpose.REDO, message)
    ]
    waiting = workload.where(np.isin(workload.batch_uid, alike) & workload.is_open)
    asked = {"annotator_id": annotator_id, "item_id": item_id, "task_id": task_id}
    keys, waiting_keys = joint_keys(list(asked), asked, vars(waiting))
    new = ~np.isin(keys, waiting_keys)
    pairs, pair = np.unique(np.stack([annotator_id, item_id])[:, new], axis=1, return_inverse=True)
    stored = tasks.read_all(tx, archived=True)
    wanted = np.zeros((pairs.shape[1], len(stored)), bool)
    wanted[pair, np.searchsorted([s.id for s in stored], task_id[new])] = True
    made: list[Batch] = []
    for choice in np.unique(wanted, axis=0):
        uids = [entry.uid for entry, chosen in zip(stored, choice, strict=True) if chosen]
        called = f"{name} ({len(made) + 1})" if name and made else name
        made.append(batches.create(tx, Purpose.REDO, name=called, tasks=uids, message=message))
        assignments.hand_out(tx, made[-1], *pairs[:, (wanted == choice).all(axis=1)])
    ids, known = np.unique(annotator_id), annotators.names_by_id(tx)
    shares = shares_of([known[n] for n in ids], ids, pairs[0], assignments.read_workload(tx))
    return AssignResult(shares, (), ", ".join(batch.name for batch in made) or None)


def _tasks_to_redo(tx: Tx, task: str | None, label: str | None) -> list[StoredTask]:
    """The named task; or else the one that has the label; or else all."""
    found = [tasks.read(tx, task)] if task else tasks.read_all(tx) or [tasks.read(tx)]
    if label is None:
        return found
    having = [stored for stored in found if label in stored.label_names.values()]
    if not having:
        raise InputError(
            "unknown_label",
            "There is no label {label!r}, only {labels}.",
            label=label,
            labels=listed(name for stored in found for name in stored.task.label_names),
        )
    if len(having) > 1:
        raise InputError(
            "which_task",
            "The tasks {tasks} each have a label {label!r}. Choose one with {option.task}.",
            tasks=listed(stored.task.name for stored in having),
            label=label,
        )
    return having
