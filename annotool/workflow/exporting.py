"""Writing a project's current answers to a file."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from annotool.files import refuse_existing
from annotool.formats.export.answers import write_answers
from annotool.formats.export.options import OutputFormat, WriteOptions, output_format
from annotool.formats.export.table import write_table
from annotool.formats.raw_answers import answer_keys
from annotool.model import eligibility
from annotool.model.answers import Answers
from annotool.model.errors import InputError
from annotool.model.items import TOKENS
from annotool.model.messages import Notice, counted, listed
from annotool.model.progress import Progress, silent
from annotool.reports.blocks import Paragraph, Section
from annotool.reports.result import Result
from annotool.storage import media
from annotool.storage import tasks as stored_tasks
from annotool.storage.annotators import names_by_id
from annotool.storage.database import Database
from annotool.storage.items import active as active_items
from annotool.storage.items import stored_items
from annotool.storage.snapshot import take_snapshot
from annotool.workflow.pseudonyms import pseudonymised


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
        return [Section(self.title, [Paragraph(self.summary)])]


def export(
    database: Database,
    path: str | Path,
    *,
    task: str | Sequence[str] | None = None,
    annotators: Sequence[str] | None = None,
    format: str | None = None,
    wide: bool = False,
    with_text: bool | None = None,
    pseudonyms: bool = False,
    pseudonym_key: str | Path | None = None,
    keep_fields: Sequence[str] | None = None,
    drop_overlaps: bool = False,
    force: bool = False,
    progress: Progress = silent,
) -> ExportResult:
    """Write the current answers. `Project.export` documents the options."""
    path, key = Path(path), Path(pseudonym_key) if pseudonym_key else None
    pseudonyms = pseudonyms or key is not None
    chosen = output_format(path, format)
    _check_destinations(path, key, force)
    _check_annotators(database, annotators or ())
    if keep_fields:
        _check_kept_fields(database, keep_fields, applies=pseudonyms and bool(with_text))
    tasks = _answers(database, _task_names(database, task, chosen), annotators, progress)
    with database.read() as tx:
        active, has_media = active_items(tx), bool(media.digests(tx))
    everything = sum(map(len, tasks))
    tasks = [eligibility.counting(answers).among(active) for answers in tasks]
    notices = [] if any(tasks) else [Notice("no_answers", "There are no answers to export yet.")]
    if set_aside := everything - sum(map(len, tasks)):
        template = "Left out: {answers} by models or excluded annotators, or on retired items."
        notices.append(Notice("set_aside", template, answers=counted(set_aside, "answer")))
    names: dict[str, str] = {}
    if pseudonyms:
        # CoNLL-U is written from the items' fields. Tokens are the text, and stay as it does.
        with_fields = bool(with_text or (chosen.kind and chosen.kind.is_tag_per_token))
        tasks, names, hidden = pseudonymised(
            database, tasks, with_fields=with_fields, keep_fields=[*(keep_fields or ()), TOKENS]
        )
        notices += hidden
    options = WriteOptions(chosen.name, wide, with_text, drop_overlaps, force, has_media)
    written = write_answers(path, list(map(_in_order, tasks)), options, progress)
    if key:
        write_table(key, {"annotator": list(names), "pseudonym": list(names.values())}, force=force)
    written = replace(written, notices=[*notices, *written.notices])
    return ExportResult(**vars(written), unit="item" if wide else "answer")


def _check_destinations(path: Path, key: Path | None, force: bool) -> None:
    if key:
        output_format(key, tables=True)
        if key.resolve() == path.resolve():
            raise InputError(
                "key_needs_own_file", "The key to the pseudonyms needs a file of its own.", file=key
            )
    for destination in filter(None, (path, key)):
        refuse_existing(destination, force=force)


def _check_annotators(database: Database, wanted: Sequence[str]) -> None:
    with database.read() as tx:
        known = list(names_by_id(tx).values())
    if unknown := set(wanted) - set(known):
        raise InputError(
            "unknown_annotator",
            "The project has no annotator called {unknown}. Its annotators are {known}.",
            unknown=listed(sorted(unknown)),
            known=listed(known),
        )


def _check_kept_fields(database: Database, names: Sequence[str], *, applies: bool) -> None:
    if not applies:
        raise InputError(
            "keep_fields_unused",
            "{option.keep_fields} applies only with {option.pseudonyms:True} and "
            "{option.with_text:True}.",
        )
    if unknown := set(names) - set(stored_items(database).fields):
        raise InputError(
            "unknown_field", "The items have no field {unknown}.", unknown=listed(sorted(unknown))
        )


def _task_names(
    database: Database, wanted: str | Sequence[str] | None, chosen: OutputFormat
) -> list[str]:
    with database.read() as tx:
        if wanted:
            names = [wanted] if isinstance(wanted, str) else wanted
            return list(dict.fromkeys(stored_tasks.read(tx, name).task.name for name in names))
        present = stored_tasks.read_all(tx)
    if not present:
        raise InputError("no_task", "The project has no task yet, and so no answers to export.")
    fitting = [stored for stored in present if chosen.holds(stored.kind)]
    # Where none fits, the writer says which formats would.
    return [stored.task.name for stored in fitting or present[:1]]


def _answers(
    database: Database, names: Sequence[str], annotators: Sequence[str] | None, progress: Progress
) -> list[Answers]:
    tasks = [
        take_snapshot(database, name, details=True, progress=progress).answers for name in names
    ]
    if annotators:
        tasks = [a.where(np.isin(a.annotators, annotators)[a.annotator]) for a in tasks]
    items = stored_items(database)
    return [replace(answers, items=items) for answers in tasks]


def _in_order(answers: Answers) -> Answers:
    """By item, annotator and round."""
    return answers.where(np.argsort(answer_keys(answers), kind="stable"))
