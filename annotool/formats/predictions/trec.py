"""Judgments and rankings: TREC's qrels and runs, and pairs of query and document from anywhere."""

import re

import numpy as np
import polars as pl

from annotool.formats.predictions.base import Predictions, Request
from annotool.formats.predictions.cells import coded_cells
from annotool.formats.source import Source
from annotool.formats.tables.coding import as_numbers
from annotool.formats.tools.trec_columns import looks_like_qrels, parse_qrels, split_fields
from annotool.kinds import RELEVANCE
from annotool.kinds.scoring import Outputs, Rankings
from annotool.model.errors import InputError
from annotool.model.messages import Message, Notice, counted
from annotool.stats.ragged import offsets_of

_RUN_FIELDS = {"query_id": 0, "doc_id": 2, "number": 4}
_RUN_LINE = re.compile(
    r"^[ \t]*[^#\s]\S*[ \t]+(?:[Qq]0|0)[ \t]+\S+[ \t]+\d+[ \t]+[-+.\d]", re.MULTILINE
)


def looks_like_trec(head: str) -> bool:
    first = next((line for line in head.split("\n") if line.strip()[:1] not in ("", "#")), "")
    return bool(_RUN_LINE.match(first)) or looks_like_qrels(head)


def read_trec(source: Source, request: Request) -> Predictions:
    head = source.head
    if request.is_gold and _RUN_LINE.search(head) and not looks_like_qrels(head):
        raise InputError("This is a run. The judgments (qrels) come first.", source.name)
    if request.is_gold or (looks_like_qrels(head) and not _RUN_LINE.search(head)):
        pairs = parse_qrels(source.text, source.name).rename({"grade": "number"})
        return by_query(source.name, pairs, request.is_gold)
    what = Message("run_line", "a query, Q0, a document, a rank and a score")
    fields = split_fields(source.text, source.name, _RUN_FIELDS, what)
    scores = as_numbers(fields["number"]).fill_nan(None)
    if scores.has_nulls():
        line, _, _, score = fields.row(scores.is_null().arg_true()[0])
        raise InputError(f"The score {score!r} is not a number.", source.name, line)
    return by_query(source.name, fields.with_columns(scores), is_gold=False)


def by_query(source: str, pairs: pl.DataFrame, is_gold: bool) -> Predictions:
    """A row for each query, from the columns query_id, doc_id, number and perhaps line."""
    queries = coded_cells(pairs["query_id"])
    pairs, notices = pairs.with_columns(query=queries.value), []
    if _may_repeat(pairs):
        kept = pairs.unique(["query", "doc_id"], keep="last", maintain_order=True)
        if is_gold:
            _refuse_conflicts(source, pairs)
        repeats = counted(len(pairs) - len(kept), "time")
        message = f"{source} repeats a document for its query {repeats}. The last line counts."
        pairs, notices = kept, [Notice("duplicate_documents", message)] * (len(kept) < len(pairs))
    if not pairs["query"].is_sorted():
        pairs = pairs.sort("query", maintain_order=True)
    offsets = offsets_of(np.bincount(pairs["query"].to_numpy(), minlength=len(queries.values)))
    rankings = Rankings(offsets, pairs["doc_id"], pairs["number"].cast(pl.Float64).to_numpy())
    return Predictions(
        source,
        Outputs.each(rankings),
        queries.values,
        unit="query",
        format="trec",
        kind=RELEVANCE,
        notices=notices,
    )


def _may_repeat(pairs: pl.DataFrame) -> bool:
    """Sorting hashes rules out repeats in a fraction of the time that finding them takes."""
    hashes = np.sort(
        pairs["doc_id"].hash().to_numpy() + pairs["query"].to_numpy().astype(np.uint64)
    )
    return bool((hashes[1:] == hashes[:-1]).any())


def _refuse_conflicts(source: str, pairs: pl.DataFrame) -> None:
    clashes = pairs.filter(pl.col("number") != pl.col("number").first().over("query", "doc_id"))
    if len(clashes):
        clash = clashes.row(0, named=True)
        raise InputError(
            f"The document {clash['doc_id']!r} has two grades for the query {clash['query_id']!r}.",
            source,
            clash.get("line"),
        )
