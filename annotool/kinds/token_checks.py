"""Checks that a system has tagged the same tokens as the gold."""

from collections.abc import Sequence

import numpy as np

from annotool.kinds.scoring import ScoringInput
from annotool.model.arrays import IntArray
from annotool.model.errors import InputError
from annotool.model.messages import Notice, counted


def refuse_other_lengths(
    inputs: ScoringInput, name: str, rows: IntArray, gold: IntArray, system: IntArray
) -> None:
    """`gold` and `system` have the number of tokens in each of the `rows`."""
    if len(unequal := np.flatnonzero(gold != system)):
        first = unequal[0]
        raise InputError(
            "sentence_length",
            "{name}: the sentence {sentence!r} has {tokens}, and in the gold it has {gold:,}.",
            name=name,
            sentence=inputs.items.ids[rows[first]],
            tokens=counted(int(system[first]), "token"),
            gold=int(gold[first]),
        )


def other_tokens_notices(
    inputs: ScoringInput, name: str, differing: Sequence[tuple[int, str, str]]
) -> list[Notice]:
    """`differing` has the row, the gold's token and the system's, wherever those two differ."""
    if not differing:
        return []
    row, gold, predicted = differing[0]
    notice = Notice(
        "tokens_differ",
        "{name} differs from the gold in {tokens}, first in the sentence {sentence!r}: "
        "{predicted!r} for {gold!r}. Tags go by position.",
        name=name,
        tokens=counted(len(differing), "token"),
        sentence=inputs.items.ids[row],
        predicted=predicted,
        gold=gold,
    )
    return [notice]
