"""Answers as the files give them, before they are checked.

A reader makes a `Part` of each file, from whole columns or through `Records`. `concat` then puts
the rows that several files give for one task together, as `LocatedAnswers`.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from itertools import chain
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from annotool.formats.cell_parsing import guess_kind
from annotool.formats.options import ReadOptions
from annotool.formats.reading import Preview
from annotool.formats.source import Source
from annotool.kinds import Kind
from annotool.model.answers import Answers
from annotool.model.arrays import MISSING, BoolArray, IntArray
from annotool.model.columnar import concatenated, first_uses, numbered, taken
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import Choice, Message, Notice
from annotool.model.task import Task

# The optional columns of `Answers` that files can give, each with its value where they do not.
DETAILS: dict[str, Any] = {
    "round": np.int16(1),
    "purpose": 0,
    "assisted": False,
    "shown": MISSING,
    "unsure": False,
    "note": "",
    "seconds": float("nan"),
    "answered_at": float("nan"),
}

# Causes for leaving a record out.
NO_ANSWER = "cells with no answer"
OTHER_TASKS = "answers to other tasks"

_SAMPLE = 20


class Ids(Enum):
    """What a file's item ids are worth."""

    SHARED = auto()
    # They mean nothing outside the file.
    LOCAL = auto()
    # The file has none, so these are row numbers.
    POSITIONS = auto()


@dataclass(frozen=True)
class RawAnswers:
    """One file's answers to one task, coded like `Answers`, with values as they were written."""

    item: IntArray
    annotators: Sequence[str]
    annotator: IntArray
    # Whatever `Kind.coerce` takes.
    values: Sequence[Any]
    value: IntArray
    line: IntArray | None = None
    details: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    task: str | None = None
    kind: Kind | None = None
    # The column of CoNLL-U that the tags are from.
    column: str | None = None
    gold: bool = False
    # A program wrote these labels, so none is a typing error or a mark for "missing".
    verbatim: bool = False
    # The rows say only who saw what: "nothing to mark", unless another row says more.
    coverage: bool = False
    # By its very shape, no two rows have the same item and annotator.
    distinct: bool = False
    # The annotators are only places, as in `Answers`.
    anonymous: bool = False
    # Each answer was gathered from rows of one span each.
    row_per_span: bool = False
    # For the spans of one value after another, the texts that they should cover and their lines.
    covered: tuple[Sequence[str | None], IntArray] | None = None

    @property
    def is_anchored(self) -> bool:
        kind = self.kind or guess_kind(self.values[:_SAMPLE], len(self.item))
        return kind.needs_text


@dataclass(frozen=True)
class Part:
    file: str | None
    shape: str
    items: Items
    answers: Sequence[RawAnswers] = ()
    ids: Ids = Ids.SHARED
    left_out: Mapping[str, int] = field(default_factory=dict)
    notices: Sequence[Notice] = ()
    preview: Preview | None = None
    # The name of its sheet, where it is one of several.
    sheet: str | None = None


class Format(NamedTuple):
    """Another tool's files. `read` is given all those that it recognised."""

    name: str
    recognises: Callable[[Source], bool]
    read: Callable[[Sequence[Source], ReadOptions], Iterable[Part]]


class _Rows:
    """The answers to one question, coded as they come."""

    def __init__(self) -> None:
        self._cells = array("i")
        self._annotators: dict[str, int] = {}
        self._codes: dict[object, int] = {None: MISSING}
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
        return RawAnswers(*columns, details, task, kind, gold=gold, verbatim=True)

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
            raise InputError(
                "not_a_text",
                "The item's text is {value}, not a text.",
                value=str(text)[:80],
                file=self.file,
                line=line,
            )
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
        """`raw` is None for a skip. `details` are those of `DETAILS`."""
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
        "two_texts",
        "The item {id!r} came before with another text. Each text needs an id of its own.",
        id=id,
        file=file,
        line=line,
    )


