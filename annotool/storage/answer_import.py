"""Adding answers in bulk, so that giving the same ones again changes nothing."""

import json
import time
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import NamedTuple

import numpy as np
from sqlalchemy import insert, select

from annotool.model.answers import Answers, State, code_values
from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray
from annotool.model.batch import Purpose
from annotool.model.eligibility import FIRST_PURPOSES
from annotool.model.progress import Progress, silent
from annotool.storage import annotators, assignments, batches, items, operations, values
from annotool.storage.database import Tx
from annotool.storage.revisions import (
    OCCASION,
    UID_BITS,
    Columns,
    insert_revisions,
    joint_keys,
    mark_replaced,
    read_within,
)
from annotool.storage.tables import ACTIVE_TASK, import_batch, next_id, revision, task
from annotool.storage.tasks import StoredTask

_KEY = ("item_id", "annotator_id", "round")


@dataclass(frozen=True)
class NameRecord:
    """The uid that each name stood for in one import."""

    tasks: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    annotators: Mapping[str, str] = field(default_factory=dict)


def _add_batch(tx: Tx, stored: StoredTask, source: str, names: NameRecord | None) -> int:
    """Record one task's share of an import, and return its id."""
    new_id = next_id(tx, import_batch)
    row = {"id": new_id, "task_id": stored.id, "source": source, "imported_at": int(time.time())}
    tx.execute(insert(import_batch), {**row, "names": json.dumps(asdict(names or NameRecord()))})
    return new_id


def record_names(tx: Tx, stored: StoredTask, source: str, names: NameRecord) -> None:
    """For an import that adds no answer. Nothing is written if the names are as last time."""
    own = select(import_batch.c.names).filter_by(task_id=stored.id)
    last = tx.scalar(own.order_by(import_batch.c.id.desc()).limit(1))
    if last is None or NameRecord(**json.loads(last)) != names:
        _add_batch(tx, stored, source, names)


def name_records(tx: Tx) -> list[tuple[int, NameRecord]]:
    """The task's id and the names of each batch, oldest first."""
    records = select(import_batch.c.task_id, import_batch.c.names).join(task).where(ACTIVE_TASK)
    rows = tx.execute(records.order_by(import_batch.c.id))
    return [(task_id, NameRecord(**json.loads(names))) for task_id, names in rows]


class AddedAnswers(NamedTuple):
    new: int
    changed: int
    unchanged: int
    # Of the unchanged ones, those that were edited since their import. The edit stands.
    edited: int = 0


def add_answers(
    tx: Tx,
    stored: StoredTask,
    answers: Answers,
    item_indexes: IntArray,
    source: str,
    progress: Progress = silent,
    names: NameRecord | None = None,
) -> AddedAnswers:
    """Store checked answers, whose items have `item_indexes` in the project.

    A row changes nothing when it equals the current answer, or the one last imported: then the
    file has no news, and must not undo what was corrected at the desk since. A row that
    changes the value of an answer is a redo, and agreement goes on using the answer before it.
    """
    rows = _as_rows(tx, stored, answers, item_indexes)
    final = np.ones(len(answers), bool) if answers.replaced is None else ~answers.replaced
    old = read_within(
        tx,
        (revision.c.task_id == stored.id) & revision.c.outdated.is_(None),
        (*_KEY, "id", "uid", "depth", "state", "value_id", "import_batch_id", "replaced_by"),
        ("unsure", "note", *OCCASION),
    )
    rows |= _as_assigned(tx, stored, rows, old)
    keys, old_keys = joint_keys(_KEY, rows, old)
    current = _last_row(old_keys, old["replaced_by"] == MISSING, keys)
    imported = _last_row(old_keys, old["import_batch_id"] != MISSING, keys)
    operations.rely_on(tx, revision, old["id"][current[current != MISSING]])
    differs = final & ~_repeats(tx, stored, rows, old, final, current)
    edited = _repeats(tx, stored, rows, old, differs, imported)
    news = differs & ~edited
    changed = int((news & (current != MISSING)).sum())
    unchanged = int((final & ~news).sum())
    added = AddedAnswers(int(news.sum()) - changed, changed, unchanged, int(edited.sum()))
    if not news.any():
        return added

    # An answer's history comes along with it, and comes first.
    chosen = np.lexsort((final, keys))
    chosen = chosen[(news if final.all() else np.isin(keys, keys[news]))[chosen]]
    columns = {name: column[chosen] for name, column in rows.items()}
    columns |= _occasions(tx, stored, columns, final[chosen], old, current[chosen])
    columns["task_id"] = np.full(len(chosen), stored.id)
    columns["import_batch_id"] = np.full(len(chosen), _add_batch(tx, stored, source, names))
    _append_chains(tx, columns, final[chosen], old, current[chosen], progress)
    return added


