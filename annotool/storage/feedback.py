"""Annotators' questions, and what the lead tells annotators about single items.

A question is a note on an answer, so it comes back in a package like any answer. Feedback only
goes the other way. Whoever has seen feedback on an item no longer answers it blind.
"""

import time
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import ColumnElement, delete, func, insert, select

from annotool.model.batch import Purpose
from annotool.storage.bulk import in_batches
from annotool.storage.database import Tx
from annotool.storage.revisions import STANDING
from annotool.storage.tables import assignment, feedback, revision


class FeedbackKind(StrEnum):
    # To one annotator's question.
    REPLY = "reply"
    # The right answer to a practice item, with its reason.
    SOLUTION = "solution"
    # The item is in its task's guidelines, with its answer.
    EXAMPLE = "example"


class Feedback(NamedTuple):
    kind: FeedbackKind
    item_id: int
    text: str = ""
    # For a reply.
    annotator_id: int | None = None
    question: str = ""
    # For a solution or an example.
    task_id: int | None = None
    value_id: int | None = None


class Asked(NamedTuple):
    item_id: int
    annotator_id: int
    text: str
    # Unix time.
    asked_at: int | None


def add(tx: Tx, entries: Sequence[Feedback]) -> None:
    # In order, and never one that an undo has set free and may want back.
    first = max(time.time_ns(), (tx.scalar(select(func.max(feedback.c.uid))) or 0) + 1)
    now = int(time.time())
    rows = [{**e._asdict(), "uid": uid, "written_at": now} for uid, e in enumerate(entries, first)]
    if rows:
        tx.execute(insert(feedback), rows)


def remove(tx: Tx, kind: FeedbackKind, task_id: int, item_ids: Sequence[int]) -> None:
    of_task = delete(feedback).filter_by(kind=kind, task_id=task_id)
    for batch in in_batches(item_ids):
        tx.execute(of_task.where(feedback.c.item_id.in_(batch)))


def of_kind(tx: Tx, kind: FeedbackKind) -> list[Feedback]:
    """Oldest first."""
    return _read(tx, feedback.c.kind == kind)


def for_annotator(tx: Tx, annotator_id: int) -> list[Feedback]:
    """Replies to them, examples, and the solutions of their own practice items. Oldest first."""
    practice = select(assignment.c.item_id).filter_by(
        annotator_id=annotator_id, purpose=Purpose.PRACTICE.value
    )
    return _read(
        tx,
        (feedback.c.annotator_id == annotator_id)
        | (feedback.c.kind == FeedbackKind.EXAMPLE)
        | (feedback.c.kind == FeedbackKind.SOLUTION) & feedback.c.item_id.in_(practice),
    )


def _read(tx: Tx, condition: ColumnElement[bool]) -> list[Feedback]:
    query = select(*(feedback.c[name] for name in Feedback._fields)).where(condition)
    rows = tx.execute(query.order_by(feedback.c.uid))
    return [Feedback(FeedbackKind(kind), *rest) for kind, *rest in rows]


def questions(tx: Tx) -> list[Asked]:
    """The notes that stand as questions, oldest first. One that is on several tasks comes once."""
    same = (revision.c.item_id, revision.c.annotator_id, revision.c.note)
    query = select(*same, func.min(revision.c.answered_at)).group_by(*same)
    query = query.where(STANDING, revision.c.question == 1, revision.c.note.is_not(None))
    return [Asked(*row) for row in tx.execute(query.order_by(func.min(revision.c.id)))]
