"""Checking tagged sentences against the gold's, and placing their spans in a text."""

import numpy as np

from annotool.kinds.scoring import Contest, Outputs
from annotool.kinds.scoring.outputs import Sentences
from annotool.model.errors import InputError
from annotool.model.estimate import Notice
from annotool.model.phrases import counted
from annotool.model.values import Span, Spans
from annotool.stats.ragged import offsets_of, owners, ranges
from annotool.stats.spans.tags import labels_of, spans_from_tags


def token_notices(contest: Contest, name: str, system: Outputs) -> list[Notice]:
    """Refuse a sentence of another length than the gold's, and remark on other tokens."""
    rows = np.flatnonzero(system.answered)
    sides = [(side.values, side.value[rows]) for side in (contest.gold, system)]
    wanted, said = (sentences.tags.lengths[codes] for sentences, codes in sides)
    if len(unequal := np.flatnonzero(wanted != said)):
        first = unequal[0]
        raise InputError(
            f"{name}: the sentence {contest.items.ids[rows[first]]!r} has "
            f"{counted(said[first], 'token')}, and in the gold it has {wanted[first]:,}."
        )
    if any(sentences.words is None for sentences, _ in sides):
        return []
    theirs, ours = (s.words.gather(ranges(s.tags.offsets[codes], wanted)) for s, codes in sides)
    if not len(other := (theirs != ours).arg_true()):
        return []
    sentence = contest.items.ids[rows[owners(offsets_of(wanted))[other[0]]]]
    message = (
        f"{name} differs from the gold in {counted(len(other), 'token')}, first in the sentence "
        f"{sentence!r}: {ours[other[0]]!r} for {theirs[other[0]]!r}. Tags go by position."
    )
    return [Notice("tokens_differ", message)]


def placed(contest: Contest, name: str, side: Outputs) -> Outputs:
    """Spans in characters of the items' texts, in place of tags."""
    sentences = side.values
    if not isinstance(sentences, Sentences):
        return side
    labels, texts = labels_of(sentences.tags.vocabulary), contest.items.texts
    if texts is None or sentences.words is None:
        raise InputError(
            f"{name}: tags can be set against spans only with the tokens and the texts."
        )
    columns = spans_from_tags(sentences.tags, labels, strict=contest.options.strict)
    values: list[Spans] = [()] * len(side)
    for row in np.flatnonzero(side.answered).tolist():
        text, code = texts[row] or "", int(side.value[row])
        tokens = ["".join(token.split()) for token in sentences.words_of(code) or ()]
        if "".join(tokens) != "".join(text.split()):
            raise InputError(
                f"{name}: the tokens of the item {contest.items.ids[row]!r} do not spell its text."
            )
        solid = [place for place, character in enumerate(text) if not character.isspace()]
        edges = offsets_of(list(map(len, tokens)))
        values[row] = tuple(
            Span(solid[edges[start]], solid[edges[end] - 1] + 1, label)
            for start, end, label in columns.value(code, labels)
        )
    return Outputs(values, np.where(side.answered, np.arange(len(side)), side.value))