def _as_rows(tx: Tx, stored: StoredTask, answers: Answers, item_indexes: IntArray) -> Columns:
    value_ids = np.append(values.ids_for(tx, stored, answers.values), MISSING)
    rows: Columns = {
        "item_id": item_indexes[answers.item],
        "item_revision": items.revisions_of(tx, item_indexes)[answers.item],
        "annotator_id": annotators.ids_for(tx, answers.annotators)[answers.annotator],
        "round": np.ones(len(answers), np.int16) if answers.round is None else answers.round,
        "state": np.where(answers.value == MISSING, State.SKIPPED, State.ANSWERED).astype(np.int8),
        "value_id": value_ids[answers.value],
    }
    if answers.unsure is not None:
        rows["unsure"] = np.where(answers.unsure, 1, MISSING)
    if answers.note is not None:
        rows["note"] = answers.note
    if answers.seconds is not None:
        rows["milliseconds"] = _whole(answers.seconds * 1000)
    if answers.answered_at is not None:
        rows["answered_at"] = _whole(answers.answered_at)
    if answers.purpose is not None:
        rows["purpose"] = np.where(answers.purpose == Purpose.INDEPENDENT, MISSING, answers.purpose)
    if answers.shown is not None:
        rows["shown"] = answers.shown
    if answers.assisted is not None:
        rows["assisted"] = np.where(answers.assisted, 1, MISSING)
    return rows


def _as_assigned(tx: Tx, stored: StoredTask, rows: Columns, old: Columns) -> Columns:
    """The round, purpose and batch under which the rows were asked for, as at the desk.

    A row that names no later round is its annotator's latest audit of the item, unless they have
    a first answer there, or were asked for one.
    """
    uids = [batch.uid for batch in batches.read_all(tx) if batch.covers(stored.uid)]
    if not uids:
        return {}
    asked = assignments.read(tx)
    asked = asked.where(np.argsort(asked.round))
    on_task = np.isin(asked.batch_uid, uids)
    pairs, asked_pairs, old_pairs = joint_keys(_KEY[:2], rows, asked._asdict(), old)
    voters = np.append(asked_pairs[asked.round == 1], old_pairs[old["round"] == 1])
    audit = _last_row(asked_pairs, on_task & (asked.purpose == Purpose.AUDIT), pairs)
    moves = (rows["round"] == 1) & (audit != MISSING) & ~np.isin(pairs, voters)
    rounds = np.where(moves, _of_parents(asked.round, audit), rows["round"])
    turns, asked_turns = joint_keys(_KEY, rows | {"round": rounds}, asked._asdict())
    turn = _last_row(asked_turns, on_task, turns)
    purpose = _of_parents(asked.purpose, turn)
    return {
        "round": rounds,
        "purpose": np.where(purpose > Purpose.INDEPENDENT, purpose, rows.get("purpose", MISSING)),
        "batch_uid": _of_parents(asked.batch_uid, turn),
    }


