"""A file, a gzip file or standard input as blocks of bytes and as records, in one pass."""

import codecs
import csv
import gzip
import io
import json
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from os import PathLike
from pathlib import Path, PurePath
from typing import Any

from annotool.formats import detect, limits
from annotool.formats.encoding import detect_encoding
from annotool.formats.options import ReadOptions
from annotool.formats.source import (
    CONLL_SUFFIXES,
    JSON_SUFFIXES,
    SHEET_SUFFIXES,
    Source,
    opener,
    read_errors,
)
from annotool.formats.splitting import Batch, Dialect, split_records
from annotool.model.errors import InputError
from annotool.model.messages import Choice, Message, listed

# The formats that can be read one record at a time.
STREAMED = ("text", "csv", "tsv", "jsonl")

_BINARY_SUFFIXES = (*SHEET_SUFFIXES, ".parquet")
_FORMATS = (*STREAMED, "json", "conll", *(suffix[1:] for suffix in _BINARY_SUFFIXES))
_OTHER_SUFFIXES = {
    "tab": "tsv",
    "ndjson": "jsonl",
    **{suffix[1:]: "conll" for suffix in CONLL_SUFFIXES},
}
_ROWS_TO_JUDGE = 50
_LINES_TO_READ = 1_000

# Small enough to stay in the processor's cache between the passes over it.
_BLOCK_BYTES = 1 << 18
# Enough to judge a file by.
_HEAD_BYTES = 1 << 20
_GZIP_START = b"\x1f"


@dataclass(frozen=True)
class Stream:
    """In text, an LF byte ends a line: UTF-16, say, has been turned into UTF-8."""

    # Without ".gz".
    path: PurePath
    name: str
    head: bytes
    rest: Iterator[bytes]
    encoding: str | None

    def blocks(self) -> Iterator[bytes]:
        return chain([self.head], self.rest)

    def whole(self) -> bytes:
        data = io.BytesIO()
        for block in self.blocks():
            data.write(block)
            if data.tell() > limits.FILE_BYTES:
                raise InputError(
                    "too_large_to_load",
                    "The file has more than {limit:,} bytes. Only {option.method:reservoir}, "
                    "without {option.exclude} and {option.distinct}, takes a file of any length.",
                    limit=limits.FILE_BYTES,
                    file=self.name,
                )
        return data.getvalue()

    def source(self, data: bytes) -> Source:
        """Some of its bytes, for the readers that import uses."""
        return Source(self.path, opener(data), lambda _: None, self.encoding)


@dataclass(frozen=True)
class RecordStream:
    # The header, and whatever stands above it.
    preamble: bytes
    batches: Iterator[Batch]
    # What it takes to read a few of the records as the whole file would be read.
    options: ReadOptions


@contextmanager
def open_stream(location: str | PathLike[str], encoding: str | None) -> Iterator[Stream]:
    path = PurePath("standard input" if location == "-" else location)
    name = str(path)
    if path.suffix.lower() == ".gz":
        path = path.with_suffix("")
    with read_errors(name), ExitStack() as files:
        file: Any = sys.stdin.buffer
        if location != "-":
            file = files.enter_context(Path(location).open("rb"))
        start = file.read(len(_GZIP_START))
        file = _Rewound(start, file)
        if start == _GZIP_START:
            file = files.enter_context(gzip.open(file))
        blocks = iter(partial(file.read, _BLOCK_BYTES), b"")
        stream = Stream(path, name, file.read(_HEAD_BYTES), blocks, encoding)
        yield stream if path.suffix.lower() in _BINARY_SUFFIXES else _with_lf(_recoded(stream))


@dataclass
class _Rewound:
    """A pipe with the bytes that were read from it put back."""

    start: bytes
    file: Any

    def read(self, size: int) -> bytes:
        start, self.start = self.start[:size], self.start[size:]
        return start + self.file.read(size - len(start))


