"""The values of a gold version's votes: one JSON array, which is decoded as far as it is needed."""

from collections.abc import Callable, Sequence

import numpy as np

from annotool.model.arrays import IntArray
from annotool.model.lazy import LazyList
from annotool.model.values import Value

_NO_MARKS = bytes(set(range(256)) - set(b'[]{}",'))
# For each byte, how much deeper it leads, as a signed byte.
_STEPS = bytes((byte in b"[{") - (byte in b"]}") & 0xFF for byte in range(256))
# For a larger share of the values, finding them takes longer than decoding the rest.
_MAX_SHARE = 0.25


class ValueArray(LazyList[Value]):
    """`read` gives the JSON of `count` values, and `decode` turns any such array into values."""

    def __init__(
        self, read: Callable[[], bytes], decode: Callable[[bytes], Sequence[Value]], count: int
    ) -> None:
        super().__init__(lambda: decode(read()))
        self._read, self._decode, self._count = read, decode, count

    def only(self, rows: IntArray) -> Sequence[Value] | None:
        if len(rows) > _MAX_SHARE * self._count:
            return None
        return self._decode(json_entries(self._read(), rows))


def json_entries(array: bytes, rows: IntArray) -> bytes:
    r"""A JSON array with some of the entries of another.

    >>> json_entries(rb'[[1,[2]],"a,\"]\\",{"b":3,"c":4}]', np.array([2, 1])).decode()
    '[{"b":3,"c":4},"a,\\"]\\\\"]'
    """
    # With the escapes blanked out, every quotation mark opens or closes a string.
    plain = array.replace(rb"\\", b"__").replace(rb"\"", b"__")
    marks = plain.translate(None, delete=_NO_MARKS)
    mark = np.frombuffer(marks, np.uint8)
    outside = ~np.logical_xor.accumulate(mark == ord('"'))
    depth = np.cumsum(np.frombuffer(marks.translate(_STEPS), np.int8) * outside, dtype=np.int8)
    separates = ((depth == 1) & outside)[mark == ord(",")]
    commas = np.flatnonzero(np.frombuffer(plain, np.uint8) == ord(","))[separates]
    edges = np.concatenate([[0], commas, [len(array) - 1]])
    entries = map(slice, (edges[rows] + 1).tolist(), edges[rows + 1].tolist())
    return b"[%b]" % b",".join(map(array.__getitem__, entries))
