"""Finding the columns that hold answers, and never taking metadata for an annotator."""

from annotool import kinds
from annotool.formats.options import ReadOptions
from annotool.formats.tables import names
from annotool.formats.tables.columns import FreeColumns
from annotool.formats.tables.layout import Layout, Shape
from annotool.formats.tables.profiles import Profile, largest_family
from annotool.formats.tables.table import is_unnamed
from annotool.model.estimate import Notice
from annotool.model.phrases import listed


def label_of_long_table(free: FreeColumns, layout: Layout, options: ReadOptions) -> None:
    if not free.open and layout.shape is Shape.LONG:
        layout.shape = Shape.COVERAGE
        return
    column = _gold_column(free, layout, options) or _usual_label(free, options)
    _take_one(free, layout, column or _only_candidate(free, layout, options), options)
    if not layout.labels:
        raise free.table.error(
            f"None of the columns {listed(free.table.header)} is clearly the label. "
            "Name it with --label-column."
        )


def find_answers(
    free: FreeColumns, layout: Layout, options: ReadOptions, expects_answers: bool
) -> None:
    """For a table with no annotator column, which is wide, one annotator's, or only items."""
    if all(free.named([name]) for name in ("label", "basis", "kind")) and not layout.labels:
        _gold_export(free, layout, options)
        return
    if take_ticked(free, layout, options):
        layout.shape = Shape.SINGLE
        return
    if not layout.labels:
        _refuse_long_without_header(free, layout)
        gold = _gold_column(free, layout, options)
        layout.labels = [] if gold else _annotators(free, layout, options, expects_answers)
        if not layout.labels:
            column = gold or _usual_label(free, options)
            if not column and expects_answers:
                column = _only_candidate(free, layout, options)
            _take_one(free, layout, column, options)
    if layout.labels:
        layout.shape = Shape.WIDE if len(layout.labels) > 1 else Shape.SINGLE
    if layout.shape is Shape.SINGLE:
        for name in ("note", "unsure", "skipped"):
            if column := free.take_named(names.DETAILS[name]):
                layout.details[name] = column


def take_ticked(free: FreeColumns, layout: Layout, options: ReadOptions) -> bool:
    """For several labels an item, a table may have a column of ones and zeros for each."""
    if options.kind is None or not kinds.kind_named(options.kind).several:
        return False
    columns = layout.labels or [name for name in free.open if free.profile(name).is_ticks]
    are_people = not layout.annotator and all(map(names.is_annotator_like, columns))
    if len(columns) > 1 and not are_people and all(free.profile(n).is_ticks for n in columns):
        layout.labels, layout.ticked = [free.take(name) for name in columns], True
    return layout.ticked


def _gold_export(free: FreeColumns, layout: Layout, options: ReadOptions) -> None:
    """annotool's own, in which a text's further references are label_2, label_3 and so on."""
    layout.shape, layout.gold = Shape.SINGLE, options.as_ != "labels"
    layout.details["kind"] = free.take(free.named(["kind"])[0])
    labels = [free.take(name) for name in free.open if names.words(name)[:1] == ["label"]]
    layout.labels = labels if layout.gold else labels[:1]
    for name in free.named(names.ABOUT_GOLD):
        free.take(name)


def _take_one(free: FreeColumns, layout: Layout, column: str | None, options: ReadOptions) -> None:
    if column:
        layout.labels = [free.take(column)]
        if names.key(column) in names.WRITTEN_ANSWER and not options.labels:
            layout.kind = kinds.TEXT


def _gold_column(free: FreeColumns, layout: Layout, options: ReadOptions) -> str | None:
    column = free.take_named(names.GOLD) if options.as_ == "gold" else None
    layout.gold = column is not None
    return column


def _usual_label(free: FreeColumns, options: ReadOptions) -> str | None:
    return free.take_named([names.key(options.task or "label"), *names.LABEL])


def _is_written(options: ReadOptions) -> bool:
    return options.kind is not None and not kinds.kind_named(options.kind).uses_labels


