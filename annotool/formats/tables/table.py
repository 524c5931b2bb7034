"""A table as text cells under a header, whatever it was saved as."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Self

import polars as pl

from annotool.formats.tables import names
from annotool.model.arrays import BoolArray, IntArray
from annotool.model.errors import InputError
from annotool.model.messages import Notice, listed


@dataclass(frozen=True)
class Table:
    """Every column holds strings, with null for an empty cell. No row is empty."""

    name: str
    frame: pl.DataFrame
    # Where each row starts in its file.
    lines: IntArray
    has_header: bool = True
    # Of a CSV or TSV file.
    separator: str | None = None
    notices: Sequence[Notice] = ()

    def __len__(self) -> int:
        return self.frame.height

    @cached_property
    def header(self) -> list[str]:
        return self.frame.columns

    @cached_property
    def _by_key(self) -> dict[str, list[str]]:
        columns: dict[str, list[str]] = {}
        for column in self.header:
            columns.setdefault(names.key(column), []).append(column)
        return columns

    def find_all(self, usual: Iterable[str]) -> list[str]:
        return [column for name in usual for column in self._by_key.get(name, ())]

    def find(self, usual: Iterable[str]) -> str | None:
        """The column with the earliest of these names, in any case or spelling."""
        return next(iter(self.find_all(usual)), None)

    def column(self, wanted: str | int) -> str:
        """The column that a user means by a name or a number."""
        wanted = str(wanted)
        if wanted in self.header:
            return wanted
        if found := self.find([names.key(wanted), names.key(unnamed(wanted))]):
            return found
        if wanted.isdecimal() and 1 <= int(wanted) <= len(self.header):
            return self.header[int(wanted) - 1]
        raise self.error(f"There is no column {wanted!r}, only {listed(self.header, 20)}.")

    def columns(self, patterns: Iterable[str]) -> list[str]:
        found = []
        for pattern in patterns:
            matches = [name for name in self.header if fnmatchcase(name.lower(), pattern.lower())]
            found += matches if "*" in pattern and matches else [self.column(pattern)]
        return list(dict.fromkeys(found))

    def cells(self, column: str) -> list[str | None]:
        return self.frame[column].to_list()

    def varies_within(self, column: str, key: Sequence[str]) -> bool:
        """Whether two rows that are the same in the `key` columns differ in this one."""
        filled = self.frame.select(list({*key, column})).drop_nulls()
        return filled.n_unique() > filled.n_unique(list(set(key)))

    def tells_apart(self, column: str, key: str) -> bool:
        """Whether `key` recurs, and this column differs each time, but for the odd duplicate."""
        recurs = self.frame[key].n_unique() * 4 <= len(self) * 3
        return recurs and self.frame.n_unique([key, column]) >= 0.98 * len(self)

    def where(self, rows: BoolArray) -> Self:
        if rows.all():
            return self
        return replace(self, frame=self.frame.filter(rows), lines=self.lines[rows])

    def error(self, cause: str, row: int | None = None) -> InputError:
        return InputError(cause, self.name, None if row is None else int(self.lines[row]))


def unnamed(number: int | str) -> str:
    return f"column {number}"


def is_unnamed(column: str) -> bool:
    return re.fullmatch(unnamed("[0-9]{1,6}"), column) is not None
