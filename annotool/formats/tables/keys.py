"""Finding the columns that tell a table's items apart, and the column of their texts."""

from collections.abc import Sequence
from dataclasses import replace

from annotool import kinds
from annotool.formats.tables import names
from annotool.formats.tables.columns import Columns, Fit
from annotool.formats.tables.layout import Layout, Shape
from annotool.formats.tables.profiles import Profile
from annotool.formats.tables.table import ROW_NUMBER, is_unnamed
from annotool.model.messages import Notice, listed

# A key fits if no larger share of the rows repeats another.
MAX_REPEATS = 0.1

_MAX_KEY_COLUMNS = 6
_MAX_COLUMNS_TRIED = 40


def fit(columns: Columns, layout: Layout, key: Sequence[str]) -> Fit:
    by = [name for name in (layout.annotator, *map(layout.details.get, ("task", "round"))) if name]
    return columns.fit(tuple(key), None if layout.shape is Shape.VOTES else tuple(by))


def with_items(columns: Columns, annotator: str | None = None) -> Layout:
    """A layout with the items' ids and texts, as far as options and names give them."""
    layout = Layout(columns.table, annotator=annotator, text=columns.text)
    if columns.options.text_column is None:
        texts = columns.named(names.TEXT, layout)
        # A column called "sentence" may hold the sentences' numbers.
        texts = [n for n in texts if names.key(n) == "text" or not columns.profile(n).numbers]
        layout = replace(layout, text=next(iter(texts), None))
    pair = (
        *columns.table.find_all(names.QUERY_ID)[:1],
        *columns.table.find_all(names.DOCUMENT_ID)[:1],
    )
    if len(pair) == 2 and columns.ignored.isdisjoint(pair):
        layout = replace(layout, kind=kinds.RELEVANCE, ids=pair)
    if columns.ids is not None:
        return replace(layout, ids=columns.ids or layout.ids)
    if ids := _named_ids(columns, layout):
        return replace(layout, ids=ids)
    return layout if layout.ids else _with_unnamed_id(columns, layout)


def _named_ids(columns: Columns, layout: Layout) -> tuple[str, ...]:
    ids = [n for n in columns.named(names.ITEM, layout) if not columns.profile(n).holds_objects]
    if layout.annotator and (ids[1:] or layout.text):
        ids = _without_row_ids(columns, layout, ids)
    if ids and not layout.ids:
        # Each document may number its sentences afresh.
        documents = [name for name in columns.named(names.DOCUMENT_ID) if name != ids[0]]
        if documents and columns.varies_within(documents[0], ids[:1]):
            return documents[0], ids[0]
    return tuple(name for name in ids if _may_be_id(columns, layout, name))[:1]


def _without_row_ids(columns: Columns, layout: Layout, ids: list[str]) -> list[str]:
    """In a long table, an id that never comes twice may be the row's own."""
    rows = [n for n in ids if names.key(n) in names.ROW_ID and columns.profile(n).is_unique]
    rest = [name for name in ids if name not in rows]
    if not rest:
        texts_recur = layout.text and _divides_well(fit(columns, layout, [layout.text]))
        return [] if texts_recur else ids
    # A column called "task" holds the items only for want of another.
    if others := [name for name in rest if names.key(name) != "task"]:
        return others
    return rest if not layout.text and columns.profile(rest[0]).is_varied else ids


def _divides_well(found: Fit) -> bool:
    return found.repeats <= MAX_REPEATS and found.overlap >= 0.5


def _may_be_id(columns: Columns, layout: Layout, column: str) -> bool:
    """A column called "subject" or "file" may be a mere fact about the item."""
    key, frame = names.key(column), columns.table.frame
    if key in ("item", "itemid", "unit", "id") or columns.named(names.START):
        return True
    if layout.text:
        return frame[column].n_unique() >= frame[layout.text].n_unique()
    is_first = column == columns.table.header[0]
    is_unique = columns.profile(column).is_unique
    return bool(layout.annotator) or key.endswith("id") or is_first or is_unique


