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
from annotool.formats.record_file import RecordFile
from annotool.formats.source import SHEET_SUFFIXES
from annotool.formats.stream import format_named
from annotool.formats.tables.names import FIELD_PREFIX
from annotool.model.deferred import Deferred
from annotool.model.errors import InputError
from annotool.model.items import TEXT, Item, Items
from annotool.model.messages import Notice
from annotool.workflow.sampling.eligibility import lasting_ids


@dataclass(frozen=True)
class Records:
    source: str
    # The format that they go out in.
    format: str
    # Their positions in the source.
    indexes: Sequence[int]
    # Put off, as the records that a reservoir kept can go out unread.
    read: Deferred[RecordFile]
    # Their bytes as they stand in the source. None where only cells are known.
    copy: Deferred[bytes] | None = None

    @cached_property
    def items(self) -> list[Item]:
        file = self.read()
        if len(file.items) != len(self.indexes):
            raise InputError(
                "broken_records",
                "Some records are empty, or run into each other.",
                file=self.source,
            )
        return [
            replace(item, index=index, id=item.id if file.has_ids else str(index + 1))
            for item, index in zip(file.items, self.indexes, strict=True)
        ]

    def for_project(self) -> Items:
        """With ids that cannot be taken for those of another file's records."""
        file = self.read()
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
        if self.copy is not None:
            return self.copy()
        suffix = "xlsx" if f".{self.format}" in SHEET_SUFFIXES else "csv"
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, f"sample.{suffix}")
            self._save_table(path, force=False)
            return path.read_bytes()

    def save(self, path: Path, *, force: bool) -> Sequence[Notice]:
        """In the format that the name ends in, or else in the source's own."""
        packed = path.suffix.lower() == ".gz"
        format = format_named(path.with_suffix("") if packed else path)
        copied = self.copy is not None
        if format is None or (format == self.format and (copied or packed)):
            data = self.to_bytes()
            write_whole(path, gzip.compress(data, mtime=0) if packed else data, force=force)
            return ()
        return self._save_table(path, force=force)

    def _save_table(self, path: Path, *, force: bool) -> Sequence[Notice]:
        from annotool.formats.export.table import write_table

        return write_table(path, self._columns(), force=force).notices

    def _columns(self) -> dict[str, Any]:
        if (cells := self.read().cells) is not None:
            return cells.to_dict()
        items = Items.of(self.items)
        columns: dict[str, Any] = {"item": items.ids} if self.read().has_ids else {}
        if any(item.text is not None for item in self.items):
            columns[TEXT] = items.texts
        for name, column in items.fields.items():
            columns[FIELD_PREFIX + name if name in columns else name] = column
        return columns
