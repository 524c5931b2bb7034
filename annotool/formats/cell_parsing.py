"""How people type numbers, lists of labels and "no answer" into cells."""

import ast
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from numbers import Real
from typing import Any

import numpy as np

from annotool import kinds
from annotool.formats.spelling import spelling_key
from annotool.kinds import Kind

_NUMBER = re.compile(r"\s*[-+−]?(?:[0-9]+(?:[.,][0-9]*)?|[.,][0-9]+)(?:[eE][-+]?[0-9]{1,2})?\s*")
# Each is also a real tag somewhere.
NOT_AVAILABLE = frozenset({"na", "n/a", "#n/a", "n.a.", "<na>", "nan"})
NOT_A_NUMBER = NOT_AVAILABLE | {".", "-", "*"}
# What programs write in a column of numbers where they have none.
NULLS = NOT_AVAILABLE | {"", "null", "none"}
YES = ("true", "yes", "y", "1", "1.0", "x", "vrai", "wahr")
NO = ("false", "no", "n", "0", "faux", "falsch")

_PYTHON_TO_JSON = {"(": "[", ")": "]", "True": "true", "False": "false", "None": "null"}
_PYTHON_TOKEN = re.compile(r"""(?<!\\)(['"])(?:\\.|(?!\1)[^\\])*+\1|[()]|True|False|None""")
_SURE_SEPARATORS = ("|", " --- ", "\n")
# These also occur within one label, as in "Yes, definitely".
_LIKELY_SEPARATORS = (";", ",")

_SAMPLE_SIZE = 5_000


def number_in(cell: Any) -> float | None:
    """
    >>> number_in("3,5"), number_in(" -2 "), number_in("3 stars")
    (3.5, -2.0, None)
    """
    if isinstance(cell, str):
        return float(cell.replace(",", ".").replace("−", "-")) if _NUMBER.fullmatch(cell) else None
    is_number = isinstance(cell, float) or (isinstance(cell, Real) and not isinstance(cell, bool))
    return float(cell) if is_number and abs(cell) < 1e300 else None


def is_missing(value: Any) -> bool:
    """Whether a Python value is None, NaN or pandas' NA."""
    if isinstance(value, float | np.floating):
        return bool(np.isnan(value))
    # By name, as pandas need not be installed.
    return value is None or type(value).__name__ == "NAType"


def list_in(cell: Any) -> list[Any] | None:
    """The entries of a list, which may be written as in JSON or as pandas saves it.

    >>> list_in('["a", "b"]'), list_in("['a', 'b']"), list_in("[unclear]")
    (['a', 'b'], ['a', 'b'], None)
    >>> list_in(str([(0, 3, "joy (mild)"), "don't", None]))
    [[0, 3, 'joy (mild)'], "don't", None]
    """
    if not isinstance(cell, str):
        return list(cell) if isinstance(cell, list | tuple | set | frozenset) else None
    return _literal(cell) if cell.startswith("[") else None


def object_in(cell: str) -> dict[str, Any] | None:
    """An object, which may be written as in JSON or as pandas saves it.

    >>> object_in('{"a": 1}'), object_in("{'a': 1}"), object_in("{unclear}")
    ({'a': 1}, {'a': 1}, None)
    """
    return _literal(cell) if cell.startswith("{") else None


def _literal(cell: str) -> Any:
    """`ast.literal_eval` is slow, and would read NumPy's ['a' 'b'] as ['ab']."""
    with suppress(ValueError, RecursionError):
        return json.loads(cell)
    # Without these, [None] is more likely a label than a list.
    if "'" in cell or "(" in cell:
        with suppress(ValueError, RecursionError, SyntaxError):
            return json.loads(_PYTHON_TOKEN.sub(_as_json, cell))
    return None


def _as_json(found: re.Match[str]) -> str:
    if (token := found[0]) in _PYTHON_TO_JSON:
        return _PYTHON_TO_JSON[token]
    text = ast.literal_eval(token) if "\\" in token else token[1:-1]
    # A lone surrogate is no text, and raises here.
    return json.dumps(text.encode().decode())


def split_labels(cell: str, separator: str) -> list[str]:
    return [label for part in cell.split(separator) if (label := part.strip())]


def separator_in(cells: Sequence[str], *, surely_several: bool) -> str | None:
    """What stands between labels, if cells list several.

    >>> separator_in(["joy", "fear", "joy; fear"], surely_several=False)
    ';'
    >>> separator_in(["Yes, a lot", "No"], surely_several=False)
    """
    for separator in (*_SURE_SEPARATORS, *_LIKELY_SEPARATORS):
        listed = [split_labels(cell, separator) for cell in cells if separator in cell]
        if not listed:
            continue
        alone = {spelling_key(cell) for cell in cells if separator not in cell}
        uses = Counter(spelling_key(label) for labels in listed for label in labels)
        known = uses.keys() & alone
        if separator in _SURE_SEPARATORS:
            known |= {label for label, count in uses.items() if count > 1}
            enough = 1
        else:
            enough = len(uses) // 2 + 1
        if surely_several or len(known) >= enough:
            return separator
    return None


def guess_kind(values: Sequence[Any], answers: int, labels: Sequence[str] = ()) -> Kind:
    """`values` are those of `answers` rows, each listed once. `labels` are the declared ones.

    Whole numbers are as often codes for classes as grades, so they do not make a rating.
    """

    def unknown() -> Iterator[Any]:
        return (value for value in values if not isinstance(value, str) or value not in labels)

    sample = list(islice(unknown(), _SAMPLE_SIZE))
    if lists := [entries for value in sample if (entries := list_in(value)) is not None]:
        nested = any(isinstance(entry, list | tuple | dict) for each in lists for entry in each)
        return kinds.SPANS if nested else kinds.MULTILABEL
    found = list(map(number_in, unknown()))
    numbers = [number for number in found if number is not None]
    if len(numbers) * 2 > len(found) and not _are_lists_of_codes(sample):
        is_whole = labels or all(number.is_integer() for number in numbers)
        return kinds.CATEGORY if is_whole else kinds.RATING
    cells = [value for value in sample if isinstance(value, str)]
    if not labels and len(found) * 3 > answers and _are_prose(cells):
        return kinds.TEXT
    if separator_in([*cells, *labels], surely_several=False) not in _separators_within(labels):
        return kinds.MULTILABEL
    return kinds.CATEGORY


def doubtful_comma(values: Sequence[Any]) -> int | None:
    """The first of values such as "1,3", if all of them could as well be two codes in order."""
    pairs = {n: v.split(",") for n, v in enumerate(values) if isinstance(v, str) and "," in v}
    codes = [[part.strip() for part in pair] for pair in pairs.values()]
    in_order = all(len(pair) == 2 and pair[0] < pair[1] and pair[1] in values for pair in codes)
    return min(pairs) if in_order and any(pair[1] != "5" for pair in codes) else None


def _are_lists_of_codes(values: Sequence[Any]) -> bool:
    """A cell such as 1,2 is a decimal, unless the file also has the likes of 1,2,3 or 1;2."""
    others = [value for value in values if isinstance(value, str) and number_in(value) is None]
    return any(value[:1].isdigit() and set(value) & set(",;|") for value in others)


def _are_prose(cells: Sequence[str]) -> bool:
    spaced = sum(
        cell.count(" ") >= 3 or (len(cell) > 11 and max(cell) > "\u0e00") for cell in cells
    )
    return len(cells) > 3 and spaced * 2 > len(cells) and not any("|" in cell for cell in cells[:3])


def _separators_within(labels: Sequence[str]) -> set[str | None]:
    return {None, separator_in(labels, surely_several=True)}
