"""Values as they are stored: once each, as JSON, with labels by uid."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any

import numpy as np
from sqlalchemy import ColumnElement, bindparam, exists, func, select, union, update

from annotool.model.answers import State
from annotool.model.arrays import MISSING, IntArray
from annotool.model.coded_tuples import CodedTuples
from annotool.model.columnar import taken
from annotool.model.lazy import made
from annotool.model.values import SpanList, Value, spans_json, value_data
from annotool.storage.backend import damaged
from annotool.storage.bulk import (
    BATCH_SIZE,
    MAX_IN_LIST,
    SHORT_READ_SIZE,
    gathered,
    in_batches,
    indexed_afterwards,
    insert_columns,
    scattered,
    to_json,
)
from annotool.storage.database import Database, Tx
from annotool.storage.tables import decision, label, next_id, revision, ruling, value
from annotool.storage.tasks import StoredTask

if TYPE_CHECKING:
    from annotool.model.text_column import TextColumn

_BY_CHECKSUM = select(value.c.payload, value.c.id, value.c.task_id).where(
    value.c.checksum.in_(bindparam("checksums"))
)


def _spelled(values: Iterable[Value]) -> TextColumn | None:
    if isinstance(values, CodedTuples) and isinstance(values.entries, SpanList):
        return spans_json(values, "[%s,%s,%s]", ",")
    return None


def json_texts(values: Iterable[Value]) -> Sequence[str]:
    return _spelled(values) or list(map(to_json, map(value_data, values)))


def json_list(values: Sequence[Any]) -> bytes:
    """All the values as one JSON array. It is made in batches, so that only the bytes pile up."""
    pieces = []
    for batch in in_batches(made(values), BATCH_SIZE):
        if spelled := _spelled(batch):
            pieces += [b",", spelled.encoded(",")]
        else:
            pieces += [b",", to_json(list(map(value_data, batch)))[1:-1].encode()]
    return b"".join([b"[", *pieces[1:], b"]"])


def encode(stored: StoredTask, values: Sequence[Value]) -> Sequence[str]:
    """The payload of each value."""
    return json_texts(stored.kind.relabel_all(values, stored.label_uids))


def encode_list(stored: StoredTask, values: Sequence[Value]) -> bytes:
    return json_list(stored.kind.relabel_all(values, stored.label_uids))


def from_json(stored: StoredTask, arrays: Sequence[str]) -> Sequence[Value]:
    """The values in some JSON arrays of payloads."""
    values = stored.kind.from_json(arrays, stored.label_names)
    return stored.kind.under_current_names(stored.task, values)


def json_array(payloads: Iterable[str]) -> str:
    return f"[{','.join(payloads)}]"


def decode(stored: StoredTask, payloads: Sequence[str]) -> Sequence[Value]:
    return from_json(stored, [json_array(payloads)])


def ids_for(tx: Tx, stored: StoredTask, distinct: Sequence[Value]) -> IntArray:
    """The id of each value, adding those that are new."""
    return ids_for_payloads(tx, stored.id, encode(stored, distinct))


def ids_for_payloads(tx: Tx, task_id: int, payloads: Sequence[str]) -> IntArray:
    checksums = _checksums(payloads)
    ids = np.full(len(payloads), MISSING)
    if first_new := next_id(tx, value):
        known: dict[str, int] = {}
        # In order, so that the search goes through the index once.
        for batch in in_batches(np.sort(checksums).tolist()):
            found = tx.execute(_BY_CHECKSUM, {"checksums": batch}).all()
            known.update((payload, number) for payload, number, task in found if task == task_id)
        ids[:] = [known.get(payload, MISSING) for payload in payloads]
    if (ids == MISSING).any():
        first = _first_equal(payloads, checksums)
        new = np.flatnonzero((ids == MISSING) & (first == np.arange(len(first))))
        ids[new] = first_new + np.arange(len(new))
        ids = ids[first]
        # Checksums come in no order, so sorting them all is quicker than placing most one by one.
        is_most = len(new) > max(first_new, BATCH_SIZE)
        with indexed_afterwards(tx, value) if is_most else nullcontext():
            _insert(tx, task_id, ids[new], checksums[new], taken(payloads, new))
    _revive_labels(tx, task_id, payloads)
    return ids


def _first_equal(payloads: Sequence[str], checksums: IntArray) -> IntArray:
    """For each payload, the first that equals it. Only those that share a checksum are compared."""
    first, ordered = np.arange(len(payloads)), np.sort(checksums)
    seen: dict[str, int] = {}
    rows = np.flatnonzero(np.isin(checksums, ordered[1:][np.diff(ordered) == 0]))
    first[rows] = list(map(seen.setdefault, taken(payloads, rows), rows.tolist()))
    return first


def insert(tx: Tx, task_id: int, ids: Mapping[str, int]) -> None:
    """Add payloads under ids that are free."""
    _insert(tx, task_id, np.array(list(ids.values())), _checksums(ids), list(ids))


def _insert(
    tx: Tx, task_id: int, ids: IntArray, checksums: IntArray, payloads: Sequence[str]
) -> None:
    task = np.full(len(ids), task_id)
    insert_columns(
        tx, value, {"id": ids, "task_id": task, "checksum": checksums, "payload": payloads}
    )


def _checksums(payloads: Iterable[str]) -> IntArray:
    return np.fromiter(map(zlib.crc32, map(str.encode, payloads)), np.int64)


def _revive_labels(tx: Tx, task_id: int, payloads: Sequence[str]) -> None:
    """Someone at another desk may have used a label while the lead took it off the list."""
    own = label.c.task_id == task_id
    removed = select(label.c.uid).where(own, label.c.removed, label.c.merged_into.is_(None))
    leads_to = func.coalesce(label.c.merged_into, label.c.uid)
    for uid, target in tx.execute(select(label.c.uid, leads_to).where(leads_to.in_(removed))).all():
        if any(uid in payload for payload in payloads):
            tx.execute(update(label).where(label.c.uid == target).values(removed=False))


def labels_in_use(tx: Tx, stored: StoredTask, *, current: bool = False) -> set[str]:
    """The labels of the values that are `in_use`."""
    return set(stored.kind.labels_among(in_use(tx, stored, current=current)))


def in_use(tx: Tx, stored: StoredTask, *, current: bool = False) -> Sequence[Value]:
    """The values of answers and decisions, unless they were withdrawn or undone.

    An answer's earlier values are among them, unless only the `current` ones are asked for:
    agreement may use them, and a settled conflict may bring them back.
    """
    later = revision.alias()
    same_answer = [
        later.c[n] == revision.c[n] for n in ("item_id", "annotator_id", "task_id", "round")
    ]
    stands = exists().where(
        *same_answer, later.c.replaced_by.is_(None), later.c.state != State.WITHDRAWN
    )
    is_current = revision.c.replaced_by.is_(None)
    answered = select(revision.c.value_id).filter_by(task_id=stored.id, outdated=None)
    decided = select(decision.c.value_id).join(ruling, ruling.c.id == decision.c.ruling_id)
    used = union(
        answered.where(is_current if current else is_current | stands),
        decided.where(~ruling.c.undone, decision.c.withdrawn_by.is_(None)),
    )
    payloads = select(value.c.payload).filter_by(task_id=stored.id).where(value.c.id.in_(used))
    return from_json(stored, [*map(json_array, tx.scalars(payloads).partitions(BATCH_SIZE))])


def payloads_of(tx: Tx, ids: Sequence[int]) -> list[str]:
    found: dict[int, str] = {}
    for batch in in_batches(sorted(set(ids)), SHORT_READ_SIZE):
        # JSON holds no line break.
        for known, payloads in _joined_payloads(tx, np.array(batch), "\n"):
            found.update(zip(known.tolist(), payloads.split("\n"), strict=True))
    return list(map(found.__getitem__, ids))


def read(tx: Tx, stored: StoredTask, ids: Sequence[int]) -> Sequence[Value]:
    """Different ids give equal values where labels were merged."""
    return decode(stored, payloads_of(tx, ids))


def read_many(database: Database, stored: StoredTask, ids: IntArray) -> Sequence[Value]:
    """`read` for sorted, distinct ids, as columns and in reads too short to hold up a save."""
    found, arrays = [ids[:0]], []
    for start in range(0, len(ids), SHORT_READ_SIZE):
        with database.read() as tx:
            for known, payloads in _joined_payloads(tx, ids[start : start + SHORT_READ_SIZE], ","):
                found.append(known)
                arrays.append(f"[{payloads}]")
    if len(order := np.concatenate(found)) < len(ids):
        raise damaged(database.backend.location)
    values = from_json(stored, arrays)
    # A server gives rows in any order.
    return values if np.array_equal(order, ids) else taken(values, np.argsort(order))


def _joined_payloads(tx: Tx, ids: IntArray, separator: str) -> Iterator[tuple[IntArray, str]]:
    """The payloads of sorted, distinct ids, joined: that is several times as fast as rows."""
    first, last = int(ids[0]), int(ids[-1])
    conditions: Iterable[ColumnElement[bool]]
    # Most ids come in runs with few gaps, which are quicker to ask for.
    if last - first - len(ids) < min(len(ids), MAX_IN_LIST):
        gaps = np.delete(np.arange(first, last + 1), ids - first).tolist()
        conditions = [value.c.id.between(first, last) & value.c.id.not_in(gaps)]
    else:
        conditions = map(value.c.id.in_, in_batches(ids.tolist()))
    both = select(gathered(tx, value.c.id), func.aggregate_strings(value.c.payload, separator))
    for condition in conditions:
        known, payloads = tx.execute(both.where(condition)).one()
        if known:
            yield scattered(known), payloads
