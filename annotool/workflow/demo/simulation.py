"""The example's messages to a bike-hire scheme, with the labels that the simulation starts from.

Messages and labels alike were written by a language model.
"""

import csv
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from random import Random
from typing import Any

from annotool.kinds import CATEGORY, MULTILABEL, PREFERENCE, RATING, RELEVANCE, SPANS, TEXT, TOKENS
from annotool.kinds.relevance import QUERY
from annotool.kinds.tokens.words import split_text
from annotool.model.items import DOCUMENT_ID, QUERY_ID, Items
from annotool.model.preferences import CANDIDATES, SYSTEMS, ranking_of
from annotool.model.task import Label, RelationType, Scale, Task
from annotool.model.values import Relation, Span, Spans

ARTICLES = {
    "refund": "How to get a refund for a wrong charge",
    "fault": "How to report a faulty bike",
    "ending": "What to do when you cannot end your ride",
    "password": "Getting back into your account",
    "plans": "Plans, passes and prices",
}

# Each simulated chat bot's reply, and how well it is liked where the help article is of no use.
_BOTS = {
    "simulated-bot-brief": ("Thank you. We will get back to you.", 0.0),
    "simulated-bot-links": ("Thank you. This may help: *{article}*.", -0.5),
    "simulated-bot-warm": ("Thank you. We are on it, and will write to you **today**.", 0.8),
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


def as_items(messages: Sequence[Message]) -> Items:
    ids = [message.id for message in messages]
    fields: dict[str, Sequence[Any]] = {
        "channel": [message.channel for message in messages],
        QUERY: [ARTICLES[message.article] for message in messages],
        QUERY_ID: [message.article for message in messages],
        DOCUMENT_ID: ids,
        CANDIDATES: list(map(_replies, messages)),
        SYSTEMS: [list(_BOTS)] * len(messages),
    }
    return Items(ids, [message.text for message in messages], fields)


def _replies(message: Message) -> list[str]:
    return [reply.format(article=ARTICLES[message.article]) for reply, _ in _BOTS.values()]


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


# A raw answer to a message, from someone who slips at about that rate.
Simulation = Callable[[Message, float, Random], Any]


def _task(name: str, kind: str, guidelines: str, labels: dict[str, str], **settings: Any) -> Task:
    described = tuple(Label(*entry) for entry in labels.items())
    return Task(name, kind, described, declared=True, guidelines=guidelines, **settings)


TOPIC = _task(
    "topic",
    CATEGORY.name,
    files(__package__).joinpath("guidelines.md").read_text(encoding="utf-8"),
    {
        "billing": "Charges, refunds, prices and invoices",
        "bike": "A fault with one bike",
        "station": "Docks, and bikes or spaces running out",
        "account": "Logging in, personal details, membership",
        "feedback": "Praise, wishes and everything else",
    },
)
PROBLEMS = _task(
    "problems",
    MULTILABEL.name,
    "Tick **every** problem that the message reports. Many report none of these.",
    {
        "charged wrongly": "The rider disputes a payment",
        "brakes": "Weak, stuck or noisy brakes",
        "tyre": "A puncture or a damaged wheel",
        "battery": "The battery or the motor",
        "dock": "A dock is full or faulty",
        "login": "The rider cannot get in, or someone else can",
    },
)
URGENCY = _task(
    "urgency",
    RATING.name,
    "How soon must we act?\n\n- **1** No hurry\n- **3** Today\n- **5** Someone could get hurt",
    {},
    scale=Scale(1, 5),
)
ENTITIES = _task(
    "entities",
    SPANS.name,
    "Mark what support needs to look the case up. Leave out *on*, *at* and *since*. "
    "Link a bike to the station where it is or was: pick it, press `>`, and pick the station.",
    {
        "STATION": "A station's name",
        "BIKE": "A bike's number, with the word before it",
        "AMOUNT": "A sum of money, with its sign",
        "TIME": "A date, a time or a period",
    },
    relations=(RelationType("at", description="From a bike to the station where it is or was"),),
)
SUBJECT = _task(
    "subject", TEXT.name, "Write a subject line of a few words, in the message's language.", {}
)
REPLY = _task(
    "reply", PREFERENCE.name, "Rank the chat bots' replies by how much they help the rider.", {}
)
HELP_ARTICLE = _task(
    "help_article",
    RELEVANCE.name,
    "Would the help article with this title serve the rider who wrote the message?",
    {"0": "No use", "1": "Helps in part", "2": "Answers it"},
)
WORD_TYPE = _task(
    "word_type",
    TOKENS.name,
    "Say what each token is, so that names and numbers can be masked.",
    {
        "WORD": "Any other word",
        "NAME": "Part of a station's name",
        "FIGURE": "It has a digit",
        "SIGN": "Punctuation, a currency sign or an emoji",
    },
)


def _topic(message: Message, slip: float, random: Random) -> str:
    if random.random() < slip / 2:
        return random.choice(TOPIC.label_names)
    return message.topics[-1] if random.random() < 0.25 + slip else message.topics[0]


def _problems(message: Message, slip: float, random: Random) -> list[str]:
    seen = [name for name in message.problems if random.random() > slip]
    return [*seen, random.choice(PROBLEMS.label_names)] if random.random() < slip / 2 else seen


def _urgency(message: Message, slip: float, random: Random) -> int:
    return min(5, max(1, round(random.gauss(message.urgency, 0.3 + 2 * slip))))


def _entities(message: Message, slip: float, random: Random) -> list[Span]:
    spans = []
    for span in message.entities:
        luck = random.random() / slip
        if luck < 0.7 and " " in message.text[: span.start]:
            with_word_before = message.text.rfind(" ", 0, span.start - 1) + 1
            spans.append(span._replace(start=with_word_before))
        elif luck < 0.9:
            spans.append(span._replace(label=random.choice(ENTITIES.label_names)))
        elif luck > 1.4:
            spans.append(span)
    return _with_bike_at_station(spans, is_forgotten=Random(f"{message.id} {slip}").random() < slip)


def _with_bike_at_station(spans: list[Span], *, is_forgotten: bool) -> list[Span]:
    station = next((span for span in spans if span.label == "STATION"), None)
    if station is None or is_forgotten:
        return spans
    at = [Relation("at", station)]
    return [span._replace(relations=at) if span.label == "BIKE" else span for span in spans]


def _subject(message: Message, slip: float, random: Random) -> str:
    if random.random() > 1.5 * slip:
        return message.subject
    opening = " ".join(message.text.split()[:6]).rstrip(",.")
    return random.choice([opening, f"{message.topics[0].capitalize()}: {message.subject.lower()}"])


def _reply(message: Message, slip: float, random: Random) -> str:
    merits = [merit + message.article_grade * ("{article}" in r) for r, merit in _BOTS.values()]
    ranks = [-round(2 * random.gauss(merit, 0.1 + slip)) for merit in merits]
    return ranking_of(dict(enumerate(ranks)))


def _help_article(message: Message, slip: float, random: Random) -> int:
    return min(2, max(0, round(random.gauss(message.article_grade, 0.2 + 2 * slip))))


def _word_type(message: Message, slip: float, random: Random) -> list[str]:
    stations = (span.covered(message.text) for span in message.entities if span.label == "STATION")
    names = set(split_text(" ".join(stations)))

    def tag(token: str) -> str:
        if random.random() < slip / 5:
            return random.choice(WORD_TYPE.label_names)
        if any(map(str.isdigit, token)):
            return "FIGURE"
        return "NAME" if token in names else "WORD" if token[0].isalpha() else "SIGN"

    return list(map(tag, split_text(message.text)))


SIMULATIONS: dict[Task, Simulation] = {
    TOPIC: _topic,
    PROBLEMS: _problems,
    URGENCY: _urgency,
    ENTITIES: _entities,
    SUBJECT: _subject,
    HELP_ARTICLE: _help_article,
    WORD_TYPE: _word_type,
    REPLY: _reply,
}
