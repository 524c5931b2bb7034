"""Paths into cells that hold lists and objects, and the places in them where answers may lie.

A path starts with a column's name. `.name` takes a key of an object, and `.1` the first entry of a
list. `[]` goes through the entries
of a list or an object, giving each a row of its own, and `[key]` is then each entry's key or place.
So `reviews[].worker` is the worker of each review, and `labels[key]` and `labels[]` are the names
and the labels in {"ana": "x", "ben": "y"}. A text such as "x, y" counts as a list, and
so do several columns: `score[]` goes through score1, score2 and so on, and `a|b[]` through a and b.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from statistics import multimode
from types import UnionType
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from annotool.formats import limits
from annotool.formats.cell_parsing import list_in, number_in, object_in
from annotool.formats.options import ReadOptions
from annotool.formats.tables import names
from annotool.formats.tables.coding import are_close, flags, numbers
from annotool.formats.tables.columns import Columns
from annotool.formats.tables.layout import Support
from annotool.formats.tables.loading import as_texts
from annotool.formats.tables.names import ENTRY_STEP, KEY_STEP
from annotool.formats.tables.profiles import Profile, largest_family
from annotool.formats.tables.table import ROW_NUMBER, Table, is_unnamed
from annotool.kinds.base import Form
from annotool.model.messages import Message
from annotool.model.typed_text import comma_joined, comma_separated

_SAMPLE = 200
_MAX_DEPTH = 8
_MAX_KEYS = 50
_MAX_DISTINCT_VOTES = 30
_MIN_ROWS = 20
# The shape and the annotators' column of a table that is one annotator's.
_OWN = ("long", "")
_LISTED = re.compile(r"[,;|]|\w#\w|^-?\d{1,3}( -?\d{1,3}){2,}$")


def follow_paths(table: Table, options: ReadOptions) -> tuple[Table, ReadOptions]:
    """The flat table in which every path that the options name is a column."""
    options = _with_short_forms(table, options)
    if options.item_column is None and (ids := _item_of(table, options)):
        options = replace(options, item_column=ids)
    wanted = [options.text_column, options.annotator_column, options.task_column]
    if options.item_column and options.item_column not in table.header:
        wanted += comma_separated(options.item_column)
    paths = [path for path in (*wanted, *(options.label_columns or ())) if path]
    table = _with_lists_of_columns(table, paths)
    if ROW_NUMBER in paths:
        table = _numbered(table)
    while steps := dict(filter(None, (_next_step(table, path) for path in paths))):
        objects = [column for column, is_entries in steps.items() if not is_entries]
        table = _opened(table, objects[0]) if objects else _exploded(table, list(steps))
    for column in table.header if ROW_NUMBER in table.header else ():
        is_unused = column.endswith(ENTRY_STEP) and column not in paths
        if is_unused and _all_are(_sample(table.frame[column]), dict):
            table = _opened(table, column)
    return _without_unused_keys(table, options), options


def _without_unused_keys(table: Table, options: ReadOptions) -> Table:
    """Where the keys are the labels, one with nobody in its list is no answer."""
    keys = [n for n in options.label_columns or () if n.endswith(KEY_STEP) and n in table.header]
    if not keys or options.annotator_column not in table.header:
        return table
    unused = table.frame[options.annotator_column or ""].is_null()
    cells = (table.frame[name].set(unused, None) for name in keys)
    return replace(table, frame=table.frame.with_columns(cells))


def _families(table: Table, joined: Iterable[str] = ()) -> dict[str, dict[str, str]]:
    """The column of each number under a name such as "score", and of each part of "a|b"."""
    lists = {name: name.split("|") for name in joined}
    found = {n: {c: c for c in own} for n, own in lists.items() if {*own} <= {*table.header}}
    for name in table.header:
        if (parts := re.fullmatch(r"(.*[^\d _.-])[ _.-]?(\d+)", name)) and not is_unnamed(name):
            found.setdefault(parts[1], {})[parts[2]] = name
    return {stem: own for stem, own in found.items() if len(own) > 1 and stem not in table.header}


def _with_lists_of_columns(table: Table, paths: Sequence[str]) -> Table:
    """With one column of objects in place of the several that a path goes through."""
    wanted = {path.partition("[")[0] for path in paths if "[" in path and path not in table.header}
    families = {s: own for s, own in _families(table, wanted).items() if s in wanted}
    keys = list(dict.fromkeys(chain.from_iterable(families.values())))
    frame = table.frame
    for stem, own in families.items():
        cells = [pl.lit(frame[own[k]] if k in own else None, pl.String).alias(k) for k in keys]
        frame = frame.with_columns(pl.struct(cells).struct.json_encode().alias(stem))
        frame = frame.drop(own.values())
    return replace(table, frame=frame) if families else table


def _with_short_forms(table: Table, options: ReadOptions) -> ReadOptions:
    """A column of objects or lists, named as the annotators', holds their answers too."""
    column = options.annotator_column
    if not column or options.label_columns or column not in table.header:
        return options
    cells = _sample(table.frame[column])
    entries = (column + ENTRY_STEP,)
    if _all_are(cells, dict):
        return replace(options, annotator_column=column + KEY_STEP, label_columns=entries)
    if _all_are(cells, list):
        return replace(options, annotator_column=None, label_columns=entries, shape="votes")
    return options


