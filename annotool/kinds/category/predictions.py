"""From a system's scores to its labels, and which label is the positive one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from annotool.kinds.cells import label_name
from annotool.kinds.scoring import MISSING, Contest, Outputs, ScoreOptions, Scores
from annotool.kinds.scoring.labels import DEFAULT_THRESHOLD, for_labels
from annotool.model.arrays import BoolArray, FloatArray
from annotool.model.errors import InputError
from annotool.model.estimate import Notice
from annotool.model.phrases import listed

_AFFIRMATIONS = (
    ({"1", "+1"}, {"0", "-1"}),
    ({"true", "t"}, {"false", "f"}),
    ({"yes", "y"}, {"no", "n"}),
    ({"positive", "pos", "p", "+"}, {"negative", "neg", "n", "-"}),
    ({"relevant"}, {"irrelevant"}),
    ({"spam"}, {"ham"}),
)
_NEGATIONS = [f"{word}{joint}" for word in ("not", "non", "no") for joint in ("", " ", "_", "-")]


def positive_label(contest: Contest, labels: Sequence[str]) -> str | None:
    """The one asked for or, of two labels, the one that plainly means yes."""
    if contest.options.positive is not None:
        asked = label_name(contest.options.positive)
        fitting = [asked] if asked in labels else [n for n in labels if n.lower() == asked.lower()]
        if not fitting:
            raise InputError(f"The positive label {asked!r} is none of {listed(labels)}.")
        return fitting[0]
    pair = set(contest.task.label_names or contest.gold.values)
    pair = pair if len(pair) > 1 else set(labels)
    if len(pair) != 2:
        return None
    first, second = pair
    for yes, no in ((first, second), (second, first)):
        if _affirms(yes.lower(), no.lower()):
            return yes
    return None


def _affirms(yes: str, no: str) -> bool:
    if any(no == negation + yes for negation in _NEGATIONS):
        return True
    return any(yes in yeses and no in noes for yeses, noes in _AFFIRMATIONS)


def predictions(
    name: str, system: Outputs, gold: Outputs, options: ScoreOptions
) -> tuple[Outputs, Notice | None]:
    """With a score for every label, and the best label wherever the system gives only scores."""
    labels, scores = system.values, system.scores
    if scores is None:
        return system, None
    if scores.matrix.shape[1] == 1:
        return _from_one_score(name, system, scores, gold, options)
    system = replace(system, scores=for_labels(scores, labels))
    if system.scores is None or (system.value != MISSING).any():
        return system, None
    matrix = system.scores.matrix
    if options.threshold is not None and options.positive is not None and len(labels) == 2:
        positive = labels.index(options.positive)
        best = np.where(matrix[:, positive] >= options.threshold, positive, 1 - positive)
    else:
        given = np.isin(labels, scores.labels or ())
        best = np.where(given, matrix, -np.inf).argmax(axis=1)
    return replace(system, value=np.where(np.isnan(matrix).any(axis=1), MISSING, best)), None


def _from_one_score(
    name: str, system: Outputs, scores: Scores, gold: Outputs, options: ScoreOptions
) -> tuple[Outputs, Notice | None]:
    labels, score = system.values, scores.matrix[:, 0]
    labelled = bool((system.value != MISSING).any())
    about = scores.labels[0] if scores.labels else options.positive
    others = {labels[code] for code in np.unique(gold.value)} if len(labels) > 2 else set(labels)
    if about is None or len(others - {about}) != 1:
        cause = (
            "one score an item has to be about one of two labels. Name that label with "
            "--positive, or give a column of scores for each label."
        )
        if not labelled:
            raise InputError(f"{name}: {cause}")
        return replace(system, scores=None), Notice("score_unused", f"{name}: {cause}")
    yes, no = labels.index(about), labels.index((others - {about}).pop())
    notice = None
    if labelled and not scores.labels and _is_confidence(score, system.value == yes):
        score = np.where(system.value == yes, score, 1 - score)
        message = f"{name}: the score was read as the probability of the label beside it."
        notice = Notice("score_is_confidence", message)
    columns = {yes: score, no: 1 - score}
    matrix = np.stack([columns.get(label, 0 * score) for label in range(len(labels))]).T
    system = replace(system, scores=Scores(labels, matrix))
    if labelled or (options.threshold is None and ((score < 0) | (score > 1)).any()):
        return system, notice
    threshold = DEFAULT_THRESHOLD if options.threshold is None else options.threshold
    value = np.where(np.isnan(score), MISSING, np.where(score >= threshold, yes, no))
    return replace(system, value=value), None


def _is_confidence(score: FloatArray, said_yes: BoolArray) -> bool:
    """The score is that of the likelier label, whichever that is, and so no threshold fits it."""
    known = ~np.isnan(score)
    if not ((score[known] >= DEFAULT_THRESHOLD) & (score[known] <= 1)).all():
        return False
    return bool(score[known & ~said_yes].max(initial=0) >= score[known & said_yes].min(initial=1))
