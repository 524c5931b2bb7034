"""Writing a project's current answers to a file."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from annotool.files import refuse_existing
from annotool.formats.export.answers import has_detail, write_answers
from annotool.formats.export.options import OutputFormat, WriteOptions, output_format
from annotool.formats.export.table import write_table
from annotool.kinds import kind_named
from annotool.model.answers import Answers
from annotool.model.errors import InputError, OutputError
from annotool.model.items import Items
from annotool.model.messages import Notice, counted, listed
from annotool.model.progress import Progress, silent
from annotool.reports.blocks import Paragraph, Section
from annotool.reports.result import Result
from annotool.storage import annotators as stored_pseudonyms
from annotool.storage.snapshot import take_snapshot

if TYPE_CHECKING:
    from annotool.workflow.project import Project


_TELLING_DETAILS = {"note": "notes", "answered_at": "times of day"}
_WORD = re.compile(r"[^\W_]+")
# In a text of more words than this, a name is more likely the text's subject than an annotator.
_MOST_WORDS = 8


@dataclass(frozen=True)
class ExportResult(Result):
    path: Path
    format: str
    # The rows of a table, or the values in another format.
    records: int
    files: int
    notices: Sequence[Notice]
    # What a record is.
    unit: str

    @property
    def title(self) -> str:
        return "Export"

    @property
    def summary(self) -> str:
        folder = f", a folder of {counted(self.files, 'file')}" if self.files != 1 else ""
        return f"Wrote {counted(self.records, self.unit)} to {self.path}{folder}."

    def sections(self) -> Sequence[Section]:
        return [Section(self.title, lambda: [Paragraph(self.summary)])]

    def to_json(self) -> dict[str, Any]:
        return {
            "path": str(self.path),
            "format": self.format,
            "records": self.records,
            "unit": self.unit,
            "files": self.files,
            "notices": [notice.to_json() for notice in self.notices],
        }


def export(
    project: Project,
    path: str | Path,
    *,
    task: str | Sequence[str] | None = None,
    annotators: Sequence[str] | None = None,
    format: str | None = None,
    wide: bool = False,
    with_text: bool | None = None,
    pseudonyms: bool = False,
    pseudonym_key: str | Path | None = None,
    drop_overlaps: bool = False,
    force: bool = False,
    progress: Progress = silent,
) -> ExportResult:
    """Write the current answers, by default everyone's to every task that the format can hold.

    `with_text` adds the items' text and fields to a table. `pseudonym_key` implies `pseudonyms`,
    and names a table of who is who, to keep private.
    """
    path, key = Path(path), Path(pseudonym_key) if pseudonym_key else None
    chosen = output_format(path, format)
    _check_destinations(project, path, key, force)
    if unknown := set(annotators or ()) - set(project.annotators):
        raise InputError(
            f"The project has no annotator called {listed(sorted(unknown))}. "
            f"Its annotators are {listed(project.annotators)}."
        )
    tasks = _answers(project, _task_names(project, task, chosen), annotators, progress)
    notices = [] if any(tasks) else [Notice("no_answers", "There are no answers to export yet.")]
    names: dict[str, str] = {}
    if pseudonyms or key:
        with project.database.read() as tx:
            names = stored_pseudonyms.pseudonyms(tx)
        tasks, hidden = pseudonymised(tasks, names, with_fields=bool(with_text))
        notices += hidden
    options = WriteOptions(chosen.name, wide, with_text, drop_overlaps, force)
    tasks = list(map(_in_order, tasks))
    written = write_answers(path, tasks, options, progress)
    if key:
        write_table(key, {"annotator": list(names), "pseudonym": list(names.values())}, force=force)
    written = replace(written, notices=[*notices, *written.notices])
    return ExportResult(**vars(written), unit="item" if wide else "answer")


def _check_destinations(project: Project, path: Path, key: Path | None, force: bool) -> None:
    if key:
        output_format(key, tables=True)
        if key.resolve() == path.resolve():
            raise InputError("The key to the pseudonyms needs a file of its own.", key)
    for destination in filter(None, (path, key)):
        if destination.resolve() == Path(project.location).resolve():
            raise OutputError(f"{destination} is the project itself. Choose another name.")
        refuse_existing(destination, force=force)


def _task_names(
    project: Project, wanted: str | Sequence[str] | None, chosen: OutputFormat
) -> list[str]:
    if wanted:
        names = [wanted] if isinstance(wanted, str) else wanted
        return list(dict.fromkeys(project.task(name).name for name in names))
    fitting = [task.name for task in project.tasks if chosen.holds(kind_named(task.kind))]
    if not project.tasks:
        raise InputError("The project has no task yet, and so no answers to export.")
    # Where none fits, the writer says which formats would.
    return fitting or [project.tasks[0].name]


def _answers(
    project: Project, names: Sequence[str], annotators: Sequence[str] | None, progress: Progress
) -> list[Answers]:
    tasks = [
        take_snapshot(project.database, name, details=True, progress=progress).answers
        for name in names
    ]
    if annotators:
        tasks = [a.where(np.isin(a.annotators, annotators)[a.annotator]) for a in tasks]
    items = project.items
    return [replace(answers, items=items) for answers in tasks]


def _in_order(answers: Answers) -> Answers:
    rounds = () if answers.round is None else (answers.round,)
    return answers.where(np.lexsort((*rounds, answers.annotator, answers.item)))


def pseudonymised(
    tasks: Sequence[Answers], pseudonyms: Mapping[str, str], *, with_fields: bool
) -> tuple[list[Answers], list[Notice]]:
    """Rename the annotators, and leave out the columns that could give them away."""
    hidden = [
        words for name, words in _TELLING_DETAILS.items() if any(has_detail(a, name) for a in tasks)
    ]
    items = tasks[0].items
    if with_fields and (telling := _fields_that_name(items, pseudonyms)):
        fields = {name: cells for name, cells in items.fields.items() if name not in telling}
        items = Items(items.ids, items.texts, fields)
        hidden.append(f"the {'field' if len(telling) == 1 else 'fields'} {listed(telling)}")
    message = f"Left out, as they could tell who is who: {', '.join(hidden)}."
    notices = [Notice("identifying_columns", message)] if hidden else []
    return [_renamed(answers, pseudonyms, items) for answers in tasks], notices


def _renamed(answers: Answers, pseudonyms: Mapping[str, str], items: Items) -> Answers:
    """Coded in the order of the new names, which says nothing of the old ones."""
    names, code = np.unique([pseudonyms[name] for name in answers.annotators], return_inverse=True)
    return replace(
        answers,
        items=items,
        annotators=names.tolist(),
        annotator=code.astype(np.int32)[answers.annotator],
        note=None,
        answered_at=None,
    )


def _fields_that_name(items: Items, annotators: Iterable[str]) -> list[str]:
    """The fields that have an annotator's name in their own, or in a short cell."""
    # A number or a single letter says nothing of a person, and would match by chance.
    names = {_words(name) for name in annotators if len(name) > 1 and not name.isdecimal()}

    def names_someone(cell: str) -> bool:
        words = _words(cell)
        positions = range(len(words) if len(words) <= _MOST_WORDS else 0)
        return any(
            words[first : last + 1] in names for last in positions for first in range(last + 1)
        )

    return [
        field
        for field, cells in items.fields.items()
        if names_someone(field) or any(map(names_someone, {str(c) for c in cells if c is not None}))
    ]


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.casefold()))
