"""Whole columns as compressed bytes, the form in which builds and versions of gold are kept."""

from typing import Any

from isal import isal_zlib as zlib
from numpy.typing import NDArray

from annotool.model.errors import ProjectError

INTEGERS = "<i4"
FLOATS = "<f8"


def array_bytes(column: NDArray[Any], dtype: str = INTEGERS) -> bytes:
    """The same bytes on every machine."""
    return column.astype(dtype).tobytes()


def compress(content: bytes) -> bytes:
    """In zlib's format. ISA-L writes it four times as fast as zlib does, and no larger."""
    return zlib.compress(content, level=1)


def decompress(blob: bytes) -> bytes:
    try:
        return zlib.decompress(blob)
    except zlib.error as error:  # type: ignore[misc]  # Its stub calls the class an instance.
        raise ProjectError(
            "gold_damaged",
            "The project's gold standard is damaged. {action.restore} brings back a backup.",
        ) from error
