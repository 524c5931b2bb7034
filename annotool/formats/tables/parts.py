"""Reading several tables together, as the columns of one can explain those of another."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from annotool.formats.media.paths import holds_paths, is_media_path
from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import NO_ANSWER, Part
from annotool.formats.reading import Preview
from annotool.formats.source import Source
from annotool.formats.tables import names
from annotool.formats.tables.answers import answers_in, with_ticks
from annotool.formats.tables.columns import Context
from annotool.formats.tables.items import table_items
from annotool.formats.tables.layout import Layout, Shape
from annotool.formats.tables.loading import NotATable, read_frame, sheet_question, tables_in
from annotool.formats.tables.nested import with_choices_folded
from annotool.formats.tables.preference_columns import find_columns, has_candidates
from annotool.formats.tables.preferences import preference_table, preview_of
from annotool.formats.tables.profiles import Profile
from annotool.formats.tables.recognition import find_layout, likeliest_layout
from annotool.formats.tables.spans import with_covered_text
from annotool.formats.tables.summaries import without_summary_rows
from annotool.formats.tables.table import Table, is_unnamed
from annotool.formats.tables.tagged import with_tags_read
from annotool.kinds import PREFERENCE
from annotool.model.errors import InputError
from annotool.model.messages import Choice, Message, Notice, listed
from annotool.model.progress import Progress

_MAX_PREVIEWS = 20
_MAX_TABLES_COMPARED = 5
_MAX_COLUMNS_COMPARED = 100
_GOLD_FILES = frozenset({"gold", "truth", "groundtruth", "goldstandard"})
_ITEM_FILES = frozenset({"items", "texts"})


class OwnedTable(NamedTuple):
    table: Table
    # Whose answers these are if no column says: the name of the file, or of the sheet.
    owner: str
    folder: str
    is_sheet: bool = False


def read_tables(
    sources: Sequence[Any], options: ReadOptions, progress: Progress
) -> tuple[list[Part], list[Source]]:
    """The parts of these files and frames, and the files of a folder that hold no table."""
    owned: list[OwnedTable] = []
    unread = []
    for done, source in enumerate(sources):
        progress("Reading", done, len(sources) if len(sources) > 1 else 0)
        if not isinstance(source, Source):
            owned.append(OwnedTable(_unpacked(read_frame(source), options), str(done + 1), ""))
            continue
        try:
            owned += _tables_of(source, options)
        except NotATable:
            if not source.found:
                raise
            unread.append(source)
    for table, *_ in owned:
        if not len(table):
            raise table.error(Message("no_rows", "The table has a header, but no rows."))
    if options.owner and len(owned) == 1:
        owned = [owned[0]._replace(owner=options.owner)]
    own_options = _options_for_each(owned, options)
    ranked = [
        preference_part(e.table, own, e.owner) for e, own in zip(owned, own_options, strict=True)
    ]
    owned = [each for each, part in zip(owned, ranked, strict=True) if part is None]
    read = list(
        zip(owned, with_ticks(_layouts_or_preferences(owned, options), options), strict=True)
    )
    singles = [each for each, layout in read if layout.labels and not layout.annotator]
    # Where two folders hold files of one name, the folders are the annotators.
    by_folder = len({each.owner for each in singles}) < len({each[1:] for each in singles})
    _refuse_verdicts([each.folder if by_folder else each.owner for each in singles], options)
    parts = [*filter(None, ranked)]
    for each, layout in read:
        progress("Reading")
        part = _part(layout, each.folder if by_folder else each.owner)
        parts.append(replace(part, sheet=each.owner if each.is_sheet else None))
    return parts, unread


def _refuse_verdicts(owners: Sequence[str], options: ReadOptions) -> None:
    """Among annotators' files, one with the labels that they agreed on would raise every figure."""
    found = [name for name in owners if names.VERDICT_WORDS.intersection(names.words(name))]
    is_open = options.needs_overlap and options.annotator_names.keys().isdisjoint(found)
    if not (is_open and found and len(owners) > len(found) + 1):
        return
    without = {"annotator_names": {**options.annotator_names, **dict.fromkeys(found, "")}}
    kept = {"annotator_names": {**options.annotator_names, **{name: name for name in found}}}
    raise InputError(
        "verdict_or_annotator",
        "{names} may hold agreed labels, and not one annotator's.",
        names=listed(found),
        choices=[
            Choice(Message("left_out", "Leave it out:"), without),
            Choice(Message("counted", "Count it as an annotator:"), kept),
        ],
    )


