"""Whole columns as compact bytes, the same on every machine."""

import io
import json
import zlib
from collections.abc import Iterator
from typing import Any

from numpy.typing import NDArray

from annotool.model.errors import ProjectError
from annotool.storage.bulk import in_batches

INTEGERS = "<i4"
FLOATS = "<f8"

_to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def array_bytes(column: NDArray[Any], dtype: str = INTEGERS) -> bytes:
    return column.astype(dtype).tobytes()


def json_bytes(data: object) -> bytes:
    if not isinstance(data, list):
        return _to_json(data).encode()
    # In batches, as one string of it all takes several times the room of its bytes.
    content = io.BytesIO()
    content.write(b"[")
    for number, batch in enumerate(in_batches(data)):
        content.write(f"{',' if number else ''}{_to_json(batch)[1:-1]}".encode())
    content.write(b"]")
    return content.getvalue()


def json_entries(content: bytes) -> Iterator[Any]:
    """Those of a list that `json_bytes` wrote, which need not all be in memory at once.

    >>> list(json_entries(json_bytes([[1, "]"], None]))), list(json_entries(json_bytes([])))
    ([[1, ']'], None], [])
    """
    text, end, decode = content.decode(), 0, json.JSONDecoder().raw_decode
    del content
    while end + 2 < len(text):
        entry, end = decode(text, end + 1)
        yield entry


def pack(content: bytes) -> bytes:
    return zlib.compress(content, level=1)


def unpack(packed: bytes) -> bytes:
    try:
        return zlib.decompress(packed)
    except zlib.error as error:
        raise ProjectError(
            "The project's gold standard is damaged. `annotool restore` brings back a backup."
        ) from error
