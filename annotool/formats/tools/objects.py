"""Taking what a tool's JSON should hold, with a clear error where it holds something else."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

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
        raise InputError(error.cause, source.name, error.line or line) from None


def as_object(value: Any, what: str = "A record") -> Object:
    if not isinstance(value, dict):
        raise _wrong(what, "an object", value)
    return value


def object_at(record: Object, key: str) -> Object:
    return as_object(record.get(key) or {}, repr(key))


def list_at(record: Object, key: str) -> list[Any]:
    """Empty where the key is absent or null."""
    value = record.get(key)
    if not isinstance(value, list | None):
        raise _wrong(repr(key), "a list", value)
    return value or []


def objects_at(record: Object, key: str) -> list[Object]:
    return [as_object(entry, f"An entry of {key!r}") for entry in list_at(record, key)]


def labels_at(record: Object, key: str) -> list[str]:
    return list(map(label_name, list_at(record, key)))


def name_at(record: Object, key: str) -> str:
    """A text or a number, as text."""
    value = record.get(key)
    if value == "" or not isinstance(value, str | int | float):
        raise _wrong(repr(key), "a name or a number", value)
    return label_name(value)


def text_at(record: Object, key: str) -> str | None:
    value = record.get(key)
    if not isinstance(value, str | None):
        raise _wrong(repr(key), "a text", value)
    return value


def offset_at(record: Object, key: str) -> int:
    number = number_or_none(record.get(key))
    if number is None or not (number.is_integer() and 0 <= number < 2**31):
        raise _wrong(f"A span's {key!r}", "a whole number from 0", record.get(key))
    return int(number)


def number_or_none(value: Any) -> float | None:
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return number if math.isfinite(number) else None


def time_or_none(value: Any) -> float | None:
    """The Unix time of an ISO 8601 text."""
    try:
        moment = datetime.fromisoformat(value)
    except (TypeError, ValueError):
        return None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _wrong(what: str, expected: str, value: Any) -> InputError:
    found = "missing" if value is None else f"{value!r:.60}"
    return InputError(f"{what} should be {expected}, and is {found}.")
