"""How long work reports progress and gets cancelled."""

from typing import Protocol


class Progress(Protocol):
    """Called now and then by long work. It raises `Cancelled` to stop that work."""

    def __call__(self, stage: str, done: int = 0, total: int = 0) -> None:
        """A `total` of 0 means that the length of the stage is unknown."""


def silent(stage: str, done: int = 0, total: int = 0) -> None:
    """The `Progress` of a caller who does not watch."""
