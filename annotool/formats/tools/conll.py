"""CoNLL and CoNLL-U files as answers: a sentence is an item, and its tags are spans."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from annotool.formats.conll_columns import Conll, parse_conll
from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Ids, Part, RawAnswers
from annotool.formats.source import Source
from annotool.formats.tools.places import CURATOR, Place, file_annotators, in_either_layout
from annotool.kinds import SPANS
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import Notice


def read(sources: Sequence[Source], options: ReadOptions) -> Iterator[Part]:
    parts = [_read_file(source, options) for source in sources]
    if len({source.path.parent for source in sources}) == 1:
        places = [Place(name, "") for name in file_annotators(sources)]
    else:
        places = in_either_layout(sources, [tuple(part.items.texts or ()) for part in parts])
    several_documents = len({place.document for place in places}) > 1
    for part, (annotator, document) in zip(parts, places, strict=True):
        if several_documents:
            ids = [f"{document}/{key}" for key in part.items.ids]
            part = replace(part, items=Items(ids, part.items.texts), ids=Ids.SHARED)
        yield replace(part, answers=[_given_by(annotator, raw) for raw in part.answers])


def _read_file(source: Source, options: ReadOptions) -> Part:
    """Its annotators have only the ends of their names, until all files have shown whose it is."""
    conll = parse_conll(source.text, source.name)
    columns = _tag_columns(source, conll, options)
    return Part(
        source.name,
        "CoNLL-U file" if conll.is_conllu else "CoNLL file",
        Items(conll.ids, conll.texts),
        [_answers(conll, n, f" column {n + 1}" if columns[1:] else "") for n in columns],
        Ids.SHARED if conll.has_ids else Ids.POSITIONS,
        notices=[] if options.label_columns else _column_notices(conll, columns),
    )


def _given_by(annotator: str, raw: RawAnswers) -> RawAnswers:
    name = annotator + raw.annotators[0]
    return replace(raw, annotators=[name], gold=name == CURATOR)


def _tag_columns(source: Source, conll: Conll, options: ReadOptions) -> list[int]:
    """Several columns are several annotators."""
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
    notice = Notice(
        "other_columns",
        "The tags were read from column {number} of {width}. Choose another with "
        "{option.label_column}, or several to compare them as annotators.",
        number=columns[0] + 1,
        width=conll.width,
    )
    return [notice]


def _answers(conll: Conll, column: int, annotator: str) -> RawAnswers:
    sentences = np.arange(len(conll.ids), dtype=np.int32)
    return RawAnswers(
        sentences,
        [annotator],
        np.zeros_like(sentences),
        conll.spans(column),
        sentences,
        conll.lines[conll.starts[:-1]],
        kind=SPANS,
        verbatim=True,
        distinct=True,
    )
