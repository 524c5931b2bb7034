"""Spans that a gold file or a system gives as a tag on each token."""

from dataclasses import replace

import numpy as np

from annotool.kinds.scoring import (
    Outputs,
    ScoringInput,
    Sentences,
)
from annotool.kinds.token_checks import other_tokens_notices, refuse_other_lengths
from annotool.model.errors import InputError
from annotool.model.messages import Notice
from annotool.model.ragged import offsets_of, owners, ranges
from annotool.model.values import Span, Spans
from annotool.stats.spans.tags import labels_of, spans_from_tags


def token_notices(inputs: ScoringInput, name: str, system: Outputs) -> list[Notice]:
    """Refuse a sentence of another length than the gold's, and remark on other tokens."""
    rows = np.flatnonzero(system.answered)
    sides = [(side.values, side.value[rows]) for side in (inputs.gold, system)]
    expected, predicted = (sentences.tags.lengths[codes] for sentences, codes in sides)
    refuse_other_lengths(inputs, name, rows, expected, predicted)
    if any(sentences.words is None for sentences, _ in sides):
        return []
    theirs, ours = (s.words.gather(ranges(s.tags.offsets[codes], expected)) for s, codes in sides)
    other = (theirs != ours).arg_true()
    row = rows[owners(offsets_of(expected))[other.to_numpy()]].tolist()
    differing = list(zip(row, theirs.gather(other), ours.gather(other), strict=True))
    return other_tokens_notices(inputs, name, differing)


def on_words_of(gold: Outputs, system: Outputs) -> Outputs:
    """The system's tags on the gold's tokens, which are as many in each sentence."""
    if gold.values.words is None:
        return system
    rows, tags = np.flatnonzero(system.answered), system.values.tags
    lengths = tags.lengths[system.value[rows]]
    place = np.zeros(tags.offsets[-1], np.int64)
    theirs = ranges(gold.values.tags.offsets[gold.value[rows]], lengths)
    place[ranges(tags.offsets[system.value[rows]], lengths)] = theirs
    return replace(system, values=Sentences(tags, gold.values.words.gather(place)))


def tags_as_spans(inputs: ScoringInput, name: str, side: Outputs) -> Outputs:
    """Spans in characters of the items' texts, in place of tags."""
    sentences = side.values
    if not isinstance(sentences, Sentences):
        return side
    labels, texts = labels_of(sentences.tags.vocabulary), inputs.items.texts
    if texts is None or sentences.words is None:
        raise InputError(
            "tags_without_text",
            "{name}: tags can be set against spans only with the tokens and the texts.",
            name=name,
        )
    columns = spans_from_tags(sentences.tags, labels, strict=inputs.options.strict)
    values: list[Spans] = [()] * len(side)
    for row in np.flatnonzero(side.answered).tolist():
        text, code = texts[row] or "", int(side.value[row])
        tokens = ["".join(token.split()) for token in sentences.words_of(code) or ()]
        if "".join(tokens) != "".join(text.split()):
            raise InputError(
                "tokens_not_in_text",
                "{name}: the tokens of the item {item!r} do not spell its text.",
                name=name,
                item=inputs.items.ids[row],
            )
        solid = [place for place, character in enumerate(text) if not character.isspace()]
        edges = offsets_of(list(map(len, tokens)))
        # A word with no letters of its own, in a contraction, shares the letter before it.
        values[row] = tuple(
            Span(solid[min(edges[start], edges[end] - 1)], solid[edges[end] - 1] + 1, label)
            for start, end, label in columns.value(code, labels)
        )
    return Outputs(values, np.where(side.answered, np.arange(len(side)), side.value))
