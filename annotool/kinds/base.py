"""What every kind of task provides."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum, auto
from itertools import chain
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from annotool.model.agreement_settings import AgreementSettings
from annotool.model.answers import Answer, Answers
from annotool.model.arrays import BoolArray, FloatArray
from annotool.model.coded_tuples import CodedTuples
from annotool.model.errors import InputError
from annotool.model.items import TEXT, Item
from annotool.model.messages import Message, listed, translatable
from annotool.model.preferences import order_text
from annotool.model.task import Scale, Task
from annotool.model.values import Value

if TYPE_CHECKING:
    from annotool.kinds.agreement import Study
    from annotool.kinds.consensus import Consensus
    from annotool.kinds.parts import Parts
    from annotool.kinds.scoring import Scoring


class Form(Enum):
    """How a file writes an answer down. A reader knows forms, and asks a kind which it takes."""

    LABEL = auto()
    NUMBER = auto()
    # Several labels: in one cell, in one row each, or as columns of ones and zeros.
    LABELS = auto()
    TEXT = auto()
    # JSON data, which only the kind understands.
    JSON = auto()
    # One row per span, with its start, end and label.
    OFFSETS = auto()
    # One tag per token.
    TAGS = auto()
    # The item's candidates, the best first.
    RANKING = auto()


class Kind(ABC):
    """Reads, checks, compares, aggregates and scores the values of one kind of task.

    Its three statistical facets, `study`, `consensus` and `scoring`, load on first use, so that
    labelling never waits for them.
    """

    name: ClassVar[str]
    title: ClassVar[str]
    description: ClassVar[str]
    uses_labels: ClassVar[bool] = True
    # The forms in which a file can hold its answers.
    forms: ClassVar[tuple[Form, ...]] = (Form.JSON,)
    # The answer "nothing applies", if the kind has one.
    empty: ClassVar[Value | None] = None
    # The optional settings that it heeds: of a `Task`, of a gold `Rule`, and agreement's levels.
    task_settings: ClassVar[tuple[str, ...]] = ()
    rule_settings: ClassVar[tuple[str, ...]] = ()
    levels: ClassVar[tuple[str, ...]] = ()
    # The numbers that the window proposes, if the kind heeds a scale.
    usual_scale: ClassVar[Scale] = Scale(1.0, 5.0)
    # What the desk shows for a task that names no fields.
    default_fields: ClassVar[tuple[str, ...]] = (TEXT,)
    # The parts of an item without which a value means nothing, so that exports bring them along.
    needed_fields: ClassVar[tuple[str, ...]] = ()
    # The fields that values point into. They go into packages, and cannot change under an answer.
    anchor_fields: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def coerce(self, task: Task, raw: Any) -> Value:
        """The canonical value for a table cell's text, JSON data or a Python value."""

    @abstractmethod
    def to_cell(self, value: Any) -> str:
        """Text for a table cell, which `coerce` reads back exactly."""

    def to_cells(self, values: Sequence[Any]) -> Sequence[str]:
        return list(map(self.to_cell, values))

    @abstractmethod
    def labels_in(self, value: Any) -> Iterable[str]: ...

    @abstractmethod
    def relabel(self, value: Any, names: Mapping[str, str]) -> Value:
        """The value with each label replaced. `names` covers them all, and may join some."""

    def relabel_all(self, values: Sequence[Any], names: Mapping[str, str]) -> Sequence[Value]:
        return [self.relabel(value, names) for value in values]

    def from_json(self, arrays: Sequence[str], names: Mapping[str, str]) -> Sequence[Value]:
        """The stored values in some JSON arrays, end to end, with each label replaced."""
        return self.relabel_all(list(chain.from_iterable(map(json.loads, arrays))), names)

    def coerce_cells(self, cells: Sequence[Any]) -> Sequence[Value] | None:
        """`coerce` for many cells at once. None if they have to be read one by one."""
        return None

    def labels_among(self, values: Iterable[Any]) -> list[str]:
        """Each label once, in order of first use."""
        return list(dict.fromkeys(label for value in values for label in self.labels_in(value)))

    def label_sets(self, values: Sequence[Any]) -> CodedTuples:
        """For each value, the labels that it has."""
        if not self.uses_labels:
            return CodedTuples.sized([], np.empty(0, int), np.zeros(len(values), int))
        return CodedTuples.of([tuple(set(self.labels_in(value))) for value in values])

    def has_label(self, values: Sequence[Any], label: str) -> BoolArray:
        sets = self.label_sets(values)
        is_it = np.array([name == label for name in sets.entries], bool)
        return np.bincount(sets.owner[is_it[sets.code]], minlength=len(values)) > 0

    def with_retired_label(self, task: Task, values: Iterable[Any]) -> list[int]:
        """The positions of the values that have a retired label."""
        if not (retired := task.retired_labels):
            return []
        return [n for n, value in enumerate(values) if retired.intersection(self.labels_in(value))]

    def check_new(self, task: Task, raw: Any, text: str | None = None) -> Value:
        """`check` for a value that is given now, which may not have a retired label."""
        value = self.check(task, raw, text)
        if retired := task.retired_labels.intersection(self.labels_in(value)):
            raise InputError(
                "label_retired",
                translatable("The label {label!r} is retired. Choose another."),
                label=min(retired),
            )
        return value

    def form(self, task: Task) -> Form:
        """What one cell of a table holds for this task."""
        return self.forms[0]

    def value_type(self, task: Task) -> str:
        """Tasks with the same type of value can take over each other's stored answers."""
        return self.name

    def check_task(self, task: Task) -> None:
        """Refuse a task with settings that this kind cannot heed."""
        if task.labels and not self.uses_labels:
            raise InputError("labels_not_used", "A {kind} task has no labels.", kind=self.name)
        if task.scale and "scale" not in self.task_settings:
            raise InputError("scale_not_used", "A {kind} task has no scale.", kind=self.name)
        if (task.attributes or task.relations) and "attributes" not in self.task_settings:
            raise InputError(
                "details_not_used", "A {kind} task has no attributes or relations.", kind=self.name
            )
        if task.column and "column" not in self.task_settings:
            raise InputError("column_not_used", "A {kind} task has no column.", kind=self.name)

    @property
    def is_written(self) -> bool:
        """Whether a value is free text, of which several can be right."""
        return Form.TEXT in self.forms

    @property
    def ranks_candidates(self) -> bool:
        """Whether a value names the item's candidates by letter, and so depends on their order."""
        return Form.RANKING in self.forms

    @property
    def is_tag_per_token(self) -> bool:
        """Whether a value is the tags themselves. Spans may merely be written as tags."""
        return self.forms == (Form.TAGS,)

    def prepare_item(self, item: Item, before: Item | None = None) -> Item:
        """The item with its `anchor_fields` filled in. `before` is its content before an edit."""
        return item

    def check_fit(self, value: Any, item: Item) -> None:
        """Refuse a value that passes `check`, as a draft may, but does not answer the item."""
        return

    def extend_task(self, task: Task, values: Sequence[Any], *, force: bool = False) -> Task:
        """The task, with what the values use besides labels, where it is open to that.

        With `force` it is open to everything, as answers that were given must not become invalid.
        """
        return task

    def under_current_names(self, task: Task, values: Sequence[Value]) -> Sequence[Value]:
        """Stored values, after any renaming of what they use besides labels."""
        return values

    def fit_task(self, task: Task, values: Sequence[Value], scale: Scale | None) -> Task:
        """The task, with room for imported values. `scale` is the one that it had before."""
        return task

    def choices(self, task: Task) -> Sequence[str] | None:
        """The labels that are each a whole answer; None if answers are built from parts."""
        return None

    def points(self, task: Task, values: Sequence[Value]) -> FloatArray | None:
        """Where each value lies on the number line; None if the values have no order."""
        return None

    def vote_names(self, values: Sequence[Any]) -> CodedTuples:
        """What each of these distinct answers counts towards, in a distribution of votes."""
        offsets = np.arange(len(values) + 1)
        return CodedTuples(self.to_cells(values), offsets[:-1], offsets)

    def differing_labels(self, value: Any, rivals: Sequence[Any]) -> set[str]:
        """The labels to highlight when the value is shown beside its rivals."""
        return {
            label
            for label in self.labels_in(value)
            if any(label not in self.labels_in(rival) for rival in rivals)
        }

    @property
    def needs_text(self) -> bool:
        """Whether `describe` and `check` read the item's text, which views then draw on."""
        return TEXT in self.needed_fields

    def carry_over(self, value: Any, old: Item, new: Item) -> Value | None:
        """The value for a corrected text. None where it is not certain, and has to be redone."""
        same: Value = value
        return None if self.needs_text else same

    def describe(self, value: Any, text: str | None = None) -> str:
        """One line for a person to read."""
        return self.to_cell(value)

    def describe_answer(self, answer: Answer, text: str | None = None) -> str:
        """`describe` for a whole answer: a skip, the unsure flag and the note included."""
        said = (
            answer.state.name.lower() if answer.value is None else self.describe(answer.value, text)
        )
        shown = f"shown as {order_text(answer.shown)}" if answer.shown else ""
        remarks = [*filter(None, (shown, "unsure" if answer.unsure else "", answer.note))]
        return f"{said} ({'; '.join(remarks)})" if remarks else said

    def check(self, task: Task, raw: Any, text: str | None = None) -> Value:
        """The canonical value, provided that it is a valid answer to `task` on this text."""
        value = self.coerce(task, raw)
        known = task.label_names
        for label in self.labels_in(value):
            if label not in known:
                raise InputError(
                    "unknown_label",
                    "{label!r} is not a label of the task {task!r}, whose labels are {labels}.",
                    label=label,
                    task=task.name,
                    labels=listed(known) or Message("no_labels_yet", "not yet set"),
                )
        return value

    @abstractmethod
    def study(self, votes: Answers, settings: AgreementSettings) -> Study:
        """The agreement facet, on these votes."""

    @property
    def consensus(self) -> Consensus:
        from annotool.kinds.consensus import Consensus

        return Consensus()

    @property
    def parts(self) -> Parts | None:
        """The facet of a kind whose values become gold part by part."""
        return None

    @property
    @abstractmethod
    def scoring(self) -> Scoring: ...