class FileAnswers(NamedTuple):
    file: str | None
    raw: RawAnswers

    def placed(self, indexes: IntArray | None) -> "FileAnswers":
        """With its items at these indexes among those of all files."""
        if indexes is None:
            return self
        return FileAnswers(self.file, replace(self.raw, item=indexes[self.raw.item]))


@dataclass(frozen=True)
class LocatedAnswers:
    """`answers.values` may still be as they were written."""

    answers: Answers
    verbatim: bool = True
    files: Sequence[str | None] = ()
    # For each row, an index into `files`, and its line or 0.
    file: IntArray | None = None
    line: IntArray | None = None

    def where(self, rows: BoolArray) -> Self:
        if rows.all():
            return self
        file, line = (None if part is None else part[rows] for part in (self.file, self.line))
        return replace(self, answers=self.answers.where(rows), file=file, line=line)

    def without_values(self, unwanted: Iterable[int]) -> Self:
        """Without the values of these codes, and the rows that have them."""
        wanted = np.ones(len(self.answers.values) + 1, dtype=bool)
        wanted[list(unwanted)] = False
        if wanted.all():
            return self
        rest = self.where(wanted[self.answers.value])
        codes = np.append(np.cumsum(wanted[:-1], dtype=np.int32) - 1, np.int32(MISSING))
        values = taken(self.answers.values, np.flatnonzero(wanted[:-1]))
        answers = replace(rest.answers, values=values, value=codes[rest.answers.value])
        return replace(rest, answers=answers)

    def without_annotator(self, name: str) -> Self:
        if name not in self.answers.annotators:
            return self
        code = self.answers.annotators.index(name)
        rest = self.where(self.answers.annotator != code)
        names = [other for other in self.answers.annotators if other != name]
        annotator = rest.answers.annotator - (rest.answers.annotator > code)
        rest = replace(rest, answers=replace(rest.answers, annotators=names, annotator=annotator))
        return rest.without_values(np.flatnonzero(rest.uses() == 0).tolist())

    def uses(self) -> IntArray:
        """How many rows have each value."""
        return np.bincount(self.answers.value + 1, minlength=len(self.answers.values) + 1)[1:]

    def error_at_row(self, cause: Message, row: int, choices: Sequence[Choice] = ()) -> InputError:
        file = self.files[0 if self.file is None else self.file[row]] if self.files else None
        line = None if self.line is None else int(self.line[row]) or None
        return InputError(cause, file=file, line=line, choices=choices)

    def place(self, row: int) -> str:
        """As in "labels.csv, line 3: ", to start a notice with."""
        return self.error_at_row(Message("place", ""), row).message

    def error_at_value(
        self, cause: Message, code: int, choices: Sequence[Choice] = ()
    ) -> InputError:
        rows = np.flatnonzero(self.answers.value == code)
        if not len(rows):
            return InputError(cause, choices=choices)
        if self.file is None and self.line is not None:
            rows = rows[np.argsort(self.line[rows], kind="stable")]
        return self.error_at_row(cause, rows[0], choices)