def _with_unnamed_id(columns: Columns, layout: Layout) -> Layout:
    """The first column, if it tells the rows apart and is not someone's answers."""
    free = columns.free(layout)
    if layout.annotator or len(free) < 2 - bool(columns.labels or layout.text):
        return layout
    first, *others = map(columns.profile, free)
    if first.name != columns.table.header[0] or first.is_prose or not first.is_unique:
        return layout
    if names.key(first.name) in (*names.LABEL, *names.GOLD) or names.is_annotator_like(first.name):
        return layout
    has_header = columns.table.has_header
    if (is_unnamed(first.name) and has_header) or not any(map(first.resembles, others)):
        return replace(layout, ids=(first.name,))
    # In a worked example, someone's ratings may well run 1, 2, 3.
    is_rater = has_header and all(
        names.key(other.name) not in names.USUAL and first.keeps_up_with(other) for other in others
    )
    if is_rater or not first.counts_rows:
        return layout
    notice = Notice(
        "id_column",
        "The column {column!r} counts up, and was read as the items' ids. "
        "If it holds answers, give {option.item_column:''}.",
        column=first.name,
    )
    return replace(layout, ids=(first.name,), notices=[notice] if has_header else [])


def with_recurring_key(columns: Columns, layout: Layout) -> Layout:
    """For a table with several rows per item, whose items have no column with a usual name."""
    if columns.ids is not None or layout.ids:
        return layout if layout.key else with_prose(columns, layout)
    bases = _bases(columns, layout)
    fitting = [name for name in bases if _divides_well(fit(columns, layout, [name]))]
    if layout.text:
        # Two items may have one text, which only their ids can tell.
        ids = [name for name in fitting if names.is_id(name)]
        own = fit(columns, layout, [layout.text]).items
        ids = [name for name in ids if fit(columns, layout, [name]).items >= own]
        return replace(layout, ids=tuple(ids[:1]))
    # An id that recurs comes before a text that happens to fit. If it is not enough, that is asked.
    ids = [name for name in bases if names.is_id(name) and not columns.profile(name).is_unique]
    preferred = [name for name in fitting if name in ids] or (ids if layout.annotator else [])
    key = (preferred or fitting or bases)[:1]
    # An item may be a pair, as in word1 and word2.
    pair = [n for n in columns.free(layout) if key and names.stem(n) == names.stem(key[0])]
    is_pair = layout.annotator and len(pair) == 2 and _divides_well(fit(columns, layout, pair))
    return _keyed_by(columns, layout, pair if is_pair else key)


def _bases(columns: Columns, layout: Layout) -> list[str]:
    """The columns that a key could start from: ids, the first column and texts."""
    free = [name for name in columns.free(layout) if not is_unnamed(name)]
    free = [name for name in free if names.key(name) not in (*names.LABEL, *names.GOLD)]
    first = [
        name
        for name in free[:1]
        if not (names.is_annotator_like(name) or columns.profile(name).holds_dates)
        and (layout.annotator or not _resembles_another(columns, name, free))
        and not (layout.annotator and columns.profile(layout.annotator).is_unique)
    ]
    texts = [name for name in free[:_MAX_COLUMNS_TRIED] if columns.profile(name).is_text]
    return list(dict.fromkeys([*filter(names.is_id, free), *first, *texts]))


def _resembles_another(columns: Columns, column: str, others: Sequence[str]) -> bool:
    own = columns.profile(column)
    rest = (name for name in others[:_MAX_COLUMNS_TRIED] if name != column)
    return any(own.resembles(columns.profile(name)) for name in rest)


def _keyed_by(columns: Columns, layout: Layout, key: Sequence[str]) -> Layout:
    if len(key) == 1 and (key[0] == layout.text or columns.profile(key[0]).is_text):
        return replace(layout, ids=(), text=key[0])
    return replace(layout, ids=tuple(key))


def hidden_item_columns(columns: Columns, layout: Layout) -> list[str]:
    """Columns that look like part of an item, and differ between the rows of one."""
    key = layout.key
    found = [
        name
        for name in [*columns.free(layout)[:_MAX_COLUMNS_TRIED], *filter(None, [layout.text])]
        if name not in key
        and (
            name == layout.text
            or names.is_part_of_item(name)
            or columns.profile(name).is_text
            or (layout.shape is Shape.LONG and names.is_id(name) and not names.is_batch_id(name))
        )
        and columns.varies_within(name, key)
    ]
    if layout.shape not in (Shape.LONG, Shape.VOTES) or not found:
        return found
    overlap = fit(columns, layout, key).overlap
    return [n for n in found if fit(columns, layout, [*key, n]).overlap >= 0.8 * overlap > 0]


