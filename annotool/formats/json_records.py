"""The records of a JSON array or of JSON Lines, each with its line."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any
from weakref import WeakKeyDictionary

from annotool.formats import limits
from annotool.formats.source import HEAD_CHARACTERS, JSON_SUFFIXES, Source
from annotool.model.errors import InputError

_DECODER = json.JSONDecoder(parse_constant=lambda _: None)
_GAP = re.compile(r"\s*,?\s*")
_ARRAY_START = re.compile(r"\s*\[")
_ARRAY_PER_LINE = re.compile(r"\s*\[.*\][ \r]*\n\[")
_OBJECT_PER_LINE = re.compile(r"\s*\{.*\}[ \r]*\n\{")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_SURROGATE = re.compile("[\ud800-\udfff]")

# Every tool is asked whether it knows the first record, which may be the whole file.
_first_records: WeakKeyDictionary[Source, dict[str, Any]] = WeakKeyDictionary()


def looks_like_json(source: Source) -> bool:
    return source.suffix in JSON_SUFFIXES or (
        not source.suffix and source.head.lstrip().startswith(("{", "["))
    )


def first_record(source: Source) -> dict[str, Any]:
    """The JSON object that a file starts with, to recognise it by. Empty if there is none."""
    if source not in _first_records:
        _first_records[source] = {}
        with suppress(InputError):
            if looks_like_json(source):
                record = _first_value(source)
                _first_records[source] = record if isinstance(record, dict) else {}
    return _first_records[source]


def json_records(source: Source) -> Iterator[tuple[int, Any]]:
    """The entries of the file's one array or, where it is no array, its values in turn."""
    if _OBJECT_PER_LINE.match(source.head):
        for number, line in enumerate(source.lines(), 1):
            if (record := _plain_record(line)) is None:
                yield from _values(line, source.name, number)
            else:
                yield number, record
    else:
        text = source.text
        yield from _values(text, source.name, is_array=_is_one_array(text))


def _plain_record(line: str) -> Any:
    """The one value of an ordinary line, or None for a line that needs a closer look."""
    try:
        value, end = _DECODER.raw_decode(line)
    except (ValueError, RecursionError):
        return None
    return None if line[end:].strip() or _needs_checking(line, 0, end) else value


def _first_value(source: Source) -> Any:
    head = source.head
    try:
        _, value = next(_values(head, source.name, is_array=_is_one_array(head)), (1, None))
    except InputError:
        if len(head) < HEAD_CHARACTERS:
            raise
        _, value = next(json_records(source), (1, None))
    return value


def _is_one_array(text: str) -> bool:
    return bool(_ARRAY_START.match(text)) and not _ARRAY_PER_LINE.match(text[:HEAD_CHARACTERS])


def _values(
    text: str, file: str, first_line: int = 1, *, is_array: bool = False
) -> Iterator[tuple[int, Any]]:
    line, counted_to = first_line, 0
    start = _after_gap(text, text.index("[") + 1 if is_array else 0)
    while start < len(text) and not (is_array and text[start] == "]"):
        line, counted_to = line + text.count("\n", counted_to, start), start
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            line += text.count("\n", start, min(error.pos, len(text) - 1))
            raise InputError(
                "not_json", "This is not JSON: {cause}.", cause=error.msg, file=file, line=line
            ) from None
        except RecursionError:
            raise _too_deep(file, line) from None
        except ValueError:
            raise InputError(
                "not_json", "A number is too long to read.", file=file, line=line
            ) from None
        if _needs_checking(text, start, end):
            _check(value, file, line)
        yield line, value
        start = _after_gap(text, end)
    if is_array and text[start:].rstrip() != "]":
        line += text.count("\n", counted_to, start)
        if start == len(text):
            raise InputError("not_json", "The JSON array never ends.", file=file, line=line)
        raise InputError(
            "not_json", "Something follows the end of the JSON array.", file=file, line=line
        )


def _after_gap(text: str, position: int) -> int:
    gap = _GAP.match(text, position)
    return gap.end() if gap else position


def _needs_checking(text: str, start: int, end: int) -> bool:
    """Whether the value could be past a limit at all, which spares walking through most."""
    return (
        end - start > limits.FIELD_CHARACTERS
        or text.count("{", start, end) + text.count("[", start, end) > limits.JSON_DEPTH
        or _ESCAPED_SURROGATE.search(text, start, end) is not None
    )


def _check(value: Any, file: str, line: int, depth: int = 1) -> None:
    if isinstance(value, str):
        what = "A field has {} characters"
        limits.refuse_past(limits.FIELD_CHARACTERS, len(value), what, file, line)
        if not value.isascii() and _SURROGATE.search(value):
            raise InputError(
                "lone_surrogate",
                "A text holds half of a character (a lone surrogate).",
                file=file,
                line=line,
            )
    elif isinstance(value, dict | list):
        if depth > limits.JSON_DEPTH:
            raise _too_deep(file, line)
        for entry in [*value, *value.values()] if isinstance(value, dict) else value:
            _check(entry, file, line, depth + 1)


def _too_deep(file: str, line: int) -> InputError:
    return InputError(
        "past_limit",
        "The JSON nests too deep; the limit is {limit} levels.",
        limit=limits.JSON_DEPTH,
        file=file,
        line=line,
    )
