"""The question that annotators answer."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any, Literal

from annotool.model.errors import InputError


@dataclass(frozen=True)
class Label:
    """A label of a task.

    Attributes:
        name: The name that answers use.
        description: When to choose it. Annotators see this.
        key: The key that chooses it at the desk. If empty, it depends on the label's position.
        colour: A colour such as "#1f77b4". If empty, it depends on the label's position.
        retired: Earlier answers keep it, but no desk offers it and it cannot become gold.
    """

    name: str
    description: str = ""
    key: str = ""
    colour: str = ""
    retired: bool = False


@dataclass(frozen=True)
class Scale:
    """A numeric range from `low` to `high`. A `step` of 0 allows any number in the range."""

    low: float
    high: float
    step: float = 1.0


@dataclass(frozen=True)
class Attribute:
    """A property that a span may have.

    Attributes:
        name: The attribute's name.
        type: "flag", "choice" or "text".
        choices: The allowed values of a choice.
        description: What it means. Annotators see this.
        declared: False if it was collected from files, which may then add choices and other
            attributes.
        former_names: Its earlier names. Answers are stored under the name of their time.
        former_choices: Pairs of a choice's earlier name and its current name.
    """

    name: str
    type: Literal["flag", "choice", "text"] = "flag"
    choices: tuple[str, ...] = ()
    description: str = ""
    declared: bool = True
    former_names: tuple[str, ...] = ()
    former_choices: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class RelationType:
    """A type of link between two spans.

    Attributes:
        name: The type's name.
        directed: Whether the link has a direction, as "works for" has and "same as" has not.
        description: What it means. Annotators see this.
        declared: False if it was collected from files, which may then add other types.
        former_names: Its earlier names.
    """

    name: str
    directed: bool = True
    description: str = ""
    declared: bool = True
    former_names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Task:
    """A question that annotators answer for each item. Change it through `Project.setup`.

    Attributes:
        name: The task's name.
        kind: The kind of answer, such as "category" or "spans".
        labels: The labels, in order.
        declared: The lead fixed the labels or the scale, so any other value in a file is an error.
            Otherwise they were collected from files, and may grow.
        scale: The range of a rating that has numbers instead of labels.
        fields: What the desk shows, in order. "text" is the item's text, and is the default.
        start_from: The field that gives the initial value of a written answer or of token tags.
        file_order: All annotators get the items in the order of the file.
        guidelines: The guidelines, in Markdown.
        guidelines_revision: The number of their current revision.
        attributes: The attributes that a span may have.
        relations: The types of relation between spans.
        column: For token tags, their column in CoNLL-U, such as "upos".
    """

    name: str
    kind: str
    labels: tuple[Label, ...] = ()
    declared: bool = False
    scale: Scale | None = None
    fields: tuple[str, ...] = ()
    start_from: str | None = None
    file_order: bool = False
    guidelines: str = ""
    guidelines_revision: int = 0
    attributes: tuple[Attribute, ...] = ()
    relations: tuple[RelationType, ...] = ()
    column: str | None = None

    @cached_property
    def label_names(self) -> tuple[str, ...]:
        """The names of all labels, in order."""
        return tuple(label.name for label in self.labels)

    @cached_property
    def retired_labels(self) -> frozenset[str]:
        """The names of the retired labels."""
        return frozenset(label.name for label in self.labels if label.retired)

    def is_rescaled_in(self, other: "Task") -> bool:
        """Whether a number means something else in `other`, as 4 out of 5 is not 4 out of 7.

        A scale that nobody declared only spans the numbers seen so far, and means nothing itself.

        :meta private:
        """
        if not (self.declared and self.scale and other.scale):
            return False
        return (self.scale.low, self.scale.high) != (other.scale.low, other.scale.high)


def details_data(task: Task) -> dict[str, Any]:
    """The task's attributes and relation types as JSON data, with no key for what it lacks."""
    lists: dict[str, Any] = {"attributes": task.attributes, "relations": task.relations}
    return {key: [asdict(entry) for entry in entries] for key, entries in lists.items() if entries}


def details_from(data: Mapping[str, Any]) -> dict[str, Any]:
    """The inverse of `details_data`, as keyword arguments for `Task`."""

    def frozen(part: Any) -> Any:
        return tuple(map(frozen, part)) if isinstance(part, list) else part

    return {
        key: tuple(cls(**{k: frozen(v) for k, v in entry.items()}) for entry in data.get(key, ()))
        for key, cls in (("attributes", Attribute), ("relations", RelationType))
    }


def clean_name(name: str, what: str) -> str:
    """A name as typed, less stray spaces and with one spelling of its accents."""
    cleaned = unicodedata.normalize("NFC", name).strip()
    if not cleaned:
        raise InputError("empty_name", "The {what} needs a name.", what=what)
    return cleaned


def check_task(task: Task) -> None:
    for name, count in Counter(task.label_names).items():
        if count > 1:
            raise InputError(
                "label_taken",
                "The task {task!r} already has a label called {name!r}.",
                task=task.name,
                name=name,
            )
    for key, count in Counter(label.key.lower() for label in task.labels if label.key).items():
        if count > 1:
            raise InputError(
                "key_taken",
                "Two labels of the task {task!r} would share the key {key!r}.",
                task=task.name,
                key=key,
            )
    for label in task.labels:
        _check_label(label)
    if task.scale and task.labels:
        raise InputError("labels_and_scale", "A task has labels or a numeric scale, not both.")
    if task.scale and not (task.scale.low < task.scale.high and task.scale.step >= 0):
        raise InputError(
            "bad_scale", "A scale runs from a lower to a higher number, in steps of 0 or more."
        )


def _check_label(label: Label) -> None:
    if label.key and not (len(label.key) == 1 and label.key.isalnum()):
        raise InputError(
            "bad_key", "The key of {label!r} must be one letter or digit.", label=label.name
        )
    if label.colour and not re.fullmatch(r"#[0-9a-fA-F]{6}", label.colour):
        raise InputError(
            "bad_colour", "The colour of {label!r} must be written like #1f77b4.", label=label.name
        )
