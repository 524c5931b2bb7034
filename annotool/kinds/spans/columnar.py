"""Reading many answers from JSON at once, so that each distinct span is parsed only once.

It takes only spans without details. Where a text holds anything else, the result is None, and the
caller reads answer by answer, which also finds the place of an error.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from annotool.model.coded_tuples import CodedTuples
from annotool.model.columnar import Columnar
from annotool.model.ragged import batches, offsets_of
from annotool.model.values import SpanList

if TYPE_CHECKING:
    import polars as pl

# With less JSON than this, loading polars takes longer than it saves.
MIN_CHARACTERS = 500_000
_BATCH_BYTES = 2_000_000

_STRING = r'"(?:[^"\\]|\\.)*"'
_NUMBER = "(?:0|[1-9][0-9]{0,14})"
_SPAN = (
    rf"(?:\[{_NUMBER}, ?{_NUMBER}, ?{_STRING}\]"
    rf'|\{{"start": ?{_NUMBER}, ?"end": ?{_NUMBER}, ?"label": ?{_STRING}\}})'
)
_FIELDS = "^(?<gap>[^0-9]*)(?:(?<start>[0-9]+)[^0-9]+(?<end>[0-9]+),(?<label>.*))?$"
# JSON has no control characters, so these can mark where a cell ends and where a span does.
_CELL_END, _CUT = "\x1e", "\x1f"
_CUTS = {end: end + _CUT for end in ('"]', '"}')}

# From a label as it is written to its name.
Naming = Callable[[str], str]


def from_cells(cells: Sequence[Any], name: Naming) -> CodedTuples | None:
    """Each cell is the JSON of one answer, or its spans from the rows of a table."""
    if isinstance(cells, CodedTuples):
        return _as_answers(cells, name)
    # A table gives its cells as a column of texts only where they are many.
    if not (isinstance(cells, Columnar) or _are_many_texts(cells)):
        return None
    coded = _coded(cells, _CELL_END, name)
    return coded if coded is not None and len(coded) == len(cells) else None


def from_arrays(arrays: Sequence[str], name: Naming) -> CodedTuples | None:
    """Each text is a JSON array of answers."""
    if not _are_many_texts(arrays):
        return None
    return _coded((array[1:-1] for array in arrays if array != "[]"), ",", name)


def _are_many_texts(texts: Sequence[Any]) -> bool:
    return set(map(type, texts)) == {str} and sum(map(len, texts)) >= MIN_CHARACTERS


def _as_answers(rows: CodedTuples, name: Naming) -> CodedTuples | None:
    if not isinstance(spans := rows.entries, SpanList):
        return None
    try:
        return rows.as_sets(replace(spans, names=list(map(name, spans.names))))
    except ValueError:
        return None


def _coded(texts: Iterable[str], separator: str, name: Naming) -> CodedTuples | None:
    """Each text is one answer, or several with the separator between them."""
    if (pieces := _pieces(texts, separator)) is None:
        return None
    import polars as pl

    categories = pieces.unique()
    distinct = categories.cast(pl.String)
    gap = rf"(?:, ?|\]{separator}(?:\[\]{separator})*\[)"
    if not distinct.str.contains(f"^{gap}{_SPAN}?$").all():
        return None
    fields = distinct.str.extract_groups(_FIELDS).struct.unnest()
    has_span = fields["start"].is_not_null().to_numpy()
    if (spans := _spans(fields.filter(has_span), name)) is None:
        return None
    category = categories.to_physical().to_numpy()
    place = np.empty(category.max() + 1, np.int32)
    place[category] = np.arange(len(category))
    piece = place[pieces.to_physical().to_numpy()]
    # A piece without a span ends a batch, and the next batch closes that answer once more.
    closed = fields["gap"].str.count_matches("]", literal=True).to_numpy() - ~has_span
    answer = np.cumsum(closed[piece], dtype=np.int32) - 1
    is_span = has_span[piece]
    code = (np.cumsum(has_span, dtype=np.int32) - 1)[piece[is_span]]
    sizes = np.bincount(answer[is_span], minlength=answer[-1] + 1)
    return CodedTuples.sized(spans, code, sizes).as_sets(spans)


def _pieces(texts: Iterable[str], separator: str) -> pl.Series | None:
    """The JSON, cut after each span. Most pieces repeat, so they are categories."""
    import polars as pl

    from annotool.model.text_column import TextColumn

    try:
        column = TextColumn.of(texts).series
    except UnicodeError:
        return None
    if column.is_empty() or column.str.contains(_CUT, literal=True).any():
        return None
    pieces = pl.Series(dtype=pl.Categorical)
    # With a bracket at each end, the first and the last answer look like all others.
    before, after = pl.Series(["]"]), pl.Series(["["])
    for first, stop in batches(offsets_of(column.str.len_bytes().to_numpy()), _BATCH_BYTES):
        batch = pl.concat([before, column[first:stop], after]).str.join(separator)
        pieces.append(batch.str.replace_many(_CUTS).str.split(_CUT).explode().cast(pl.Categorical))
    return pieces


def _spans(fields: pl.DataFrame, name: Naming) -> SpanList | None:
    import polars as pl

    start, end = (fields[name].cast(pl.Int64).to_numpy() for name in ("start", "end"))
    if (start >= end).any():
        return None
    written = fields["label"].unique()
    try:
        names = [name(json.loads(own.lstrip().removeprefix('"label":')[:-1])) for own in written]
    except ValueError:
        return None
    label = fields["label"].cast(pl.Enum(written)).to_physical().cast(pl.Int32).to_numpy()
    return SpanList(start, end, label, names)
