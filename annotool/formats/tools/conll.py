"""CoNLL and CoNLL-U files as answers: a sentence is an item, and its tags are spans."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import Ids, Part, RawAnswers
from annotool.formats.source import Source
from annotool.formats.tools.conll_columns import Conll, parse_conll
from annotool.formats.tools.places import CURATOR, Place, file_annotators, in_either_layout
from annotool.kinds import SPANS
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.messages import Notice

_CONLLU_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")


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
        notices=[] if options.label_columns else _other_columns(conll),
    )


def _given_by(annotator: str, raw: RawAnswers) -> RawAnswers:
    name = annotator + raw.annotators[0]
    return replace(raw, annotators=[name], gold=name == CURATOR)


def _tag_columns(source: Source, conll: Conll, options: ReadOptions) -> list[int]:
    """Several columns are several annotators."""
    if conll.width < 2:
        if options.as_ == "items":
            return []
        raise InputError("The lines have tokens but no tags.", source.name, int(conll.lines[0]))
    known = {str(position + 1): position for position in range(conll.width)}
    if conll.is_conllu:
        known |= {name: position for position, name in enumerate(_CONLLU_COLUMNS)}
    for wanted in options.label_columns or ():
        if wanted.lower() not in known:
            cause = f"There is no column {wanted!r}. Give a number from 1 to {conll.width}."
            raise InputError(cause, source.name)
    return [known[wanted.lower()] for wanted in options.label_columns or ()] or [conll.tag_column]


def _other_columns(conll: Conll) -> list[Notice]:
    if conll.width - conll.numbered <= 2:
        return []
    message = (
        f"The tags were read from column {conll.tag_column + 1} of {conll.width}. Choose another "
        "with --label-column, or several to compare them as annotators."
    )
    return [Notice("other_columns", message)]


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
