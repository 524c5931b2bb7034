"""Setting a system's rows beside the gold's items."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import repeat
from typing import Any

import numpy as np
import polars as pl

from annotool.formats.predictions.base import Predictions
from annotool.formats.predictions.normalizing import labels_used
from annotool.formats.predictions.plain import by_query
from annotool.formats.spelling import spelling_key, tidy
from annotool.kinds import Form, Kind
from annotool.kinds.cells import label_name
from annotool.kinds.scoring import Outputs
from annotool.model.arrays import MISSING, FloatArray, IntArray
from annotool.model.columnar import concatenated
from annotool.model.errors import InputError
from annotool.model.items import DOCUMENT_ID, QUERY_ID, Items
from annotool.model.media import FILE_FIELD, FileNames
from annotool.model.messages import Notice, counted, listed
from annotool.model.ragged import owners
from annotool.model.task import Task
from annotool.stats.fractions import ratio
from annotool.workflow.scoring.reference import Reference, together

_PAIR = [QUERY_ID, DOCUMENT_ID]

_EXAMPLES = 3


@dataclass(frozen=True)
class Joined:
    """`outputs` has a row for every item that the gold knows of."""

    outputs: Outputs
    extra: Sequence[str] = ()
    duplicate: Sequence[str] = ()
    notices: Sequence[Notice] = ()


def joined(reference: Reference, system: Predictions, kind: Kind) -> Joined:
    """By id where both sides have them, and otherwise by order."""
    if not (system.has_ids and reference.rows.has_ids):
        return _by_order(reference, system)
    known, ids = reference.items.ids, list(system.items.ids)
    if len(ids) == len(known) and ids == list(known):
        return Joined(system.outputs)
    item = _positions(known, ids, caseless=system.caseless or reference.rows.caseless)
    if (item == MISSING).any():
        _place_by_file_name(item, ids, reference, system)
    own = np.flatnonzero(item != MISSING)
    if not len(own) and not system.marks_only:
        raise system.error(
            "no_shared_ids",
            "None of its ids, such as {ours}, is among the gold's, such as {theirs}. If the ids "
            "are in another column, name it with {option.item_column}.",
            ours=listed(ids[:_EXAMPLES]),
            theirs=listed(known[:_EXAMPLES]),
        )
    row = np.full(len(known), MISSING)
    # Of several rows for one item, the last is left standing.
    np.maximum.at(row, item[own], own)
    repeats = own[row[item[own]] != own]
    outputs = system.outputs.take(row)
    if Form.LABELS in kind.forms and len(repeats):
        outputs, repeats = _with_all_labels(outputs, system.outputs, repeats, item, kind), own[:0]
    if system.marks_only:
        value = np.where(row == MISSING, len(outputs.values), outputs.value)
        outputs = Outputs(concatenated(outputs.values, [kind.scoring.blank]), value)
    extra, duplicate = ([ids[n] for n in rows] for rows in (np.flatnonzero(item < 0), repeats))
    return Joined(outputs, extra, duplicate)


def with_unlisted(gold: Predictions, systems: Sequence[Predictions]) -> Predictions:
    """A table of spans leaves out the items that have none. Spans found there are false."""
    if not gold.marks_only or gold.ids is None:
        return gold
    listed_ids = set(gold.ids)
    others = dict.fromkeys(i for system in systems for i in system.ids or () if i not in listed_ids)
    outputs = Outputs.each([*gold.outputs.cells(), *[()] * len(others)])
    return replace(gold, outputs=outputs, items=Items([*gold.ids, *others]), lines=None)


def _positions(known: Sequence[str], ids: Sequence[str], *, caseless: bool) -> IntArray:
    index = dict(zip(known, range(len(known)), strict=True))
    item = np.fromiter(map(index.get, ids, repeat(MISSING)), np.int64, len(ids))
    if len(unknown := np.flatnonzero(item == MISSING)):
        # An id that has been through a spreadsheet or pandas may be " 7" or 7.0.
        key, free = (
            spelling_key if caseless else tidy,
            np.isin(np.arange(len(known)), item, invert=True),
        )
        index = {key(known[place]): place for place in np.flatnonzero(free).tolist()}
        item[unknown] = [index.get(key(ids[row]), MISSING) for row in unknown.tolist()]
    return item


def _place_by_file_name(
    item: IntArray, ids: Sequence[str], reference: Reference, system: Predictions
) -> None:
    """Fill `item` in where a system knows a clip or picture by its file, and not by its id."""
    names, scored = FileNames(reference.items), set(reference.scored.tolist())
    for row in np.flatnonzero(item == MISSING).tolist() if names else ():
        found = names.find(ids[row])
        # A file that was replaced leaves an item of the same name, which may be retired.
        if len({reference.items.fields[FILE_FIELD][place] for place in found}) == 1:
            found = [place for place in found if place in scored] or found[:1]
        if found[1:]:
            raise system.error(
                "ambiguous_file_name",
                "{name!r} fits several items: {ids}. Give its whole path, or its id.",
                name=ids[row],
                ids=listed(reference.items.ids[place] for place in found),
            )
        item[row] = found[0] if found else MISSING


def _with_all_labels(
    outputs: Outputs, rows: Outputs, repeats: IntArray, item: IntArray, kind: Kind
) -> Outputs:
    """A row for each of an item's labels is one prediction."""
    cells = outputs.cells()
    for row in repeats.tolist():
        cells[item[row]] = together([cells[item[row]], rows[row]], kind)
    value = np.where(outputs.value == MISSING, MISSING, np.arange(len(cells)))
    return Outputs([cell or () for cell in cells], value, outputs.scores)