def _item_of(table: Table, options: ReadOptions) -> str | None:
    """The row's id, with the key of every list or object on the way to the list of answers."""
    path = options.annotator_column or next(iter(options.label_columns or ()), "")
    steps = [path[: step.start()] + KEY_STEP for step in re.finditer(r"\[(key)?\]", path)]
    if not steps or path in table.header:
        return None
    taken = options.task_column, *(options.label_columns or ())
    is_one_answer = options.shape == "wide" or (options.shape, options.annotator_column) == _OWN
    steps = steps if is_one_answer else steps[:-1]
    return comma_joined([_own_id(table), *(step for step in steps if step not in taken)])


def _own_id(table: Table) -> str:
    usual = [*table.find_all(names.ITEM), *filter(names.is_id, table.header)]
    profiles = (Profile(table.frame[name]) for name in usual)
    return next((p.name for p in profiles if p.is_unique and not p.holds_objects), ROW_NUMBER)


def _next_step(table: Table, path: str) -> tuple[str, bool] | None:
    """The column that the path leads into, and whether it goes through that column's entries."""
    if table.has(path):
        return None
    for column in sorted(table.header, key=len, reverse=True):
        rest = path.removeprefix(column)
        if rest == path:
            continue
        if rest.startswith((ENTRY_STEP, KEY_STEP)) and column + KEY_STEP not in table.header:
            return column, True
        if rest.startswith(".") and _all_are(_sample(table.frame[column]), dict | list):
            return column, False
    # A key of an object may go by its own name.
    for column in table.header:
        if any(isinstance(cell, dict) and path in cell for cell in _sample(table.frame[column])):
            return column, False
    return None


def _opened(table: Table, column: str) -> Table:
    """With a column for each key of this column's objects."""
    objects: list[dict[str, Any]] = []
    for row, cell in enumerate(table.cells(column)):
        found = _parsed(cell or "{}")
        if not isinstance(found, dict | list):
            cause = Message("not_an_object", "{name!r} holds no object in this row.", name=column)
            raise table.error(cause, row)
        objects.append(
            found if isinstance(found, dict) else {str(n): e for n, e in enumerate(found, 1)}
        )
    return replace(
        table, frame=table.frame.drop(column).with_columns(_keys(table, column, objects))
    )


def _keys(table: Table, path: str, objects: Sequence[Mapping[str, Any]]) -> list[pl.Series]:
    keys = dict.fromkeys(chain.from_iterable(objects))
    limits.refuse_large_table(len(objects), len(keys), table.name)
    return [_column(f"{path}.{key}", [each.get(key) for each in objects]) for key in keys]


def _column(name: str, cells: list[Any]) -> pl.Series:
    return as_texts(cells).replace("", None).alias(name)


