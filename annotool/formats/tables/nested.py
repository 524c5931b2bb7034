"""Paths into cells that hold lists and objects.

A path starts with a column's name. `.name` takes a key of an object, and `.1` the first entry of a
list. `[]` goes through the entries of a list or an object, giving each a row of its own, and
`[key]` is then each entry's key or place.

So `reviews[].worker` is the worker of each review, and `labels[key]` and `labels[]` are the names
and the labels in {"ana": "x", "ben": "y"}. A text such as "x, y" counts as a list, and
so do several columns: `score[]` goes through score1, score2 and so on, and `a|b[]` through a and b.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from types import UnionType
from typing import Any

import numpy as np
import polars as pl

from annotool.formats import limits
from annotool.formats.cell_parsing import list_in, object_in
from annotool.formats.options import ReadOptions
from annotool.formats.tables import names
from annotool.formats.tables.coding import flags
from annotool.formats.tables.loading import as_texts
from annotool.formats.tables.names import ENTRY_STEP, KEY_STEP
from annotool.formats.tables.profiles import Profile
from annotool.formats.tables.table import ROW_NUMBER, Table, is_unnamed
from annotool.model.messages import Message
from annotool.model.typed_text import comma_joined, comma_separated

SAMPLE_SIZE = 200
# The shape and the annotators' column of a table that is one annotator's.
_OWN = ("long", "")


def follow_paths(table: Table, options: ReadOptions) -> tuple[Table, ReadOptions]:
    """The flat table in which every path that the options name is a column."""
    options = _with_short_forms(table, options)
    if options.item_column is None and (ids := _item_of(table, options)):
        options = replace(options, item_column=ids)
    wanted = [options.text_column, options.annotator_column, options.task_column]
    if options.item_column and options.item_column not in table.header:
        wanted += comma_separated(options.item_column)
    paths = [path for path in (*wanted, *(options.label_columns or ())) if path]
    table = _with_lists_of_columns(table, paths)
    if ROW_NUMBER in paths:
        table = _numbered(table)
    while steps := dict(filter(None, (_next_step(table, path) for path in paths))):
        objects = [column for column, is_entries in steps.items() if not is_entries]
        table = _opened(table, objects[0]) if objects else _exploded(table, list(steps))
    for column in table.header if ROW_NUMBER in table.header else ():
        is_unused = column.endswith(ENTRY_STEP) and column not in paths
        if is_unused and all_are(sampled_cells(table.frame[column]), dict):
            table = _opened(table, column)
    return _without_unused_keys(table, options), options


def _without_unused_keys(table: Table, options: ReadOptions) -> Table:
    """Where the keys are the labels, one with nobody in its list is no answer."""
    keys = [n for n in options.label_columns or () if n.endswith(KEY_STEP) and n in table.header]
    if not keys or options.annotator_column not in table.header:
        return table
    unused = table.frame[options.annotator_column or ""].is_null()
    cells = (table.frame[name].set(unused, None) for name in keys)
    return replace(table, frame=table.frame.with_columns(cells))


def column_families(table: Table, joined: Iterable[str] = ()) -> dict[str, dict[str, str]]:
    """The column of each number under a name such as "score", and of each part of "a|b"."""
    lists = {name: name.split("|") for name in joined}
    found = {n: {c: c for c in own} for n, own in lists.items() if {*own} <= {*table.header}}
    for name in table.header:
        if (parts := re.fullmatch(r"(.*[^\d _.-])[ _.-]?(\d+)", name)) and not is_unnamed(name):
            found.setdefault(parts[1], {})[parts[2]] = name
    return {stem: own for stem, own in found.items() if len(own) > 1 and stem not in table.header}


def _with_lists_of_columns(table: Table, paths: Sequence[str]) -> Table:
    """With one column of objects in place of the several that a path goes through."""
    wanted = {path.partition("[")[0] for path in paths if "[" in path and path not in table.header}
    families = {s: own for s, own in column_families(table, wanted).items() if s in wanted}
    keys = list(dict.fromkeys(chain.from_iterable(families.values())))
    frame = table.frame
    for stem, own in families.items():
        cells = [pl.lit(frame[own[k]] if k in own else None, pl.String).alias(k) for k in keys]
        frame = frame.with_columns(pl.struct(cells).struct.json_encode().alias(stem))
        frame = frame.drop(own.values())
    return replace(table, frame=frame) if families else table


def _with_short_forms(table: Table, options: ReadOptions) -> ReadOptions:
    """A column of objects or lists, named as the annotators', holds their answers too."""
    column = options.annotator_column
    if not column or options.label_columns or column not in table.header:
        return options
    cells = sampled_cells(table.frame[column])
    entries = (column + ENTRY_STEP,)
    if all_are(cells, dict):
        return replace(options, annotator_column=column + KEY_STEP, label_columns=entries)
    if all_are(cells, list):
        return replace(options, annotator_column=None, label_columns=entries, shape="votes")
    return options


def _item_of(table: Table, options: ReadOptions) -> str | None:
    """The row's id, with the key of every list or object on the way to the list of answers."""
    path = options.annotator_column or next(iter(options.label_columns or ()), "")
    steps = [path[: step.start()] + KEY_STEP for step in re.finditer(r"\[(key)?\]", path)]
    if not steps or path in table.header:
        return None
    taken = options.task_column, *(options.label_columns or ())
    is_one_answer = options.shape == "wide" or (options.shape, options.annotator_column) == _OWN
    steps = steps if is_one_answer else steps[:-1]
    return comma_joined([own_id(table), *(step for step in steps if step not in taken)])


def own_id(table: Table) -> str:
    usual = [*table.find_all(names.ITEM), *filter(names.is_id, table.header)]
    profiles = (Profile(table.frame[name]) for name in usual)
    return next((p.name for p in profiles if p.is_unique and not p.holds_objects), ROW_NUMBER)


