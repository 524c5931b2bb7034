"""A model's outputs as a list of Python dicts, such as a Hugging Face pipeline returns."""

from itertools import chain
from typing import Any

import polars as pl

from annotool.formats.tables.loading import as_texts


def from_records(entries: list[Any]) -> list[Any] | pl.DataFrame:
    """Records as a frame, and any other entries as plain answers or as scores by label.

    >>> from_records([[{"label": "spam", "score": 0.9}, {"label": "ham", "score": 0.1}]])
    [{'spam': 0.9, 'ham': 0.1}]
    >>> from_records([{"label": "spam", "score": 0.9}]).rows()
    [('spam', '0.9')]
    """
    entries = list(map(_plain, entries))
    if not entries or not all(map(_is_record, entries)):
        return entries
    keys = dict.fromkeys(chain.from_iterable(entries))
    return pl.DataFrame({str(key): as_texts([own.get(key) for own in entries]) for key in keys})


def _plain(entry: Any) -> Any:
    match entry:
        case {"sequence": _, "labels": list(labels), "scores": list(scores)}:
            return dict(zip(labels, scores, strict=False))
        case [_, *_] if _all_have(entry, "entity_group", "start", "end"):
            return [(own["start"], own["end"], own["entity_group"]) for own in entry]
        case [{"label": _, "score": _, **rest}, *_] if not rest and _all_have(entry, *entry[0]):
            return {own["label"]: own["score"] for own in entry}
    return entry


def _all_have(parts: list[Any], *keys: str) -> bool:
    return all(isinstance(part, dict) and part.keys() >= set(keys) for part in parts)


def _is_record(entry: Any) -> bool:
    """As in {"label": "spam", "score": 0.9}, where {"spam": 0.9} would be scores by label."""
    return isinstance(entry, dict) and any(isinstance(cell, str) for cell in entry.values())