def _candidates(free: FreeColumns, layout: Layout, options: ReadOptions) -> list[Profile]:
    """The columns that neither their name nor their content rules out."""
    profiles = [
        free.profile(name)
        for name in free.open
        if not names.is_no_annotator(name)
        and name not in (layout.pair or ())
        and not (free.table.has_header and is_unnamed(name))
    ]
    prose = [profile for profile in profiles if profile.is_prose]
    # Long labels can pass for prose, but texts do not recur from column to column.
    wordy_labels = largest_family(prose) if not any(each.is_varied for each in prose) else []
    allowed = prose if _is_written(options) else wordy_labels if len(wordy_labels) > 1 else []
    return [p for p in profiles if not p.is_empty and (not p.is_prose or p in allowed)]


def _only_candidate(free: FreeColumns, layout: Layout, options: ReadOptions) -> str | None:
    if column := free.take_named((*names.MAYBE_LABEL, *names.WRITTEN_ANSWER)):
        return column
    if layout.annotator and len(free.open) == 1 and not names.is_no_annotator(free.open[0]):
        return free.open[0]
    candidates = _candidates(free, layout, options)
    if not free.table.has_header:
        # People add their answers to the right of what they were given, and comments after.
        return next((p.name for p in reversed(candidates) if p.share_filled > 0.5), None)
    if len(candidates) > 1:
        raise free.table.error(
            f"Any of the columns {listed(p.name for p in candidates)} may hold the answers. "
            "Name those that do with --label-column."
        )
    return candidates[0].name if candidates else None


def _annotators(
    free: FreeColumns, layout: Layout, options: ReadOptions, expects_answers: bool
) -> list[str]:
    """The columns of a wide table, or none."""
    candidates = _candidates(free, layout, options)
    plain = [p for p in candidates if names.key(p.name) not in (*names.LABEL, *names.MAYBE_LABEL)]
    by_name = [p for p in plain if names.is_annotator_like(p.name)]
    if len(by_name) > 1:
        chosen = by_name
        if unsure := [p for p in plain if p not in by_name and any(map(p.resembles, by_name))]:
            raise free.table.error(
                f"Beside {listed((p.name for p in by_name), 3)}, {listed(p.name for p in unsure)} "
                "may be an annotator or not. List the annotators' columns with --label-columns, "
                "or leave one out with --ignore-columns."
            )
    elif _is_written(options):
        chosen = [p for p in plain if not p.numbers]
    else:
        # Counts and measurements beside a text are more often facts about it.
        sure = expects_answers or not layout.text
        chosen = largest_family([p for p in plain if not p.is_varied or (sure and p.numbers)])
        if len(chosen) == 1:
            # As in "label" and "label 2".
            chosen = largest_family([p for p in candidates if p in chosen or p not in plain])
            chosen = chosen if by_name and by_name[0] in chosen else []
    if len(chosen) < 2 or (free.named(names.LABEL) and not _outnumber_label(free, chosen)):
        return []
    annotators = [free.take(profile.name) for profile in chosen]
    others = [n for n in free.open if not free.profile(n).is_empty and not _is_the_text(free, n)]
    if others:
        message = (
            f"Not counted as annotators: {listed(others)}. "
            "To choose the annotators' columns yourself, give --label-columns."
        )
        layout.notices.append(Notice("columns_left_out", message))
    return annotators


def _outnumber_label(free: FreeColumns, chosen: list[Profile]) -> bool:
    """Beside a column called "label", others are annotators only if they give such labels."""
    label = free.profile(free.named(names.LABEL)[0])
    return label.is_empty or any(map(label.resembles, chosen))


def _is_the_text(free: FreeColumns, column: str) -> bool:
    return free.profile(column).is_prose and not names.is_no_annotator(column)


def _refuse_long_without_header(free: FreeColumns, layout: Layout) -> None:
    if free.table.has_header or layout.item or len(free.open) != 3:
        return
    profiles = list(map(free.profile, free.open))
    is_keyed = free.table.frame.n_unique(free.open[:2]) > 0.8 * len(free.table)
    if is_keyed and len(largest_family(profiles)) < 3 and not any(p.is_prose for p in profiles):
        raise free.table.error(
            "The table has no header. Say what its columns are, as with "
            "--item-column 1 --annotator-column 2 --label-column 3."
        )
