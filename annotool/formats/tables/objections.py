"""Testing a proposed reading against the table.

Each test gives a reason why the reading cannot be taken without asking, and the readings that the
reason suggests instead. What the options state is never doubted.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np

from annotool.formats.tables import keys, names
from annotool.formats.tables.coding import coded, numbers
from annotool.formats.tables.columns import Columns
from annotool.formats.tables.layout import Layout, Proposal, Shape, Support
from annotool.formats.tables.table import is_unnamed
from annotool.kinds.base import Form
from annotool.model.arrays import MISSING, FloatArray
from annotool.model.messages import Message, listed

_SAMPLE_ROWS = 1_000
# Fewer rows than this show no pattern.
_MIN_ROWS = 20
_MIN_REPEATS = 5
_MAX_TASKS = 12
_MAX_UNNAMED_ANNOTATORS = 8
_MAX_COLUMNS_COMPARED = 12
_MIN_LIKENESS = 0.15


class Objection(NamedTuple):
    reason: Message
    instead: Sequence[Layout] = ()
    # The reading is ruled out, and the first of `instead` is the only one that fits.
    settles: bool = False


def tested(columns: Columns, proposal: Proposal) -> list[Proposal]:
    """The proposal as it is or, if a test objects, what to offer in its place."""
    if proposal.layout.verbatim or proposal.layout.gold:
        return [proposal]
    tests = (
        _wrong_items,
        _may_be_transposed,
        _names_twice,
        _derived_column,
        _stray_column,
        _only_alike_values,
        _candidates,
    )
    for test in tests:
        if objection := test(columns, proposal):
            if objection.settles:
                proposal = replace(proposal, layout=objection.instead[0])
                continue
            doubt = objection.reason if proposal.support > Support.POSSIBLE else proposal.doubt
            layouts = [*objection.instead, proposal.layout]
            return [Proposal(layout, Support.POSSIBLE, doubt) for layout in layouts]
    return [proposal]


def _wrong_items(columns: Columns, proposal: Proposal) -> Objection | None:
    """The key makes one item of several, or leaves no item with two answers."""
    layout = proposal.layout
    if columns.ids is not None or not layout.key or columns.options.as_ == "gold":
        return None
    if layout.shape not in (Shape.LONG, Shape.VOTES, Shape.WIDE, Shape.SINGLE, Shape.COUNTS):
        return None
    if not columns.free(layout) and len(columns.table) < _MIN_REPEATS:
        return None
    found, key = keys.fit(columns, layout, layout.key), listed(layout.key)
    if layout.shape is Shape.LONG and found.overlap < 0.05:
        others = keys.other_keys(columns, layout)
        reason = Message("no_overlap", "Going by {key}, hardly any item has two answers.", key=key)
        return Objection(reason, others) if others else None
    hidden = keys.hidden_item_columns(columns, layout)
    discards = found.repeats > keys.MAX_REPEATS and not columns.takes(Form.LABELS)
    if not (hidden or discards):
        return None
    others = keys.other_keys(columns, layout)
    settles = bool(hidden and others) and _only_key(columns, layout, hidden, others)
    others += [task for other in others if (task := _as_tasks(columns, layout, other))]
    is_many = discards and found.repeats * len(columns.table) >= _MIN_REPEATS
    if layout.shape is not Shape.LONG and layout.shape is not Shape.VOTES and (others or is_many):
        others.append(replace(layout, ids=()))
    if hidden and others:
        reason = Message(
            "hidden_items",
            "Rows with the same {key} differ in {others}, so they may be different items.",
            key=key,
            others=listed(hidden, 3),
        )
        return Objection(reason, others, settles)
    if not discards or not (others or is_many):
        return None
    if layout.shape is Shape.LONG and len(layout.labels) == 1 and not others:
        if not columns.varies_within(layout.labels[0], [*layout.key, layout.annotator or ""]):
            return None
        others.append(replace(layout, row_per_label=True))
    reason = Message(
        "rows_discarded",
        "Going by {key}, {share:.0%} of the rows would be replaced by later ones.",
        key=key,
        share=found.repeats,
    )
    return Objection(reason, others)


def _only_key(columns: Columns, layout: Layout, hidden: list[str], others: list[Layout]) -> bool:
    """Whether the rows that share a key are plainly about different things."""
    if (
        layout.shape in (Shape.VOTES, Shape.SINGLE)
        or keys.fit(columns, layout, others[0].key).repeats
    ):
        return False
    if any(
        names.QUESTION_WORDS.intersection(names.words(name)) for name in (*hidden, *others[0].key)
    ):
        return False
    if layout.shape is not Shape.LONG:
        return True
    if layout.key[0] not in columns.named(names.ITEM):
        return False
    # What an annotator writes differs from row to row, and `hidden` has no such column.
    has_other_text = any(columns.profile(name).is_text for name in hidden)
    return (
        has_other_text and len(others) == 1 and bool(keys.fit(columns, layout, layout.key).repeats)
    )


def _as_tasks(columns: Columns, layout: Layout, finer: Layout) -> Layout | None:
    """A column that tells items apart may just as well name the question."""
    added = [name for name in finer.ids if name not in layout.key]
    if len(added) != 1 or len(finer.ids) < 2 or "task" in layout.details:
        return None
    is_few = columns.table.frame[added[0]].n_unique() <= _MAX_TASKS
    if layout.shape in (Shape.LONG, Shape.SINGLE) and is_few and len(layout.labels) == 1:
        return replace(layout, details={**layout.details, "task": added[0]}, question=None)
    return None


def _is_open_wide(columns: Columns, proposal: Proposal) -> bool:
    return proposal.layout.shape is Shape.WIDE and not columns.labels


def _may_be_transposed(columns: Columns, proposal: Proposal) -> Objection | None:
    """The columns may be the items, and the rows the annotators."""
    layout, options = proposal.layout, columns.options
    if layout.shape is not Shape.WIDE or options.raters_in_rows is not None or options.shape:
        return None
    if layout.text or all(map(names.is_annotator_name, layout.labels)):
        return None
    is_broad = len(layout.labels) > len(columns.table) > 1
    # The keys of a JSON object say nothing of what they stand for.
    has_no_ids = layout.ids == (names.KEY,) or (
        not layout.ids and len(layout.labels) > _MAX_COLUMNS_COMPARED
    )
    if not (all(map(names.is_item_name, layout.labels)) or (is_broad and has_no_ids)):
        return None
    transposed = Layout(columns.table, Shape.RATERS_IN_ROWS, labels=layout.labels)
    reason = Message(
        "may_be_turned",
        "The columns {columns} may be annotators, or items with one row per annotator.",
        columns=listed(layout.labels, 3),
    )
    return Objection(reason, [replace(transposed, annotator=next(iter(layout.ids), None))])


def _names_twice(columns: Columns, proposal: Proposal) -> Objection | None:
    """The same annotators' names head a second block of columns, for another question."""
    layout = proposal.layout
    if not _is_open_wide(columns, proposal):
        return None
    by_title: dict[str, list[str]] = {}
    for name in layout.labels:
        by_title.setdefault(names.title(name), []).append(name)
    if len(by_title) < 2 or min(map(len, by_title.values())) < 2:
        return None
    reason = Message(
        "names_twice", "The names {names} come more than once.", names=listed(by_title, 3)
    )
    blocks = zip(*by_title.values(), strict=False)
    return Objection(reason, [replace(layout, labels=block) for block in blocks])


