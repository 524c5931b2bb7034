"""Reading many answers from JSON at once, so that each distinct span is parsed only once.

It takes only spans without details. Where a text holds anything else, the result is None, and the
caller reads answer by answer, which also finds the place of an error.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from annotool.model.coded_tuples import CodedTuples
from annotool.model.values import bare_spans

if TYPE_CHECKING:
    import polars as pl

# With less JSON than this, loading polars takes longer than it saves.
MIN_CHARACTERS = 500_000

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
    answers = _matching(cells, _ANSWER) if set(map(type, cells)) == {str} else None
    return None if answers is None else _coded(answers, name)


def from_arrays(arrays: Sequence[str], name: Naming) -> CodedTuples | None:
    """Each text is a JSON array of answers."""
    if (texts := _matching(arrays, _ANSWERS)) is None:
        return None
    return _coded(_flat(texts.str.strip_prefix("[").str.extract_all(_ANSWER)), name)


def _matching(texts: Sequence[str], pattern: str) -> pl.Series | None:
    if sum(map(len, texts)) < MIN_CHARACTERS:
        return None
    import polars as pl

    try:
        series = pl.Series(texts, dtype=pl.String)
    except UnicodeError:
        return None
    return series if series.str.contains(f"^{pattern}$").all() else None


def _flat(lists: pl.Series) -> pl.Series:
    return lists.filter(lists.list.len() > 0).explode().drop_nulls()


def _coded(answers: pl.Series, name: Naming) -> CodedTuples | None:
    import polars as pl

    found = answers.str.extract_all(_SPAN)
    distinct = (texts := _flat(found)).unique()
    fields = distinct.str.extract_groups(_FIELDS).struct.unnest().with_columns(text=distinct)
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
    code = texts.cast(pl.Enum(fields["text"])).to_physical().to_numpy()
    return CodedTuples.sized(spans, code, found.list.len().to_numpy()).as_sets(spans)