def _recoded(stream: Stream) -> Stream:
    """UTF-16 and UTF-32 as UTF-8."""
    if b"\0" not in stream.head:
        return stream
    encoding = stream.encoding or detect_encoding(stream.head, stream.name)

    def recoded() -> Iterator[bytes]:
        try:
            yield from map(str.encode, codecs.iterdecode(stream.blocks(), encoding))
        except (UnicodeError, LookupError):
            raise InputError(
                "wrong_encoding",
                "The file cannot be read as {encoding}. Check {option.encoding}.",
                encoding=encoding,
                file=stream.name,
            ) from None

    blocks = recoded()
    return Stream(stream.path, stream.name, next(blocks, b""), blocks, "utf-8")


def _with_lf(stream: Stream) -> Stream:
    """Excel for the Mac has long ended lines with CR alone."""
    head = stream.head.rstrip()
    if b"\n" in head or b"\r" not in head:
        return stream
    blocks = (block.replace(b"\r", b"\n") for block in stream.blocks())
    return Stream(stream.path, stream.name, next(blocks), blocks, stream.encoding)


def record_format(stream: Stream, options: ReadOptions) -> str:
    """The format that the stream's records are in, and go back out in."""
    if options.format:
        if options.format not in _FORMATS:
            raise InputError(
                "no_such_format",
                "Samples are drawn from {formats}, not from {name!r}.",
                formats=listed(_FORMATS, len(_FORMATS)),
                name=options.format,
            )
        return options.format
    suffix, start = stream.path.suffix.lower(), stream.head[:100].removeprefix(codecs.BOM_UTF8)
    if suffix in JSON_SUFFIXES or (
        not suffix and b"".join(start.split()).startswith((b"{", b"[{"))
    ):
        return "jsonl" if _is_json_lines(stream, suffix) else "json"
    if (named := format_named(stream.path)) not in (None, "tsv") or not stream.head.strip():
        return named or "text"
    head = stream.source(_first_rows(stream.head))
    found = detect.format_of(head, options)
    if found == "conll" or named:
        return "conll" if found == "conll" else "tsv"
    if options.header or found not in (detect.TEXT_FORMAT, "qrels", "brat", "webanno"):
        return "csv"
    if not suffix and _looks_tabular(head.head.strip().splitlines()[:_ROWS_TO_JUDGE]):
        raise InputError(
            "table_or_lines",
            "The first line may be a table's header, or a record like the others.",
            file=stream.name,
            choices=[
                Choice(Message("table", "A table with a header."), {"format": "csv"}),
                Choice(Message("lines", "One record per line."), {"format": "text"}),
            ],
        )
    return "text"


def format_named(path: PurePath) -> str | None:
    """The format that a file's name ends in. None where the name leaves it open, as .txt does."""
    ending = path.suffix.lower().removeprefix(".")
    return ending if ending in _FORMATS else _OTHER_SUFFIXES.get(ending)


def stream_records(stream: Stream, format: str, options: ReadOptions) -> RecordStream:
    """The records of a stream whose format is among `STREAMED`."""
    if format in ("text", "jsonl"):
        return RecordStream(b"", split_records(stream.blocks(), Dialect(), stream.name), options)
    from annotool.formats.tables.csv import is_well_quoted, read_delimited

    head = stream.source(_first_rows(stream.head))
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
    lines = [line + b"\n" for line in islice(head.split(b"\n"), _LINES_TO_READ)]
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


def _looks_tabular(lines: list[str]) -> bool:
    """Whether the first line could be names of columns, and those below have as many cells."""
    for separator in "\t;,|":
        with suppress(csv.Error, ValueError):
            header, *rows = filter(any, csv.reader(lines, delimiter=separator))
            short = all(len(cell.split()) <= 2 and not cell.startswith(" ") for cell in header)
            # The last row may have been cut short.
            if len(header) > 1 and short and all(len(row) == len(header) for row in rows[:-1]):
                return True
    return lines[:1] == ["text"]
