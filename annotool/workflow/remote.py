"""Results that stay in the worker, and give the window only the parts that it shows.

The private functions at the end of this module run in the worker.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

from annotool.model.arrays import IntArray
from annotool.model.items import Items
from annotool.model.messages import Notice
from annotool.model.progress import Progress, silent
from annotool.model.selection import Selection
from annotool.reports.blocks import Block, Cell, Chart, Figures, Matrix, Section, Table
from annotool.reports.content import notices_of
from annotool.reports.result import Result
from annotool.workflow.worker import Held, Worker

T = TypeVar("T")
B = TypeVar("B")

# Unpickling holds up the window's thread, so a long table comes in parts.
ROWS_PER_CALL = 1000


@dataclass
class _Kept:
    """A result, and the selections and tables of the sections that were sent."""

    result: Any
    items: Items | None
    parts: dict[int, Any] = field(default_factory=dict)

    def keep(self, part: Any) -> int:
        self.parts[id(part)] = part
        return id(part)


class _Outline(NamedTuple):
    held: Held[_Kept]
    title: str
    notices: Sequence[Notice]
    sections: list[str]
    brief: Any
    item_count: int | None


class RemoteResult(Generic[B]):
    """Stands in for a result in the worker. `brief` is what its page asked to know of it."""

    def __init__(self, worker: Worker, outline: _Outline) -> None:
        self._worker, self._outline = worker, outline
        self.title, self.notices = outline.title, outline.notices
        self.brief: B = outline.brief
        # Fields that `call` replaces in the result, to match what the user has chosen since.
        self.changes: dict[str, Any] = {}

    @classmethod
    def compute(
        cls,
        worker: Worker,
        work: Callable[[Progress], Result],
        progress: Progress,
        brief: Callable[[Any], B] | None = None,
        items: Callable[[Any], Items] | None = None,
    ) -> RemoteResult[B]:
        """`items` gives the items that the result's selections index, if not the project's."""
        return cls(worker, worker.run(partial(_outline, work, brief, items), progress))

    def sections(self) -> Sequence[Section]:
        titles = self._outline.sections
        return [_RemoteSection(title, partial(self._blocks, n)) for n, title in enumerate(titles)]

    @property
    def items(self) -> Items | None:
        if (length := self._outline.item_count) is None:
            return None
        call, held = self._worker.call, self._outline.held
        return Items(partial(call, _ids, held), length=length, fetch=partial(call, _take, held))

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        """Run `function(result, *arguments)` in the worker, and wait for it."""
        return self._worker.call(_apply, self._outline.held, self.changes, function, arguments)

    def release(self) -> None:
        self._outline.held.release()

    def _blocks(self, number: int, progress: Progress = silent) -> list[Block]:
        held = self._outline.held
        blocks = self._worker.run(partial(_section, held, number), progress)
        return [self._joined(block, progress) for block in blocks]

    def _joined(self, block: Block, progress: Progress) -> Block:
        """The block with all its rows, and with selections that ask the worker for their items."""
        if isinstance(block, Table) and isinstance(stub := block.rows, _RowsStub):
            rows: list[Any] = []
            for start in range(0, stub.length, ROWS_PER_CALL):
                progress("Listing rows", start, stub.length)
                part = self._worker.call(_rows, self._outline.held, stub.key, start)
                rows += _with_rows_mapped(part, self._linked)
            return replace(block, rows=rows)
        return _with_selections_mapped(block, self._linked)

    def _linked(self, stub: Selection) -> Selection:
        find = partial(self._worker.call, _find, self._outline.held, stub.indexes)
        return Selection(stub.description, find)


class _RemoteSection(Section):
    def blocks(self, progress: Progress = silent) -> Sequence[Block]:
        assert isinstance(self.content, partial)
        blocks: Sequence[Block] = self.content(progress)
        return blocks


class _RowsStub(NamedTuple):
    key: int
    length: int


@dataclass(frozen=True)
class _Lookup:
    """A matrix's or a series' `select`, worked out for every position."""

    selections: Mapping[tuple[int, ...], Selection]

    def __call__(self, *position: int) -> Selection:
        return self.selections[position]


_Mapper = Callable[[Selection], Selection]


def _with_selections_mapped(block: Block, mapped: _Mapper) -> Block:
    def lookup(select: Callable[..., Selection], positions: list[Any]) -> _Lookup:
        return _Lookup({position: mapped(select(*position)) for position in positions})

    match block:
        case Figures():
            figures = [
                replace(f, selection=f.selection and mapped(f.selection)) for f in block.figures
            ]
            return replace(block, figures=figures)
        case Table():
            return replace(block, rows=_with_rows_mapped(block.rows, mapped))
        case Matrix() if block.select:
            cells = [(i, j) for i in range(len(block.rows)) for j in range(len(block.columns))]
            return replace(block, select=lookup(block.select, cells))
        case Chart():
            series = [
                replace(s, select=s.select and lookup(s.select, [(n,) for n in range(len(s.x))]))
                for s in block.series
            ]
            return replace(block, series=series)
    return block


def _with_rows_mapped(rows: Sequence[Sequence[Any]], mapped: _Mapper) -> list[list[Any]]:
    return [
        [
            Cell(cell.content, mapped(cell.selection))
            if isinstance(cell, Cell) and cell.selection
            else cell
            for cell in row
        ]
        for row in rows
    ]


def _outline(
    work: Callable[[Progress], Result],
    brief: Callable[[Any], Any] | None,
    items: Callable[[Any], Items] | None,
    progress: Progress,
) -> _Outline:
    result = work(progress)
    kept = _Kept(result, items(result) if items else None)
    return _Outline(
        Held(kept),
        result.title,
        notices_of(result),
        [section.title for section in result.sections()],
        brief(result) if brief else None,
        None if kept.items is None else len(kept.items),
    )


def _section(held: Held[_Kept], number: int, progress: Progress) -> list[Block]:
    kept = held.value
    return [
        replace(block, rows=_RowsStub(kept.keep(block), len(block.rows)))  # type: ignore[arg-type]
        if isinstance(block, Table) and len(block.rows) > ROWS_PER_CALL
        else _with_selections_mapped(block, partial(_stub, kept))
        for block in kept.result.sections()[number].blocks(progress)
    ]


def _rows(held: Held[_Kept], key: int, start: int) -> list[list[Any]]:
    rows = held.value.parts[key].rows
    part = [rows[n] for n in range(start, min(start + ROWS_PER_CALL, len(rows)))]
    return _with_rows_mapped(part, partial(_stub, held.value))


def _stub(kept: _Kept, selection: Selection) -> Selection:
    """The selection with a key in place of its items."""
    key: Any = kept.keep(selection)
    return Selection(selection.description, key)


def _find(held: Held[_Kept], key: int) -> IntArray:
    selection: Selection = held.value.parts[key]
    return selection.find()


def _ids(held: Held[_Kept]) -> list[str]:
    assert held.value.items is not None
    return list(held.value.items.ids)


def _take(held: Held[_Kept], indexes: Sequence[int]) -> Any:
    assert held.value.items is not None
    return held.value.items.take(indexes)


def _apply(
    held: Held[_Kept], changes: dict[str, Any], function: Callable[..., T], arguments: Any
) -> T:
    result = held.value.result
    return function(replace(result, **changes) if changes else result, *arguments)
