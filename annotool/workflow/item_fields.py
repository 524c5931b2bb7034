"""An item field as numbers, or as groups."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from annotool.formats.cell_parsing import NOT_AVAILABLE
from annotool.formats.spelling import spelling_key, unify
from annotool.model.arrays import FloatArray, IntArray
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import listed
from annotool.model.sample import LENGTH, WORDS

_NO_VALUE = "(empty)"
_NO_NUMBER = NOT_AVAILABLE | {"", _NO_VALUE}
_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?")


class Groups(NamedTuple):
    names: Sequence[str]
    # Each item's position in `names`, none of which is unused.
    group: IntArray


def field_names(items: Items) -> list[str]:
    of_texts = [LENGTH, WORDS] if any(text is not None for text in items.texts or ()) else []
    return list(dict.fromkeys([*items.fields, *of_texts]))


def field_named(items: Items, wanted: str) -> str:
    if wanted in items.fields:
        # Listing all names would load the texts.
        return wanted
    names = field_names(items)
    alike = [name for name in names if spelling_key(name) == spelling_key(wanted)]
    if not alike:
        raise InputError(
            "no_such_field",
            "The items have no field {name!r}. Their fields: {known}.",
            name=wanted,
            known=listed(names, 20) or "none",
        )
    return wanted if wanted in alike else alike[0]


def cells_of(items: Items, name: str, indexes: IntArray) -> list[Any]:
    if name in items.fields:
        column = list(items.fields[name])
    else:
        texts = (text or "" for text in items.texts or ())
        column = list(map(len, texts if name == LENGTH else map(str.split, texts)))
    return [column[index] for index in indexes.tolist()]


def numbers_of(cells: Sequence[Any], name: str) -> FloatArray:
    """NaN where an item has none.

    >>> numbers_of([3, "0,5", None, "NA"], "score").tolist()
    [3.0, 0.5, nan, nan]
    >>> numbers_of(["1,200", "2.5"], "score").tolist()
    [1200.0, 2.5]
    """
    texts = ("" if cell is None else str(cell).strip() for cell in cells)
    comma = "" if _commas_group_thousands(cells, name) else "."
    return np.array([_number(text, comma, name) for text in texts], dtype=float)


def numbers_if_any(cells: Sequence[Any]) -> FloatArray | None:
    try:
        numbers = numbers_of(cells, "")
    except InputError:
        return None
    return None if np.isnan(numbers).all() else numbers


def groups_of(cells: Sequence[Any]) -> Groups:
    """Numbers in order, words by frequency. Case and spacing make no difference."""
    spellings = ["" if cell is None else str(cell) for cell in cells]
    name_of = unify(spelling for spelling, _ in Counter(spellings).most_common())
    names = [name_of[spelling] or _NO_VALUE for spelling in spellings]
    distinct = [name for name, _ in Counter(names).most_common()]
    if (numbers := numbers_if_any(distinct)) is not None:
        distinct = [distinct[n] for n in np.argsort(numbers, kind="stable")]
    number_of = {name: n for n, name in enumerate(distinct)}
    return Groups(distinct, np.array([number_of[name] for name in names]))


def bands_of(numbers: FloatArray, edges: FloatArray) -> Groups:
    """A band runs from its edge up to the next, and the last one to the largest number."""
    known = ~np.isnan(numbers)
    band = np.where(known, np.searchsorted(edges, numbers, side="right"), len(edges) + 1)
    used, group = np.unique(band, return_inverse=True)
    members = [numbers[band == number] for number in used]
    names = [_range_text(part.min(), part.max()) for part in members]
    return Groups(names, group)


def _range_text(low: float, high: float) -> str:
    if math.isnan(low):
        return _NO_VALUE
    return f"{low:,.10g}" if low == high else f"{low:,.10g} to {high:,.10g}"


def _commas_group_thousands(cells: Sequence[Any], name: str) -> bool:
    with_commas = [cell.strip() for cell in cells if isinstance(cell, str) and "," in cell]
    if not with_commas or not all(map(_THOUSANDS.fullmatch, with_commas)):
        return False
    if any("." in text or text.count(",") > 1 for text in cells if isinstance(text, str)):
        return True
    raise InputError(
        "doubtful_comma",
        "In the field {name!r}, the comma of {cell!r} may mark thousands or decimals. "
        "Write the numbers without commas.",
        name=name,
        cell=with_commas[0],
    )


def _number(text: str, comma: str, name: str) -> float:
    if text.lower() in _NO_NUMBER:
        return math.nan
    try:
        number = float(text.replace(",", comma))
    except ValueError:
        number = math.inf
    if not math.isfinite(number):
        raise InputError(
            "not_a_number",
            "The field {name!r} must hold numbers, but holds {cell!r}.",
            name=name,
            cell=text[:40],
        )
    return number
