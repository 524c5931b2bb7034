"""The lead's operations, as the log lists them."""

import getpass
from dataclasses import dataclass


@dataclass(frozen=True)
class Operation:
    """One action of the lead: an import, a merge, an assignment, a ruling, an undo and so on."""

    # From 1, in the order in which they happened.
    id: int
    kind: str
    summary: str
    by: str
    # Unix time.
    at: int
    undone: bool
    # For an undo, and for an undo of that: the operation that it all began with.
    undoes: int | None = None

    def __str__(self) -> str:
        return f"operation {self.id} ({self.summary})"


def person(name: str | None = None) -> str:
    """The name given, or else that of whoever is logged in."""
    try:
        return (name or "").strip() or getpass.getuser()
    except (OSError, KeyError, ImportError):
        return "lead"
