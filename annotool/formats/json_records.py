"""The records of a JSON array or of JSON Lines, each with its line."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from annotool.formats import limits
from annotool.formats.source import JSON_SUFFIXES, Source
from annotool.model.errors import InputError

_decode = json.JSONDecoder(parse_constant=lambda _: None).raw_decode
_BLANK = re.compile(r"\s*")
_COMMA = re.compile(r"\s*,?\s*")
_ESCAPED_SURROGATE = re.compile(r"\\u[dD][89a-fA-F]")
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))


def looks_like_json(source: Source) -> bool:
    return source.suffix in JSON_SUFFIXES or (
        not source.suffix and source.head.lstrip().startswith(("{", "["))
    )


def first_record(source: Source) -> dict[str, Any]:
    """Enough to recognise a file by. Empty unless it starts with a JSON object."""
    if looks_like_json(source):
        with suppress(ValueError, RecursionError):
            record, _ = _decode(source.text, _after(re.compile(r"\s*\[?\s*"), source.text, 0))
            return record if isinstance(record, dict) else {}
    return {}


def json_records(source: Source) -> Iterator[tuple[int, Any]]:
    """The entries of the file's one array or, where it is no array, its values in turn."""
    text = source.text
    limits.refuse_past(limits.JSON_DEPTH, _depth(text), "The JSON nests {} deep", source.name)
    position, end, gap = _after(_BLANK, text, 0), len(text), _BLANK
    if text.startswith("[", position) and not re.match(r"\s*\[.*\]\s*\n\s*\[", source.head):
        position, end, gap = _after(_BLANK, text, position + 1), len(text.rstrip()) - 1, _COMMA
        if text[end] != "]":
            raise InputError("The JSON array never ends.", source.name, text.count("\n") + 1)
    may_split_characters = _ESCAPED_SURROGATE.search(text)
    line, counted_to = 1, 0
    while position < end:
        line, counted_to = line + text.count("\n", counted_to, position), position
        try:
            record, position = _decode(text, position)
            if may_split_characters or position - counted_to > limits.FIELD_CHARACTERS:
                _check_strings(record, source.name, line)
        except json.JSONDecodeError as error:
            raise InputError(f"This is not JSON: {error.msg}.", source.name, error.lineno) from None
        except InputError:
            raise
        except (ValueError, RecursionError):
            raise InputError("This JSON value is too large to read.", source.name, line) from None
        yield line, record
        position = _after(gap, text, position)
    if position > end:
        raise InputError("The JSON array never ends.", source.name, text.count("\n") + 1)


def _after(gap: re.Pattern[str], text: str, position: int) -> int:
    match = gap.match(text, position)
    return match.end() if match else position


def _depth(text: str) -> int:
    unescaped = text.encode(errors="replace").replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = unescaped.translate(None, _NOT_STRUCTURE).replace(b'""', b"")
    brackets = np.frombuffer(b"".join(marks.split(b'"')[::2]), np.uint8)
    opens = (brackets == ord("[")) | (brackets == ord("{"))
    return int(np.cumsum(np.where(opens, 1, -1)).max(initial=0))


def _check_strings(value: Any, file: str, line: int) -> None:
    if isinstance(value, str):
        limits.refuse_past(
            limits.FIELD_CHARACTERS, len(value), "A field has {} characters", file, line
        )
        if re.search("[\ud800-\udfff]", value):
            raise InputError("A text holds half of a character (a lone surrogate).", file, line)
    elif isinstance(value, dict | list):
        for entry in [*value, *value.values()] if isinstance(value, dict) else value:
            _check_strings(entry, file, line)
