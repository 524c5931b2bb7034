"""Answers laid out as the columns of a table: long, wide, or one value an item."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import chain
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from annotool.formats.cells import text_series
from annotool.formats.tables import names
from annotool.formats.writers.columns import Coded, Column
from annotool.kinds import kind_named
from annotool.model.answers import SKIPPED, Answers
from annotool.model.arrays import FloatArray, IntArray
from annotool.model.errors import InputError
from annotool.model.items import TEXT
from annotool.model.messages import listed

Columns = dict[str, Column]

_MOST_WIDE_CELLS = 25_000_000
# What an answer may carry besides its value, and what stands there when it carries nothing.
_DETAILS: dict[str, Any] = {
    "round": np.int16(1),
    "unsure": False,
    "note": np.array("", dtype=object),
    "seconds": np.nan,
    "answered_at": np.nan,
}
# A field of one of these names would be taken for a part of the answer when it is read back.
_ROLES = {"kind", *names.USUAL, *names.START, *names.END, *chain(*names.DETAILS.values())}


def long_columns(tasks: Sequence[Answers], with_text: bool | None) -> Columns:
    """A row an answer. The columns of details are there only if some row needs them."""
    item = np.concatenate([answers.item for answers in tasks])
    task = np.repeat(np.arange(len(tasks), dtype=np.int32), [len(answers) for answers in tasks])
    label = _labels(tasks)
    columns: Columns = {
        "item": Coded(tasks[0].items.ids, item),
        "annotator": Coded(*_joined([(a.annotators, a.annotator) for a in tasks])),
        "label": label,
        "task": Coded([answers.task.name for answers in tasks], task),
        "kind": Coded([answers.task.kind for answers in tasks], task),
    }
    if (skipped := label.codes == SKIPPED).any():
        columns["skipped"] = skipped
    for name, plain in _DETAILS.items():
        if any(has_detail(answers, name) for answers in tasks):
            column = np.concatenate([_detail(answers, name, plain) for answers in tasks])
            columns[name] = _SPELLINGS[name](column) if name in _SPELLINGS else column
    return columns | _item_columns(tasks, item, with_text, _has_no_role)


def wide_columns(votes: Answers, with_text: bool | None) -> Columns:
    """A row for each item that has an answer, and a column an annotator."""
    item, row = np.unique(votes.item, return_inverse=True)
    present = np.unique(votes.annotator).tolist()
    if len(item) * len(present) > _MOST_WIDE_CELLS:
        raise InputError(
            f"A wide table of {len(item):,} items by {len(present):,} annotators would have over "
            f"{_MOST_WIDE_CELLS:,} cells. Write a long one, without --wide."
        )
    label = _labels([votes])
    answered: Columns = {}
    for annotator in present:
        own = votes.annotator == annotator
        codes = np.full(len(item), SKIPPED, dtype=np.int32)
        used, codes[row[own]] = np.unique(votes.value[own], return_inverse=True)
        answered[votes.annotators[annotator]] = _some_of(label, used.tolist(), codes)
    about = _item_columns([votes], item, with_text, plain=lambda name: False)
    about = {"item": Coded(votes.items.ids, item), **about}
    if taken := about.keys() & answered.keys():
        raise InputError(
            f"An annotator is called {listed(taken)}, as another column is. Write a long table."
        )
    return about | answered


def value_columns(values: Answers, extra: Mapping[str, Column], with_text: bool | None) -> Columns:
    """A row an item, for answers that all come from one source."""
    item = Coded(values.items.ids, values.item)
    columns: Columns = {"item": item, "label": _labels([values]), **extra}
    return columns | _item_columns(
        [values], values.item, with_text, lambda name: _has_no_role(name) and name not in columns
    )


def has_detail(answers: Answers, name: str) -> bool:
    column = getattr(answers, name)
    if column is None:
        return False
    return bool((column != _DETAILS[name] if column.dtype.kind != "f" else column == column).any())


def _detail(answers: Answers, name: str, plain: Any) -> NDArray[Any]:
    column = getattr(answers, name)
    return np.broadcast_to(plain, len(answers)) if column is None else column


def _labels(tasks: Sequence[Answers]) -> Coded:
    @cache
    def cells() -> pl.Series:
        return text_series(c for a in tasks for c in map(kind_named(a.task.kind).to_cell, a.values))

    return Coded(*_joined([(answers.values, answers.value) for answers in tasks]), cells)


def _some_of(column: Coded, used: list[int], codes: IntArray) -> Coded:
    def cells() -> pl.Series:
        assert column.cells
        return column.cells().gather(used)

    return Coded([column.values[code] for code in used], codes, cells)


def _joined(parts: Sequence[tuple[Sequence[Any], IntArray]]) -> tuple[list[Any], IntArray]:
    """Several coded columns, one below the other."""
    values: list[Any] = []
    shifted = []
    for own_values, codes in parts:
        shifted.append(np.where(codes == SKIPPED, SKIPPED, codes.astype(np.int32) + len(values)))
        values += own_values
    return values, np.concatenate(shifted)


def _item_columns(
    tasks: Sequence[Answers], item: IntArray, with_text: bool | None, plain: Callable[[str], bool]
) -> Columns:
    """A field whose name is not `plain` gets the prefix that keeps a reader from mistaking it."""
    items, kinds = tasks[0].items, [kind_named(answers.task.kind) for answers in tasks]
    needed = {name for kind in kinds for name in kind.needed_fields}
    columns: Columns = {}
    if (with_text or (with_text is None and TEXT in needed)) and items.texts is not None:
        columns[TEXT] = Coded(items.texts, item)
    if with_text or (with_text is None and needed - {TEXT}):
        for name, cells in items.fields.items():
            if with_text or name in needed:
                bare = name in needed - {TEXT} or plain(name)
                columns[name if bare else names.FIELD_PREFIX + name] = Coded(cells, item)
    return columns


def _has_no_role(name: str) -> bool:
    return names.key(name) not in _ROLES and not name.startswith(names.FIELD_PREFIX)


def _notes(notes: NDArray[Any]) -> Coded:
    written = notes != ""
    return Coded(notes[written].tolist(), np.where(written, np.cumsum(written) - 1, SKIPPED))


def _utc_times(unix_times: FloatArray) -> pl.Series:
    seconds = pl.Series(unix_times).cast(pl.Int64, strict=False)
    return pl.from_epoch(seconds).dt.strftime("%Y-%m-%dT%H:%M:%SZ")


_SPELLINGS: dict[str, Callable[[NDArray[Any]], Column]] = {
    "note": _notes,
    "answered_at": _utc_times,
}
