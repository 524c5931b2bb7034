"""Which records can be drawn: those of no earlier sample, and no repeats."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from annotool.formats.options import ReadOptions
from annotool.formats.record_file import RecordFile
from annotool.formats.spelling import spelling_key
from annotool.formats.stream import open_stream, record_format
from annotool.model.arrays import BoolArray, IntArray
from annotool.model.errors import InputError
from annotool.model.messages import Notice, counted
from annotool.model.sample import Design
from annotool.workflow.sampling.population import of_stream

if TYPE_CHECKING:
    from annotool.storage.database import Database


def eligible_items(
    file: RecordFile, design: Design, database: Database | None, options: ReadOptions
) -> tuple[IntArray, list[Notice]]:
    """`database` holds the samples that the design names. Any other name is a file's."""
    left_out = np.zeros(len(file.items), dtype=bool)
    notices = []
    for name in design.exclude:
        earlier = _in_earlier_sample(file, name, database, options)
        left_out |= earlier
        items = counted(int(earlier.sum()), "item")
        notices.append(Notice("excluded", "Left out: {items} of {name!r}.", items=items, name=name))
    if design.distinct:
        repeats = _repeats(file, left_out)
        left_out |= repeats
        if count := int(repeats.sum()):
            notices.append(
                Notice("duplicates", "Left out: {some}.", some=counted(count, "duplicate"))
            )
    return np.flatnonzero(~left_out), notices


def lasting_ids(file: RecordFile) -> Sequence[str]:
    """Ids that mean the same in any file. A record without one is known by its content."""
    return file.items.ids if file.has_ids else _fingerprints(file)


def _in_earlier_sample(
    file: RecordFile, name: str, database: Database | None, options: ReadOptions
) -> BoolArray:
    if database is not None and (members := _kept_ids(database, name)) is not None:
        found = _among(lasting_ids(file), members)
        if len(file.id_columns) > 1:
            # Version 0.1 took no id from two columns, and kept such records by their content.
            found |= _among(_fingerprints(file), members)
        return found
    if not Path(name).is_file():
        raise InputError("no_such_sample", "There is no such file of an earlier sample.", file=name)
    columns = ReadOptions(item_column=options.item_column, text_column=options.text_column)
    with open_stream(name, None) as stream:
        earlier = of_stream(stream, record_format(stream, columns), columns).file
    if file.has_ids and earlier.has_ids and len(file.id_columns) == len(earlier.id_columns):
        return _among(file.items.ids, set(earlier.items.ids))
    return _among(_fingerprints(file), set(_fingerprints(earlier)))


def _kept_ids(database: Database, name: str) -> set[str] | None:
    """The ids of the project's sample. None if the name is a file's and no sample's."""
    from annotool.storage import items, samples

    with database.read() as tx:
        if name not in samples.names(tx) and Path(name).is_file():
            return None
        return {item.id for item in items.read(tx, samples.read(tx, name).items.tolist())}


def _among(keys: Sequence[str], others: set[str]) -> BoolArray:
    return np.array([key in others for key in keys], dtype=bool)


def _repeats(file: RecordFile, left_out: BoolArray) -> BoolArray:
    """A copy of an item that is left out counts too, as its text has been seen."""
    texts = file.items.texts
    keys = _fingerprints(file) if texts is None else [spelling_key(text or "") for text in texts]
    seen = {keys[index] for index in np.flatnonzero(left_out)}
    repeats = np.zeros_like(left_out)
    for index in np.flatnonzero(~left_out).tolist():
        repeats[index] = bool(keys[index]) and keys[index] in seen
        seen.add(keys[index])
    return repeats


def _fingerprints(file: RecordFile) -> list[str]:
    items = file.items
    # The parts of an id from several columns are among the fields.
    has_own_id = file.has_ids and len(file.id_columns) < 2
    columns = [items.ids if has_own_id else None, items.texts, *items.fields.values()]
    rows = zip(*(column for column in columns if column is not None), strict=True)
    # Sorted, as a few drawn rows may have their columns' roles told differently from a whole file.
    contents = (sorted(str(cell) for cell in row if cell is not None) for row in rows)
    return [hashlib.blake2b(ascii(cells).encode(), digest_size=7).hexdigest() for cells in contents]