def _derived_column(columns: Columns, proposal: Proposal) -> Objection | None:
    """One of the annotators is the majority, the mean or the sum of the others."""
    layout = proposal.layout
    if not _is_open_wide(columns, proposal) or not 2 < len(layout.labels) <= _MAX_COLUMNS_COMPARED:
        return None
    stems = [names.stem(name) for name in layout.labels]
    cells = _cells(columns, layout.labels)
    for number, name in enumerate(layout.labels):
        if (stems.count(stems[number]) > 1 and not is_unnamed(name)) or len(name) == 1:
            continue
        if _follows_from(cells[number], np.delete(cells, number, axis=0)):
            reason = Message(
                "derived_column",
                "The column {column!r} follows from the others, so it may not be an annotator.",
                column=name,
            )
            rest = tuple(other for other in layout.labels if other != name)
            return Objection(reason, [replace(layout, labels=rest)])
    return None


def _sums_up(columns: Columns, column: str, labels: Sequence[str]) -> bool:
    """Whether it follows from the annotators in too many rows to be one of them."""
    cells = _cells(columns, [column, *labels[:_MAX_COLUMNS_COMPARED]])
    # Beside their sum, the columns may count votes.
    is_total = np.array_equal(cells[0], cells[1:].sum(axis=0))
    return not is_total and _follows_from(cells[0], cells[1:], 2 * _MIN_ROWS)


def _follows_from(own: FloatArray, others: FloatArray, min_disputed: int = 4) -> bool:
    disputed = ~np.isnan(own + others.sum(axis=0)) & (others != others[0]).any(axis=0)
    own, others = own[disputed], others[:, disputed]
    if len(own) < min_disputed:
        return False
    votes = (others[:, None] == others[None]).sum(axis=0).max(axis=0)
    is_majority = ((others == own).sum(axis=0) == votes).all()
    # Between two annotators, a third who always sides with one is common by chance.
    is_beyond_chance = len(others) > 2 or (len(np.unique(others)) > 2 and len(own) >= _MIN_ROWS)
    return bool(is_majority and is_beyond_chance) or any(
        np.allclose(own, figure(others, axis=0), atol=0.06) for figure in (np.mean, np.sum)
    )


