"""TREC qrels as answers: one file per assessor, one item per query and document."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Part, RawAnswers
from annotool.formats.source import Source
from annotool.formats.tools.places import file_annotators
from annotool.formats.tools.trec_columns import grade_column, parse_qrels
from annotool.kinds import RELEVANCE
from annotool.model.items import DOCUMENT_ID, QUERY_ID, Items


def read(sources: Sequence[Source], options: ReadOptions) -> Iterator[Part]:
    for source, annotator in zip(sources, file_annotators(sources), strict=True):
        wanted = ",".join(options.label_columns) if options.label_columns else None
        grade = grade_column(source.head, source.name, wanted, lambda n: {"label_columns": (n,)})
        rows = parse_qrels(source.text, source.name, grade).with_row_index("row")
        rows = rows.with_columns(id=pl.concat_str(QUERY_ID, DOCUMENT_ID, separator=" "))
        first = rows.select(pl.col("row").min().over("id")).to_series().to_numpy()
        is_first = first == np.arange(len(rows))
        pairs = rows.filter(is_first)
        grades, codes = np.unique(rows["grade"].to_numpy(), return_inverse=True)
        answers = RawAnswers(
            (np.cumsum(is_first, dtype=np.int32) - 1)[first],
            [annotator],
            np.zeros(len(rows), dtype=np.int32),
            list(map(str, grades)),
            codes.astype(np.int32),
            rows["line"].to_numpy(),
            kind=RELEVANCE,
            verbatim=True,
            distinct=bool(is_first.all()),
        )
        yield Part(source.name, "TREC qrels", _items(pairs), [answers])


def _items(pairs: pl.DataFrame) -> Items:
    fields = pairs.select(QUERY_ID, DOCUMENT_ID)
    return Items(
        pairs["id"].to_list, None, lambda: fields.to_dict(as_series=False), length=len(pairs)
    )
