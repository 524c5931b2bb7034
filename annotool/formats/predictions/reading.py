"""From a path, a frame or a sequence to a `Predictions`, whatever its format."""

import json
from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from typing import Any

from annotool.formats.detect import TABLE_FORMATS
from annotool.formats.predictions import segments
from annotool.formats.predictions.base import Predictions, Request
from annotool.formats.predictions.file_formats import TEXT_FORMATS, format_of
from annotool.formats.predictions.sequences import read_values
from annotool.formats.source import TABLE_SUFFIXES, Source, is_frame, source_at
from annotool.model.errors import InputError


def read_listing(data: Any, name: str, request: Request) -> Predictions:
    """`name` stands for the data in messages, unless it is a file."""
    if is_frame(data):
        from annotool.formats.predictions.tables import listing_of
        from annotool.formats.tables import read_table

        listing = listing_of(replace(read_table(data), name=name), request)
    elif isinstance(data, str | PathLike):
        source = source_at(data, request.options)
        format = format_of(source, request)
        if request.combined and format in TEXT_FORMATS and format != "conll":
            raise InputError(
                "This file holds only one side. Name a system's file too.", source.name
            )
        listing = _reader(format)(source, request)
    elif request.combined:
        raise InputError("Give a system's outputs as well as the gold.")
    else:
        listing = read_values(data, name, request)
    if not len(listing):
        raise InputError("It is empty.", listing.source)
    index: Any = getattr(data, "index", None)
    if hasattr(index, "dtype") and index.dtype.kind in "iu" and len(index) == len(listing):
        return replace(listing, index=index.to_numpy())
    return listing


def _reader(format: str) -> Callable[[Source, Request], Predictions]:
    if format == "conll":
        from annotool.formats.predictions.conll import read_conll

        return read_conll
    if format == "trec":
        from annotool.formats.predictions.trec import read_trec

        return read_trec
    plain = {"lines": segments.read_lines, "kaldi": segments.read_kaldi, "trn": segments.read_trn}
    plain["tags"] = segments.read_tag_lines
    return plain.get(format, _read_table)


def _read_table(source: Source, request: Request) -> Predictions:
    from annotool.formats.predictions.tables import listing_of
    from annotool.formats.tables import read_table
    from annotool.formats.tables.loading import NotATable

    # A format that is named for one side says nothing of a table on the other.
    named = request.options.format
    fits = named in TABLE_FORMATS and source.suffix not in TABLE_SUFFIXES
    try:
        table = read_table(source, replace(request.options, format=named if fits else None))
    except NotATable:
        if request.combined or source.suffix != ".json":
            raise
        return _read_json_values(source, request)
    return listing_of(table, request)


def _read_json_values(source: Source, request: Request) -> Predictions:
    """A list with a value for each item, or an object from ids to values."""
    try:
        values = json.loads(source.text)
    except ValueError:
        raise InputError("This is neither records nor one JSON value.", source.name) from None
    return replace(read_values(values, source.name, request), verbatim=False)
