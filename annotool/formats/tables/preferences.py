"""Pairwise tables and ranking tables, as ordinary tables whose answers are rankings."""

import json
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from annotool.formats.candidates import Candidates, Register, code_for
from annotool.formats.options import ReadOptions
from annotool.formats.reading import Preview, Role
from annotool.formats.spelling import spelling_key
from annotool.formats.tables import names
from annotool.formats.tables.coding import as_numbers
from annotool.formats.tables.items import coded_ids
from annotool.formats.tables.layout import Layout, Shape
from annotool.formats.tables.preference_columns import (
    PreferenceColumns,
    find_columns,
    is_lower_better,
    lists_in,
    winner_words,
)
from annotool.formats.tables.table import Table, varies_within
from annotool.kinds import PREFERENCE
from annotool.model.arrays import MISSING
from annotool.model.columnar import numbered, taken
from annotool.model.errors import InputError
from annotool.model.messages import Choice, Message, Notice, counted, listed
from annotool.model.preferences import (
    CANDIDATES,
    MAX_CANDIDATES,
    SYSTEMS,
    name_pattern,
    order_code,
    order_text,
    ranking_of,
)
from annotool.model.typed_text import comma_joined
from annotool.stats.grouping import renumber

# The field with the id that a file gave an item, where the item has another.
SOURCE_ID = "source_id"

# Columns of the rewritten table, under names that no file's column has.
_ID, _SHOWN = "\0id", "\0shown"

_to_json = json.JSONEncoder(ensure_ascii=False).encode


class PreferenceTable(NamedTuple):
    """`layout` is of the rewritten table. The rest tells of the table as the user knows it."""

    layout: Layout
    description: str
    preview: Preview


class _Rows(NamedTuple):
    """One row per answer, or per item, with the cells of its item."""

    table: Table
    # None where only the order of the rows tells items apart.
    ids: Sequence[str] | None
    candidates: Sequence[Candidates]
    notices: Sequence[Notice] = ()


def preference_table(table: Table, options: ReadOptions) -> PreferenceTable | None:
    """None unless the table holds preferences, or candidates that are asked for as such."""
    found = find_columns(table, options)
    if found is None:
        return None
    rows = (_ranking_rows if found.row_per_candidate else _pairwise_rows)(found, options)
    _check_sizes(rows)
    layout = _layout(found, rows._replace(notices=[*rows.notices, *_alike_names(rows)]))
    return PreferenceTable(layout, _description(found), preview_of(found))


def _given_ids(found: PreferenceColumns) -> list[str] | None:
    if (coded := coded_ids(Layout(found.table, ids=found.ids))) is None:
        return None
    if coded.codes.min() == MISSING:
        cause = Message("row_without_item", "This row has no item id.")
        raise found.table.error(cause, int(coded.codes.argmin()))
    ids: list[str] = coded.values.gather(coded.codes).to_list()
    return ids


def _cells(table: Table, column: str | None) -> Sequence[str | None]:
    return table.cells(column) if column else [None] * len(table)


def _pairwise_rows(found: PreferenceColumns, options: ReadOptions) -> _Rows:
    table = found.table
    # Without texts, the same few pairs of systems come again and again.
    first = pl.first(_ID).over([*found.texts, *found.systems] or pl.col(_ID) * 0)
    first_row = table.frame.with_row_index(_ID).select(first).to_series().to_numpy()
    distinct = table.where(first_row == np.arange(len(table)))
    systems = [tuple(map(str.strip, own)) for own in lists_in(distinct, found.systems)]
    candidates = list(map(_present, lists_in(distinct, found.texts), systems))
    own = taken(candidates, renumber(first_row)[1])
    ids = _comparison_ids(found, own)
    words, notices = winner_words(found, systems, options) if found.answers else ({}, [])
    answers = [pl.col(name).replace(words).replace("", None) for name in found.answers]
    frame = table.frame.with_columns(answers)
    if ids is None or not (found.texts or found.systems):
        shown = {_SHOWN: ["A, B"] * len(own)} if _were_swapped(candidates) else {}
        return _Rows(replace(table, frame=_with(frame, shown)), ids, own, notices)

    register, places = Register(None), []
    for row, (id, each) in enumerate(zip(ids, own, strict=True)):
        if (place := register.enter(id, each)) is None:
            cause = Message(
                "two_texts",
                "The item {id!r} came before with other texts from these systems. Name all the "
                "columns that tell items apart with {option.item_column}.",
                id=id,
            )
            raise InputError(
                cause, file=table.name, line=int(table.lines[row]), choices=_finer_ids(found, ids)
            )
        places.append(place)

    def lettered(column: str) -> Iterable[str | None]:
        for row, cell in enumerate(frame[column].to_list()):
            try:
                yield cell and register.ranking(ids[row], own[row], places[row], cell)
            except InputError as error:
                raise table.error(error.cause, row) from None

    columns = {name: list(lettered(name)) for name in found.answers}
    if any(places) or _were_swapped(candidates):
        spelled = cache(lambda order: order_text(order_code(order)) if order[1:] else None)
        columns[_SHOWN] = [
            spelled(place or tuple(range(min(each.size, MAX_CANDIDATES))))
            for place, each in zip(places, own, strict=True)
        ]
    if options.item_column is None:
        _ask_about_repeats(found, ids)
    table = replace(table, frame=_with(frame, columns))
    return _Rows(table, ids, register.lists_of(ids), notices)


