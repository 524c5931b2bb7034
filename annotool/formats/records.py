"""Building a `Part` one record at a time."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import Any

import numpy as np

from annotool.formats.part import DETAILS, Ids, Part, RawAnswers
from annotool.kinds import Kind
from annotool.model.answers import SKIPPED
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import Notice


class _Rows:
    """The answers to one question, coded as they come."""

    def __init__(self) -> None:
        self._cells = array("i")
        self._annotators: dict[str, int] = {}
        self._codes: dict[object, int] = {None: SKIPPED}
        self._values: list[Any] = []
        self._details: dict[str, list[Any]] = {}

    def add(
        self, item: int, annotator: str, raw: Any, line: int, details: Mapping[str, Any]
    ) -> None:
        for name, cell in details.items():
            if cell not in (None, DETAILS[name]):
                self._detail(name).append(cell)
        # Lists cannot be keys, but their spellings can.
        key = raw if raw is None or isinstance(raw, (str, tuple)) else (repr(raw),)
        value = self._codes.setdefault(key, len(self._values))
        if value == len(self._values):
            self._values.append(raw)
        who = self._annotators.setdefault(annotator, len(self._annotators))
        self._cells.extend((item, who, value, line))

    def coded(self, task: str | None, kind: Kind | None, gold: bool) -> RawAnswers:
        item, annotator, value, line = np.array(self._cells, dtype=np.int32).reshape(-1, 4).T
        details = {
            name: np.array(self._detail(name), dtype=object if blank == "" else type(blank))
            for name, blank in DETAILS.items()
            if name in self._details
        }
        columns = (item, list(self._annotators), annotator, self._values, value, line)
        return RawAnswers(*columns, details, task, kind, gold, verbatim=True)

    def _detail(self, name: str) -> list[Any]:
        """With a cell for each row so far."""
        cells = self._details.setdefault(name, [])
        cells += [DETAILS[name]] * (len(self._cells) // 4 - len(cells))
        return cells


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
        self._rows: dict[tuple[str | None, Kind | None, bool], _Rows] = defaultdict(_Rows)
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
        self._rows[task, kind, gold].add(item, annotator, raw, line or 0, details)

    def leave_out(self, cause: str, count: int = 1) -> None:
        self._left_out[cause] += count

    def part(self) -> Part:
        names = dict.fromkeys(name for fields in self._fields for name in fields)
        items = Items(
            list(self._indexes),
            self._texts if any(text is not None for text in self._texts) else None,
            {name: [fields.get(name) for fields in self._fields] for name in names},
        )
        answers = [rows.coded(*question) for question, rows in self._rows.items()]
        return Part(
            self.file, self._shape, items, answers, self._ids, +self._left_out, self.notices
        )


def two_texts(id: str, file: str | None, line: int | None) -> InputError:
    return InputError(
        f"The item {id!r} came before with another text. Each text needs an id of its own.",
        file,
        line,
    )