def items_by_order(reference: Reference, system: Predictions) -> IntArray:
    """The item of each row: they are all the items, the gold ones, or the gold and gray ones."""
    known, with_ids = len(reference.rows), reference.rows.has_ids
    if len(system) == known:
        return np.arange(known)
    for gold, gray in filter(None, [(reference.scored, reference.gray), reference.unsplit]):
        if with_ids and len(system) in (len(gold), len(gold) + len(gray)):
            return gold if len(system) == len(gold) else np.union1d(gold, gray)
    raise system.error(
        "unequal_rows",
        "It has {rows}, and {gold} has {count:,}. "
        "Without ids on both sides, the numbers have to be equal.",
        rows=counted(len(system), system.unit),
        gold=reference.name,
        count=len(reference.scored) if with_ids else known,
    )


def _rows_by_text(gold: Predictions, system: Predictions) -> IntArray | None:
    """Each item's row, where the two sides have the same texts in different orders."""
    if len(gold) != len(system) or system.items.texts is None or gold.items.texts is None:
        return None
    wanted, given = (
        np.array([t or "" for t in side], object) for side in (gold.items.texts, system.items.texts)
    )
    if np.array_equal(wanted, given):
        return None
    row = np.empty(len(gold), dtype=np.int64)
    row[np.argsort(wanted, kind="stable")] = np.argsort(given, kind="stable")
    return row if np.array_equal(wanted, given[row]) else None


def _by_index(wanted: IntArray, given: IntArray, system: Predictions) -> Joined | None:
    """Where the system's pandas index is the gold's in another order."""
    if np.array_equal(wanted, given):
        return None
    (ids, place), order = np.unique(wanted, return_inverse=True), np.argsort(given)
    if len(ids) < len(wanted) or not np.array_equal(ids, given[order]):
        return None
    # A plain count is what pandas gives to predictions that come with no index.
    if np.array_equal(given, np.arange(len(given))):
        notice = Notice(
            "joined_by_order",
            "The index of {name} is the gold's in another order. It was matched by position, as "
            "it merely counts the rows.",
            name=system.source,
        )
        return Joined(system.outputs, notices=[notice])
    notice = Notice(
        "joined_by_index",
        "The index of {name} is the gold's in another order. It was matched by that index.",
        name=system.source,
    )
    return Joined(system.outputs.take(order[place]), notices=[notice])