def _exploded(table: Table, columns: Sequence[str]) -> Table:
    """With one row per entry. Several columns run side by side, as names and labels do."""
    table = _numbered(table)
    entries = [list(map(_entries, table.cells(column))) for column in columns]
    for row, cells in enumerate(zip(*entries, strict=True)):
        if len({len(cell) for cell in cells if cell}) > 1:
            cause = Message(
                "lists_differ_in_length",
                "{first!r} and {last!r} have different numbers of entries in this row.",
                first=columns[0],
                last=columns[-1],
            )
            raise table.error(cause, row)
    # An item that nobody answered keeps a row.
    sizes = [max(1, *map(len, cells)) for cells in zip(*entries, strict=True)]
    limits.refuse_large_table(sum(sizes), len(table.header), table.name)
    rows = [row for row, size in enumerate(sizes) for _ in range(size)]
    added = []
    for column, cells in zip(columns, entries, strict=True):
        pairs = [p for c, n in zip(cells, sizes, strict=True) for p in c or [(None, None)] * n]
        added.append(_column(column + KEY_STEP, [key for key, _ in pairs]))
        added.append(_column(column + ENTRY_STEP, [value for _, value in pairs]))
    frame = table.frame.drop(columns)[rows].with_columns(added)
    return replace(table, frame=frame, lines=table.lines[rows])


def _numbered(table: Table) -> Table:
    if ROW_NUMBER in table.header:
        return table
    numbers = pl.int_range(1, len(table) + 1).cast(pl.String).alias(ROW_NUMBER)
    return replace(table, frame=table.frame.with_columns(numbers))


def _entries(cell: str | None) -> list[tuple[Any, Any]]:
    value = _parsed(cell) if cell else []
    if isinstance(value, dict):
        return list(value.items())
    return list(enumerate(value if isinstance(value, list) else _split(value), start=1))


def _parsed(cell: str) -> Any:
    found = object_in(cell) if cell.startswith("{") else list_in(cell)
    return cell if found is None else found


def _split(text: str) -> list[str]:
    separator = next((mark for mark in ("|", ";", ",") if mark in text), None)
    # A hashtag has a space before it.
    separator = "#" if re.search(r"[^\s,;|]#", text) and "|" not in text else separator
    return [part.strip() for part in text.strip("[]").split(separator)]


def _sample(cells: pl.Series) -> list[Any]:
    return [_parsed(cell) for cell in cells.head(_SAMPLE * 10).drop_nulls().head(_SAMPLE)]


def _all_are(values: Sequence[Any], wanted: type | UnionType) -> bool:
    return bool(values) and all(isinstance(value, wanted) for value in values)


def with_choices_folded(table: Table, options: ReadOptions) -> Table:
    """With one column in place of `mood.good`, `mood.bad`, ... where each row ticks just one."""
    groups: dict[str, list[str]] = {}
    for name in table.header:
        if found := re.fullmatch(r"(.+?)[.:=](.+)", name):
            groups.setdefault(found[1], []).append(name)
    for question, group in groups.items():
        is_named = any(map(table.has, set(options.label_columns or ()) - {question}))
        if len(group) < 2 or question in table.header or is_named or options.as_ == "items":
            continue
        if not all(Profile(table.frame[name]).is_ticks for name in group):
            continue
        ticks = {name[len(question) + 1 :]: flags(table.frame[name]) for name in group}
        if len(table) > len(group) and (np.sum([*ticks.values()], axis=0) == 1).all():
            chosen = (pl.when(pl.Series(tick)).then(pl.lit(label)) for label, tick in ticks.items())
            frame = table.frame.with_columns(pl.coalesce(chosen).alias(group[0])).drop(group[1:])
            table = replace(table, frame=frame.rename({group[0]: question}))
    return table


class Place(NamedTuple):
    """Where answers may lie, as the options that lead there."""

    options: dict[str, Any]
    support: Support
    question: str | None = None
    doubt: Message | None = None


class _Node(NamedTuple):
    """The first lists or objects that one path leads to."""

    path: str
    values: list[Any]
    # Its keys are the names of columns, which may stand for anything.
    joins_columns: bool = False

    @property
    def name(self) -> str:
        return names.leaf(self.path)

    @property
    def entries(self) -> list[Any]:
        lists = (value.values() if isinstance(value, dict) else value for value in self.values)
        return [entry for entry in chain.from_iterable(lists) if entry is not None]


