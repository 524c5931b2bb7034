"""Deciding how a table is read, or asking where the table leaves that open.

Every shape proposes the readings that fit it, `objections` tests each against the cells, and the
best is taken only if it stands alone. Otherwise the error offers them all.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from annotool.formats.options import ReadOptions
from annotool.formats.tables import keys, long_tables, names, nested, nested_places, wide_tables
from annotool.formats.tables.columns import Columns, Context
from annotool.formats.tables.layout import Layout, Proposal, Shape, Support
from annotool.formats.tables.objections import tested
from annotool.formats.tables.table import ROW_NUMBER, Table
from annotool.model.errors import InputError
from annotool.model.messages import Choice, Message, Notice, listed

Proposer = Callable[[Columns], Iterable[Proposal]]

_BY_SHAPE: dict[str, Proposer] = {
    "wide": wide_tables.propose_wide,
    "votes": long_tables.propose_votes,
    "counts": wide_tables.propose_counts,
    "contingency": wide_tables.propose_contingency,
}
_NO_CONTEXT = Context()


def find_layout(table: Table, options: ReadOptions, context: Context = _NO_CONTEXT) -> Layout:
    """The reading that the table and the options settle. Otherwise the error has `choices`."""
    columns = _columns(table, options, context)
    proposals = _ranked(table, columns)
    best = [each for each in proposals if each.support is proposals[0].support]
    doubts = [each.doubt for each in proposals if each.doubt]
    support = best[0].support if best else None
    if len(best) == 1 and (support is Support.PLAIN or (support and not doubts)):
        return _finished(columns, best[0].layout)
    if not (support or doubts or (best and context.expects_answers)):
        return _finished(columns, _items(columns))
    layouts = [each.layout for each in proposals]
    if options.as_ is None and all(layout.annotator is None for layout in layouts):
        layouts.append(_items(columns))
    if options.task:
        layouts = [replace(layout, question=None) for layout in layouts]
    raise _question(table, doubts, layouts)


def likeliest_layout(table: Table, options: ReadOptions) -> Layout:
    """Something to show of a table that leaves a question open."""
    columns = _columns(table, options, Context(expects_answers=True))
    proposals = _ranked(table, columns)
    return _finished(columns, proposals[0].layout if proposals else _items(columns))


def _columns(table: Table, options: ReadOptions, context: Context) -> Columns:
    return Columns(*nested.follow_paths(table, options), context)


def _items(columns: Columns) -> Layout:
    return replace(keys.with_items(columns), labels=columns.labels or ())


def _ranked(table: Table, columns: Columns) -> list[Proposal]:
    """Every reading, once and tested, with the best supported first."""
    options, context = columns.options, columns.context
    if options.as_ == "items" or options.label_columns == ():
        return []
    proposals = _flat(columns)
    plain = [each for each in proposals if not _has_objects_for_labels(columns, each.layout)]
    if not any(each.support is Support.PLAIN and each.layout.annotator for each in plain):
        places = nested_places.places_of_answers(columns)
        proposals = plain if places else proposals
        for place in places:
            inner = _columns(table, replace(options, **place.options), context)
            for each in _flat(inner):
                layout = replace(each.layout, question=each.layout.question or place.question)
                found = Proposal(layout, each.support, each.doubt or place.doubt)
                proposals.append(found.at_most(place.support))
    if context.needs_overlap:
        proposals = _with_overlap(columns, proposals)
    proposals.sort(key=lambda each: each.doubt is None)
    if columns.named(names.RESPONSE_ID):
        proposals.sort(key=lambda each: each.layout.shape is not Shape.RATERS_IN_ROWS)
    unique: dict[str, Proposal] = {}
    for each in sorted(proposals, key=lambda each: -each.support):
        unique.setdefault(repr(each.layout.options() | {"task": None}), each)
    return list(unique.values())


def _has_objects_for_labels(columns: Columns, layout: Layout) -> bool:
    """Unless a kind of task is stated, an object holds several answers and is not one."""
    if layout.verbatim or columns.options.kind or len(layout.labels) != 1:
        return False
    profile = columns.profile(layout.labels[0])
    return profile.holds_objects and not profile.is_empty


def _flat(columns: Columns) -> list[Proposal]:
    """The first offer for each proposal comes before the second for any."""
    offers = [tested(columns, proposal) for proposal in _proposed(columns)]
    return [each for rank in zip_longest(*offers) for each in rank if each]


def _proposed(columns: Columns) -> Iterator[Proposal]:
    options = columns.options
    if options.raters_in_rows:
        yield from wide_tables.propose_raters_in_rows(columns)
        return
    if options.shape in _BY_SHAPE:
        yield from _BY_SHAPE[options.shape](columns)
        return
    long = list(long_tables.propose_long(columns))
    yield from long
    is_named = any(each.support > Support.POSSIBLE for each in long)
    if not is_named and not columns.annotator:
        single = list(long_tables.propose_single(columns))
        yield from single
        if single and single[0].layout.shape is Shape.SPANS:
            return
    if options.shape or (is_named and _is_plainly_long(columns, long[0])):
        return
    if not columns.annotator:
        if not is_named:
            yield from long_tables.propose_votes(columns)
        yield from long_tables.propose_without_header(columns)
        yield from _with_like_columns(columns)
    if options.raters_in_rows is None and not columns.context.shared and columns.ids is None:
        yield from wide_tables.propose_raters_in_rows(columns)


def _is_plainly_long(columns: Columns, first: Proposal) -> bool:
    """Its items recur, or it is one annotator's, or the names leave no doubt."""
    layout = first.layout
    if layout.verbatim or layout.shape is not Shape.LONG or columns.annotator:
        return True
    if first.support is Support.PLAIN and not columns.free(layout):
        return True
    if wide_tables.has_respondents(columns):
        return False
    is_one_person = columns.table.frame[layout.annotator or ""].n_unique() == 1
    return is_one_person or keys.fit(columns, layout, layout.key).overlap >= 0.5


