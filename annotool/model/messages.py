"""What annotool tells its users, as data: a code, a template and parameters.

A template is a `str.format` string. Besides its parameters, it may name a setting, as
`{option.item_column}` or with a value as `{option.kind:text}`, and a step, as
`{action.gold_build}`. Each interface spells those its own way, through its `Vocabulary`.
The window's can also translate.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import partial
from typing import Any

# Steps that are not `project.<name>` with a dot for the underscore.
_PYTHON_ACTIONS = {
    "assign": "project.team.assign",
    "backup": "project.safety.backup",
    "check": "project.safety.check",
    "import_data": "project.import_data",
    "items_edit": "project.corrections.edit_item",
    "items_restore": "project.corrections.restore_items",
    "inbox": "project.team.inbox",
    "merge": "project.team.merge",
    "pack": "project.team.pack",
    "redo": "project.team.redo",
    "restore": "annotool.workflow.safety.restore",
    "sample": "annotool.sample",
    "settle": "project.team.settle",
    "task_restore": "project.setup.restore_task",
    "task_set": "project.setup.change_task",
    "unassign": "project.corrections.unassign",
}


class Vocabulary:
    """How an interface names settings and steps. This base class speaks Python."""

    def fill(self, template: str, parameters: Mapping[str, Any]) -> str:
        return template.format_map(parameters)

    def plural(self, singular: str, plural: str, count: int) -> str:
        return (singular if count == 1 else plural).format(count=count)

    def option(self, name: str, value: str) -> str:
        """`name` is the keyword argument's. An empty `value` names the setting alone."""
        is_literal = value in ("", "''", "True", "False") or value.replace(".", "").isdigit()
        return f"{name}={value if is_literal else repr(value)}"

    def arguments(self, options: Mapping[str, Any]) -> Any:
        """Whole settings, in the form that a program passes them to this interface."""
        return dict(options)

    def typed(self, options: Mapping[str, Any]) -> str:
        """Whole settings, as a person types them."""
        return ", ".join(f"{name}={value!r}" for name, value in options.items())

    def action(self, name: str) -> str:
        """`name` is the command's, with underscores for spaces and hyphens."""
        return f"`{_PYTHON_ACTIONS.get(name) or 'project.' + name.replace('_', '.', 1)}()`"


PYTHON = Vocabulary()
_vocabulary = ContextVar("vocabulary", default=PYTHON)


@contextmanager
def using_vocabulary(vocabulary: Vocabulary) -> Iterator[None]:
    """Within the block, messages become text in this interface's words."""
    token = _vocabulary.set(vocabulary)
    try:
        yield
    finally:
        _vocabulary.reset(token)


class Message:
    """Scripts and tests match on `code`. Users' text goes in `parameters`, never the template.

    >>> str(Message("sheets", "There are {n} sheets. Give {option.sheet:{name}}.", n=2, name="A"))
    "There are 2 sheets. Give sheet='A'."
    """

    def __init__(self, code: str, template: str, /, **parameters: Any) -> None:
        self.code = code
        self.template = template
        self.parameters = parameters

    def __str__(self) -> str:
        vocabulary = _vocabulary.get()
        names = {
            "option": _Names(vocabulary.option),
            "action": _Names(lambda name, _: vocabulary.action(name)),
        }
        return vocabulary.fill(self.template, names | self.parameters)

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.code!r}, {str(self)!r})"

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __hash__(self) -> int:
        return hash((self.code, self.template))


class Notice(Message):
    """A warning or remark in a result's `notices`.

    Attributes:
        code: A short, stable name. Match on this, not on the message.
    """

    @property
    def message(self) -> str:
        """The text for the reader."""
        return str(self)

    def to_json(self) -> dict[str, object]:
        """The code and message as plain data."""
        return {"code": self.code, "message": self.message}


@dataclass(frozen=True)
class Choice:
    """One possible answer to the question that an error asks.

    Attributes:
        summary: What the choice means.
        options: The keyword arguments that select it.
    """

    summary: Message
    options: Mapping[str, Any]

    @property
    def description(self) -> str:
        """The summary as a string."""
        return str(self.summary)

    def __str__(self) -> str:
        return f"{self.summary}\n   {_vocabulary.get().typed(self.options)}".rstrip()

    def to_json(self) -> dict[str, object]:
        """The description and options as plain data."""
        options = _vocabulary.get().arguments(self.options)
        return {"description": self.description, "options": options}


class _Names:
    """Gives a template's `{option.name:value}` to `spell(name, value)`."""

    def __init__(self, spell: Callable[..., str]) -> None:
        self._spell = spell

    def __getattr__(self, name: str) -> "_Names":
        return _Names(partial(self._spell, name))

    def __format__(self, value: str) -> str:
        return self._spell(value)


def translatable(text: str) -> str:
    """Marks a text for the catalogues. The window translates it where it shows it."""
    return text


@dataclass(frozen=True)
class Plural:
    """`counted`, for a parameter of a message that is translated.

    >>> str(Plural("{count:,} item", "{count:,} items", 1200))
    '1,200 items'
    """

    singular: str
    plural: str
    count: int

    def __str__(self) -> str:
        return _vocabulary.get().plural(self.singular, self.plural, self.count)


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """
    >>> counted(1, "item"), counted(1200, "item"), counted(2, "query", "queries")
    ('1 item', '1,200 items', '2 queries')
    """
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def listed(names: Iterable[object], most: int = 8) -> str:
    """
    >>> listed(["a", "b", "c"], most=2)
    "'a', 'b' and 1 more"
    """
    quoted = [repr(str(name)) for name in names]
    rest = len(quoted) - most
    return ", ".join(quoted[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def shortened(text: str, longest: int) -> str:
    """Unlike `textwrap.shorten`, it keeps the start of a text that has no spaces.

    >>> shortened("abcde", 5), shortened("abcdef", 5)
    ('abcde', 'abcd…')
    """
    return text if len(text) <= longest else f"{text[: longest - 1]}…"
