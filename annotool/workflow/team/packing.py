"""Packing one annotator's share of a project into a file of its own."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import Any

from annotool.kinds import kind_named
from annotool.model.defaults import PROJECT_SUFFIX
from annotool.model.errors import InputError, OutputError, ProjectError
from annotool.model.items import TEXT, Item
from annotool.model.messages import counted, listed
from annotool.model.task import Task
from annotool.reports.blocks import Paragraph, Section
from annotool.reports.result import Result
from annotool.storage import annotators, assignments
from annotool.storage.database import Database
from annotool.storage.merging import (
    held_by,
    read_parcel,
)
from annotool.storage.package_writing import write_package
from annotool.workflow.desk import shown_fields
from annotool.workflow.project import Project


@dataclass(frozen=True)
class PackResult(Result):
    path: Path
    annotator: str
    items: int
    answers: int

    @property
    def title(self) -> str:
        return "Package"

    @property
    def summary(self) -> str:
        own = f", with {counted(self.answers, 'answer')} of their own" if self.answers else ""
        return f"Wrote {self.path}: {counted(self.items, 'item')} for {self.annotator}{own}."

    def sections(self) -> Sequence[Section]:
        return [Section(self.title, lambda: [Paragraph(self.summary)])]

    def to_json(self) -> dict[str, Any]:
        return {**vars(self), "path": str(self.path)}


def pack(project: Project, annotator: str, path: Path, *, force: bool) -> PackResult:
    tasks = project.tasks
    if not tasks or not len(project.items):
        raise InputError("There is nothing to pack: the project needs items and a task first.")
    with project.database.read() as tx:
        assigned = assignments.assignees(tx)
        [annotator] = annotators.as_known(tx, [annotator])
    if assigned and annotator not in assigned:
        raise InputError(f"Nothing is assigned to {annotator!r}, only to {listed(assigned)}.")
    outdated = _is_merged_package(path, project.database)
    if outdated and not force:
        raise OutputError(
            "file_exists",
            "{path} is an earlier package. Replace it with {option.force:True}.",
            path=path,
        )
    if not assigned:
        annotator = project.setup.add_annotator(annotator)
    packed = write_package(
        project.database,
        annotator,
        partial(_as_shown, tasks),
        path,
        force=force,
        replace_project=outdated,
    )
    return PackResult(path, annotator, *packed)


def free_path(project: Project, annotator: str, folder: Path) -> Path:
    stem = re.sub(r"[^\w-]+", "_", f"{project.name}-{annotator}")
    stems = chain([stem], (f"{stem}-{n}" for n in count(2)))
    return next(path for s in stems if not (path := folder / f"{s}{PROJECT_SUFFIX}").exists())


def _as_shown(tasks: Sequence[Task], item: Item) -> Item:
    """Only what the desk shows: anything else could be the gold, or someone else's label."""
    names = {*shown_fields(tasks, item), *(task.start_from for task in tasks)}
    needs_text = TEXT in names or any(kind_named(task.kind).needs_text for task in tasks)
    fields = {name: cell for name, cell in item.fields.items() if name in names}
    return replace(item, text=item.text if needs_text else None, fields=fields)


def _is_merged_package(path: Path, database: Database) -> bool:
    """Whether `path` is a package of this project. Raises if it has answers to merge."""
    try:
        old = Database.open(path, in_place=False)
    except ProjectError:
        return False
    if old.uid != database.uid or old.package_for is None:
        return False
    if read_parcel(old, held_by(database)).has_news:
        raise OutputError(
            "package_not_merged",
            "{path} holds answers that the project lacks. Merge it first.",
            path=path,
        )
    return True
