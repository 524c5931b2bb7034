"""The revisions of answers: saving them, and reading them one by one or as columns."""

import secrets
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import ColumnElement, Row, bindparam, exists, func, insert, select, text, update

from annotool.model.answers import Answer, Revision, State
from annotool.model.arrays import MISSING, BoolArray, IntArray
from annotool.model.batch import Purpose, Role
from annotool.model.eligibility import FIRST_PURPOSES
from annotool.model.progress import Progress, silent
from annotool.model.values import Value
from annotool.storage import annotators, batches, values
from annotool.storage.bulk import (
    SHORT_READ_SIZE,
    gathered,
    in_batches,
    insert_columns,
    scattered,
    to_json,
)
from annotool.storage.database import Database, Reading, Tx, within
from annotool.storage.tables import (
    UNDONE,
    annotator,
    assignment,
    batch,
    item,
    next_id,
    revision,
    value,
)
from annotool.storage.tasks import StoredTask

UID_BITS = 63
_LONG_READ_SIZE = 1_000_000

Columns = dict[str, NDArray[Any]]

# What a revision takes along to another file: whose answer it is, its ancestry, what it says.
KEY = ("item_id", "annotator_id", "task_id", "round")
LINEAGE = ("uid", "parent_uid", "settles_uid", "depth")
# The greatest revision of an answer, in this order, is the current one.
RANK = ("depth", "answered_at", "uid")
DETAILS = ("unsure", "note", "milliseconds", "answered_at", "guidelines_revision")
# Why and how it was asked for.
OCCASION = ("purpose", "batch_uid", "assisted", "prediction_uid")
CONTENT = ("state", "value_id", "question", "shown", *DETAILS, *OCCASION)

_NOT_WITHDRAWN = revision.c.state != State.WITHDRAWN
NOT_UNDONE = revision.c.outdated.is_distinct_from(UNDONE)
# True of the current answers and skips.
STANDING = revision.c.replaced_by.is_(None) & _NOT_WITHDRAWN

# `eligibility.votes` in SQL, for reads that are too small to take a snapshot. Skips pass too.
_PURPOSE = func.coalesce(revision.c.purpose, Purpose.INDEPENDENT.value)
_FIRST = (revision.c.round == 1) & _PURPOSE.in_([purpose.value for purpose in FIRST_PURPOSES])
FOR_VOTING = _FIRST | (revision.c.purpose == Purpose.REDO.value)
_later, _who, _what = revision.alias(), annotator.alias(), item.alias()
_REDONE = exists().where(
    *(_later.c[name] == revision.c[name] for name in ("item_id", "annotator_id", "task_id")),
    _later.c.round > revision.c.round,
    _later.c.purpose == Purpose.REDO.value,
    _later.c.state == State.ANSWERED,
    _later.c.replaced_by.is_(None),
)
_SET_ASIDE = exists().where(
    _who.c.id == revision.c.annotator_id, _who.c.excluded | (_who.c.role == Role.MODEL.value)
) | exists().where(_what.c.id == revision.c.item_id, _what.c.retired)
IS_VOTE = FOR_VOTING & (_FIRST | (revision.c.state == State.ANSWERED)) & ~_REDONE & ~_SET_ASIDE

# Building a statement takes longer than running it, and a key press waits for these.
_CURRENT = select(revision).filter_by(replaced_by=None, **{name: bindparam(name) for name in KEY})
_HANDED_OUT = (
    select(batch, assignment.c.purpose.label("asked_as"))
    .join_from(assignment, batch)
    .where(*(assignment.c[name] == bindparam(name) for name in KEY if name != "task_id"))
    .order_by(batch.c.position)
)
_INSERT = insert(revision).values(
    item_revision=select(item.c.revision).where(item.c.id == bindparam("item")).scalar_subquery()
)
_SAVE_ON_SERVER = text("SELECT save_answer(:given)")
# No join: through a login's view, that would read all of their values.
_PAYLOAD = select(value.c.payload).where(value.c.id == revision.c.value_id).scalar_subquery()
_IN_FULL = (
    select(revision, annotator.c.name, _PAYLOAD.label("payload"))
    .join(annotator)
    .order_by(revision.c.id)
)


