"""Retiring or splitting a label that answers use already.

The answers keep the label, so agreement so far stays as it was. No desk offers it any more, and an
item is not gold while its value has it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from annotool.model.errors import InputError
from annotool.model.messages import Notice, counted, listed
from annotool.model.serialising import json_keys
from annotool.model.task import Label, Task, check_task, clean_name
from annotool.reports.blocks import Block, Paragraph, Section, Table
from annotool.reports.result import Result
from annotool.storage import annotators, decisions, items, operations, revisions, tasks, values
from annotool.storage.database import Tx
from annotool.storage.tasks import StoredTask
from annotool.workflow.team.redoing import send_back

USE_COLUMNS = ("Item", "Annotator", "Answer")


class LabelUse(NamedTuple):
    item: str
    annotator: str
    answer: str


@json_keys("label", "answers", "sent_back", "notices")
@dataclass(frozen=True)
class RetiredLabel(Result):
    label: str
    summary: str
    # The votes that have the label.
    answers: Sequence[LabelUse]
    sent_back: int
    notices: Sequence[Notice]

    @property
    def title(self) -> str:
        return "Retired label"

    def sections(self) -> Sequence[Section]:
        return [Section(self.title, self._blocks)]

    def _blocks(self) -> list[Block]:
        table = Table(f"Answers with {self.label!r}", USE_COLUMNS, self.answers)
        return [Paragraph(f"{self.summary}."), *([table] if self.answers else [])]


def retire(tx: Tx, stored: StoredTask, old: Label, message: str | None) -> RetiredLabel:
    """With a `message`, the label's answers are sent back for a redo."""
    labels = [replace(e, retired=True, key="") if e == old else e for e in stored.task.labels]
    return _apply(tx, stored, labels, old.name, f"Retired the label {old.name!r}", message)


def split(
    tx: Tx, stored: StoredTask, old: Label, into: Sequence[str], message: str | None
) -> RetiredLabel:
    """Retire a label, put others in its place, and send its answers back for a redo."""
    names = split_names(into)
    summary = f"Split the label {old.name!r} into {listed(names)}"
    message = message or f"The label {old.name!r} was split into {listed(names)}. Choose again."
    name = old.name
    if name in names:
        # Its earlier answers meant something wider than the label that carries on its name.
        name = f"{name} (before the split)"
        while name in stored.label_uids:
            name += "+"
        tasks.rename_label(tx, stored, old.name, name)
        stored = tasks.read(tx, stored.task.name)
    labels = []
    for label in stored.task.labels:
        if label.name == name:
            labels += [Label(new) for new in names if new not in stored.label_uids]
            labels.append(replace(label, retired=True, key=""))
        else:
            labels.append(replace(label, retired=label.retired and label.name not in names))
    return _apply(tx, stored, labels, name, summary, message)


def split_names(into: Sequence[str]) -> list[str]:
    names = list(dict.fromkeys(clean_name(name, "label") for name in into))
    if len(names) < 2:
        raise InputError("too_few_parts", "Name at least two labels to split it into.")
    return names


def require_offered_label(task: Task) -> None:
    if task.labels and all(label.retired for label in task.labels):
        raise InputError(
            "last_label",
            "The task {task!r} would have only retired labels. Add another first, or archive it.",
            task=task.name,
        )


def uses_of(tx: Tx, stored: StoredTask, name: str) -> list[LabelUse]:
    return _Votes(tx, stored, name).listed()


def _apply(
    tx: Tx,
    stored: StoredTask,
    labels: Sequence[Label],
    name: str,
    summary: str,
    message: str | None,
) -> RetiredLabel:
    new = replace(stored.task, labels=tuple(labels))
    check_task(new)
    require_offered_label(new)
    stored = tasks.change(tx, stored, new)
    votes, notices = _Votes(tx, stored, name), []
    count = len(votes.item_id)
    summary += f" of {new.name!r}" if len(tasks.names(tx)) > 1 else ""
    if count and message:
        send_back(tx, votes.annotator_id, votes.item_id, np.full(count, stored.id), message)
        summary += f", and sent {counted(count, 'answer')} back"
    elif count:
        notices.append(
            Notice(
                "label_in_answers",
                "The label is in {answers}, and cannot become gold. Send them back with "
                "{action.redo}, or decide those items.",
                answers=counted(count, "answer"),
            )
        )
    decided = decisions.in_force(tx, stored)
    with_label = np.flatnonzero(stored.kind.has_label(decided.values, name))
    if ruled := int(np.isin(decided.value, with_label).sum()):
        template = "The decision on {items} has this label, so it has to be made again."
        notices.append(Notice("label_in_decisions", template, items=counted(ruled, "item")))
    operations.describe(tx, summary)
    return RetiredLabel(name, summary, votes.listed(), count if message else 0, notices)


class _Votes:
    """The votes that have one label, in the order of the items."""

    def __init__(self, tx: Tx, stored: StoredTask, name: str) -> None:
        self._tx, self._stored = tx, stored
        names = ("item_id", "annotator_id", "value_id")
        found = revisions.read_votes(tx, stored, names)
        ids = np.unique(found["value_id"]).tolist()
        given = zip(ids, values.read(tx, stored, ids), strict=True)
        self._values = {id: value for id, value in given if name in stored.kind.labels_in(value)}
        rows = np.flatnonzero(np.isin(found["value_id"], list(self._values)))
        rows = rows[np.argsort(found["item_id"][rows], kind="stable")]
        self.item_id, self.annotator_id, self._value_id = (found[name][rows] for name in names)

    def listed(self) -> list[LabelUse]:
        people, describe = annotators.names_by_id(self._tx), self._stored.kind.describe
        about = items.read(self._tx, self.item_id.tolist())
        rows = zip(about, self.annotator_id.tolist(), self._value_id.tolist(), strict=True)
        return [
            LabelUse(item.id, people[who], describe(self._values[value], item.text))
            for item, who, value in rows
        ]
