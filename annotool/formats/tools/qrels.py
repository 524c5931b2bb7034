"""TREC qrels as answers: a file an assessor, and an item for each query and document."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Part, RawAnswers
from annotool.formats.source import Source
from annotool.formats.tools.places import file_annotators
from annotool.formats.tools.trec_columns import parse_qrels
from annotool.kinds import RELEVANCE
from annotool.kinds.relevance import DOCUMENT_ID, QUERY_ID
from annotool.model.items import Items
from annotool.model.lazy import LazyList


def read(sources: Sequence[Source], options: ReadOptions) -> Iterator[Part]:
    for source, annotator in zip(sources, file_annotators(sources), strict=True):
        rows = parse_qrels(source.text, source.name).with_row_index("row")
        rows = rows.with_columns(id=pl.concat_str(QUERY_ID, DOCUMENT_ID, separator=" "))
        first = rows.select(pl.col("row").min().over("id")).to_series().to_numpy()
        is_first = first == np.arange(len(rows))
        pairs = rows.filter(is_first)
        ids, queries, documents = (
            LazyList(len(pairs), pairs[name].to_list) for name in ("id", QUERY_ID, DOCUMENT_ID)
        )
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
        items = Items(ids, None, {QUERY_ID: queries, DOCUMENT_ID: documents})
        yield Part(source.name, "TREC qrels", items, [answers])
