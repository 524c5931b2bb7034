"""A system's outputs as bytes, so that a project can score them again."""

import json
import zlib
from typing import Any

import numpy as np
import polars as pl

from annotool.formats.predictions.base import Predictions
from annotool.kinds.scoring import Outputs, Rankings, Scores, Sentences
from annotool.model.coded_tuples import CodedTuples
from annotool.model.errors import ProjectError
from annotool.model.items import DOCUMENT_ID, QUERY_ID, Items
from annotool.model.messages import Message
from annotool.model.values import SpanList, value_data
from annotool.stats.text.tokens import coded


def packed(rows: Predictions) -> bytes:
    """The values have been through their kind, and so are plain data."""
    outputs, scores = rows.outputs, rows.outputs.scores
    pair = QUERY_ID, DOCUMENT_ID
    content = {
        "ids": None if rows.ids is None else list(rows.ids),
        "value": outputs.value.tolist(),
        "scores": scores and [scores.labels, scores.matrix.tolist()],
        "flags": {name: getattr(rows, name) for name in ("marks_only", "caseless", "column")},
        "fields": {
            name: list(rows.items.fields[name]) for name in pair if name in rows.items.fields
        },
        "columns": rows.understood and str(rows.understood),
        **_plain(outputs.values),
    }
    return zlib.compress(json.dumps(content, separators=(",", ":")).encode(), 1)


def unpacked(data: bytes, name: str) -> Predictions:
    try:
        content = json.loads(zlib.decompress(data))
        scores = content["scores"] and Scores(content["scores"][0], np.array(content["scores"][1]))
        outputs = Outputs(_values(content), np.array(content["value"], dtype=np.int64), scores)
        ids = content["ids"]
        items = Items(ids or Items.numbered(len(outputs)).ids, None, content["fields"])
        # Runs that were kept in format 0001 do not name their columns.
        named = content.get("columns")
        columns = named and Message("kept", "{columns}", columns=named)
        return Predictions(name, "run", outputs, items, bool(ids), columns, **content["flags"])
    except (zlib.error, ValueError, KeyError, TypeError):
        raise ProjectError(
            "damaged_run", "The run {name!r} is damaged. Remove it, and score it again.", name=name
        ) from None


def _plain(values: Any) -> dict[str, Any]:
    if isinstance(values, Rankings):
        parts = values.offsets.tolist(), values.documents.to_list(), values.numbers.tolist()
        return {"rankings": parts}
    if isinstance(values, Sentences):
        words = None if values.words is None else values.words.to_list()
        return {"sentences": ([values[n] for n in range(len(values))], words)}
    if isinstance(values, CodedTuples) and isinstance(spans := values.entries, SpanList):
        columns = spans.start, spans.end, spans.label, values.code, values.offsets
        return {"spans": [spans.names, *(column.tolist() for column in columns)]}
    if isinstance(values, np.ndarray):
        return {"values": values.tolist()}
    return {"values": list(map(value_data, values))}


def _values(content: dict[str, Any]) -> Any:
    if "values" in content:
        return content["values"]
    if "rankings" in content:
        offsets, documents, numbers = content["rankings"]
        return Rankings(np.array(offsets), pl.Series(documents, dtype=pl.String), np.array(numbers))
    if "spans" in content:
        names, *columns = content["spans"]
        start, end, label, code, offsets = (np.array(column, np.int64) for column in columns)
        return CodedTuples(SpanList(start, end, label, names), code, offsets)
    tags, words = content["sentences"]
    return Sentences(coded(tags), words and pl.Series(words))
