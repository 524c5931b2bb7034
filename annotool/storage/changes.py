"""What one operation changed: the rows and flags before and after, and their stored form."""

import base64
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from annotool.model.arrays import IntArray
from annotool.stats.grouping import run_starts
from annotool.storage.blobs import compress, decompress
from annotool.storage.tables import guidelines, item, metadata, task

# Other rows point at theirs, so they are flagged as removed and never deleted.
FLAGGED = ("task", "label", "annotator")
REMOVED = "removed"

Cells = tuple[Any, ...]
# A table's name, a row's key and a column. Each of a task's settings counts as a column.
_Cell = tuple[str, Cells, str]
# By table, the keys of some of its rows.
Keys = dict[str, set[Any]]


class Flags(NamedTuple):
    """The changes to one of the `operations.FLAGS`."""

    table: str
    column: str
    ids: IntArray
    before: IntArray
    after: IntArray


class Rows(NamedTuple):
    """The changes to a table that is compared row by row. A changed row is in both lists."""

    table: str
    columns: Sequence[str]
    before: Sequence[Cells]
    after: Sequence[Cells]


@dataclass
class Changes:
    rows: list[Rows] = field(default_factory=list)
    flags: list[Flags] = field(default_factory=list)
    # By table, the ids of the rows that the operation would have added, had they not been there.
    relied_on: dict[str, IntArray] = field(default_factory=dict)


def changed_ids(changes: Changes, table: str, column: str) -> IntArray:
    found = (flags.ids for flags in changes.flags if (flags.table, flags.column) == (table, column))
    return next(found, np.zeros(0, np.int64))


def _keyed(rows: Rows, listing: Iterable[Cells]) -> dict[Cells, Cells]:
    places = [rows.columns.index(c.name) for c in metadata.tables[rows.table].primary_key]
    return {tuple(row[place] for place in places): row for row in listing}


def only_in(rows: Rows, *, after: bool) -> list[Cells]:
    """The rows that were added, or else those that were deleted."""
    these, others = (rows.after, rows.before) if after else (rows.before, rows.after)
    if not others:
        return list(these)
    changed = _keyed(rows, others)
    return [row for key, row in _keyed(rows, these).items() if key not in changed]


def changed_cells(changes: Changes) -> Iterator[tuple[_Cell, Any, Any]]:
    """Each cell with its value before and after. New guidelines count as their task's cell."""
    for rows in changes.rows:
        if rows.table == guidelines.name:
            for task_id, number in sorted(_keyed(rows, rows.after)):
                yield (rows.table, (task_id,), "revision"), number - 1, number
        if not rows.before:
            continue
        earlier = _keyed(rows, rows.before)
        for key, row in _keyed(rows, rows.after).items():
            if key in earlier:
                old, new = (_by_column(rows, cells) for cells in (earlier[key], row))
                for column in sorted(old.keys() | new.keys()):
                    if old.get(column) != new.get(column):
                        yield (rows.table, key, column), old.get(column), new.get(column)


def _by_column(rows: Rows, row: Cells) -> dict[str, Any]:
    cells = dict(zip(rows.columns, row, strict=True))
    if rows.table == task.name:
        cells |= {f"settings.{k}": v for k, v in json.loads(cells.pop("settings")).items()}
    return cells


def introduced(changes: Changes) -> Keys:
    """By table, the keys of the items, tasks, labels and annotators that were added or restored.

    The labels of a new task come and go with it.
    """
    found: Keys = defaultdict(set)
    for flags in changes.flags:
        if flags.column == REMOVED:
            found[flags.table] = set(flags.ids[flags.before == 1].tolist())
    for rows in sorted(changes.rows, key=lambda rows: rows.table != task.name):
        if rows.table in FLAGGED:
            earlier, removed = _keyed(rows, rows.before), rows.columns.index(REMOVED)
            for key, row in _keyed(rows, rows.after).items():
                is_new = not row[removed] and (key not in earlier or earlier[key][removed])
                if is_new and _by_column(rows, row).get("task_id") not in found[task.name]:
                    found[rows.table].add(key[0])
    return {name: keys for name, keys in found.items() if keys}


def reverse(changes: Changes) -> Changes:
    return Changes(
        [rows._replace(before=rows.after, after=rows.before) for rows in changes.rows],
        [flags._replace(before=flags.after, after=flags.before) for flags in changes.flags],
    )


def needed_by(changes: Changes) -> Keys:
    """By table, the keys of the rows that these changes added, changed or gave again."""
    found: Keys = defaultdict(set, introduced(changes))
    found[item.name].update(np.asarray(changes.relied_on.get(item.name, ())).tolist())
    for (table, key, column), _, after in changed_cells(changes):
        if column == "merged_into":
            found[table].add(after)
        if column not in (REMOVED, "position"):
            found[task.name if table == guidelines.name else table].add(key[0])
    return found


def packed(changes: Changes) -> bytes:
    """Compressed JSON. Ids are given as steps, and every column of integers as runs."""
    data = {
        "rows": changes.rows,
        "flags": [
            (table, column, *map(_runs, (np.diff(ids, prepend=0), before, after)))
            for table, column, ids, before, after in changes.flags
        ],
        "relied_on": {
            table: _runs(np.diff(ids, prepend=0)) for table, ids in changes.relied_on.items()
        },
    }
    return compress(json.dumps(data, separators=(",", ":"), default=_from_bytes).encode())


def unpacked(packed: bytes) -> Changes:
    data = json.loads(decompress(packed), object_hook=_to_bytes)
    return Changes(
        [
            Rows(table, columns, _tuples(before), _tuples(after))
            for table, columns, before, after in data["rows"]
        ],
        [
            Flags(table, column, np.repeat(*ids).cumsum(), np.repeat(*before), np.repeat(*after))
            for table, column, ids, before, after in data["flags"]
        ],
        {table: np.repeat(*ids).cumsum() for table, ids in data["relied_on"].items()},
    )


def _runs(column: IntArray) -> tuple[list[int], list[int]]:
    """
    >>> _runs(np.array([7, 7, 7, 2]))
    ([7, 2], [3, 1])
    """
    starts = run_starts(column)
    return column[starts].tolist(), np.diff(starts, append=len(column)).tolist()


def _tuples(rows: Iterable[list[Any]]) -> list[Cells]:
    return list(map(tuple, rows))


def _from_bytes(cell: bytes) -> dict[str, str]:
    return {"base64": base64.b64encode(cell).decode()}


def _to_bytes(data: dict[str, Any]) -> Any:
    return base64.b64decode(data["base64"]) if "base64" in data else data