def preference_part(table: Table, options: ReadOptions, owner: str) -> Part | None:
    """None unless the table holds preferences, or candidates that are asked for as such."""
    if (found := preference_table(table, options)) is None:
        return None
    return replace(_part(found.layout, owner), shape=found.description, preview=found.preview)


def _layouts_or_preferences(owned: Sequence[OwnedTable], options: ReadOptions) -> list[Layout]:
    """Where tables have candidates side by side, reading them as such is offered too."""
    if options.kind or not any(has_candidates(each.table) for each in owned):
        return _find_layouts(owned, options) if owned else []
    try:
        layouts = _find_layouts(owned, options)
    except InputError as error:
        summary = Message("as_preferences", "Preferences among the candidates:")
        if error.choices:
            error.choices = (Choice(summary, {"kind": PREFERENCE.name}), *error.choices)
        raise
    notice = Notice(
        "candidates_as_fields",
        "To compare the candidates in this table, give {option.kind:preference}.",
    )
    return [replace(layouts[0], notices=[*layouts[0].notices, notice]), *layouts[1:]]


def previews_of(sources: Sequence[Source], options: ReadOptions) -> list[Preview]:
    """The tables in these files, each with the roles that its columns most likely have."""
    owned: list[OwnedTable] = []
    for source in sources[:_MAX_PREVIEWS]:
        with suppress(InputError):
            owned += _tables_of(source, options)
    previews = []
    for each, own in zip(owned, _options_for_each(owned, options), strict=True):
        layout = Layout(each.table)
        with suppress(InputError):
            layout = likeliest_layout(each.table, own) if len(each.table) else layout
        ranked = None
        with suppress(InputError):
            ranked = find_columns(each.table, own)
        previews.append(preview_of(ranked) if ranked else layout.preview())
    return previews


def _tables_of(source: Source, options: ReadOptions) -> list[OwnedTable]:
    """Of a workbook, the largest sheet and those like it, as when each annotator has one."""
    tables, folder = tables_in(source, options), Path(source.path).absolute().parent.name
    alike = tables if options.sheet or len(tables) == 1 else _main_sheets(source, tables, options)
    if others := [name for name in tables if name not in alike]:
        notice = Notice(
            "sheets_passed_over",
            "Passed over the sheets {sheets}. To read one, give {option.sheet}.",
            sheets=listed(others),
        )
        alike = {name: replace(t, notices=[*t.notices, notice]) for name, t in alike.items()}
    if len(alike) == 1:
        return [
            OwnedTable(_unpacked(table, options), source.stem, folder) for table in alike.values()
        ]
    return [
        OwnedTable(_unpacked(table, options), name, source.stem, True)
        for name, table in alike.items()
    ]


def _main_sheets(
    source: Source, tables: dict[str, Table], options: ReadOptions
) -> dict[str, Table]:
    """Ask if another sheet could hold answers just as well."""
    data = {n: t for n, t in tables.items() if names.ABOUT_THE_WORK.isdisjoint(names.words(n))}
    main = max((data or tables).values(), key=lambda table: len(table) * len(table.header))
    alike = {name: t for name, t in tables.items() if _columns_of(t) == _columns_of(main)}
    rivals = [
        name
        for name, table in data.items()
        if name not in alike
        and len(table) * 4 > len(main)
        and (table.frame.shape == main.frame.shape or _may_hold_answers(table, options))
    ]
    if rivals:
        every = [name for name in tables if name in (*alike, *rivals)]
        raise sheet_question(source, [list(alike), *([name] for name in rivals), every])
    return alike


