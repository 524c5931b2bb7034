"""What all formats with one annotator per file share, and the two simplest: qrels and lines."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from annotool.formats.export.options import WriteOptions
from annotool.formats.export.table import as_flat
from annotool.kinds import kind_named
from annotool.kinds.rating.points import label_points, points_of
from annotool.model.answers import Answers
from annotool.model.columnar import taken
from annotool.model.errors import InputError
from annotool.model.items import DOCUMENT_ID, QUERY_ID
from annotool.model.messages import Message, Notice, counted
from annotool.model.progress import Progress

# Each change that a format can force, with the noun that it counts.
_CHANGES = (
    ("label", Message("renamed_labels", "The spelling of {count} was changed to suit the format.")),
    (
        "span",
        Message("overlaps_dropped", "Left out for overlapping a longer or earlier one: {count}."),
    ),
    *(
        (
            noun,
            Message(
                f"{noun}s_left_out",
                "This format has no place for {count}. brat and JSON Lines keep them.",
            ),
        )
        for noun in ("attribute", "relation")
    ),
    (
        "span",
        Message(
            "gaps_split",
            "This format has no gaps, so each part of {count} became a span of its own. brat and "
            "JSON Lines keep them whole.",
        ),
    ),
    ("span", Message("spans_trimmed", "White space was cut from the edges of {count}.")),
    ("span", Message("blank_spans", "Left out for covering only white space: {count}.")),
    ("answer", Message("blank_items", "Left out as the item's text has no token: {count}.")),
    (
        "answer",
        Message("lines_joined", "Line breaks became spaces in {count}. JSON Lines keeps them."),
    ),
    (
        "sentence",
        Message(
            "lines_made_anew",
            "The tokens of {count} have changed since the import, so the other columns are empty.",
        ),
    ),
    (
        "sentence",
        Message(
            "lines_of_first_file",
            "The annotators' files differ in the other columns or comments of {count}. Those of "
            "the file that was imported first were written.",
        ),
    ),
    ("missing answer", Message("empty_lines", "An empty line stands for each of {count}.")),
    (
        "item",
        Message(
            "unanswered",
            "There is no line for {count} without any answer, so the lines do not match a file "
            "of all the items. A table has the ids.",
        ),
    ),
)

_LINE_BREAK = re.compile(r"\r\n?|\n")


class AnnotatorWriter(ABC):
    """Made from everyone's votes, and writes each annotator's to a place of its own."""

    def __init__(self, votes: Answers, options: WriteOptions) -> None:
        self.votes = votes
        self.items = votes.items
        self.options = options
        # How often the format forced each change, by its code in `_CHANGES`.
        self.changed: Counter[str] = Counter()

    @abstractmethod
    def write(self, paths: Mapping[int, Path], progress: Progress) -> None:
        """`paths` has an entry for the code of each annotator who voted."""

    def by_annotator(
        self, paths: Mapping[int, Path], progress: Progress
    ) -> Iterator[tuple[Path, Answers]]:
        order = np.argsort(self.votes.annotator, kind="stable")
        ordered = self.votes.annotator[order]
        for code, path in paths.items():
            first, stop = np.searchsorted(ordered, np.array([code, code + 1], ordered.dtype))
            progress("Writing", int(first), len(order))
            yield path, self.votes.where(order[first:stop])

    def notices(self) -> list[Notice]:
        changed = self.changed
        return [
            Notice(change.code, change.template, count=counted(changed[change.code], noun))
            for noun, change in _CHANGES
            if changed[change.code]
        ]

    def text_of(self, item: int) -> str:
        texts = self.items.texts
        text = None if texts is None else texts[item]
        if text is None:
            raise InputError(
                "no_text",
                "The item {item!r} has no text, which this format needs. "
                "Import the texts, or write a table.",
                item=self.items.ids[item],
            )
        return text

    def labels(self) -> list[str]:
        return sorted(kind_named(self.votes.task.kind).labels_among(self.votes.values))


def items_and_values(own: Answers) -> Iterator[tuple[int, Any]]:
    return zip(own.item.tolist(), taken(own.values, own.value), strict=True)


class QrelsWriter(AnnotatorWriter):
    def __init__(self, votes: Answers, options: WriteOptions) -> None:
        super().__init__(votes, options)
        self._queries, self._documents = (self._ids(votes, n) for n in (QUERY_ID, DOCUMENT_ID))
        grades = points_of(votes.task, votes.values)
        used = grades[np.unique(votes.value)]
        if len(unfit := used[(used % 1 != 0) | (abs(used) >= 2**31)]):
            raise InputError(
                "grade_not_whole",
                "Grades in qrels are whole numbers, and {grade:g} is not one.",
                grade=float(unfit[0]),
            )
        self._grades = pl.Series(grades).cast(pl.Int32, strict=False)

    def write(self, paths: Mapping[int, Path], progress: Progress) -> None:
        for path, own in self.by_annotator(paths, progress):
            self._write_own(path, own)

    def _write_own(self, path: Path, own: Answers) -> None:
        lines = pl.select(
            query=self._queries.gather(own.item),
            iteration=0,
            document=self._documents.gather(own.item),
            grade=self._grades.gather(own.value),
        )
        if len(twice := own.item[lines.select("query", "document").is_duplicated().to_numpy()]):
            raise InputError(
                "pair_repeated",
                "The item {item!r} has the same query and document as "
                "another, and qrels hold one grade for each such pair.",
                item=self.items.ids[twice[0]],
            )
        with path.open("wb") as file:
            lines.write_csv(file, separator=" ", include_header=False, quote_style="never")

    def notices(self) -> list[Notice]:
        points = {label: f"{point:g}" for label, point in label_points(self.votes.task).items()}
        if all(label == point for label, point in points.items()):
            return []
        pairs = ", ".join(f"{label} = {point}" for label, point in points.items())
        return [Notice("grades_numbered", "Grades in qrels are numbers: {pairs}.", pairs=pairs)]

    def _ids(self, votes: Answers, field: str) -> pl.Series:
        cells = self.items.fields.get(field, [None] * len(self.items))
        ids = as_flat(cells).distinct.cast(pl.String)
        # A line that starts with # is a comment.
        word = r"^[^\s#]\S*$" if field == QUERY_ID else r"^\S+$"
        fits = ids.str.contains(word).fill_null(False).to_numpy()
        if len(unfit := votes.item[~fits[votes.item]]):
            found = ids[int(unfit[0])]
            raise InputError(
                "id_not_one_word",
                "qrels need one word as the {field!r} of each item, and the item "
                "{item!r} has {found}.",
                field=field,
                item=self.items.ids[unfit[0]],
                found=repr(found) if found else "none",
            )
        return ids


class LinesWriter(AnnotatorWriter):
    """Each item that anyone answered has a line, the same one in every annotator's file."""

    def write(self, paths: Mapping[int, Path], progress: Progress) -> None:
        line_of = {item: n for n, item in enumerate(dict.fromkeys(self.votes.item.tolist()))}
        self.changed["unanswered"] = len(self.items) - len(line_of)
        for path, own in self.by_annotator(paths, progress):
            # The last entry gives the last line its end.
            lines = [""] * (len(line_of) + 1)
            for item, text in items_and_values(own):
                lines[line_of[item]], breaks = _LINE_BREAK.subn(" ", text)
                self.changed["lines_joined"] += bool(breaks)
            self.changed["empty_lines"] += len(line_of) - len(own)
            path.write_bytes("\n".join(lines).encode())
