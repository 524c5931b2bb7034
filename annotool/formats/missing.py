"""Cells that say "no answer" in some other way than by being empty."""

from collections.abc import Mapping, Sequence
from typing import Any

from annotool.formats.options import ReadOptions
from annotool.formats.pile import Pile
from annotool.formats.spelling import spelling_key
from annotool.formats.typing_habits import NOT_A_NUMBER, NOT_AVAILABLE, list_in, number_in
from annotool.kinds import KINDS
from annotool.model.messages import Notice, counted, listed

_LONGEST_MARK = 5


def without_missing(pile: Pile, options: ReadOptions) -> tuple[Pile, list[Notice]]:
    values = pile.answers.values
    short = {} if pile.verbatim else _short_cells(values)
    blank = {code for code, cell in short.items() if not cell}
    if options.missing is not None:
        marks = set(map(spelling_key, options.missing))
        missing = {code for code, v in enumerate(values) if spelling_key(str(v)) in marks} - blank
    else:
        missing = _usual_marks(pile, short, blank)
    rest = pile.without_values(blank | missing)
    if not missing:
        return rest, []
    found = dict.fromkeys(str(values[code]).strip() for code in sorted(missing))
    cells = counted(int(pile.uses()[list(missing)].sum()), "cell")
    return rest, [Notice("missing_marks", f"{cells} with {listed(found)} counted as no answer.")]


def _short_cells(values: Sequence[Any]) -> dict[int, str]:
    """By their codes, those that are short enough to be blank or a mark."""
    return {
        code: cell.casefold()
        for code, value in enumerate(values)
        if isinstance(value, str) and len(cell := value.strip()) <= _LONGEST_MARK
    }


def _usual_marks(pile: Pile, short: Mapping[int, str], blank: set[int]) -> set[int]:
    task, values = pile.answers.task, pile.answers.values
    usual = NOT_A_NUMBER - set(map(spelling_key, task.label_names))
    marks = {code for code, cell in short.items() if cell in usual}
    others = (v for code, v in enumerate(values) if code not in marks and code not in blank)
    if not marks or all(number_in(v) is not None or list_in(v) is not None for v in others):
        return marks
    if task.kind in KINDS and not KINDS[task.kind].uses_labels:
        return set()
    unsettled = {code for code in marks if short[code] in NOT_AVAILABLE}
    if unsettled and not task.declared:
        mark = str(values[min(unsettled)]).strip()
        raise pile.error_at_value(
            f"{mark!r} may be a label, or may mean no answer. For no answer, give "
            f"--missing '{mark}'. For a label, give --missing '' or list it in --labels.",
            min(unsettled),
        )
    return unsettled