def places_of_answers(columns: Columns) -> list[Place]:
    """The lists and objects among the columns that could hold several people's answers."""
    options, table = columns.options, columns.table
    is_stated = options.shape or options.raters_in_rows or options.annotator_column is not None
    if is_stated or options.as_ == "gold" or ROW_NUMBER in table.header:
        return []
    if columns.labels and columns.labels[1:]:
        return []
    samples = {
        name: _sample(table.frame[name]) for name in (*columns.open, *(columns.labels or ()))
    }
    nodes = [n for name in columns.open for n in _nodes(name, samples[name])]
    own = [n for name in columns.labels or () for n in _nodes(name, samples[name])]
    found = [
        (n, place) for n in (own if columns.labels else nodes) for place in _at(columns, n, nodes)
    ]
    together = [(n, p) for n in _side_by_side(columns, samples) for p in _at(columns, n, nodes)]
    found = list(_among_people(columns, nodes)) or [*together, *found]
    asked = [(node, place) for node, place in found if columns.is_asked_for(node.name)]
    places = []
    for node, place in asked or found:
        if asked and place.support is Support.LIKELY:
            place = place._replace(support=Support.PLAIN)
        if place.support is Support.LIKELY and not columns.context.expects_answers:
            continue
        is_one_of_many = len(found) > 1 and place.support < Support.PLAIN
        question = (place.question or node.name) if is_one_of_many else None
        places.append(place._replace(question=question))
    return [*_among_numbered_columns(columns), *places]


def _side_by_side(columns: Columns, samples: Mapping[str, list[Any]]) -> Iterator[_Node]:
    """Columns that hold records of one sort, taken as one object with an entry for each."""
    by_keys: dict[tuple[bool, frozenset[str]], list[str]] = {}
    for name in () if columns.labels else columns.open:
        are_lists = _all_are(samples[name], list)
        records = list(chain.from_iterable(samples[name])) if are_lists else samples[name]
        if _all_are(records, dict) and (not are_lists or _annotator_key(records)):
            by_keys.setdefault((are_lists, frozenset(records[0])), []).append(name)
    for (are_lists, _), group in by_keys.items():
        if len(group) < 2:
            continue
        stems = (s for s, own in _families(columns.table).items() if [*own.values()] == group)
        path = next(stems, "|".join(group))
        if are_lists:
            lists = zip_longest(*map(samples.__getitem__, group))
            yield from _nodes(path + ENTRY_STEP, list(chain.from_iterable(lists)))
        else:
            rows = zip(*map(samples.__getitem__, group), strict=False)
            yield _Node(path, [dict(zip(group, row, strict=True)) for row in rows], True)


def _among_people(columns: Columns, nodes: Sequence[_Node]) -> Iterator[tuple[_Node, Place]]:
    """As in {"annotator_1": {"label": "x"}, "annotator_2": {"label": "y"}}."""
    people = [n for n in nodes if names.is_annotator_name(n.name) and _all_are(n.values, dict)]
    if len(people) < 2 or columns.labels:
        return
    keys = [key for key in people[0].values[0] if not names.is_metadata(key)]
    label = _key_named(people[0].values, (*names.LABEL, *names.MAYBE_LABEL))
    for key in [label] if label and not columns.options.task else keys:
        paths = {"shape": "wide", "label_columns": tuple(f"{n.path}.{key}" for n in people)}
        yield _Node(key, []), Place(paths, Support.LIKELY)