def _may_hold_answers(table: Table, options: ReadOptions) -> bool:
    try:
        return find_layout(table, options).shape is not Shape.ITEMS
    except InputError as error:
        return bool(error.choices)


def _unpacked(table: Table, options: ReadOptions) -> Table:
    return with_choices_folded(with_tags_read(table, options), options)


def _columns_of(sheet: Table) -> set[str]:
    """Without the remarks that some annotators add to their sheet."""
    added = {*sheet.find_all(names.DETAILS["note"]), *filter(is_unnamed, sheet.header)}
    if not sheet.has_header:
        added = set(
            takewhile(lambda n: Profile(sheet.frame[n]).share_filled < 0.5, sheet.header[:1:-1])
        )
    return {names.key(name) for name in sheet.header if name not in added}


def _find_layouts(owned: Sequence[OwnedTable], options: ReadOptions) -> list[Layout]:
    """Look for answers under usual names first, and harder only where there is reason to."""
    tables, own_options = [each.table for each in owned], _options_for_each(owned, options)
    own_options = [
        replace(own, kind=table.kind.name) if table.kind else own
        for table, own in zip(tables, own_options, strict=True)
    ]
    own_options = list(map(_with_paths_as_ids, tables, own_options))
    is_stated = bool(options.as_ or options.kind or options.labels or options.task or options.shape)
    contexts = _contexts(tables)
    if any(table.find(names.ANNOTATOR) for table in tables):
        # Beside a table that names its annotators, columns without names are taken for no one's.
        own_options = [
            own if table.has_header or own.label_columns else replace(own, label_columns=())
            for table, own in zip(tables, own_options, strict=True)
        ]
    if len(tables) == 1:
        contexts = [Context(is_stated, options.needs_overlap)]
    layouts = list(map(find_layout, tables, own_options, contexts))
    for n in _worth_a_second_look(layouts, is_stated):
        if not contexts[n].expects_answers:
            context = replace(contexts[n], expects_answers=True)
            layouts[n] = find_layout(tables[n], own_options[n], context)
    for n, own in enumerate(own_options):
        if own.label_columns == () != options.label_columns and not tables[n].has_header:
            notice = Notice(
                "read_as_items",
                "{file} has no header, so no answers were read from it.",
                file=tables[n].name,
            )
            layouts[n] = replace(layouts[n], notices=[*layouts[n].notices, notice])
    layouts = list(map(_without_paths_as_answers, layouts, tables, own_options))
    # Among annotators' files, one called "gold" may still be compared with the others.
    is_apart = options.as_ != "labels" or any(layout.annotator for layout in layouts)
    for n, layout in enumerate(layouts):
        if layout.shape in (Shape.SINGLE, Shape.SPANS) and not layout.annotator and is_apart:
            is_gold = not _GOLD_FILES.isdisjoint(names.words(owned[n].owner))
            layouts[n] = replace(layout, gold=layout.gold or is_gold)
    if len(layouts) == 1 and not (options.as_ or layouts[0].gold):
        notices = [*layouts[0].notices, *_other_readings(owned[0].owner, layouts[0])]
        return [replace(layouts[0], notices=notices)]
    return layouts


def _with_paths_as_ids(table: Table, options: ReadOptions) -> ReadOptions:
    """In a table without ids, the path of a clip or picture identifies each row's item."""
    if options.item_column is not None or options.raters_in_rows or table.find(names.ITEM):
        return options
    named = {options.text_column, *(options.label_columns or ()), *options.ignore_columns}
    first = [n for n in table.header[:_MAX_COLUMNS_COMPARED] if is_media_path(table.frame[n][0])]
    if len(first) != 1 or first[0] in named or "," in first[0]:
        return options
    cells = table.frame[first[0]]
    is_key = holds_paths(cells) and cells.n_unique() == len(cells) and not cells.has_nulls()
    if not is_key:
        return options
    options, rest = replace(options, item_column=first[0]), {*table.header} - {first[0]}
    # Without this, a column of transcripts would pass for the items' texts.
    if options.as_ in ("labels", "gold") and len(rest) == 1 and named == {None}:
        return replace(options, label_columns=tuple(rest))
    return options


