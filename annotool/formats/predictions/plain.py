"""The text files of shared tasks: segments, transcripts, tags in CoNLL columns, and rankings."""

import re
from collections.abc import Callable
from dataclasses import replace

import numpy as np
import polars as pl

from annotool.formats.conll_columns import Conll, parse_conll
from annotool.formats.predictions.base import Predictions, Side, coded_cells
from annotool.formats.source import CONLL_SUFFIXES, TABLE_SUFFIXES, Source, lines_of
from annotool.formats.tables.coding import as_numbers
from annotool.formats.tables.loading import starts_like_a_table
from annotool.formats.tools.trec_columns import (
    first_records,
    grade_column,
    looks_like_qrels,
    parse_qrels,
    split_fields,
)
from annotool.kinds import RELEVANCE, SPANS, TEXT, TOKENS, Form
from annotool.kinds.scoring import Outputs, Rankings, Sentences
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import Message, Notice, counted
from annotool.model.parts import GRAY_LABEL
from annotool.model.ragged import offsets_of
from annotool.stats.spans.tags import standard_tags
from annotool.stats.text.edits import Alternatives
from annotool.stats.text.tokens import Tokens

_BY_SUFFIX = {
    ".trn": "trn",
    **dict.fromkeys((".qrels", ".run", ".trec"), "trec"),
    **dict.fromkeys(CONLL_SUFFIXES, "conll"),
}
# JSON Lines under any name; a header of one name; or rows such as "1,spam" with none.
_TABLE_OF_ANSWERS = re.compile(
    r'\{"|(?:label|prediction|gold)\r?\n|(?:\d+[,;][^\d\s]\S*\r?\n){2}', re.IGNORECASE
)
# A segment may well be "[noise]", "{ um / uh }" or "No, no".
_SPEECH = re.compile(r"[\[{]|[^\t\n]*, ")
_TRN_ID = re.compile(r"\(([^\s()]+)(?:\s+-?\d+)?\)\s*$")
# One word before a tab, a word such as spk1-003 or utt7, or a number before a single word.
_KALDI_ID = re.compile(r"(\S+)\t|((?=\S*\d)(?:\S+[_-]|utt)\S+)(?:\s|$)|(\d+) \S+\s*$")
_CHUNK_TAG = re.compile(r"O|[BIESLU]-\S+")
_RUN_LINE = re.compile(
    r"^[ \t]*[^#\s]\S*[ \t]+(?:[Qq]0|0)[ \t]+\S+[ \t]+\d+[ \t]+[-+.\d]", re.MULTILINE
)
_CHOICE = re.compile(r"\{([^{}]*)\}")
_NOTHING = "@"
_LINES_TO_RECOGNISE = 100


def layout_of(source: Source, found: str, side: Side) -> str:
    """Refines what import `found`, by the gold's format and by layouts that only scoring reads."""
    like = side.gold_format if side.gold_format in READERS else None
    if source.suffix in TABLE_SUFFIXES:
        follows_gold = source.suffix == ".tsv" and like in ("trec", "conll") and found == "table"
        return like if like and follows_gold and not _has_header(source) else found
    if source.suffix in _BY_SUFFIX:
        return _BY_SUFFIX[source.suffix]
    head = source.head
    is_told = side.options.separator or side.options.text_column
    if is_told or (found != "conll" and _has_header(source)):
        return "table"
    if like or not head:
        return like or "lines"
    if side.kind is None or side.kind.uses_labels:
        if looks_like_qrels(head) or _RUN_LINE.match(next(iter(first_records(head)), "")):
            return "trec"
        tagged = side.kind is not None and Form.TAGS in side.kind.forms
        if (tagged or side.kind is None) and (bare := _layout_of_bare_tags(head, tagged=tagged)):
            return bare
        if tagged or found == "conll":
            return "conll"
    lines = list(filter(_is_record, head.split("\n", _LINES_TO_RECOGNISE)[:_LINES_TO_RECOGNISE]))
    return _layout_of_segments(lines[:-1] if len(lines) > 10 else lines)


def _has_header(source: Source) -> bool:
    head = source.head.lstrip()
    if _TABLE_OF_ANSWERS.match(head):
        return True
    return bool(head) and not _SPEECH.match(head) and starts_like_a_table(source)


