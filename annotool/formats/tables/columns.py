"""A table's columns that have no role yet."""

from collections.abc import Iterable

from annotool.formats.options import ReadOptions
from annotool.formats.tables import names
from annotool.formats.tables.profiles import Profile
from annotool.formats.tables.table import Table


class FreeColumns:
    def __init__(self, table: Table, options: ReadOptions) -> None:
        self.table = table
        taken = set(table.columns(options.ignore_columns))
        self._free = dict.fromkeys(name for name in table.header if name not in taken)
        self._profiles: dict[str, Profile] = {}

    @property
    def all(self) -> list[str]:
        return list(self._free)

    @property
    def open(self) -> list[str]:
        """Those that may be given a role."""
        return [name for name in self._free if not name.startswith(names.FIELD_PREFIX)]

    def named(self, usual: Iterable[str]) -> list[str]:
        return [name for name in self.table.find_all(usual) if name in self._free]

    def take(self, column: str) -> str:
        self._free.pop(column, None)
        return column

    def take_named(self, usual: Iterable[str]) -> str | None:
        found = self.named(usual)
        return self.take(found[0]) if found else None

    def take_chosen(self, wanted: str | None) -> str | None:
        return self.take(self.table.column(wanted)) if wanted else None

    def profile(self, column: str) -> Profile:
        if column not in self._profiles:
            self._profiles[column] = Profile(self.table.frame[column])
        return self._profiles[column]
