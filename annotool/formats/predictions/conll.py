"""Tags in CoNLL columns: a file for each side, or the gold's and the system's side by side."""

from dataclasses import replace

from annotool.formats.predictions.base import Predictions, Request
from annotool.formats.predictions.cells import coded_cells
from annotool.formats.source import Source
from annotool.formats.tools.conll_columns import Conll, parse_conll
from annotool.kinds import SPANS
from annotool.kinds.scoring import Outputs, Sentences
from annotool.model.errors import InputError
from annotool.model.lazy import LazyList
from annotool.stats.text.tokens import Tokens


def read_conll(source: Source, request: Request) -> Predictions:
    conll = parse_conll(source.text, source.name)
    tags = coded_cells(conll.column(_position(conll, source, request)))
    listing = Predictions(source.name, tags, unit="token", format="conll", verbatim=True)
    if request.kind is not None and not request.kind.anchored:
        texts = LazyList(len(tags), conll.tokens.to_list)
        return replace(listing, lines=conll.lines, texts=texts)
    sentences = Sentences(Tokens(tags.value, conll.starts, tags.values), conll.tokens)
    return replace(
        listing,
        outputs=Outputs.each(sentences),
        ids=conll.ids if conll.has_ids else None,
        unit="sentence",
        kind=SPANS,
        lines=conll.lines[conll.starts[:-1]],
        texts=LazyList(len(sentences), lambda: list(conll.texts)),
    )


def _position(conll: Conll, source: Source, request: Request) -> int:
    if request.column is not None:
        if not (request.column.isdecimal() and 1 <= int(request.column) <= conll.width):
            cause = f"There is no column {request.column!r}: they go from 1 to {conll.width}."
            raise InputError(cause, source.name)
        return int(request.column) - 1
    if not (request.is_gold and (request.combined or request.named_twice)):
        return 3 if conll.is_conllu else conll.width - 1
    if conll.width > 2 and not conll.is_conllu and _same_tag_set(conll):
        return conll.width - 2
    if request.combined:
        raise InputError(
            "Its last two columns are not the gold's tags and a system's. Name a system's file "
            "as well, or the columns with --gold-column and --system-column.",
            source.name,
        )
    return 3 if conll.is_conllu else conll.width - 1


def _same_tag_set(conll: Conll) -> bool:
    gold, system = (set(conll.column(position).unique()) - {"O"} for position in (-2, -1))
    return not system or 2 * len(gold & system) >= min(len(gold), len(system)) > 0
