"""Recognising a table's shape, and the role of each column."""

import math
from contextlib import suppress

from annotool import kinds
from annotool.formats.options import ReadOptions
from annotool.formats.tables import names
from annotool.formats.tables.coding import times
from annotool.formats.tables.columns import FreeColumns
from annotool.formats.tables.item_columns import find_item_columns, longest_prose
from annotool.formats.tables.label_columns import find_answers, label_of_long_table, take_ticked
from annotool.formats.tables.layout import Layout, Shape
from annotool.formats.tables.lookalikes import refuse_lookalikes
from annotool.formats.tables.table import Table, is_unnamed
from annotool.model.errors import InputError
from annotool.model.messages import Notice

_MOST_COLUMNS_OF_A_LONG_TABLE = 8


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
    if "," in (wanted := options.item_column or "") and wanted not in table.header:
        layout.id_parts = table.columns(map(str.strip, wanted.split(",")))
    else:
        layout.item = free.take_chosen(wanted)
    layout.text = free.take_chosen(options.text_column)
    layout.annotator = free.take_chosen(options.annotator_column)
    if options.raters_in_rows:
        _raters_in_rows(free, layout, options)
        return
    layout.labels = [free.take(name) for name in table.columns(options.label_columns or ())]
    wants_answers = options.as_ != "items" and options.label_columns != ()
    if options.annotator_column is None and wants_answers:
        layout.annotator = _annotator_column(free, bool(layout.labels) or expects_answers)
        if not layout.annotator and options.item_column is None and options.as_ != "gold":
            _annotator_by_content(free, layout, expects_answers)
    find_item_columns(free, layout, options)
    if table.has_header and table.header[0] in free.open and free.profile(table.header[0]).is_index:
        free.take(table.header[0])
    if wants_answers:
        _find_shape(free, layout, options, expects_answers)
    if options.text_column is None and not layout.text and not layout.verbatim:
        layout.text = longest_prose(free, layout)
    if layout.shape is Shape.WIDE:
        refuse_lookalikes(table, layout, options)


def _annotator_column(free: FreeColumns, expects_answers: bool) -> str | None:
    for column in free.named(names.ANNOTATOR):
        if not _is_first_of_several(free, column):
            return free.take(column)
    # A table of posts may name their authors, but then it gives each post once.
    keys = free.named(names.ITEM) or free.named(names.TEXT)
    has_answers = expects_answers or free.named(names.LABEL)
    if not free.named(names.TEXT) or (has_answers and not free.profile(keys[0]).is_unique):
        return free.take_named(names.MAYBE_ANNOTATOR)
    return None


def _annotator_by_content(free: FreeColumns, layout: Layout, expects_answers: bool) -> None:
    """Under whatever title, a long table has a few names, each of which an item has once."""
    table, labels = free.table, [*layout.labels, *free.named((*names.LABEL, *names.MAYBE_LABEL))]
    columns = [name for name in free.open if not is_unnamed(name)]
    if not (labels or expects_answers) or len({*columns, *labels}) < 3 or free.named(names.START):
        return
    key = (free.named(names.ITEM) or free.named(names.TEXT) or columns or labels)[0]
    for name in columns[:_MOST_COLUMNS_OF_A_LONG_TABLE]:
        column, taken = free.profile(name), (key, *labels)
        if name in taken or names.is_no_annotator(name) or names.is_annotator_like(name):
            continue
        if names.key(name) in (*names.USUAL, *names.PARTS_OF_AN_ITEM) or column.share_filled < 1:
            continue
        others = (free.profile(other) for other in {*columns, *labels} - {name})
        if column.numbers or column.is_prose or any(map(column.resembles, others)):
            continue
        is_few = table.frame[name].n_unique() <= min(table.frame[key].n_unique(), len(table) / 2)
        if is_few and table.tells_apart(name, key):
            layout.annotator = free.take(name)
            message = (
                f"The column {name!r} was read as the annotators' names. If it tells items apart "
                f"instead, give --item-column {f'{key},{name}'!r}."
            )
            layout.notices.append(Notice("annotator_column", message))
            return


def _is_first_of_several(free: FreeColumns, column: str) -> bool:
    """As "rater" is beside "rater 2", in a wide table."""
    namesakes = [name for name in free.open if names.words(name)[:-1] == names.words(column)]
    return any(free.profile(column).resembles(free.profile(name)) for name in namesakes)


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
    if not layout.key:
        layout.text = longest_prose(free, layout)
    if not layout.key:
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
    return profile.is_empty or all(map(float.is_integer, profile.numbers or [math.nan]))


def _find_details(free: FreeColumns, layout: Layout) -> None:
    table = free.table
    for column in free.named(["kind"]):
        if free.named(["task"]) and set(table.frame[column].unique()) <= kinds.KINDS.keys():
            layout.details["kind"] = free.take(column)
    for name, usual in {"task": ("task", "taskname"), **names.DETAILS}.items():
        for column in free.named(usual)[:1]:
            if layout.verbatim or _holds_detail(table, layout, name, column):
                layout.details[name] = free.take(column)
    if "round" in layout.details and not layout.verbatim:
        message = (
            "Only round 1 counts as votes. Later rounds show how far people repeat themselves."
        )
        layout.notices.append(Notice("rounds", message))


def _holds_detail(table: Table, layout: Layout, detail: str, column: str) -> bool:
    if detail == "task":
        return layout.varies_within_items(table, column)
    if detail == "round":
        # Where nobody answered an item twice, rounds are mere batches, and all of them count.
        key = [*layout.key, *filter(None, [layout.annotator, layout.details.get("task")])]
        return table.varies_within(column, key)
    if detail == "answered_at":
        return bool((times(table.frame[column].drop_nulls().head(1)) > 0).all())
    return True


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
