"""CoNLL and CoNLL-U files as answers: a sentence is an item, and its tags are spans."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from annotool.formats.options import ReadOptions
from annotool.formats.part import Ids, Part, RawAnswers
from annotool.formats.source import Source
from annotool.formats.tools.conll_columns import Conll, parse_conll
from annotool.formats.tools.places import CURATOR, Place, file_annotators, in_either_layout
from annotool.kinds import SPANS
from annotool.model.errors import InputError
from annotool.model.estimate import Notice
from annotool.model.items import ItemColumns
from annotool.model.values import Span, Spans

_CONLLU_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats", "head", "deprel", "deps", "misc")


def read(sources: Sequence[Source], options: ReadOptions) -> Iterator[Part]:
    files = [parse_conll(source.text, source.name) for source in sources]
    if len({source.path.parent for source in sources}) == 1:
        places = [Place(name, "") for name in file_annotators(sources)]
    else:
        places = in_either_layout(sources, [tuple(conll.texts) for conll in files])
    several_documents = len({place.document for place in places}) > 1
    for source, conll, (annotator, document) in zip(sources, files, places, strict=True):
        ids = [f"{document}/{key}" for key in conll.ids] if several_documents else conll.ids
        columns = _tag_columns(source, conll, options)
        answers = [
            _answers(
                conll, column, f"{annotator} column {column + 1}" if columns[1:] else annotator
            )
            for column in columns
        ]
        yield Part(
            source.name,
            "CoNLL-U file" if conll.is_conllu else "CoNLL file",
            ItemColumns(ids, conll.texts),
            answers,
            Ids.SHARED if conll.has_ids or several_documents else Ids.POSITIONS,
            notices=[] if options.label_columns else _other_columns(conll),
        )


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
        _spans(conll, column),
        sentences,
        conll.lines[conll.starts[:-1]],
        kind=SPANS,
        gold=annotator == CURATOR,
        verbatim=True,
        distinct=True,
    )


def _spans(conll: Conll, column: int) -> list[Spans]:
    from annotool.stats.spans.tags import OUTSIDE, labels_of, spans_from_tags
    from annotool.stats.text.tokens import Tokens, coded

    # An underscore is how the column formats leave a field empty.
    flat = coded([conll.column(column).replace(["_", ""], OUTSIDE).to_list()])
    labels = labels_of(flat.vocabulary)
    found = spans_from_tags(Tokens(flat.codes, conll.starts, flat.vocabulary), labels)
    (starts, ends), first_token = conll.offsets(), conll.starts[found.row]
    spans = list(
        map(
            Span,
            starts[first_token + found.start].tolist(),
            ends[first_token + found.end - 1].tolist(),
            map(labels.__getitem__, found.label.tolist()),
        )
    )
    return [tuple(spans[first:stop]) for first, stop in pairwise(found.offsets.tolist())]
