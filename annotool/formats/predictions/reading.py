"""From a path, a frame or a sequence to `Predictions`, whose values are still as written."""

import json
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from typing import Any

from annotool.formats import detect
from annotool.formats.applicability import is_collection, table_format
from annotool.formats.json_records import first_record
from annotool.formats.options import ReadOptions
from annotool.formats.predictions import plain
from annotool.formats.predictions.base import Predictions, Side
from annotool.formats.predictions.preferences import from_preference_table, with_gold_letters
from annotool.formats.predictions.tables import from_table, names_predictions
from annotool.formats.predictions.values import read_values
from annotool.formats.source import TABLE_SUFFIXES, Source, is_frame, source_at
from annotool.formats.tables import Table, read_table
from annotool.formats.tables.loading import NotATable
from annotool.kinds import kind_named
from annotool.kinds.scoring import Outputs
from annotool.model.errors import InputError
from annotool.model.messages import Message, listed

_TABLE = "table"
_SYNONYMS = {"qrels": "trec", "run": "trec", "conllu": "conll", "txt": "lines", "text": "lines"}


def read_predictions(data: Any, name: str, side: Side) -> Predictions:
    """One side's rows. `name` stands for the data in messages, unless it is a file."""
    if is_frame(data):
        rows = _from_any_table(replace(read_table(data), name=name), "frame", side)
    elif isinstance(data, str | PathLike):
        rows = _read_path(data, side)
    elif side.combined:
        raise InputError("no_system", "Give a system's outputs as well as the gold.")
    else:
        rows = read_values(data, name, side)
    if not len(rows):
        raise rows.error("empty_file", "It is empty.")
    rows = with_gold_letters(rows, side)
    index: Any = getattr(data, "index", None)
    if hasattr(index, "dtype") and index.dtype.kind in "iu" and len(index) == len(rows):
        return replace(rows, index=index.to_numpy())
    return rows


def _read_path(path: str | PathLike[str], side: Side) -> Predictions:
    source = None if is_collection(path) else source_at(path, side.options)
    format = _format_of(source, side) if source else None
    if side.combined and format not in (_TABLE, "conll"):
        raise InputError(
            "no_system", "This file holds only one side. Name a system's file too.", file=path
        )
    if source and format == _TABLE:
        return _read_table(source, side)
    if source and format in plain.READERS:
        return plain.READERS[format](source, side)
    return read_export(path, side)


def _format_of(source: Source, side: Side) -> str:
    """What import finds, except that a file of plain lines can have several layouts here."""
    named = _named_format(side.options)
    if source.suffix in TABLE_SUFFIXES:
        # A format that is named for one side says nothing of a table on the other.
        is_tabbed = source.suffix == ".tsv" and named in plain.READERS
        named = (
            None if named in (*plain.READERS, *detect.TABLE_FORMATS) and not is_tabbed else named
        )
    if named:
        return _TABLE if named in detect.TABLE_FORMATS else named
    found = detect.format_of(source, replace(side.options, format=None)) or detect.TEXT_FORMAT
    found = _SYNONYMS.get(found, found)
    if found == _TABLE or found in plain.READERS:
        return plain.layout_of(source, found, side)
    # A system's output is often a copy of a tool's export, with one more key.
    is_extended = side.column or side.combined or names_predictions(first_record(source))
    return _TABLE if is_extended and source.suffix in TABLE_SUFFIXES else found


def _named_format(options: ReadOptions) -> str | None:
    named = _SYNONYMS.get(options.format or "", options.format)
    known = [*plain.READERS, *(name for name in detect.format_names() if name not in _SYNONYMS)]
    if named and named not in known:
        raise InputError(
            "no_such_format",
            "There is no format {name!r}. Choose from {known}.",
            name=named,
            known=listed(dict.fromkeys(known), 30),
        )
    return named


def table_in(source: Source, side: Side) -> Table | None:
    """The file as a table, if it is one."""
    if _format_of(source, side) == _TABLE:
        with suppress(NotATable):
            return read_table(source, _table_options(source, side))
    return None


def _table_options(source: Source, side: Side) -> ReadOptions:
    named = side.options.format
    fits = named in detect.TABLE_FORMATS and source.suffix not in TABLE_SUFFIXES
    return replace(side.options, format=named if fits else None)


def _read_table(source: Source, side: Side) -> Predictions:
    options = _table_options(source, side)
    try:
        table = read_table(source, options)
    except NotATable:
        if side.combined or source.suffix != ".json":
            raise
        return _read_json_values(source, side)
    return _from_any_table(table, table_format(source, options), side)


def _from_any_table(table: Table, format: str, side: Side) -> Predictions:
    preferences = from_preference_table(table, format, side)
    return from_table(table, format, side) if preferences is None else preferences


def _read_json_values(source: Source, side: Side) -> Predictions:
    """A list with one value per item, or an object from ids to values."""
    try:
        values = json.loads(source.text)
    except ValueError:
        raise InputError(
            "not_json", "This is neither records nor one JSON value.", file=source.name
        ) from None
    return replace(read_values(values, source.name, side), verbatim=False)


def read_export(path: str | PathLike[str], side: Side) -> Predictions:
    """A folder, an archive or another tool's export, read whole as import reads it."""
    options = replace(side.options, empty_lists=side.options.empty_lists or "answer")
    if side.gold_format == "project":
        options = replace(options, task=None)
    reading = detect.read_sources([path], options)
    tasks = reading.answers or reading.gold
    if len(tasks) != 1 or len(set((votes := tasks[0].votes()).annotator.tolist())) != 1:
        raise InputError(
            "not_one_annotator",
            "It has to hold the answers of one annotator or system to one task, but has {found}.",
            found=reading.understood,
            file=path,
        )
    return Predictions(
        str(path),
        "export",
        Outputs(votes.values, votes.value),
        votes.items.subset(votes.item),
        has_ids=True,
        understood=Message("export", "{shape}", shape=reading.shape),
        kind=kind_named(votes.task.kind),
        notices=reading.notices,
    )
