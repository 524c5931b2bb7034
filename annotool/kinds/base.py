"""What every kind of task provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, ClassVar

from annotool.model.answers import Answer
from annotool.model.errors import InputError
from annotool.model.items import TEXT
from annotool.model.messages import listed
from annotool.model.task import Task
from annotool.model.values import Value

if TYPE_CHECKING:
    from annotool.kinds.agreement import Agreement
    from annotool.kinds.consensus import Consensus
    from annotool.kinds.scoring import Scoring


class Kind(ABC):
    """Reads, checks, compares, aggregates and scores the values of one kind of task.

    The three statistical facets load on first use, so that labelling never waits for them.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    description: ClassVar[str]
    uses_labels: ClassVar[bool] = True
    # A value is exactly one label, or one number.
    single: ClassVar[bool] = False
    # A table cell may list several labels.
    several: ClassVar[bool] = False
    # The labels have an order, and a numeric scale may stand in for them.
    ordered: ClassVar[bool] = False
    # A value points into the item's text.
    anchored: ClassVar[bool] = False
    # What the desk shows for a task that names no fields.
    default_fields: ClassVar[tuple[str, ...]] = (TEXT,)
    # The parts of an item without which a value means nothing, so that exports bring them along.
    needed_fields: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def coerce(self, task: Task, raw: Any) -> Value:
        """The canonical value for a table cell's text, JSON data or a Python value."""

    @abstractmethod
    def to_cell(self, value: Any) -> str:
        """Text for a table cell, which `coerce` reads back exactly."""

    @abstractmethod
    def labels_in(self, value: Any) -> Iterable[str]: ...

    @abstractmethod
    def relabel(self, value: Any, names: Mapping[str, str]) -> Value:
        """The value with each label replaced. `names` covers them all, and may join some."""

    def labels_among(self, values: Iterable[Any]) -> list[str]:
        """Each label once, in order of first use."""
        return list(dict.fromkeys(label for value in values for label in self.labels_in(value)))

    def describe(self, value: Any, text: str | None = None) -> str:
        """One line for a person to read."""
        return self.to_cell(value)

    def describe_answer(self, answer: Answer, text: str | None = None) -> str:
        """`describe` for a whole answer: a skip, the unsure flag and the note included."""
        said = (
            answer.state.name.lower() if answer.value is None else self.describe(answer.value, text)
        )
        remarks = [remark for remark in ("unsure" if answer.unsure else "", answer.note) if remark]
        return f"{said} ({'; '.join(remarks)})" if remarks else said

    def check(self, task: Task, raw: Any, text: str | None = None) -> Value:
        """The canonical value, provided that it is a valid answer to `task` on this text."""
        value = self.coerce(task, raw)
        known = task.label_names
        for label in self.labels_in(value):
            if label not in known:
                raise InputError(
                    f"{label!r} is not a label of the task {task.name!r}, "
                    f"whose labels are {listed(known) or 'not yet set'}."
                )
        return value

    @property
    @abstractmethod
    def agreement(self) -> Agreement: ...

    @property
    @abstractmethod
    def consensus(self) -> Consensus: ...

    @property
    @abstractmethod
    def scoring(self) -> Scoring: ...
