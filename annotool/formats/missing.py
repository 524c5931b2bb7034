"""Cells that say "no answer" in some other way than by being empty."""

from collections.abc import Sequence
from typing import Any

from annotool.formats.options import ReadOptions
from annotool.formats.pile import Pile
from annotool.formats.spelling import spelling_key
from annotool.formats.typing_habits import NOT_A_NUMBER, NOT_AVAILABLE, list_in, number_in
from annotool.kinds import KINDS
from annotool.model.estimate import Notice
from annotool.model.phrases import counted, listed

_LONGEST_MARK = 5


def without_missing(pile: Pile, options: ReadOptions) -> tuple[Pile, list[Notice]]:
    if not pile.verbatim:
        pile = pile.without_values([_is_blank(value) for value in pile.answers.values])
    values = pile.answers.values
    if options.missing is not None:
        marks = set(map(spelling_key, options.missing))
        missing = [spelling_key(str(value)) in marks for value in values]
    else:
        missing = [] if pile.verbatim else _usual_marks(pile)
    rest = pile.without_values(missing)
    if rest is pile:
        return pile, []
    found = dict.fromkeys(
        str(v).strip() for v, is_mark in zip(values, missing, strict=True) if is_mark
    )
    cells = counted(len(pile.answers) - len(rest.answers), "cell")
    return rest, [Notice("missing_marks", f"{cells} with {listed(found)} counted as no answer.")]


def _is_blank(value: Any) -> bool:
    return isinstance(value, str) and not value.strip()


def _usual_marks(pile: Pile) -> list[bool]:
    task, values = pile.answers.task, pile.answers.values
    labels = set(map(spelling_key, task.label_names))
    marks = [
        key
        if isinstance(value, str)
        and len(key := value.strip().casefold()) <= _LONGEST_MARK
        and key in NOT_A_NUMBER
        and key not in labels
        else None
        for value in values
    ]
    if not any(marks):
        return []
    if _cannot_be_words([value for value, mark in zip(values, marks, strict=True) if not mark]):
        return [mark is not None for mark in marks]
    unsettled = [mark in NOT_AVAILABLE for mark in marks]
    if task.kind in KINDS and not KINDS[task.kind].uses_labels:
        return []
    if any(unsettled) and not task.declared:
        code = unsettled.index(True)
        mark = str(values[code]).strip()
        raise pile.error_at_value(
            f"{mark!r} may be a label, or may mean no answer. For no answer, give "
            f"--missing '{mark}'. For a label, give --missing '' or list it in --labels.",
            code,
        )
    return unsettled


def _cannot_be_words(values: Sequence[Any]) -> bool:
    return all(number_in(value) is not None or list_in(value) is not None for value in values)