def append(
    tx: Tx,
    stored: StoredTask,
    answer: Answer,
    *,
    annotator_id: int | None = None,
    settles_uid: int | None = None,
    after_feedback: bool = False,
) -> int:
    """Make `answer` the current one, on the item as it is now, and return its revision's id.

    Its batch and purpose are those of the answer that it follows, or else of its assignment.
    `after_feedback` says that it was not given blind: a vote then becomes a redo, which leaves the
    earlier answer to agreement, and a repeat or an audit answer counts as assisted.
    Give `annotator_id` where the annotator may have been renamed since `answer` was made.
    """
    if annotator_id is None:
        annotator_id = annotators.id_of(tx, answer.annotator)
    key = {
        "item_id": answer.item,
        "annotator_id": annotator_id,
        "task_id": stored.id,
        "round": answer.round,
    }
    value_id = None if answer.value is None else values.ids_for(tx, stored, [answer.value]).item()
    content = {**_given(stored, answer), "value_id": value_id, "settles_uid": settles_uid}
    return _append_row(tx, key, {**_as_assigned(tx, key, stored), **content}, after_feedback)


def append_as_login(
    tx: Tx, stored: StoredTask, answer: Answer, *, after_feedback: bool = False
) -> None:
    """Have the server `append` the answer of whoever is logged in. See `logins/functions.py`."""
    given = {
        **_given(stored, answer),
        "item_id": answer.item,
        "task_id": stored.id,
        "round": answer.round,
        "payload": None if answer.value is None else values.encode(stored, [answer.value])[0],
        "after_feedback": after_feedback,
    }
    tx.execute(_SAVE_ON_SERVER, {"given": to_json(given)})


def _given(stored: StoredTask, answer: Answer) -> dict[str, Any]:
    return {
        "state": int(answer.state),
        "unsure": 1 if answer.unsure else None,
        "note": answer.note or None,
        "question": 1 if answer.question else None,
        "shown": answer.shown,
        "milliseconds": None if answer.seconds is None else round(answer.seconds * 1000),
        "guidelines_revision": stored.task.guidelines_revision or None,
        "assisted": 1 if answer.assisted else None,
        "prediction_uid": answer.prediction_uid,
    }


def _as_assigned(tx: Tx, key: Mapping[str, int], stored: StoredTask) -> dict[str, int | None]:
    """The batch and purpose under which this answer is asked for, if it was handed out."""
    rows = tx.execute(_HANDED_OUT, key).all()
    for row in [row for row in rows if batches.batch_of(row).covers(stored.uid)] or rows:
        return {"batch_uid": row.uid, "purpose": row.asked_as or None}
    return {}


def _append_row(
    tx: Tx, key: Mapping[str, int], content: Mapping[str, Any], after_feedback: bool = False
) -> int:
    parent = tx.execute(_CURRENT, key).one_or_none()
    if parent and parent.state != State.WITHDRAWN:
        content = {**content, "purpose": parent.purpose, "batch_uid": parent.batch_uid}
        if _changed_under_new_guidelines(parent, content):
            content = {**content, "purpose": Purpose.REDO.value}
    if parent and parent.assisted:
        # A suggestion cannot be unseen.
        content = {**content, "assisted": 1, "prediction_uid": parent.prediction_uid}
    if after_feedback and key["round"] == 1:
        content = {**content, "purpose": Purpose.REDO.value}
    elif after_feedback and content.get("purpose") != Purpose.REDO:
        content = {**content, "assisted": 1}
    new_id = next_id(tx, revision)
    lineage = {
        "id": new_id,
        "uid": secrets.randbits(UID_BITS),
        "parent_uid": parent.uid if parent else None,
        "depth": parent.depth + 1 if parent else 0,
        "answered_at": int(time.time()),
    }
    tx.execute(_INSERT, {**key, **lineage, **content, "item": key["item_id"]})
    if parent:
        tx.execute(update(revision).where(revision.c.id == parent.id).values(replaced_by=new_id))
    return new_id


def _changed_under_new_guidelines(parent: Row[*tuple[Any, ...]], new: Mapping[str, Any]) -> bool:
    """Revised guidelines are feedback, so the answer that was given before them still shows."""
    was_first = parent.round == 1 and (parent.purpose or 0) in FIRST_PURPOSES
    changed = parent.value_id is not None and new.get("value_id") not in (None, parent.value_id)
    revised = (new.get("guidelines_revision") or 0) > (parent.guidelines_revision or 0)
    return was_first and changed and revised and parent.import_batch_id is None


def withdraw(tx: Tx, condition: ColumnElement[bool]) -> None:
    """Take back the current revisions that meet the condition, each by a further revision."""
    keys = select(*(revision.c[name] for name in KEY)).where(STANDING, condition)
    for key in tx.execute(keys).all():
        _append_row(tx, key._asdict(), {"state": int(State.WITHDRAWN)})


def insert_revisions(tx: Tx, columns: Columns, progress: Progress = silent) -> None:
    notes = {"note": [note or None for note in columns["note"]]} if "note" in columns else {}
    insert_columns(tx, revision, {**columns, **notes}, progress, "Saving answers")


