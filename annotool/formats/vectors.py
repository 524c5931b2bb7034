"""Vectors that the user brings, one row per item."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from annotool.formats.tables import names, read_table
from annotool.model.arrays import FloatArray
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import counted


def read_vectors(given: Any, items: Items) -> FloatArray:
    """From an array, a field of lists, a .npy file, or a table with or without the items' ids."""
    name = str(given) if isinstance(given, str | Path) else None
    try:
        rows = given if name is None else _rows(name, items)
        vectors = np.asarray(rows, dtype=np.float32)
    except InputError:
        raise
    except (ValueError, TypeError, OSError, EOFError):
        vectors = np.empty(0, np.float32)
    if vectors.ndim != 2 or not vectors.size or not np.isfinite(vectors).all():
        raise InputError(
            "bad_vectors", "Every item needs a vector of numbers, all of one length.", file=name
        )
    if len(vectors) != len(items):
        raise InputError(
            "vectors_for_items",
            "There are {vectors} for {items}.",
            vectors=counted(len(vectors), "vector"),
            items=counted(len(items), "item"),
            file=name,
        )
    return vectors


def _rows(name: str, items: Items) -> Any:
    if name in items.fields:
        return list(map(_numbers, items.fields[name]))
    if not Path(name).is_file():
        raise InputError(
            "no_vectors",
            "There is no field and no file called {name!r} to take vectors from.",
            name=name,
        )
    if name.lower().endswith(".npy"):
        return np.load(name, allow_pickle=False)
    table = read_table(name)
    id_column = table.find(names.ITEM)
    cells = table.frame.drop([id_column] if id_column else [])
    rows = [_numbers(row[0]) if len(row) == 1 else row for row in cells.rows()]
    if id_column is None:
        return rows
    by_id = dict(zip(table.cells(id_column), rows, strict=True))
    if missing := next((key for key in items.ids if key not in by_id), None):
        raise InputError(
            "no_vector", "There is no vector for the item {item!r}.", item=missing, file=name
        )
    return [by_id[key] for key in items.ids]


def _numbers(cell: Any) -> Sequence[Any]:
    """A list, or text such as "[0.1, 0.2]" or "0.1 0.2"."""
    return cell.strip("[] ").replace(",", " ").split() if isinstance(cell, str) else cell
