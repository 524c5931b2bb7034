"""The one serialiser: plain data as JSON values.

A dataclass or a named tuple becomes an object with one key per field. A class whose JSON differs
from its fields declares its keys with `json_keys`.
"""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass
from datetime import datetime
from enum import Enum
from operator import attrgetter
from pathlib import PurePath
from typing import Any, TypeVar

from annotool.model.messages import Message, Notice
from annotool.model.values import Span, are_plain, span_object

T = TypeVar("T")


@dataclass(frozen=True)
class _Keys:
    # The attribute behind each key, which may be dotted.
    attributes: Mapping[str, str]
    optional: Collection[str] = ()
    inline: str | None = None


def json_keys(
    *names: str, optional: Collection[str] = (), inline: str | None = None, **renamed: str
) -> Callable[[type[T]], type[T]]:
    """Declare the keys of a class's JSON.

    `names` are fields or properties. `renamed` gives further keys, each with the attribute that
    it is read from. A key in `optional` is left out where its value is None. `inline` names a
    mapping whose keys, which depend on the data, are added.

    >>> @json_keys("name", "note", year="born.year", optional=["note"])
    ... @dataclass
    ... class Person:
    ...     name: str
    ...     born: datetime
    ...     note: str | None = None
    >>> json_data(Person("Ada", datetime(1815, 12, 10)))
    {'name': 'Ada', 'year': 1815}
    """
    keys = _Keys({name: name for name in [*names, *optional]} | renamed, optional, inline)

    def declare(cls: type[T]) -> type[T]:
        setattr(cls, "_json_keys", keys)  # noqa: B010
        return cls

    return declare


def json_data(value: Any) -> Any:
    """The value as dicts, lists, strings, numbers and None. NaN becomes None.

    >>> json_data({"path": PurePath("gold.csv"), "scores": (0.5, math.nan)})
    {'path': 'gold.csv', 'scores': [0.5, None]}
    """
    match value:
        case Enum():
            return value.value
        case None | str() | int():
            return value
        case float():
            return None if math.isnan(value) else float(value)
        case Notice():
            return {"code": value.code, "message": str(value)}
        case Message() | PurePath():
            return str(value)
        case datetime():
            return value.isoformat()
        case Mapping():
            return {key: json_data(part) for key, part in value.items()}
        case Span():
            return list(value) if are_plain([value]) else span_object(value)
        case Sequence() if not hasattr(value, "_fields"):
            return [json_data(part) for part in value]
        case _ if hasattr(value, "tolist"):  # numpy's arrays and numbers
            return json_data(value.tolist())
    keys = _keys_of(value)
    parts = {key: attrgetter(attribute)(value) for key, attribute in keys.attributes.items()}
    parts |= getattr(value, keys.inline) if keys.inline else {}
    return {
        key: json_data(part)
        for key, part in parts.items()
        if part is not None or key not in keys.optional
    }


def _keys_of(value: Any) -> _Keys:
    if isinstance(keys := getattr(value, "_json_keys", None), _Keys):
        return keys
    names = [field.name for field in fields(value)] if is_dataclass(value) else value._fields
    return _Keys({name: name for name in names})