def _with(frame: pl.DataFrame, columns: dict[str, Any]) -> pl.DataFrame:
    return frame.with_columns(pl.Series(name, cells, pl.String) for name, cells in columns.items())


def _present(texts: tuple[str, ...], systems: tuple[str, ...]) -> Candidates:
    """Without the last columns where this row has nothing in them. Two always stay."""
    while (texts[2:] or systems[2:]) and not any((*texts[-1:], *systems[-1:])):
        texts, systems = texts[:-1], systems[:-1]
    return Candidates(tuple(map(_readable, texts)), systems if any(systems) else ())


def _readable(text: str) -> str:
    """A conversation, which a file holds as a list of messages, as one text."""
    if not text.startswith("[{"):
        return text
    try:
        return "\n\n".join(f"{turn['role']}: {turn['content']}" for turn in json.loads(text))
    except (ValueError, RecursionError, KeyError, TypeError):
        return text


def _were_swapped(candidates: Sequence[Candidates]) -> bool:
    """Whether two systems come in both orders, so that the columns are the places on screen."""
    pairs = {own.systems for own in set(candidates) if len(set(own.systems)) == own.size == 2}
    return any(pair[::-1] in pairs for pair in pairs)


def _comparison_ids(found: PreferenceColumns, candidates: Sequence[Candidates]) -> list[str] | None:
    """An item is a prompt with one set of candidates. A file's id may be that of the prompt."""
    ids = _given_ids(found)
    if ids is None:
        if not (found.texts or (found.text and found.systems)):
            return None
        rows = zip(_cells(found.table, found.text), candidates, strict=True)
        return [code_for(text, sorted(own.texts), sorted(own.systems)) for text, own in rows]
    if len(set(ids)) == len(ids):
        return ids
    sets = [tuple(sorted(own.systems or own.texts)) for own in candidates]
    if len(set(zip(ids, sets, strict=True))) == len(set(ids)):
        return ids
    return [f"{id}-{code_for(id, own, length=8)}" for id, own in zip(ids, sets, strict=True)]


def _repeats(keys: Iterable[Hashable], count: int) -> int:
    return count - len(set(keys))


def _turns(found: PreferenceColumns, ids: Sequence[str]) -> list[tuple[str | None, ...]]:
    """What should be different in each row."""
    roles = (found.annotator, found.task, found.round)
    return list(zip(ids, *(_cells(found.table, name) for name in roles), strict=True))


def _finer_ids(
    found: PreferenceColumns, ids: Sequence[str], also: Sequence[Hashable] | None = None
) -> list[Choice]:
    """The columns which, as a part of the id, leave no annotator with two answers to an item."""
    table, turns = found.table, list(zip(_turns(found, ids), also or ids, strict=True))
    free = [n for n in table.header if n not in found.used and found.ids and "\0" not in n]
    return [
        Choice(
            Message("finer_id", "Rows that differ in {name!r} are different items:", name=name),
            {"item_column": comma_joined([*found.ids, name])},
        )
        for name in free
        if table.frame[name].n_unique() < len(table)
        and not _repeats(zip(turns, table.cells(name), strict=True), len(table))
    ]


