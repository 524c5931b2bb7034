"""The records of a JSON array or of JSON Lines, each with its line."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np

from annotool.formats import limits
from annotool.formats.source import HEAD_CHARACTERS, JSON_SUFFIXES, Source
from annotool.model.errors import InputError

_DECODER = json.JSONDecoder(parse_constant=lambda _: None)
_BLANK = re.compile(r"\s*")
# No number, escape or word that the window's end has cut is longer.
_MARGIN = 100
_LONE_SURROGATE = re.compile(
    r"\\u[dD](?:[89abAB]..(?!\\u[dD][c-fC-F])|[c-fC-F](?<!\\u[dD][89abAB]..\\u..))"
)
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"[]{}'))


def looks_like_json(source: Source) -> bool:
    return source.suffix in JSON_SUFFIXES or (
        not source.suffix and source.head.lstrip().startswith(("{", "["))
    )


def first_record(source: Source) -> dict[str, Any]:
    """Enough to recognise a file by. Empty unless it starts with a JSON object."""
    if looks_like_json(source):
        with suppress(InputError):
            is_short = len(source.head) < HEAD_CHARACTERS
            window = JsonWindow([source.head] if is_short else source.pieces(), source.name)
            window.take("[")
            return window.value() if window.peek() == "{" else {}
    return {}


def json_records(source: Source) -> Iterator[tuple[int, Any]]:
    """The entries of the file's one array or, where it is no array, its values in turn."""
    window = JsonWindow(source.pieces(), source.name)
    has_an_array_a_line = re.match(r".*\][ \r]*\n\[", source.head.lstrip())
    is_array = not has_an_array_a_line and window.take("[")
    while window.peek() not in ("", "]" * is_array):
        line = window.line
        yield from enumerate(window.values(), line)
        window.take(",")
    if is_array and not window.take("]"):
        raise window.error("The JSON array never ends.")
    if window.peek():
        raise window.error("Something follows the end of the JSON array.")


class JsonWindow:
    def __init__(self, pieces: Iterable[str], file: str) -> None:
        self.line = 1
        self._pieces = iter(pieces)
        self._file = file
        self._text = ""
        self._at = 0
        self._is_fresh = False

    def peek(self) -> str:
        """Pass over white space, and give the next character. Empty at the end of the file."""
        while True:
            if blank := _BLANK.match(self._text, self._at):
                self._move_to(blank.end())
            if self._at < len(self._text) or not self._widen():
                return self._text[self._at : self._at + 1]

    def take(self, mark: str) -> bool:
        found = self.peek() == mark
        self._at += found
        return found

    def values(self) -> list[Any]:
        """The next value or, where each line holds one, many: that is three times as fast."""
        if self._is_fresh:
            self._is_fresh = False
            lines = self._text[self._at : self._text.rfind("\n") + 1].rstrip().removesuffix(",")
            if values := _one_a_line(lines):
                return self._checked(values, self._at + len(lines))
        return [self.value()]

    def value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                may_be_cut = len(self._text) - error.pos < _MARGIN or "Unterminated" in error.msg
                if not (may_be_cut and self._widen()):
                    self._move_to(error.pos)
                    raise self.error(f"This is not JSON: {error.msg}.") from None
            except (ValueError, RecursionError):
                self._refuse_depth(self._text[self._at :])
                raise self.error("This JSON value is too large to read.") from None
            else:
                if len(self._text) - end > _MARGIN or not self._widen():
                    return self._checked([value], end)[0]

    def error(self, cause: str) -> InputError:
        return InputError(cause, self._file, self.line)

    def _widen(self) -> bool:
        """At least double what lies ahead, so that a long value is parsed only a few times."""
        added, wanted = [], len(self._text) - self._at
        while wanted >= 0 and (piece := next(self._pieces, "")):
            added.append(piece)
            wanted -= len(piece)
        if added:
            self._text, self._at = "".join([self._text[self._at :], *added]), 0
            self._is_fresh = True
        return bool(added)

    def _move_to(self, position: int) -> None:
        self.line += self._text.count("\n", self._at, position)
        self._at = position

    def _checked(self, values: list[Any], end: int) -> list[Any]:
        text = self._text[self._at : end]
        self._refuse_depth(text)
        is_split = "\\u" in text and _LONE_SURROGATE.search(text.replace("\\\\", "__"))
        if is_split or len(text) > limits.FIELD_CHARACTERS:
            for line, value in enumerate(values, self.line):
                _check_strings(value, self._file, line)
        self._move_to(end)
        return values

    def _refuse_depth(self, text: str) -> None:
        if text.count("{") + text.count("[") > limits.JSON_DEPTH:
            limits.refuse_past(
                limits.JSON_DEPTH, _depth(text), "The JSON nests {} deep", self._file
            )


def _one_a_line(batch: str) -> list[Any] | None:
    """None unless each line is one value."""
    lines = batch.replace(",\n", "\n")
    if not all(line.startswith("{") for line in lines.split("\n", 2)[:2]) or "\n" not in lines:
        return None
    with suppress(ValueError, RecursionError):
        records = _DECODER.decode("[" + lines.replace("\n", ",\n") + "]")
        return records if len(records) == lines.count("\n") + 1 else None
    return None


def _depth(text: str) -> int:
    unescaped = text.encode().replace(b"\\\\", b"").replace(b'\\"', b"")
    marks = unescaped.translate(None, _NOT_STRUCTURE).replace(b'""', b"")
    brackets = np.frombuffer(b"".join(marks.split(b'"')[::2]), np.uint8)
    opens = (brackets == ord("[")) | (brackets == ord("{"))
    return int(np.cumsum(opens.view(np.int8) * 2 - 1, dtype=np.int32).max(initial=0))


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
