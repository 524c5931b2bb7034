"""JSON Lines as a program writes them, with the same keys on every line, read column by column.

polars would drop keys and change types without a word. So it gets only lines that a pattern has
shown to be like the first. Any other file is read record by record, into the same cells.
"""

import re

import polars as pl

from annotool.formats import limits
from annotool.formats.json_records import first_record
from annotool.formats.source import Source
from annotool.formats.tables.coding import coded
from annotool.kinds.cells import number_text
from annotool.model.arrays import MISSING

# In bytes.
BATCH_SIZE = 4_000_000
_MAX_KEYS = 50
# polars keeps a text up to this long in its cell, so there is nothing to share.
_INLINE_BYTES = 12

# Not with half of a character, which has to be checked for its other half.
_CHARACTER = r"\\u(?:[0-9a-cefA-CEF][0-9a-fA-F]|[dD][0-7])[0-9a-fA-F]{2}"
_STRING = rf'"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|{_CHARACTER})*"'
_WHOLE = "(?:0|[1-9][0-9]{0,14})"
# By the type of the first value: what a later one may look like, and how polars reads it.
_SCALARS: dict[type, tuple[str, type[pl.DataType]]] = {
    str: (_STRING, pl.String),
    type(None): (_STRING, pl.String),
    bool: ("true|false", pl.Boolean),
    int: (f"{_WHOLE}|-[1-9][0-9]{{0,14}}", pl.Int64),
    float: (rf"{_WHOLE}(?:\.[0-9]{{1,6}})?", pl.Float64),
}
# The spans of our own export. Their labels need no escapes, and hold nothing that ends a span.
_SPAN = rf'\{{"start": {_WHOLE}, "end": {_WHOLE}, "label": "[^"\\\x00-\x1f}}]*"\}}'
_SPANS = rf"\[(?:{_SPAN}(?:, {_SPAN})*)?\]"
_WITHOUT_KEYS = {'{"start": ': "[", '"end": ': "", '"label": ': "", "}": "]"}


def uniform_lines(source: Source) -> pl.DataFrame | None:
    """The cells as text, with one row per line. None unless the lines are many and all alike."""
    record = first_record(source)
    has_spans = "kind" in record and isinstance(record.get("label"), list)
    types = {k: type(v) for k, v in record.items() if not (has_spans and k == "label")}
    if not 0 < len(record) <= _MAX_KEYS or not _SCALARS.keys() >= set(types.values()):
        return None
    if not all(re.fullmatch(r"[\w -]+", key) for key in record):
        return None
    values = {key: _SCALARS[types[key]][0] if key in types else _SPANS for key in record}
    pairs = ", ?".join(f'"{key}": ?(?:null|{value})' for key, value in values.items())
    schema = {key: _SCALARS[found][1] for key, found in types.items()}
    frames, rows = list[pl.DataFrame](), 0
    for batch in source.utf8_batches(BATCH_SIZE):
        if not frames and len(batch) < BATCH_SIZE:
            return None
        lines = pl.Series([batch]).cast(pl.String).str.split("\n").explode()
        lines = lines[:-1] if batch.endswith(b"\n") else lines
        is_short = lines.str.len_bytes() <= limits.FIELD_CHARACTERS
        if not (is_short & lines.str.contains(rf"^\{{{pairs}\}}\r?$")).all():
            return None
        limits.refuse_large_table(rows := rows + len(lines), len(record), source.name)
        cells = {own.name: _as_text(own) for own in pl.read_ndjson(batch, schema=schema)}
        cells |= {"label": _span_cells(lines)} if has_spans else {}
        frames.append(pl.DataFrame({key: cells[key] for key in record}))
    return pl.concat(frames) if rows > 1 else None


def _span_cells(lines: pl.Series) -> pl.Series:
    found = lines.str.extract_all(f'[{{,] ?"label": ?{_SPANS}').list.first()
    return found.str.replace(r"^[^\[]*", "").str.replace_many(_WITHOUT_KEYS)


def _as_text(cells: pl.Series) -> pl.Series:
    """A long table repeats each text for every annotator, and gathered cells share their bytes."""
    texts = cells.cast(pl.String)
    if cells.dtype != pl.Float64 and not (texts.str.len_bytes() > _INLINE_BYTES).any():
        return texts
    values, codes = coded(texts)
    if cells.dtype == pl.Float64:
        values = pl.Series([number_text(float(text)) for text in values], dtype=pl.String)
    # Adding to the texts copies them, which frees the bytes of their repeats.
    return (values + "").gather(pl.Series(codes).replace(MISSING, None))
