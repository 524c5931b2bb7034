"""The log-probability that a language model gave each token."""

import math
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from annotool.formats.cell_parsing import NULLS
from annotool.formats.json_records import json_records, looks_like_json
from annotool.formats.options import ReadOptions
from annotool.formats.source import TABLE_SUFFIXES, Source
from annotool.formats.tables import names, read_table
from annotool.model.arrays import FloatArray
from annotool.model.errors import InputError
from annotool.model.messages import listed

_NAMES = ("tokenlogprobs", "logprobs", "logprob", "logprobability", "logprobabilities", "logp")
# Where the replies of the common APIs keep them.
_CONTAINERS = ("choices", "content", "tokens")


def read_log_probabilities(source: Source, options: ReadOptions) -> FloatArray:
    """From JSON, a table with a `logprob` column, lines of numbers, or `token number` lines."""
    cells: Iterator[tuple[int, Any]]
    if looks_like_json(source):
        cells = ((line, cell) for line, record in json_records(source) for cell in _within(record))
    elif source.suffix in TABLE_SUFFIXES:
        cells = _in_table(source, options)
    else:
        cells = _in_lines(source.text)
    return log_probabilities_of(cells, source.name)


def log_probabilities_of(cells: Iterable[tuple[int | None, Any]], file: str | None) -> FloatArray:
    """`cells` come with their lines. NaN stands for a token without a value."""
    numbers = []
    for line, cell in cells:
        number = math.nan if str(cell).strip().lower() in NULLS else _number(cell)
        if number is None or number > 0:
            raise InputError(
                "bad_log_probability",
                "{cell!r} is not a log-probability, a number of 0 or less.",
                cell=str(cell)[:40],
                file=file,
                line=line,
            )
        numbers.append(number)
    if np.isnan(numbers).all():
        raise InputError(
            "no_log_probabilities",
            "There are no log-probabilities. Give them the name logprob.",
            file=file,
        )
    return np.array(numbers)


def _within(value: Any) -> Iterator[Any]:
    if isinstance(value, Mapping):
        by_key = {names.key(name): entry for name, entry in value.items()}
        found = next((by_key[key] for key in _NAMES + _CONTAINERS if key in by_key), None)
        yield from _within(found)
    elif isinstance(value, list):
        for entry in value:
            yield from _within(entry)
    else:
        yield value


def _in_table(source: Source, options: ReadOptions) -> Iterator[tuple[int, Any]]:
    table = read_table(source, options)
    column = table.find(_NAMES)
    if column is None and table.has_header and len(table.header) > 1:
        raise InputError(
            "no_log_probabilities",
            "No column is called logprob; there are {columns}.",
            columns=listed(table.header),
            file=table.name,
        )
    for line, cell in zip(table.lines, table.cells(column or table.header[-1]), strict=True):
        parts = cell.strip("[]").split(",") if cell and cell.startswith("[") else [cell]
        yield from ((int(line), part) for part in parts)


def _in_lines(text: str) -> Iterator[tuple[int, str]]:
    rows = [(line, words) for line, row in enumerate(text.split("\n"), 1) if (words := row.split())]
    if rows and names.key(rows[0][1][-1]) in _NAMES:
        del rows[0]
    # Judged over the whole file, as a token may itself be a number.
    with_tokens = any(len(words) > 1 and not _is_value(words[0]) for _, words in rows)
    for line, words in rows:
        yield from ((line, word) for word in (words[-1:] if with_tokens else words))


def _is_value(word: str) -> bool:
    return word.lower() in NULLS or _number(word) is not None


def _number(cell: Any) -> float | None:
    """Unlike a rating, it may be -inf or have a large exponent."""
    try:
        number = float(str(cell).replace(",", ".").replace("−", "-"))
    except ValueError:
        return None
    return None if math.isnan(number) else number
