"""What a task's rule last made of the answers, and where that leaves each item now."""

import json
from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import delete, exists, insert, select, update

from annotool.kinds import Kind
from annotool.model.answers import State
from annotool.model.arrays import MISSING, IntArray
from annotool.model.gold import NO_PARTS, Basis, PartStanding, Rule, Standing
from annotool.model.lazy import LazyList
from annotool.model.parts import Part
from annotool.model.values import Value
from annotool.storage import items, standings, values
from annotool.storage.blobs import FLOATS, INTEGERS, array_bytes, compress, decompress
from annotool.storage.bulk import SHORT_READ_SIZE
from annotool.storage.database import Database, Tx
from annotool.storage.revisions import FOR_VOTING, IS_VOTE, read_columns, standing_before
from annotool.storage.tables import gold_build, next_id, revision
from annotool.storage.tasks import StoredTask


class Build(NamedTuple):
    rule: Rule
    # Revisions from this id on came later.
    answers_end: int
    # A digest of all else that the outcome rests on.
    grounds: str
    # The items' texts served as a prior. It is stored with the rule's settings.
    used_text: bool = False


def save(tx: Tx, stored: StoredTask, build: Build, outcome: Standing) -> None:
    tx.execute(delete(gold_build).filter_by(task_id=stored.id))
    columns = {
        "basis": array_bytes(outcome.basis),
        "value": array_bytes(outcome.value),
        "confidence": array_bytes(outcome.confidence, FLOATS),
        "tied": array_bytes(outcome.tied),
        "payloads": values.encode_list(stored, outcome.values)[1:-1],
    }
    if stored.kind.parts and len(parts := outcome.parts):
        columns["part_columns"] = part_bytes(parts)
        own = stored.kind.parts.to_values(parts.parts)
        columns["part_payloads"] = values.encode_list(stored, own)
    row = {**build._asdict(), "task_id": stored.id}
    row["rule"] = json.dumps(asdict(build.rule) | {"used_text": row.pop("used_text")})
    tx.execute(insert(gold_build), row | {name: compress(c) for name, c in columns.items()})


def last(tx: Tx, stored: StoredTask) -> Build | None:
    query = select(*gold_build.c["rule", "answers_end", "grounds"]).filter_by(task_id=stored.id)
    if (row := tx.execute(query).first()) is None:
        return None
    settings = json.loads(row.rule)
    used_text = settings.pop("used_text", False)
    return Build(Rule(**settings), row.answers_end, row.grounds, used_text)


def mark_stale(tx: Tx, task_ids: Sequence[int]) -> None:
    """Have these tasks' rules run again, after answers changed without a new revision."""
    tx.execute(update(gold_build).where(gold_build.c.task_id.in_(task_ids)).values(grounds=""))


def answered_since(tx: Tx, stored: StoredTask, end: int) -> bool:
    later = (revision.c.id >= end, revision.c.task_id == stored.id, FOR_VOTING)
    return bool(tx.scalar(select(exists().where(*later))))


def answers_end(tx: Tx) -> int:
    """The id that the next revision will have."""
    return next_id(tx, revision)


def unsure_items(database: Database, stored: StoredTask, end: int) -> IntArray:
    """The item of each flagged vote as of `end`. Far quicker than a snapshot with details."""
    column = revision.c
    vote = (column.task_id == stored.id) & IS_VOTE & (column.state == State.ANSWERED)
    flagged = (column.unsure == 1) & vote & standing_before(end)
    # Few rows are flagged, so a short read can cover this many ids.
    size = 8 * SHORT_READ_SIZE
    return read_columns(database.read, end, flagged, ("item_id",), read_size=size)["item_id"]


def outcome(tx: Tx, stored: StoredTask, count: int) -> Standing:
    """The last build's for `count` items, before any decision. Later items are unanswered."""
    row = tx.execute(select(gold_build).filter_by(task_id=stored.id)).mappings().first()

    def column(name: str, blank: float, dtype: str = INTEGERS) -> NDArray[Any]:
        built = np.frombuffer(decompress(row[name]) if row else b"", dtype)[:count]
        return np.append(built, np.full(count - len(built), blank, dtype))

    def proposed() -> Sequence[Value]:
        # The column holds the entries of a JSON list without its brackets.
        payloads = decompress(row["payloads"]).decode() if row else ""
        return values.from_json(stored, [f"[{payloads}]"])

    def in_parts() -> Sequence[Value]:
        assert row
        return values.from_json(stored, [decompress(row["part_payloads"]).decode()])

    parts = NO_PARTS
    if row and row["part_columns"]:
        parts = parts_from(stored.kind, in_parts, decompress(row["part_columns"]))
    return Standing.undecided(
        column("basis", Basis.UNANSWERED),
        LazyList(proposed),
        column("value", MISSING),
        column("confidence", np.nan, FLOATS),
        column("tied", False).astype(bool),
        parts,
    )


def part_bytes(parts: PartStanding) -> bytes:
    return array_bytes(np.stack(parts.columns), FLOATS)


def parts_from(kind: Kind, read: Callable[[], Sequence[Value]], columns: bytes) -> PartStanding:
    """The inverse of `part_bytes`. Scores and agreement never need to `read` the parts' values."""

    def parts() -> Sequence[Part]:
        assert kind.parts
        return kind.parts.from_values(read())

    *numbers, kept, confidence = np.frombuffer(columns, FLOATS).reshape(5, -1)
    part, item, basis = (column.astype(np.int64) for column in numbers)
    return PartStanding(LazyList(parts), part, item, basis, kept > 0, confidence)


def current_standing(tx: Tx, stored: StoredTask) -> Standing:
    """The decisions in force, over the last build if there was one."""
    return standings.decided(tx, stored, outcome(tx, stored, items.count(tx)))
