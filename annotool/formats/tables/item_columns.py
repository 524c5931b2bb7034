"""Finding the columns of the items' ids and texts."""

from annotool import kinds
from annotool.formats.options import ReadOptions
from annotool.formats.tables import names
from annotool.formats.tables.columns import FreeColumns
from annotool.formats.tables.layout import Layout
from annotool.formats.tables.profiles import Profile
from annotool.formats.tables.table import is_unnamed
from annotool.kinds.relevance import DOCUMENT_ID, QUERY_ID
from annotool.model.messages import Notice

_ROWS_TO_JUDGE = 20_000


def find_item_columns(free: FreeColumns, layout: Layout, options: ReadOptions) -> None:
    if options.text_column is None:
        texts = [name for name in free.named(names.TEXT) if _may_be_text(free, name)]
        layout.text = free.take(texts[0]) if texts else None
    queries, documents = free.named(names.QUERY_ID), free.named(names.DOCUMENT_ID)
    if queries and documents:
        layout.kind = kinds.RELEVANCE
        layout.id_parts = layout.id_parts or [queries[0], documents[0]]
        layout.field_names = {queries[0]: QUERY_ID, documents[0]: DOCUMENT_ID}
    if options.item_column is not None:
        return
    ids = [name for name in free.named(names.ITEM) if name not in layout.id_parts]
    if layout.annotator and len(ids) > 1:
        # In a long table, an id that never comes twice is the row's own.
        plain = [n for n in ids if names.key(n) != "id" or not free.profile(n).is_unique]
        others = [name for name in plain if names.key(name) != "task"]
        ids = others or (plain if not layout.text and free.profile(plain[0]).is_varied else ids)
    if len(ids) == 1 and _numbers_answers(free, ids[0], layout):
        return
    if wholes := _numbered_within(free, ids, layout):
        layout.id_parts = [*wholes, ids[0]]
    elif ids := [name for name in ids if _may_be_id(free, name, layout)]:
        layout.item = free.take(ids[0])
    elif not layout.id_parts:
        layout.item = _unnamed_id(free, layout)


def _numbers_answers(free: FreeColumns, column: str, layout: Layout) -> bool:
    """Whether an id never comes twice, although the texts do, each time for another annotator."""
    if not (layout.annotator and layout.text and names.key(column) in ("id", "index", "row")):
        return False
    table = free.table
    return free.profile(column).is_unique and table.tells_apart(layout.annotator, layout.text)


def _numbered_within(free: FreeColumns, ids: list[str], layout: Layout) -> list[str]:
    """The document's id column, where each document numbers its sentences afresh."""
    if layout.id_parts or not ids:
        return []
    wholes = [name for name in free.named(names.DOCUMENT_ID) if name != ids[0]]
    return [name for name in wholes[:1] if free.table.varies_within(name, ids[:1])]


def _may_be_text(free: FreeColumns, column: str) -> bool:
    """A column called "sentence" may hold the sentences' numbers."""
    return names.key(column) == "text" or not free.profile(column).numbers


def _may_be_id(free: FreeColumns, column: str, layout: Layout) -> bool:
    """A column called "subject" or "file" may be a mere fact about the item."""
    key, frame = names.key(column), free.table.frame
    if key in ("item", "itemid", "unit", "id") or free.named(names.START):
        return True
    if layout.text:
        return frame[column].n_unique() >= frame[layout.text].n_unique()
    is_first = column == free.table.header[0]
    return (
        bool(layout.annotator) or key.endswith("id") or is_first or free.profile(column).is_unique
    )


def _unnamed_id(free: FreeColumns, layout: Layout) -> str | None:
    """The first column, if it tells the rows apart and is not someone's answers."""
    if len(free.open) < 2 - bool(layout.labels or layout.text):
        return None
    first, *others = map(free.profile, free.open)
    if first.is_prose or names.key(first.name) in (*names.LABEL, *names.GOLD):
        return None
    if layout.annotator:
        is_answer = names.is_annotator_like(first.name) or free.profile(layout.annotator).is_unique
        is_id = not (layout.text or is_unnamed(first.name) or is_answer)
    else:
        is_index = is_unnamed(first.name) and free.table.has_header
        # In a worked example, someone's ratings may well run 1, 2, 3.
        is_rater = free.table.has_header and _are_other_raters(first, others)
        is_count = first.counts_rows and not is_rater
        stands_out = is_index or is_count or not any(map(first.resembles, others))
        is_first = first.name == free.table.header[0]
        is_id = (
            is_first and first.is_unique and stands_out and not names.is_annotator_like(first.name)
        )
        if is_id and not is_unnamed(first.name) and any(map(first.resembles, others)):
            message = (
                f"The column {first.name!r} counts up, and was read as the items' ids. "
                "If it holds answers, give --item-column ''."
            )
            layout.notices.append(Notice("id_column", message))
    return free.take(first.name) if is_id else None


def _are_other_raters(first: Profile, others: list[Profile]) -> bool:
    return bool(others) and all(
        names.key(other.name) not in names.USUAL and first.keeps_up_with(other) for other in others
    )


def longest_prose(free: FreeColumns, layout: Layout) -> str | None:
    prose = [
        profile
        for name in free.open
        if not names.is_no_annotator(name)
        and (profile := _once_an_item(free, layout, name)).is_prose
        and free.profile(name).share_filled > 0.9
        and not layout.varies_within_items(free.table, name)
    ]
    if prose:
        return free.take(max(prose, key=lambda profile: profile.mean_length).name)
    return None


def _once_an_item(free: FreeColumns, layout: Layout, column: str) -> Profile:
    """A long table repeats a text for each annotator, which would make it pass for a label."""
    if not (layout.annotator and layout.item):
        return free.profile(column)
    rows = free.table.frame.head(_ROWS_TO_JUDGE)
    return Profile(rows[column].filter(rows[layout.item].is_first_distinct()))
