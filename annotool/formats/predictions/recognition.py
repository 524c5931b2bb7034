"""The kind of task, where neither an option nor a file says it."""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from annotool.formats.cell_parsing import NOT_AVAILABLE, list_in
from annotool.formats.predictions.base import BLANK, Predictions
from annotool.kinds import CATEGORY, KINDS, MULTILABEL, RATING, SPANS, TEXT, Kind
from annotool.kinds.multilabel import SEPARATOR
from annotool.stats.spans.tags import split_tag

_VALUES_TO_RECOGNISE = 200
_LONGEST_LABEL = 40
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_WRITTEN_COLUMNS = ("text", "transcript", "transcription", "translation", "summary", "references")


def kinds_with(measures: Sequence[str] | None) -> list[Kind]:
    """Those that have every one of the measures."""
    if not measures:
        return list(KINDS.values())
    return [kind for kind in KINDS.values() if all(map(kind.scoring.measure_named, measures))]


def recognise_kind(
    gold: Predictions, systems: Sequence[Predictions], possible: Sequence[Kind]
) -> Kind:
    """The likeliest of the `possible` kinds."""
    if stated := next((side.kind for side in (gold, *systems) if side.kind), None):
        # Grades of documents can also be scored one by one, as ratings.
        as_ratings = stated.ordered and stated not in possible and RATING in possible
        return RATING if as_ratings else stated
    likely = _likely(gold, systems)
    return next((kind for kind in (*likely, *possible) if kind in possible), likely[0])


def entries_in(raw: Any) -> list[Any] | None:
    """The entries of a list, or of a cell that holds one. None for anything else."""
    if isinstance(raw, str):
        return list_in(raw)
    return list(raw) if hasattr(raw, "__iter__") else None


def finite_number(raw: Any) -> float | None:
    """Whatever `float` takes, as programs write True and 1e-300; and a decimal comma.

    >>> finite_number("2,5"), finite_number("two")
    (2.5, None)
    """
    with suppress(TypeError, ValueError, OverflowError):
        number = float(raw.replace(",", ".") if isinstance(raw, str) else raw)
        return number if math.isfinite(number) else None
    return None


def _likely(gold: Predictions, systems: Sequence[Predictions]) -> list[Kind]:
    wanted, said = _sample(gold), [value for side in systems for value in _sample(side)]
    if gold.format is None and any(entries_in(value) is not None for value in chain(wanted, said)):
        return _of_lists(wanted, said, _equally_long(gold, systems[0]))
    if said and not wanted and _written(gold, said, said):
        return [TEXT]
    numbers = [finite_number(value) for value in wanted if str(value).lower() not in NOT_AVAILABLE]
    if None not in numbers:
        return [RATING, CATEGORY] if _measured(set(numbers), said) else [CATEGORY, RATING]
    # One slip among measurements should be named as such, and not make texts of them all.
    if 2 * sum(number is not None and number % 1 > 0 for number in numbers) > len(numbers):
        return [RATING, CATEGORY]
    if _written(gold, wanted, said):
        return [TEXT, CATEGORY, MULTILABEL]
    if any(SEPARATOR in str(value) for value in chain(wanted, said)):
        return [MULTILABEL, CATEGORY]
    return [CATEGORY]


def _measured(gold: set[Any], said: list[Any]) -> bool:
    """Fractions mean ratings, unless they are a system's scores for a gold of yes and no."""
    fractions = any(number % 1 for number in filter(None, map(finite_number, said)))
    return any(number % 1 for number in gold) or (
        fractions and not (gold <= {0, 1} or gold == {-1, 1})
    )


def _equally_long(gold: Predictions, system: Predictions) -> bool:
    """Whether the first items have lists of one length on both sides."""
    rows = range(min(len(gold), len(system), _VALUES_TO_RECOGNISE))
    lists = ((entries_in(gold.outputs[row]), entries_in(system.outputs[row])) for row in rows)
    return all(len(a or ()) == len(b or ()) for a, b in lists)


def _sample(side: Predictions) -> list[Any]:
    values = (
        value for value in side.outputs.values if not (isinstance(value, str) and value == BLANK)
    )
    return list(islice(values, _VALUES_TO_RECOGNISE))


def _of_lists(wanted: list[Any], said: list[Any], equally_long: bool) -> list[Kind]:
    if all(isinstance(value, str) and entries_in(value) is None for value in said) and any(
        len(value.split()) > 1 for value in said
    ):
        return [TEXT, MULTILABEL]
    lists = [entries for value in chain(wanted, said) if (entries := entries_in(value))]
    entries = list(chain.from_iterable(lists))
    held = set(map(type, entries))
    if any(issubclass(one, list | tuple | dict) for one in held):
        return [SPANS]
    if not all(issubclass(one, str) for one in held):
        return [MULTILABEL]
    prefixed = any(split_tag(entry)[1] != entry for entry in set(entries))
    repeats = any(len(set(entries)) < len(entries) for entries in lists)
    in_sequence = equally_long and any(isinstance(v, list) and v != sorted(v) for v in wanted)
    return [SPANS, MULTILABEL] if prefixed or repeats or in_sequence else [MULTILABEL, SPANS]


def _written(gold: Predictions, wanted: list[Any], said: list[Any]) -> bool:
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
    words = max(map(_words_in, texts))
    if words > 3 or any(len(text) > _LONGEST_LABEL for text in texts):
        return True
    named_labels = gold.column in ("label", "class", "category")
    phrases = len(distinct) == len(gold) and min(map(_words_in, texts)) == 2
    unlike_labels = phrases or not set(said) <= set(wanted)
    return not named_labels and (words == 3 or (words == 2 and unlike_labels))


def _words_in(text: str) -> int:
    """Roughly. Chinese and Japanese have no spaces, and about two characters to a word."""
    return max(len(text.split()), len(_UNSPACED.findall(text)) // 2)
