"""The places in nested cells where answers may lie, each as the paths that lead there."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from statistics import multimode
from typing import Any, NamedTuple

import numpy as np

from annotool.formats.cell_parsing import number_in
from annotool.formats.options import ReadOptions
from annotool.formats.tables import names
from annotool.formats.tables.coding import are_close, numbers
from annotool.formats.tables.columns import Columns
from annotool.formats.tables.layout import Support
from annotool.formats.tables.loading import as_texts
from annotool.formats.tables.names import ENTRY_STEP, KEY_STEP
from annotool.formats.tables.nested import (
    SAMPLE_SIZE,
    all_are,
    column_families,
    follow_paths,
    keyed_entries,
    own_id,
    sampled_cells,
    split_listed,
)
from annotool.formats.tables.profiles import Profile, largest_family
from annotool.formats.tables.table import ROW_NUMBER
from annotool.kinds.base import Form
from annotool.model.messages import Message
from annotool.model.typed_text import comma_joined

_MAX_DEPTH = 8
_MAX_KEYS = 50
_MAX_DISTINCT_VOTES = 30
_MIN_ROWS = 20
_LISTED = re.compile(r"[,;|]|\w#\w|^-?\d{1,3}( -?\d{1,3}){2,}$")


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
        name: sampled_cells(table.frame[name]) for name in (*columns.open, *(columns.labels or ()))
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
        are_lists = all_are(samples[name], list)
        records = list(chain.from_iterable(samples[name])) if are_lists else samples[name]
        if all_are(records, dict) and (not are_lists or _annotator_key(records)):
            by_keys.setdefault((are_lists, frozenset(records[0])), []).append(name)
    for (are_lists, _), group in by_keys.items():
        if len(group) < 2:
            continue
        stems = (s for s, own in column_families(columns.table).items() if [*own.values()] == group)
        path = next(stems, "|".join(group))
        if are_lists:
            lists = zip_longest(*map(samples.__getitem__, group))
            yield from _nodes(path + ENTRY_STEP, list(chain.from_iterable(lists)))
        else:
            rows = zip(*map(samples.__getitem__, group), strict=False)
            yield _Node(path, [dict(zip(group, row, strict=True)) for row in rows], True)


def _among_people(columns: Columns, nodes: Sequence[_Node]) -> Iterator[tuple[_Node, Place]]:
    """As in {"annotator_1": {"label": "x"}, "annotator_2": {"label": "y"}}."""
    people = [n for n in nodes if names.is_annotator_name(n.name) and all_are(n.values, dict)]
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
    families = column_families(table)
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
    rows = replace(
        table, frame=table.frame.head(SAMPLE_SIZE * 5), lines=table.lines[: SAMPLE_SIZE * 5]
    )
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
    values = [value for value in values if value is not None][:SAMPLE_SIZE]
    if all_are(values, str):
        lists = list(map(split_listed, filter(_LISTED.search, values)))
        are_numbers = all(number_in(value) is not None for value in values)
        entries = list(chain.from_iterable(lists))
        is_terse = all(len(entry.split()) <= 3 for entry in entries)
        is_terse |= names.is_of_several(path) and len(set(entries)) <= _MAX_DISTINCT_VOTES
        if len(lists) * 2 > len(values) and is_terse and not are_numbers:
            yield _Node(path, lists)
        return
    if depth > _MAX_DEPTH or not (all_are(values, list) or all_are(values, dict)):
        return
    node = _Node(path, values)
    if not node.entries:
        return
    yield node
    if isinstance(values[0], list) or _is_keyed_by_id(node):
        if all_are(node.entries, dict):
            # Within someone's answer, only other people's verdicts on it are answers again.
            is_answer = _annotator_key(node.entries)
            for each in _nodes(path + ENTRY_STEP, node.entries, depth + 1):
                is_signed = all_are(each.entries, dict) and _annotator_key(each.entries)
                if each.path != path + ENTRY_STEP and (is_signed or not is_answer):
                    yield each
    else:
        for key in list(dict.fromkeys(chain.from_iterable(values)))[:_MAX_KEYS]:
            yield from _nodes(f"{path}.{key}", [value.get(key) for value in values], depth + 1)


def _is_keyed_by_id(node: _Node) -> bool:
    """Whether the entries of its objects are all records of one sort."""
    entries = node.entries
    is_object = all_are(entries, dict) and isinstance(node.values[0], dict)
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
    if all_are(entries, dict):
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
            item = comma_joined([own_id(columns.table), f"{each}.{parts[0]}"])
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
    if all_are(entries, list) and _lists_people(node, keys):
        people = node.path + ENTRY_STEP * 2
        paths = {"annotator_column": people, "label_columns": (node.path + KEY_STEP,)}
        yield Place(paths, Support.LIKELY if is_named else Support.POSSIBLE)
        return
    if all_are(entries, list) and any(len(set(map(str, own))) < len(own) for own in entries):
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
    if all_are(entries, bool):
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
    are_counts = all_are(entries, int) and (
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
    verdicts = (columns.table.frame[name].head(SAMPLE_SIZE).drop_nulls() for name in columns.open)
    return any(cells.n_unique() > 1 and cells.is_in(keys).all() for cells in verdicts)


def _lists_people(node: _Node, keys: Sequence[str]) -> bool:
    """As in {"yes": ["ana", "ben"], "no": ["cy"]}, where no name comes twice for one item."""
    rows = [[str(name) for own in value.values() for name in own or ()] for value in node.values]
    are_many = len(set(chain.from_iterable(rows))) > len(keys) and len(rows) >= _MIN_ROWS
    return are_many and all(len(set(row)) == len(row) for row in rows)


def _is_summed_up(columns: Columns, node: _Node) -> bool:
    """Whether another column holds each list's mean or its most frequent entry."""
    top = columns.table.frame.head(SAMPLE_SIZE)
    if node.path not in top.columns or len(top := top.drop_nulls(node.path)) < _MIN_ROWS:
        return False
    lists = [[str(entry) for _, entry in keyed_entries(cell)] or [""] for cell in top[node.path]]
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
