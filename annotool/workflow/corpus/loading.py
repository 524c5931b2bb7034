"""A project, files, frames or plain texts as a corpus."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from annotool.formats import limits
from annotool.formats.applicability import options_of, refuse_inapplicable
from annotool.formats.detect import format_of, read_sources
from annotool.formats.options import ReadOptions, TaskKeywords
from annotool.formats.source import CONLL_SUFFIXES, source_at
from annotool.formats.tagged_text import read_tagged
from annotool.model.answers import Answers
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import Notice, listed
from annotool.model.progress import Progress, silent
from annotool.workflow.corpus.labels import Labelling
from annotool.workflow.corpus.texts import Corpus, of_items, of_tagged
from annotool.workflow.locations import using_database
from annotool.workflow.sources import as_list, is_lone_project

if TYPE_CHECKING:
    from annotool.storage.database import Database

_NO_TEXT = ("NoneType", "float", "NAType")


def load_corpus(
    *sources: Any,
    tag_column: int | None = None,
    needs_tags: bool = False,
    progress: Progress = silent,
    **reading: Unpack[TaskKeywords],
) -> Corpus:
    """A list of strings is a list of texts, unless each is the name of a file."""
    options = ReadOptions.of(**reading)
    progress("Reading")
    # An iterator can be read only once, and may give paths as well as texts.
    sources = tuple(list(own) if isinstance(own, Iterator) else own for own in sources)
    if len(sources) == 1 and (texts := _texts_in(sources[0])) is not None:
        refuse_inapplicable(options, (), "a list of texts")
        return of_items("the texts", Items.numbered(len(texts), texts), progress)
    given = as_list(sources[0] if len(sources) == 1 else sources)
    if is_lone_project(given):
        refuse_inapplicable(options, ["task"], "a project")
        with using_database(given[0]) as database:
            return _of_project(database, options.task, progress)
    paths = [Path(source) for source in given if isinstance(source, str | PathLike)]
    name = ", ".join(path.name or str(path) for path in paths[:3]) + (", ..." if paths[3:] else "")
    only_paths = len(paths) == len(given)
    if only_paths and (tag_column or all(_is_conll(path, options, needs_tags) for path in paths)):
        refuse_inapplicable(options, options_of(["conll"]), "tagged texts")
        files = [source_at(source, options) for source in given]
        return of_tagged(name, [text for file in files for text in read_tagged(file, tag_column)])
    if only_paths and _are_long_texts(paths, options):
        refuse_inapplicable(options, {*options_of(["text"]), "text_unit"}, "plain texts")
        texts = [source_at(path, options).text for path in paths]
        return of_items(name, Items(list(map(str, paths)), texts), progress)
    items, labelling, notices = _read(given, options, progress)
    return of_items(name or "the data", items, progress, labelling, notices)


def _texts_in(source: Any) -> list[str] | None:
    if not isinstance(source, list | tuple) and len(getattr(source, "shape", ())) != 1:
        return None
    # None, NaN and pandas' NA stand where an item has no text.
    entries = ["" if type(entry).__name__ in _NO_TEXT else entry for entry in source]
    if not all(isinstance(entry, str) for entry in entries):
        return None
    return None if entries and all(map(_is_file, entries)) else entries


def _is_file(name: str) -> bool:
    try:
        return Path(name).is_file()
    except OSError:
        return False


def _is_conll(path: Path, options: ReadOptions, needs_tags: bool) -> bool:
    if options.format or path.suffix.lower() in CONLL_SUFFIXES:
        return options.format in (None, "conll")
    return needs_tags and path.is_file() and format_of(source_at(path, options), options) == "conll"


def _are_long_texts(paths: Sequence[Path], options: ReadOptions) -> bool:
    """A text may be too long to be an item of a project, and still be a corpus."""
    whole = options.text_unit != "line" and options.format in (None, "text")
    plain = whole and all(path.suffix.lower() == ".txt" and path.is_file() for path in paths)
    return plain and any(path.stat().st_size > limits.FIELD_CHARACTERS for path in paths)


def _of_project(database: Database, task: str | None, progress: Progress) -> Corpus:
    from annotool.storage import tasks
    from annotool.storage.items import active, stored_items
    from annotool.storage.snapshot import take_snapshot

    with database.read() as tx:
        names = [stored.task.name for stored in tasks.read_all(tx)]
        indexes = active(tx)
    answers = take_snapshot(database, task or names[0]).answers if task or names else None
    stored = stored_items(database).subset(indexes)
    # Loaded now, as the result may outlive the project's connection.
    items = Items(stored.ids, stored.texts, stored.fields)
    labelling = Labelling.of(replace(answers.among(indexes), items=items)) if answers else None
    return of_items(
        database.name, items, progress, labelling, [] if task else _on_other_tasks(names)
    )


def _read(
    given: Sequence[Any], options: ReadOptions, progress: Progress
) -> tuple[Items, Labelling | None, list[Notice]]:
    options = replace(options, default_text_unit="file")
    notices: list[Notice] = []
    try:
        reading = read_sources(given, options, progress=progress)
    except InputError as error:
        if "-" in [source for source in given if isinstance(source, str)] or options.task:
            raise
        # Doubtful labels are no reason to leave the words uncounted.
        reading = read_sources(given, replace(options, as_="items"), progress=progress)
        notices.append(
            Notice("labels_not_read", "The labels were left out. {cause}", cause=error.cause)
        )
    labelled: Sequence[Answers] = reading.answers or reading.gold
    notices += [*reading.notices, *_on_other_tasks([each.task.name for each in labelled])]
    return reading.items, Labelling.of(labelled[0]) if labelled else None, notices


def _on_other_tasks(names: Sequence[str]) -> list[Notice]:
    if len(names) < 2:
        return []
    template = "The labels are those of {first!r}. For {others}, give {option.task}."
    return [Notice("first_task", template, first=names[0], others=listed(names[1:]))]
