"""The question that annotators answer."""

from dataclasses import dataclass
from functools import cached_property


@dataclass(frozen=True)
class Label:
    """An empty `key` or `colour` is chosen from the label's position."""

    name: str
    description: str = ""
    key: str = ""
    colour: str = ""


@dataclass(frozen=True)
class Scale:
    """A numeric range. A `step` of 0 allows any number in it."""

    low: float
    high: float
    step: float = 1.0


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
    # The field that a written answer starts from.
    start_from: str | None = None
    file_order: bool = False
    guidelines: str = ""
    guidelines_revision: int = 0

    @cached_property
    def label_names(self) -> tuple[str, ...]:
        return tuple(label.name for label in self.labels)
