"""Building a `Part` one record at a time."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from annotool.formats.part import DETAILS, Ids, Part, RawAnswers
from annotool.kinds import Kind
from annotool.model.answers import SKIPPED
from annotool.model.errors import InputError
from annotool.model.estimate import Notice
from annotool.model.items import ItemColumns


class _Row(NamedTuple):
    item: int
    annotator: str
    raw: Any
    line: int
    details: Mapping[str, Any]


class Records:
    """For files that programs wrote, whose labels are taken verbatim."""

    def __init__(self, file: str, shape: str, *, local_ids: bool = False) -> None:
        self.file = file
        self.notices: list[Notice] = []
        self._shape = shape
        self._ids = Ids.LOCAL if local_ids else Ids.SHARED
        self._indexes: dict[str, int] = {}
        self._unnamed: dict[str, str] = {}
        self._texts: list[str | None] = []
        self._fields: list[Mapping[str, Any]] = []
        self._rows: dict[tuple[str | None, Kind | None, bool], list[_Row]] = {}
        self._left_out: Counter[str] = Counter()

    def item(
        self,
        id: object,
        text: str | None = None,
        fields: Mapping[str, Any] | None = None,
        line: int | None = None,
    ) -> int:
        """The item's index, the same each time that it comes. With no id, it goes by its text."""
        if not isinstance(text, str | None):
            raise InputError(f"The item's text is {str(text)[:80]}, not a text.", self.file, line)
        if id is None:
            self._ids = Ids.POSITIONS
            number = str(len(self._indexes) + 1)
            id = number if text is None else self._unnamed.setdefault(text, number)
        index = self._indexes.setdefault(str(id), len(self._indexes))
        if index == len(self._texts):
            self._texts.append(text)
            self._fields.append(fields or {})
        elif self._texts[index] is None:
            self._texts[index] = text
        elif text not in (None, self._texts[index]):
            raise two_texts(str(id), self.file, line)
        return index

    def answer(
        self,
        item: int,
        annotator: str,
        raw: Any,
        *,
        kind: Kind | None = None,
        task: str | None = None,
        line: int | None = None,
        gold: bool = False,
        **details: Any,
    ) -> None:
        """`raw` is None for a skip. `details` are those of `part.DETAILS`."""
        row = _Row(item, str(annotator), raw, line or 0, details)
        self._rows.setdefault((task, kind, gold), []).append(row)

    def leave_out(self, cause: str, count: int = 1) -> None:
        self._left_out[cause] += count

    def part(self) -> Part:
        names = dict.fromkeys(name for fields in self._fields for name in fields)
        items = ItemColumns(
            list(self._indexes),
            self._texts if any(text is not None for text in self._texts) else None,
            {name: [fields.get(name) for fields in self._fields] for name in names},
        )
        answers = [_coded(rows, *question) for question, rows in self._rows.items()]
        return Part(
            self.file, self._shape, items, answers, self._ids, +self._left_out, self.notices
        )


def two_texts(id: str, file: str | None, line: int | None) -> InputError:
    return InputError(
        f"The item {id!r} came before with another text. Each text needs an id of its own.",
        file,
        line,
    )


def _coded(rows: list[_Row], task: str | None, kind: Kind | None, gold: bool) -> RawAnswers:
    annotators: dict[str, int] = {}
    annotator = [annotators.setdefault(row.annotator, len(annotators)) for row in rows]
    # Lists cannot be keys, but their spellings can.
    spellings = [None if row.raw is None else repr(row.raw) for row in rows]
    values = {key: row.raw for key, row in zip(spellings, rows, strict=True) if key is not None}
    codes = {None: SKIPPED} | {key: code for code, key in enumerate(values)}
    details = {}
    for name, blank in DETAILS.items():
        cells = [row.details.get(name) for row in rows]
        if any(cell not in (None, blank) for cell in cells):
            filled = [blank if cell is None else cell for cell in cells]
            details[name] = np.array(filled, dtype=object if blank == "" else type(blank))
    return RawAnswers(
        np.array([row.item for row in rows], dtype=np.int32),
        list(annotators),
        np.array(annotator, dtype=np.int32),
        list(values.values()),
        np.array([codes[key] for key in spellings], dtype=np.int32),
        np.array([row.line for row in rows]),
        details,
        task,
        kind,
        gold,
        verbatim=True,
    )
