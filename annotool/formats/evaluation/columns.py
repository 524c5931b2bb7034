"""Which column of a table holds the ids, the values, and the scores of each label."""

import re
from collections.abc import Sequence

from annotool.formats.evaluation.listing import Request
from annotool.formats.spelling import spelling_key
from annotool.formats.tables import Table, names
from annotool.formats.tables.table import is_unnamed
from annotool.model.phrases import listed

PREDICTED = (
    *("prediction", "predictions", "predicted", "pred", "preds", "predictedlabel", "predlabel"),
    *("predictedlabels", "predictedclass", "predictedtags", "predtags", "ypred", "hypothesis"),
    *("hyp", "output", "system", "systemlabel", "guess"),
)
REFERENCES = ("references", "refs")
GOLD = (
    *names.GOLD,
    *REFERENCES,
    "reference1",
    "ref1",
    "ytrue",
    "true",
    "actual",
    "ref",
    "target",
    "goldtags",
)
SCORE = ("score", "probability", "prob", "proba", "p", "yscore", "yprob", "logit", "similarity")
DISTRIBUTION = ("probabilities", "probs", "scores", "probas")
RANK = ("rank",)
TOKENS = ("tokens", "words")

_EITHER = (*names.LABEL, *names.WRITTEN_ANSWER, "nertags", "entities", *names.MAYBE_LABEL)
LABELS = (*PREDICTED, *names.LABEL)
_SCORE_WORD = "(?:probability|proba|prob|score|p)"
_SCORE_OF = re.compile(
    rf"{_SCORE_WORD}(?:[ _.:](.+)|\((.+)\))|(.+)[ _.]{_SCORE_WORD}", re.IGNORECASE
)


def score_columns(table: Table, labels: Sequence[str]) -> dict[str, str]:
    """For each label its column, which is called `spam`, `p_spam`, `P(spam)` or `spam_score`."""
    known = {spelling_key(label): label for label in labels}
    bare = {known[key]: name for name in table.header if (key := spelling_key(name)) in known}
    marked = {
        known.get(spelling_key(found[found.lastindex or 0]), found[found.lastindex or 0]): name
        for name in table.header
        if (found := _SCORE_OF.fullmatch(name))
    }
    if marked.keys() & set(labels):
        return marked
    # One label alone may well be called as a column with another role is.
    return {} if len(bare) == 1 and names.key(*bare.values()) in names.USUAL else bare


def id_column(table: Table, request: Request, taken: Sequence[str]) -> str | None:
    if request.options.item_column is not None:
        return table.column(request.options.item_column)
    if not table.has_header:
        return table.header[0] if len(table.header) > 1 else None
    return next((name for name in table.find_all(names.ITEM) if name not in taken), None)


def value_column(table: Table, request: Request, taken: Sequence[str]) -> str | None:
    """None where no name or process of elimination singles one out."""
    if request.column is not None:
        return table.column(request.column)
    own, other = (GOLD, PREDICTED) if request.is_gold else (PREDICTED, GOLD)
    if request.combined and not request.is_gold:
        return table.find(own)
    usual = table.find_all((*own, *_EITHER, *(() if request.is_gold else (*SCORE, *RANK))))
    if found := [name for name in usual if name not in taken]:
        return found[0]
    free = free_columns(table, taken)
    if len(free) == 1:
        return free[0]
    fallback = table.find_all((*names.TEXT, *(() if request.is_gold else other)))
    return None if free else next((name for name in fallback if name not in taken), None)


def free_columns(table: Table, taken: Sequence[str]) -> list[str]:
    """Those with no role, and no name that marks them as facts about the item."""
    roles = {*taken, *table.find_all((*names.TEXT, *TOKENS, *DISTRIBUTION, *PREDICTED, *GOLD))}
    return [
        name
        for name in table.header
        if name not in roles
        and not (table.has_header and is_unnamed(name))
        and not names.NO_ANNOTATOR_WORDS.intersection(names.words(name))
    ]


def no_value_column(table: Table, request: Request) -> Exception:
    side = "gold" if request.is_gold else "system"
    advice = ", or give a system's file as well" if request.combined else ""
    return table.error(
        f"It is not clear which of {listed(table.header, 12)} holds the {side}'s answers. "
        f"Name it with --{side}-column{advice}."
    )
