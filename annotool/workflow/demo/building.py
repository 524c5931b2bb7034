"""Taking the example through every step, from answers to scored systems."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from random import Random

import numpy as np
import polars as pl

from annotool.formats.export.table import write_table
from annotool.kinds import kind_named
from annotool.model.answers import Answers, code_values
from annotool.model.progress import Progress
from annotool.model.task import Task
from annotool.storage import tasks
from annotool.storage.answer_import import add_answers
from annotool.storage.items import add_items, prepare
from annotool.workflow.demo.simulation import SIMULATIONS, TOPIC, Message, as_items, read_messages
from annotool.workflow.project import Project

# How often each one slips.
_ANNOTATORS = {"simulated-A": 0.05, "simulated-B": 0.09, "simulated-C": 0.16}
_SYSTEMS = {"simulated-system-large": 0.12, "simulated-system-small": 0.5}
# Every so many messages come up a second time.
_REPEAT_EVERY = 5
_FIRST_DAY = datetime(2026, 11, 2, 9, tzinfo=UTC).timestamp()
_SECONDS_BETWEEN_MESSAGES = 4 * 3600

_GRAY = {
    "m46": "There is no telling what the message was about.",
    "m60": "It is about logging in and about money in equal parts.",
}
_DECIDED = {
    "m29": ("billing", "The rider wants money back, whatever the cause."),
    "m53": ("billing", "The flat tyre is known already; this is about the fee."),
}
_LEAD = "simulated-lead"
VERSION = "v1"
MODEL = "simulated-model"


def build(path: Path, progress: Progress) -> None:
    messages = read_messages()
    with Project.create(path, name="Bike-hire support (example)") as project:
        with project.database.write() as tx:
            indexes = add_items(tx, as_items(messages)).indexes
            for task in SIMULATIONS:
                answers = _simulated_answers(task, messages)
                add_answers(tx, tasks.add(tx, task), answers, indexes, "simulation")
            prepare(tx)
        for item, reason in _GRAY.items():
            project.gray.mark([item], reason, task=TOPIC.name, by=_LEAD)
        for item, (label, reason) in _DECIDED.items():
            project.gold.decide(item, label, reason=reason, task=TOPIC.name, by=_LEAD)
        for done, task in enumerate(SIMULATIONS):
            progress("Building the example", done, len(SIMULATIONS))
            project.gold.build(rule="majority", task=task.name)
            project.gold.freeze(VERSION, task=task.name, by=_LEAD)
            # The stricter rule leaves the visitor every dispute to settle.
            project.gold.build(rule="unanimous", task=task.name)
            folder = path.with_name("systems") / task.name
            outputs = [_write_output(folder, name, task, messages) for name in _SYSTEMS]
            project.score(*outputs, task=task.name, intervals=False)
        project.models.add(_simulated_predictions(messages), name=MODEL, task=TOPIC.name)


def _simulated_predictions(messages: Sequence[Message]) -> pl.DataFrame:
    """The model errs more often where it is less sure."""
    random = Random(MODEL)
    confidence = [round(random.betavariate(5, 1.2), 2) for _ in messages]
    labels = [
        SIMULATIONS[TOPIC](m, 1 - sure, random)
        for m, sure in zip(messages, confidence, strict=True)
    ]
    return pl.DataFrame(
        {"item": [m.id for m in messages], "label": labels, "confidence": confidence}
    )


def _simulated_answers(task: Task, messages: Sequence[Message]) -> Answers:
    random, kind = Random(task.name), kind_named(task.kind)
    rows = [
        (item, annotator, round)
        for item in range(len(messages))
        for annotator in range(len(_ANNOTATORS))
        for round in ((1, 2) if item % _REPEAT_EVERY == 0 else (1,))
    ]
    slips = list(_ANNOTATORS.values())
    values, codes = code_values(
        [
            kind.check(task, SIMULATIONS[task](messages[item], slips[annotator], random))
            for item, annotator, _ in rows
        ]
    )
    items, annotators, rounds = np.array(rows).T
    notes = [_note(task, messages[item], random) for item in items]
    return Answers(
        task,
        as_items(messages),
        list(_ANNOTATORS),
        values,
        items,
        annotators,
        codes,
        round=rounds,
        unsure=np.array([bool(note) for note in notes]),
        note=np.array(notes, dtype=object),
        seconds=np.array([random.lognormvariate(1.2 + n / 5, 0.4) for n in annotators]),
        answered_at=_FIRST_DAY + (items + (rounds - 1) * len(messages)) * _SECONDS_BETWEEN_MESSAGES,
    )


def _note(task: Task, message: Message, random: Random) -> str:
    torn = task is TOPIC and len(message.topics) > 1 and random.random() < 0.2
    return f"Could be {' or '.join(message.topics)}." if torn else ""


def _write_output(folder: Path, system: str, task: Task, messages: Sequence[Message]) -> Path:
    random, kind = Random(system + task.name), kind_named(task.kind)
    raw = [SIMULATIONS[task](message, _SYSTEMS[system], random) for message in messages]
    columns = {
        "item": [message.id for message in messages],
        "label": [kind.to_cell(kind.coerce(task, answer)) for answer in raw],
    }
    write_table(path := folder / f"{system}.csv", columns, force=True)
    return path