def _among_numbered_columns(columns: Columns) -> Iterator[Place]:
    """As in worker, text1, score1, text2, score2: a row holds one person's page of items."""
    table = columns.table
    people = columns.named((*names.ANNOTATOR, *names.RESPONDENT, *names.MAYBE_ANNOTATOR))
    if columns.labels or columns.ids is not None:
        return
    families = _families(table)
    differing = [columns.profile(n) for n in columns.open if n in columns.context.differing]
    alike = [profile.name for profile in largest_family(differing) if not profile.is_nested]
    if alike[1:] and len(set(map(names.stem, alike))) == 1:
        yield _own_answers("|".join(alike) + ENTRY_STEP, Support.POSSIBLE)
    if not people:
        return
    keys = max((own.keys() for own in families.values()), key=len, default=None)
    paths = [stem + ENTRY_STEP for stem, own in families.items() if own.keys() == keys]
    if len(paths) < 2:
        return
    rows = replace(table, frame=table.frame.head(_SAMPLE * 5), lines=table.lines[: _SAMPLE * 5])
    frame = follow_paths(rows, ReadOptions(item_column="", label_columns=paths))[0].frame
    profiles = [Profile(frame[path]) for path in paths]
    shown = [
        p.name
        for p in profiles
        if p.is_text
        or (p.is_varied and not p.numbers)
        or names.is_input(p.name)
        or names.is_id(p.name)
    ]
    shown = [
        name
        for name in shown
        if not names.is_metadata(name) or names.is_id(name) or names.is_input(name)
    ]
    if not shown or (count := frame.n_unique(shown)) * 4 > len(frame) * 3:
        return
    # What tells hardly any more items apart belongs to the item, and the rest are answers.
    rest = [path for path in paths if path not in shown]
    answers = [path for path in rest if frame.n_unique([*shown, path]) > count * 1.1]
    item = comma_joined([path for path in paths if path not in answers])
    doubt = Message("several_items_a_row", "Each row may hold answers to several items.")
    for path in answers:
        options = {"item_column": item, "annotator_column": people[0], "label_columns": (path,)}
        yield Place(options, Support.POSSIBLE, names.leaf(path) if answers[1:] else None, doubt)


def _own_answers(path: str, support: Support) -> Place:
    """In an annotator's copy, each entry on the way to an answer is an item."""
    return Place({"shape": "long", "annotator_column": "", "label_columns": (path,)}, support)


def _nodes(path: str, values: list[Any], depth: int = 0) -> Iterator[_Node]:
    """The lists and objects at this path and below it."""
    values = [value for value in values if value is not None][:_SAMPLE]
    if _all_are(values, str):
        lists = list(map(_split, filter(_LISTED.search, values)))
        are_numbers = all(number_in(value) is not None for value in values)
        entries = list(chain.from_iterable(lists))
        is_terse = all(len(entry.split()) <= 3 for entry in entries)
        is_terse |= names.is_of_several(path) and len(set(entries)) <= _MAX_DISTINCT_VOTES
        if len(lists) * 2 > len(values) and is_terse and not are_numbers:
            yield _Node(path, lists)
        return
    if depth > _MAX_DEPTH or not (_all_are(values, list) or _all_are(values, dict)):
        return
    node = _Node(path, values)
    if not node.entries:
        return
    yield node
    if isinstance(values[0], list) or _is_keyed_by_id(node):
        if _all_are(node.entries, dict):
            # Within someone's answer, only other people's verdicts on it are answers again.
            is_answer = _annotator_key(node.entries)
            for each in _nodes(path + ENTRY_STEP, node.entries, depth + 1):
                is_signed = _all_are(each.entries, dict) and _annotator_key(each.entries)
                if each.path != path + ENTRY_STEP and (is_signed or not is_answer):
                    yield each
    else:
        for key in list(dict.fromkeys(chain.from_iterable(values)))[:_MAX_KEYS]:
            yield from _nodes(f"{path}.{key}", [value.get(key) for value in values], depth + 1)


def _is_keyed_by_id(node: _Node) -> bool:
    """Whether the entries of its objects are all records of one sort."""
    entries = node.entries
    is_object = _all_are(entries, dict) and isinstance(node.values[0], dict)
    keys = set(chain.from_iterable(node.values)) if is_object else set()
    if len(keys) < 2 or names.are_criteria(keys) or any(map(names.is_of_several, entries[0])):
        return False
    return bool(set.intersection(*map(set, filter(None, entries)), set(chain(*entries))))


def _key_named(records: Iterable[Mapping[str, Any]], usual: Sequence[str]) -> str | None:
    keys = {names.key(key): key for record in records for key in record}
    return next((keys[name] for name in usual if name in keys), None)


