"""From a path, a frame or a sequence to a `Listing`, whatever its format."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from os import PathLike
from typing import Any

from annotool.formats.evaluation import segments
from annotool.formats.evaluation.listing import Listing, Request
from annotool.formats.evaluation.sequences import read_values
from annotool.formats.source import CONLL_SUFFIXES, TABLE_SUFFIXES, Source, is_frame, source_at
from annotool.model.errors import InputError

TABLE = "table"
TEXT_FORMATS = ("lines", "kaldi", "trn", "conll", "tags", "trec")
TABLE_FORMATS = tuple(suffix.removeprefix(".") for suffix in TABLE_SUFFIXES)
FORMAT_SYNONYMS = {"qrels": "trec", "run": "trec", "conllu": "conll", "txt": "lines"}

_BY_SUFFIX = {".trn": "trn", ".qrels": "trec", ".run": "trec", ".trec": "trec"} | dict.fromkeys(
    CONLL_SUFFIXES, "conll"
)
_TAGGED = re.compile(r"\t(?:O|[BI]-\S+)\r?\n\r?\n\S")
# JSON Lines; a header with an id; a header that is one usual name; or rows such as "1,spam".
_TABLE_START = re.compile(
    r'\{"|"?(?:item|id|\w+_id)"?[\t,;]"?\w|(?:label|prediction|gold)\r?\n|(?:\d+[,;][^\d\s]\S*\r?\n){2}',
    re.IGNORECASE,
)


def read_listing(data: Any, name: str, request: Request) -> Listing:
    """`name` stands for the data in messages, unless it is a file."""
    if is_frame(data):
        from annotool.formats.evaluation.tables import listing_of
        from annotool.formats.tables import read_table

        listing = listing_of(replace(read_table(data), name=name), request)
    elif isinstance(data, str | PathLike):
        source = source_at(data, request.options)
        format = _format_of(source, request)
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


def _reader(format: str) -> Callable[[Source, Request], Listing]:
    if format == "conll":
        from annotool.formats.evaluation.conll import read_conll

        return read_conll
    if format == "trec":
        from annotool.formats.evaluation.trec import read_trec

        return read_trec
    plain = {"lines": segments.read_lines, "kaldi": segments.read_kaldi, "trn": segments.read_trn}
    plain["tags"] = segments.read_tag_lines
    return plain.get(format, _read_table)


def _read_table(source: Source, request: Request) -> Listing:
    from annotool.formats.evaluation.tables import listing_of
    from annotool.formats.tables import read_table
    from annotool.formats.tables.typed import NotATable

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


def _read_json_values(source: Source, request: Request) -> Listing:
    """A list with a value for each item, or an object from ids to values."""
    try:
        values = json.loads(source.text)
    except ValueError:
        raise InputError("This is neither records nor one JSON value.", source.name) from None
    return replace(read_values(values, source.name, request), verbatim=False)


def _format_of(source: Source, request: Request) -> str:
    named = FORMAT_SYNONYMS.get(request.options.format or "", request.options.format)
    if source.suffix == ".tsv" and named in TEXT_FORMATS:
        return named
    if source.suffix == ".tsv" and not _headed(source):
        if request.like == "trec" or "qrels" in source.stem.lower():
            return "trec"
        return "conll" if request.like == "conll" or _TAGGED.search(source.head) else TABLE
    if source.suffix in TABLE_SUFFIXES:
        return TABLE
    if format := named or _BY_SUFFIX.get(source.suffix):
        return format
    if request.like in TEXT_FORMATS and not _headed(source):
        return request.like
    return _recognised(source, request)


def _recognised(source: Source, request: Request) -> str:
    if not source.data:
        return "lines"
    if _headed(source):
        return TABLE
    if request.kind is None or request.kind.uses_labels:
        from annotool.formats.evaluation.trec import looks_like_trec
        from annotool.formats.tools.conll_columns import looks_like_conll

        if looks_like_trec(source.head):
            return "trec"
        tagged = request.kind is not None and request.kind.anchored
        if (tagged or request.kind is None) and (
            format := segments.format_of_bare_tags(source.head, tagged=tagged)
        ):
            return format
        if tagged or looks_like_conll(source.text):
            return "conll"
    if segments.looks_like_trn(source.text):
        return "trn"
    return "kaldi" if segments.looks_like_kaldi(source.text) else "lines"


def _headed(source: Source) -> bool:
    return bool(_TABLE_START.match(source.head))