def _occasions(
    tx: Tx, stored: StoredTask, rows: Columns, final: BoolArray, old: Columns, parent: IntArray
) -> Columns:
    """The purpose, batch and assistance of chains of new rows, given the answers they follow."""
    if (parent == MISSING).all():
        return {}
    given = {name: rows.get(name, np.full(len(final), MISSING)) for name in OCCASION}
    follows = _of_parents(old["state"], parent) == State.ANSWERED
    before = {name: _of_parents(old[name], parent) for name in (*OCCASION, "value_id")}
    found = {name: np.where(given[name] == MISSING, before[name], given[name]) for name in OCCASION}
    # The last row of its chain says whether an answer has changed.
    last = np.flatnonzero(final)[np.cumsum(final) - final]
    changed = follows & (rows["value_id"][last] != MISSING)
    pair = rows["value_id"][last][changed], before["value_id"][changed]
    changed[changed.copy()] = ~_mean_the_same(tx, stored, *pair)
    is_first = (rows["round"] == 1) & np.isin(found["purpose"], (MISSING, *FIRST_PURPOSES))
    redone = is_first & (changed | (before["purpose"] == Purpose.REDO))
    return found | {"purpose": np.where(redone, Purpose.REDO, found["purpose"])}


def _whole(numbers: FloatArray) -> IntArray:
    return np.where((numbers >= 0) & (numbers < 2**62), numbers.round(), MISSING).astype(np.int64)


def _last_row(keys: IntArray, eligible: BoolArray, wanted: IntArray) -> IntArray:
    """For each wanted key, the last eligible row that has it, or MISSING."""
    rows = np.flatnonzero(eligible)
    if not len(rows):
        return np.broadcast_to(MISSING, len(wanted))
    rows = rows[np.argsort(keys[rows], kind="stable")]
    found = rows[np.searchsorted(keys[rows], wanted, side="right") - 1]
    return np.where(keys[found] == wanted, found, MISSING)


def _repeats(
    tx: Tx, stored: StoredTask, rows: Columns, old: Columns, among: BoolArray, counterpart: IntArray
) -> BoolArray:
    """Which of the rows `among` say the same as their counterpart in the old rows."""
    alike = np.flatnonzero(among & (counterpart != MISSING))
    for name in rows.keys() & {"state", "unsure", "note"}:
        alike = alike[rows[name][alike] == old[name][counterpart[alike]]]
    repeats = np.zeros(len(among), dtype=bool)
    repeats[alike] = _mean_the_same(
        tx, stored, rows["value_id"][alike], old["value_id"][counterpart[alike]]
    )
    return repeats


def _mean_the_same(tx: Tx, stored: StoredTask, ids: IntArray, others: IntArray) -> BoolArray:
    """A merge of labels makes different ids equal."""
    same: BoolArray = ids == others
    rows = np.flatnonzero(~same)
    distinct, places = np.unique([ids[rows], others[rows]], return_inverse=True)
    _, meaning = code_values(values.read(tx, stored, distinct.tolist()))
    same[rows] = np.equal(*meaning[places.reshape(2, len(rows))])
    return same


def _append_chains(
    tx: Tx, columns: Columns, final: BoolArray, old: Columns, parent: IntArray, progress: Progress
) -> None:
    """Insert rows in which each answer's revisions follow one another, ending in a `final` one."""
    position = np.arange(len(final))
    ids = next_id(tx, revision) + position
    uids = np.random.default_rng().integers(1 << UID_BITS, size=len(final))
    first = np.roll(final, 1)
    depth = position - np.maximum.accumulate(np.where(first, position, 0))
    depth += _of_parents(old["depth"], parent) + 1
    lineage = {
        "id": ids,
        "uid": uids,
        "parent_uid": np.where(first, _of_parents(old["uid"], parent), np.roll(uids, 1)),
        "depth": depth,
        "replaced_by": np.where(final, MISSING, ids + 1),
    }
    follows = first & (parent != MISSING)
    insert_revisions(tx, {**lineage, **columns}, progress)
    mark_replaced(tx, old["id"][parent[follows]], ids[follows])


def _of_parents(column: IntArray, parent: IntArray) -> IntArray:
    return np.where(parent == MISSING, MISSING, column[parent] if len(column) else MISSING)
