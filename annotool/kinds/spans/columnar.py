"""Reading many answers from JSON at once, so that each distinct span is parsed only once.

It takes only spans without details. Where a text holds anything else, the result is None, and the
caller reads answer by answer, which also finds the place of an error.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from annotool.model.arrays import IntArray
from annotool.model.coded_tuples import CodedTuples
from annotool.model.ragged import batches, offsets_of
from annotool.model.values import Span, bare_spans

if TYPE_CHECKING:
    import polars as pl

# With less JSON than this, loading polars takes longer than it saves.
MIN_CHARACTERS = 500_000
_BATCH_CHARACTERS = 4_000_000

_STRING = r'"(?:[^"\\]|\\.)*"'
_NUMBER = "(?:0|[1-9][0-9]{0,14})"
_SPAN = (
    rf"(?:\[{_NUMBER}, ?{_NUMBER}, ?{_STRING}\]"
    rf'|\{{"start": ?{_NUMBER}, ?"end": ?{_NUMBER}, ?"label": ?{_STRING}\}})'
)
_ANSWER = rf"\[(?:{_SPAN}(?:, ?{_SPAN})*)?\]"
_ANSWERS = rf"\[(?:{_ANSWER}(?:,{_ANSWER})*)?\]"
_FIELDS = rf'(?<start>[0-9]+)[^0-9]+(?<end>[0-9]+), ?(?:"label": ?)?(?<label>{_STRING})'

# From a label as it is written to its name.
Naming = Callable[[str], str]


def from_cells(cells: Sequence[Any], name: Naming) -> CodedTuples | None:
    """Each cell is the JSON of one answer."""
    return _coded(cells, _ANSWER, name) if set(map(type, cells)) == {str} else None


def from_arrays(arrays: Sequence[str], name: Naming) -> CodedTuples | None:
    """Each text is a JSON array of answers."""
    return _coded(arrays, _ANSWERS, name)


def _flat(lists: pl.Series) -> pl.Series:
    return lists.filter(lists.list.len() > 0).explode().drop_nulls()


def _coded(texts: Sequence[str], pattern: str, name: Naming) -> CodedTuples | None:
    offsets = offsets_of(list(map(len, texts)))
    if offsets[-1] < max(1, MIN_CHARACTERS):
        return None
    import polars as pl

    found, sizes = pl.Series(dtype=pl.Categorical), []
    for first, stop in batches(offsets, _BATCH_CHARACTERS):
        try:
            # As bytes, or Python would keep a second copy, in UTF-8, of each text.
            answers = pl.Series(list(map(str.encode, texts[first:stop]))).cast(pl.String)
        except UnicodeError:
            return None
        if not answers.str.contains(f"^{pattern}$").all():
            return None
        if pattern == _ANSWERS:
            answers = _flat(answers.str.strip_prefix("[").str.extract_all(_ANSWER))
        lists = answers.str.extract_all(_SPAN)
        found.append(_flat(lists).cast(pl.Categorical))
        sizes.append(lists.list.len().to_numpy())
    if (parsed := _parsed(found.unique(), name)) is None:
        return None
    spans, category = parsed
    place = np.empty(category.max(initial=0) + 1, np.int32)
    place[category] = np.arange(len(spans))
    code = place[found.to_physical().to_numpy()]
    return CodedTuples.sized(spans, code, np.concatenate(sizes)).as_sets(spans)


def _parsed(distinct: pl.Series, name: Naming) -> tuple[list[Span], IntArray] | None:
    """The span that each category spells, and the category's number."""
    import polars as pl

    fields = distinct.cast(pl.String).str.extract_groups(_FIELDS).struct.unnest()
    fields = fields.with_columns(category=distinct.to_physical())
    # In order, or nearly so, which makes sorting the spans quick.
    fields = fields.cast({"start": pl.Int64, "end": pl.Int64}).sort("start", "end", "label")
    if (fields["start"] >= fields["end"]).any():
        return None
    try:
        names = {label: name(json.loads(label)) for label in fields["label"].unique().to_list()}
    except ValueError:
        return None
    labels = map(names.__getitem__, fields["label"].to_list())
    spans = bare_spans(fields["start"].to_list(), fields["end"].to_list(), labels)
    return spans, fields["category"].to_numpy()
