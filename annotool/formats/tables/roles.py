"""Recognising a table's shape, and the role of each column."""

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
    if (
        options.item_column
        and "," in options.item_column
        and options.item_column not in table.header
    ):
        layout.id_parts = table.columns(map(str.strip, options.item_column.split(",")))
    else:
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
    find_item_columns(free, layout, options)
    if wants_answers:
        _find_shape(free, layout, options, expects_answers)
    if options.text_column is None and not layout.text and not layout.verbatim:
        layout.text = longest_prose(free, layout)
    if layout.shape is Shape.WIDE:
        refuse_lookalikes(table, layout, options)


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
    if not (layout.item or layout.id_parts or layout.text):
        layout.text = longest_prose(free, layout)
    if not (layout.item or layout.id_parts or layout.text):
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
        if layout.verbatim or layout.varies_within_items(table, column):
            layout.details["task"] = free.take(column)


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
