"""Answers from Python, as an array or as lists: one row per item, one column per annotator."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotool.formats.cell_parsing import is_missing
from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Ids, Part, RawAnswers
from annotool.model.arrays import MISSING, IntArray
from annotool.model.errors import InputError
from annotool.model.items import Items

# Whole numbers within such a range are coded by subtraction, with no sorting.
_NARROW_RANGE = 1_000
_SAMPLE = 4_096


def read_array(data: Any, options: ReadOptions) -> Part:
    """NaN, None and masked cells are no answers."""
    cells = _as_array(data)
    by_annotator = cells if options.raters_in_rows else cells.T
    annotators, items = by_annotator.shape
    values, value = _coded(by_annotator)
    annotator, item = np.indices(by_annotator.shape, np.int32).reshape(2, -1)
    if value.min(initial=0) == MISSING:
        given = value != MISSING
        annotator, item, value = annotator[given], item[given], value[given]
    raw = RawAnswers(item, Items.numbered(annotators).ids, annotator, values, value, distinct=True)
    return Part(None, "array", Items.numbered(items), [raw], Ids.POSITIONS)


def _as_array(data: Any) -> NDArray[Any]:
    if isinstance(data, np.ma.MaskedArray):
        data = np.where(np.ma.getmaskarray(data), np.array(None), data.data)
    if isinstance(data, list | tuple) and all(map(_is_row, data)):
        widths = set(map(len, data))
        if len(widths) > 1:
            raise InputError(
                "ragged_array", "The rows differ in length. Put None where there is no answer."
            )
        flat = (cell for row in data for cell in row)
        data = np.fromiter(flat, dtype=object).reshape(len(data), max(widths, default=0))
    cells = np.asarray(data) if hasattr(data, "__array__") else np.empty(0)
    if cells.ndim != 2 or not cells.size:
        raise InputError(
            "not_an_array", "Give the answers with one row per item and one column per annotator."
        )
    return cells


def _is_row(row: object) -> bool:
    return isinstance(row, list | tuple | np.ndarray)


def _coded(cells: NDArray[Any]) -> tuple[Sequence[Any], IntArray]:
    if cells.dtype.kind not in "iuf":
        return _coded_objects(cells.ravel().tolist())
    low, high = np.fmin.reduce(cells, axis=None).item(), np.fmax.reduce(cells, axis=None).item()
    if np.isinf([float(low), float(high)]).any():
        raise InputError("infinite_answer", "An answer is infinite.")
    if high - low < _NARROW_RANGE and abs(low) < 2**30 and low == int(low):
        whole = cells if cells.dtype.kind != "f" else np.fmax(cells, np.float64(low + MISSING))
        if whole is cells or (whole == np.rint(whole)).all():
            steps = whole.astype(np.int32, order="C")
            if low:
                steps -= int(low)
            return _without_gaps(range(int(low), int(high) + 1), steps.ravel())
    values, value = np.unique(cells.ravel(), return_inverse=True)
    if np.isnan(values[-1]):
        value[value == len(values) - 1] = MISSING
        values = values[:-1]
    # Through text, a float32's 0.1 stays 0.1.
    exact = values.astype(str).astype(float) if values.dtype == np.float32 else values
    return exact.tolist(), value.astype(np.int32)


def _without_gaps(values: range, value: IntArray) -> tuple[Sequence[int], IntArray]:
    used = np.zeros(len(values) + 1, dtype=bool)
    for rows in (value[:_SAMPLE], value):
        used[rows] = True
        if used[:-1].all():
            return values, value
    codes = np.cumsum(used, dtype=np.int32) - 1
    codes[MISSING] = MISSING
    return [values[step] for step in np.flatnonzero(used[:-1])], codes[value]


def _coded_objects(cells: list[Any]) -> tuple[Sequence[Any], IntArray]:
    try:
        keys, distinct = cells, {cell: cell for cell in dict.fromkeys(cells)}
    except TypeError:
        # Lists of labels or spans cannot be keys, but their spellings can.
        cells = [cell.tolist() if isinstance(cell, np.ndarray) else cell for cell in cells]
        keys = list(map(repr, cells))
        distinct = dict(zip(keys, cells, strict=True))
    given = {key: _plain(cell) for key, cell in distinct.items() if not is_missing(cell)}
    codes = dict.fromkeys(distinct, MISSING) | {key: code for code, key in enumerate(given)}
    return list(given.values()), np.fromiter(map(codes.__getitem__, keys), np.int32, len(keys))


def _plain(cell: Any) -> Any:
    return cell.item() if isinstance(cell, np.generic) else cell