def _layout_of_segments(lines: list[str]) -> str:
    ids = {found[1] for line in lines if (found := _TRN_ID.search(line))}
    # Numbers alone in brackets are more often years.
    are_names = all(re.search(r"\d", key) for key in ids) and not all(map(str.isdigit, ids))
    if len(ids) == len(lines) > 1 and are_names:
        return "trn"
    ids = {found[found.lastindex or 0] for line in lines if (found := _KALDI_ID.match(line))}
    return "kaldi" if len(ids) == len(lines) > 1 else "lines"


def _layout_of_bare_tags(text: str, *, tagged: bool) -> str | None:
    r"""Of a file with tags and no tokens. Tags with no prefix count only if it is `tagged`.

    >>> [_layout_of_bare_tags(text, tagged=False) for text in ("O B-X\n", "B-X\n\nO\n", "a O\n")]
    ['tags', 'conll', None]
    """
    rows = [line.split() for line in text.split("\n")[:-1][:_LINES_TO_RECOGNISE] or [text]]
    tags, widths = {tag for row in rows for tag in row}, {len(row) for row in rows if row}
    if tags - {"O"} and all(map(_CHUNK_TAG.fullmatch, standard_tags(list(tags)))):
        if max(widths) > 1:
            return "tags"
        return "conll" if [] in rows else None
    # Tokens in capitals would stand in columns, and seldom in more columns than lines.
    in_columns = len(widths) == 1 and max(widths) <= max(len(rows), 2)
    capitals = bool(tags) and all(tag == tag.upper() for tag in tags)
    return "tags" if tagged and capitals and not in_columns else None


def read_lines(source: Source, side: Side) -> Predictions:
    """One segment per line."""
    lines = lines_of(source.text)
    items, numbers = Items.numbered(len(lines)), np.arange(1, len(lines) + 1)
    return Predictions(source.name, "lines", Outputs.each(lines), items, unit="line", lines=numbers)


def read_tag_lines(source: Source, side: Side) -> Predictions:
    """One sentence's tags per line."""
    rows = read_lines(source, side)
    sentences = Outputs.each([line.split() for line in rows.outputs.values])
    return replace(rows, outputs=sentences, format="tags", kind=SPANS, verbatim=True)


def read_kaldi(source: Source, side: Side) -> Predictions:
    """Kaldi's `id text`."""
    records = _records(source)
    fields = [[*line.split(maxsplit=1), ""] for line in records.values()]
    notice = Notice(
        "read_with_ids",
        "{file} was read as an id and a text on each line. If not, say {option.format:lines}.",
        file=source.name,
    )
    return Predictions(
        source.name,
        "kaldi",
        Outputs.each([parts[1].rstrip() for parts in fields]),
        Items([parts[0] for parts in fields]),
        has_ids=True,
        lines=np.array(list(records)),
        notices=[notice] if side.is_gold and side.options.format is None else [],
    )


def read_trn(source: Source, side: Side) -> Predictions:
    """sclite's `text (id)`."""
    records = _records(source)
    ids, texts = [], []
    for number, line in records.items():
        if not (found := _TRN_ID.search(line)):
            raise InputError(
                "no_trn_id",
                "The line does not end with an id in brackets.",
                file=source.name,
                line=number,
            )
        text = line[: found.start()].strip().lower()
        ids.append(found[1])
        texts.append(_with_alternatives(text, source, number) if side.is_gold else text)
    return Predictions(
        source.name,
        "trn",
        Outputs.each(texts),
        Items(ids),
        has_ids=True,
        kind=TEXT,
        lines=np.array(list(records)),
        caseless=True,
    )


def _with_alternatives(text: str, source: Source, line: int) -> str | Alternatives:
    parts = _CHOICE.split(text)
    if re.search("[{}]", "".join(parts)):
        raise InputError(
            "unpaired_braces",
            "The braces do not pair up as in {example}. One pair cannot be inside another.",
            example="{ a / b }",
            file=source.name,
            line=line,
        )
    if len(parts) == 1:
        return text
    return Alternatives(
        tuple(
            tuple("" if one.strip() == _NOTHING else one for one in part.split("/"))
            if position % 2
            else (part,)
            for position, part in enumerate(parts)
        )
    )


def _records(source: Source) -> dict[int, str]:
    lines = re.split(r"\r\n?|\n", source.text)
    return {number: line for number, line in enumerate(lines, 1) if _is_record(line)}


def _is_record(line: str) -> bool:
    return bool(line.strip()) and not line.startswith(";;")


