"""Looking for anything in a project that annotool would not have written."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

from sqlalchemy import case, func, inspect, select, union

from annotool.model.answers import State
from annotool.model.errors import InputError, ProjectError
from annotool.model.messages import counted
from annotool.model.progress import Progress
from annotool.model.task import Label
from annotool.storage import items, operations, tasks, values
from annotool.storage.blobs import decompress
from annotool.storage.bulk import in_batches
from annotool.storage.database import Database, Tx
from annotool.storage.tables import (
    decision,
    gold_part,
    gold_version,
    item,
    metadata,
    prediction_set,
    revision,
    ruling,
    run,
)
from annotool.storage.tasks import StoredTask

# What reading malformed JSON, or JSON of the wrong shape, may raise.
_MALFORMED = (AttributeError, KeyError, TypeError, ValueError)


def faults_of(database: Database) -> list[str]:
    """Damage to the file, its answers' history, its versions, runs, predictions and log."""
    with database.read() as tx:
        # Our own rules mean nothing in a file whose structure is broken.
        return (
            database.backend.damage(tx)
            or list(_missing_tables(tx))
            or [
                *(*_broken_rules(tx), *_damaged_versions(tx)),
                *(*_damaged_outputs(tx), *_damaged_log(tx)),
            ]
        )


def invalid_values(database: Database, progress: Progress) -> list[str]:
    """A line for each task with current values that are off its scale or outside their text."""
    with database.read() as tx:
        stored_tasks = tasks.read_all(tx, archived=True)
    lines = []
    for stored in stored_tasks:
        if causes := dict(_invalid_items(database, stored, progress)):
            first = next(iter(causes))
            lines.append(
                f"The task {stored.task.name!r} has such values on {counted(len(causes), 'item')}, "
                f"the first on {first!r}: {causes[first]}"
            )
    return lines


def _missing_tables(tx: Tx) -> Iterator[str]:
    for name in sorted(set(metadata.tables) - set(inspect(tx).get_table_names())):
        yield f"The table {name!r} is missing."


def _broken_rules(tx: Tx) -> Iterator[str]:
    if gaps := items.count(tx) - tx.execute(select(func.count(item.c.id))).scalar_one():
        yield f"{counted(gaps, 'item is', 'items are')} missing."
    key = (revision.c.item_id, revision.c.annotator_id, revision.c.task_id, revision.c.round)
    current = func.sum(case((revision.c.replaced_by.is_(None), 1), else_=0))
    unsettled = (
        select(*key).where(revision.c.outdated.is_(None)).group_by(*key).having(current != 1)
    )
    if count := tx.scalar(select(func.count()).select_from(unsettled.subquery())):
        yield f"{counted(count, 'answer has', 'answers have')} no current revision, or several."
    mismatch = (revision.c.state == State.ANSWERED) == revision.c.value_id.is_(None)
    if count := tx.scalar(select(func.count()).where(mismatch)):
        yield f"{counted(count, 'revision has', 'revisions have')} a value at odds with its state."
    for name in tasks.names(tx, archived=True):
        try:
            values.in_use(tx, tasks.read(tx, name))
        except _MALFORMED:
            yield f"The task {name!r} has settings or values that cannot be read."


def _damaged_versions(tx: Tx) -> Iterator[str]:
    @cache
    def is_whole(digest: str) -> bool:
        content = _unpacked(tx.scalar(select(gold_part.c.packed).filter_by(digest=digest)))
        return content is not None and hashlib.sha256(content).hexdigest() == digest

    for name, manifest in tx.execute(select(gold_version.c.name, gold_version.c.manifest)).all():
        try:
            whole = all(map(is_whole, json.loads(manifest).values()))
        except _MALFORMED:
            whole = False
        if not whole:
            yield f"The gold version {name!r} no longer matches its hash."


def _damaged_outputs(tx: Tx) -> Iterator[str]:
    for name, output in tx.execute(select(run.c.name, run.c.output)):
        if _unpacked(output) is None:
            yield f"The kept run {name!r} cannot be read."
    for name, packed in tx.execute(select(prediction_set.c.name, prediction_set.c.packed)):
        if _unpacked(packed) is None:
            yield f"The predictions of {name!r} cannot be read."


def _damaged_log(tx: Tx) -> Iterator[str]:
    for entry in operations.read_all(tx):
        try:
            operations.load(tx, entry.id)
        except (*_MALFORMED, ProjectError):
            yield f"The changes of operation {entry.id} cannot be read, so it cannot be undone."


def _unpacked(packed: bytes | None) -> bytes | None:
    try:
        return decompress(packed or b"")
    except ProjectError:
        return None


def _invalid_items(
    database: Database, stored: StoredTask, progress: Progress
) -> Iterator[tuple[str, str]]:
    """The id of each item with a value that the desk would refuse, and the reason."""
    # A label that was taken off the list stays valid in the answers that have it.
    task = replace(stored.task, labels=_every_label(stored))
    with database.read() as tx:
        pairs = _current_values(tx, stored)
    for batch in in_batches(pairs):
        progress("Checking the answers", batch[0][0], pairs[-1][0] + 1)
        indexes, value_ids = zip(*batch, strict=True)
        with database.read() as tx:
            found = zip(items.read(tx, indexes), values.read(tx, stored, value_ids), strict=True)
        for entry, value in found:
            try:
                stored.kind.check_fit(stored.kind.check(task, value, entry.text), entry)
            except InputError as error:
                yield entry.id, str(error)


def _every_label(stored: StoredTask) -> tuple[Label, ...]:
    removed = set(stored.label_names.values()) - set(stored.task.label_names)
    return (*stored.task.labels, *map(Label, sorted(removed)))


def _current_values(tx: Tx, stored: StoredTask) -> list[tuple[int, int]]:
    """Each distinct pair of an item and a value that is given to its present content."""
    answered = (
        select(revision.c.item_id, revision.c.value_id)
        .join(item, item.c.id == revision.c.item_id)
        .where(revision.c.task_id == stored.id, revision.c.replaced_by.is_(None))
        .where(revision.c.value_id.is_not(None), revision.c.item_revision == item.c.revision)
    )
    later = ruling.alias()
    later_decision = decision.alias()
    overruled = (
        select(later_decision.c.id)
        .join(later, later.c.id == later_decision.c.ruling_id)
        .where(later_decision.c.item_id == decision.c.item_id, later.c.id > ruling.c.id)
        .where(later.c.task_id == stored.id, ~later.c.undone)
    )
    decided = (
        select(decision.c.item_id, decision.c.value_id)
        .join(item, item.c.id == decision.c.item_id)
        .join(ruling, ruling.c.id == decision.c.ruling_id)
        .where(ruling.c.task_id == stored.id, ~ruling.c.undone, ~overruled.exists())
        .where(decision.c.withdrawn_by.is_(None), decision.c.value_id.is_not(None))
        .where(decision.c.item_revision == item.c.revision)
    )
    return sorted((index, value_id) for index, value_id in tx.execute(union(answered, decided)))
