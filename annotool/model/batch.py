"""Hand-outs of work, and why each answer was asked for."""

from dataclasses import dataclass
from enum import IntEnum, StrEnum


class Purpose(IntEnum):
    """Why an answer was asked for. Stored as numbers.

    Round 1 holds a person's independent answer or tie-break. Every other purpose is handed out as
    a later round, so that it never overwrites the first.
    """

    INDEPENDENT = 0
    # The same item again, unmarked.
    REPEAT = 1
    # Asked for because of what others had answered.
    TIE_BREAK = 2
    # Given again after feedback. It takes the place of the earlier answer in the gold.
    REDO = 3
    # A blind check of frozen gold.
    AUDIT = 4
    # An unmarked item whose gold is known.
    CONTROL = 5
    # A try after which the right answer is shown.
    PRACTICE = 6

    @property
    def word(self) -> str:
        """As files and results spell it."""
        return self.name.lower()


class Role(StrEnum):
    PERSON = "person"
    MODEL = "model"


@dataclass(frozen=True)
class Batch:
    """One named hand-out of work."""

    # The same in every copy and package of the project.
    uid: int
    name: str
    purpose: Purpose
    # The uids of its tasks. Empty for a batch that was made before any task.
    tasks: tuple[str, ...]
    # The name of the sample that its items came from.
    sample: str | None
    # From the lead to the annotators.
    message: str
    # Unix time, where it is known.
    created_at: int | None

    def covers(self, task_uid: str) -> bool:
        return not self.tasks or task_uid in self.tasks
