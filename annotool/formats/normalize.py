"""From values as they were written to checked values of a task."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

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
from annotool.formats.options import ReadOptions
from annotool.formats.raw_answers import LocatedAnswers, answer_keys
from annotool.formats.spelling import spelling_key, spelling_notice, unify
from annotool.formats.token_alignment import are_tags, check_tags
from annotool.kinds import KINDS, Kind, kind_named
from annotool.kinds.base import Form
from annotool.model.answers import SKIPPED, Answers
from annotool.model.arrays import BoolArray, IntArray
from annotool.model.coded_tuples import CodedTuples
from annotool.model.columnar import Columnar
from annotool.model.errors import InputError
from annotool.model.messages import Choice, Message, Notice, counted, listed
from annotool.model.task import Label, Task
from annotool.model.values import SpanList, Value

_MAX_MARK_LENGTH = 5
# What databases and statistics programs write for no answer.
_MISSING_CODES = frozenset({"NULL", "\\N", "-99", "-999", "-9999"})


def normalize(
    located: LocatedAnswers,
    options: ReadOptions,
    former_names: Mapping[str, str] | None = None,
    coerce: Callable[[Any], Value] | None = None,
) -> tuple[LocatedAnswers, list[Notice]]:
    """The answers' task holds what is known beforehand, with "" for a kind that is not.

    `coerce` stands in for the kind's own, as a system may give values that no annotator can.
    """
    located = _with_task(located, _with_declared_labels(located, options))
    located, notices = _without_missing(located, options)
    task = task_with_kind(located, options)
    kind = kind_named(task.kind)
    located = _with_task(located, task)
    parse = _parser(located, kind, options, notices)
    # With a label, whichever it is, a rating takes its values for labels and not for numbers.
    labelled = replace(task, labels=(Label(""),)) if _has_word_grades(located, kind) else task
    to_value = coerce or partial(kind.coerce, labelled)
    cells = located.answers.values
    values = kind.coerce_cells(cells) or _each(located, cells, lambda raw: to_value(parse(raw)))
    names = _label_names(located, kind, values, former_names or {})
    if notice := spelling_notice(names):
        notices.append(notice)
    if any(spelling != name for spelling, name in names.items()):
        values = kind.relabel_all(values, names)
    if not task.declared:
        new = sorted(set(names.values()) - set(task.label_names), key=_natural_order)
        task = replace(task, labels=(*task.labels, *map(Label, new)))
    task = kind.extend_task(task, values)
    has_strays = task.declared and not set(names.values()) <= set(task.label_names)
    # Cells that were read together hold nothing but labels to check.
    is_checked = isinstance(values, CodedTuples) and not has_strays
    if (task.declared or task.attributes or task.relations) and not is_checked:
        _each(located, values, lambda value: kind.check(task, value))
    located = replace(located, answers=located.answers.with_values(values, task))
    if Form.OFFSETS in kind.forms:
        _check_against_texts(located, kind)
    if kind.is_tag_per_token and coerce is None:
        check_tags(located, kind)
    return located, notices


def _with_task(located: LocatedAnswers, task: Task) -> LocatedAnswers:
    return replace(located, answers=replace(located.answers, task=task))


def _with_declared_labels(located: LocatedAnswers, options: ReadOptions) -> Task:
    task = located.answers.task
    if not options.labels:
        return task
    if twice := [name for name, count in Counter(options.labels).items() if count > 1]:
        raise InputError(
            "label_twice", "{option.labels} lists {labels} more than once.", labels=listed(twice)
        )
    names = options.labels
    if any(name.startswith("B-") for name in names) and "O" in names:
        from annotool.stats.spans.tags import labels_of

        # These name numbered tags, and the spans have the tags' labels.
        if Form.OFFSETS in kind_named(task_with_kind(located, options).kind).forms:
            names = labels_of(names)
    known = {label.name: label for label in task.labels}
    labels = tuple(known.get(name, Label(name)) for name in names)
    return replace(task, labels=labels, declared=True, scale=None)


def task_with_kind(located: LocatedAnswers, options: ReadOptions) -> Task:
    task, values = located.answers.task, located.answers.values
    if name := options.kind or task.kind:
        kind = kind_named(name)
    elif options.label_separator:
        kind = kinds.MULTILABEL
    else:
        kind = guess_kind(values, len(located.answers), task.label_names)
        if Form.LABELS in kind.forms and are_tags(located.answers):
            kind = kinds.TOKENS
        is_number = Form.NUMBER in kind.forms and not options.level
        if is_number and (code := doubtful_comma(values)) is not None:
            cause = Message(
                "number_or_labels", "{cell!r} may be a number or two labels.", cell=values[code]
            )
            choices = [
                Choice(
                    Message("number", "The comma is a decimal point:"), {"kind": kinds.RATING.name}
                ),
                Choice(Message("labels", "It separates labels:"), {"kind": kinds.MULTILABEL.name}),
            ]
            raise located.error_at_value(cause, code, choices)
    if kind.forms == (Form.LABEL,) and options.level not in (None, "nominal"):
        kind = kinds.RATING
    if kind.name != task.kind and not (task.declared and task.labels and kind.uses_labels):
        task = replace(task, labels=(), declared=False, scale=None)
    return replace(task, kind=kind.name)


def _has_word_grades(located: LocatedAnswers, kind: Kind) -> bool:
    """Grades in words need an order. Only a program's own labels may wait for one."""
    task, values = located.answers.task, located.answers.values
    if Form.NUMBER not in kind.forms or task.labels or task.scale or not values:
        return False
    if located.verbatim:
        return any(number_in(value) is None for value in values)
    if all(number_in(value) is None for value in values):
        words = sorted({spelling_key(str(value)) for value in values})
        raise InputError(
            "order_unknown",
            "The order of the labels {labels} is not known. "
            "Give it, lowest first, with {option.labels}.",
            labels=listed(words),
            file=located.files[0] if len(located.files) == 1 else None,
        )
    return False