def _without_paths_as_answers(layout: Layout, table: Table, options: ReadOptions) -> Layout:
    """A column with another clip or picture in each row is what was judged, not an answer."""
    if options.label_columns or layout.annotator or layout.shape not in (Shape.SINGLE, Shape.WIDE):
        return layout
    columns = {name: layout.table.frame[name] for name in layout.labels}
    rest = tuple(
        n for n, c in columns.items() if not (holds_paths(c.head(20)) and c.is_unique().all())
    )
    if len(rest) == len(columns):
        return layout
    return find_layout(table, replace(options, label_columns=rest))


def _contexts(tables: Sequence[Table]) -> list[Context]:
    """Tables with the same columns about the same items are annotators' copies of one sheet."""
    by_header: dict[tuple[str, ...], list[Table]] = {}
    headers = [tuple(sorted(set(table.header) & _columns_kept(table))) for table in tables]
    for header, table in zip(headers, tables, strict=True):
        by_header.setdefault(header, []).append(table)
    contexts = {}
    for header, (first, *others) in by_header.items():
        found = [_differences(first, other, header) for other in others[:_MAX_TABLES_COMPARED]]
        differing = [each for each in found if each is not None]
        contexts[header] = Context()
        if differing:
            contexts[header] = Context(
                True, False, frozenset(header), frozenset().union(*differing)
            )
    return [contexts[header] for header in headers]


def _columns_kept(table: Table) -> set[str]:
    kept = _columns_of(table)
    return {name for name in table.header if names.key(name) in kept}


def _differences(one: Table, other: Table, header: Sequence[str]) -> set[str] | None:
    """The columns in which the tables differ on the same items. None if they share no items."""
    columns = header[:_MAX_COLUMNS_COMPARED]
    usual = [name for name in one.find_all((*names.TEXT, *names.ITEM)) if name in header]
    varied = [n for n in columns if Profile(one.frame[n]).is_text or n == one.header[0]]
    keys = [n for n in (*usual, *varied) if one.frame[n].n_unique() * 10 > len(one) * 9]
    if one.find(names.ANNOTATOR):
        return None
    if not keys:
        # Without ids, copies still have the same texts in the same order.
        same = {name for name in columns if one.frame[name].equals(other.frame[name])}
        return {*columns} - same if any(Profile(one.frame[n]).is_text for n in same) else None
    first, second = (t.frame.unique(keys[0], keep="first").sort(keys[0]) for t in (one, other))
    first = first.filter(first[keys[0]].is_in(second[keys[0]].implode()))
    second = second.filter(second[keys[0]].is_in(first[keys[0]].implode()))
    if len(first) * 10 <= min(len(one), len(other)):
        return None
    return {name for name in columns if not first[name].equals(second[name])}


def _worth_a_second_look(layouts: Sequence[Layout], is_stated: bool) -> list[int]:
    bare = [n for n, layout in enumerate(layouts) if layout.shape is Shape.ITEMS]
    shapes = {layout.shape for layout in layouts} - {Shape.ITEMS}
    if not bare or shapes - {Shape.SINGLE}:
        return []
    if shapes:
        # One annotator may have called the column "label", and another by their own name.
        widths = {len(layout.table.header) for n, layout in enumerate(layouts) if n not in bare}
        return [n for n in bare if len(layouts[n].table.header) in widths]
    texts = [layout.table.frame[layout.text] for layout in layouts if layout.text]
    # Annotators' copies are about the same texts, and batches are not.
    overlap = len(texts) > 1 and texts[1].is_in(texts[0].implode()).sum() * 10 > len(texts[1])
    is_likely = overlap or not layouts[0].table.has_header or not layouts[0].text
    return bare if is_stated or is_likely else []


