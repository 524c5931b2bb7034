"""Errors whose message is meant for the user. Anything else is a bug of ours."""

from os import PathLike

from annotool.model.addresses import without_passwords


class AnnotoolError(Exception):
    """Something the user can put right. The message says what, and how."""

    def __str__(self) -> str:
        # A server's URL may be given wherever a path goes, and so turn up in any message.
        return without_passwords(super().__str__())


class InputError(AnnotoolError, ValueError):
    """Bad input, with the file and the line where they are known."""

    def __init__(
        self, cause: str, file: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        place = [str(file)] if file is not None else []
        place += [f"line {line}"] if line is not None else []
        super().__init__(f"{', '.join(place)}: {cause}" if place else cause)
        self.cause = cause
        self.file = file
        self.line = line


class OutputError(AnnotoolError):
    """A file could not be written."""


class ProjectError(AnnotoolError):
    """The project is missing, locked, full, read-only, damaged, foreign or too new."""


class Cancelled(Exception):
    """The user stopped a long job. Nothing was written."""
