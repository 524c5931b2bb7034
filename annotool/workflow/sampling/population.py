"""Anything that a sample can be drawn from, as items in a fixed order."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from annotool.formats.options import ReadOptions
from annotool.formats.populations.recognition import format_of, in_memory
from annotool.formats.populations.stream import Stream, open_stream
from annotool.formats.source import is_frame
from annotool.model.arrays import IntArray
from annotool.model.items import Items
from annotool.model.lazy import row_numbers

if TYPE_CHECKING:
    from annotool.formats.populations.record_file import RecordFile


@dataclass(frozen=True)
class Population:
    name: str
    # The format that its records go out in.
    format: str
    # Put off, as the records that a reservoir kept can go out unread.
    read: Callable[[], RecordFile]
    # Each record's position in a frame, whose empty rows are no records.
    rows: IntArray | None = None

    @cached_property
    def file(self) -> RecordFile:
        return self.read()


def is_one_file(source: object) -> bool:
    if not isinstance(source, str | PathLike):
        return False
    return not Path(source).is_dir() and Path(source).suffix.lower() != ".zip"


def population_of(source: Any, options: ReadOptions) -> Population:
    """A file, a folder, a pandas or polars frame, or texts or dictionaries in memory."""
    if is_one_file(source):
        with open_stream(source, options.encoding) as stream:
            return of_bytes(stream, stream.whole(), format_of(stream, options), options)
    if isinstance(source, str | PathLike):
        from annotool.formats.detect import read_sources

        return of_items(str(source), read_sources([source], replace(options, as_="items")).items)
    return _of_data(source, options)


def of_bytes(stream: Stream, data: bytes, format: str, options: ReadOptions) -> Population:
    def read() -> RecordFile:
        from annotool.formats.populations.record_file import read_records

        return read_records(in_memory(stream, data), format, options)

    return Population(stream.name, format, read)


def of_items(name: str, items: Items) -> Population:
    from annotool.formats.populations.record_file import RecordFile

    return Population(name, "csv", lambda: RecordFile(items, has_ids=True))


def _of_data(data: Any, options: ReadOptions) -> Population:
    import polars as pl

    from annotool.formats.populations.record_file import RecordFile, records_of_table
    from annotool.formats.tables import read_table

    rows = None if is_frame(data) else list(data)
    if rows is not None and not all(isinstance(row, Mapping) for row in rows):
        texts = Items(row_numbers(len(rows)), list(map(str, rows)))
        return Population("the data", "csv", lambda: RecordFile(texts, has_ids=False))
    table = read_table(data if rows is None else pl.DataFrame(rows, infer_schema_length=None))
    return Population("the data", "csv", lambda: records_of_table(table, options), table.lines - 1)
