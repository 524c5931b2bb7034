"""Cutting blocks of bytes into records, without making an object for each."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotool.formats import limits
from annotool.model.arrays import BoolArray, IntArray
from annotool.model.errors import InputError

_LF, _QUOTE, _SPACE = b'\n" '
_MOST_RECORD_BYTES = 4 * limits.FIELD_CHARACTERS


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
        line_ends = ends = np.flatnonzero(codes == _LF) + 1
        if dialect.quoted and b'"' in data:
            ends = ends[~_inside_quotes(codes, ends, dialect.separator)]
        if len(ends):
            if batch := _without_blanks(data, codes, ends, dialect):
                yield batch
            line += int(np.searchsorted(line_ends, ends[-1], side="right"))
        pending = data[ends[-1] :] if len(ends) else data
        if len(pending) > _MOST_RECORD_BYTES:
            raise InputError(f"This record has more than {_MOST_RECORD_BYTES:,} bytes.", file, line)
    if pending:
        raise InputError("A quotation mark opens a cell, and none closes it.", file, line)


def _inside_quotes(codes: NDArray[np.uint8], places: IntArray, separator: bytes) -> BoolArray:
    """Only an odd run of quotation marks changes anything. Where a cell could begin, it opens one
    or closes the open one. Elsewhere it closes the open one or is mere text, as in 5" disk.
    """
    quotes = np.flatnonzero(codes == _QUOTE)
    firsts = np.flatnonzero(np.diff(quotes, prepend=-2) > 1)
    runs = quotes[firsts[np.diff(firsts, append=len(quotes)) & 1 == 1]]
    before = np.where(runs > 0, codes[runs - 1], _LF)
    after_space = np.flatnonzero((before == _SPACE) & (runs > 1))
    before[after_space] = codes[runs[after_space] - 2]
    flips = (before == _LF) | (before == (separator or b"\n")[0])
    number = np.arange(1, len(runs) + 1)
    last_close = np.maximum.accumulate(np.where(flips, 0, number))
    inside = np.concatenate([[False], (number - last_close) & 1 == 1])
    return inside[np.searchsorted(runs, places)]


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
