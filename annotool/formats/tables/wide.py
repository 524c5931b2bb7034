"""Finding a wide table's annotators, and never taking metadata for one without a word."""

from annotool.formats.options import ReadOptions
from annotool.formats.tables import names
from annotool.formats.tables.columns import FreeColumns
from annotool.formats.tables.layout import Layout
from annotool.formats.tables.profiles import Profile, largest_family
from annotool.formats.tables.table import is_unnamed
from annotool.kinds import kind_named
from annotool.model.messages import Notice, listed


def annotator_columns(
    free: FreeColumns, layout: Layout, options: ReadOptions, expects_answers: bool
) -> list[str]:
    """Two or more, or none."""
    candidates = answer_candidates(free, layout, options)
    plain = [p for p in candidates if names.key(p.name) not in (*names.LABEL, *names.MAYBE_LABEL)]
    # Counts and keywords beside a text are more often facts about it than answers.
    likely = [p for p in plain if not p.is_varied or expects_answers]
    by_name = [p for p in likely if names.is_annotator_like(p.name)]
    if len(by_name) > 1:
        chosen = by_name
        _refuse_unsure(free, by_name, likely)
    elif _is_written(options):
        chosen = [p for p in plain if not p.numbers]
    elif len(chosen := largest_family(likely)) == 1 and by_name == chosen:
        # As in "label" and "label 2".
        chosen = [p for p in candidates if p in chosen or (p not in plain and p.resembles(*chosen))]
    if len(chosen) < 2 or not _could_replace_label(free, chosen):
        return _written_answers(free, layout, options) if not candidates else []
    annotators = [free.take(profile.name) for profile in chosen]
    rest = [name for name in free.open if name not in layout.id_parts]
    if others := [name for name in rest if _might_be_missed(free.profile(name))]:
        message = (
            f"Not counted as annotators: {listed(others)}. "
            "To choose the annotators' columns yourself, give --label-columns."
        )
        layout.notices.append(Notice("columns_left_out", message))
    return annotators


def answer_candidates(free: FreeColumns, layout: Layout, options: ReadOptions) -> list[Profile]:
    """The columns that neither their name nor their content rules out."""
    profiles = [
        free.profile(name)
        for name in free.open
        if not names.is_no_annotator(name)
        and name not in layout.id_parts
        and not (free.table.has_header and is_unnamed(name))
    ]
    allowed = [profile for profile in profiles if profile.is_prose]
    if layout.annotator:
        allowed = [p for p in allowed if layout.varies_within_items(free.table, p.name)]
    elif not _is_written(options):
        # Long labels can pass for prose, but texts do not recur from column to column.
        allowed = largest_family([profile for profile in allowed if not profile.is_varied])
        allowed = allowed if len(allowed) > 1 else []
    profiles = [p for p in profiles if not (p.is_empty or p.holds_dates)]
    return [p for p in profiles if not p.is_prose or p in allowed]


def _is_written(options: ReadOptions) -> bool:
    return options.kind is not None and not kind_named(options.kind).uses_labels


def _refuse_unsure(free: FreeColumns, sure: list[Profile], likely: list[Profile]) -> None:
    known = set(sure)
    if unsure := [p for p in likely if p not in known and any(map(p.resembles, sure))]:
        raise free.table.error(
            f"Beside {listed((p.name for p in sure), 3)}, {listed(p.name for p in unsure)} "
            "may be an annotator or not. List the annotators' columns with --label-columns, "
            "or leave one out with --ignore-columns."
        )


def _could_replace_label(free: FreeColumns, chosen: list[Profile]) -> bool:
    """Beside a column called "label", others are annotators only if they give such labels."""
    labels = [free.profile(name) for name in free.named(names.LABEL)[:1]]
    return all(label.is_empty or any(map(label.resembles, chosen)) for label in labels)


def _written_answers(free: FreeColumns, layout: Layout, options: ReadOptions) -> list[str]:
    """Texts that are alike, or under names such as A and B, are answers or parts of an item."""
    prose = [profile for profile in map(free.profile, free.open) if profile.is_prose]
    named = [profile for profile in prose if names.is_annotator_like(profile.name)]
    alike = [profile for profile in prose if profile.paraphrases(prose[-1])]
    columns = [profile.name for profile in max(named, largest_family(prose), alike, key=len)]
    if len(columns) < 2:
        return []
    # Our own wide export starts so, and marks every field of an item as one.
    is_export = free.table.header[0] == "item" and set(columns) == set(free.open)
    if options.as_ == "labels" or is_export:
        return [free.take(name) for name in columns]
    message = (
        f"{listed(columns)} were read as the items' own. If they are answers, give --kind text."
    )
    layout.notices.append(Notice("columns_left_out", message))
    return []


def _might_be_missed(column: Profile) -> bool:
    """The text of an item is no annotator to anyone."""
    return not column.is_empty and (not column.is_prose or names.is_no_annotator(column.name))
