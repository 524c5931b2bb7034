"""The kind of task, where neither an option nor a file says it."""

import json
import math
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from annotool.formats.evaluation.listing import BLANK, Listing
from annotool.kinds import CATEGORY, KINDS, MULTILABEL, RATING, SPANS, TEXT, Kind
from annotool.kinds.multilabel import SEPARATOR
from annotool.stats.spans.tags import split_tag

NOT_AVAILABLE = ("na", "n/a", "nan")

_VALUES_TO_RECOGNISE = 200
_LONGEST_LABEL = 40
_WRITTEN_COLUMNS = ("text", "transcript", "transcription", "translation", "summary", "references")


def kinds_with(measures: Sequence[str] | None) -> list[Kind]:
    """Those that have every one of the measures."""
    if not measures:
        return list(KINDS.values())
    return [kind for kind in KINDS.values() if all(map(kind.scoring.measure_named, measures))]


def recognise_kind(gold: Listing, systems: Sequence[Listing], possible: Sequence[Kind]) -> Kind:
    """The likeliest of the `possible` kinds."""
    if stated := next((side.kind for side in (gold, *systems) if side.kind), None):
        # Grades of documents can also be scored one by one, as ratings.
        return (
            RATING if stated.ordered and stated not in possible and RATING in possible else stated
        )
    likely = _likely(gold, systems)
    return next((kind for kind in (*likely, *possible) if kind in possible), likely[0])


def entries_in(raw: Any) -> list[Any] | None:
    """The entries of a list, or of a cell that holds one as JSON. None for anything else."""
    if isinstance(raw, str):
        with suppress(ValueError, RecursionError):
            return json.loads(raw) if raw.startswith("[") else None
        return None
    return list(raw) if hasattr(raw, "__iter__") else None


def number_in(raw: Any) -> float | None:
    """
    >>> number_in("2,5"), number_in("two")
    (2.5, None)
    """
    with suppress(TypeError, ValueError, OverflowError):
        number = float(raw.replace(",", ".") if isinstance(raw, str) else raw)
        return number if math.isfinite(number) else None
    return None


def _likely(gold: Listing, systems: Sequence[Listing]) -> list[Kind]:
    wanted, said = _sample(gold), [value for side in systems for value in _sample(side)]
    if any(entries_in(value) is not None for value in chain(wanted, said)):
        return _of_lists(wanted, said)
    numbers = [number_in(value) for value in wanted if str(value).lower() not in NOT_AVAILABLE]
    if None not in numbers:
        between = [n for n in map(number_in, said) if n is not None and n % 1]
        measured = any(n and n % 1 for n in numbers) or (between and len(set(numbers)) > 2)
        return [RATING, CATEGORY] if measured else [CATEGORY, RATING]
    if _written(gold, wanted, said):
        return [TEXT, CATEGORY, MULTILABEL]
    if any(SEPARATOR in str(value) for value in chain(wanted, said)):
        return [MULTILABEL, CATEGORY]
    return [CATEGORY]


def _sample(side: Listing) -> list[Any]:
    values = (
        value for value in side.outputs.values if not (isinstance(value, str) and value == BLANK)
    )
    return list(islice(values, _VALUES_TO_RECOGNISE))


def _of_lists(wanted: list[Any], said: list[Any]) -> list[Kind]:
    if all(isinstance(value, str) and entries_in(value) is None for value in said) and any(
        len(value.split()) > 2 for value in said
    ):
        return [TEXT, MULTILABEL]
    lists = [entries for value in chain(wanted, said) if (entries := entries_in(value))]
    entries = list(chain.from_iterable(lists))
    if any(isinstance(entry, list | tuple | dict) for entry in entries):
        return [SPANS]
    if not all(isinstance(entry, str) for entry in entries):
        return [MULTILABEL]
    prefixed = any(split_tag(entry)[1] != entry for entry in entries)
    repeats = any(len(set(entries)) < len(entries) for entries in lists)
    return [SPANS, MULTILABEL] if prefixed or repeats else [MULTILABEL, SPANS]


def _written(gold: Listing, wanted: list[Any], said: list[Any]) -> bool:
    """Labels are short and come again; texts have several words and seldom do."""
    if not all(isinstance(value, str) for value in wanted):
        return False
    if gold.column in _WRITTEN_COLUMNS:
        return True
    texts = {str(value).strip() for value in chain(wanted, said)}
    distinct = set(gold.outputs.values)
    shared = 2 * sum(value in distinct for value in said) >= len(said)
    if 2 * len(distinct) <= len(gold) and shared and gold.format != "lines":
        return any(len(text) > 3 * _LONGEST_LABEL for text in texts)
    if any(len(text) > _LONGEST_LABEL or len(text.split()) > 3 for text in texts):
        return True
    phrases = any(len(text.split()) > 1 for text in texts)
    return (
        phrases
        and gold.column not in ("label", "class", "category")
        and not set(said) <= set(wanted)
    )