def _annotator_key(records: Sequence[Mapping[str, Any]]) -> str | None:
    usual = _key_named(records, (*names.ANNOTATOR, *names.MAYBE_ANNOTATOR))
    return usual or next(filter(names.names_annotators, chain.from_iterable(records)), None)


def _at(columns: Columns, node: _Node, nodes: Sequence[_Node]) -> Iterator[Place]:
    entries = node.entries
    if _all_are(entries, dict):
        yield from _among_records(columns, node)
    elif isinstance(node.values[0], dict):
        yield from _among_keys(columns, node)
    elif not columns.context.shared and (beside := _beside_names(node, nodes)):
        yield beside
    elif not any(isinstance(entry, list | dict) for entry in entries):
        yield from _among_entries(columns, node)


def _among_records(columns: Columns, node: _Node) -> Iterator[Place]:
    """As in [{"worker": "ana", "label": "x"}, ...] or {"ana": {"label": "x"}, ...}."""
    entries, each = node.entries, node.path + ENTRY_STEP
    is_named = names.holds_answers(node.name) or bool(columns.labels)
    search = {"label_columns": None}
    if annotator := _annotator_key(entries):
        yield Place({**search, "annotator_column": f"{each}.{annotator}"}, Support.PLAIN)
    elif len(raters := list(filter(names.is_annotator_name, entries[0]))) > 1:
        wide = tuple(f"{each}.{name}" for name in raters)
        yield Place({"shape": "wide", "label_columns": wide}, Support.LIKELY)
    elif columns.context.shared and not _key_named(entries, names.START):
        yield from _in_a_copy(columns, node)
    elif _key_named(entries, names.START) or not (is_named or _key_named(entries, names.LABEL)):
        return
    elif isinstance(node.values[0], dict):
        if _is_keyed_by_id(node):
            support = Support.POSSIBLE if node.joins_columns else Support.LIKELY
            yield Place({**search, "annotator_column": node.path + KEY_STEP}, support)
    elif (item := _key_named(entries, (*names.ITEM, *names.TEXT))) and _recurs(entries, item):
        # Each row is one annotator's, and lists the items.
        people = columns.named((*names.ANNOTATOR, *names.MAYBE_ANNOTATOR, names.KEY, "name", "id"))
        paths = {"annotator_column": (*people, ROW_NUMBER)[0], "item_column": f"{each}.{item}"}
        yield Place({**search, **paths}, Support.LIKELY if people else Support.POSSIBLE)
    else:
        for key in (keys := _answer_keys(columns, entries)):
            votes = {"shape": "votes", "label_columns": (f"{each}.{key}",)}
            # Several texts under one item are more often systems' outputs than people's votes.
            are_texts = Profile(as_texts([entry.get(key) for entry in entries])).is_prose
            support = Support.LIKELY if is_named and not are_texts else Support.POSSIBLE
            yield Place(votes, support, question=key if keys[1:] else None)


def _in_a_copy(columns: Columns, node: _Node) -> Iterator[Place]:
    """As in {"a": {"score": 4}, "b": {"score": 2}}, in a file that is one annotator's."""
    is_list = isinstance(node.values[0], list)
    is_single = is_list and max(map(len, node.values)) == 1
    each = node.path + (".1" if is_single else ENTRY_STEP)
    parts = [key for key in node.entries[0] if names.is_part_of_item(key) or names.is_id(key)]
    for key in _answer_keys(columns, node.entries):
        # Each annotator's list may be in another order.
        is_sure = names.holds_answers(key) and (is_single or not is_list)
        place = _own_answers(f"{each}.{key}", Support.LIKELY if is_sure else Support.POSSIBLE)
        if is_list and parts and not is_single:
            item = comma_joined([_own_id(columns.table), f"{each}.{parts[0]}"])
            yield place._replace(options={**place.options, "item_column": item})
        yield place


def _answer_keys(columns: Columns, records: Sequence[Mapping[str, Any]]) -> list[str]:
    """The key that is asked for, or the one with a usual name, or else any that could do."""
    keys = [key for key in dict.fromkeys(chain(*records)) if not names.is_metadata(key)]
    label = _key_named(records, (*names.LABEL, *names.MAYBE_LABEL))
    usual = [label] if label and not names.are_criteria(keys) else keys
    return list(filter(columns.is_asked_for, keys)) or usual


