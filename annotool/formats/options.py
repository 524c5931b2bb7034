"""What a user can say about files that do not speak for themselves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, Self

from annotool.model.errors import InputError
from annotool.model.messages import listed
from annotool.model.typed_text import comma_separated

CHOICES = {
    "as_": ("items", "labels", "gold"),
    "join": ("id", "text"),
    "text_unit": ("line", "file"),
    "empty_lists": ("answer", "unseen"),
}
_LISTS = ("labels", "missing", "label_columns", "ignore_columns")


@dataclass(frozen=True)
class ReadOptions:
    """None leaves a matter to recognition. A column goes by its name, or its number from 1."""

    as_: str | None = None
    task: str | None = None
    kind: str | None = None
    # Any level but "nominal" makes a rating of what would be read as categories.
    level: str | None = None
    # In their order.
    labels: Sequence[str] | None = None
    # Cells that mean no answer. With an empty list, even NA is a label.
    missing: Sequence[str] | None = None

    format: str | None = None
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header: bool | None = None

    item_column: str | None = None
    text_column: str | None = None
    annotator_column: str | None = None
    # One a task in a long table, one an annotator in a wide one. `*` matches anything.
    label_columns: Sequence[str] | None = None
    ignore_columns: Sequence[str] = ()
    label_separator: str | None = None
    raters_in_rows: bool | None = None

    join: str | None = None
    text_unit: str | None = None
    empty_lists: str | None = None
    # Whose answers a lone table holds if no column says, in place of the file's name.
    owner: str | None = None
    # The name to use for each name in the files.
    annotator_names: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (chosen := getattr(self, name)) not in (None, *choices):
                raise InputError(f"{name} cannot be {chosen!r}. Choose from {listed(choices)}.")

    @classmethod
    def of(cls, **options: Any) -> Self:
        """From keyword arguments as people give them.

        >>> ReadOptions.of(labels="low, high", kind=None).labels
        ('low', 'high')
        """
        if unknown := options.keys() - {option.name for option in fields(cls)}:
            raise TypeError(f"There is no option called {listed(sorted(unknown))}.")
        given = {name: choice for name, choice in options.items() if choice is not None}
        given.update({name: _names(given[name]) for name in _LISTS if name in given})
        return cls(**given)

    def given(self) -> dict[str, Any]:
        """The keyword arguments that differ from the defaults."""
        defaults = vars(type(self)())
        return {name: value for name, value in vars(self).items() if value != defaults[name]}


def _names(given: str | Sequence[object]) -> tuple[str, ...]:
    return tuple(comma_separated(given) if isinstance(given, str) else map(str, given))
