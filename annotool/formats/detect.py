"""Giving each source to the reader that it belongs to."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from annotool.formats.arrays import read_array
from annotool.formats.assembly import Known, assemble
from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Format, Part
from annotool.formats.reading import Preview, Reading
from annotool.formats.source import TABLE_SUFFIXES, Source, is_frame, sources_at
from annotool.formats.texts import read_texts
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import Notice, counted, listed
from annotool.model.progress import Progress, silent

TABLE_FORMATS = ("table", "csv", "tsv", "xlsx", "ods", "json", "jsonl", "parquet")
TEXT_FORMAT = "text"

_TEXT_SUFFIXES = (".txt", ".text")
_ABOUT_THE_FOLDER = ("readme", "license", "licence", "source", "notes")


def format_names() -> list[str]:
    return [*TABLE_FORMATS, TEXT_FORMAT, *(tool.name for tool in _tools())]


def read_sources(
    sources: Sequence[Any],
    options: ReadOptions,
    known: Known | None = None,
    progress: Progress = silent,
) -> Reading:
    """Each source is a file, a folder, a pandas or polars frame, or an array."""
    parts = read_parts(sources, options, progress, known.items if known else None)
    progress("Checking")
    return assemble(parts, options, known)


def preview_tables(paths: Sequence[Path], options: ReadOptions) -> list[Preview]:
    """The tables among these files, as far as they are understood."""
    from annotool.formats.tables.parts import previews_of

    files = [file for path in paths for file in sources_at(path, options)]
    return previews_of([file for file in files if format_of(file, options) == "table"], options)


def read_parts(
    sources: Sequence[Any], options: ReadOptions, progress: Progress, known: Items | None = None
) -> list[Part]:
    if not sources:
        raise InputError("Give at least one file to read.")
    files: list[Source] = []
    frames, parts = [], []
    for source in sources:
        if isinstance(source, str | PathLike):
            files += [replace(file, progress=progress) for file in sources_at(source, options)]
        elif is_frame(source):
            frames.append(source)
        else:
            parts.append(read_array(source, options))
    if files or frames:
        parts += _read_files(files, frames, options, progress, known)
    if not parts:
        raise InputError("There is nothing here that annotool can read.", str(sources[0]))
    return parts


def _read_files(
    files: Sequence[Source],
    frames: Sequence[Any],
    options: ReadOptions,
    progress: Progress,
    known: Items | None,
) -> list[Part]:
    if options.format and options.format not in format_names():
        choices = listed(format_names(), 30)
        raise InputError(f"There is no format {options.format!r}. Choose from {choices}.")
    from annotool.formats.tools.places import finished_work

    files, unfinished = finished_work(files)
    groups: dict[str | None, list[Source]] = {}
    for done, file in enumerate(files):
        progress("Reading", done, len(files) if len(files) > 1 else 0)
        groups.setdefault(format_of(file, options), []).append(file)
    unread = groups.pop(None, [])
    parts: list[Part] = []
    for tool in _tools():
        for part in tool.read(groups[tool.name], options) if tool.name in groups else ():
            progress("Reading")
            parts.append(part)
    if frames or "table" in groups:
        from annotool.formats.tables.parts import read_tables

        tables, others = read_tables([*groups.get("table", ()), *frames], options, progress)
        parts, unread = parts + tables, unread + others
    if TEXT_FORMAT in groups:
        parts += read_texts(groups[TEXT_FORMAT], options.text_unit, known)
    if unfinished and parts:
        parts[0] = replace(parts[0], left_out={**parts[0].left_out, **unfinished})
    return _with_notice_of(unread, parts)


def _tools() -> Sequence[Format]:
    from annotool.formats.tools import TOOLS

    return TOOLS


def format_of(file: Source, options: ReadOptions) -> str | None:
    """None for a file that merely lies in a folder with the data."""
    is_table, is_text = file.suffix in TABLE_SUFFIXES, file.suffix in _TEXT_SUFFIXES
    if file.found and not is_table and file.stem.lower() in _ABOUT_THE_FOLDER:
        return None
    if options.format is None:
        for tool in _tools():
            if tool.recognises(file):
                return tool.name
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

    return "table" if starts_like_a_table(file) else TEXT_FORMAT


def _with_notice_of(unread: Sequence[Source], parts: list[Part]) -> list[Part]:
    names = [file.path.name for file in unread if file.stem.lower() not in _ABOUT_THE_FOLDER]
    if not names or not parts:
        return parts
    message = f"Passed over {counted(len(names), 'file')} with no records: {listed(names, 4)}."
    notices = [*parts[0].notices, Notice("files_passed_over", message)]
    return [replace(parts[0], notices=notices), *parts[1:]]
