"""A file, a gzip file or standard input as blocks of bytes, in one pass."""

import codecs
import gzip
import io
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import chain
from os import PathLike
from pathlib import Path, PurePath
from typing import Any

from annotool.formats import limits
from annotool.formats.encoding import detect_encoding
from annotool.formats.source import SHEET_SUFFIXES
from annotool.model.errors import InputError

BINARY_SUFFIXES = (*SHEET_SUFFIXES, ".parquet")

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
                    f"The file has more than {limits.FILE_BYTES:,} bytes. Only --method reservoir, "
                    "without --exclude and --distinct, takes a file of any length.",
                    self.name,
                )
        return data.getvalue()


@contextmanager
def open_stream(location: str | PathLike[str], encoding: str | None) -> Iterator[Stream]:
    path = PurePath("standard input" if location == "-" else location)
    name = str(path)
    if path.suffix.lower() == ".gz":
        path = path.with_suffix("")
    try:
        with ExitStack() as files:
            file: Any = sys.stdin.buffer
            if location != "-":
                file = files.enter_context(Path(location).open("rb"))
            start = file.read(len(_GZIP_START))
            file = _Rewound(start, file)
            if start == _GZIP_START:
                file = files.enter_context(gzip.open(file))
            blocks = iter(partial(file.read, _BLOCK_BYTES), b"")
            stream = Stream(path, name, file.read(_HEAD_BYTES), blocks, encoding)
            yield stream if path.suffix.lower() in BINARY_SUFFIXES else _with_lf(_narrowed(stream))
    except FileNotFoundError:
        raise InputError("There is no such file.", name) from None
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise InputError("This is not a whole gzip file.", name) from None
    except OSError as error:
        raise InputError(f"It cannot be read: {error.strerror}.", name) from error


@dataclass
class _Rewound:
    """A pipe with the bytes that were read from it put back."""

    start: bytes
    file: Any

    def read(self, size: int) -> bytes:
        start, self.start = self.start[:size], self.start[size:]
        return start + self.file.read(size - len(start))


def _narrowed(stream: Stream) -> Stream:
    if b"\0" not in stream.head:
        return stream
    encoding = stream.encoding or detect_encoding(stream.head, stream.name)

    def recoded() -> Iterator[bytes]:
        try:
            yield from map(str.encode, codecs.iterdecode(stream.blocks(), encoding))
        except (UnicodeError, LookupError):
            raise InputError(f"The file cannot be read as {encoding}.", stream.name) from None

    blocks = recoded()
    return Stream(stream.path, stream.name, next(blocks, b""), blocks, "utf-8")


def _with_lf(stream: Stream) -> Stream:
    """Excel for the Mac has long ended lines with CR alone."""
    head = stream.head.rstrip()
    if b"\n" in head or b"\r" not in head:
        return stream
    blocks = (block.replace(b"\r", b"\n") for block in stream.blocks())
    return Stream(stream.path, stream.name, next(blocks), blocks, stream.encoding)