def concat(
    task: Task, items: Items, batches: Sequence[FileAnswers], names: Mapping[str, str]
) -> LocatedAnswers:
    """The batches' `item` columns index `items`. `names` has every annotator's final name."""
    raws = [_with_spans_gathered(batch.raw, names) for batch in batches]
    annotators: dict[str, int] = {}
    annotator, value, earlier = [], [], 0
    for raw in raws:
        codes = [annotators.setdefault(names[name], len(annotators)) for name in raw.annotators]
        annotator.append(_recoded(raw.annotator, codes))
        given = raw.value
        value.append(given + (given != MISSING) * np.int32(earlier) if earlier else given)
        earlier += len(raw.values)
    values = _joined_values([raw.values for raw in raws])
    details: dict[str, Any] = {
        name: _joined([or_blank(raw.details.get(name), blank, len(raw.item)) for raw in raws])
        for name, blank in DETAILS.items()
        if any(name in raw.details for raw in raws)
    }
    item = _joined([raw.item for raw in raws])
    lengths = [len(raw.item) for raw in raws]
    people, who = list(annotators), _joined(annotator)
    if raws[1:] and all(raw.anonymous for raw in raws):
        people, who = places(item)
    located = LocatedAnswers(
        Answers(
            task,
            items,
            people,
            values,
            item,
            who,
            _joined(value),
            anonymous=any(raw.anonymous for raw in raws),
            **details,
        ),
        all(raw.verbatim for raw in raws),
        [batch.file for batch in batches],
        np.repeat(np.arange(len(raws), dtype=np.int32), lengths) if len(raws) > 1 else None,
        _joined([or_blank(raw.line, 0, len(raw.item)) for raw in raws]),
    )
    if not any(raw.coverage for raw in raws):
        return located
    only_seen = np.repeat([raw.coverage for raw in raws], lengths)
    keys = answer_keys(located.answers)
    return located.where(~(only_seen & np.isin(keys, keys[~only_seen])))


def _with_spans_gathered(raw: RawAnswers, names: Mapping[str, str]) -> RawAnswers:
    """Rows of a span table under two spellings of one name are parts of one answer."""
    final = [names[name] for name in raw.annotators]
    if not raw.row_per_span or len(set(final)) == len(final):
        return raw
    rounds = or_blank(raw.details.get("round"), 1, len(raw.item)).tolist()
    keys = zip(raw.item.tolist(), taken(final, raw.annotator), rounds, strict=True)
    _, answer = numbered(keys)
    first = first_uses(answer)
    spans: list[list[Any]] = [[] for _ in first]
    is_given = raw.value != MISSING
    given = taken(raw.values, raw.value[is_given])
    for owner, part in zip(answer[is_given].tolist(), given, strict=True):
        spans[owner] += part
    codes = np.arange(len(first), dtype=np.int32)
    return replace(
        raw,
        item=raw.item[first],
        annotator=raw.annotator[first],
        values=spans,
        value=np.where(np.isin(codes, answer[is_given]), codes, MISSING),
        line=None if raw.line is None else raw.line[first],
        details={name: column[first] for name, column in raw.details.items()},
    )


def places(item: IntArray) -> tuple[list[str], IntArray]:
    """Stand-ins for the annotators of anonymous votes: each vote's place within its item."""
    order = np.argsort(item, kind="stable")
    place = np.empty(len(item), dtype=np.int32)
    place[order] = np.arange(len(item)) - np.searchsorted(item[order], item[order])
    return [str(number + 1) for number in range(place.max(initial=-1) + 1)], place


def answer_keys(answers: Answers) -> IntArray:
    """One number for each row's item, annotator and round."""
    keys = answers.item.astype(np.int64) * len(answers.annotators) + answers.annotator
    if answers.round is None:
        return keys
    return keys * (int(answers.round.max(initial=0)) + 1) + answers.round


def _recoded(column: IntArray, codes: Sequence[int]) -> IntArray:
    if list(codes) == list(range(len(codes))):
        return column
    return np.array([*codes, MISSING], dtype=np.int32)[column]


def or_blank(column: NDArray[Any] | None, blank: object, length: int) -> NDArray[Any]:
    """The column or, where there is none, one that holds `blank` throughout."""
    if column is not None:
        return column
    return np.broadcast_to(np.array(blank, dtype=object if blank == "" else None), length)


def _joined_values(parts: Sequence[Sequence[Any]]) -> Sequence[Any]:
    if len(parts) == 1:
        return parts[0]
    if len(set(map(type, parts))) == 1:
        return concatenated(*parts)
    return list(chain.from_iterable(parts))


def _joined(columns: Sequence[NDArray[Any]]) -> NDArray[Any]:
    return columns[0] if len(columns) == 1 else np.concatenate(columns)