def _recurs(entries: Sequence[Mapping[str, Any]], key: str) -> bool:
    cells = [json.dumps(entry.get(key)) for entry in entries]
    return len(set(cells)) * 4 <= len(cells) * 3


def _among_keys(columns: Columns, node: _Node) -> Iterator[Place]:
    """As in {"ana": "x", "ben": "y"}. The keys may also be questions, or labels with counts."""
    keys, entries = list(dict.fromkeys(chain.from_iterable(node.values))), node.entries
    each = tuple(f"{node.path}.{key}" for key in keys)
    is_named = names.holds_answers(node.name) or bool(columns.labels)
    if _all_are(entries, list) and _lists_people(node, keys):
        people = node.path + ENTRY_STEP * 2
        paths = {"annotator_column": people, "label_columns": (node.path + KEY_STEP,)}
        yield Place(paths, Support.LIKELY if is_named else Support.POSSIBLE)
        return
    if _all_are(entries, list) and any(len(set(map(str, own))) < len(own) for own in entries):
        # Nobody gives a label twice, so each list is the votes on one question.
        return
    if names.are_criteria(keys):
        yield Place({"label_columns": each}, Support.PLAIN)
        return
    are_people = len(keys) > 2 and all(names.is_plainly_annotator(k) and k[1:] for k in keys)
    if not (is_named or are_people) or any(isinstance(entry, dict) for entry in entries):
        return
    if columns.named(names.ANNOTATOR) or columns.context.shared:
        asked = [path for path in each if columns.is_asked_for(path)]
        yield from (Place({"label_columns": (p,)}, Support.PLAIN) for p in asked or each)
        if columns.context.shared and not asked and each[1:]:
            yield _own_answers(node.path + ENTRY_STEP, Support.POSSIBLE)
        return
    by_name = {"annotator_column": node.path + KEY_STEP, "label_columns": (node.path + ENTRY_STEP,)}
    if _all_are(entries, bool):
        doubt = Message(
            "ticks_or_annotators",
            "The keys in {name!r} may be annotators, or labels that are ticked.",
            name=node.path,
        )
        yield Place(by_name, Support.POSSIBLE, doubt=doubt)
        yield Place({"label_columns": each, "kind": "multilabel"}, Support.POSSIBLE)
        return
    are_numbers = all(isinstance(entry, int | float) for entry in entries)
    totals = {round(sum(filter(None, v.values())), 1) for v in node.values if are_numbers}
    if totals == {1} or not {*names.TEXT, *names.START}.isdisjoint(map(names.key, keys)):
        return
    are_counts = _all_are(entries, int) and (
        names.is_total(node.name)
        or names.key(node.name) == "votes"
        or len(totals) == 1 < len(node.values)
        or _are_labels(columns, keys)
    )
    if are_counts and not all(map(names.is_annotator_name, keys)):
        yield Place({"shape": "counts", "label_columns": each}, Support.LIKELY)
        yield Place(by_name, Support.POSSIBLE)
    else:
        is_usual = names.key(node.name) in (*names.LABEL, *names.OF_SEVERAL, "annotations")
        yield Place(by_name, Support.PLAIN if is_usual or columns.labels else Support.LIKELY)


def _are_labels(columns: Columns, keys: Sequence[str]) -> bool:
    """Whether a column of verdicts has these keys for its cells."""
    verdicts = (columns.table.frame[name].head(_SAMPLE).drop_nulls() for name in columns.open)
    return any(cells.n_unique() > 1 and cells.is_in(keys).all() for cells in verdicts)


def _lists_people(node: _Node, keys: Sequence[str]) -> bool:
    """As in {"yes": ["ana", "ben"], "no": ["cy"]}, where no name comes twice for one item."""
    rows = [[str(name) for own in value.values() for name in own or ()] for value in node.values]
    are_many = len(set(chain.from_iterable(rows))) > len(keys) and len(rows) >= _MIN_ROWS
    return are_many and all(len(set(row)) == len(row) for row in rows)


