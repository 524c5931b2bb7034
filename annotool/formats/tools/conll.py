"""CoNLL and CoNLL-U files as answers. A sentence is an item, with spans or a tag per token."""

import codecs
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from annotool.formats import conllu
from annotool.formats.conll_columns import Conll, parse_conll
from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Ids, Part, RawAnswers
from annotool.formats.source import Source
from annotool.formats.tools.places import CURATOR, Place, file_annotators, in_either_layout
from annotool.kinds import SPANS, Kind, kind_named
from annotool.kinds import TOKENS as TOKENS_KIND
from annotool.model.errors import InputError
from annotool.model.items import TOKENS, Items
from annotool.model.messages import Notice, counted

_STARTING_COLUMNS = ("upos", "xpos", "feats", "deprel")
_UNTAGGED = "sentences with no tags"


def read(sources: Sequence[Source], options: ReadOptions) -> Iterator[Part]:
    parts = [_read_file(source, options) for source in sources]
    if len({source.path.parent for source in sources}) == 1:
        places = [Place(name, "") for name in file_annotators(sources)]
    else:
        places = in_either_layout(sources, [tuple(part.items.texts or ()) for part in parts])
    several_documents = len({place.document for place in places}) > 1
    for part, (annotator, document) in zip(parts, places, strict=True):
        if part.answers and options.as_ != "gold" and annotator != CURATOR:
            own = conllu.field_of(options.annotator_names.get(annotator, annotator))
            fields = {own if n == conllu.FIELD else n: c for n, c in part.items.fields.items()}
            part = replace(part, items=Items(part.items.ids, part.items.texts, fields))
        if several_documents:
            ids = [f"{document}/{key}" for key in part.items.ids]
            part = replace(
                part, items=Items(ids, part.items.texts, part.items.fields), ids=Ids.SHARED
            )
        yield replace(part, answers=[_given_by(annotator, raw) for raw in part.answers])


def _read_file(source: Source, options: ReadOptions) -> Part:
    """Its annotators have only the ends of their names, until all files have shown whose it is."""
    conll = parse_conll(source.text, source.name)
    columns = _tag_columns(source, conll, options)
    part = Part(
        source.name,
        "CoNLL-U file" if conll.is_conllu else "CoNLL file",
        Items(conll.ids, conll.texts),
        ids=Ids.SHARED if conll.has_ids else Ids.POSITIONS,
        notices=[] if options.label_columns else _column_notices(conll, columns),
    )
    names = [f" column {n + 1}" if columns[1:] else "" for n in columns]
    if options.kind:
        by_token = kind_named(options.kind).is_tag_per_token
    else:
        by_token = not any(map(conll.marks_spans, columns))
    if columns and not by_token:
        spans = map(conll.spans, columns)
        return replace(part, answers=list(map(partial(_answers, conll, SPANS), spans, names)))
    fields = _token_fields(source, conll, with_tags=not columns)
    part = replace(part, items=Items(conll.ids, conll.texts, fields))
    for column, name in zip(columns, names, strict=True):
        part = _with_tags(part, conll, column, name)
    return part


def _token_fields(source: Source, conll: Conll, *, with_tags: bool) -> dict[str, list[Any]]:
    """The tokens, and the lines of CoNLL-U. `with_tags` adds the tags, for a task to start from."""
    fields: dict[str, list[Any]] = {TOKENS: conll.by_sentence(conll.tokens)}
    columns = {}
    if conll.is_conllu:
        mark = conllu.BYTE_ORDER_MARK if source.data.startswith(codecs.BOM_UTF8) else ""
        last_words = conll.lines[conll.starts[1:] - 1].tolist()
        fields[conllu.FIELD] = conllu.sentence_blocks(mark + source.text, last_words)
        columns = {name: conllu.COLUMNS.index(name) for name in _STARTING_COLUMNS}
    elif conll.width > 1 + conll.numbered and len(candidates := conll.tag_candidates()) == 1:
        columns = {"tags": candidates[0]}
    for name, position in columns.items() if with_tags else ():
        if (conll.column(position) != conllu.BLANK).any():
            fields[name] = conll.by_sentence(conll.column(position))
    return fields


def _with_tags(part: Part, conll: Conll, position: int, annotator: str) -> Part:
    """With one more column's answers. In CoNLL-U, columns are tasks and not annotators."""
    column = conllu.COLUMNS[position] if conll.is_conllu else None
    cells = conll.column(position).replace("", conllu.BLANK)
    tags = list(map(tuple, conll.by_sentence(cells)))
    raw = _answers(conll, TOKENS_KIND, tags, "" if column else annotator)
    raw = replace(raw, column=column, task=column if annotator else None)
    if column in conllu.MAY_BE_BLANK:
        return replace(part, answers=[*part.answers, raw])
    blanks = np.add.reduceat((cells == conllu.BLANK).to_numpy(), conll.starts[:-1], dtype=int)
    rows = np.flatnonzero(blanks < np.diff(conll.starts)).astype(np.int32)
    lines, notices = conll.lines[conll.starts[rows]], list(part.notices)
    if blanks[rows].any():
        notice = Notice(
            "blank_tags",
            "{file} has no tag for {tokens} in sentences that are otherwise tagged, first in that "
            "on line {line}. Their _ counts as a tag of its own.",
            file=part.file,
            tokens=counted(int(blanks[rows].sum()), "token"),
            line=int(lines[np.argmax(blanks[rows] > 0)]),
        )
        notices.append(notice)
    values, codes = [tags[row] for row in rows.tolist()], np.arange(len(rows), dtype=np.int32)
    raw = replace(raw, item=rows, annotator=codes * 0, values=values, value=codes, line=lines)
    left_out = Counter(part.left_out) + Counter({_UNTAGGED: len(tags) - len(rows)})
    answers = [*part.answers, raw] if len(rows) else part.answers
    return replace(part, answers=answers, left_out=left_out, notices=notices)


def _given_by(annotator: str, raw: RawAnswers) -> RawAnswers:
    name = annotator + raw.annotators[0]
    return replace(raw, annotators=[name], gold=name == CURATOR)


def _tag_columns(source: Source, conll: Conll, options: ReadOptions) -> list[int]:
    """Several columns are several annotators or, in CoNLL-U, several tasks."""
    if options.as_ == "items":
        return []
    if conll.width < 2:
        raise InputError(
            "no_tags",
            "The lines have tokens but no tags.",
            file=source.name,
            line=int(conll.lines[0]),
        )
    if options.label_columns:
        return [conll.position_of(wanted, source.name) for wanted in options.label_columns]
    return [conll.tag_column(source.name, lambda number: {"label_columns": (number,)})]


def _column_notices(conll: Conll, columns: Sequence[int]) -> list[Notice]:
    if conll.width - conll.numbered <= 2 or not columns:
        return []
    if conll.is_conllu:
        template = "The tags are those of UPOS. Choose XPOS or another with {option.label_column}."
        return [Notice("other_columns", template)]
    notice = Notice(
        "other_columns",
        "The tags were read from column {number} of {width}. Choose another with "
        "{option.label_column}, or several to compare them as annotators.",
        number=columns[0] + 1,
        width=conll.width,
    )
    return [notice]


def _answers(conll: Conll, kind: Kind, values: Sequence[Any], annotator: str) -> RawAnswers:
    sentences = np.arange(len(conll.ids), dtype=np.int32)
    return RawAnswers(
        sentences,
        [annotator],
        np.zeros_like(sentences),
        values,
        sentences,
        conll.lines[conll.starts[:-1]],
        kind=kind,
        verbatim=True,
        distinct=True,
    )
