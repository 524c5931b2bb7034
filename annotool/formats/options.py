"""What a user can say about files that do not speak for themselves."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from os import PathLike
from typing import Any, Self, TypedDict

from annotool.model.errors import InputError
from annotool.model.messages import Message, listed
from annotool.model.typed_text import comma_separated

CHOICES = {
    "as_": ("items", "labels", "gold", "outputs"),
    "shape": ("long", "wide", "votes", "counts", "contingency"),
    "join": ("id", "text"),
    "text_unit": ("line", "file"),
    "empty_lists": ("answer", "unseen"),
    "each_file": ("task", "annotator", "version"),
}
_LISTS = (
    *("labels", "missing", "label_columns", "ignore_columns"),
    *("candidate_columns", "system_names", "winners"),
)


class FileKeywords(TypedDict, total=False):
    """The options of every function that reads files. Each is recognised where it is left out.

    A column goes by its name, its number from 1, or a path into nested JSON such as
    `reviews[].worker`. A list may be given as one comma-separated string.

    Attributes:
        format: The files' format, such as "csv" or "label-studio".
        encoding: The encoding of text files, such as "cp1252".
        separator: What stands between the columns of a CSV file.
        sheet: The sheet of a workbook to read, or several with commas between them.
        header: Whether a table's first row names its columns.
        item_column: The items' ids. "a,b" makes one id of two columns, and "" uses none.
        text_column: The items' texts. "" uses none.
        ignore_columns: Columns to leave out. `*` matches anything.
        join: What matches items between files: "id" or "text".
        text_unit: What makes an item in plain text files: a "line" or a "file".
    """

    format: str | None
    encoding: str | None
    separator: str | None
    sheet: str | None
    header: bool | None
    item_column: str | None
    text_column: str | None
    ignore_columns: str | Sequence[str] | None
    join: str | None
    text_unit: str | None


class ReadKeywords(FileKeywords, total=False):
    """The options of every function that reads answers. It includes `FileKeywords`.

    Attributes:
        labels: All the labels, lowest first.
        missing: Cells that mean no answer. With an empty list, even NA is a label.
        shape: What the answer columns are. In a "long" table each is a task, and in a "wide" one
            an annotator. "votes" are answers by unknown people. With "counts", each column counts
            the votes for a label. A "contingency" table counts two annotators' pairs of labels.
        annotator_column: The annotators' names, in a long table. "" uses none.
        label_columns: The columns that hold the answers. `*` matches anything.
        task_column: The column that names each row's task.
        label_separator: What stands between several labels in one cell.
        raters_in_rows: Whether each row is an annotator and each column an item.
        ticks: Whether the answers are tick marks, so that an empty cell means "no".
        each_file: What files or sheets with the same annotators and items are: each a "task",
            each another "annotator", or a "version" whose answers replace the earlier ones.
        empty_lists: Whether `[]` in an export is an "answer" or means "unseen".
        candidate_columns: The columns with the texts that a preference is between.
        system_names: The columns that name the candidates' systems.
        winners: The cells that mean: the first candidate wins, the second wins, and then any ties.
        annotator_names: A new name for an annotator, or "" to leave their answers out.
    """

    labels: str | Sequence[object] | None
    missing: str | Sequence[object] | None
    shape: str | None
    annotator_column: str | None
    label_columns: str | Sequence[str] | None
    task_column: str | None
    label_separator: str | None
    raters_in_rows: bool | None
    ticks: bool | None
    each_file: str | None
    empty_lists: str | None
    candidate_columns: str | Sequence[str] | None
    system_names: str | Sequence[str] | None
    winners: str | Sequence[object] | None
    annotator_names: Mapping[str, str] | None


class TaskKeywords(ReadKeywords, total=False):
    """The options that say which task the answers are for. It includes `ReadKeywords`.

    Attributes:
        task: The task to read, where there are several.
        kind: The kind of task, such as "category" or "spans".
        level: The scale of the labels. Any but "nominal" reads them as ordered.
    """

    task: str | None
    kind: str | None
    level: str | None


class ImportKeywords(TaskKeywords, total=False):
    """The options of `Project.import_data`. It includes `TaskKeywords`.

    Attributes:
        as_: Whether the files hold "items", "labels" or "gold", or the "outputs" of one system
            each, which become the candidates of a preference task.
        prompts: Among systems' outputs, the file that holds the prompts. "" says that none does.
        media_folder: The folder of a table's audio and pictures, if not its own.
            "" imports none.
    """

    as_: str | None
    prompts: str | None
    media_folder: str | PathLike[str] | None


@dataclass(frozen=True)
class ReadOptions:
    """`ReadKeywords` in one form, with what the caller wants. None leaves a matter open."""

    as_: str | None = None
    task: str | None = None
    kind: str | None = None
    # Any level but "nominal" makes a rating of what would be read as categories.
    level: str | None = None
    # Whose answers a lone table holds if no column says, in place of the file's name.
    owner: str | None = None
    # The answers are to be compared, so some item must have two.
    needs_overlap: bool = False
    # For plain text files, if there are any and `text_unit` is not given.
    default_text_unit: str | None = None
    media_folder: str | PathLike[str] | None = None

    format: str | None = None
    encoding: str | None = None
    separator: str | None = None
    sheet: str | None = None
    header: bool | None = None
    item_column: str | None = None
    text_column: str | None = None
    ignore_columns: Sequence[str] = ()
    join: str | None = None
    text_unit: str | None = None

    labels: Sequence[str] | None = None
    missing: Sequence[str] | None = None
    shape: str | None = None
    annotator_column: str | None = None
    label_columns: Sequence[str] | None = None
    task_column: str | None = None
    label_separator: str | None = None
    raters_in_rows: bool | None = None
    ticks: bool | None = None
    each_file: str | None = None
    empty_lists: str | None = None
    candidate_columns: Sequence[str] | None = None
    system_names: Sequence[str] | None = None
    winners: Sequence[str] | None = None
    prompts: str | None = None
    annotator_names: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, choices in CHOICES.items():
            if (chosen := getattr(self, name)) not in (None, *choices):
                raise InputError(
                    "unknown_choice",
                    "{setting} cannot be {chosen!r}. Choose from {known}.",
                    setting=_setting(name),
                    chosen=chosen,
                    known=listed(choices),
                )
        if self.shape in ("counts", "contingency"):
            self.refuse(["ticks"], f"the shape {self.shape!r}")
        if self.as_ != "outputs" and self.prompts is not None:
            self.refuse(["prompts"], "files that are not read as systems' outputs")
        if self.raters_in_rows:
            self.refuse(["shape", "item_column", "text_column", "task_column"], "raters in rows")
        elif self.shape not in (None, "long"):
            unused = ["annotator_column", *(["task_column"] if self.shape != "votes" else [])]
            self.refuse([n for n in unused if getattr(self, n)], f"the shape {self.shape!r}")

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

    def refuse(self, names: Collection[str], what: str) -> None:
        """Raise an error if any of these options is given, as they mean nothing for `what`."""
        for name in filter(names.__contains__, self.given() if names else ()):
            raise InputError(
                "option_not_applicable",
                "{setting} cannot apply to {what}. Leave it out.",
                setting=_setting(name),
                what=what,
            )


def _setting(name: str) -> Message:
    """The option as each interface spells it."""
    return Message("option", "{option." + name + "}")


def _names(given: str | Sequence[object]) -> tuple[str, ...]:
    return tuple(comma_separated(given) if isinstance(given, str) else map(str, given))
