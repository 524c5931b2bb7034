"""Working on separate machines: packages out, answers back."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from annotool.model.answers import Conflict
from annotool.model.errors import InputError
from annotool.model.messages import Notice, counted, listed
from annotool.model.progress import Progress
from annotool.model.serialising import json_keys
from annotool.reports.blocks import Block, Paragraph, Section, Table
from annotool.reports.result import Result
from annotool.storage.merging import (
    Held,
    Parcel,
    find_conflicts,
    held_by,
    merge_parcel,
    read_parcel,
)
from annotool.workflow.project import Project

COLUMNS = ("Item", "Task", "Annotator", "Counts now", "In the other copy")


def conflict_row(conflict: Conflict) -> tuple[str, ...]:
    answer = conflict.current.answer
    return (conflict.item.id, answer.task, answer.annotator, *conflict.wordings)


def conflict_blocks(conflicts: Sequence[Conflict]) -> list[Block]:
    if not conflicts:
        return []
    caption = (
        "These answers were edited in two copies. Both are kept. "
        "Choose on the Team page, or with `annotool settle`."
    )
    return [Table("Conflicts", COLUMNS, [*map(conflict_row, conflicts)], caption)]


def conflicts_json(conflicts: Sequence[Conflict]) -> list[dict[str, Any]]:
    names = ("item", "task", "annotator", "current", "rival")
    return [dict(zip(names, conflict_row(conflict), strict=True)) for conflict in conflicts]


class MergedFile(NamedTuple):
    file: str
    new: int
    changed: int
    revisions_added: int
    revisions_known: int


@json_keys("preview", "files", "notices", conflicts="_conflicts_in_words")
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
            return "There is nothing new to merge."
        new = counted(sum(file.new for file in self.files), "new answer")
        changed = sum(file.changed for file in self.files)
        return (
            f"{'Merging would bring' if self.preview else 'Merged'} {new} and {changed:,} changed."
        )

    @property
    def _conflicts_in_words(self) -> list[dict[str, Any]]:
        return conflicts_json(self.conflicts)

    def sections(self) -> Sequence[Section]:
        return [Section(self.title, self._blocks)]

    def _blocks(self) -> list[Block]:
        columns = ("File", "New answers", "Changed", "Revisions added", "Known already")
        rows = [file._replace(file=Path(file.file).name) for file in self.files]
        files = Table("By file", columns, rows)
        return [Paragraph(self.summary), files, *conflict_blocks(self.conflicts)]


def merge(
    project: Project, paths: Sequence[str | Path], *, preview: bool, progress: Progress
) -> MergeResult:
    database, parcels = project.database, []
    held = held_by(database)
    notices: list[Notice] = []
    for done, path in enumerate(paths):
        progress("Reading", done, len(paths))
        parcels.append(_parcel_for(project, path, held, notices))
    if not preview and any(parcel.has_news for parcel in parcels):
        project.safety.before("merge")
    files = []
    with database.rehearse() if preview else database.write() as tx:
        for done, parcel in enumerate(parcels):
            progress("Merging", done, len(parcels))
            merged = merge_parcel(tx, parcel)
            files.append(MergedFile(parcel.location, *merged[:4]))
            if merged.other_texts:
                notices.append(_other_texts(parcel, merged.other_texts))
        return MergeResult(files, find_conflicts(tx), preview, notices)


def _parcel_for(project: Project, path: str | Path, held: Held, notices: list[Notice]) -> Parcel:
    with Project.open(path) as other:
        if other.database.uid != project.database.uid:
            raise InputError(
                f"It comes from another project, called {other.name!r}, and cannot be merged "
                f"into {project.name!r}. To take its answers all the same, export and import them.",
                other.location,
            )
        if project.package_for not in (None, other.package_for):
            raise InputError(
                f"{project.location} is the package for {project.package_for!r}, and takes nobody "
                "else's answers. Name the project first, then the packages."
            )
        if other.package_for is None:
            message = f"{other.location} is a whole copy: its answers merge, its gold does not."
            notices.append(Notice("whole_copy", message))
        return read_parcel(other.database, held)


def _other_texts(parcel: Parcel, ids: Sequence[str]) -> Notice:
    return Notice(
        "other_text",
        f"{parcel.location}: the answers to {counted(len(ids), 'item')} stay there, as the text "
        f"has changed in the project since ({listed(ids)}).",
    )
