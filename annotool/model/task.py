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
    """An empty `key` or `colour` is chosen from the label's position."""

    name: str
    description: str = ""
    key: str = ""
    colour: str = ""
    # Earlier answers keep it, but no desk offers it and it cannot become gold.
    retired: bool = False


@dataclass(frozen=True)
class Scale:
    """A numeric range. A `step` of 0 allows any number in it."""

    low: float
    high: float
    step: float = 1.0


@dataclass(frozen=True)
class Attribute:
    """A property that a span may have: a flag, one of `choices`, or a short text."""

    name: str
    type: Literal["flag", "choice", "text"] = "flag"
    choices: tuple[str, ...] = ()
    description: str = ""
    # False if it was collected from files, which may then add choices and other attributes.
    declared: bool = True
    # Answers are stored under the names of their day, and read under today's.
    former_names: tuple[str, ...] = ()
    # Pairs of a former choice and what it is called today.
    former_choices: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class RelationType:
    """A link that two spans may have. One that is not `directed` reads the same both ways."""

    name: str
    directed: bool = True
    description: str = ""
    # As for `Attribute`.
    declared: bool = True
    former_names: tuple[str, ...] = ()


@dataclass(frozen=True)
class Task:
    name: str
    kind: str
    labels: tuple[Label, ...] = ()
    # A person listed the labels or set the scale: their order means something, and anything
    # else in a file is a mistake. Otherwise they were collected from files, and may grow.
    declared: bool = False
    # Only for ratings without labels, whose values are numbers.
    scale: Scale | None = None
    # Shown at the desk in this order, "text" being the item's text. Empty shows the text alone.
    fields: tuple[str, ...] = ()
    # The field that a written answer, or a sentence's tags, start from.
    start_from: str | None = None
    file_order: bool = False
    guidelines: str = ""
    guidelines_revision: int = 0
    attributes: tuple[Attribute, ...] = ()
    relations: tuple[RelationType, ...] = ()
    # For tags of tokens, their column in CoNLL-U, such as "upos".
    column: str | None = None

    @cached_property
    def label_names(self) -> tuple[str, ...]:
        return tuple(label.name for label in self.labels)

    @cached_property
    def retired_labels(self) -> frozenset[str]:
        return frozenset(label.name for label in self.labels if label.retired)

    def is_rescaled_in(self, other: "Task") -> bool:
        """Whether a number means something else in `other`, as 4 out of 5 is not 4 out of 7.

        A scale that nobody declared only spans the numbers seen so far, and means nothing itself.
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