def read_conll(source: Source, side: Side) -> Predictions:
    """One row per sentence or, for a kind that has no tags, per token."""
    conll = parse_conll(source.text, source.name)
    position = _tag_column(conll, source.name, side)
    by_token = _is_by_token(conll, position, side)
    tags = coded_cells(conll.column(position)) if by_token else _tags(conll, position)
    tokens = Predictions(
        source.name,
        "conll",
        tags,
        Items.numbered(len(tags), conll.tokens.to_list),
        understood=Message(
            "tags_read", "tags from column {n} of {width}", n=position + 1, width=conll.width
        ),
        unit="token",
        lines=conll.lines,
        verbatim=True,
    )
    if side.kind is not None and Form.TAGS not in side.kind.forms:
        return tokens
    words = conll.tokens if by_token else _words(conll, side)
    sentences = Sentences(Tokens(tags.value, conll.starts, tags.values), words)
    return replace(
        tokens,
        outputs=Outputs.each(sentences),
        items=Items(lambda: conll.ids, lambda: conll.texts, length=len(sentences)),
        has_ids=conll.has_ids,
        unit="sentence",
        kind=TOKENS if by_token else SPANS,
        lines=conll.lines[conll.starts[:-1]],
    )


def _is_by_token(conll: Conll, position: int, side: Side) -> bool:
    """Unless a kind is known, only a gold with gray tokens is: spans give token accuracy too."""
    if kind := side.kind or (side.gold and side.gold.kind):
        return kind.is_tag_per_token
    return side.is_gold and GRAY_LABEL in conll.column(position) and not conll.marks_spans(position)


def _tags(conll: Conll, position: int) -> Outputs:
    tags = coded_cells(conll.column(position))
    return replace(tags, values=list(standard_tags(tags.values)))


def _words(conll: Conll, side: Side) -> pl.Series:
    """Tags are placed in the texts of a gold of spans, which may spell multiword tokens."""
    gold = side.gold
    if not conll.shares or gold is None or gold.outputs.columnar:
        return conll.tokens
    sentences = np.unique(np.searchsorted(conll.starts, list(conll.shares), side="right") - 1)
    contracted = {conll.texts[sentence] for sentence in sentences.tolist()}
    return conll.tokens if contracted.isdisjoint(gold.items.texts or ()) else conll.written_tokens


def _tag_column(conll: Conll, file: str, side: Side) -> int:
    if side.column is not None:
        return conll.position_of(side.column, file)
    if conll.is_conllu and side.task_column:
        return conll.position_of(side.task_column, file)
    if conll.is_conllu and side.options.gold_column and side.gold_format == "conll":
        return conll.position_of(side.options.gold_column, file)
    # In files that number their tokens, a second column of tags is a second layer.
    may_hold_both = side.combined or (side.named_twice and not conll.numbered)
    if may_hold_both and (side.gold is None or side.gold.source == file) and _has_two_sides(conll):
        return conll.width - 2 if side.is_gold else conll.width - 1
    if side.combined and side.is_gold:
        raise InputError(
            "no_system",
            "Its last two columns are not the gold's tags and a system's. Name a system's file "
            "as well, or the columns with {option.gold_column} and {option.system_column}.",
            file=file,
        )
    candidates = conll.tag_candidates()
    if len(candidates) > 1 and side.gold and side.options.gold_column is None:
        # A tagger may add its column to a copy of the gold's file.
        own = [n for n in candidates if not _are_the_golds(_tags(conll, n), side.gold)]
        if len(own) < min(2, len(candidates)):
            return (own or candidates)[-1]
    return conll.tag_column(file, side.choosing)


def _has_two_sides(conll: Conll) -> bool:
    if conll.width < 3 or conll.is_conllu:
        return False
    gold, system = (set(conll.column(position).unique()) - {"O"} for position in (-2, -1))
    return not system or 2 * len(gold & system) >= min(len(gold), len(system)) > 0


def _are_the_golds(tags: Outputs, gold: Predictions) -> bool:
    if not isinstance(sentences := gold.outputs.values, Sentences):
        return False
    # Both are coded in order of appearance.
    same_names = list(sentences.tags.vocabulary) == tags.values
    return same_names and np.array_equal(sentences.tags.codes, tags.value)


