"""Errors whose message is meant for the user. Anything else is a bug of ours."""

import re
from collections.abc import Sequence
from os import PathLike
from typing import Any

from annotool.model.messages import Choice, Message

# The code of the error that a write raises once another file has taken the project's place.
REPLACED = "project_replaced"
# That of a save by a limited login, once the item was taken back from it.
NOT_YOURS = "not_yours"

_SCHEME = r"(?i)postgres(?:ql)?(?:\+\w+)?:"


def is_server_url(location: object) -> bool:
    return isinstance(location, str) and bool(re.match(_SCHEME + "//", location))


def without_passwords(message: str) -> str:
    """
    >>> without_passwords("postgresql://ann:secret@db/study?password=secret is no file")
    'postgresql://ann@db/study?password=*** is no file'
    """
    message = re.sub(_SCHEME + r"[/\\]+[^\s:/@]*(:\S*)(?=@)", _less_group, message)
    return re.sub(r"(?i)([?&]\w*password=)[^&\s]+", r"\1***", message)


def _less_group(found: re.Match[str]) -> str:
    return found[0].removesuffix(found[1])


class AnnotoolError(Exception):
    """The base class of all errors that the user can correct. The message says how.

    It takes a `Message` or its arguments, and the file and line if they are known.

    Attributes:
        choices: If the error asks a question, the possible answers, the likeliest first. Each is a
            `Choice`.
    """

    def __init__(
        self,
        code: str | Message,
        template: str = "",
        /,
        *,
        file: str | PathLike[str] | None = None,
        line: int | None = None,
        choices: Sequence[Choice] = (),
        **parameters: Any,
    ) -> None:
        self.cause = code if isinstance(code, Message) else Message(code, template, **parameters)
        self.file = file
        self.line = line
        self.choices = tuple(choices)
        # With the cause as its one argument, the error survives pickling.
        super().__init__(self.cause)

    @property
    def code(self) -> str:
        """A short, stable name for the cause. Match on this, not on the message."""
        return self.cause.code

    @property
    def message(self) -> str:
        """The place and the cause, without the choices."""
        place = [str(self.file)] if self.file is not None else []
        place += [f"line {self.line}"] if self.line is not None else []
        # A server's URL may be given wherever a path goes, and so turn up in any message.
        return without_passwords(f"{', '.join(place)}: {self.cause}" if place else str(self.cause))

    def __str__(self) -> str:
        numbered = (f"{number}. {choice}" for number, choice in enumerate(self.choices, start=1))
        return "\n".join([self.message, *numbered])

    def to_json(self) -> dict[str, Any]:
        """The code, message and choices as plain data."""
        choices = [choice.to_json() for choice in self.choices]
        return {"code": self.code, "message": self.message, "choices": choices}


class InputError(AnnotoolError, ValueError):
    """A file, value or option is not valid. It is also a `ValueError`."""


class OutputError(AnnotoolError):
    """A file could not be written."""


class ProjectError(AnnotoolError):
    """The project is missing, locked, full, read-only, damaged, foreign or too new."""


class Cancelled(Exception):
    """The user stopped a long job. Nothing was written."""
