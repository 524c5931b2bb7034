"""Which of the fields that a user gave a tool are the item's id and its text."""

import re
from collections.abc import Sequence

from annotool.formats.tables import names
from annotool.formats.tools.objects import Object
from annotool.model.errors import InputError
from annotool.model.messages import listed

_ADDRESS = re.compile(r"(?:[a-z][a-z0-9]*://|/data/|data:\w+/)\S")
_ID_NAMES = [name for name in names.ITEM if name.endswith("id") or name == "item"]


def is_address(cell: object) -> bool:
    """Whether it points to an image, a recording or a page."""
    return isinstance(cell, str) and _ADDRESS.match(cell) is not None


def text_field(items: Sequence[Object], wanted: str | None = None) -> str:
    """The field of a usual name, or else the one with the most text. Empty if there is none."""
    if wanted:
        return _named(items, wanted)
    lengths: dict[str, int] = {}
    for fields in items:
        for key, cell in fields.items():
            if isinstance(cell, str) and not (is_address(cell) and " " not in cell):
                lengths[key] = lengths.get(key, 0) + len(cell)
    by_key = {names.key(key): key for key in lengths}
    usual = (by_key[name] for name in names.TEXT if name in by_key)
    others = (key for key in lengths if names.key(key) not in _ID_NAMES)
    return next(usual, None) or max(others, key=lengths.__getitem__, default="")


def id_field(items: Sequence[Object], wanted: str | None = None) -> str | None:
    """A field that is named like an id, and has another value for each item."""
    if wanted:
        return _named(items, wanted)
    by_key = {names.key(key): key for fields in items[:1] for key in fields}
    for key in (by_key[name] for name in _ID_NAMES if name in by_key):
        ids = {cell for fields in items if isinstance(cell := fields.get(key), str | int)}
        if len(ids - {""}) == len(items):
            return key
    return None


def _named(items: Sequence[Object], wanted: str) -> str:
    keys = dict.fromkeys(key for fields in items for key in fields)
    found = wanted if wanted in keys else {names.key(k): k for k in keys}.get(names.key(wanted))
    if found is None:
        raise InputError(f"The items have no field {wanted!r}, only {listed(keys, 20)}.")
    return found
