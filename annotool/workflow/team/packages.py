"""Taking packages back: merging their answers, and reporting the conflicts."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from annotool.formats.file_names import printable
from annotool.model.answers import Conflict
from annotool.model.errors import InputError
from annotool.model.messages import Message, Notice, Plural, counted, listed, translatable
from annotool.model.progress import Progress
from annotool.reports.blocks import Block, Paragraph, Section, Table
from annotool.reports.result import Result
from annotool.storage import operations
from annotool.storage.conflicts import find_conflicts
from annotool.storage.database import Database
from annotool.storage.merging import Merged, held_by, merge_changeset, read_changeset
from annotool.storage.opening import open_database
from annotool.workflow.safety import Safety

COLUMNS = ("Item", "Task", "Annotator", "Counts now", "In the other copy")


def conflict_row(conflict: Conflict) -> tuple[str, ...]:
    answer = conflict.current.answer
    return (
        conflict.item.id,
        answer.task,
        answer.annotator,
        conflict.current_text,
        conflict.rival_text,
    )


def conflict_blocks(conflicts: Sequence[Conflict]) -> list[Block]:
    if not conflicts:
        return []
    caption = Message(
        "conflicts",
        "These answers were edited in two copies. Both are kept. Choose with {action.settle}.",
    )
    return [Table("Conflicts", COLUMNS, [*map(conflict_row, conflicts)], str(caption))]


class MergedFile(NamedTuple):
    file: str
    new: int
    changed: int
    revisions_added: int
    revisions_known: int


@dataclass(frozen=True)
class MergeResult(Result):
    files: Sequence[MergedFile]
    # All that the project has after the merge, not only those that it brought.
    conflicts: Sequence[Conflict]
    preview: bool
    notices: Sequence[Notice]

    @property
    def title(self) -> str:
        return "Merge preview" if self.preview else "Merge"

    @property
    def has_news(self) -> bool:
        return any(file.revisions_added for file in self.files)

    @property
    def summary(self) -> str:
        if not self.has_news:
            return str(Message("nothing_new", translatable("There is nothing new to merge.")))
        new = Plural(
            "{count:,} new answer", "{count:,} new answers", sum(f.new for f in self.files)
        )
        changed = Plural(
            "{count:,} changed", "{count:,} changed", sum(f.changed for f in self.files)
        )
        template = (
            "Merging would bring {new} and {changed}."
            if self.preview
            else translatable("Merged {new} and {changed}.")
        )
        return str(Message("merged", template, new=new, changed=changed))

    def sections(self) -> Sequence[Section]:
        return [Section(self.title, self._blocks)]

    def _blocks(self) -> list[Block]:
        columns = ("File", "New answers", "Changed", "Revisions added", "Known already")
        rows = [file._replace(file=Path(file.file).name) for file in self.files]
        files = Table("By file", columns, rows)
        return [Paragraph(self.summary), files, *conflict_blocks(self.conflicts)]


def merge(
    database: Database, paths: Sequence[str | Path], *, preview: bool, progress: Progress
) -> MergeResult:
    held, changesets = held_by(database), []
    notices: list[Notice] = []
    for done, path in enumerate(paths):
        progress(translatable("Reading"), done, len(paths))
        # A package of an earlier format may go back to someone with an earlier annotool.
        with closing(open_database(path, in_place=False)) as other:
            _refuse_stranger(database, other)
            changesets.append(read_changeset(other, held))
        if other.package_for is None:
            template = "{file} is a whole copy: its answers merge, its gold does not."
            notices.append(Notice("whole_copy", template, file=other.backend.location))
    if not preview and any(changeset.has_news for changeset in changesets):
        Safety(database).before("merge")
    files = []
    with database.rehearse() if preview else operations.record(database, "merge") as tx:
        for done, changeset in enumerate(changesets):
            progress(translatable("Merging"), done, len(changesets))
            merged = merge_changeset(tx, changeset)
            files.append(MergedFile(changeset.location, *merged[:4]))
            name = Path(changeset.location).name
            notices += _outdated_notices(name, merged)
            notices += _undo_notices(name, merged.returned, changeset.withheld)
        names = ", ".join(printable(Path(file.file).name) for file in files)
        answers = counted(sum(file.new + file.changed for file in files), "answer")
        operations.describe(tx, f"Merged {names}: {answers}")
        return MergeResult(files, find_conflicts(tx), preview, notices)


def _refuse_stranger(database: Database, other: Database) -> None:
    if other.uid != database.uid:
        raise InputError(
            "other_project",
            translatable(
                "It comes from another project, called {theirs!r}, and cannot be merged into "
                "{ours!r}. To take its answers all the same, export and import them."
            ),
            theirs=other.name,
            ours=database.name,
            file=other.backend.location,
        )
    if database.package_for not in (None, other.package_for):
        raise InputError(
            "merge_into_package",
            translatable(
                "{location} is the package for {annotator!r}, and takes nobody else's answers. "
                "Name the project first, then the packages."
            ),
            location=database.backend.location,
            annotator=database.package_for,
        )


def _undo_notices(file: str, returned: Sequence[str], withheld: int) -> Iterator[Notice]:
    if returned:
        yield Notice(
            "undone_returned",
            "{file}: this brings back what had been undone or removed: {returned}.",
            file=file,
            returned=", ".join(returned),
        )
    if withheld:
        yield Notice(
            "undone_withheld",
            "{file} was made before an undo, and still holds {answers} that the undo took out. "
            "Those stay out. To get them back, undo that undo.",
            file=file,
            answers=counted(withheld, "answer"),
        )


def _outdated_notices(file: str, merged: Merged) -> Iterator[Notice]:
    if ids := merged.changed_items:
        yield Notice(
            "other_text",
            "{file}: the answers to {items} do not count, as the project now has another text "
            "or shown field there ({ids}). They are kept as history. To have those items "
            "answered again, send a new package.",
            file=file,
            items=counted(len(ids), "item"),
            ids=listed(ids),
        )
    for task in merged.changed_scales:
        yield Notice(
            "other_scale",
            "{file}: answers to the task {task!r} do not count, as they were given on another "
            "scale than the project now has. They are kept as history. Set the scale back and "
            "merge again, or send a new package.",
            file=file,
            task=task,
        )
