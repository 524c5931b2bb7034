"""Recognising a table's shape, and the role of each column."""

from contextlib import suppress

import polars as pl

from annotool import kinds
from annotool.formats.options import ReadOptions
from annotool.formats.tables import names
from annotool.formats.tables.coding import times
from annotool.formats.tables.columns import FreeColumns
from annotool.formats.tables.label_columns import find_answers, label_of_long_table, take_ticked
from annotool.formats.tables.layout import Layout, Shape
from annotool.formats.tables.table import Table, is_unnamed
from annotool.model.errors import InputError

_MOST_COLUMNS_UNASKED = 12


def find_layout(table: Table, options: ReadOptions, *, expects_answers: bool) -> Layout:
    """Where answers are expected, a column need not have a usual name to be taken for them."""
    free, layout = FreeColumns(table, options), Layout()
    _give_roles(free, layout, options, expects_answers)
    layout.fields = free.all
    return layout


def partial_layout(table: Table, options: ReadOptions) -> Layout:
    """The roles that are clear, of a table that leaves some question open."""
    free, layout = FreeColumns(table, options), Layout()
    with suppress(InputError):
        _give_roles(free, layout, options, expects_answers=True)
    layout.fields = free.all
    return layout


def _give_roles(
    free: FreeColumns, layout: Layout, options: ReadOptions, expects_answers: bool
) -> None:
    table = free.table
    layout.item = free.take_chosen(options.item_column)
    layout.text = free.take_chosen(options.text_column)
    layout.annotator = free.take_chosen(options.annotator_column)
    if options.raters_in_rows:
        _raters_in_rows(free, layout, options)
        return
    layout.labels = [free.take(name) for name in table.columns(options.label_columns or ())]
    wants_answers = options.as_ != "items" and options.label_columns != ()
    if options.annotator_column is None and wants_answers:
        layout.annotator = _annotator_column(free, bool(layout.labels) or expects_answers)
    _find_item_columns(free, layout, options)
    if wants_answers:
        _find_shape(free, layout, options, expects_answers)
    if options.text_column is None and not layout.text and not layout.verbatim:
        layout.text = _longest_prose(free)
    if layout.shape is Shape.WIDE and options.raters_in_rows is None:
        _refuse_if_turned(table, layout)


def _annotator_column(free: FreeColumns, expects_answers: bool) -> str | None:
    def is_one_of_several(column: str) -> bool:
        """As "rater" is beside "rater 2", in a wide table."""
        others = [name for name in free.open if name != column]
        return any(names.words(name)[:-1] == names.words(column) != [] for name in others) and any(
            free.profile(column).resembles(free.profile(name)) for name in others
        )

    for column in free.named(names.ANNOTATOR):
        if not is_one_of_several(column):
            return free.take(column)
    # A table of posts may name their authors, but then it gives each post once.
    keys = free.named(names.ITEM) or free.named(names.TEXT)
    if (
        keys
        and not free.profile(keys[0]).is_unique
        and (expects_answers or free.named(names.LABEL))
    ):
        return free.take_named(names.MAYBE_ANNOTATOR)
    return None if free.named(names.TEXT) else free.take_named(names.MAYBE_ANNOTATOR)


def _find_item_columns(free: FreeColumns, layout: Layout, options: ReadOptions) -> None:
    if options.text_column is None:
        texts = [name for name in free.named(names.TEXT) if _may_be_text(free, name)]
        layout.text = free.take(texts[0]) if texts else None
    queries, documents = free.named(names.QUERY_ID), free.named(names.DOCUMENT_ID)
    if queries and documents:
        layout.pair, layout.kind = (queries[0], documents[0]), kinds.RELEVANCE
    if options.item_column is not None:
        return
    ids = [name for name in free.named(names.ITEM) if name not in (layout.pair or ())]
    if layout.annotator and len(ids) > 1:
        # In a long table, an id that never comes twice is the row's own.
        plain = [n for n in ids if names.key(n) != "id" or not free.profile(n).is_unique]
        others = [name for name in plain if names.key(name) != "task"]
        ids = others or (plain if not layout.text and free.profile(plain[0]).is_varied else ids)
    ids = [name for name in ids if _may_be_id(free, name, layout)]
    if ids:
        layout.item = free.take(ids[0])
    elif not layout.pair:
        layout.item = _unnamed_id(free, layout)


def _may_be_text(free: FreeColumns, column: str) -> bool:
    """A column called "sentence" may hold the sentences' numbers."""
    return names.key(column) == "text" or not free.profile(column).numbers


def _may_be_id(free: FreeColumns, column: str, layout: Layout) -> bool:
    """A column called "subject" or "file" may be a mere fact about the item."""
    key = names.key(column)
    if key in ("item", "unit") or key.endswith("id") or free.named(names.START):
        return True
    if layout.text or (not layout.annotator and column != free.table.header[0]):
        return free.profile(column).is_unique or _goes_with(free.table, column, layout.text)
    return True