def _next_step(table: Table, path: str) -> tuple[str, bool] | None:
    """The column that the path leads into, and whether it goes through that column's entries."""
    if table.has(path):
        return None
    for column in sorted(table.header, key=len, reverse=True):
        rest = path.removeprefix(column)
        if rest == path:
            continue
        if rest.startswith((ENTRY_STEP, KEY_STEP)) and column + KEY_STEP not in table.header:
            return column, True
        if rest.startswith(".") and all_are(sampled_cells(table.frame[column]), dict | list):
            return column, False
    # A key of an object may go by its own name.
    for column in table.header:
        if any(
            isinstance(cell, dict) and path in cell for cell in sampled_cells(table.frame[column])
        ):
            return column, False
    return None


def _opened(table: Table, column: str) -> Table:
    """With a column for each key of this column's objects."""
    objects: list[dict[str, Any]] = []
    for row, cell in enumerate(table.cells(column)):
        found = _parsed(cell or "{}")
        if not isinstance(found, dict | list):
            cause = Message("not_an_object", "{name!r} holds no object in this row.", name=column)
            raise table.error(cause, row)
        objects.append(
            found if isinstance(found, dict) else {str(n): e for n, e in enumerate(found, 1)}
        )
    return replace(
        table, frame=table.frame.drop(column).with_columns(_keys(table, column, objects))
    )


def _keys(table: Table, path: str, objects: Sequence[Mapping[str, Any]]) -> list[pl.Series]:
    keys = dict.fromkeys(chain.from_iterable(objects))
    limits.refuse_large_table(len(objects), len(keys), table.name)
    return [_column(f"{path}.{key}", [each.get(key) for each in objects]) for key in keys]


def _column(name: str, cells: list[Any]) -> pl.Series:
    return as_texts(cells).replace("", None).alias(name)


def _exploded(table: Table, columns: Sequence[str]) -> Table:
    """With one row per entry. Several columns run side by side, as names and labels do."""
    table = _numbered(table)
    entries = [list(map(keyed_entries, table.cells(column))) for column in columns]
    for row, cells in enumerate(zip(*entries, strict=True)):
        if len({len(cell) for cell in cells if cell}) > 1:
            cause = Message(
                "lists_differ_in_length",
                "{first!r} and {last!r} have different numbers of entries in this row.",
                first=columns[0],
                last=columns[-1],
            )
            raise table.error(cause, row)
    # An item that nobody answered keeps a row.
    sizes = [max(1, *map(len, cells)) for cells in zip(*entries, strict=True)]
    limits.refuse_large_table(sum(sizes), len(table.header), table.name)
    rows = [row for row, size in enumerate(sizes) for _ in range(size)]
    added = []
    for column, cells in zip(columns, entries, strict=True):
        pairs = [p for c, n in zip(cells, sizes, strict=True) for p in c or [(None, None)] * n]
        added.append(_column(column + KEY_STEP, [key for key, _ in pairs]))
        added.append(_column(column + ENTRY_STEP, [value for _, value in pairs]))
    frame = table.frame.drop(columns)[rows].with_columns(added)
    return replace(table, frame=frame, lines=table.lines[rows])


def _numbered(table: Table) -> Table:
    if ROW_NUMBER in table.header:
        return table
    numbers = pl.int_range(1, len(table) + 1).cast(pl.String).alias(ROW_NUMBER)
    return replace(table, frame=table.frame.with_columns(numbers))


def keyed_entries(cell: str | None) -> list[tuple[Any, Any]]:
    value = _parsed(cell) if cell else []
    if isinstance(value, dict):
        return list(value.items())
    return list(enumerate(value if isinstance(value, list) else split_listed(value), start=1))


def _parsed(cell: str) -> Any:
    found = object_in(cell) if cell.startswith("{") else list_in(cell)
    return cell if found is None else found


def split_listed(text: str) -> list[str]:
    separator = next((mark for mark in ("|", ";", ",") if mark in text), None)
    # A hashtag has a space before it.
    separator = "#" if re.search(r"[^\s,;|]#", text) and "|" not in text else separator
    return [part.strip() for part in text.strip("[]").split(separator)]


def sampled_cells(cells: pl.Series) -> list[Any]:
    return [_parsed(cell) for cell in cells.head(SAMPLE_SIZE * 10).drop_nulls().head(SAMPLE_SIZE)]


def all_are(values: Sequence[Any], wanted: type | UnionType) -> bool:
    return bool(values) and all(isinstance(value, wanted) for value in values)


def with_choices_folded(table: Table, options: ReadOptions) -> Table:
    """With one column in place of `mood.good`, `mood.bad`, ... where each row ticks just one."""
    groups: dict[str, list[str]] = {}
    for name in table.header:
        if found := re.fullmatch(r"(.+?)[.:=](.+)", name):
            groups.setdefault(found[1], []).append(name)
    for question, group in groups.items():
        is_named = any(map(table.has, set(options.label_columns or ()) - {question}))
        if len(group) < 2 or question in table.header or is_named or options.as_ == "items":
            continue
        if not all(Profile(table.frame[name]).is_ticks for name in group):
            continue
        ticks = {name[len(question) + 1 :]: flags(table.frame[name]) for name in group}
        if len(table) > len(group) and (np.sum([*ticks.values()], axis=0) == 1).all():
            chosen = (pl.when(pl.Series(tick)).then(pl.lit(label)) for label, tick in ticks.items())
            frame = table.frame.with_columns(pl.coalesce(chosen).alias(group[0])).drop(group[1:])
            table = replace(table, frame=frame.rename({group[0]: question}))
    return table
