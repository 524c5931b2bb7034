"""TREC qrels as answers: a file an assessor, and an item for each query and document."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from annotool.formats.lazy import LazyList
from annotool.formats.options import ReadOptions
from annotool.formats.part import Format, Part, RawAnswers
from annotool.formats.source import TABLE_SUFFIXES, Source
from annotool.formats.tools.headers import head_of
from annotool.formats.tools.places import file_annotators
from annotool.formats.tools.trec_columns import looks_like_qrels, parse_qrels
from annotool.kinds import RELEVANCE
from annotool.kinds.relevance import DOCUMENT_ID, QUERY_ID
from annotool.model.items import ItemColumns


def _recognises(source: Source) -> bool:
    if source.suffix == ".qrels":
        return True
    if source.suffix in TABLE_SUFFIXES and source.suffix != ".tsv":
        return False
    head = head_of(source)
    if not looks_like_qrels(head):
        return False
    # Four columns of numbers may as well be ratings, but those would not all be 0 in the second.
    lines = (line.split() for line in head.splitlines()[:-1] or [head])
    seconds = {fields[1] for fields in lines if len(fields) > 1 and not fields[0].startswith("#")}
    return "qrel" in source.path.name.lower() or seconds <= {"0", "Q0"}


def _read(sources: Sequence[Source], options: ReadOptions) -> Iterator[Part]:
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
        items = ItemColumns(ids, None, {QUERY_ID: queries, DOCUMENT_ID: documents})
        yield Part(source.name, "TREC qrels", items, [answers])


QRELS = Format("qrels", _recognises, _read)