def _other_readings(owner: str, layout: Layout) -> list[Notice]:
    """One column beside the items may hold answers, gold values or mere facts."""
    if layout.shape is Shape.SINGLE:
        notice = Notice(
            "one_annotator",
            "Read as answers by {owner!r}: {columns}. "
            "If the table holds no answers, give {option.as_:gold} or {option.as_:items}.",
            owner=owner,
            columns=listed(layout.labels),
        )
        return [notice]
    column = layout.table.find((*names.GOLD, *names.MAYBE_LABEL, *names.WRITTEN_ANSWER))
    if layout.shape is Shape.ITEMS and column in layout.fields:
        notice = Notice(
            "label_as_field",
            "The column {column!r} was read as a field of the items. "
            "If it holds their labels, give {option.as_:labels} or {option.as_:gold}.",
            column=column,
        )
        return [notice]
    return []


def _options_for_each(owned: Sequence[OwnedTable], options: ReadOptions) -> list[ReadOptions]:
    """Beside the answers may lie a table of their items, which lacks the columns named for them."""
    if len(owned) == 1:
        return [options]
    headers = [set(map(names.key, each.table.header)) for each in owned]
    anywhere: set[str] = set().union(*headers)
    return [
        _narrowed(options, anywhere - header, names.key(each.owner) in _ITEM_FILES)
        for each, header in zip(owned, headers, strict=True)
    ]


def _narrowed(options: ReadOptions, elsewhere: set[str], is_items: bool) -> ReadOptions:
    def here(column: str | None) -> str | None:
        return None if column and names.key(column.partition("[")[0]) in elsewhere else column

    labels = tuple(filter(here, options.label_columns or ()))
    is_items |= bool(options.label_columns) and not labels
    return replace(
        options,
        item_column=here(options.item_column),
        text_column=here(options.text_column),
        annotator_column=here(options.annotator_column),
        task_column=here(options.task_column),
        label_columns=() if is_items else labels or options.label_columns,
        ignore_columns=tuple(filter(here, options.ignore_columns)),
    )


def _part(layout: Layout, owner: str) -> Part:
    if layout.shape is Shape.SPANS:
        layout = with_covered_text(layout)
    height = len(layout.table)
    layout = replace(layout, table=_without_stray_rows(layout))
    table, rows = layout.table, table_items(layout)
    answers = answers_in(layout, rows.item, owner)
    left_out = {"summary rows under the table": height - len(table)}
    if layout.shape in (Shape.LONG, Shape.SINGLE):
        columns = 1 if layout.ticked or layout.gold else len(layout.labels)
        left_out[NO_ANSWER] = max(0, len(table) * columns - sum(len(raw.item) for raw in answers))
    notices = [*table.notices, *layout.notices, *rows.notices]
    if any(raw.anonymous for raw in answers):
        notices.append(_ANONYMOUS)
    return Part(
        table.name,
        layout.description(),
        rows.items,
        [raw for raw in answers if len(raw.item)],
        rows.ids,
        left_out,
        notices,
        layout.preview(),
    )


_ANONYMOUS = Notice(
    "pooled_labels",
    "The votes do not say who gave them, so they are numbered by their place. Measures such as "
    "alpha and Fleiss' kappa hold, but no figure for an annotator or a pair does.",
)


def _without_stray_rows(layout: Layout) -> Table:
    """Without totals at the foot, and rows that are empty in every column that is read."""
    table = layout.table
    if layout.verbatim or not layout.key:
        return table
    if layout.shape is Shape.CONTINGENCY:
        side = table.cells(layout.ids[0])
        return table.where(np.array([not names.is_total(cell or "total") for cell in side]))
    if len(layout.ids) == 1:
        table = without_summary_rows(table, layout.ids[0])
    if not table.frame[layout.key[0]].has_nulls():
        return table
    filled = pl.any_horizontal(table.frame[name].is_not_null() for name in layout.used)
    rows = pl.select(filled).to_series()
    return table.where(rows.to_numpy()) if rows.any() else table
