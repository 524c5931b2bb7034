"""Grades as TREC qrels: a query, a document and a whole number on each line."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import polars as pl

from annotool.formats.writers.columns import as_flat
from annotool.formats.writers.single import SingleWriter
from annotool.formats.writing import WriteOptions
from annotool.kinds.rating.points import label_points, points_of
from annotool.kinds.relevance import DOCUMENT_ID, QUERY_ID
from annotool.model.answers import Answers
from annotool.model.errors import InputError
from annotool.model.messages import Notice
from annotool.model.progress import Progress


class QrelsWriter(SingleWriter):
    def __init__(self, votes: Answers, options: WriteOptions) -> None:
        super().__init__(votes, options)
        self._queries, self._documents = (self._ids(votes, n) for n in (QUERY_ID, DOCUMENT_ID))
        grades = points_of(votes.task, votes.values)
        used = grades[np.unique(votes.value)]
        if len(unfit := used[(used % 1 != 0) | (abs(used) >= 2**31)]):
            raise InputError(f"Grades in qrels are whole numbers, and {unfit[0]:g} is not one.")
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
                f"The item {self.items.ids[twice[0]]!r} has the same query and document as "
                "another, and qrels hold one grade for each such pair."
            )
        with path.open("wb") as file:
            lines.write_csv(file, separator=" ", include_header=False, quote_style="never")

    def notices(self) -> list[Notice]:
        points = {label: f"{point:g}" for label, point in label_points(self.votes.task).items()}
        if all(label == point for label, point in points.items()):
            return []
        pairs = ", ".join(f"{label} = {point}" for label, point in points.items())
        return [Notice("grades_numbered", f"Grades in qrels are numbers: {pairs}.")]

    def _ids(self, votes: Answers, field: str) -> pl.Series:
        cells = self.items.fields.get(field, [None] * len(self.items))
        ids = as_flat(cells).distinct.cast(pl.String)
        # A line that starts with # is a comment.
        word = r"^[^\s#]\S*$" if field == QUERY_ID else r"^\S+$"
        fits = ids.str.contains(word).fill_null(False).to_numpy()
        if len(unfit := votes.item[~fits[votes.item]]):
            found = ids[int(unfit[0])]
            raise InputError(
                f"qrels need one word as the {field!r} of each item, and the item "
                f"{self.items.ids[unfit[0]]!r} has {repr(found) if found else 'none'}."
            )
        return ids