def mark_replaced(tx: Tx, old_ids: IntArray, new_ids: IntArray) -> None:
    pairs = zip(old_ids.tolist(), new_ids.tolist(), strict=True)
    if rows := [{"old": old, "replaced_by": new} for old, new in pairs]:
        tx.execute(update(revision).where(revision.c.id == bindparam("old")), rows)


def elect_current(tx: Tx, rows: Columns) -> None:
    """Make the greatest revision of each answer current. `rows` has all of their revisions."""
    [keys] = joint_keys(KEY, rows)
    counts = rows["outdated"] == MISSING
    order = np.lexsort([*(rows[name] for name in reversed(RANK)), counts, keys])
    is_best = np.zeros(len(keys), bool)
    is_best[order[np.diff(keys[order], append=-1) != 0]] = True
    changes = (is_best & counts) != (rows["replaced_by"] == MISSING)
    for chosen, replaced_by in ((is_best & counts, None), (~(is_best & counts), revision.c.id)):
        for some in in_batches(rows["id"][changes & chosen].tolist()):
            among = revision.c.id.in_(some)
            tx.execute(update(revision).where(among).values(replaced_by=replaced_by))


def of_item(
    tx: Tx,
    stored: StoredTask,
    item: int,
    *,
    by: int | None = None,
    history: bool = False,
    votes: bool = False,
) -> list[Revision]:
    """The item's current answers and skips or, with `history`, every revision. Oldest first.

    `by` is an annotator's id. `votes` keeps only what a gold rule looks at.
    """
    query = _IN_FULL.where(revision.c.item_id == item, revision.c.task_id == stored.id)
    if by is not None:
        query = query.where(revision.c.annotator_id == by)
    query = query.where(NOT_UNDONE if history else STANDING)
    if votes:
        query = query.where(IS_VOTE)
    return [_revision(stored, row) for row in tx.execute(query)]


def for_voting(tx: Tx, stored: StoredTask, item: int) -> list[Revision]:
    """Every revision that is or was a vote on the item, oldest first."""
    own = revision.c.item_id == item, revision.c.task_id == stored.id
    query = _IN_FULL.where(*own, FOR_VOTING, _NOT_WITHDRAWN, ~_SET_ASIDE)
    return [_revision(stored, row) for row in tx.execute(query)]


def any_from_desks(tx: Tx, stored: StoredTask) -> bool:
    """Whether any answer to the task was given in annotool, rather than imported, and counts."""
    query = select(revision.c.id).filter_by(
        task_id=stored.id, state=State.ANSWERED, import_batch_id=None, replaced_by=None
    )
    return tx.execute(query.limit(1)).first() is not None


def by_id(tx: Tx, stored: StoredTask, ids: Sequence[int]) -> dict[int, Revision]:
    return {
        row.id: _revision(stored, row)
        for some in in_batches(ids)
        for row in tx.execute(_IN_FULL.where(revision.c.id.in_(some)))
    }


def purpose_of(stored: int | None, round: int) -> Purpose:
    """What the column `revision.purpose` means."""
    return Purpose(stored or (Purpose.INDEPENDENT if round == 1 else Purpose.REPEAT))


def _revision(stored: StoredTask, row: Row[*tuple[Any, ...]]) -> Revision:
    answer = Answer(
        stored.task.name,
        row.item_id,
        row.name,
        None if row.payload is None else values.decode(stored, [row.payload])[0],
        State(row.state),
        row.round,
        bool(row.unsure),
        row.note or "",
        None if row.milliseconds is None else row.milliseconds / 1000,
        bool(row.assisted),
        bool(row.question),
        row.prediction_uid,
        shown=row.shown,
    )
    return Revision(
        row.id,
        answer,
        row.replaced_by is None,
        row.answered_at,
        row.guidelines_revision,
        row.item_revision,
        bool(row.outdated),
        purpose_of(row.purpose, row.round),
    )


def votes_on(tx: Tx, stored: StoredTask, indexes: Sequence[int]) -> list[tuple[int, Value, int]]:
    """An item, a value, and how many gave it. Merged labels can list a value twice."""
    rows = tx.execute(
        select(revision.c.item_id, revision.c.value_id, func.count())
        .where(revision.c.item_id.in_(indexes), IS_VOTE)
        .filter_by(task_id=stored.id, state=State.ANSWERED, replaced_by=None)
        .group_by(revision.c.item_id, revision.c.value_id)
        .order_by(revision.c.item_id, revision.c.value_id)
    ).all()
    given = values.read(tx, stored, [value_id for _, value_id, _ in rows])
    return [(index, value, count) for (index, _, count), value in zip(rows, given, strict=True)]


