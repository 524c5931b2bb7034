"""A table as text cells under a header, whatever it was saved as."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import cached_property
from typing import Self

import polars as pl

from annotool.formats.tables import names
from annotool.kinds import Kind
from annotool.model.arrays import BoolArray, IntArray
from annotool.model.errors import InputError
from annotool.model.messages import Message, Notice, listed
from annotool.model.typed_text import comma_separated

# The column that numbers the records, once their lists have been spread over several rows.
ROW_NUMBER = "row number"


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
    # The wording of each question, where a survey has it under the column's name.
    captions: Mapping[str, str] = field(default_factory=dict)
    # The kind of its answers, where their shape has settled it.
    kind: Kind | None = None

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
        for column in self.header:
            if names.key(names.leaf(column)) != names.key(column):
                columns.setdefault(names.key(names.leaf(column)), []).append(column)
        return columns

    def find_all(self, usual: Iterable[str]) -> list[str]:
        return [column for name in usual for column in self._by_key.get(name, ())]

    def find(self, usual: Iterable[str]) -> str | None:
        """The column with the earliest of these names, in any case or spelling."""
        return next(iter(self.find_all(usual)), None)

    def has(self, wanted: str) -> bool:
        return self._meant_by(wanted) is not None

    def column(self, wanted: str | int) -> str:
        """The column that a user means by a name or a number."""
        if found := self._meant_by(str(wanted)):
            return found
        cause = Message(
            "no_such_column",
            "There is no column {name!r}, only {columns}.",
            name=str(wanted),
            columns=listed(self.header, 20),
        )
        raise self.error(cause)

    def _meant_by(self, wanted: str) -> str | None:
        if wanted in self.header:
            return wanted
        if "[" in wanted:
            return None
        if found := self.find([names.key(wanted), names.key(unnamed(wanted))]):
            return found
        is_number = wanted.isdecimal() and 1 <= int(wanted) <= len(self.header)
        return self.header[int(wanted) - 1] if is_number else None

    def listed(self, wanted: str) -> tuple[str, ...]:
        """The column of this name, or the columns that it lists."""
        return (wanted,) if wanted in self.header else tuple(self.columns(comma_separated(wanted)))

    def columns(self, patterns: Iterable[str]) -> list[str]:
        found = []
        for pattern in patterns:
            is_pattern = "*" in pattern and pattern not in self.header
            glob = pattern.lower().replace("[", "[[]")
            matches = [
                name for name in self.header if is_pattern and fnmatchcase(name.lower(), glob)
            ]
            found += matches or [self.column(pattern)]
        return list(dict.fromkeys(found))

    def cells(self, column: str) -> list[str | None]:
        return self.frame[column].to_list()

    def where(self, rows: BoolArray) -> Self:
        if rows.all():
            return self
        return replace(self, frame=self.frame.filter(rows), lines=self.lines[rows])

    def error(self, cause: Message | str, row: int | None = None) -> InputError:
        return InputError(cause, file=self.name, line=None if row is None else int(self.lines[row]))


def varies_within(rows: pl.DataFrame, column: str, key: Sequence[str]) -> bool:
    """Whether two rows that are the same in the `key` columns differ in this one."""
    filled = rows.select(list({*key, column})).drop_nulls()
    return filled.n_unique() > filled.n_unique(list(set(key)))


def line_breaks(rows: pl.DataFrame) -> IntArray:
    """How many the cells of each row hold."""
    return rows.select(pl.sum_horizontal(pl.all().str.count_matches("\n"))).to_series().to_numpy()


def unnamed(number: int | str) -> str:
    return f"column {number}"


def is_unnamed(column: str) -> bool:
    return re.fullmatch(unnamed("[0-9]{1,6}"), column) is not None