def _parser(
    located: LocatedAnswers, kind: Kind, options: ReadOptions, notices: list[Notice]
) -> Callable[[Any], Any]:
    """What turns a cell into something that `kind.coerce` takes."""
    task = located.answers.task
    form = kind.form(task)
    if Form.NUMBER in kind.forms and not task.labels and not located.verbatim:
        return lambda raw: raw if (number := number_in(raw)) is None else number
    if form is Form.TEXT:
        return lambda raw: raw if isinstance(raw, str | list | dict) else str(raw)
    if form in (Form.LABEL, Form.NUMBER):
        return lambda raw: one[0] if len(one := _as_list(raw, located) or []) == 1 else raw
    separators = [options.label_separator] if options.label_separator else []
    if form is Form.LABELS and not separators and not located.verbatim:
        cells = [v for v in located.answers.values if isinstance(v, str) and list_in(v) is None]
        separators = _separators([c for c in cells if c not in task.label_names], task)
        if len(separators) > 1 or not (options.kind or separators in ([], ["|"])):
            notice = Notice(
                "label_separator",
                "Cells were read as lists of labels, with {between} between them.",
                between=" or ".join(map(repr, separators)),
            )
            notices.append(notice)

    def entries(raw: Any) -> Any:
        if (found := _as_list(raw, located)) is not None:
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


def _as_list(raw: Any, located: LocatedAnswers) -> list[Any] | None:
    is_exact = isinstance(raw, str) and (
        located.verbatim or raw in located.answers.task.label_names
    )
    return None if is_exact else list_in(raw)


def _each(
    located: LocatedAnswers, values: Sequence[Any], convert: Callable[[Any], Value]
) -> list[Value]:
    converted: list[Value] = []
    try:
        for value in values:
            converted.append(convert(value))
    except InputError as error:
        raise located.error_at_value(error.cause, len(converted)) from None
    return converted


def _label_names(
    located: LocatedAnswers, kind: Kind, values: Sequence[Value], former_names: Mapping[str, str]
) -> dict[str, str]:
    """The task's name for each label as it is written. Of new spellings, the commonest wins."""
    known = located.answers.task.label_names
    spellings = kind.labels_among(values)
    if len(set(map(spelling_key, spellings))) < len(spellings):
        uses: Counter[str] = Counter()
        for value, count in zip(values, located.uses().tolist(), strict=True):
            uses.update(dict.fromkeys(kind.labels_in(value), count))
        spellings.sort(key=lambda spelling: -uses[spelling])
    names = unify(spellings, dict.fromkeys([*known, *former_names]))
    if located.verbatim:
        exact = {*known, *former_names}
        names = {s: name if name in exact and s not in exact else s for s, name in names.items()}
    return {s: former_names.get(name, name) for s, name in names.items()}


