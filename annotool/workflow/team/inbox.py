"""Annotators' questions, and the lead's replies."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from annotool.model.errors import InputError
from annotool.model.items import Item
from annotool.model.messages import listed
from annotool.model.selection import Selection
from annotool.model.serialising import json_keys
from annotool.reports.blocks import Block, Cell, Content, Paragraph, Section, Table
from annotool.reports.content import iso_time
from annotool.reports.result import Result
from annotool.storage import annotators, feedback, items, operations
from annotool.storage.database import Database, Tx
from annotool.storage.feedback import Feedback, FeedbackKind

COLUMNS = ("Item", "Annotator", "Question", "Reply")


@json_keys("annotator", "text", "replies", item="item.id", asked_at="asked_time")
@dataclass(frozen=True)
class Question:
    item: Item
    annotator: str
    text: str
    # Unix time.
    asked_at: int | None
    # Oldest first.
    replies: Sequence[str]

    @property
    def asked_time(self) -> str | None:
        return None if self.asked_at is None else iso_time(self.asked_at)

    def row(self) -> tuple[str, ...]:
        return (self.item.id, self.annotator, self.text, " / ".join(self.replies))


@json_keys("questions")
@dataclass(frozen=True)
class Inbox(Result):
    # Those that wait for a reply first, and then the oldest first.
    questions: Sequence[Question]

    @property
    def title(self) -> str:
        return "Inbox"

    def sections(self) -> Sequence[Section]:
        rows: list[list[Content | Cell]] = [
            [Cell(q.item.id, Selection(q.text, np.array([q.item.index]))), *q.row()[1:]]
            for q in self.questions
        ]
        block: Block = Table("Questions", COLUMNS, rows, whole=True)
        return [Section(self.title, [block if rows else Paragraph("No question is waiting.")])]


def questions(tx: Tx) -> list[Question]:
    names, asked = annotators.names_by_id(tx), feedback.questions(tx)
    replies = defaultdict(list)
    for entry in feedback.of_kind(tx, FeedbackKind.REPLY):
        replies[entry.item_id, entry.annotator_id, entry.question].append(entry.text)
    about = items.read(tx, [entry.item_id for entry in asked])
    found = [
        Question(item, names[entry.annotator_id], entry.text, entry.asked_at, replies[entry[:3]])
        for item, entry in zip(about, asked, strict=True)
    ]
    return sorted(found, key=lambda question: bool(question.replies))


def reply(database: Database, id: str, annotator: str | None, message: str) -> list[Question]:
    """Reply to the waiting questions on an item or, if none waits, add to the earlier replies."""
    database.refuse_package()
    if not message.strip():
        raise InputError("no_message", "Write the reply in {option.message}.")
    with operations.record(database, "reply") as tx:
        items.indexes_of(tx, [id])
        found = [question for question in questions(tx) if question.item.id == id]
        if annotator is not None:
            [name] = annotators.as_known(tx, [annotator])
            found = [question for question in found if question.annotator == name]
        found = [question for question in found if not question.replies] or found
        if not found:
            raise InputError(
                "no_question", "There is no such question on {id!r}. See {action.inbox}.", id=id
            )
        askers = list(dict.fromkeys(question.annotator for question in found))
        if len(askers) > 1:
            raise InputError(
                "which_annotator",
                "{names} have each asked about {id!r}. Choose one with {option.annotator}.",
                names=listed(askers),
                id=id,
            )
        person = annotators.id_of(tx, askers[0])
        entries = [
            Feedback(FeedbackKind.REPLY, q.item.index, message.strip(), person, q.text)
            for q in found
        ]
        feedback.add(tx, entries)
        operations.describe(tx, f"Replied to {askers[0]} on {id}")
        return [replace(q, replies=[*q.replies, message.strip()]) for q in found]