def _is_summed_up(columns: Columns, node: _Node) -> bool:
    """Whether another column holds each list's mean or its most frequent entry."""
    top = columns.table.frame.head(_SAMPLE)
    if node.path not in top.columns or len(top := top.drop_nulls(node.path)) < _MIN_ROWS:
        return False
    lists = [[str(entry) for _, entry in _entries(cell)] or [""] for cell in top[node.path]]
    means = np.array([np.array(list(map(number_in, own)), dtype=float).mean() for own in lists])
    modes = list(map(multimode, lists))
    for cells in top.drop(node.path):
        is_mode = sum(cell in own for cell, own in zip(cells, modes, strict=True)) >= 0.9 * len(top)
        if cells.n_unique() > 1 and (is_mode or are_close(numbers(cells), means)):
            return True
    return False


def _beside_names(node: _Node, nodes: Sequence[_Node]) -> Place | None:
    """As in ["x", "x", "y"] or [["x", "y"], []], with a list of as many annotators."""
    sizes = list(map(len, node.values))
    people = [n for n in nodes if names.names_annotators(n.name)]
    beside = [n for n in people if list(map(len, n.values)) == sizes and node not in people]
    if not beside:
        return None
    usual = (*names.LABEL, "annotations")
    is_usual = names.is_of_several(node.name) or names.key(node.name) in usual
    support = Support.PLAIN if is_usual else Support.LIKELY
    paths = {
        "annotator_column": beside[0].path + ENTRY_STEP,
        "label_columns": (node.path + ENTRY_STEP,),
    }
    return Place(paths, Support.POSSIBLE if names.is_metadata(node.name) else support)


def _among_entries(columns: Columns, node: _Node) -> Iterator[Place]:
    """As in ["x", "x", "y"]."""
    sizes = list(map(len, node.values))
    is_one_answer = columns.takes(Form.LABELS) or columns.takes(Form.TAGS)
    if names.names_annotators(node.name) or is_one_answer or max(sizes) < 2:
        return
    if node.path in columns.context.differing and all(isinstance(e, int) for e in node.entries):
        yield _own_answers(node.path + ENTRY_STEP, Support.POSSIBLE)
    if columns.context.shared or columns.named(names.ANNOTATOR):
        return
    votes = {"label_columns": (node.path + ENTRY_STEP,)}
    is_of_several = names.is_of_several(node.name)
    distinct = set(map(str, node.entries))
    repeats = any(len(set(map(str, value))) < len(value) for value in node.values)
    found = [[number_in(entry) for entry in value] for value in node.values]
    are_numbers = all(None not in own for own in found)
    totals = {round(sum(filter(None, own)), 1) for own in found}
    # A list with one place per label holds ticks, counts or shares.
    is_per_label = are_numbers and len(set(sizes)) == 1 and len(node.values) > 2
    is_per_label &= len(totals) == 1 or (distinct <= {"0", "1"} and not is_of_several)
    if is_per_label and len(totals) == 1 < max(totals) and not is_of_several:
        places = tuple(f"{node.path}.{n + 1}" for n in range(sizes[0]))
        support = Support.LIKELY if names.is_total(node.name) else Support.POSSIBLE
        yield Place({"shape": "counts", "label_columns": places}, support)
    elif (is_of_several and not is_per_label) or (repeats and _is_summed_up(columns, node)):
        yield Place({"shape": "votes", **votes}, Support.PLAIN)
    elif repeats and (are_numbers or len(distinct) <= _MAX_DISTINCT_VOTES):
        doubt = None
        if names.key(node.name) in names.LABEL or columns.labels:
            doubt = Message(
                "votes_or_labels", "A list in {name!r} has a label twice.", name=node.path
            )
        is_likely = names.holds_answers(node.name) or not columns.table.has_header
        if doubt and not (columns.context.needs_overlap and not is_per_label):
            yield Place({"shape": "votes", **votes}, Support.POSSIBLE, doubt=doubt)
        else:
            support = Support.LIKELY if is_likely and not is_per_label else Support.POSSIBLE
            yield Place({"shape": "votes", **votes}, support)
    elif are_numbers and not is_per_label:
        yield Place({"shape": "votes", **votes}, Support.POSSIBLE)
