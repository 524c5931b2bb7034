"""An annotator who answered one item more than once: the later row counts."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from annotool.formats.pile import Pile, answer_keys
from annotool.kinds import kind_named
from annotool.model.answers import SKIPPED, Answers
from annotool.model.arrays import BoolArray, IntArray
from annotool.model.messages import Notice, counted


class Resolved(NamedTuple):
    answers: Answers
    duplicate: int = 0
    replaced: int = 0
    notices: tuple[Notice, ...] = ()


def resolve_repeats(pile: Pile) -> Resolved:
    """Drop each row that the next one only repeats, and mark the other early ones as history."""
    answers = pile.answers
    keys = answer_keys(answers)
    if (keys[1:] > keys[:-1]).all() or np.diff(np.sort(keys)).all():
        return Resolved(answers)
    if _has_a_row_a_label(pile):
        return _gathered(answers, keys)
    order = np.argsort(keys, kind="stable")
    followed = np.flatnonzero(np.diff(keys[order]) == 0)
    earlier, later = order[followed], order[followed + 1]
    same = answers.value[earlier] == answers.value[later]
    duplicate, replaced = np.zeros((2, len(answers)), dtype=bool)
    duplicate[earlier[same]], replaced[earlier[~same]] = True, True
    duplicates, changes = int(same.sum()), int((~same).sum())
    notices = []
    if duplicates:
        cause = f"{counted(duplicates, 'duplicate answer')} counted once; this is the first."
        notices.append(Notice("duplicates", str(pile.error_at_row(cause, later[same].min()))))
    if changes:
        cause = (
            f"{counted(changes, 'answer')} replaced an earlier one by the same annotator to the "
            "same item; this is the first. The later one counts, and the earlier is history."
        )
        if changes * 10 > len(answers) and not pile.verbatim:
            cause += " If each row is one of several labels, give --kind multilabel."
        notices.append(Notice("replaced", str(pile.error_at_row(cause, later[~same].min()))))
        answers = replace(answers, replaced=replaced)
    return Resolved(answers.where(~duplicate), duplicates, changes, tuple(notices))


def _has_a_row_a_label(pile: Pile) -> bool:
    """Several labels are allowed, yet no cell of the one table has more than one."""
    kind = kind_named(pile.answers.task.kind)
    if not kind.several or pile.verbatim or pile.file is not None:
        return False
    return all(len(list(kind.labels_in(value))) < 2 for value in pile.answers.values)


def _gathered(answers: Answers, keys: IntArray) -> Resolved:
    kind = kind_named(answers.task.kind)
    _, first, place = np.unique(keys, return_index=True, return_inverse=True)
    labels: list[list[str]] = [[] for _ in first]
    for owner, code in zip(place.tolist(), answers.value.tolist(), strict=True):
        labels[owner] += () if code == SKIPPED else kind.labels_in(answers.values[code])
    own = answers.where(first)
    codes = np.where(own.value == SKIPPED, SKIPPED, np.arange(len(first)))
    whole = replace(own, value=codes).with_values([kind.coerce(own.task, each) for each in labels])
    message = f"{len(answers):,} rows of one label each make {counted(len(whole), 'answer')}."
    return Resolved(whole, notices=(Notice("rows_gathered", message),))


def resolve_gold(pile: Pile) -> Resolved:
    """An item may repeat its gold value, as a long table does. Only texts may have several."""
    answers = pile.answers
    pairs = answers.item.astype(np.int64) * (len(answers.values) + 1) + answers.value + 1
    pile = pile.where(_is_first(pairs))
    again = np.flatnonzero(~_is_first(pile.answers.item))
    if len(again) and kind_named(answers.task.kind).uses_labels:
        id = answers.items.ids[pile.answers.item[again[0]]]
        raise pile.error_at_row(f"The item {id!r} came before with another gold value.", again[0])
    return Resolved(pile.answers, duplicate=len(answers) - len(pile.answers))


def _is_first(keys: IntArray) -> BoolArray:
    first = np.zeros(len(keys), dtype=bool)
    first[np.unique(keys, return_index=True)[1]] = True
    return first
