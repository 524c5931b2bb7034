"""Half-made answers, kept until they are saved or dropped.

They live outside the project: they are no answers yet, and must survive a project that is locked.
"""

import hashlib
import json
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from threading import RLock
from typing import Any

from annotool.files import home_folder, write_whole
from annotool.model.errors import InputError
from annotool.model.items import Item
from annotool.storage import values
from annotool.storage.tasks import StoredTask
from annotool.workflow.desk.sheet import Sheet


def own_file(folder: str, project_uid: str, annotator_uid: str) -> Path:
    """Where this computer keeps something for one annotator, across all packages of a project."""
    name = hashlib.sha256(f"{project_uid} {annotator_uid}".encode()).hexdigest()[:24]
    return home_folder() / folder / f"{name}.json"


class Drafts:
    """Annotators, tasks and labels are kept by uid, so a draft outlives a rename."""

    def __init__(self, project_uid: str, annotator_uid: str, tasks: Sequence[StoredTask]) -> None:
        self._path = own_file("drafts", project_uid, annotator_uid)
        self._tasks = tasks
        self._entries: dict[str, Any] = {}
        with suppress(OSError, ValueError):
            self._entries = json.loads(self._path.read_bytes())
        self._changed = False
        # Not encoded yet: with thousands of spans, that would slow down every edit.
        self._pending: dict[str, tuple[Item, Sheet | None]] = {}
        self._lock = RLock()

    def get(self, item: Item, round: int) -> Sheet | None:
        self._encode_pending()
        entry = self._entries.get(_key(item, round))
        if entry is None:
            return None
        found = {}
        same_text = entry.get("text") in (None, _checksum(item))
        for stored in self._tasks:
            # Offsets into a text that has changed since would mark other words.
            if stored.kind.needs_text and not same_text:
                continue
            # A label may have been removed since.
            with suppress(KeyError, InputError):
                [value] = values.decode(stored, [entry["values"][stored.uid]])
                found[stored.task.name] = stored.kind.check(stored.task, value, item.text)
        return Sheet(found, entry["unsure"], entry["note"], entry.get("question", False))

    def turns(self) -> list[tuple[str, int]]:
        """The item id and the round of each draft that concerns this desk's tasks."""
        self._encode_pending()
        ours = {stored.uid for stored in self._tasks}
        parts = (
            key.partition(" ")
            for key, entry in self._entries.items()
            if entry["unsure"] or entry["note"] or ours & entry["values"].keys()
        )
        return [(item_id, int(round)) for round, _, item_id in parts]

    def put(self, item: Item, round: int, sheet: Sheet | None) -> None:
        """None drops the draft. What was drafted for tasks that are not on this desk stays."""
        self._pending[_key(item, round)] = item, sheet

    def write(self) -> None:
        """It may run in another thread than the edits."""
        with self._lock:
            self._encode_pending()
            if self._changed:
                write_whole(self._path, json.dumps(self._entries), force=True)
                self._changed = False

    def _encode_pending(self) -> None:
        with self._lock:
            while self._pending:
                key, (item, sheet) = self._pending.popitem()
                self._enter(key, item, sheet)

    def _enter(self, key: str, item: Item, sheet: Sheet | None) -> None:
        ours = {stored.uid for stored in self._tasks}
        before = self._entries.pop(key, None)
        payloads = {u: p for u, p in (before["values"] if before else {}).items() if u not in ours}
        if sheet is not None or payloads:
            sheet = sheet or Sheet()
            for stored in self._tasks:
                if (value := sheet.values.get(stored.task.name)) is not None:
                    [payloads[stored.uid]] = values.encode(stored, [value])
            self._entries[key] = {
                "values": payloads,
                "unsure": sheet.unsure,
                "note": sheet.note,
                "question": sheet.question,
                "text": _checksum(item),
            }
        self._changed |= self._entries.get(key) != before


def _checksum(item: Item) -> int:
    return zlib.crc32((item.text or "").encode())


def _key(item: Item, round: int) -> str:
    return f"{round} {item.id}"
