"""Which answers each figure may use. No use case filters answers by itself.

A team's own workflow selects answers: a tie-break exists only because others disagreed, and a
redo only after feedback. Counted as independent, they would make up agreement that is not there.

    independent   agreement and its breakdowns
    revised       the second agreement figure, with the changes that were made after feedback
    votes         gold rules, disputes and label counts
    repeats       each annotator against their own earlier answer
    given_for     audits, controls and practice
    of_models     predictions
    counting      exports

Only `of_models` has models' answers, and none has the work of excluded annotators or answers on
retired items.
"""

from collections.abc import Collection
from dataclasses import replace
from functools import reduce

import numpy as np

from annotool.model.answers import Answers
from annotool.model.arrays import MISSING, BoolArray, IntArray
from annotool.model.batch import Purpose

# What a person's first answer on an item can be.
FIRST_PURPOSES = (Purpose.INDEPENDENT, Purpose.TIE_BREAK)
VOTING_PURPOSES = (*FIRST_PURPOSES, Purpose.REDO)

# Extra answers count as tie-breaks where chance explains their place less often than this.
_TIE_BREAK_LEVEL = 0.01
_CHOICE_LEVEL = 0.05


def votes(answers: Answers) -> Answers:
    """Each person's last word on each item: tie-breaks, redone and assisted answers included."""
    rows = _given(answers) & _is_for(answers, VOTING_PURPOSES)
    return _latest(answers, _without(rows, answers.replaced))


def independent(answers: Answers) -> Answers:
    """The answers that people gave unprompted, as they stood before any feedback."""
    first = _first_answers(answers)
    extra = unrecorded_tie_breaks(first)
    return first.where(~extra) if extra.any() else first


def revised(answers: Answers) -> Answers | None:
    """`independent`, each replaced by its latest redo. None where none was redone."""
    if not _has_history(answers):
        return None
    redone = _given(answers) & _is_for(answers, [Purpose.REDO])
    if not redone.any():
        return None
    rows = np.isin(_units(answers), _units(independent(answers)))
    if not (rows & redone).any():
        return None
    return votes(answers.where(rows))


def repeats(answers: Answers) -> Answers:
    """Unassisted first answers and their hidden repeats, with their rounds."""
    rows = _given(answers) & _is_for(answers, (*FIRST_PURPOSES, Purpose.REPEAT))
    return answers.where(_without(rows & _before_feedback(answers), answers.assisted))


def given_for(answers: Answers, purpose: Purpose) -> Answers:
    """Each person's latest answer on each item that was asked for with this purpose."""
    rows = _given(answers) & _is_for(answers, [purpose])
    return _latest(answers, _without(rows, answers.replaced))


def of_models(answers: Answers) -> Answers:
    """Each model's answer on each item that is not retired."""
    rows = (answers.value != MISSING) & (False if answers.by_model is None else answers.by_model)
    return _latest(answers, _without(rows, answers.excluded, answers.retired, answers.replaced))


def counting(answers: Answers) -> Answers:
    """The answers and skips that any figure about people may use, whatever their purpose."""
    rows = _without(np.ones(len(answers), bool), *_set_aside(answers))
    return answers if rows.all() else answers.where(rows)


def first_skips(answers: Answers) -> Answers:
    """The skips that stand where a vote was asked for."""
    rows = (answers.value == MISSING) & _is_for(answers, FIRST_PURPOSES)
    return answers.where(_without(rows, *_set_aside(answers), answers.replaced))


def left_out_of_agreement(answers: Answers) -> dict[str, int]:
    """How many answers `independent` leaves out, by cause. The first cause that fits counts."""
    others = [p for p in Purpose if p is not Purpose.INDEPENDENT] if _has_history(answers) else []
    causes = {
        "retired": answers.retired,
        "excluded": answers.excluded,
        "model": answers.by_model,
        **{p.word: _is_for(answers, [p]) for p in others},
        "assisted": answers.assisted,
    }
    rest = (answers.value != MISSING) & _before_feedback(answers)
    counts = {}
    for cause, column in causes.items():
        if column is not None:
            counts[cause] = int(np.count_nonzero(rest & column))
            rest &= ~column
    inferred = unrecorded_tie_breaks(_first_answers(answers))
    counts["inferred_tie_break"] = int(np.count_nonzero(inferred))
    return {cause: count for cause, count in counts.items() if count}


def chosen_by_disagreement(votes: Answers, items: IntArray) -> bool:
    """Whether these items are disputed more often than the rest, by Fisher's exact test.

    A figure for such items, or for the rest, describes the choice and not the annotators.
    """
    size, disputed = _sizes_and_disputes(votes)
    chosen = np.isin(np.arange(len(size)), items)
    ours, others = disputed[chosen & (size > 1)], disputed[~chosen & (size > 1)]
    if not ours.any():
        return False
    if not others.any():
        return True
    return _fisher_tail(int(ours.sum()), len(ours), int(others.sum()), len(others)) < _CHOICE_LEVEL


