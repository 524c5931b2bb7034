"""The example's messages to a bike-hire scheme, with the labels that the simulation starts from.

Messages and labels alike were written by a language model.
"""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files

from annotool.kinds.relevance import DOCUMENT_ID, QUERY, QUERY_ID
from annotool.model.items import ItemColumns
from annotool.model.values import Span, Spans

ARTICLES = {
    "refund": "How to get a refund for a wrong charge",
    "fault": "How to report a faulty bike",
    "ending": "What to do when you cannot end your ride",
    "password": "Getting back into your account",
    "plans": "Plans, passes and prices",
}

# As in "docked at [Mill Lane|STATION]".
_MARK = re.compile(r"\[(.+?)\|([A-Z]+)\]")


@dataclass(frozen=True)
class Message:
    id: str
    text: str
    channel: str
    # The best topic first; a second one makes the message a fair matter of dispute.
    topics: list[str]
    problems: list[str]
    urgency: int
    entities: Spans
    subject: str
    article: str
    article_grade: int


def read_messages() -> list[Message]:
    lines = files(__package__).joinpath("messages.csv").read_text(encoding="utf-8").splitlines()
    return [_message(f"m{n:02}", row) for n, row in enumerate(csv.DictReader(lines), 1)]


def as_items(messages: Sequence[Message]) -> ItemColumns:
    ids = [message.id for message in messages]
    fields = {
        "channel": [message.channel for message in messages],
        QUERY: [ARTICLES[message.article] for message in messages],
        QUERY_ID: [message.article for message in messages],
        DOCUMENT_ID: ids,
    }
    return ItemColumns(ids, [message.text for message in messages], fields)


def _message(id: str, row: dict[str, str]) -> Message:
    marked, spans = row["text"], []
    for mark in _MARK.finditer(marked):
        start = len(_MARK.sub(r"\1", marked[: mark.start()]))
        spans.append(Span(start, start + len(mark[1]), mark[2]))
    article, grade = row["help_article"].split(":")
    return Message(
        id,
        _MARK.sub(r"\1", marked),
        row["channel"],
        row["topic"].split("/"),
        [name for name in row["problems"].split(";") if name],
        int(row["urgency"]),
        tuple(spans),
        row["subject"],
        article,
        int(grade),
    )
