"""The layouts of tables that come together, each of which sheds light on the others."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from annotool.formats.options import ReadOptions
from annotool.formats.tables import names
from annotool.formats.tables.layout import Layout, Shape
from annotool.formats.tables.roles import find_layout
from annotool.formats.tables.table import Table
from annotool.model.messages import Notice, listed

_GOLD_FILES = frozenset({"gold", "truth", "groundtruth", "goldstandard"})
_ITEM_FILES = frozenset({"items", "texts"})


class Owned(NamedTuple):
    table: Table
    # Whose answers these are if no column says: the name of the file, or of the sheet.
    owner: str
    folder: str


def find_layouts(owned: Sequence[Owned], options: ReadOptions) -> list[Layout]:
    """Look for answers under usual names first, and harder only where there is reason to."""
    tables, own_options = [each.table for each in owned], options_for_each(owned, options)
    layouts = [
        find_layout(table, own, expects_answers=False)
        for table, own in zip(tables, own_options, strict=True)
    ]
    for n in _worth_a_second_look(tables, layouts, options):
        layouts[n] = find_layout(tables[n], own_options[n], expects_answers=True)
    # Among annotators' files, one called "gold" may still be compared with the others.
    is_apart = options.as_ != "labels" or any(layout.annotator for layout in layouts)
    for each, layout in zip(owned, layouts, strict=True):
        if layout.shape in (Shape.SINGLE, Shape.SPANS) and not layout.annotator and is_apart:
            layout.gold |= not _GOLD_FILES.isdisjoint(names.words(each.owner))
    if len(layouts) == 1 and not (options.as_ or layouts[0].gold):
        layouts[0].notices += _other_readings(owned[0], layouts[0])
    return layouts


def _other_readings(alone: Owned, layout: Layout) -> list[Notice]:
    """One column beside the items may hold answers, gold values or mere facts."""
    if layout.shape is Shape.SINGLE:
        message = (
            f"Read as answers by {alone.owner!r}: {listed(layout.labels)}. "
            "If the table holds no answers, give --as gold or --as items."
        )
        return [Notice("one_annotator", message)]
    column = alone.table.find((*names.GOLD, *names.MAYBE_LABEL, *names.WRITTEN_ANSWER))
    if layout.shape is Shape.ITEMS and column in layout.fields:
        message = (
            f"The column {column!r} was read as a field of the items. "
            "If it holds their labels, give --as labels or --as gold."
        )
        return [Notice("label_as_field", message)]
    return []


def _worth_a_second_look(
    tables: Sequence[Table], layouts: Sequence[Layout], options: ReadOptions
) -> list[int]:
    bare = [n for n, layout in enumerate(layouts) if layout.shape is Shape.ITEMS]
    shapes = {layout.shape for layout in layouts} - {Shape.ITEMS}
    if options.as_ == "items" or not bare or shapes - {Shape.SINGLE}:
        return []
    if shapes:
        # One annotator may have called the column "label", and another by their own name.
        widths = {len(table.header) for n, table in enumerate(tables) if n not in bare}
        return [n for n in bare if len(tables[n].header) in widths]
    is_stated = options.as_ or options.kind or options.labels or options.task
    is_likely = not tables[0].has_header or not layouts[0].text or _overlap(tables, layouts)
    return bare if is_stated or is_likely else []


def _overlap(tables: Sequence[Table], layouts: Sequence[Layout]) -> bool:
    """Whether two files are about the same texts, as annotators' copies are and batches are not."""
    texts = [t.frame[layout.text] for t, layout in zip(tables, layouts, strict=True) if layout.text]
    return len(texts) > 1 and texts[1].is_in(texts[0].implode()).sum() * 10 > len(texts[1])


def options_for_each(owned: Sequence[Owned], options: ReadOptions) -> list[ReadOptions]:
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
        return None if column and names.key(column) in elsewhere else column

    labels = tuple(filter(here, options.label_columns or ()))
    is_items |= bool(options.label_columns) and not labels
    return replace(
        options,
        item_column=here(options.item_column),
        text_column=here(options.text_column),
        annotator_column=here(options.annotator_column),
        label_columns=() if is_items else labels or options.label_columns,
        ignore_columns=tuple(filter(here, options.ignore_columns)),
        raters_in_rows=options.raters_in_rows and not is_items,
    )
