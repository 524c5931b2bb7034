"""What the lead tells an annotator: about the item on the desk, and about what has changed."""

import difflib
import json
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from annotool.files import write_whole
from annotool.model.errors import OutputError
from annotool.model.items import Item
from annotool.model.messages import Message, translatable
from annotool.model.values import Value
from annotool.storage import feedback, items, values
from annotool.storage.database import Tx
from annotool.storage.feedback import Feedback, FeedbackKind
from annotool.storage.tasks import StoredTask


class Reply(NamedTuple):
    item: Item
    question: str
    text: str


class Solution(NamedTuple):
    """The right answer to one task of a practice item."""

    # Any of them is right.
    values: tuple[Value, ...]
    reason: str


@dataclass(frozen=True)
class Briefing:
    """What goes with the item on the desk. For a control or a hidden repeat, nothing does."""

    is_redo: bool = False
    is_practice: bool = False
    message: str = ""
    # For a redo: the annotator's earlier values, by task.
    earlier: Mapping[str, Value] = field(default_factory=dict)
    # For a practice item, once it has been tried: by task.
    solutions: Mapping[str, Solution] = field(default_factory=dict)
    replies: Sequence[Reply] = ()


class OwnFeedback:
    """The feedback that one annotator has. It is read once, so no key press waits for it."""

    def __init__(self, tx: Tx, annotator_id: int) -> None:
        self.entries = feedback.for_annotator(tx, annotator_id)
        self._by_item: dict[int, list[Feedback]] = defaultdict(list)
        for entry in self.entries:
            self._by_item[entry.item_id].append(entry)

    def _on(self, item: Item, kind: FeedbackKind) -> list[Feedback]:
        return [entry for entry in self._by_item.get(item.index, ()) if entry.kind is kind]

    def gives_away(self, item: Item, stored: StoredTask) -> bool:
        """Whether an answer to this task is no longer blind."""
        examples = self._on(item, FeedbackKind.EXAMPLE)
        return bool(self.replies_on(item)) or any(e.task_id == stored.id for e in examples)

    def replies_on(self, item: Item) -> list[Reply]:
        return [Reply(item, e.question, e.text) for e in self._on(item, FeedbackKind.REPLY)]

    def replies(self, tx: Tx) -> list[Reply]:
        found = [entry for entry in self.entries if entry.kind is FeedbackKind.REPLY]
        about = items.read(tx, [entry.item_id for entry in found])
        return [Reply(item, e.question, e.text) for item, e in zip(about, found, strict=True)]

    def solutions(self, tx: Tx, item: Item, tasks: Sequence[StoredTask]) -> dict[str, Solution]:
        found = {}
        for stored in tasks:
            if own := [e for e in self._on(item, FeedbackKind.SOLUTION) if e.task_id == stored.id]:
                ids = sorted(e.value_id for e in own if e.value_id is not None)
                found[stored.task.name] = Solution(tuple(values.read(tx, stored, ids)), own[0].text)
        return found


class TaskNews(NamedTuple):
    task: str
    labels: Sequence[Message]
    # The lines of the guidelines that differ, in order: True for one that was added.
    guidelines: Sequence[tuple[bool, str]]


@dataclass(frozen=True)
class News:
    """What an annotator has not seen yet. It is false if there is nothing."""

    tasks: Sequence[TaskNews]
    replies: Sequence[Reply]

    def __bool__(self) -> bool:
        return bool(self.tasks or self.replies)


class SeenRecord:
    """The guidelines, labels and replies that an annotator last saw on this computer.

    It is kept outside the project, so that it holds from one package to the next.
    """

    def __init__(self, path: Path, tasks: Sequence[StoredTask], replies: Sequence[Reply]) -> None:
        self._path, self._tasks, self._replies = path, tasks, replies
        self._record: dict[str, Any] = {"tasks": {}, "replies": []}
        with suppress(OSError, ValueError):
            self._record = json.loads(path.read_bytes())

    def unknown_tasks(self) -> list[StoredTask]:
        return [stored for stored in self._tasks if stored.uid not in self._record["tasks"]]

    def start(self, stored: StoredTask, guidelines: str) -> None:
        """Begin the record of a task, as if these guidelines had been seen."""
        self._record["tasks"][stored.uid] = {**_as_seen(stored), "guidelines": guidelines}
        self._write()

    def news(self) -> News:
        changes = []
        for stored in self._tasks:
            seen = self._record["tasks"][stored.uid]
            labels = _label_changes(seen["labels"], stored)
            lines = _changed_lines(seen["guidelines"], stored.task.guidelines)
            if labels or lines:
                changes.append(TaskNews(stored.task.name, labels, lines))
        unread = [r for r in self._replies if _checksum(r) not in self._record["replies"]]
        return News(changes, unread)

    def mark_read(self) -> None:
        self._record["tasks"].update({stored.uid: _as_seen(stored) for stored in self._tasks})
        self._record["replies"] = sorted({*self._record["replies"], *map(_checksum, self._replies)})
        self._write()

    def _write(self) -> None:
        # At worst, the same news is shown again.
        with suppress(OutputError):
            write_whole(self._path, json.dumps(self._record), force=True)


def _checksum(reply: Reply) -> int:
    return zlib.crc32(repr((reply.item.id, reply.question, reply.text)).encode())


def _as_seen(stored: StoredTask) -> dict[str, Any]:
    labels = {
        stored.label_uids[e.name]: [e.name, e.description]
        for e in stored.task.labels
        if not e.retired
    }
    return {"guidelines": stored.task.guidelines, "labels": labels}


def _label_changes(seen: Mapping[str, Sequence[str]], stored: StoredTask) -> list[Message]:
    now, changes = _as_seen(stored)["labels"], []
    for uid, (old, _) in seen.items():
        name = stored.label_names.get(uid)
        if name not in stored.label_uids or name in stored.task.retired_labels:
            changes.append(Message("label_gone", "The label “{old}” is no longer used.", old=old))
        elif uid not in now:
            template = translatable("The label “{old}” is now part of “{name}”.")
            changes.append(Message("label_merged", template, old=old, name=name))
        elif name != old:
            template = translatable("The label “{old}” is now called “{name}”.")
            changes.append(Message("label_renamed", template, old=old, name=name))
    for uid, (name, description) in now.items():
        if uid not in seen:
            changes.append(Message("label_new", "The label “{name}” is new.", name=name))
        if description and description != seen.get(uid, ["", ""])[1]:
            template = translatable("The label “{name}” now means: {description}")
            changes.append(Message("label_described", template, name=name, description=description))
    return changes


def _changed_lines(old: str, new: str) -> list[tuple[bool, str]]:
    """
    >>> _changed_lines("a\\n\\nb", "a\\nc")
    [(False, 'b'), (True, 'c')]
    """
    before, after = ([line for line in text.splitlines() if line.strip()] for text in (old, new))
    changed = []
    for tag, a, b, c, d in difflib.SequenceMatcher(None, before, after, False).get_opcodes():
        if tag != "equal":
            changed += [(False, line) for line in before[a:b]]
            changed += [(True, line) for line in after[c:d]]
    return changed