def _natural_order(label: str) -> tuple[bool, float, str, str]:
    number = number_in(label)
    return number is None, number or 0, label.casefold(), label


def _check_against_texts(located: LocatedAnswers, kind: Kind) -> None:
    answers, texts = located.answers, located.answers.items.texts
    if texts is None:
        return
    values = CodedTuples.of(answers.values)
    # SKIPPED is -1, so it finds the last place.
    reach = np.zeros(len(values) + 1)
    np.maximum.at(reach, values.owner, SpanList.of(values.entries).end.astype(float)[values.code])
    length = np.array([np.inf if text is None else len(text) for text in texts])
    for row in np.flatnonzero(reach[answers.value] > length[answers.item]).tolist():
        item = answers.item[row]
        try:
            kind.check(answers.task, values[answers.value[row]], texts[item])
        except InputError as error:
            cause = Message(
                error.code,
                "In the item {id!r}: {cause}",
                id=answers.items.ids[item],
                cause=error.cause,
            )
            raise located.error_at_row(cause, row) from None


def _without_missing(
    located: LocatedAnswers, options: ReadOptions
) -> tuple[LocatedAnswers, list[Notice]]:
    values = located.answers.values
    short = {} if located.verbatim else _short_cells(values)
    blank = {code for code, cell in short.items() if not cell}
    if options.missing is not None:
        missing = _spelled_as(values, set(map(spelling_key, options.missing))) - blank
    else:
        missing = _usual_marks(located, short, blank)
    rest = located.without_values(blank | missing)
    if not missing:
        return rest, []
    found = dict.fromkeys(str(values[code]).strip() for code in sorted(missing))
    cells = counted(int(located.uses()[list(missing)].sum()), "cell")
    template = "{cells} with {marks} counted as no answer."
    return rest, [Notice("missing_marks", template, cells=cells, marks=listed(found))]


def _spelled_as(values: Sequence[Any], keys: set[str]) -> set[int]:
    """Their codes. Lists can be many, and are passed over unless a key looks like one."""
    other = () if any(key.startswith("[") for key in keys) else ("[",)
    cells = enumerate(map(str, values))
    return {code for code, c in cells if not c.startswith(other) and spelling_key(c) in keys}


def _short_cells(values: Sequence[Any]) -> dict[int, str]:
    """By their codes, those that are short enough to be blank or a mark."""
    if isinstance(values, CodedTuples):
        return {}
    cells: Iterable[tuple[int, Any]] = enumerate(values)
    if isinstance(values, Columnar):
        rows = _may_be_short(values)
        cells = zip(rows.tolist(), values.take(rows), strict=True)
    return {
        code: cell.casefold()
        for code, value in cells
        if isinstance(value, str) and len(cell := value.strip()) <= _MAX_MARK_LENGTH
    }


def _may_be_short(cells: Sequence[str]) -> IntArray:
    from annotool.model.text_column import TextColumn

    space = r"[\s\x1c-\x1f]*"
    pattern = f"(?s)^{space}.{{0,{_MAX_MARK_LENGTH}}}{space}$"
    return TextColumn.of(cells).series.str.contains(pattern).arg_true().to_numpy()


