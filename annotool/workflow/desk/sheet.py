"""What an annotator has put down about one item, and how far along they are."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Self

from annotool.kinds import kind_named
from annotool.model.answers import Answer, State
from annotool.model.items import Item
from annotool.model.task import Task
from annotool.model.values import Value


@dataclass(frozen=True)
class Sheet:
    """One item's values by task. The flag and the note go with all of its answers."""

    values: Mapping[str, Value] = field(default_factory=dict)
    unsure: bool = False
    note: str = ""
    # The note asks the lead for a reply.
    question: bool = False

    @classmethod
    def of(cls, answers: Iterable[Answer]) -> Self:
        answers = list(answers)
        return cls(
            {a.task: a.value for a in answers if a.state is State.ANSWERED and a.value is not None},
            any(answer.unsure for answer in answers),
            "; ".join(dict.fromkeys(answer.note for answer in answers if answer.note)),
            any(answer.question for answer in answers),
        )

    def described(self, tasks: Iterable[Task], item: Item) -> list[str]:
        """A line for each value, for a person to read."""
        return [
            kind_named(task.kind).describe(self.values[task.name], item.text)
            for task in tasks
            if task.name in self.values
        ]


@dataclass(frozen=True)
class Standing:
    """Counts of items. `done` includes the skipped ones; the pace is that of this session."""

    done: int
    skipped: int
    total: int
    seconds_an_item: float | None

    @property
    def left(self) -> int:
        return self.total - self.done

    @property
    def seconds_left(self) -> float | None:
        return None if self.seconds_an_item is None else self.seconds_an_item * self.left
