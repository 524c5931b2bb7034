"""The log of the lead's operations, and undoing any of them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from annotool.model.messages import Notice, counted, listed
from annotool.model.operation import Operation
from annotool.model.serialising import json_keys
from annotool.reports.blocks import Block, Paragraph, Section, Table
from annotool.reports.result import Result
from annotool.storage import operations, undoing
from annotool.storage.database import Database

COLUMNS = ("ID", "When", "By", "What", "State")


def log_row(operation: Operation) -> tuple[str, ...]:
    when = f"{datetime.fromtimestamp(operation.at).astimezone():%Y-%m-%d %H:%M}"
    state = "undone" if operation.undone else ""
    return str(operation.id), when, operation.by, operation.summary, state


@dataclass(frozen=True)
class Log(Result):
    # Oldest first.
    operations: Sequence[Operation]

    @property
    def title(self) -> str:
        return "History"

    def sections(self) -> Sequence[Section]:
        return [Section(self.title, self._blocks)]

    def _blocks(self) -> list[Block]:
        if not self.operations:
            return [Paragraph("No operation has been recorded yet.")]
        return [Table("Operations", COLUMNS, [*map(log_row, self.operations)], whole=True)]


@json_keys("undone", "id", "preview", "notices")
@dataclass(frozen=True)
class UndoResult(Result):
    # The operation that was undone, as it stood before.
    undone: Operation
    # The undo's own id in the log. Undo that to bring the operation back.
    id: int
    # Nothing was written.
    preview: bool
    notices: Sequence[Notice]

    @property
    def title(self) -> str:
        return "Undo"

    @property
    def summary(self) -> str:
        return f"{'This would undo' if self.preview else 'Undid'} {self.undone}."

    def sections(self) -> Sequence[Section]:
        way_back = "" if self.preview else f" To bring it back, undo operation {self.id}."
        return [Section("", [Paragraph(self.summary + way_back)])]


def log(database: Database) -> Log:
    with database.read() as tx:
        return Log(operations.read_all(tx))


def undo(database: Database, id: int | None, *, preview: bool) -> UndoResult:
    with database.rehearse() if preview else database.write() as tx:
        undone = undoing.undo(tx, undoing.latest_standing(tx) if id is None else id)
    return UndoResult(undone.target, undone.undo.id, preview, list(_notices(undone)))


def _notices(undone: undoing.Undone) -> Iterator[Notice]:
    if undone.kept:
        yield Notice(
            "kept_for_later_work",
            "This stays, as later work depends on it: {kept}. That work is: {work}.",
            kept=", ".join(undone.kept),
            work=undoing.work_text(undone.kept_for) or "made since",
        )
    if undone.edited:
        yield Notice(
            "edited_since",
            "Later edits stand, on {answers}.",
            answers=counted(undone.edited, "answer"),
        )
    if undone.frozen:
        yield Notice(
            "frozen_since",
            "Gold that was frozen since does not change: {versions}.",
            versions=listed(undone.frozen),
        )