def _usual_marks(located: LocatedAnswers, short: Mapping[int, str], blank: set[int]) -> set[int]:
    task, values = located.answers.task, located.answers.values
    usual = NOT_A_NUMBER - set(map(spelling_key, task.label_names))
    marks = {code for code, cell in short.items() if cell in usual}
    codes = _MISSING_CODES.difference(task.label_names)
    doubtful = {code for code in short if str(values[code]).strip() in codes}
    taken = marks | doubtful | blank
    others = (v for code, v in enumerate(values) if code not in taken)
    is_numeric = bool(taken) and all(
        number_in(v) is not None or list_in(v) is not None for v in others
    )
    if is_numeric and not doubtful:
        return marks
    # A dash is a label where it has its opposite.
    doubtful |= {c for c in marks if is_numeric or (short[c] == "-" and "+" not in short.values())}
    if task.kind in KINDS and KINDS[task.kind].is_written:
        return set()
    unsettled = {code for code in marks if short[code] in NOT_AVAILABLE} | doubtful
    if unsettled and not task.declared:
        found = tuple(dict.fromkeys(str(values[code]).strip() for code in sorted(unsettled)))
        cause = Message(
            "label_or_missing", "{mark!r} may be a label, or may mean no answer.", mark=found[0]
        )
        choices = [
            Choice(Message("missing", "It means no answer:"), {"missing": found}),
            Choice(Message("label", "It is a label:"), {"missing": ()}),
        ]
        raise located.error_at_value(cause, min(unsettled), choices)
    return unsettled


class Resolved(NamedTuple):
    answers: Answers
    duplicate: int = 0
    replaced: int = 0
    notices: tuple[Notice, ...] = ()


def resolve_repeats(located: LocatedAnswers) -> Resolved:
    """Drop each row that the next one only repeats, and mark the other early ones as history."""
    answers = located.answers
    keys = answer_keys(answers)
    if (keys[1:] > keys[:-1]).all() or np.diff(np.sort(keys)).all():
        return Resolved(answers)
    if _has_row_per_label(located):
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
        notice = Notice(
            "duplicates",
            "{place}{answers} counted once; this is the first.",
            place=located.place(later[same].min()),
            answers=counted(duplicates, "duplicate answer"),
        )
        notices.append(notice)
    if changes:
        notice = Notice(
            "replaced",
            "{place}{answers} replaced an earlier one by the same annotator to the same item; "
            "this is the first. The later one counts, and the earlier is history.",
            place=located.place(later[~same].min()),
            answers=counted(changes, "answer"),
        )
        notices.append(notice)
        answers = replace(answers, replaced=replaced)
    return Resolved(answers.where(~duplicate), duplicates, changes, tuple(notices))


def _has_row_per_label(located: LocatedAnswers) -> bool:
    """Several labels are allowed, yet no cell of the one table has more than one."""
    kind = kind_named(located.answers.task.kind)
    if Form.LABELS not in kind.forms or located.verbatim or located.file is not None:
        return False
    return all(len(list(kind.labels_in(value))) < 2 for value in located.answers.values)


def _gathered(answers: Answers, keys: IntArray) -> Resolved:
    kind = kind_named(answers.task.kind)
    _, first, place = np.unique(keys, return_index=True, return_inverse=True)
    labels: list[list[str]] = [[] for _ in first]
    for owner, code in zip(place.tolist(), answers.value.tolist(), strict=True):
        labels[owner] += () if code == SKIPPED else kind.labels_in(answers.values[code])
    own = answers.where(first)
    codes = np.where(own.value == SKIPPED, SKIPPED, np.arange(len(first)))
    whole = replace(own, value=codes).with_values([kind.coerce(own.task, each) for each in labels])
    notice = Notice(
        "rows_gathered",
        "{rows:,} rows of one label each make {answers}.",
        rows=len(answers),
        answers=counted(len(whole), "answer"),
    )
    return Resolved(whole, notices=(notice,))


def resolve_gold(located: LocatedAnswers) -> Resolved:
    """An item may repeat its gold value, as a long table does. Only texts may have several."""
    answers = located.answers
    pairs = answers.item.astype(np.int64) * (len(answers.values) + 1) + answers.value + 1
    located = located.where(_is_first(pairs))
    again = np.flatnonzero(~_is_first(located.answers.item))
    if len(again) and not kind_named(answers.task.kind).is_written:
        id = answers.items.ids[located.answers.item[again[0]]]
        cause = Message(
            "two_gold_values", "The item {id!r} came before with another gold value.", id=id
        )
        raise located.error_at_row(cause, again[0])
    return Resolved(located.answers, duplicate=len(answers) - len(located.answers))


def _is_first(keys: IntArray) -> BoolArray:
    first = np.zeros(len(keys), dtype=bool)
    first[np.unique(keys, return_index=True)[1]] = True
    return first
