"""Whole columns as compact bytes, the same on every machine."""

import json
import zlib
from typing import Any

from numpy.typing import NDArray

from annotool.model.errors import ProjectError

INTEGERS = "<i4"
FLOATS = "<f8"


def array_bytes(column: NDArray[Any], dtype: str = INTEGERS) -> bytes:
    return column.astype(dtype).tobytes()


def json_bytes(data: object) -> bytes:
    return json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode()


def pack(content: bytes) -> bytes:
    return zlib.compress(content, level=1)


def unpack(packed: bytes) -> bytes:
    try:
        return zlib.decompress(packed)
    except zlib.error as error:
        raise ProjectError(
            "The project's gold standard is damaged. `annotool restore` brings back a backup."
        ) from error