def unrecorded_tie_breaks(first: Answers) -> BoolArray:
    """The rows that the data show to be tie-breaks, though nothing recorded them as such.

    Let k be the most answers that any unanimous item has. The items with more than k are all
    disputed. If their first k answers are also disputed more often than chance allows, by
    Fisher's exact test against the items with exactly k, then the later answers are tie-breaks.
    """
    none = np.zeros(len(first), bool)
    if len(first) == len(first.items) * len(first.annotators):
        # Everyone answered everything.
        return none
    size = np.bincount(first.item)
    if not len(size) or size.max() < 3 or size[size > 1].min() == size.max():
        return none
    _, disputed = _sizes_and_disputes(first)
    base = int(size[~disputed].max(initial=0))
    if base < 2 or base == size.max():
        return none

    rows = _in_order_given(first, size[first.item] > base)
    item, value = first.item[rows], first.value[rows]
    start = np.searchsorted(item, item)
    place, differs = np.arange(len(rows)) - start, value != value[start]
    disputed_early = len(np.unique(item[differs & (place < base)]))
    # One unanimous item is left out, since k was chosen so that there is one.
    plain, plain_disputed = int((size == base).sum()) - 1, int((disputed & (size == base)).sum())
    chance = _fisher_tail(disputed_early, int((size > base).sum()), plain_disputed, plain)
    if chance >= _TIE_BREAK_LEVEL:
        return none

    # Where a file hides the order, the first answer that differs must have come in time.
    dissent = np.flatnonzero(differs)[np.unique(item[differs], return_index=True)[1]]
    late = dissent[place[dissent] >= base]
    extra = place >= base
    extra[late], extra[start[late] + base - 1] = False, True
    return np.isin(np.arange(len(first)), rows[extra])


def _sizes_and_disputes(votes: Answers) -> tuple[IntArray, BoolArray]:
    """For each item up to the last that has a vote: how many it has, and whether they differ."""
    size = np.bincount(votes.item)
    some_value = np.zeros(len(size), votes.value.dtype)
    some_value[votes.item] = votes.value
    return size, np.bincount(votes.item, votes.value != some_value[votes.item]) > 0


def _in_order_given(answers: Answers, chosen: BoolArray) -> IntArray:
    """The chosen rows by item and then by time, but whoever has no other rows comes last."""
    rows = np.flatnonzero(chosen)
    only_here = ~np.isin(answers.annotator[rows], answers.annotator[~chosen])
    times = () if answers.answered_at is None else (answers.answered_at[rows],)
    return rows[np.lexsort((*times, only_here, answers.item[rows]))]


def _fisher_tail(hits: int, count: int, other_hits: int, other_count: int) -> float:
    """The chance of at least `hits` among `count`, if both groups have the same rate.

    >>> round(_fisher_tail(4, 4, 0, 4) * 70, 9)
    1.0
    """
    # scipy.stats has this, but takes longer to import than most jobs that need it take in all.
    from scipy.special import betaln, softmax

    total = hits + other_hits
    ours = np.arange(max(0, total - other_count), min(total, count) + 1)
    others = total - ours
    ways = -betaln(ours + 1, count - ours + 1) - betaln(others + 1, other_count - others + 1)
    return float(softmax(ways)[ours >= hits].sum())


def _first_answers(answers: Answers) -> Answers:
    rows = _given(answers)
    if _has_history(answers):
        rows &= _is_for(answers, [Purpose.INDEPENDENT]) & _before_feedback(answers)
    return _latest(answers, _without(rows, answers.assisted))


def _has_history(answers: Answers) -> bool:
    """Whether any row can be other than a first answer that stands. In most files none can."""
    return any(column is not None for column in (answers.round, answers.purpose, answers.replaced))


def _before_feedback(answers: Answers) -> BoolArray:
    """The rows that stand, and those that stood until a redo replaced them."""
    if answers.replaced is None:
        return np.ones(len(answers), bool)
    redo = _is_for(answers, [Purpose.REDO])
    units = _units(answers)
    overruled = np.flatnonzero(answers.replaced & _is_for(answers, FIRST_PURPOSES))[::-1]
    last = overruled[np.unique(units[overruled], return_index=True)[1]]
    stands = ~answers.replaced & _is_for(answers, FIRST_PURPOSES)
    rows: BoolArray = ~answers.replaced
    rows[last] = np.isin(units[last], units[redo]) & ~np.isin(units[last], units[stands])
    return rows


def _latest(answers: Answers, rows: BoolArray) -> Answers:
    """Of these rows, the one of the highest round for each item and annotator."""
    chosen = answers if rows.all() else answers.where(rows)
    if chosen.round is not None and chosen.round.max(initial=1) > 1:
        order = np.argsort(-chosen.round, kind="stable")
        chosen = chosen.where(np.sort(order[np.unique(_units(chosen)[order], True)[1]]))
    return replace(chosen, round=None, replaced=None)


def _units(answers: Answers) -> IntArray:
    return answers.item.astype(np.int64) * len(answers.annotators) + answers.annotator


def _given(answers: Answers) -> BoolArray:
    return _without(answers.value != MISSING, *_set_aside(answers))


def _set_aside(answers: Answers) -> tuple[BoolArray | None, ...]:
    """The flags that keep a row out of every figure about people."""
    return answers.by_model, answers.excluded, answers.retired


def _is_for(answers: Answers, purposes: Collection[Purpose]) -> BoolArray:
    recorded = answers.purposes
    return reduce(np.logical_or, (recorded == purpose.value for purpose in purposes))


def _without(rows: BoolArray, *flags: BoolArray | None) -> BoolArray:
    """Those of the rows that have none of the flags."""
    for flag in flags:
        if flag is not None:
            rows = rows & ~flag
    return rows
