"""Which column of a table holds the ids, the values, and the scores of each label."""

import re
from collections.abc import Sequence

from annotool.formats.predictions.base import Request
from annotool.formats.spelling import spelling_key
from annotool.formats.tables import Table, names
from annotool.formats.tables.profiles import Profile
from annotool.formats.tables.table import is_unnamed
from annotool.model.messages import listed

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

_SAMPLE = 1_000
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
    if named := [name for name in table.find_all(names.ITEM) if name not in taken]:
        return named[0]
    # A frame's index is an id too, unless the system's merely numbers the rows afresh.
    index = Profile(table.frame[table.header[0]])
    is_index = is_unnamed(index.name) and index.is_unique and not taken
    return index.name if is_index and (request.is_gold or not index.counts_rows) else None


def value_column(table: Table, request: Request, taken: Sequence[str]) -> str | None:
    """None where no name or process of elimination singles one out."""
    if request.column is not None:
        return table.column(request.column)
    own, other = (GOLD, PREDICTED) if request.is_gold else (PREDICTED, GOLD)
    named = table.find_all(own) + ([] if request.is_gold else _predictions(table))
    if request.combined and not request.is_gold:
        return next(iter(named), None)
    if found := [name for name in named if name not in taken]:
        return found[0]
    free = free_columns(table, taken)
    usual = table.find_all((*_EITHER, *(() if request.is_gold else (*SCORE, *RANK))))
    if found := [name for name in usual if name not in taken]:
        if not request.is_gold:
            _refuse_rivals(table, found[0], free)
        return found[0]
    if len(free) == 1:
        return free[0]
    fallback = table.find_all((*names.TEXT, *(() if request.is_gold else other)))
    return None if free else next((name for name in fallback if name not in taken), None)


def _predictions(table: Table) -> list[str]:
    """Columns such as `pred_text` and `bert_prediction`, but not `pred_prob`."""
    about = {*SCORE, *DISTRIBUTION, "confidence", "conf", "time", "id"}
    said = {"pred", "preds", "predicted", "prediction", "predictions", "hyp", "hypothesis"}
    return [n for n in table.header if said & (words := {*names.words(n)}) and not about & words]


def _refuse_rivals(table: Table, column: str, free: Sequence[str]) -> None:
    """A system's file is often the gold's with one more column, and `label` is then the gold."""
    labels = set(table.frame[column].head(_SAMPLE).drop_nulls())
    for name in free:
        own = set(table.frame[name].head(_SAMPLE).drop_nulls())
        if (
            name != column
            and len(own) > 1
            and own <= labels
            and names.key(name) not in SCORE + RANK
        ):
            raise table.error(
                f"Either {column!r} or {name!r} may hold the system's answers. "
                "Name the one with --system-column."
            )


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
        f"It is not clear which column holds the {side}'s answers: the table has "
        f"{listed(table.header, 12)}. Name it with --{side}-column{advice}."
    )
