"""One annotator's answer to one item, and its revisions."""

from dataclasses import dataclass
from enum import IntEnum

from annotool.model.values import Value


class State(IntEnum):
    """Stored as numbers. An item never seen has no revision at all."""

    ANSWERED = 0
    SKIPPED = 1
    # Taken back, as by undo: the item counts as not seen.
    WITHDRAWN = 2


@dataclass(frozen=True)
class Answer:
    """`value` is None unless the state is ANSWERED; "nothing to mark" is the empty tuple."""

    task: str
    item: int
    annotator: str
    value: Value | None
    state: State = State.ANSWERED
    round: int = 1
    unsure: bool = False
    note: str = ""
    seconds: float | None = None


@dataclass(frozen=True)
class Revision:
    """An answer as it was stored at one moment."""

    id: int
    answer: Answer
    current: bool
    # Unix time, where it is known.
    answered_at: float | None
    guidelines_revision: int | None