def _goes_with(table: Table, column: str, text: str | None) -> bool:
    columns = [table.frame[name] for name in (column, text) if name]
    return bool(text) and columns[0].n_unique() >= columns[-1].n_unique()


def _unnamed_id(free: FreeColumns, layout: Layout) -> str | None:
    """The first column, if it tells the rows apart and is not someone's answers."""
    if len(free.open) < 2 - bool(layout.labels or layout.text):
        return None
    first, *others = map(free.profile, free.open)
    if first.is_prose or names.key(first.name) in (*names.LABEL, *names.GOLD):
        return None
    if layout.annotator:
        is_id = not layout.text and not is_unnamed(first.name)
    elif (
        not first.is_unique
        or first.name != free.table.header[0]
        or names.is_annotator_like(first.name)
    ):
        is_id = False
    else:
        is_index = is_unnamed(first.name) and free.table.has_header
        is_id = is_index or first.counts_rows or not any(map(first.resembles, others))
    return free.take(first.name) if is_id else None


def _longest_prose(free: FreeColumns) -> str | None:
    prose = [
        profile
        for name in free.open
        if not names.is_no_annotator(name)
        and (profile := free.profile(name)).is_prose
        and profile.share_filled > 0.9
    ]
    if prose:
        return free.take(max(prose, key=lambda profile: profile.mean_length).name)
    return None


def _find_shape(
    free: FreeColumns, layout: Layout, options: ReadOptions, expects_answers: bool
) -> None:
    starts, ends = free.named(names.START), free.named(names.END)
    has_label = bool(layout.labels or free.named((*names.LABEL, *names.MAYBE_LABEL)))
    is_anchored = options.kind is None or kinds.kind_named(options.kind).anchored
    if starts and ends and has_label and is_anchored and _are_offsets(free, starts[0]):
        layout.shape, layout.kind = Shape.SPANS, kinds.SPANS
        layout.details |= {"start": free.take(starts[0]), "end": free.take(ends[0])}
        if covered := free.take_named(names.COVERED_TEXT):
            layout.details["covered"] = covered
    elif layout.annotator:
        layout.shape = Shape.LONG
    else:
        find_answers(free, layout, options, expects_answers)
        return
    if not (layout.item or layout.pair or layout.text):
        layout.text = _longest_prose(free)
    if not (layout.item or layout.pair or layout.text):
        raise free.table.error(
            "There is no column of item ids or texts. Name it with --item-column or, "
            "if each column is an item, give --raters-in-rows."
        )
    _find_details(free, layout)
    if not take_ticked(free, layout, options) and not layout.labels:
        label_of_long_table(free, layout, options)


def _are_offsets(free: FreeColumns, column: str) -> bool:
    """Stretches of a recording also start and end, but in seconds."""
    profile = free.profile(column)
    return profile.is_empty or bool(
        profile.numbers and all(n.is_integer() for n in profile.numbers)
    )


def _find_details(free: FreeColumns, layout: Layout) -> None:
    table = free.table
    for name, usual in names.DETAILS.items():
        for column in free.named(usual)[:1]:
            if name != "answered_at" or (times(table.frame[column].drop_nulls().head(1)) > 0).all():
                layout.details[name] = free.take(column)
    for column in free.named(["kind"]):
        if set(table.frame[column].unique().drop_nulls()) <= kinds.KINDS.keys():
            layout.details["kind"] = free.take(column)
    for column in free.named(["task", "taskname"])[:1]:
        key = [table.frame[name] for name in (layout.item or layout.text, column) if name]
        if layout.verbatim or _varies_within_items(*key):
            layout.details["task"] = free.take(column)


def _varies_within_items(*columns: pl.Series) -> bool:
    return pl.DataFrame(columns).n_unique() > columns[0].n_unique()


def _raters_in_rows(free: FreeColumns, layout: Layout, options: ReadOptions) -> None:
    layout.shape = Shape.RATERS_IN_ROWS
    if options.annotator_column is None:
        layout.annotator = free.take_named((*names.ANNOTATOR, *names.MAYBE_ANNOTATOR, "name", "id"))
    if options.annotator_column is None and not layout.annotator and len(free.open) > 1:
        first, *others = map(free.profile, free.open)
        is_index = is_unnamed(first.name) and free.table.has_header
        if first.is_unique and (is_index or not any(map(first.resembles, others))):
            layout.annotator = free.take(first.name)
    if options.label_columns is None:
        layout.labels = [n for n in free.open if names.key(n) not in ("timestamp", "date", "time")]
    else:
        wanted = set(free.table.columns(options.label_columns))
        layout.labels = [name for name in free.all if name in wanted]
    if not layout.labels:
        raise free.table.error("There is no column of answers.")


def _refuse_if_turned(table: Table, layout: Layout) -> None:
    columns = len(layout.labels)
    if not (layout.item or layout.text) and columns > max(len(table), _MOST_COLUMNS_UNASKED):
        raise table.error(
            f"With {columns:,} columns, {len(table):,} rows and no ids, either may be the "
            "annotators. Give --raters-in-rows or --raters-in-columns."
        )
