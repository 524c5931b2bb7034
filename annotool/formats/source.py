"""One file to read, wherever it lies: on disk, in a ZIP archive or on standard input."""

import codecs
import gzip
import io
import os
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from os import PathLike
from pathlib import Path, PurePath, PurePosixPath
from typing import BinaryIO, TextIO, TypeVar, cast

from annotool.formats import limits
from annotool.formats.encoding import detect_encoding
from annotool.formats.file_names import printable
from annotool.formats.options import ReadOptions
from annotool.model.errors import InputError
from annotool.model.progress import Progress, silent

AnyPath = TypeVar("AnyPath", bound=PurePath)

DELIMITED_SUFFIXES = (".csv", ".tsv", ".tab")
SHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
TABLE_SUFFIXES = (*DELIMITED_SUFFIXES, *SHEET_SUFFIXES, *JSON_SUFFIXES, ".parquet")
CONLL_SUFFIXES = (".conll", ".conllu", ".iob", ".iob2", ".bio")

HEAD_CHARACTERS = 65_536
_BLOCK_SIZE = 1 << 17
_BATCH_SIZE = 1 << 20
_LINES_PER_REPORT = 1_000
# What zipfile raises for an archive that is damaged, encrypted or packed in a way it lacks.
ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


@dataclass(frozen=True, eq=False)
class Source:
    """A file to read. It keeps only the start of its text, and reads the rest at each use."""

    path: PurePath
    open: Callable[[], AbstractContextManager[BinaryIO]]
    # The source at another path of the same disk or archive, if there is one.
    find: Callable[[PurePath], "Source | None"]
    encoding: str | None = None
    # It came with a folder or an archive, and nobody named it.
    found: bool = False
    progress: Progress = silent

    @property
    def name(self) -> str:
        return printable(str(self.path))

    @property
    def stem(self) -> str:
        return printable(self._unpacked_path.stem)

    @property
    def suffix(self) -> str:
        return self._unpacked_path.suffix.lower()

    @property
    def is_about_folder(self) -> bool:
        """Whether it is named like a README or a licence, and not like data."""
        return self.stem.lower() in ("readme", "license", "licence", "source", "notes")

    @cached_property
    def _unpacked_path(self) -> PurePath:
        return self.path.with_suffix("") if self.path.suffix.lower() == ".gz" else self.path

    @property
    def data(self) -> bytes:
        with self._unpacking() as file:
            return file.read()

    @property
    def text(self) -> str:
        """Without a byte order mark, and with its line ends untouched."""
        with self._decoding() as text:
            return text.read().removeprefix("\ufeff")

    @property
    def utf8(self) -> bytes:
        """The text as UTF-8, for polars."""
        whole = io.BytesIO()
        whole.writelines(self.utf8_batches(_BATCH_SIZE))
        return whole.getvalue()

    def utf8_batches(self, size: int) -> Iterator[bytes]:
        """The text as UTF-8, in batches of whole lines that are just over `size` long."""
        with self._decoding() as text:
            batches = iter(lambda: (text.read(size) + text.readline()).encode(), b"")
            yield next(batches, b"").removeprefix(codecs.BOM_UTF8)
            for batch in batches:
                self.progress("Reading", text.buffer.tell(), self._size)
                yield batch

    @cached_property
    def head(self) -> str:
        with self._decoding() as text:
            return text.read(HEAD_CHARACTERS + 1).removeprefix("\ufeff")[:HEAD_CHARACTERS]

    def lines(self) -> Iterator[str]:
        """The lines with their ends. Only a line feed ends one."""
        with self._decoding() as text:
            yield text.readline().removeprefix("\ufeff")
            while lines := list(islice(text, _LINES_PER_REPORT)):
                self.progress("Reading", text.buffer.tell(), self._size)
                yield from lines

    @contextmanager
    def _decoding(self) -> Iterator[TextIO]:
        encoding = self.encoding or self._detected_encoding
        try:
            with self._unpacking() as file, io.TextIOWrapper(file, encoding, newline="\n") as text:
                yield text
        except LookupError:
            raise InputError(
                "unknown_encoding",
                "There is no encoding called {encoding!r}. Check {option.encoding}.",
                encoding=encoding,
                file=self.name,
            ) from None
        except UnicodeError:
            raise InputError(
                "wrong_encoding",
                "This line cannot be read as {encoding}. Correct it or, if the whole file is in "
                "another encoding, name that with {option.encoding}.",
                encoding=encoding,
                file=self.name,
                line=_first_bad_line(self.data, encoding),
            ) from None

    @cached_property
    def _detected_encoding(self) -> str:
        """Told from the first part of the file that is more than ASCII."""
        with self._unpacking() as file:
            first = block = file.read(_BLOCK_SIZE)
            line = 1
            while block and block.isascii():
                line += block.count(b"\n")
                block = file.read(_BLOCK_SIZE)
            if not block:
                return detect_encoding(first, self.name)
            return detect_encoding(block + file.read(_BLOCK_SIZE // 2), self.name, line)

    @contextmanager
    def _unpacking(self) -> Iterator[BinaryIO]:
        with read_errors(self.name), self.open() as file:
            if self._unpacked_path is self.path:
                yield file
                return
            what = "It unpacks to {} bytes or more"
            limits.refuse_past(limits.UNPACKED_BYTES, self._size, what, self.name)
            with gzip.GzipFile(fileobj=file) as unpacked:
                yield cast(BinaryIO, unpacked)

    @cached_property
    def _size(self) -> int:
        """A gzip file is measured without keeping any of it, and only to just past the limit."""
        with self.open() as file:
            if self._unpacked_path is self.path:
                return file.seek(0, os.SEEK_END)
            unpacked, size = gzip.GzipFile(fileobj=file), 0
            while piece := unpacked.read(min(_BLOCK_SIZE, limits.UNPACKED_BYTES + 1 - size)):
                size += len(piece)
            return size

    def beside(self, suffix: str) -> "Source | None":
        """The file with the same name but for its ending, if there is one."""
        return self.find(self._unpacked_path.with_suffix(suffix))


def _first_bad_line(data: bytes, encoding: str) -> int | None:
    try:
        data.decode(encoding)
    except UnicodeDecodeError as error:
        return error.object[: error.start].decode(encoding, "replace").count("\n") + 1
    return None


def opener(data: bytes) -> Callable[[], BinaryIO]:
    return partial(io.BytesIO, data)


def is_frame(source: object) -> bool:
    """Whether it is a pandas or polars frame, without importing either."""
    return type(source).__name__ in ("DataFrame", "LazyFrame")


def source_at(location: str | PathLike[str], options: ReadOptions) -> Source:
    """One file. "-" is standard input."""
    if location == "-":
        data = sys.stdin.buffer.read(limits.FILE_BYTES + 1)
        limits.refuse_past(limits.FILE_BYTES, len(data), "Standard input has {} bytes or more")
        return Source(PurePath("standard input"), opener(data), lambda _: None, options.encoding)
    return _on_disk(Path(location), options.encoding, found=False)


def sources_at(location: str | PathLike[str], options: ReadOptions) -> list[Source]:
    """A file, or all that a folder or a ZIP archive holds, in order of name."""
    folder = Path(location)
    # `Path.is_dir` would raise in a folder that is closed to us, which reading puts into words.
    if location != "-" and os.path.isdir(folder):  # noqa: PTH112
        paths = _visible(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
        files = [_on_disk(folder / path, options.encoding, found=True) for path in paths]
    else:
        files = [source_at(location, options)]
    sources = [source for file in files for source in _unpacked(file)]
    if not sources:
        raise InputError("no_files", "There are no files in it.", file=location)
    return sources


def open_archive(source: Source) -> zipfile.ZipFile:
    """zipfile never unpacks more than a member's stated size, so the sum of those is a bound."""
    data = io.BytesIO(source.data)
    try:
        archive = zipfile.ZipFile(data)
    except ZIP_ERRORS:
        raise InputError(
            "damaged_file",
            "This is not a whole {suffix} file.",
            suffix=source.suffix,
            file=source.name,
        ) from None
    size = sum(member.file_size for member in archive.infolist())
    limits.refuse_past(limits.UNPACKED_BYTES, size, "It unpacks to {} bytes", source.name)
    return archive


def _on_disk(path: Path, encoding: str | None, *, found: bool) -> Source:
    def find(other: PurePath) -> Source | None:
        return _on_disk(Path(other), encoding, found=True) if Path(other).is_file() else None

    if os.path.isfile(path):  # noqa: PTH113
        return Source(path, partial(_opened, path), find, encoding, found)
    # A pipe can be read only once.
    with _opened(path) as file:
        data = file.read(limits.FILE_BYTES + 1)
    limits.refuse_past(limits.FILE_BYTES, len(data), "The file has {} bytes or more", str(path))
    return Source(path, opener(data), find, encoding, found)


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    with read_errors(str(path)), path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        limits.refuse_past(limits.FILE_BYTES, size, "The file has {} bytes", str(path))
        yield file


@contextmanager
def read_errors(file: str) -> Iterator[None]:
    """Turn a failure to open, read or unpack the file into an `InputError`."""
    try:
        yield
    except FileNotFoundError:
        raise InputError("no_such_file", "There is no such file.", file=file) from None
    except (gzip.BadGzipFile, zlib.error, EOFError):
        raise InputError("damaged_file", "This is not a whole gzip file.", file=file) from None
    except OSError as error:
        raise InputError(
            "unreadable_file", "It cannot be read: {cause}.", cause=error.strerror, file=file
        ) from error


def _unpacked(source: Source) -> list[Source]:
    """INCEpTION packs archives in an archive, so two levels are opened, under one limit."""
    sources, size = [source], 0
    for _ in range(2):
        packed, sources = sources, []
        for entry in packed:
            if entry.suffix != ".zip":
                sources.append(entry)
                continue
            archive = open_archive(entry)
            size += sum(member.file_size for member in archive.infolist())
            limits.refuse_past(limits.UNPACKED_BYTES, size, "It unpacks to {} bytes", source.name)
            sources += _members(entry, archive)
    return sources


def _members(source: Source, archive: zipfile.ZipFile) -> list[Source]:
    def unpack(member: str) -> BinaryIO:
        try:
            return io.BytesIO(archive.read(member))
        except ZIP_ERRORS as error:
            raise InputError(
                "damaged_file",
                "{member} cannot be unpacked: {cause}.",
                member=member,
                cause=str(error),
                file=source.name,
            ) from None

    def find(path: PurePath) -> Source | None:
        return members.get(path.parts)

    # Windows paths are equal whatever their letter case, and an archive's are not.
    names = {PurePosixPath(n.lstrip("/")): n for n in archive.namelist() if not n.endswith("/")}
    members: dict[tuple[str, ...], Source] = {}
    for inner in _visible(names):
        path, load = source.path / inner, partial(unpack, names[inner])
        members[path.parts] = Source(path, load, find, source.encoding, found=True)
    return list(members.values())


def _visible(paths: Iterable[AnyPath]) -> list[AnyPath]:
    """In the same order on every system, without what systems and office programs leave behind."""
    litter = (".", "~$", "__MACOSX")
    shown = (path for path in paths if not any(part.startswith(litter) for part in path.parts))
    return sorted(shown, key=lambda path: path.parts)


def with_line_feeds(text: str) -> str:
    r"""A carriage return on its own ends a line only in a file that has no other line end.

    >>> with_line_feeds("a\r\nb\rc"), with_line_feeds("a\rb")
    ('a\nb\rc', 'a\nb')
    """
    if "\r" not in text:
        return text
    return text.replace("\r\n" if "\n" in text else "\r", "\n")


def lines_of(text: str) -> list[str]:
    r"""Only LF and CR LF end a line.

    >>> lines_of("a\r\n\nb\x0cc\n")
    ['a', '', 'b\x0cc']
    """
    return text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
