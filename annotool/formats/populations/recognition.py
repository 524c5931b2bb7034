"""What a stream holds, judged by its name and its first block."""

import csv
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import PurePath

from annotool.formats.options import ReadOptions
from annotool.formats.populations.splitting import Batch, Dialect, split_records
from annotool.formats.populations.stream import BINARY_SUFFIXES, Stream
from annotool.formats.source import CONLL_SUFFIXES, JSON_SUFFIXES, Source, opener
from annotool.model.errors import InputError
from annotool.model.messages import listed

# These can be read a record at a time.
STREAMED = ("text", "csv", "tsv", "jsonl")
FORMATS = (*STREAMED, "json", "conll", *(suffix[1:] for suffix in BINARY_SUFFIXES))
_OTHER_SUFFIXES = {
    "tab": "tsv",
    "ndjson": "jsonl",
    **{suffix[1:]: "conll" for suffix in CONLL_SUFFIXES},
}
_HEAD_BYTES = 30_000
_ROWS_TO_JUDGE = 50


@dataclass(frozen=True)
class RecordStream:
    # The header, and whatever stands above it.
    preamble: bytes
    batches: Iterator[Batch]
    # What it takes to read a few of the records as the whole file would be read.
    options: ReadOptions


def format_of(stream: Stream, options: ReadOptions) -> str:
    if options.format:
        if options.format not in FORMATS:
            choices = listed(FORMATS, len(FORMATS))
            raise InputError(f"Samples are drawn from {choices}, not from {options.format!r}.")
        return options.format
    suffix = stream.path.suffix.lower()
    lines = stream.head[:_HEAD_BYTES].decode("utf-8-sig", "replace").strip().splitlines()
    if suffix in JSON_SUFFIXES or (not suffix and "".join(lines[:2]).startswith(("{", "[{"))):
        return "jsonl" if _is_json_lines(stream, suffix) else "json"
    if named := format_named(stream.path):
        return named
    told = options.separator or options.header or options.text_column
    return "csv" if told or _is_table(lines[:_ROWS_TO_JUDGE]) else "text"


def format_named(path: PurePath) -> str | None:
    """None where the name leaves it open, as .txt does."""
    ending = path.suffix.lower().removeprefix(".")
    return ending if ending in FORMATS else _OTHER_SUFFIXES.get(ending)


def in_memory(stream: Stream, data: bytes) -> Source:
    return Source(stream.path, opener(data), lambda _: None, stream.encoding)


def stream_records(stream: Stream, format: str, options: ReadOptions) -> RecordStream:
    """For a format among `STREAMED`."""
    if format in ("text", "jsonl"):
        return RecordStream(b"", split_records(stream.blocks(), Dialect(), stream.name), options)
    from annotool.formats.tables.csv import is_well_quoted, read_delimited

    head = in_memory(stream, _first_rows(stream.head))
    table = read_delimited(head, options)
    separator = table.separator or ""
    lines = head.data.split(b"\n")
    above = lines[: table.lines[0] - 1] if len(table) else lines[:-1]
    preamble = b"".join(line + b"\n" for line in above)
    # Programs that write TSV with bare quotation marks in it mean none of them as quoting.
    quoted = separator != "\t" or is_well_quoted(head.utf8, separator)
    titles = [line + b"\n" for line in above if line.strip() and len(table.header) > 1]
    header = titles[-1].removeprefix("\ufeff".encode()) if titles and table.has_header else b""
    blocks = chain([stream.head[len(preamble) :]], stream.rest)
    dialect = Dialect(separator.encode(), quoted, header)
    return RecordStream(
        preamble,
        split_records(blocks, dialect, stream.name, first_line=len(above) + 1),
        replace(options, separator=table.separator, header=table.has_header),
    )


def _first_rows(head: bytes) -> bytes:
    """Whole lines that leave no quoted cell open, where there are such."""
    lines = [line + b"\n" for line in islice(head.split(b"\n"), 20 * _ROWS_TO_JUDGE)]
    quotes = sum(line.count(b'"') for line in lines)
    for count in range(len(lines) - 1, 1, -1):
        quotes -= lines[count].count(b'"')
        if not quotes % 2:
            return b"".join(lines[:count])
    return b"".join(lines)


def _is_json_lines(stream: Stream, suffix: str) -> bool:
    first, _, rest = stream.head.strip().partition(b"\n")
    if suffix not in ("", ".json"):
        return True
    with suppress(ValueError, RecursionError):
        return isinstance(json.loads(first), dict) and bool(rest or not suffix)
    return False


def _is_table(lines: list[str]) -> bool:
    """Its first line is names of columns, and those below have as many cells."""
    for separator in "\t;,|":
        with suppress(csv.Error, ValueError):
            header, *rows = filter(any, csv.reader(lines, delimiter=separator))
            short = all(len(cell.split()) <= 2 and not cell.startswith(" ") for cell in header)
            # The last row may have been cut short.
            if len(header) > 1 and short and all(len(row) == len(header) for row in rows[:-1]):
                return True
    return lines[:1] == ["text"]
