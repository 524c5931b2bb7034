"""From rows that are pairs of query and document to rows that are queries."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from annotool.formats.evaluation.listing import Listing
from annotool.formats.evaluation.trec import by_query
from annotool.kinds import Kind
from annotool.kinds.cells import label_name
from annotool.kinds.rating.points import points_of
from annotool.kinds.relevance import DOCUMENT_ID, QUERY_ID
from annotool.kinds.scoring import Outputs
from annotool.model.arrays import FloatArray
from annotool.model.errors import InputError
from annotool.model.items import ItemColumns
from annotool.model.task import Task
from annotool.stats.ragged import owners
from annotool.workflow.scoring.joining import joined
from annotool.workflow.scoring.standard import Standard

_PAIR = [QUERY_ID, DOCUMENT_ID]


def gold_by_query(standard: Standard) -> Standard:
    if standard.listing.outputs.columnar:
        judged = len(standard.listing.outputs.values.numbers)
        return replace(standard, gold_count=judged)
    pairs = _pairs(standard.items.fields, standard.name)
    grades = _numbers(standard.listing.outputs, standard.task)
    listing = by_query(standard.name, pairs.with_columns(number=grades)[standard.scored], True)
    # A query with no gold here is known all the same, and its ranking is not extra.
    ids = list(dict.fromkeys([*(listing.ids or ()), *pairs[QUERY_ID].unique(maintain_order=True)]))
    rows = np.arange(len(ids))
    outputs = listing.outputs.take(np.where(rows < len(listing), rows, -1))
    return replace(
        standard,
        listing=replace(listing, outputs=outputs, ids=ids),
        items=ItemColumns(ids),
        scored=np.arange(len(listing)),
        gray=rows[:0],
    )


def system_by_query(system: Listing, standard: Standard, kind: Kind) -> Listing:
    """`standard` still has a row for each pair. Its gray documents leave the rankings."""
    if system.outputs.columnar and not len(standard.gray):
        return system
    if system.outputs.columnar:
        rankings = system.outputs.values
        queries = pl.Series(list(system.ids or ())).gather(owners(rankings.offsets))
        pairs = pl.DataFrame(
            {QUERY_ID: queries, DOCUMENT_ID: rankings.documents, "number": rankings.numbers}
        )
    else:
        if all(name in system.fields for name in _PAIR):
            fields, outputs = system.fields, system.outputs
        else:
            fields, outputs = standard.items.fields, joined(standard, system, kind).outputs
        numbers = _numbers(outputs, standard.task) * (-1 if system.column == "rank" else 1)
        pairs = _pairs(fields, system.source).with_columns(number=numbers).drop_nans("number")
    if len(standard.gray):
        gray = _pairs(standard.items.fields, standard.name)[standard.gray]
        pairs = pairs.join(gray, on=_PAIR, how="anti", maintain_order="left")
    listing = by_query(system.source, pairs, is_gold=False)
    return replace(listing, notices=[*system.notices, *listing.notices])


def _numbers(outputs: Outputs, task: Task) -> FloatArray:
    """A row's score where it has one, or else its grade."""
    if outputs.scores is not None:
        return outputs.scores.matrix[:, -1]
    if strays := [v for v in outputs.values if isinstance(v, str) and v not in task.label_names]:
        raise InputError(f"{strays[0]!r} is neither a number nor a grade of the task.")
    return np.append(points_of(task, outputs.values), np.nan)[outputs.value]


def _pairs(fields: Mapping[str, Sequence[Any]], source: str) -> pl.DataFrame:
    if not all(name in fields for name in _PAIR):
        raise InputError(
            f"Rankings are scored by query, so every item needs a {QUERY_ID} and a {DOCUMENT_ID}. "
            "To score the grades one by one, say --kind rating.",
            source,
        )
    columns = {
        name: [cell if cell is None else label_name(cell) for cell in fields[name]]
        for name in _PAIR
    }
    return pl.DataFrame(columns, dict.fromkeys(_PAIR, pl.String))
