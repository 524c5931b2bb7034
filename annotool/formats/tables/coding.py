"""A table's columns as integer codes, numbers, flags and times."""

import re
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from annotool.formats.cell_parsing import YES
from annotool.formats.raw_answers import DETAILS
from annotool.formats.tables.table import Table
from annotool.model.arrays import MISSING, BoolArray, FloatArray, IntArray
from annotool.model.batch import Purpose
from annotool.model.messages import Message
from annotool.model.preferences import order_in

_MAX_ROUNDS = 1000
_SAMPLE = 1000
_EARLY_ROWS = 20_000


class Coded(NamedTuple):
    # In order of appearance.
    values: pl.Series
    codes: IntArray


def coded(cells: pl.Series, *, strip: bool = False) -> Coded:
    """Each cell's index among the distinct ones, or MISSING."""
    top = cells.head(_SAMPLE)
    if len(top.rle()) * 2 < len(top):
        # A table sorted by this column has runs, of which only the first cells need hashing.
        runs = cells.rle_id().to_numpy().view(np.int32)
        values, codes = _numbered(cells.filter(np.diff(runs, prepend=MISSING) > 0))
        codes = codes[runs]
    else:
        values, codes = _numbered(cells)
    if strip and not (bare := values.str.strip_chars()).equals(values):
        values, tidy = _numbered(bare.replace("", None))
        codes = np.append(tidy, np.int32(MISSING))[codes]
    return Coded(values, codes)


def _numbered(cells: pl.Series) -> Coded:
    # Labels and annotators have mostly all come by the end of the first rows.
    early = cells.head(min(len(cells) // 10, _EARLY_ROWS))
    if len(distinct := early.drop_nulls().unique(maintain_order=True)) * 10 < len(early):
        found = cells.cast(pl.Enum(distinct), strict=False).to_physical()
        if found.null_count() == cells.null_count():
            return Coded(distinct, found.cast(pl.Int32).fill_null(MISSING).to_numpy())
    # Gathering from several chunks would copy the texts.
    first = _first_alike(cells := cells.rechunk())
    is_new = (first == np.arange(len(first), dtype=np.int32)) & cells.is_not_null().to_numpy()
    codes = np.where(is_new, np.cumsum(is_new, dtype=np.int32) - 1, MISSING)
    return Coded(cells.filter(is_new), codes[first])


def _first_alike(cells: pl.Series, seed: int = 0) -> IntArray:
    """For each row, the first with the same cell. Grouping in polars takes twice the memory."""
    first = _first_equal(cells.hash(seed).to_numpy())
    again = first != np.arange(len(first), dtype=np.int32)
    is_sound = cells.gather(first[again]).equals(cells.filter(again))
    return first if is_sound else _first_alike(cells, seed + 1)


def _first_equal(keys: NDArray[Any]) -> IntArray:
    order = np.argsort(keys).astype(np.int32)
    keys = keys[order]
    starts = np.flatnonzero(np.append(len(keys) > 0, keys[1:] != keys[:-1]))
    first = np.empty_like(order)
    first[order] = np.repeat(np.minimum.reduceat(order, starts), np.diff(starts, append=len(keys)))
    return first


def flags(cells: pl.Series) -> BoolArray:
    return cells.str.strip_chars().str.to_lowercase().is_in(YES).fill_null(False).to_numpy()


def as_numbers(cells: pl.Series) -> pl.Series:
    """Null wherever a cell is no number. A decimal comma is as good as a point."""
    numbers = cells.cast(pl.Float64, strict=False)
    if numbers.null_count() == cells.null_count():
        return numbers
    return cells.str.strip_chars().str.replace(",", ".").cast(pl.Float64, strict=False)


def numbers(cells: pl.Series) -> FloatArray:
    """NaN for a cell that is empty or no number."""
    return as_numbers(cells).to_numpy()


def are_close(stated: FloatArray, exact: FloatArray) -> bool:
    """Whether nearly all of the stated figures are the exact ones, to one decimal or more."""
    return len(exact) >= 5 and np.isclose(stated, exact, atol=0.051).mean() >= 0.95


def whole_numbers(table: Table, column: str, low: int, high: int) -> IntArray:
    """MISSING for an empty cell."""
    found = numbers(table.frame[column])
    sound = (found >= low) & (found <= high) & (found == np.floor(found))
    filled = table.frame[column].str.contains(r"\S").fill_null(False).to_numpy()
    if len(wrong := np.flatnonzero(filled & ~sound)):
        cell = table.frame[column][int(wrong[0])]
        cause = Message(
            "not_a_whole_number",
            "{cell!r} in the column {column!r} is not a whole number from {low} to {high:,}.",
            cell=cell[:40],
            column=column,
            low=low,
            high=high,
        )
        raise table.error(cause, wrong[0])
    return np.where(sound, found, MISSING).astype(np.int32)


def detail(table: Table, name: str, column: str) -> NDArray[Any]:
    """One of `raw_answers.DETAILS`."""
    cells = table.frame[column]
    if name == "round":
        rounds = whole_numbers(table, column, 1, _MAX_ROUNDS)
        return np.where(rounds == MISSING, DETAILS[name], rounds).astype(np.int16)
    if name == "purpose":
        return np.maximum(purposes(cells), 0)
    if name == "note":
        notes = coded(cells)
        return np.array([*notes.values, DETAILS[name]], dtype=object)[notes.codes]
    if name == "shown":
        orders = coded(cells)
        codes = [order_in(order) or MISSING for order in orders.values]
        return np.array([*codes, MISSING], np.int64)[orders.codes]
    if name == "answered_at":
        return times(cells)
    return flags(cells) if name in ("unsure", "assisted") else numbers(cells)


def purposes(cells: pl.Series) -> IntArray:
    """Each cell's `Purpose`, or MISSING for another word. An empty cell is independent."""
    known = {purpose.word: purpose for purpose in Purpose}
    words = coded(cells)
    spelt = (re.sub("[ -]", "_", word.strip().lower()) for word in words.values)
    codes = [*(known.get(word, MISSING) for word in spelt), Purpose.INDEPENDENT]
    return np.array(codes, np.int8)[words.codes]


def times(cells: pl.Series) -> FloatArray:
    """Unix time from ISO 8601, in UTC unless a cell says otherwise. NaN for anything else."""
    stamps = coded(cells)
    zoned = stamps.values.str.replace(" ", "T").str.replace(r"(T[0-9:.]+)$", "${1}Z")
    moments = zoned.str.to_datetime("%+", time_unit="ms", strict=False).dt.epoch("ms")
    return np.append(moments.cast(pl.Float64).to_numpy() / 1000, np.nan)[stamps.codes]