def _with_like_columns(columns: Columns) -> Iterator[Proposal]:
    if columns.labels is None:
        yield from wide_tables.propose_contingency(columns)
        yield from wide_tables.propose_counts(columns)
    is_form = columns.options.raters_in_rows is None and wide_tables.has_respondents(columns)
    for proposal in wide_tables.propose_wide(columns):
        labels = proposal.layout.labels
        # In each annotator's copy of a sheet, the columns are questions.
        is_copied = bool(labels) and columns.context.shared >= set(labels)
        is_named = all(map(names.is_annotator_name, labels)) or names.are_lettered(labels)
        is_transposed = is_form and not (columns.labels or is_named or columns.options.shape)
        if is_transposed and columns.named((*names.ANNOTATOR, *names.RESPONSE_ID)):
            continue
        if (is_copied or (is_form and not columns.labels)) and not is_named:
            yield Proposal(proposal.layout, Support.POSSIBLE)
        else:
            yield proposal


def _with_overlap(columns: Columns, proposals: list[Proposal]) -> list[Proposal]:
    """Without the readings in which no item has two answers, if there are others."""
    lone = [each for each in proposals if _has_no_overlap(columns, each.layout)]
    rest = [each for each in proposals if not any(each is other for other in lone)]
    # A column called "label" counts against a reading that has no use for it.
    labels = {name for each in lone for name in each.layout.labels if names.key(name) == "label"}
    return [
        each.at_most(Support.POSSIBLE)
        if each.support < Support.PLAIN and labels and not _could_replace(columns, each, labels)
        else each
        for each in rest or lone
    ]


def _could_replace(columns: Columns, proposal: Proposal, labels: set[str]) -> bool:
    layout = proposal.layout
    return layout.table is not columns.table or layout.shape is Shape.WIDE or labels <= layout.used


def _has_no_overlap(columns: Columns, layout: Layout) -> bool:
    if layout.shape is Shape.LONG and layout.table is columns.table:
        return bool(columns.free(layout)) and not keys.fit(columns, layout, layout.key).overlap
    return layout.shape is Shape.SINGLE


def _finished(columns: Columns, layout: Layout) -> Layout:
    """With the items' text and fields, which take no part in choosing a reading."""
    if layout.shape in (Shape.RATERS_IN_ROWS, Shape.CONTINGENCY):
        return layout
    if layout.table is not columns.table:
        columns = Columns(layout.table, columns.options, columns.context)
    layout = keys.with_prose(columns, layout)
    # The parts of an id are fields too.
    taken = (layout.used - set(layout.ids if layout.ids[1:] else ())) | columns.ignored
    fields = tuple(
        name
        for number, name in enumerate(layout.table.header)
        if name not in taken
        and name != ROW_NUMBER
        and (name in layout.ids or not name.endswith(names.KEY_STEP))
        and not (number == 0 and layout.table.has_header and columns.profile(name).is_index)
    )
    return replace(layout, fields=fields, notices=[*layout.notices, *_not_counted(columns, layout)])


def _not_counted(columns: Columns, layout: Layout) -> list[Notice]:
    if layout.shape is not Shape.WIDE or columns.labels:
        return []
    others = [
        profile.name
        for profile in map(columns.profile, columns.free(layout))
        if not (profile.is_empty or profile.is_index)
        and (not profile.is_prose or names.is_metadata(profile.name))
    ]
    notice = Notice(
        "columns_left_out",
        "Not counted as annotators: {columns}. "
        "To choose the annotators' columns yourself, give {option.label_columns}.",
        columns=listed(others),
    )
    return [notice] if others else []


def _question(table: Table, doubts: Sequence[Message], layouts: Sequence[Layout]) -> InputError:
    return InputError(
        "unsettled_table",
        "{reason} Choose a reading, or name the columns yourself.",
        reason=doubts[0] if doubts else Message("open", "The table does not say how to read it."),
        file=table.name,
        choices=[Choice(_summary(layout), layout.options()) for layout in layouts],
    )


def _summary(layout: Layout) -> Message:
    text = layout.description()
    template = "{reading}, one row per label:" if layout.row_per_label else "{reading}:"
    return Message("reading", template, reading=text[0].upper() + text[1:])
