"""From values as they were written to checked values of a task."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from operator import attrgetter
from typing import Any, NamedTuple, cast

import numpy as np

from annotool import kinds
from annotool.formats.cell_parsing import (
    NOT_A_NUMBER,
    NOT_AVAILABLE,
    doubtful_comma,
    guess_kind,
    list_in,
    number_in,
    separator_in,
    split_labels,
)
from annotool.formats.cells import Cells
from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import LocatedAnswers, answer_keys
from annotool.formats.spelling import spelling_key, spelling_notice, unify
from annotool.kinds import KINDS, Kind, kind_named
from annotool.model.answers import SKIPPED, Answers
from annotool.model.arrays import BoolArray, IntArray
from annotool.model.errors import InputError
from annotool.model.messages import Notice, counted, listed
from annotool.model.task import Label, Task
from annotool.model.values import Spans, Value

_LONGEST_MARK = 5


def normalize(
    pile: LocatedAnswers,
    options: ReadOptions,
    former_names: Mapping[str, str] | None = None,
    coerce: Callable[[Any], Value] | None = None,
) -> tuple[LocatedAnswers, list[Notice]]:
    """The pile's task holds what is known beforehand, with "" for a kind that is not.

    `coerce` stands in for the kind's own, as a system may give values that no annotator can.
    """
    pile = _with_task(pile, _with_declared_labels(pile, options))
    pile, notices = without_missing(pile, options)
    task = task_with_kind(pile, options)
    kind = kind_named(task.kind)
    pile = _with_task(pile, task)
    if not kind.uses_labels and isinstance(pile.answers.values, Cells):
        # A column's distinct cells are texts already.
        return pile, notices
    parse = _parser(pile, kind, options, notices)
    # With a label, whichever it is, a rating takes its values for labels and not for numbers.
    labelled = replace(task, labels=(Label(""),)) if _has_word_grades(pile, kind) else task
    to_value = coerce or partial(kind.coerce, labelled)
    values = _each(pile, pile.answers.values, lambda raw: to_value(parse(raw)))
    names = _label_names(pile, kind, values, former_names or {})
    if notice := spelling_notice(names):
        notices.append(notice)
    if any(spelling != name for spelling, name in names.items()):
        values = [kind.relabel(value, names) for value in values]
    if task.declared:
        _each(pile, values, lambda value: kind.check(task, value))
    else:
        new = sorted(set(names.values()) - set(task.label_names), key=_natural_order)
        task = replace(task, labels=(*task.labels, *map(Label, new)))
    answers = replace(pile.answers, task=task, values=values)
    pile = replace(pile, answers=answers.with_values(values) if _repeat(values) else answers)
    if kind.anchored:
        _check_against_texts(pile, kind)
    return pile, notices


def _with_task(pile: LocatedAnswers, task: Task) -> LocatedAnswers:
    return replace(pile, answers=replace(pile.answers, task=task))


def _with_declared_labels(pile: LocatedAnswers, options: ReadOptions) -> Task:
    task = pile.answers.task
    if not options.labels:
        return task
    if twice := [name for name, count in Counter(options.labels).items() if count > 1]:
        raise InputError(f"--labels lists {listed(twice)} more than once.")
    names = options.labels
    if any(name.startswith("B-") for name in names) and "O" in names:
        from annotool.stats.spans.tags import labels_of

        # These name numbered tags, and the spans have the tags' labels.
        names = (
            labels_of(names) if kind_named(task_with_kind(pile, options).kind).anchored else names
        )
    known = {label.name: label for label in task.labels}
    labels = tuple(known.get(name, Label(name)) for name in names)
    return replace(task, labels=labels, declared=True, scale=None)


def task_with_kind(pile: LocatedAnswers, options: ReadOptions) -> Task:
    task, values = pile.answers.task, pile.answers.values
    if name := options.kind or task.kind:
        kind = kind_named(name)
    elif options.label_separator:
        kind = kinds.MULTILABEL
    else:
        kind = guess_kind(values, len(pile.answers), task.label_names)
        if kind.ordered and not options.level and (code := doubtful_comma(values)) is not None:
            raise pile.error_at_value(
                f"{values[code]!r} may be a number or two labels. "
                "Say which with --kind rating or --kind multilabel.",
                code,
            )
    if kind.single and not kind.ordered and options.level not in (None, "nominal"):
        kind = kinds.RATING
    if kind.name != task.kind and not (task.declared and task.labels and kind.uses_labels):
        task = replace(task, labels=(), declared=False, scale=None)
    return replace(task, kind=kind.name)


def _has_word_grades(pile: LocatedAnswers, kind: Kind) -> bool:
    """Grades in words need an order. Only a program's own labels may wait for one."""
    task, values = pile.answers.task, pile.answers.values
    if not kind.ordered or task.labels or task.scale or not values:
        return False
    if pile.verbatim:
        return any(number_in(value) is None for value in values)
    if all(number_in(value) is None for value in values):
        words = sorted({spelling_key(str(value)) for value in values})
        raise InputError(
            f"The order of the labels {listed(words)} is not known. "
            "Give it, lowest first, with --labels.",
            pile.files[0] if len(pile.files) == 1 else None,
        )
    return False


