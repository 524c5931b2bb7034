"""Giving each source to the reader that it belongs to."""

import json
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from annotool.formats.arrays import read_array
from annotool.formats.assembly import Known, assemble, continues_spans
from annotool.formats.choices import settled
from annotool.formats.media.paths import is_media_path, starts_with_media_path
from annotool.formats.media.reading import MEDIA_FORMAT, MediaReader
from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Format, Part
from annotool.formats.reading import Preview, Reading
from annotool.formats.source import (
    JSON_SUFFIXES,
    SHEET_SUFFIXES,
    TABLE_SUFFIXES,
    Source,
    is_frame,
    sources_at,
)
from annotool.formats.texts import read_texts
from annotool.kinds import SPANS
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import Message, Notice, counted, listed
from annotool.model.progress import Progress, silent

TABLE_FORMATS = ("table", "csv", "tsv", "xlsx", "ods", "json", "jsonl", "parquet")
TEXT_FORMAT = "text"

_TEXT_SUFFIXES = (".txt", ".text")
_OF_FILES = ("format", "encoding", "separator", "sheet", "header")
_OF_COLUMNS = (
    *("item_column", "text_column", "annotator_column", "task_column"),
    *("label_columns", "ignore_columns", "shape"),
)
_OF_PREFERENCES = ("candidate_columns", "system_names", "winners")
_NOTHING = Message("nothing_to_read", "There is nothing here that annotool can read.")


def format_names() -> list[str]:
    return [*TABLE_FORMATS, TEXT_FORMAT, MEDIA_FORMAT, *(tool.name for tool in _tools())]


def read_sources(
    sources: Sequence[Any],
    options: ReadOptions,
    known: Known | None = None,
    progress: Progress = silent,
    check: Callable[[Reading], None] | None = None,
    media: MediaReader | None = None,
) -> Reading:
    """Each source is a file, a folder, a pandas or polars frame, or an array.

    Where the sources leave a question open, the error's `choices` are the answers that work.
    `check` may ask a question of its own about the reading. Without `media`, paths of audio and
    pictures are only text.
    """
    found = _opened(sources, options, progress)

    def read(options: ReadOptions) -> Reading:
        opened = [
            replace(s, encoding=options.encoding) if isinstance(s, Source) else s for s in found
        ]
        plain = partial(_read_parts, progress=progress, known=known.items if known else None)
        parts = media.parts(opened, options, plain) if media else plain(opened, options)
        if continues_spans(parts, options, known):
            return read(replace(options, kind=SPANS.name))
        progress("Checking")
        reading = assemble(parts, options, known)
        if check:
            check(reading)
        return reading

    return settled(read, options, Reading.summary, _votes if options.needs_overlap else None)


def _votes(reading: Reading) -> Hashable:
    """What two readings with the same figures share. Empty if no item has two answers."""
    compared = [each for each in reading.answers if np.bincount(each.item).max(initial=0) > 1]
    return tuple(
        (a.task.name, a.task.kind, *a.values, np.stack([a.item, a.annotator, a.value]).tobytes())
        for a in compared
    )


def preview_tables(paths: Sequence[Path], options: ReadOptions) -> list[Preview]:
    """The tables among these files, as far as they are understood."""
    from annotool.formats.tables.parts import previews_of

    files = [file for path in paths for file in sources_at(path, options)]
    return previews_of([file for file in files if format_of(file, options) == "table"], options)


def _opened(sources: Sequence[Any], options: ReadOptions, progress: Progress) -> list[Any]:
    """With each path's files in its place. Standard input can be read only once."""
    if not sources:
        raise InputError("no_files", "Give at least one file to read.")
    found: list[Any] = []
    for source in sources:
        if isinstance(source, str | PathLike):
            found += [replace(file, progress=progress) for file in sources_at(source, options)]
        else:
            found.append(source)
    return found


def _read_parts(
    sources: Sequence[Any], options: ReadOptions, progress: Progress, known: Items | None
) -> list[Part]:
    """Each source is a `Source`, a frame or an array."""
    if options.as_ == "outputs":
        from annotool.formats.system_outputs import read_outputs

        return [read_outputs(sources, options)]
    files = [source for source in sources if isinstance(source, Source)]
    frames = [source for source in sources if is_frame(source)]
    arrays = [s for s in sources if not (isinstance(s, Source) or is_frame(s))]
    if not files:
        options.refuse(_OF_FILES, "data from Python")
    if not (files or frames):
        options.refuse([*_OF_COLUMNS, *_OF_PREFERENCES], "an array")
    parts = [read_array(array, options) for array in arrays]
    if files or frames:
        parts += _read_files(files, frames, options, progress, known)
    if not parts:
        raise InputError(_NOTHING, file=files[0].name if len(files) == 1 else None)
    return parts


