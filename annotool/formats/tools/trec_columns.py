"""TREC's files, whose lines are fields between white space."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import polars as pl

from annotool.formats.source import with_line_feeds
from annotool.model.errors import InputError
from annotool.model.messages import Choice, Message, listed

_GRADE = 3
_WHOLE_NUMBER = re.compile(r"[+-]?\d+(?:\.0+)?")
_QRELS_LINE = re.compile(r"\S+[ \t]+(?:Q?\d+(?:\.\d+)?)[ \t]+\S+[ \t]+[+-]?\d+(?:\.0+)?(?=\s|$)")
_RUN_LINE = re.compile(r"\S+\s+\S+\s+\S+\s+\d+\s+[+-]?[\d.]+(?:[eE][+-]?\d+)?\s+\S+")
_CHARACTERS_TO_RECOGNISE = 20_000


def looks_like_qrels(text: str) -> bool:
    """
    >>> looks_like_qrels("301 0 FT-1 1"), looks_like_qrels("301 Q0 FT-1 1 9.5 mine")
    (True, False)
    """
    records = first_records(text)
    return bool(records) and all(
        _QRELS_LINE.match(record) and not _RUN_LINE.match(record) for record in records
    )


def first_records(text: str) -> list[str]:
    """The first whole lines that are neither empty nor comments."""
    lines = text[:_CHARACTERS_TO_RECOGNISE].splitlines()
    lines = lines[:-1] if len(text) > _CHARACTERS_TO_RECOGNISE else lines
    return [record for line in lines if (record := line.strip()) and record[0] != "#"]


def grade_column(
    text: str, file: str, wanted: str | None, choosing: Callable[[str], Mapping[str, Any]]
) -> int:
    """The position of the grades. `choosing` gives the options that name a column.

    Some tracks put a stratum or a second judgment beside the grade, before it or after it.
    """
    columns = list(zip(*map(str.split, first_records(text)), strict=False))
    if wanted is not None:
        if wanted not in map(str, range(_GRADE + 1, len(columns) + 1)):
            raise InputError(
                "no_such_column",
                "There are no grades in column {wanted!r}. Give a number from 4 to {width}.",
                wanted=wanted,
                width=max(len(columns), _GRADE + 1),
                file=file,
            )
        return int(wanted) - 1
    grades = {
        position + 1: listed(sorted(set(cells)), 6)
        for position, cells in enumerate(columns)
        if position >= _GRADE and all(map(_WHOLE_NUMBER.fullmatch, cells))
    }
    if len(grades) < 2:
        return _GRADE
    choices = [
        Choice(
            Message("grade_column", "Column {number}: {grades}.", number=number, grades=found),
            choosing(str(number)),
        )
        for number, found in grades.items()
    ]
    raise InputError(
        "unclear_grade_column",
        "Several columns may hold the grades. Choose one.",
        file=file,
        choices=choices,
    )


def parse_qrels(text: str, file: str | Path, grade: int = _GRADE) -> pl.DataFrame:
    """The columns line, query_id, doc_id and grade.

    >>> parse_qrels("# judged in May\\n7 0 doc#1 -1 extra\\n", "qrels").rows()
    [(2, '7', 'doc#1', -1)]
    """
    what = Message("qrels_line", "a query, 0, a document and a grade")
    fields = split_fields(text, file, {"query_id": 0, "doc_id": 2, "grade": grade}, what)
    grades = fields["grade"].cast(pl.Float64, strict=False)
    whole = grades.cast(pl.Int32, strict=False)
    if len(unfit := fields.filter(whole.is_null() | (whole != grades))):
        raise InputError(
            "bad_grade",
            "The grade {grade!r} is not a whole number.",
            grade=unfit["grade"][0],
            file=file,
            line=unfit["line"][0],
        )
    return fields.with_columns(whole)


def split_fields(
    text: str, file: str | Path, names: Mapping[str, int], what: Message
) -> pl.DataFrame:
    """The fields at these positions as text, after a column of line numbers.

    Empty lines, comment lines and further fields are passed over. `what` names a line's fields.
    """
    width = max(names.values()) + 1
    # A first line of full width, so that a short one is ours to report and not the library's.
    header = " ".join(map(str, range(width)))
    rows = pl.read_csv(
        f"{header}\n{_single_spaced(text)}".encode(),
        separator=" ",
        quote_char=None,
        infer_schema=False,
        truncate_ragged_lines=True,
        columns=sorted({0, *names.values()}),
    ).with_row_index("line", 1)
    rows = rows.filter(~pl.col("0").str.starts_with("#"))
    if rows.is_empty():
        raise InputError("no_records", "The file has no line with {what}.", what=what, file=file)
    if (last := rows[str(width - 1)]).has_nulls():
        line = rows["line"].filter(last.is_null())[0]
        raise InputError(
            "short_line",
            "The line is too short: it should have {what}.",
            what=what,
            file=file,
            line=line,
        )
    return rows.select("line", **{name: pl.col(str(at)) for name, at in names.items()})


def _single_spaced(text: str) -> str:
    """The same lines, with one space between their fields and none before them.

    >>> _single_spaced(" a\\t b\\r\\n  c")
    'a b\\nc'
    """
    text = with_line_feeds(text).replace("\t", " ").replace("\r", " ")
    whole = pl.Series([text])
    if whole.str.contains("  |\n ").item():
        text = whole.str.replace_all("  +", " ").item().replace("\n ", "\n")
    return text.removeprefix(" ")