def _ask_about_repeats(found: PreferenceColumns, ids: Sequence[str]) -> None:
    """A later answer replaces an earlier one, which is wrong if it is on a second turn."""
    repeats = _repeats(_turns(found, ids), len(ids)) if found.annotator else 0
    if repeats and (choices := _finer_ids(found, ids)):
        same = Message("later_counts", "They are the same item, and the later answer counts:")
        raise InputError(
            "repeated_comparisons",
            "In {rows}, an annotator compares the same candidates of an item again.",
            rows=counted(repeats, "row"),
            file=found.table.name,
            choices=[*choices, Choice(same, {"item_column": comma_joined(found.ids)})],
        )


def _ranking_rows(found: PreferenceColumns, options: ReadOptions) -> _Rows:
    table = found.table
    if len(found.answers) > 1 or not (found.ids or found.text):
        cause = Message(
            "not_a_ranking_table",
            "A table with one row per candidate needs a column of items, and has at most one of "
            "ranks. Name them with {option.item_column} and {option.label_column}.",
        )
        raise table.error(cause)
    ids = _given_ids(found) or [code_for(text) for text in _cells(table, found.text)]
    texts = [_readable(cell or "") for cell in _cells(table, next(iter(found.texts), None))]
    keys = (
        [(cell or "").strip() for cell in table.cells(*found.systems)] if found.systems else texts
    )
    if found.systems and "" in keys:
        raise table.error(Message("row_without_system", "This row has no system."), keys.index(""))
    numbers = _ranks(found, options)
    by_item: dict[str, dict[str, str]] = {}
    rankings: dict[Hashable, dict[str, float | None]] = {}
    first_rows = []
    for row, (turn, key) in enumerate(zip(_turns(found, ids), keys, strict=True)):
        if turn not in rankings:
            first_rows.append(row)
        other_rank = rankings.setdefault(turn, {}).setdefault(key, numbers[row]) != numbers[row]
        if by_item.setdefault(ids[row], {}).setdefault(key, texts[row]) != texts[row] or other_rank:
            raise InputError(
                "candidate_twice",
                "{name!r} came before in the item {id!r}, with another rank or text. Name all the "
                "columns that tell rankings apart with {option.item_column}.",
                name=key[:40],
                id=ids[row],
                file=table.name,
                line=int(table.lines[row]),
                choices=_finer_ids(found, ids, keys),
            )
    # A table may list the candidates best first, and the letters must not tell.
    order = {id: sorted(own) for id, own in by_item.items()}
    lists = {
        id: Candidates(
            tuple(by_item[id][key] for key in own) if found.texts else (),
            tuple(own) if found.systems else (),
        )
        for id, own in order.items()
    }
    ids = [ids[row] for row in first_rows]
    given = [
        {order[id].index(key): rank for key, rank in own.items() if rank is not None}
        for id, own in zip(ids, rankings.values(), strict=True)
    ]
    cells = [ranking_of(ranks) if len(ranks) > 1 else None for ranks in given]
    notice = Notice(
        "lone_candidates",
        "Left out: {rankings} of only one candidate.",
        rankings=counted(lone := sum(len(ranks) == 1 for ranks in given), "ranking"),
    )
    by = [*filter(None, (*(found.ids or [found.text]), found.annotator, found.task, found.round))]
    varying = [n for n in table.header if n not in found.used and varies_within(table.frame, n, by)]
    frame = _with(table.frame.drop(varying)[first_rows], dict.fromkeys(found.answers, cells))
    table = replace(table, frame=frame, lines=table.lines[first_rows])
    return _Rows(table, ids, [lists[id] for id in ids], [notice] if lone else [])


def _ranks(found: PreferenceColumns, options: ReadOptions) -> list[float | None]:
    """Each row's number, of which the lowest is the best."""
    table = found.table
    options.refuse(["winners"], "a table with one row per candidate")
    if not found.answers:
        return [None] * len(table)
    cells = table.frame[found.answers[0]].str.strip_chars()
    cells = cells.replace(["", "NA", "N/A", "NaN", "nan", *(options.missing or ())], None)
    numbers = as_numbers(cells)
    if (odd := numbers.is_null() & cells.is_not_null()).any():
        row = odd.arg_max() or 0
        raise table.error(Message("not_a_rank", "{cell!r} is not a number.", cell=cells[row]), row)
    return (numbers if is_lower_better(table, found.answers[0]) else -numbers).to_list()


def _check_sizes(rows: _Rows) -> None:
    for row, own in enumerate(rows.candidates):
        if own.texts and own.systems and len(own.texts) != len(own.systems):
            cause = Message("uneven_candidates", "There is not one system for each candidate.")
            raise rows.table.error(cause, row)
        if len(own.texts) > MAX_CANDIDATES:
            cause = Message(
                "too_many_candidates",
                "An item can show at most {most} candidates, and this one has {count}.",
                most=MAX_CANDIDATES,
                count=own.size,
            )
            raise rows.table.error(cause, row)


