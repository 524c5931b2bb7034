"""Reading the fields of a tool's records, with a clear error where one holds something else."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from annotool.formats.cell_parsing import number_in
from annotool.formats.source import Source
from annotool.formats.tables import names
from annotool.kinds.cells import label_name
from annotool.model.errors import InputError
from annotool.model.messages import listed

Object = Mapping[str, Any]

_ADDRESS = re.compile(r"(?:[a-z][a-z0-9]*://|/data/|data:\w+/)\S")
_ID_NAMES = [name for name in names.ITEM if name.endswith("id") or name == "item"]


@contextmanager
def located(source: Source, line: int | None) -> Iterator[None]:
    """Give the file and the line to any `InputError` that lacks them."""
    try:
        yield
    except InputError as error:
        if error.file is None:
            error.file, error.line = source.name, error.line or line
        raise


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
    return InputError(
        "wrong_type",
        "{what} should be {expected}, and is {found}.",
        what=what,
        expected=expected,
        found=found,
    )


def is_address(cell: object) -> bool:
    """Whether it points to an image, a recording or a page."""
    return isinstance(cell, str) and _ADDRESS.match(cell) is not None


def text_field(items: Sequence[Object], wanted: str | None = None) -> str:
    """The field of a usual name, or else the one with the most text. Empty if there is none."""
    if wanted:
        return _named(items, wanted)
    lengths: dict[str, int] = {}
    for fields in items:
        for key, cell in fields.items():
            if isinstance(cell, str) and not (is_address(cell) and " " not in cell):
                lengths[key] = lengths.get(key, 0) + len(cell)
    by_key = {names.key(key): key for key in lengths}
    usual = (by_key[name] for name in names.TEXT if name in by_key)
    others = (key for key in lengths if names.key(key) not in _ID_NAMES)
    return next(usual, None) or max(others, key=lengths.__getitem__, default="")


def id_field(items: Sequence[Object], wanted: str | None = None) -> str | None:
    """A field that is named like an id, and has another value for each item."""
    if wanted:
        return _named(items, wanted)
    by_key = {names.key(key): key for fields in items[:1] for key in fields}
    for key in (by_key[name] for name in _ID_NAMES if name in by_key):
        ids = {cell for fields in items if isinstance(cell := fields.get(key), str | int)}
        if len(ids - {""}) == len(items):
            return key
    return None


def _named(items: Sequence[Object], wanted: str) -> str:
    keys = dict.fromkeys(key for fields in items for key in fields)
    found = wanted if wanted in keys else {names.key(k): k for k in keys}.get(names.key(wanted))
    if found is None:
        raise InputError(
            "no_such_field",
            "The items have no field {wanted!r}, only {names}.",
            wanted=wanted,
            names=listed(keys, 20),
        )
    return found
