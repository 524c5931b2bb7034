"""Reading several tables together, each into a `Part`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from annotool.formats.options import ReadOptions
from annotool.formats.part import Part, RawAnswers
from annotool.formats.source import Source
from annotool.formats.tables import names
from annotool.formats.tables.answers import row_answers, turned_answers, wide_answers
from annotool.formats.tables.items import table_items
from annotool.formats.tables.layout import Layout, Shape
from annotool.formats.tables.loading import tables_in
from annotool.formats.tables.roles import find_layout
from annotool.formats.tables.spans import with_covered_text
from annotool.formats.tables.table import Table
from annotool.formats.tables.typed import NotATable, read_frame
from annotool.model.estimate import Notice
from annotool.model.items import ItemColumns
from annotool.model.phrases import listed
from annotool.model.progress import Progress

_GOLD_FILES = frozenset({"gold", "truth", "groundtruth", "goldstandard"})
_ITEM_FILES = frozenset({"items", "texts"})


class _Owned(NamedTuple):
    table: Table
    # Whose answers these are if no column says: the name of the file, or of the sheet.
    owner: str
    folder: str


def read_tables(
    sources: Sequence[Any], options: ReadOptions, progress: Progress
) -> tuple[list[Part], list[Source]]:
    """The parts of these files and frames, and the files of a folder that hold no table."""
    owned: list[_Owned] = []
    unread = []
    for done, source in enumerate(sources):
        progress("Reading", done, len(sources) if len(sources) > 1 else 0)
        if not isinstance(source, Source):
            owned.append(_Owned(read_frame(source), str(done + 1), ""))
            continue
        try:
            owned += _tables_of(source, options)
        except NotATable:
            if not source.found:
                raise
            unread.append(source)
    for table, _, _ in owned:
        if not len(table):
            raise table.error("The table has a header, but no rows.")
    layouts = _layouts(owned, options)
    singles = [each for each, layout in zip(owned, layouts, strict=True) if not layout.annotator]
    by_folder = len({each.owner for each in singles}) < len({each[1:] for each in singles})
    parts = []
    for each, layout in zip(owned, layouts, strict=True):
        progress("Reading")
        if not layout.annotator and not _GOLD_FILES.isdisjoint(names.words(each.owner)):
            # Alone, or beside other annotators' files, it may still be compared with them.
            layout.gold = options.as_ != "labels" or any(other.annotator for other in layouts)
        parts.append(_part(each.table, layout, each.folder if by_folder else each.owner))
    return parts, unread


def _tables_of(source: Source, options: ReadOptions) -> list[_Owned]:
    """Of a workbook, the largest sheet and those like it, as when each annotator has one."""
    tables, folder = tables_in(source, options), source.path.parent.name
    main = max(tables.values(), key=lambda table: len(table) * len(table.header))
    header = set(map(names.key, main.header))
    alike = {name: t for name, t in tables.items() if set(map(names.key, t.header)) == header}
    if others := [name for name in tables if name not in alike]:
        message = f"Passed over the sheets {listed(others)}. To read one, give --sheet."
        notices = [Notice("sheets_passed_over", message)]
        alike = {name: replace(t, notices=[*t.notices, *notices]) for name, t in alike.items()}
    if len(alike) == 1:
        return [_Owned(table, source.stem, folder) for table in alike.values()]
    return [_Owned(table, name, source.stem) for name, table in alike.items()]


def _layouts(owned: Sequence[_Owned], options: ReadOptions) -> list[Layout]:
    """Look for answers under usual names first, and harder only if no table has any."""
    tables = [each.table for each in owned]
    own_options = [_options_for(each, tables, options) for each in owned]

    def look(*, hard: bool) -> list[Layout]:
        pairs = zip(tables, own_options, strict=True)
        return [find_layout(table, own, expects_answers=hard) for table, own in pairs]

    layouts = look(hard=False)
    if options.as_ == "items" or not tables:
        return layouts
    if any(layout.labels for layout in layouts):
        # One annotator may have called the column "label", and another by their own name.
        peers = {
            len(t.header) for t, l in zip(tables, layouts, strict=True) if l.shape is Shape.SINGLE
        }
        return [
            find_layout(table, own, expects_answers=True)
            if not layout.labels and len(table.header) in peers and not layout_of_long(layouts)
            else layout
            for table, own, layout in zip(tables, own_options, layouts, strict=True)
        ]
    stated = options.as_ or options.kind or options.labels or options.task
    if stated or not tables[0].has_header or not layouts[0].text or _overlap(tables, layouts):
        return look(hard=True)
    return layouts


def layout_of_long(layouts: Sequence[Layout]) -> bool:
    return any(layout.shape in (Shape.LONG, Shape.WIDE, Shape.SPANS) for layout in layouts)


def _options_for(owned: _Owned, tables: Sequence[Table], options: ReadOptions) -> ReadOptions:
    """Beside the answers may lie a table of their items, which lacks the columns named for them."""
    if len(tables) == 1:
        return options
    present = set(map(names.key, owned.table.header))
    elsewhere = {names.key(name) for table in tables for name in table.header} - present

    def here(column: str | None) -> str | None:
        return None if column and names.key(column) in elsewhere else column

    labels = [column for column in options.label_columns or () if here(column)]
    is_items = names.key(owned.owner) in _ITEM_FILES or (options.label_columns and not labels)
    return replace(
        options,
        as_="items" if is_items else options.as_,
        item_column=here(options.item_column),
        text_column=here(options.text_column),
        annotator_column=here(options.annotator_column),
        label_columns=() if is_items else labels or options.label_columns,
        ignore_columns=[column for column in options.ignore_columns if here(column)],
        raters_in_rows=options.raters_in_rows and not is_items,
    )


def _overlap(tables: Sequence[Table], layouts: Sequence[Layout]) -> bool:
    """Whether two files are about the same texts, as annotators' copies are and batches are not."""
    texts = [t.frame[layout.text] for t, layout in zip(tables, layouts, strict=True) if layout.text]
    return len(texts) > 1 and texts[1].is_in(texts[0].implode()).sum() * 10 > len(texts[1])


def _part(table: Table, layout: Layout, owner: str) -> Part:
    notices = [*table.notices, *layout.notices]
    if layout.shape is Shape.RATERS_IN_ROWS:
        answers, items = [turned_answers(table, layout)], ItemColumns(layout.labels)
        shape = layout.shape.value
        return Part(
            table.name, shape, items, answers, notices=notices, preview=layout.preview(table)
        )
    if layout.shape is Shape.SPANS:
        layout = with_covered_text(table, layout)
    items, ids, item, item_notices = table_items(table, layout)
    answers: list[RawAnswers] = []
    left_out: Counter[str] = Counter()
    if layout.shape is Shape.WIDE:
        answers = [wide_answers(table, layout, item)]
    elif layout.shape is not Shape.ITEMS:
        answers = list(row_answers(table, layout, item, owner))
    if layout.shape in (Shape.LONG, Shape.SINGLE):
        empty = len(table) * len(layout.labels) - sum(len(raw.item) for raw in answers)
        left_out["cells with no answer"] = empty
    return Part(
        table.name,
        _shape(layout),
        items,
        [raw for raw in answers if len(raw.item)],
        ids,
        left_out,
        [*notices, *item_notices],
        layout.preview(table),
    )


def _shape(layout: Layout) -> str:
    if layout.gold:
        return "table of gold values"
    if layout.shape is Shape.WIDE:
        return f"{layout.shape.value} (annotators {listed(layout.labels, 6)})"
    return layout.shape.value
