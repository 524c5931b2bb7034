"""What the kinds share in handling values: spellings of numbers, labels and lists."""

import json
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, Protocol

from annotool.model.errors import InputError
from annotool.model.task import Task
from annotool.model.values import Value

_to_json = json.JSONEncoder(ensure_ascii=False).encode


class ValueOperations(Protocol):
    """What a facet may ask of its `Kind`, which it cannot import."""

    def coerce(self, task: Task, raw: Any) -> Value: ...

    def relabel(self, value: Any, names: Mapping[str, str]) -> Value: ...

    def labels_among(self, values: Iterable[Any]) -> list[str]: ...


def number_text(number: float) -> str:
    """The shortest text that reads back as the number.

    >>> number_text(3.0), number_text(0.25)
    ('3', '0.25')
    """
    return repr(float(number)).removesuffix(".0")


def label_name(raw: Any) -> str:
    """A label as text, so that 1, 1.0 and "1" are one label."""
    if isinstance(raw, str) and raw:
        return str(raw)
    if isinstance(raw, Real) and not isinstance(raw, bool) and raw == raw:
        return str(raw) if isinstance(raw, int) else number_text(float(raw))
    if isinstance(raw, bool):
        return str(raw)
    raise InputError("not_a_label", "{value!r} is not a label.", value=raw)


def list_cell(entries: Iterable[object]) -> str:
    return _to_json(list(entries))


def entries_of(raw: Any, what: str) -> list[Any]:
    """The entries of a collection, or of a cell that `list_cell` wrote."""
    if isinstance(raw, (list, tuple)):
        return list(raw)
    try:
        entries = json.loads(raw) if isinstance(raw, str) else raw
    except (ValueError, RecursionError):
        entries = None
    if not isinstance(entries, Iterable) or isinstance(entries, str | Mapping):
        raise InputError(
            "not_a_list", "{value!r} is not a list of {what}.", value=str(raw)[:80], what=what
        )
    return list(entries)