def other_keys(columns: Columns, layout: Layout) -> list[Layout]:
    """The layout under each other key that fits, the best first."""
    needs_overlap = layout.shape in (Shape.LONG, Shape.VOTES)
    starts = [(*layout.key, name) for name in hidden_item_columns(columns, layout)]
    starts += [layout.key, *((n,) for n in (layout.text, *_bases(columns, layout)[:4]) if n)]
    found: dict[Fit, tuple[str, ...]] = {}
    for start in starts:
        key, result = _refined(columns, layout, start, needs_overlap)
        if result.repeats <= MAX_REPEATS and (result.overlap >= 0.5 or not needs_overlap):
            found.setdefault(result, key)
    own = fit(columns, layout, layout.key)
    found.pop(own, None)
    if layout.shape is Shape.VOTES:
        # Any key fits anonymous votes, so only one that tells more items apart is better.
        found = {result: key for result, key in found.items() if result.items > own.items}
    ranked = sorted(
        found,
        key=lambda result: (
            round(result.repeats, 2),
            -round(result.overlap, 1),
            result.repeats > 0,
            -result.items if layout.shape is Shape.VOTES else 0,
            len(found[result]),
        ),
    )
    return [_keyed_by(columns, layout, found[result]) for result in ranked[:3]]


def _refined(
    columns: Columns, layout: Layout, key: tuple[str, ...], needs_overlap: bool
) -> tuple[tuple[str, ...], Fit]:
    """Add one column after another, while that leaves fewer repeats and splits no item."""
    parts = [
        name
        for name in [*filter(None, [layout.text]), *columns.free(layout)[:_MAX_COLUMNS_TRIED]]
        if not (is_unnamed(name) and columns.table.has_header)
        and name != ROW_NUMBER
        and not columns.profile(name).holds_dates
    ]
    # Of two columns that do equally well, the one that looks like part of an item wins.
    parts.sort(key=lambda name: not (names.is_part_of_item(name) or names.is_id(name)))
    best = fit(columns, layout, key)
    while best.repeats and len(key) < _MAX_KEY_COLUMNS:
        fits = {name: fit(columns, layout, [*key, name]) for name in parts if name not in key}
        better = [
            name
            for name, result in fits.items()
            if result.repeats < best.repeats
            and (not needs_overlap or result.overlap >= max(0.5, 0.8 * best.overlap))
            and (best.repeats > MAX_REPEATS or columns.profile(name).is_text)
        ]
        if not better:
            break
        name = min(better, key=lambda name: fits[name].repeats)
        key, best = (*key, name), fits[name]
    return key, best


def with_prose(columns: Columns, layout: Layout) -> Layout:
    """With a text, where no column is called so: the prose that comes first, and a notice."""
    if layout.text or columns.options.text_column is not None or layout.verbatim:
        return layout
    prose = [
        name
        for name in columns.free(layout)
        if (names.key(name) in names.MAYBE_TEXT or not names.is_metadata(name))
        and _once_per_item(columns, layout, name).is_prose
        and columns.profile(name).share_filled > 0.9
        and not columns.varies_within(name, layout.key)
    ]
    if len(prose) < 2:
        return replace(layout, text=next(iter(prose), None))
    named = [name for name in columns.named(names.MAYBE_TEXT) if name in prose]
    named += [name for name in prose if not set(names.TEXT).isdisjoint(names.words(name)[-1:])]
    text = (named or prose)[0]
    notice = Notice(
        "text_column",
        "The items' text is {column!r}; {others} became fields. "
        "For another text, give {option.text_column}.",
        column=text,
        others=listed(name for name in prose if name != text),
    )
    return replace(layout, text=text, notices=[*layout.notices, notice])


def _once_per_item(columns: Columns, layout: Layout, column: str) -> Profile:
    """A long table repeats a text for each annotator, which would make it pass for a label."""
    if not layout.key or layout.shape not in (Shape.LONG, Shape.VOTES, Shape.SPANS):
        return columns.profile(column)
    return Profile(columns.sample(layout.key).unique(layout.key, maintain_order=True)[column])
