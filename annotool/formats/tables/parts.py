"""Reading several tables together, each into a `Part`."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import NO_ANSWER, Part
from annotool.formats.reading import Preview
from annotool.formats.source import Source
from annotool.formats.tables import names
from annotool.formats.tables.answers import row_answers, turned_answers, wide_answers
from annotool.formats.tables.criteria import with_a_column_a_criterion
from annotool.formats.tables.items import table_items
from annotool.formats.tables.layout import Layout, Shape
from annotool.formats.tables.loading import NotATable, read_frame, tables_in
from annotool.formats.tables.pooled import unpooled
from annotool.formats.tables.roles import partial_layout
from annotool.formats.tables.spans import with_covered_text
from annotool.formats.tables.summaries import without_summary_rows
from annotool.formats.tables.table import Table, is_unnamed
from annotool.formats.tables.tagged import with_spans_for_tags
from annotool.formats.tables.together import Owned, find_layouts, options_for_each
from annotool.model.errors import InputError
from annotool.model.messages import Notice, listed
from annotool.model.progress import Progress

_MOST_PREVIEWS = 20


def read_tables(
    sources: Sequence[Any], options: ReadOptions, progress: Progress
) -> tuple[list[Part], list[Source]]:
    """The parts of these files and frames, and the files of a folder that hold no table."""
    owned: list[Owned] = []
    unread = []
    for done, source in enumerate(sources):
        progress("Reading", done, len(sources) if len(sources) > 1 else 0)
        if not isinstance(source, Source):
            owned.append(Owned(_unpacked(read_frame(source), options), str(done + 1), ""))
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
    if options.owner and len(owned) == 1:
        owned = [owned[0]._replace(owner=options.owner)]
    layouts = find_layouts(owned, options)
    singles = [
        each
        for each, layout in zip(owned, layouts, strict=True)
        if layout.labels and not layout.annotator
    ]
    # Where two folders hold files of one name, the folders are the annotators.
    by_folder = len({each.owner for each in singles}) < len({each[1:] for each in singles})
    parts = []
    for each, layout in zip(owned, layouts, strict=True):
        progress("Reading")
        parts.append(_part(each.table, layout, each.folder if by_folder else each.owner))
    return parts, unread


def previews_of(sources: Sequence[Source], options: ReadOptions) -> list[Preview]:
    owned: list[Owned] = []
    for source in sources[:_MOST_PREVIEWS]:
        with suppress(InputError):
            owned += _tables_of(source, options)
    return [
        partial_layout(each.table, own).preview(each.table)
        for each, own in zip(owned, options_for_each(owned, options), strict=True)
    ]


def _tables_of(source: Source, options: ReadOptions) -> list[Owned]:
    """Of a workbook, the largest sheet and those like it, as when each annotator has one."""
    tables, folder = tables_in(source, options), Path(source.path).absolute().parent.name
    data = [t for name, t in tables.items() if names.ABOUT_THE_WORK.isdisjoint(names.words(name))]
    main = max(data or tables.values(), key=lambda table: len(table) * len(table.header))
    alike = {name: t for name, t in tables.items() if _columns_of(t) == _columns_of(main)}
    if others := [name for name in tables if name not in alike]:
        message = f"Passed over the sheets {listed(others)}. To read one, give --sheet."
        notices = [Notice("sheets_passed_over", message)]
        alike = {name: replace(t, notices=[*t.notices, *notices]) for name, t in alike.items()}
    if len(alike) == 1:
        return [Owned(_unpacked(table, options), source.stem, folder) for table in alike.values()]
    return [Owned(table, name, source.stem) for name, table in alike.items()]


def _unpacked(table: Table, options: ReadOptions) -> Table:
    """The plain table that one with lists or objects in its cells stands for."""
    for unpack in (with_spans_for_tags, with_a_column_a_criterion, unpooled):
        table = unpack(table, options)
    return table


def _columns_of(sheet: Table) -> set[str]:
    """Without the remarks that some annotators add to their sheet."""
    added = {*sheet.find_all(names.DETAILS["note"]), *filter(is_unnamed, sheet.header)}
    return {names.key(n) for n in sheet.header if n not in added or not sheet.has_header}


def _part(table: Table, layout: Layout, owner: str) -> Part:
    if layout.shape is Shape.SPANS:
        layout = with_covered_text(table, layout)
    height = len(table)
    if layout.item and not layout.verbatim:
        table = without_summary_rows(table, layout.item)
    rows = table_items(table, layout)
    left_out = {"summary rows under the table": height - len(table)}
    if layout.shape is Shape.ITEMS:
        answers = []
    elif layout.shape is Shape.WIDE:
        answers = [wide_answers(table, layout, rows.item)]
    elif layout.shape is Shape.RATERS_IN_ROWS:
        answers = [turned_answers(table, layout)]
    else:
        answers = list(row_answers(table, layout, rows.item, owner))
    if layout.shape in (Shape.LONG, Shape.SINGLE):
        columns = 1 if layout.ticked or layout.gold else len(layout.labels)
        left_out[NO_ANSWER] = max(0, len(table) * columns - sum(len(raw.item) for raw in answers))
    return Part(
        table.name,
        _shape(layout),
        rows.items,
        [raw for raw in answers if len(raw.item)],
        rows.ids,
        left_out,
        [*table.notices, *layout.notices, *rows.notices],
        layout.preview(table),
    )


def _shape(layout: Layout) -> str:
    if layout.gold:
        return "table of gold values"
    if layout.shape is Shape.WIDE:
        return f"{layout.shape.value} (annotators {listed(layout.labels, 6)})"
    return layout.shape.value