def _stray_column(columns: Columns, proposal: Proposal) -> Objection | None:
    """Beside rater1 and rater2, a column under some other name uses the same labels."""
    layout = proposal.layout
    if not _is_open_wide(columns, proposal) or proposal.support < Support.PLAIN or layout.question:
        return None
    sure = list(map(columns.profile, layout.labels))
    unsure = [
        profile.name
        for profile in columns.candidates(layout)
        if names.key(profile.name) not in (*names.LABEL, *names.MAYBE_LABEL)
        and not (profile.is_varied and not sure[0].is_varied)
        and not names.is_program(profile.name)
        and not (profile.has_fractions and not any(own.has_fractions for own in sure))
        and any(map(profile.resembles, sure))
        and not _sums_up(columns, profile.name, layout.labels)
    ]
    if not unsure:
        return None
    reason = Message(
        "stray_column",
        "Beside {sure}, {unsure} may be an annotator or not.",
        sure=listed(layout.labels, 3),
        unsure=listed(unsure),
    )
    every = tuple(name for name in columns.open if name in (*layout.labels, *unsure))
    return Objection(reason, [layout, replace(layout, labels=every)])


def _only_alike_values(columns: Columns, proposal: Proposal) -> Objection | None:
    """Nothing but their values says that the columns are annotators, and something says not."""
    layout = proposal.layout
    if not _is_open_wide(columns, proposal) or proposal.support is not Support.LIKELY:
        return None
    labels = layout.labels
    common = set.intersection(*(set(names.words(name)) for name in labels))
    are_numbered = bool(common) or all(map(str.isdecimal, labels))
    is_unlike_names = columns.table.has_header and (
        any(len(set(names.words(name)) - common) > 2 for name in labels)
        or any(map(names.is_criterion, labels))
        or (len(labels) > _MAX_UNNAMED_ANNOTATORS and not are_numbered)
    )
    is_outnumbered = len(columns.candidates(layout)) > len(labels) + 1
    # Where the table has nothing else, they may be annotators who agree no more than by chance.
    least = _MIN_LIKENESS if columns.free(layout) or layout.text else -_MIN_LIKENESS
    if not (is_unlike_names or is_outnumbered or _disagree_or_copy(columns, labels, least)):
        return None
    reason = Message(
        "mere_likeness",
        "The columns {columns} use the same values, but may not be annotators.",
        columns=listed(labels, 4),
    )
    return Objection(reason)


def _candidates(columns: Columns, proposal: Proposal) -> Objection | None:
    """Beside response1 and response2, a label says which is better and is no category."""
    if columns.labels or columns.options.kind or not proposal.layout.labels:
        return None
    free = columns.free(proposal.layout)
    numbered = [
        n for n in free if n != names.stem(n) and names.key(names.stem(n)) in names.CANDIDATE
    ]
    if sum(columns.profile(name).is_text for name in numbered) < 2:
        return None
    reason = Message(
        "candidates",
        "The answers may be preferences among {columns}, and would be read as plain categories.",
        columns=listed(numbered, 3),
    )
    return Objection(reason)


def _disagree_or_copy(columns: Columns, labels: Sequence[str], least: float) -> bool:
    """Whether some column is unrelated to all the others, or one copies or groups another."""
    if any(names.is_second_of(name, labels) for name in labels):
        return True
    cells = _cells(columns, labels[:_MAX_COLUMNS_COMPARED])
    are_numbers = all(columns.profile(name).numbers for name in labels)
    best = np.full(len(cells), np.nan)
    for one, other in combinations(range(len(cells)), 2):
        first, second = cells[[one, other]][:, ~np.isnan(cells[one] + cells[other])]
        if _is_recoded(first, second):
            return True
        if len(first) >= _MIN_ROWS:
            if len(cells) == 2 and (first == second).all():
                return True
            likeness = _likeness(first, second, are_numbers)
            best[[one, other]] = np.fmax(best[[one, other]], likeness)
    return bool((best < least).any())


def _is_recoded(first: FloatArray, second: FloatArray) -> bool:
    """They mostly differ, and yet one follows from the other, as a group does from its class."""
    pairs = len(set(zip(first, second, strict=True)))
    follows = pairs == max(len(set(first)), len(set(second)))
    return follows and _MIN_REPEATS <= pairs * 2 <= len(first) < 2 * int((first != second).sum())


def _likeness(first: FloatArray, second: FloatArray, are_numbers: bool) -> float:
    """Agreement beyond chance: on the values or, for numbers, on their size if that is higher."""
    both = np.concatenate([first, second])
    chance = float(((np.unique(both, return_counts=True)[1] / len(both)) ** 2).sum())
    if chance == 1:
        return 0
    likeness = (float((first == second).mean()) - chance) / (1 - chance)
    if are_numbers:
        return max(likeness, 1 - float(((first - second) ** 2).mean() / (2 * both.var())))
    return likeness


def _cells(columns: Columns, labels: Sequence[str]) -> FloatArray:
    """The first rows of each column, as numbers or as codes for its words. NaN is empty."""
    top = columns.table.frame.head(_SAMPLE_ROWS)
    if all(columns.profile(name).numbers for name in labels):
        return np.stack([numbers(top[name]) for name in labels])
    cells = top.select(labels).unpivot().to_series(-1).str.to_lowercase()
    codes = coded(cells, strip=True).codes.reshape(len(labels), -1)
    return np.where(codes == MISSING, np.nan, codes)
