"""Python values: a list, an array or a series with one entry per item, or a mapping from ids."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from annotool.formats.cell_parsing import is_missing
from annotool.formats.predictions.base import Predictions, Side, are_measurements
from annotool.formats.predictions.plain import by_query
from annotool.kinds import MULTILABEL
from annotool.kinds.cells import label_name
from annotool.kinds.scoring import Outputs, Scores
from annotool.model.arrays import MISSING
from annotool.model.columnar import numbered
from annotool.model.errors import InputError
from annotool.model.items import Items

_MAX_RANGE = 100_000


def read_values(values: Any, name: str, side: Side) -> Predictions:
    if isinstance(values, Mapping):
        return _from_mapping(values, name, side)
    if not isinstance(values, Iterable) or isinstance(values, bytes | set | frozenset):
        raise InputError(
            "bad_source",
            "{name} is not a path, a data frame or a sequence: {value:.60}",
            name=name,
            value=repr(values),
        )
    ids = None
    index: Any = getattr(values, "index", None)
    # A pandas series, whose index holds ids unless it merely counts.
    if hasattr(index, "dtype") and (index.name is not None or index.dtype.kind not in "iu"):
        ids = list(map(label_name, index))
    if hasattr(values, "to_numpy"):
        values = values.to_numpy()
    elif isinstance(values, np.ma.MaskedArray):
        values = values.tolist()
    rows = Predictions(name, "values", Outputs.each([]), Items([]), unit="value", verbatim=True)
    rows = _with_values(values, rows, side)
    items = Items.numbered(len(rows)) if ids is None else Items(ids)
    return replace(rows, items=items, has_ids=ids is not None)


def _with_values(values: Any, rows: Predictions, side: Side) -> Predictions:
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        return _from_array(values, rows, side)
    entries = values.tolist() if isinstance(values, np.ndarray) else list(values)
    if entries and isinstance(entries[0], float) and set(map(type, entries)) == {float}:
        return _from_array(np.array(entries), rows, side)
    if _holds_numbers(entries):
        return _from_rows_of_numbers(entries, rows, side)
    return replace(rows, outputs=_coded(entries))


def _coded(entries: Sequence[Any]) -> Outputs:
    try:
        distinct, codes = numbered(entries)
    except TypeError:
        # Lists and sets have no hash, and seldom repeat.
        return _without_missing(Outputs.each(entries))
    return _without_missing(Outputs(distinct, codes.astype(np.int64)))


def _without_missing(outputs: Outputs) -> Outputs:
    if set(map(type, outputs.values)) <= {str, int, list, tuple, set}:
        return outputs
    known = [not is_missing(value) for value in outputs.values]
    if all(known):
        return outputs
    new_code = np.where(known, np.cumsum(known) - 1, MISSING)
    return outputs.recoded(list(compress(outputs.values, known)), new_code)


def _from_array(array: NDArray[Any], rows: Predictions, side: Side) -> Predictions:
    if array.ndim == 2 and array.shape[1] > 1:
        return _from_matrix(array, rows, side)
    if array.ndim not in (1, 2):
        raise rows.error(
            "bad_array", "An array needs one row for each item, and at most two dimensions."
        )
    array = array.ravel()
    if (
        array.dtype.kind == "i"
        and len(array)
        and int(array.max()) - int(low := array.min()) < _MAX_RANGE
    ):
        shifted = np.subtract(array, low, dtype=np.int64) if low else array
        occurs = np.bincount(shifted) > 0
        codes = shifted if occurs.all() else (np.cumsum(occurs) - 1)[shifted]
        return replace(rows, outputs=Outputs((np.flatnonzero(occurs) + low).tolist(), codes))
    if array.dtype.kind == "f" and are_measurements(array):
        return replace(rows, outputs=Outputs.of_numbers(array.astype(float, copy=False)))
    distinct, codes = np.unique(array, return_inverse=True)
    return replace(rows, outputs=_without_missing(Outputs(distinct.tolist(), codes)))


def _from_matrix(matrix: NDArray[Any], rows: Predictions, side: Side) -> Predictions:
    """One column per label: 0 and 1 for the gold's labels, or a system's scores."""
    width = matrix.shape[1]
    labels = side.options.labels or side.labels or [str(n) for n in range(width)]
    if len(labels) != width and set(labels) <= set(map(str, range(width))):
        labels = [str(n) for n in range(width)]
    if len(labels) != width:
        raise rows.error(
            "columns_for_labels",
            "It has {width} columns for {count} labels. Name the columns with {option.labels}.",
            width=width,
            count=len(labels),
        )
    if not side.is_gold:
        scores = Scores(labels, matrix.astype(float))
        return replace(rows, outputs=Outputs((), np.full(len(matrix), MISSING), scores))
    if not np.isin(matrix, (0, 1)).all():
        raise rows.error(
            "bad_indicators", "With a column for each label, the gold holds only 0 and 1."
        )
    sets = Outputs.of_marks(matrix > 0, labels)
    return replace(rows, outputs=sets, kind=MULTILABEL, labels=labels)


def _holds_numbers(entries: Sequence[Any]) -> bool:
    """Rows of scores, or of 0 and 1, as against lists of labels that happen to be numbers."""
    first = entries[0] if entries else None
    parts = list(first.values()) if isinstance(first, Mapping) else first
    if not isinstance(parts, list | tuple | np.ndarray) or not len(parts):
        return False
    if any(isinstance(part, float | np.floating) for part in parts):
        return True
    return isinstance(parts[0], Integral) and all(
        entry is not None and len(entry) == len(parts) > 1 and set(entry) <= {0, 1}
        for entry in entries
    )


def _from_rows_of_numbers(entries: Sequence[Any], rows: Predictions, side: Side) -> Predictions:
    try:
        if isinstance(entries[0], Mapping):
            keys = list(dict.fromkeys(key for entry in entries for key in entry))
            entries = [[entry.get(key, 0.0) for key in keys] for entry in entries]
            options = replace(side.options, labels=list(map(label_name, keys)))
            side = replace(side, options=options)
        matrix = np.array(entries, dtype=float)
    except (TypeError, ValueError, AttributeError):
        raise rows.error("bad_distribution", "Every item needs a number for each label.") from None
    return _from_array(matrix, rows, side)


def _from_mapping(values: Mapping[Any, Any], name: str, side: Side) -> Predictions:
    if side.gold_format == "trec" and all(isinstance(entry, list) for entry in values.values()):
        values = {
            query: {d: -rank for rank, d in enumerate(docs)} for query, docs in values.items()
        }
    nested = bool(values) and all(isinstance(entry, Mapping) for entry in values.values())
    if not nested or not (side.is_gold or side.gold_format == "trec"):
        rows = read_values(list(values.values()), name, side)
        return replace(rows, items=Items(list(map(label_name, values))), has_ids=True)
    try:
        pairs = [(str(q), str(d), float(n)) for q, docs in values.items() for d, n in docs.items()]
    except (TypeError, ValueError):
        pairs = []
    if not pairs or any(number != number for _, _, number in pairs):
        raise InputError(
            "bad_ranking", "Each query needs a number for each of its documents.", file=name
        )
    schema = {"query_id": pl.String, "doc_id": pl.String, "number": pl.Float64}
    return by_query(name, pl.DataFrame(pairs, schema, orient="row"), is_gold=side.is_gold)
