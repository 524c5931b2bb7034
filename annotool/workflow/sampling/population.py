"""Anything that a sample can be drawn from, as records in a fixed order."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import polars as pl

from annotool.formats.applicability import is_collection, options_of, refuse_inapplicable
from annotool.formats.detect import read_sources
from annotool.formats.options import ReadOptions
from annotool.formats.record_file import RecordFile, read_records, records_of_table
from annotool.formats.source import is_frame
from annotool.formats.stream import Stream, open_stream, record_format
from annotool.formats.tables import read_table
from annotool.model.items import Items

_OF_COLLECTIONS = {*options_of(["csv", "xlsx"]), "join", "text_unit"}


@dataclass(frozen=True)
class Population:
    name: str
    # The format that its records go out in.
    format: str
    file: RecordFile
    # The positions of a project's retired items, which cannot be drawn.
    retired: Sequence[int] = ()


def is_one_file(source: object) -> bool:
    return isinstance(source, str | PathLike) and not is_collection(source)


def population_of(source: Any, options: ReadOptions) -> Population:
    """A file, a folder, a pandas or polars frame, or texts or dictionaries in memory."""
    if is_one_file(source):
        with open_stream(source, options.encoding) as stream:
            return of_stream(stream, checked_format(stream, options), options)
    if isinstance(source, str | PathLike):
        refuse_inapplicable(options, _OF_COLLECTIONS, "a sample")
        return of_items(str(source), read_sources([source], replace(options, as_="items")).items)
    return Population("the data", "csv", records_in(source, options))


def checked_format(stream: Stream, options: ReadOptions) -> str:
    """The stream's format, provided that every option applies to it."""
    format = record_format(stream, options)
    by_line = {"text_unit"} if format == "text" and options.text_unit == "line" else set()
    refuse_inapplicable(options, options_of([format]) | by_line, f"a sample of {stream.name}")
    return format


def of_stream(stream: Stream, format: str, options: ReadOptions) -> Population:
    """All of the stream's records."""
    file = read_records(stream.source(stream.whole()), format, options)
    return Population(stream.name, format, file)


def of_items(name: str, items: Items) -> Population:
    return Population(name, "csv", RecordFile(items, has_ids=True))


def records_in(data: Any, options: ReadOptions, *, whole: bool = True) -> RecordFile:
    """The records of a frame, or of texts or dictionaries in memory."""
    rows = None if is_frame(data) else list(data)
    if rows is not None and not all(isinstance(row, Mapping) for row in rows):
        refuse_inapplicable(options, (), "a list of texts")
        return RecordFile(Items.numbered(len(rows), lambda: list(map(str, rows))), has_ids=False)
    refuse_inapplicable(options, options_of(["frame"]), "data in memory")
    table = read_table(data if rows is None else pl.DataFrame(rows, infer_schema_length=None))
    return replace(records_of_table(table, options, whole=whole), rows=table.lines - 1)