def _alike_names(rows: _Rows) -> Iterator[Notice]:
    """Names of systems are taken as they are written, as a small difference may be meant."""
    spellings = defaultdict(list)
    for name in sorted({name for own in set(rows.candidates) for name in own.systems}):
        spellings[spelling_key(name)].append(name)
    if alike := [name for own in spellings.values() if own[1:] for name in own]:
        template = "These are spelled almost alike, and count as different systems: {names}."
        yield Notice("alike_systems", template, names=listed(alike))


def _without_names(rows: _Rows) -> tuple[list[str], list[Notice]]:
    """Ids go into packages, so one that names a system gives way to a code."""
    systems = frozenset(name for own in set(rows.candidates) if own.texts for name in own.systems)
    ids, named = list(rows.ids or ()), name_pattern(systems)
    codes = {id: code_for(id) for id in ids if named.search(id)}
    notice = Notice(
        "ids_name_systems",
        "{ids} named a system, as {example!r} does, and became codes. The field {field!r} keeps "
        "them.",
        ids=counted(len(codes), "id"),
        example=next(iter(codes), ""),
        field=SOURCE_ID,
    )
    return [codes.get(id, id) for id in ids], [notice] if codes else []


def _layout(found: PreferenceColumns, rows: _Rows) -> Layout:
    table, (ids, notices) = rows.table, _without_names(rows)
    distinct, place = numbered(rows.candidates)
    added: dict[str, Any] = {}
    for side, name in enumerate([CANDIDATES, SYSTEMS]):
        cells = [_to_json(own[side]) if own[side] else None for own in distinct]
        added[names.FIELD_PREFIX + name] = pl.Series(cells, dtype=pl.String).gather(place)
    given = _given_ids(replace(found, table=table))
    if notices:
        added[names.FIELD_PREFIX + SOURCE_ID] = given
    # An id that several comparisons share says which of them have the same prompt.
    used = found.used - set(found.ids if given != ids and not notices else ())
    used |= {_SHOWN, *found.ignored, CANDIDATES, SYSTEMS}
    details = {"task": found.task, "shown": _SHOWN if _SHOWN in table.header else None}
    turns = _turns(replace(found, table=table), ids) if ids else []
    is_asked_again = _repeats((turn[:3] for turn in turns), len(turns))
    if found.round and is_asked_again:
        details["round"] = found.round
    if not found.answers:
        shape = Shape.ITEMS
    elif found.annotator:
        shape = Shape.LONG
    elif found.answers[1:]:
        shape = Shape.WIDE
    else:
        shape = Shape.VOTES if is_asked_again and not found.round else Shape.SINGLE
    fields = (*(name for name in table.header if name not in used), *added)
    return Layout(
        replace(table, frame=_with(table.frame, added | ({_ID: ids} if ids else {}))),
        shape,
        ids=(_ID,) if ids else (),
        text=found.text,
        annotator=found.annotator,
        labels=found.answers,
        details={role: name for role, name in details.items() if name},
        fields=fields,
        kind=PREFERENCE,
        notices=[*rows.notices, *notices],
    )


def _description(found: PreferenceColumns) -> str:
    roles = {
        "item": found.ids,
        "text": [found.text],
        "candidates": found.texts,
        "systems": found.systems,
        "annotator": [found.annotator],
        "annotators" if found.answers[1:] and not found.annotator else "answers": found.answers,
        "task": [found.task],
    }
    named = {role: [*filter(None, columns)] for role, columns in roles.items()}
    shape = "ranking table" if found.row_per_candidate else "pairwise table"
    columns = "; ".join(f"{role} {listed(own, 20)}" for role, own in named.items() if own)
    return f"{shape if found.answers else 'table of candidates'} ({columns})"


def preview_of(found: PreferenceColumns) -> Preview:
    details = {name: name for name in (found.task, found.round) if name}
    fields = tuple(name for name in found.table.header if name not in found.ignored)
    named = found.ids, found.text, found.annotator, found.answers
    plain = Layout(found.table, Shape.ITEMS, *named, details, fields).preview()
    roles = dict.fromkeys(found.texts, Role.CANDIDATE) | dict.fromkeys(found.systems, Role.SYSTEM)
    return replace(plain, roles={**plain.roles, **roles})
