"""The drawn records: as items, and as a file."""

import gzip
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from annotool.files import write_whole
from annotool.formats.populations.recognition import format_named
from annotool.formats.source import SHEET_SUFFIXES
from annotool.model.errors import InputError
from annotool.model.items import TEXT, Item, Items
from annotool.model.messages import Notice
from annotool.workflow.sampling.methods import lasting_ids
from annotool.workflow.sampling.population import Population


@dataclass(frozen=True)
class Records:
    population: Population
    # Among the population's records.
    positions: Sequence[int]
    # In the source.
    indexes: Sequence[int]
    # The population holds only the drawn records, as after a pass over a stream.
    streamed: bool = False
    # The finished file, where the drawing left one.
    data: bytes | None = None

    @cached_property
    def items(self) -> list[Item]:
        file = self.population.file
        if self.streamed and len(file.items) != len(self.positions):
            raise InputError(
                "Some records are empty, or run into each other.", self.population.name
            )
        return [
            replace(item, index=index, id=item.id if file.has_ids else str(index + 1))
            for item, index in zip(file.items.take(self.positions), self.indexes, strict=True)
        ]

    def for_project(self) -> Items:
        """With ids that cannot be taken for those of another file's records."""
        file = self.population.file
        drawn = Items.of(self.items)
        if file.has_ids:
            return drawn
        uses: Counter[str] = Counter()
        ids = []
        for key in lasting_ids(replace(file, items=drawn)):
            uses[key] += 1
            ids.append(key if uses[key] == 1 else f"{key}-{uses[key]}")
        return Items(ids, drawn.texts, drawn.fields)

    def to_bytes(self) -> bytes:
        """In the source's own format; a project's items as CSV, and any workbook as xlsx."""
        if self.data is not None:
            return self.data
        if write := self.population.file.write:
            return write(self.positions)
        suffix = "xlsx" if f".{self.population.format}" in SHEET_SUFFIXES else "csv"
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"sample.{suffix}")
            self._save_table(path, force=False)
            return path.read_bytes()

    def save(self, path: Path, *, force: bool) -> Sequence[Notice]:
        """In the format that the name ends in, or else in the source's own."""
        packed = path.suffix.lower() == ".gz"
        format = format_named(path.with_suffix("") if packed else path)
        copied = self.data is not None or self.population.file.write is not None
        if format is None or (format == self.population.format and (copied or packed)):
            data = self.to_bytes()
            write_whole(path, gzip.compress(data, mtime=0) if packed else data, force=force)
            return ()
        return self._save_table(path, force=force)

    def _save_table(self, path: Path, *, force: bool) -> Sequence[Notice]:
        from annotool.formats.export.table import write_table

        return write_table(path, self._columns(), force=force).notices

    def _columns(self) -> dict[str, Any]:
        from annotool.formats.tables.names import FIELD_PREFIX

        if (table := self.population.file.table) is not None:
            return table.frame[list(self.positions)].to_dict()
        items = Items.of(self.items)
        columns: dict[str, Any] = {"item": items.ids} if self.population.file.has_ids else {}
        if any(item.text is not None for item in self.items):
            columns[TEXT] = items.texts
        for name, cells in items.fields.items():
            columns[FIELD_PREFIX + name if name in columns else name] = cells
        return columns
