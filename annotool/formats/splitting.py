"""Cutting blocks of bytes into records, without making an object for each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotool.formats import limits
from annotool.model.arrays import IntArray
from annotool.model.errors import InputError

_LF, _QUOTE, _SPACE = b'\n" '
_MAX_RECORD_BYTES = 4 * limits.FIELD_CHARACTERS


@dataclass(frozen=True)
class Dialect:
    # Empty where a line has no cells.
    separator: bytes = b""
    # A cell in quotation marks may span lines.
    quoted: bool = False
    # Files that were joined end to end repeat their header, which is no record.
    header: bytes = b""


@dataclass(frozen=True)
class Batch(Sequence[bytes]):
    """Records with their line ends."""

    data: bytes
    starts: IntArray
    ends: IntArray

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, number: Any) -> Any:
        return self.data[self.starts[number] : self.ends[number]]


def split_records(
    blocks: Iterable[bytes], dialect: Dialect, file: str, first_line: int = 1
) -> Iterator[Batch]:
    """Blank lines and empty rows are no records.

    >>> blocks = [b'1,"a\\n', b'b"\\n\\n,\\n2,5" disk']
    >>> [list(batch) for batch in split_records(blocks, Dialect(b",", quoted=True), "")]
    [[b'1,"a\\nb"\\n'], [b'2,5" disk\\n']]
    """
    pending, line = b"", first_line
    for block in chain(blocks, [b"\n"]):
        data = pending + block
        codes = np.frombuffer(data, np.uint8)
        if dialect.quoted and b'"' in data:
            line_ends, ends = _record_ends(codes, dialect.separator or b"\n")
        else:
            line_ends = ends = np.flatnonzero(codes == _LF) + 1
        if len(ends):
            if batch := _without_blanks(data, codes, ends, dialect):
                yield batch
            line += int(np.searchsorted(line_ends, ends[-1], side="right"))
        pending = data[ends[-1] :] if len(ends) else data
        if len(pending) > _MAX_RECORD_BYTES:
            raise InputError(
                "record_too_long",
                "This record has more than {limit:,} bytes.",
                limit=_MAX_RECORD_BYTES,
                file=file,
                line=line,
            )
    if pending:
        raise InputError(
            "unclosed_quote",
            "A quotation mark opens a cell, and none closes it.",
            file=file,
            line=line,
        )


def _record_ends(codes: NDArray[np.uint8], separator: bytes) -> tuple[IntArray, IntArray]:
    """Where each line ends, and which of those ends are outside quotation marks."""
    marks = np.flatnonzero((codes == _LF) | (codes == _QUOTE))
    is_line_end = codes[marks] == _LF
    numbers = np.flatnonzero(is_line_end)
    line_ends = marks[numbers] + 1
    quotes_before = numbers - np.arange(len(numbers))
    quotes = marks[np.flatnonzero(~is_line_end)]
    opening = _byte_before(codes, quotes[::2])
    if ((opening != _LF) & (opening != separator[0]) & (opening != _QUOTE)).any():
        quotes_before = np.searchsorted(_effective(codes, quotes, separator), line_ends)
    return line_ends, line_ends[quotes_before & 1 == 0]


def _effective(codes: NDArray[np.uint8], quotes: IntArray, separator: bytes) -> IntArray:
    """The quotation marks that open or close a cell, without those that are text, as in 5" disk.

    Only an odd run of them can do either. Where a cell could begin, it opens one or closes the
    open one. Elsewhere it leaves no cell open.
    """
    firsts = np.flatnonzero(np.diff(quotes, prepend=-2) > 1)
    runs = quotes[firsts[np.diff(firsts, append=len(quotes)) & 1 == 1]]
    before = _byte_before(codes, runs - (_byte_before(codes, runs) == _SPACE))
    number = np.arange(1, len(runs) + 1)
    last_close = np.maximum.accumulate(
        np.where((before == _LF) | (before == separator[0]), 0, number)
    )
    return runs[np.diff((number - last_close) & 1, prepend=0) != 0]


def _byte_before(codes: NDArray[np.uint8], places: IntArray) -> IntArray:
    return np.where(places > 0, codes[places - 1], _LF)


def _without_blanks(
    data: bytes, codes: NDArray[np.uint8], ends: IntArray, dialect: Dialect
) -> Batch:
    starts = np.concatenate([[0], ends[:-1]])
    filler = b" \t\r\n" + dialect.separator + b'"' * dialect.quoted
    is_filler = np.zeros(256, dtype=bool)
    is_filler[list(filler)] = True
    # Few records pass these tests of single bytes, and only those are read.
    blank = np.flatnonzero(is_filler[codes[starts]])
    for step in (1, 2, 3, 4):
        blank = blank[is_filler[codes[np.minimum(starts[blank] + step, ends[blank] - 1)]]]
    dropped = [n for n in blank.tolist() if not data[starts[n] : ends[n]].strip(filler)]
    if dialect.header:
        same = np.flatnonzero(ends - starts == len(dialect.header))
        for step, code in enumerate(dialect.header):
            same = same[codes[starts[same] + step] == code]
            if not len(same):
                break
        dropped += same.tolist()
    if dropped:
        starts, ends = np.delete(starts, dropped), np.delete(ends, dropped)
    return Batch(data, starts, ends)
