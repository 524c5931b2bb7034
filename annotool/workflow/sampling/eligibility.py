"""Which items can be drawn, once earlier samples and duplicates are left out."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from annotool.formats.options import ReadOptions
from annotool.formats.spelling import spelling_key
from annotool.model.arrays import BoolArray, IntArray
from annotool.model.errors import InputError
from annotool.model.estimate import Notice
from annotool.model.phrases import counted
from annotool.model.sample import Design
from annotool.workflow.sampling.population import population_of

if TYPE_CHECKING:
    from annotool.formats.populations.record_file import RecordFile
    from annotool.workflow.project import Project


def eligible_items(
    file: RecordFile, design: Design, project: Project | None, options: ReadOptions
) -> tuple[IntArray, list[Notice]]:
    """`project` holds the samples that the design names. Any other name is a file's."""
    left_out = np.zeros(len(file.items), dtype=bool)
    notices = []
    for name in design.exclude:
        earlier = _in_earlier_sample(file, name, project, options)
        left_out |= earlier
        message = f"Left out: {counted(int(earlier.sum()), 'item')} of {name!r}."
        notices.append(Notice("excluded", message))
    if design.distinct:
        repeats = _repeats(file, left_out)
        left_out |= repeats
        if count := int(repeats.sum()):
            notices.append(Notice("duplicates", f"Left out: {counted(count, 'duplicate')}."))
    return np.flatnonzero(~left_out), notices


def lasting_ids(file: RecordFile) -> Sequence[str]:
    """Ids that mean the same in any file. A record without one is known by its content."""
    return file.items.ids if file.has_ids else _fingerprints(file)


def _in_earlier_sample(
    file: RecordFile, name: str, project: Project | None, options: ReadOptions
) -> BoolArray:
    if project is not None and (name in project.samples.names or not Path(name).is_file()):
        members = project.items.take(project.samples.get(name).items.tolist())
        ours, theirs = lasting_ids(file), {item.id for item in members}
    elif Path(name).is_file():
        columns = ReadOptions(item_column=options.item_column, text_column=options.text_column)
        earlier = population_of(name, columns).file
        keys = lasting_ids if file.has_ids and earlier.has_ids else _fingerprints
        ours, theirs = keys(file), set(keys(earlier))
    else:
        raise InputError("There is no such file of an earlier sample.", name)
    return np.array([key in theirs for key in ours], dtype=bool)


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
    columns = [items.ids if file.has_ids else None, items.texts, *items.fields.values()]
    rows = zip(*(column for column in columns if column is not None), strict=True)
    # Sorted, as a few drawn rows may have their columns' roles told differently from a whole file.
    contents = (sorted(str(cell) for cell in row if cell is not None) for row in rows)
    return [hashlib.blake2b(ascii(cells).encode(), digest_size=7).hexdigest() for cells in contents]