def _parser(
    pile: LocatedAnswers, kind: Kind, options: ReadOptions, notices: list[Notice]
) -> Callable[[Any], Any]:
    """What turns a cell into something that `kind.coerce` takes."""
    task = pile.answers.task
    if kind.ordered and not task.labels and not pile.verbatim:
        return lambda raw: raw if (number := number_in(raw)) is None else number
    if not kind.uses_labels:
        return lambda raw: raw if isinstance(raw, str | list | dict) else str(raw)
    if kind.single:
        return lambda raw: one[0] if len(one := _as_list(raw, pile) or []) == 1 else raw
    separators = [options.label_separator] if options.label_separator else []
    if kind.several and not separators and not pile.verbatim:
        cells = [v for v in pile.answers.values if isinstance(v, str) and list_in(v) is None]
        separators = _separators([c for c in cells if c not in task.label_names], task)
        if len(separators) > 1 or not (options.kind or separators in ([], ["|"])):
            between = " or ".join(map(repr, separators))
            message = f"Cells were read as lists of labels, with {between} between them."
            notices.append(Notice("label_separator", message))

    def entries(raw: Any) -> Any:
        if (found := _as_list(raw, pile)) is not None:
            return found
        return _split([raw], separators, task) if separators and isinstance(raw, str) else raw

    return entries


def _separators(cells: list[str], task: Task) -> list[str]:
    """One annotator may type "a; b" and another "a, b"."""
    found: list[str] = []
    while separator := separator_in(cells, surely_several=not found):
        found.append(separator)
        parts = dict.fromkeys(_split(cells, [separator], task))
        cells = [part for part in parts if separator not in part]
    return found


def _split(cells: list[str], separators: Sequence[str], task: Task) -> list[str]:
    for separator in separators:
        cells = [
            label
            for cell in cells
            for label in ([cell] if cell in task.label_names else split_labels(cell, separator))
        ]
    return cells


def _as_list(raw: Any, pile: LocatedAnswers) -> list[Any] | None:
    is_exact = isinstance(raw, str) and (pile.verbatim or raw in pile.answers.task.label_names)
    return None if is_exact else list_in(raw)


def _each(
    pile: LocatedAnswers, values: Sequence[Any], convert: Callable[[Any], Value]
) -> list[Value]:
    converted: list[Value] = []
    try:
        for value in values:
            converted.append(convert(value))
    except InputError as error:
        raise pile.error_at_value(str(error.cause), len(converted)) from None
    return converted


def _label_names(
    pile: LocatedAnswers, kind: Kind, values: Sequence[Value], former_names: Mapping[str, str]
) -> dict[str, str]:
    """The task's name for each label as it is written. Of new spellings, the commonest wins."""
    known = pile.answers.task.label_names
    spellings = kind.labels_among(values)
    if len(set(map(spelling_key, spellings))) < len(spellings):
        uses: Counter[str] = Counter()
        for value, count in zip(values, pile.uses().tolist(), strict=True):
            uses.update(dict.fromkeys(kind.labels_in(value), count))
        spellings.sort(key=lambda spelling: -uses[spelling])
    names = unify(spellings, dict.fromkeys([*known, *former_names]))
    if pile.verbatim:
        exact = {*known, *former_names}
        names = {s: name if name in exact and s not in exact else s for s, name in names.items()}
    return {s: former_names.get(name, name) for s, name in names.items()}


def _natural_order(label: str) -> tuple[bool, float, str, str]:
    number = number_in(label)
    return number is None, number or 0, label.casefold(), label


def _repeat(values: Sequence[Value]) -> bool:
    return len(set(values)) < len(values)


def _check_against_texts(pile: LocatedAnswers, kind: Kind) -> None:
    answers, texts = pile.answers, pile.answers.items.texts
    if texts is None:
        return
    values = cast(Sequence[Spans], answers.values)
    # SKIPPED is -1, so it finds the last place.
    reach = np.array([*(max(map(attrgetter("end"), spans), default=0) for spans in values), 0])
    length = np.array([np.inf if text is None else len(text) for text in texts])
    for row in np.flatnonzero(reach[answers.value] > length[answers.item]).tolist():
        item = answers.item[row]
        try:
            kind.check(answers.task, values[answers.value[row]], texts[item])
        except InputError as error:
            cause = f"In the item {answers.items.ids[item]!r}: {error.cause}"
            raise pile.error_at_row(cause, row) from None


def without_missing(
    pile: LocatedAnswers, options: ReadOptions
) -> tuple[LocatedAnswers, list[Notice]]:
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


def _usual_marks(pile: LocatedAnswers, short: Mapping[int, str], blank: set[int]) -> set[int]:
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


class Resolved(NamedTuple):
    answers: Answers
    duplicate: int = 0
    replaced: int = 0
    notices: tuple[Notice, ...] = ()


def resolve_repeats(pile: LocatedAnswers) -> Resolved:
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


def _has_a_row_a_label(pile: LocatedAnswers) -> bool:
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


def resolve_gold(pile: LocatedAnswers) -> Resolved:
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
