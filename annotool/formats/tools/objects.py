"""Taking what a tool's JSON should hold, with a clear error where it holds something else."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from annotool.formats.cell_parsing import number_in
from annotool.formats.source import Source
from annotool.kinds.cells import label_name
from annotool.model.errors import InputError

Object = Mapping[str, Any]


@contextmanager
def located(source: Source, line: int | None) -> Iterator[None]:
    """Give the file and the line to any `InputError` that lacks them."""
    try:
        yield
    except InputError as error:
        if error.file is not None:
            raise
        raise InputError(error.cause, file=source.name, line=error.line or line) from None


def as_object(value: Any, what: str = "A record") -> Object:
    if not isinstance(value, dict):
        raise _wrong(what, "an object", value)
    return value


def object_at(record: Object, key: str) -> Object:
    value = record.get(key) or {}
    return value if isinstance(value, dict) else as_object(value, repr(key))


def list_at(record: Object, key: str) -> list[Any]:
    """Empty where the key is absent or null."""
    value = record.get(key)
    if value is not None and not isinstance(value, list):
        raise _wrong(repr(key), "a list", value)
    return value or []


def objects_at(record: Object, key: str) -> list[Object]:
    entries = list_at(record, key)
    for entry in entries:
        if not isinstance(entry, dict):
            raise _wrong(f"An entry of {key!r}", "an object", entry)
    return entries


def labels_at(record: Object, key: str) -> list[str]:
    return list(map(label_name, list_at(record, key)))


def name_at(record: Object, key: str) -> str:
    """A text or a number, as text."""
    value = record.get(key)
    if value and type(value) is str:
        return sys.intern(value)
    if not isinstance(value, int | float):
        raise _wrong(repr(key), "a name or a number", value)
    return label_name(value)


def text_at(record: Object, key: str) -> str | None:
    value = record.get(key)
    if value is not None and not isinstance(value, str):
        raise _wrong(repr(key), "a text", value)
    return value


def offset_at(record: Object, key: str) -> int:
    value = record.get(key)
    if type(value) is int and 0 <= value < 2**31:
        return value
    number = number_in(value)
    if number is None or not (number.is_integer() and 0 <= number < 2**31):
        raise _wrong(f"A span's {key!r}", "a whole number from 0", value)
    return int(number)


def time_or_none(value: Any) -> float | None:
    """The Unix time of an ISO 8601 text."""
    try:
        moment = datetime.fromisoformat(value)
    except (TypeError, ValueError):
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def _wrong(what: str, expected: str, value: Any) -> InputError:
    found = "missing" if value is None else f"{value!r:.60}"
    return InputError(f"{what} should be {expected}, and is {found}.")
