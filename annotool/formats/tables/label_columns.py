"""Finding the columns that hold answers."""

from annotool import kinds
from annotool.formats.options import ReadOptions
from annotool.formats.tables import names
from annotool.formats.tables.columns import FreeColumns
from annotool.formats.tables.criteria import are_criteria
from annotool.formats.tables.layout import Layout, Shape
from annotool.formats.tables.profiles import largest_family
from annotool.formats.tables.wide import annotator_columns, answer_candidates
from annotool.model.messages import listed


def label_of_long_table(free: FreeColumns, layout: Layout, options: ReadOptions) -> None:
    if not free.open and layout.shape is Shape.LONG:
        layout.shape = Shape.COVERAGE
        return
    if _take_criteria(free, layout, options, expects_answers=True):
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
    if not layout.labels and not _take_criteria(free, layout, options, expects_answers):
        _refuse_long_without_header(free, layout)
        gold = _gold_column(free, layout, options)
        layout.labels = [] if gold else annotator_columns(free, layout, options, expects_answers)
        if not layout.labels:
            column = gold or _usual_label(free, options)
            if not column and expects_answers:
                column = _only_candidate(free, layout, options)
            _take_one(free, layout, column, options)
    if layout.labels:
        are_people = len(layout.labels) > 1 and not are_criteria(layout.labels)
        layout.shape = Shape.WIDE if are_people else Shape.SINGLE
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


def _take_criteria(
    free: FreeColumns, layout: Layout, options: ReadOptions, expects_answers: bool
) -> bool:
    """Columns that are rated alike, under names such as "fluency", are a task each."""
    if sum(map(names.is_criterion, free.open)) < 2 or options.as_ == "gold":
        return False
    likely = [
        p for p in answer_candidates(free, layout, options) if expects_answers or not p.is_varied
    ]
    columns = [profile.name for profile in largest_family(likely)]
    if are_criteria(columns) and all(map(names.is_criterion, free.named(names.LABEL))):
        layout.labels = [free.take(name) for name in columns]
    return bool(layout.labels)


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


def _only_candidate(free: FreeColumns, layout: Layout, options: ReadOptions) -> str | None:
    if column := free.take_named((*names.MAYBE_LABEL, *names.WRITTEN_ANSWER)):
        return column
    if layout.annotator and len(free.open) == 1 and not names.is_no_annotator(free.open[0]):
        return free.open[0]
    candidates = answer_candidates(free, layout, options)
    if not free.table.has_header:
        # People add their answers to the right of what they were given, and comments after.
        return next((p.name for p in reversed(candidates) if p.share_filled > 0.5), None)
    if len(candidates) > 1:
        raise free.table.error(
            f"Any of the columns {listed(p.name for p in candidates)} may hold the answers. "
            "Name those that do with --label-column."
        )
    return candidates[0].name if candidates else None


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