def _refuse_unused(groups: Mapping[str | None, Sequence[Source]], options: ReadOptions) -> None:
    """`groups` has the files of each format. An option must apply to at least one of them."""
    tables = groups.get("table")
    if tables is None:
        options.refuse(_OF_PREFERENCES, "files that are not tables")
        options.refuse(
            ["shape", "task_column", "raters_in_rows", "ticks"], "files that are not tables"
        )
    if TEXT_FORMAT not in groups:
        options.refuse(["text_unit"], "files that are not plain text")
    if groups.keys() <= {"table", TEXT_FORMAT}:
        options.refuse(["empty_lists"], "files that are not another tool's export")
    if groups.keys() == {TEXT_FORMAT}:
        options.refuse([*_OF_COLUMNS, "header", "separator"], "plain text")
    suffixes = {file.suffix for files in groups.values() for file in files}
    if suffixes.isdisjoint(SHEET_SUFFIXES) and f".{options.format}" not in SHEET_SUFFIXES:
        options.refuse(["sheet"], "files that are not workbooks")
    if options.format is None and suffixes <= {*JSON_SUFFIXES, ".parquet"}:
        options.refuse(["header", "separator"], "JSON and Parquet")


def _read_files(
    files: Sequence[Source],
    frames: Sequence[Any],
    options: ReadOptions,
    progress: Progress,
    known: Items | None,
) -> list[Part]:
    only_media = files and not frames and all(is_media_path(file.path.name) for file in files)
    if options.format == MEDIA_FORMAT or (only_media and not options.format):
        raise InputError(
            "media_need_project",
            "Audio and pictures are read only into a project, with {action.import_data}.",
        )
    if options.format and options.format not in format_names():
        raise InputError(
            "unknown_format",
            "There is no format {name!r}. Choose from {known}.",
            name=options.format,
            known=listed(format_names(), 30),
        )
    from annotool.formats.tools.places import finished_work

    files, unfinished = finished_work(files)
    groups: dict[str | None, list[Source]] = {"table": []} if frames else {}
    for done, file in enumerate(files):
        progress("Reading", done, len(files) if len(files) > 1 else 0)
        groups.setdefault(format_of(file, options), []).append(file)
    unread = groups.pop(None, [])
    _refuse_unused(groups, options)
    parts: list[Part] = []
    for tool in _tools():
        for part in tool.read(groups[tool.name], options) if tool.name in groups else ():
            progress("Reading")
            parts.append(part)
    if parts and "table" in groups:
        unread += filter(_is_about_export, groups["table"])
        groups["table"] = [file for file in groups["table"] if not _is_about_export(file)]
    if frames or groups.get("table"):
        from annotool.formats.tables.parts import read_tables

        tables, others = read_tables([*groups["table"], *frames], options, progress)
        parts, unread = parts + tables, unread + others
    if TEXT_FORMAT in groups:
        parts += read_texts(
            groups[TEXT_FORMAT], options.text_unit or options.default_text_unit, known
        )
    if unfinished and parts:
        parts[0] = replace(parts[0], left_out={**parts[0].left_out, **unfinished})
    return _with_notice_of(unread, parts)


def _is_about_export(file: Source) -> bool:
    """Whether it is one JSON object that lies beside a tool's export, as settings and counts do."""
    with suppress(ValueError, RecursionError):
        return file.found and file.suffix == ".json" and isinstance(json.loads(file.data), dict)
    return False


def _tools() -> Sequence[Format]:
    from annotool.formats.tools import TOOLS

    return TOOLS


def format_of(file: Source, options: ReadOptions) -> str | None:
    """None for a file that merely lies in a folder with the data."""
    is_table, is_text = file.suffix in TABLE_SUFFIXES, file.suffix in _TEXT_SUFFIXES
    if file.found and not is_table and file.is_about_folder:
        return None
    # A stated shape says that the file is a table, whichever tool's export it looks like.
    if options.format is None and (options.shape or options.raters_in_rows):
        return "table" if is_table or is_text or not file.found else None
    if options.format is None:
        for tool in _tools():
            if tool.recognises(file):
                return tool.name
    elif options.format == MEDIA_FORMAT:
        return None
    elif options.format not in (*TABLE_FORMATS, TEXT_FORMAT):
        [tool] = [tool for tool in _tools() if tool.name == options.format]
        return tool.name if not file.found or is_table or is_text or tool.recognises(file) else None
    if file.found and not (is_table or is_text):
        return None
    if options.format:
        return TEXT_FORMAT if options.format == TEXT_FORMAT else "table"
    from annotool.formats.tools.detect import refuse_unread_format

    refuse_unread_format(file)
    if is_table or options.separator or options.text_column:
        return "table"
    if options.as_ in ("labels", "gold") and not file.found:
        return "table"
    from annotool.formats.tables.loading import starts_like_a_table

    is_list = not file.found and starts_with_media_path(file.head)
    return "table" if is_list or starts_like_a_table(file) else TEXT_FORMAT


def _with_notice_of(unread: Sequence[Source], parts: list[Part]) -> list[Part]:
    names = [file.path.name for file in unread if not file.is_about_folder]
    if not names or not parts:
        return parts
    notice = Notice(
        "files_passed_over",
        "Passed over {files} with no records: {names}.",
        files=counted(len(names), "file"),
        names=listed(names, 4),
    )
    notices = [*parts[0].notices, notice]
    return [replace(parts[0], notices=notices), *parts[1:]]