def _by_order(reference: Reference, system: Predictions) -> Joined:
    gold, outputs, notices = reference.rows, system.outputs, []
    if (shuffled := _rows_by_text(gold, system)) is not None:
        notice = Notice(
            "joined_by_text",
            "{name} is in another order than the gold, and was matched by its texts.",
            name=system.source,
        )
        return Joined(outputs.take(shuffled), notices=[notice])
    if (
        gold.index is not None
        and system.index is not None
        and (indexed := _by_index(gold.index, system.index, system))
    ):
        return indexed
    if len(system) != len(gold):
        row = np.full(len(gold), MISSING)
        row[items_by_order(reference, system)] = np.arange(len(system))
        outputs = outputs.take(row)
    if system.has_ids != gold.has_ids:
        notice = Notice(
            "joined_by_order",
            "{name} has no ids, so predictions were matched to the gold by their order.",
            name=system.source if gold.has_ids else reference.name,
        )
        notices.append(notice)
    return Joined(outputs, notices=notices)


def gold_by_query(reference: Reference, kind: Kind) -> Reference:
    """The gold with one row per query, in place of one per query and document.

    A query has the fields that all its documents share, and their mean weight.
    """
    if reference.rows.outputs.columnar:
        judged = len(reference.rows.outputs.values.numbers)
        return replace(reference, gold_count=judged)
    pairs = _pairs(reference.items.fields, reference.name)
    grades = _numbers(reference.rows.outputs, reference.task, kind)
    ranked = by_query(
        reference.name, pairs.with_columns(number=grades)[reference.scored], is_gold=True
    )
    # A query with no gold here is known all the same, and its ranking is not extra.
    ids = list(dict.fromkeys([*(ranked.ids or ()), *pairs[QUERY_ID].unique(maintain_order=True)]))
    rows = np.arange(len(ids))
    outputs = ranked.outputs.take(np.where(rows < len(ranked), rows, -1))
    place = {query: n for n, query in enumerate(ids)}
    query = np.array([place[name] for name in pairs[QUERY_ID]])
    first = np.unique(query, return_index=True)[1]
    fields = {
        name: [cells[row] for row in first.tolist()]
        for name, cells in reference.items.fields.items()
        if name not in _PAIR
        and all(cells[a] == b for a, b in zip(first[query], cells, strict=True))
    }
    items, weights = Items(ids, None, {QUERY_ID: ids, **fields}), reference.weights
    if weights is not None:
        scored = query[reference.scored]
        weights = ratio(np.bincount(scored, weights[reference.scored]), np.bincount(scored))
    return replace(
        reference,
        rows=replace(ranked, outputs=outputs, items=items),
        items=items,
        scored=np.arange(len(ranked)),
        gray=rows[:0],
        unsplit=None,
        weights=weights,
        declared_group=reference.declared_group if reference.declared_group in fields else None,
    )


def system_by_query(system: Predictions, reference: Reference, kind: Kind) -> Predictions:
    """`reference` still has a row for each pair. Its gray documents leave the rankings."""
    if system.outputs.columnar and not len(reference.gray):
        return system
    if system.outputs.columnar:
        rankings = system.outputs.values
        queries = pl.Series(list(system.ids or ())).gather(owners(rankings.offsets))
        pairs = pl.DataFrame(
            {QUERY_ID: queries, DOCUMENT_ID: rankings.documents, "number": rankings.numbers}
        )
    else:
        if all(name in system.items.fields for name in _PAIR):
            fields, outputs = system.items.fields, system.outputs
        else:
            fields, outputs = reference.items.fields, joined(reference, system, kind).outputs
        numbers = _numbers(outputs, reference.task, kind) * (-1 if system.column == "rank" else 1)
        pairs = _pairs(fields, system.source).with_columns(number=numbers).drop_nans("number")
    if len(reference.gray):
        gray = _pairs(reference.items.fields, reference.name)[reference.gray]
        pairs = pairs.join(gray, on=_PAIR, how="anti", maintain_order="left")
    ranked = by_query(system.source, pairs, is_gold=False)
    return replace(ranked, notices=[*system.notices, *ranked.notices])