def read_trec(source: Source, side: Side) -> Predictions:
    """TREC's qrels and runs, and MS MARCO's runs."""
    head = source.head
    is_run = bool(_RUN_LINE.search(head))
    if side.is_gold and is_run and not looks_like_qrels(head):
        raise InputError(
            "run_as_gold", "This is a run. The judgments (qrels) come first.", file=source.name
        )
    if side.is_gold or (looks_like_qrels(head) and not is_run):
        position = grade_column(head, source.name, side.column, side.choosing)
        pairs = parse_qrels(source.text, source.name, position).rename({"grade": "number"})
        role = "grades"
    elif {len(record.split()) for record in first_records(head)} == {3}:
        pairs, role = _short_run(source)
        position = 2
    else:
        what = Message("run_line", "a query, Q0, a document, a rank and a score")
        position, role = 4, "scores"
        pairs = _run(source, {"query_id": 0, "doc_id": 2, "number": position}, what)
    if side.options.system_column not in (None, str(position + 1)) and not side.is_gold:
        raise InputError(
            "option_not_applicable",
            "A run's scores have a fixed column, so {option.system_column} cannot apply.",
            file=source.name,
        )
    understood = Message("numbers_read", "{role} from column {n}", role=role, n=position + 1)
    return replace(by_query(source.name, pairs, is_gold=side.is_gold), understood=understood)


def _run(source: Source, positions: dict[str, int], what: Message) -> pl.DataFrame:
    fields = split_fields(source.text, source.name, positions, what)
    scores = as_numbers(fields["number"]).fill_nan(None)
    if scores.has_nulls():
        line, _, _, score = fields.row(scores.is_null().arg_true()[0])
        raise InputError(
            "not_a_number",
            "The score {score!r} is not a number.",
            score=score,
            file=source.name,
            line=line,
        )
    return fields.with_columns(scores)


def _short_run(source: Source) -> tuple[pl.DataFrame, str]:
    """The pairs of a run with three columns, and whether the third holds ranks or scores."""
    what = Message("short_run_line", "a query, a document and a rank")
    pairs, number = _run(source, {"query_id": 0, "doc_id": 1, "number": 2}, what), pl.col("number")
    if pairs.select((number % 1 != 0).any()).item():
        return pairs, "scores"
    counts_up = number - number.first() == pl.int_range(pl.len())
    if not pairs.select((counts_up & (number.first() <= 1)).over("query_id").all()).item():
        raise InputError(
            "ranks_or_scores",
            "The third column may hold ranks or scores. Say which with a first line that names "
            "the columns: query_id, doc_id, and rank or score.",
            file=source.name,
        )
    return pairs.with_columns(-number), "ranks"


def by_query(source: str, pairs: pl.DataFrame, *, is_gold: bool) -> Predictions:
    """One row per query, from the columns query_id, doc_id, number and perhaps line."""
    queries = coded_cells(pairs["query_id"])
    pairs, notices = pairs.with_columns(query=queries.value), []
    if _may_repeat(pairs):
        if is_gold:
            _refuse_conflicts(source, pairs)
        kept = pairs.unique(["query", "doc_id"], keep="last", maintain_order=True)
        notice = Notice(
            "duplicate_documents",
            "{file} repeats a document for its query {times}. The last line counts.",
            file=source,
            times=counted(len(pairs) - len(kept), "time"),
        )
        pairs, notices = kept, [notice] if len(kept) < len(pairs) else []
    if not pairs["query"].is_sorted():
        pairs = pairs.sort("query", maintain_order=True)
    offsets = offsets_of(np.bincount(pairs["query"].to_numpy(), minlength=len(queries.values)))
    rankings = Rankings(offsets, pairs["doc_id"], pairs["number"].cast(pl.Float64).to_numpy())
    return Predictions(
        source,
        "trec",
        Outputs.each(rankings),
        Items(queries.values),
        has_ids=True,
        unit="query",
        kind=RELEVANCE,
        notices=notices,
    )


def _may_repeat(pairs: pl.DataFrame) -> bool:
    """Sorting hashes rules out repeats in a fraction of the time that finding them takes."""
    hashes = pairs["doc_id"].hash().to_numpy() + pairs["query"].to_numpy().astype(np.uint64)
    hashes.sort()
    return bool((hashes[1:] == hashes[:-1]).any())


def _refuse_conflicts(source: str, pairs: pl.DataFrame) -> None:
    clashes = pairs.filter(pl.col("number") != pl.col("number").first().over("query", "doc_id"))
    if len(clashes):
        clash = clashes.row(0, named=True)
        raise InputError(
            "two_grades",
            "The document {document!r} has two grades for the query {query!r}.",
            document=clash["doc_id"],
            query=clash["query_id"],
            file=source,
            line=clash.get("line"),
        )


READERS: dict[str, Callable[[Source, Side], Predictions]] = {
    "lines": read_lines,
    "kaldi": read_kaldi,
    "trn": read_trn,
    "tags": read_tag_lines,
    "conll": read_conll,
    "trec": read_trec,
}
