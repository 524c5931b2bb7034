"""A table's columns as integer codes, numbers, flags and times."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from annotool.formats.part import DETAILS
from annotool.formats.tables.table import Table
from annotool.model.arrays import BoolArray, FloatArray, IntArray

EMPTY = -1

_YES = ("true", "yes", "y", "1", "x", "vrai", "wahr")
_MOST_ROUNDS = 1000


class Coded(NamedTuple):
    # In order of appearance.
    values: pl.Series
    codes: IntArray


def coded(cells: pl.Series, *, strip: bool = False) -> Coded:
    """Each cell's index among the distinct ones, or EMPTY."""
    values = cells.unique(maintain_order=True).drop_nulls()
    if len(values) == len(cells):
        codes = np.arange(len(cells), dtype=np.int32)
    else:
        codes = cells.cast(pl.Enum(values)).to_physical().cast(pl.Int32).fill_null(EMPTY).to_numpy()
    if strip and values.str.contains(r"^\s|\s$").any():
        tidy = coded(values.str.strip_chars().replace("", None))
        return Coded(tidy.values, np.append(tidy.codes, np.int32(EMPTY))[codes])
    return Coded(values, codes)


def first_rows(codes: IntArray) -> IntArray:
    """Where each code first comes, for codes in order of appearance."""
    return np.flatnonzero(np.diff(np.maximum.accumulate(codes), prepend=EMPTY))


def flags(cells: pl.Series) -> BoolArray:
    return cells.str.strip_chars().str.to_lowercase().is_in(_YES).fill_null(False).to_numpy()


def numbers(cells: pl.Series) -> FloatArray:
    """NaN for a cell that is empty or no number."""
    plain = cells.str.strip_chars().str.replace(",", ".", literal=True)
    return plain.cast(pl.Float64, strict=False).to_numpy()


def whole_numbers(table: Table, column: str, low: int, high: int) -> IntArray:
    """EMPTY for an empty cell."""
    found = numbers(table.frame[column])
    sound = (found >= low) & (found <= high) & (found == np.floor(found))
    filled = table.frame[column].str.contains(r"\S").fill_null(False).to_numpy()
    if len(wrong := np.flatnonzero(filled & ~sound)):
        cell = table.frame[column][int(wrong[0])]
        cause = (
            f"{cell[:40]!r} in the column {column!r} is not a whole number from {low} to {high:,}."
        )
        raise table.error(cause, wrong[0])
    return np.where(sound, found, EMPTY).astype(np.int64)


def detail(table: Table, name: str, column: str) -> NDArray[Any]:
    """One of `part.DETAILS`."""
    cells = table.frame[column]
    if name == "round":
        rounds = whole_numbers(table, column, 1, _MOST_ROUNDS)
        return np.where(rounds == EMPTY, DETAILS[name], rounds).astype(np.int16)
    if name == "note":
        notes = coded(cells)
        return np.array([*notes.values, DETAILS[name]], dtype=object)[notes.codes]
    if name == "answered_at":
        return times(cells)
    return flags(cells) if name == "unsure" else numbers(cells)


def times(cells: pl.Series) -> FloatArray:
    """Unix time from ISO 8601, in UTC unless a cell says otherwise. NaN for anything else."""
    stamps = coded(cells)
    zoned = stamps.values.str.replace(" ", "T").str.replace(r"(T[0-9:.]+)$", "${1}Z")
    moments = zoned.str.to_datetime("%+", time_unit="ms", strict=False).dt.epoch("ms")
    return np.append(moments.cast(pl.Float64).to_numpy() / 1000, np.nan)[stamps.codes]