def _numbers(outputs: Outputs, task: Task, kind: Kind) -> FloatArray:
    """A row's score where it has one, or else its grade."""
    if outputs.scores is not None:
        return outputs.scores.matrix[:, -1]
    if strays := [v for v in outputs.values if isinstance(v, str) and v not in task.label_names]:
        raise InputError(
            "bad_grade", "{grade!r} is neither a number nor a grade of the task.", grade=strays[0]
        )
    points = kind.points(task, outputs.values)
    assert points is not None
    return np.append(points, np.nan)[outputs.value]


def _pairs(fields: Mapping[str, Sequence[Any]], source: str) -> pl.DataFrame:
    if not all(name in fields for name in _PAIR):
        raise InputError(
            "no_query_fields",
            "Rankings are scored by query, so every item needs a query_id and a doc_id. "
            "To score the grades one by one, say {option.kind:rating}.",
            file=source,
        )
    columns = {
        name: [cell if cell is None else label_name(cell) for cell in fields[name]]
        for name in _PAIR
    }
    return pl.DataFrame(columns, dict.fromkeys(_PAIR, pl.String))


def coverage(
    name: str, reference: Reference, system: Joined, kind: Kind
) -> tuple[dict[str, int], list[Notice]]:
    """How many predictions are missing, extra and duplicate, and a notice of each sort."""
    scoring, notices = kind.scoring, list(system.notices)
    nouns = ("query", "queries") if scoring.by_query else ("item", "items")
    missing = np.flatnonzero(~reference.scored_part(system.outputs).answered)
    if reference.split and len(missing) == len(reference.scored) and system.outputs.answered.any():
        raise InputError(
            "other_split",
            "{name} has no prediction for the {split} split. Choose another with {option.split}.",
            name=name,
            split=reference.split,
        )
    if len(missing):
        ids = [item.id for item in reference.scored_items.take(missing[:_EXAMPLES].tolist())]
        notice = Notice(
            "missing_predictions",
            "{name} has no prediction for {some} of {total:,}, such as {ids}. {rule}.",
            name=name,
            some=counted(len(missing), *nouns),
            total=len(reference.scored),
            ids=listed(ids),
            rule=scoring.missing_rule,
        )
        notices.append(notice)
    if system.extra:
        notice = Notice(
            "extra_predictions",
            "{name} has {some} that the gold has no {noun} for, such as {ids}. They are left out.",
            name=name,
            some=counted(len(system.extra), "prediction"),
            noun=nouns[0],
            ids=listed(system.extra[:_EXAMPLES]),
        )
        notices.append(notice)
    if system.duplicate:
        notice = Notice(
            "duplicate_predictions",
            "{name} has {some}, such as for {ids}. An item's last one counts.",
            name=name,
            some=counted(len(system.duplicate), "duplicate prediction"),
            ids=listed(system.duplicate[:_EXAMPLES]),
        )
        notices.append(notice)
    counts = {
        "missing": len(missing),
        "extra": len(system.extra),
        "duplicate": len(system.duplicate),
    }
    return counts, notices


def label_notices(
    name: str, system: Outputs, known: Sequence[str], kind: Kind, *, typed: bool
) -> list[Notice]:
    """A label that the gold never has is wrong. A file with no other is coded differently."""
    used, gold = labels_used(system, kind), set(known)
    strays = [label for label in used if label not in gold]
    if Form.NUMBER in kind.forms or not gold or not strays:
        return []
    if typed and Form.LABEL is kind.forms[0] and len(strays) == len(used) > 1 < len(gold):
        raise InputError(
            "no_shared_labels",
            "None of the labels of {name}, {strays}, is among the gold's, {known}. Give both the "
            "same names, or name the column with {option.system_column}.",
            name=name,
            strays=listed(strays, 5),
            known=listed(known, 5),
        )
    template = "{name} gives labels that the gold never has, which are wrong: {strays}."
    return [Notice("unknown_labels", template, name=name, strays=listed(strays, 5))]
