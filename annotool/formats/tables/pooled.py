"""Cells that hold several annotators' labels, as {"A": "x", "B": "y"} and ["x", "y"] do."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import polars as pl

from annotool.formats.cell_parsing import list_in, object_in
from annotool.formats.options import ReadOptions
from annotool.formats.tables import names
from annotool.formats.tables.loading import as_texts
from annotool.formats.tables.table import Table
from annotool.model.messages import Notice, listed

_SAMPLE = 200


def unpooled(table: Table, options: ReadOptions) -> Table:
    """The long table that such a table stands for. Any other comes back as it is."""
    column = _pooled_column(table, options)
    if column is None:
        return table
    rows, annotators, labels = [], [], []
    for row, cell in enumerate(table.cells(column)):
        if (answers := _answers_in(cell or "[]")) is None:
            raise table.error(f"{column!r} holds no list of labels here, as it does above.", row)
        # An item that nobody answered keeps a row.
        for annotator, label in answers.items() or [(None, None)]:
            rows.append(row)
            annotators.append(annotator)
            labels.append(label)
    if not any(annotators):
        return table
    # Under the names by which the options, or else recognition, will look for them.
    who = column if options.annotator_column and not options.label_columns else "annotator"
    what = column if options.label_columns else "label"
    rest = table.frame.drop(column) if len(table.header) > 1 else _numbered(len(table))
    rivals = set(table.find_all(["label", "annotator"])) - {column}
    frame = (
        rest[rows]
        .rename({name: names.FIELD_PREFIX + name for name in rivals})
        .with_columns(as_texts(annotators).alias(who), as_texts(labels).alias(what))
    )
    notices = [*table.notices, _notice(table.frame[column], annotators)]
    return replace(table, frame=frame, lines=table.lines[rows], notices=notices)


def _numbered(rows: int) -> pl.DataFrame:
    return pl.select(item=pl.int_range(1, rows + 1).cast(pl.String))


def _pooled_column(table: Table, options: ReadOptions) -> str | None:
    if options.as_ in ("items", "gold") or options.raters_in_rows:
        return None
    if options.annotator_column:
        chosen = table.find([names.key(options.annotator_column)])
        return chosen if chosen and not options.label_columns and _sample(table, chosen) else None
    if table.find(names.ANNOTATOR):
        return None
    found = list(_candidates(table, options))
    return found[0] if len(found) == 1 else None


def _candidates(table: Table, options: ReadOptions) -> Iterator[str]:
    wanted = options.label_columns
    passed_over = set(map(names.key, options.ignore_columns))
    for column in table.header:
        key, words = names.key(column), names.words(column)
        if key in passed_over or (wanted is not None and [key] != list(map(names.key, wanted))):
            continue
        # Not "annotator 1" or "labels_A", which are one person's.
        is_of_several = key in names.OF_SEVERAL or (
            len(words) == 2
            and words[0] in names.ANNOTATOR
            and words[1] in ("labels", *names.OF_SEVERAL)
        )
        is_label = bool(wanted) or key in (*names.LABEL, "annotations")
        if not (is_of_several or is_label) or not (sample := _sample(table, column)):
            continue
        if _has_names(table.frame[column]):
            # Votes are counted by label, as in our own gold exports.
            if key != "votes":
                _refuse_ticks(table, column, sample)
                yield column
        elif is_of_several:
            yield column
        elif not options.kind and any(map(_repeats_a_label, sample)):
            raise table.error(votes_or_labels(column))


def _refuse_ticks(table: Table, column: str, sample: list[dict[str, Any]]) -> None:
    if {type(label) for answers in sample for label in answers.values()} == {bool}:
        raise table.error(
            f"The keys in {column!r} may be annotators, or labels that are ticked. If they are "
            f"annotators, give --annotator-column {column}. If not, list the ticked labels instead."
        )


def votes_or_labels(column: str, before: str = "") -> str:
    return (
        f"A list in {column!r} repeats a label. If each entry is another annotator's, give "
        f"{before}--annotator-column {column}. If all are one annotator's, give --kind multilabel."
    )


def _sample(table: Table, column: str) -> list[dict[str, Any]]:
    """The answers of the first rows. Empty unless each of them has a list or an object."""
    cells = table.frame[column].drop_nulls().head(_SAMPLE)
    found = [answers for cell in cells if (answers := _answers_in(cell)) is not None]
    return found if len(found) == len(cells) else []


def _answers_in(cell: str) -> dict[str, Any] | None:
    if (named := object_in(cell)) is not None:
        return named
    entries = list_in(cell)
    # A list of lists or of objects is one annotator's spans.
    if entries is None or any(isinstance(entry, list | dict) for entry in entries):
        return None
    return {str(place): entry for place, entry in enumerate(entries, 1)}


def _repeats_a_label(answers: dict[str, Any]) -> bool:
    return len(set(answers.values())) < len(answers)


def _has_names(cells: pl.Series) -> bool:
    return cells.drop_nulls().head(_SAMPLE).str.starts_with("{").all()


def _notice(cells: pl.Series, annotators: list[str | None]) -> Notice:
    how = f"named by its keys: {listed(dict.fromkeys(filter(None, annotators)), 4)}"
    if not _has_names(cells):
        how = (
            "numbered by their place in each list. Unless a place is always the same person, "
            "rely on alpha or Fleiss' kappa, and on no figure for an annotator or a pair"
        )
    return Notice("pooled_labels", f"{cells.name!r} was read as several annotators' labels, {how}.")