def read_votes(tx: Tx, stored: StoredTask, names: Sequence[str]) -> Columns:
    wanted = (revision.c.task_id == stored.id) & (revision.c.state == State.ANSWERED)
    return read_within(tx, wanted & STANDING & IS_VOTE, names)


def voted_items(database: Database, stored: StoredTask) -> IntArray:
    """The item of each vote."""
    with database.read() as tx:
        end = next_id(tx, revision)
    wanted = (revision.c.task_id == stored.id) & (revision.c.state == State.ANSWERED)
    wanted &= standing_before(end) & IS_VOTE
    return read_columns(database.read, end, wanted, ("item_id",))["item_id"]


def standing_before(end: int) -> ColumnElement[bool]:
    """True of the revisions that were `STANDING` when the next free id was `end`."""
    return _NOT_WITHDRAWN & (revision.c.replaced_by.is_(None) | (revision.c.replaced_by >= end))


def read_columns(
    reading: Reading,
    end: int,
    condition: ColumnElement[bool],
    names: Sequence[str],
    rare: Sequence[str] = (),
    progress: Progress = silent,
    read_size: int = SHORT_READ_SIZE,
) -> Columns:
    """Columns of the revisions before id `end`, each part in its own `reading`.

    Integers have `MISSING` for NULL, and notes the empty string. A `rare` column costs little
    where it is empty.
    """
    parts: list[Columns] = []
    reader = None
    for start in range(0, max(end, 1), read_size):
        progress("Loading answers", start, end)
        with reading() as tx:
            reader = reader or _part_reader(tx, condition, names, rare)
            parts.append(reader(tx, {"first": start, "last": min(start + read_size, end) - 1}))
    return {name: np.concatenate([part[name] for part in parts]) for name in (*names, *rare)}


def read_within(
    tx: Tx, condition: ColumnElement[bool], names: Sequence[str], rare: Sequence[str] = ()
) -> Columns:
    """`read_columns` for a caller who holds a transaction already."""
    end = next_id(tx, revision)
    return read_columns(within(tx), end, condition, names, rare, silent, _LONG_READ_SIZE)


def rows_where(columns: Columns, rows: BoolArray | IntArray) -> Columns:
    return {name: column[rows] for name, column in columns.items()}


def joint_keys(names: Sequence[str], *tables: Mapping[str, IntArray]) -> list[IntArray]:
    """One integer per row for the named columns together, comparable between the tables."""
    sizes = [max(int(table[name].max(initial=0)) for table in tables) + 1 for name in names]
    return [np.asarray(np.ravel_multi_index([t[name] for name in names], sizes)) for t in tables]


def _part_reader(
    tx: Tx, condition: ColumnElement[bool], names: Sequence[str], rare: Sequence[str]
) -> Callable[[Tx, Mapping[str, int]], Columns]:
    """Reads the ids from "first" to "last". Building its query costs a third as much as a read."""
    condition = revision.c.id.between(bindparam("first"), bindparam("last")) & condition
    rows = select(revision).where(condition).order_by(revision.c.id)
    # SQLite scans in order of id already, and a subquery would double the cost.
    scans_in_order = tx.dialect.name == "sqlite"
    source = (revision if scans_in_order else rows.subquery()).c
    where = [condition] if scans_in_order else []
    gathering = [gathered(tx, source[name]) for name in names]
    query = select(*gathering, *(func.count(source[name]) for name in rare)).where(*where)

    def read(tx: Tx, ids: Mapping[str, int]) -> Columns:
        row = tx.execute(query, ids).one()
        part: Columns = {name: scattered(joined) for name, joined in zip(names, row, strict=False)}
        size = len(part[names[0]])
        for name, filled in zip(rare, row[len(names) :], strict=True):
            if name == "note":
                part[name] = np.full(size, "", dtype=object)
                if filled:
                    notes = rows.with_only_columns(func.coalesce(revision.c.note, ""))
                    part[name][:] = tx.scalars(notes, ids).all()
            elif filled:
                whole = select(gathered(tx, source[name])).where(*where)
                part[name] = scattered(tx.scalar(whole, ids))
            else:
                part[name] = np.full(size, MISSING, dtype=np.int8)
        return part

    return read


def in_full(database: Database, annotator_id: int, progress: Progress = silent) -> Columns:
    """One person's answers and skips, oldest first, in reads too short to hold up a save."""
    with database.read() as tx:
        end = next_id(tx, revision)
    wanted = (revision.c.annotator_id == annotator_id) & standing_before(end)
    names = ("item_id", "round", "task_id", "state", "value_id")
    return read_columns(database.read, end, wanted, names, ("unsure", "note"), progress)
