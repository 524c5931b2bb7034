"""From values as they were written to values of a kind, by import's rules and the other side's."""

import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

import numpy as np

from annotool.formats.cell_parsing import NOT_A_NUMBER, number_in
from annotool.formats.normalize import normalize, task_with_kind
from annotool.formats.options import ReadOptions
from annotool.formats.predictions.base import BLANK, Predictions, entries_in
from annotool.formats.raw_answers import LocatedAnswers
from annotool.formats.spelling import spelling_key, spelling_notice
from annotool.kinds import CATEGORY, KINDS, MULTILABEL, RATING, SPANS, TEXT, Form, Kind
from annotool.kinds.multilabel import SEPARATOR
from annotool.kinds.scoring import Outputs, Scores, Sentences
from annotool.model.answers import Answers, code_values
from annotool.model.arrays import MISSING
from annotool.model.defaults import TASK_NAME
from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.task import Label, Task
from annotool.stats.spans.tags import split_tag, standard_tags
from annotool.stats.text.tokens import coded

_VALUES_TO_RECOGNISE = 200
_MAX_LABEL_LENGTH = 40
_MAX_LABELS_AS_COLUMNS = 10_000
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff]")
_TEXT_COLUMNS = ("text", "transcript", "transcription", "translation", "summary", "references")
_TRUTHS = {"1": True, "true": True, "0": False, "false": False}


def recognise_kind(
    gold: Predictions,
    systems: Sequence[Predictions],
    possible: Sequence[Kind],
    options: ReadOptions,
) -> Kind:
    """The likeliest of the `possible` kinds."""
    if stated := next((side.kind for side in (gold, *systems) if side.kind), None):
        # Grades of documents can also be scored one by one, as ratings.
        as_ratings = Form.NUMBER in stated.forms and stated not in possible and RATING in possible
        return RATING if as_ratings else stated
    if len(possible) == 1:
        return possible[0]
    likely = _likely_kinds(gold, systems, options)
    return next((kind for kind in (*likely, *possible) if kind in possible), likely[0])


def _likely_kinds(
    gold: Predictions, systems: Sequence[Predictions], options: ReadOptions
) -> list[Kind]:
    """What import makes of the gold, unless the systems or the file's layout show more."""
    wanted, said = _sample(gold), [value for side in systems for value in _sample(side)]
    is_plain = gold.format in ("lines", "kaldi")
    if not is_plain and any(entries_in(value) is not None for value in chain(wanted, said)):
        return _kinds_of_lists(wanted, said, _equally_long(gold, systems[0]))
    if gold.outputs.numeric:
        return [RATING]
    numbers = [_number(value) for value in wanted if not _is_mark(value)]
    are_words = None in numbers or not wanted
    is_text = are_words and _are_texts(gold, wanted or said, said)
    if is_text and (is_plain or gold.verbatim or gold.column in _TEXT_COLUMNS):
        return [TEXT]
    imported = KINDS[task_with_kind(_located(gold, Task(TASK_NAME, "")), options).kind]
    if imported is not CATEGORY and not (gold.verbatim and are_words):
        return [imported]
    if not are_words:
        return [RATING] if _are_ratings(set(numbers), said) else [CATEGORY, RATING]
    if is_text:
        return [TEXT]
    # One file's labels may happen to come one at a time.
    several = any(SEPARATOR in str(value) for value in chain(wanted if gold.verbatim else (), said))
    return [MULTILABEL] if several else [CATEGORY]


def _sample(side: Predictions) -> list[Any]:
    filled = (value for value in side.outputs.values if not _is_blank(value))
    return list(islice(filled, _VALUES_TO_RECOGNISE))


def _is_blank(value: Any) -> bool:
    return isinstance(value, str) and not value.strip()


def _is_mark(value: Any) -> bool:
    """Whether it is one of the usual marks for "no number", such as NA."""
    return isinstance(value, str) and value.strip().casefold() in NOT_A_NUMBER


def _number(raw: Any) -> float | None:
    """A number as people type it or as programs write it, True and 1e-300 included."""
    if (typed := number_in(raw)) is not None:
        return typed
    with suppress(TypeError, ValueError, OverflowError):
        return float(raw) if np.isfinite(float(raw)) else None
    return None


def _have_fractions(numbers: Iterable[float | None]) -> bool:
    return any(number is not None and number % 1 > 0 for number in numbers)


def _are_ratings(gold: set[Any], said: list[Any]) -> bool:
    """Fractions mean ratings, unless they are a system's scores for a gold of yes and no."""
    is_binary = gold <= {0, 1} or gold == {-1, 1}
    return _have_fractions(gold) or (_have_fractions(map(_number, said)) and not is_binary)


def _equally_long(gold: Predictions, system: Predictions) -> bool:
    """Whether the first items have lists of one length on both sides."""
    rows = range(min(len(gold), len(system), _VALUES_TO_RECOGNISE))
    lists = ((entries_in(gold.outputs[row]), entries_in(system.outputs[row])) for row in rows)
    return all(len(a or ()) == len(b or ()) for a, b in lists)


def _kinds_of_lists(wanted: list[Any], said: list[Any], equally_long: bool) -> list[Kind]:
    """Lists may be references, spans, one tag per token, or sets of labels."""
    are_strings = all(isinstance(value, str) and entries_in(value) is None for value in said)
    if are_strings and any(len(value.split()) > 1 for value in said):
        return [TEXT, MULTILABEL]
    lists = [entries for value in chain(wanted, said) if (entries := entries_in(value))]
    entries = list(chain.from_iterable(lists))
    held = set(map(type, entries))
    if any(issubclass(one, list | tuple | dict) for one in held):
        return [SPANS]
    if not all(issubclass(one, str) for one in held):
        return [MULTILABEL]
    prefixed = any(split_tag(tag)[1] != tag for tag in standard_tags(list(set(entries))))
    repeats = any(len(set(entries)) < len(entries) for entries in lists)
    in_sequence = equally_long and any(isinstance(v, list) and v != sorted(v) for v in wanted)
    return [SPANS, MULTILABEL] if prefixed or repeats or in_sequence else [MULTILABEL, SPANS]


def _are_texts(gold: Predictions, wanted: list[Any], said: list[Any]) -> bool:
    """Labels are short and come again on both sides; texts have several words and seldom do."""
    if not wanted or not all(isinstance(value, str) for value in wanted):
        return False
    if gold.column in _TEXT_COLUMNS:
        return True
    texts = {str(value).strip() for value in chain(wanted, said)}
    distinct = set(gold.outputs.values)
    shared = 2 * sum(value in distinct for value in said) >= len(said)
    if 2 * len(distinct) <= len(gold) and shared and gold.format != "lines":
        return any(len(text) > 3 * _MAX_LABEL_LENGTH for text in texts)
    words = max(map(_words_in, texts))
    if words > 3 or any(len(text) > _MAX_LABEL_LENGTH for text in texts):
        return True
    named_labels = gold.column in ("label", "class", "category")
    phrases = len(distinct) == len(gold) and min(map(_words_in, texts)) == 2
    unlike_labels = phrases or not set(said) <= set(wanted)
    return not named_labels and (words == 3 or (words == 2 and unlike_labels))


def _words_in(text: str) -> int:
    """Roughly. Chinese and Japanese have no spaces, and about two characters to a word."""
    return max(len(text.split()), len(_UNSPACED.findall(text)) // 2)


def labels_written(gold: Predictions) -> list[str]:
    """What may be labels in a gold whose kind is not yet known, in order."""
    outputs = gold.outputs
    values = outputs.values
    if gold.labels or outputs.columnar or outputs.numeric or len(values) > _MAX_LABELS_AS_COLUMNS:
        return list(gold.labels)
    if all(isinstance(value, int | float) for value in values):
        return [f"{v:g}" if isinstance(v, float) else str(v) for v in sorted(values)]
    parts = (entries_in(value) or re.split(r"\s*[|;]\s*", str(value)) for value in values)
    return sorted({str(label) for labels in parts for label in labels} - {BLANK})


def with_tags_split(rows: Predictions, *, by_token: bool) -> Predictions:
    """A table's cell may hold a sentence's tags, as "B-PER O" does, or one token's.

    Rows of single tags do not say where sentences end, so only a measure `by_token` can use them.
    """
    cells = rows.outputs.values
    if rows.lines is None or not isinstance(cells, list):
        return rows
    if not all(isinstance(cell, str) and not cell.startswith(("[", "{")) for cell in cells):
        return rows
    sentences = [cell.split() for cell in cells]
    if not by_token and all(len(tags) < 2 for tags in sentences):
        return rows
    return replace(rows, outputs=replace(rows.outputs, values=sentences))


def normalized_system(
    system: Predictions, task: Task, kind: Kind, labels: Sequence[str], options: ReadOptions
) -> Predictions:
    """A system's values, with the gold's spelling of each of its `labels`. It may give others."""
    if system.outputs.columnar and system.kind not in (None, kind):
        raise system.error(
            "wrong_kind", "It is no output for a task of the kind {kind}.", kind=kind.name
        )
    if kind.forms == (Form.LABEL,):
        system = _as_scores(system, labels)
    if options.missing is None and kind.uses_labels and not system.verbatim:
        # The gold has settled whether NA is a label.
        marks = () if system.format == "run" else NOT_A_NUMBER - set(map(spelling_key, labels))
        options = replace(options, missing=tuple(marks))
    known = () if system.verbatim and Form.NUMBER not in kind.forms else labels
    spellings = Task(task.name, kind.name, tuple(map(Label, known)))
    system = normalized(system, task, kind, replace(options, labels=None), spellings)
    return _with_truth_values(system, kind, labels)


def normalized(
    rows: Predictions, task: Task, kind: Kind, options: ReadOptions, known: Task | None = None
) -> Predictions:
    """Every value as the kind's scoring takes it. `known` has the labels, if `task` has not."""
    outputs, scoring = rows.outputs, kind.scoring
    if scoring.takes(outputs):
        return rows
    if Form.TAGS in kind.forms and not kind.is_tag_per_token and (tagged := _as_sentences(rows)):
        return tagged

    if not kind.uses_labels:
        return _with_texts(rows, partial(scoring.coerce, task), options)

    def coerce(raw: Any) -> Any:
        may_be_number = Form.NUMBER in kind.forms and isinstance(raw, str)
        number = _number(raw) if may_be_number and raw not in task.label_names else None
        return scoring.coerce(task, raw if number is None else number)

    # Scoring checks the labels itself, since a rating may lie between the steps of its scale.
    located = _located(rows, replace(known or task, kind=kind.name, declared=False))
    if options.missing is None and task.declared and not rows.verbatim:
        unlisted = NOT_A_NUMBER - set(map(spelling_key, task.label_names))
        options = replace(options, missing=tuple(unlisted))
    try:
        located, notices = normalize(located, replace(options, labels=None), coerce=coerce)
    except InputError as error:
        raise error if rows.lines is not None else _at_position(error, rows) from None
    values, value = located.answers.values, located.answers.value
    if len(value) < len(rows):
        # What import counts as no answer is a row all the same.
        if scoring.blank is not None and scoring.blank not in values:
            values = [*values, scoring.blank]
        value = np.full(
            len(rows), MISSING if scoring.blank is None else values.index(scoring.blank)
        )
        value[located.answers.item] = located.answers.value
    outputs = Outputs(values, value.astype(np.int64, copy=False), outputs.scores)
    return replace(rows, outputs=outputs, notices=[*rows.notices, *notices])


def _located(rows: Predictions, task: Task) -> LocatedAnswers:
    """The rows that are not blank, as one annotator's answers. Each row is an item of its own."""
    outputs, numbers = rows.outputs, np.arange(len(rows) + 1, dtype=np.int32)
    values = outputs.values.tolist() if outputs.numeric else outputs.values
    annotator = np.broadcast_to(np.int32(0), len(rows))
    items = Items.numbered(len(rows))
    answers = Answers(task, items, [rows.source], values, numbers[:-1], annotator, outputs.value)
    lines = numbers[1:] if rows.lines is None else rows.lines
    located = LocatedAnswers(answers, rows.verbatim, [rows.source], line=lines)
    return located.without_values(code for code, value in enumerate(values) if _is_blank(value))


def _at_position(error: InputError, rows: Predictions) -> InputError:
    """A sequence has positions from 0 where a file has lines."""
    if error.line is None:
        return error
    return InputError(
        error.code,
        "At position {position}: {cause}",
        position=error.line - 1,
        cause=error.cause,
        file=rows.source,
        choices=error.choices,
    )


def _with_texts(
    rows: Predictions, coerce: Callable[[Any], Any], options: ReadOptions
) -> Predictions:
    """Texts are kept exactly, and an empty one is an answer."""
    values = rows.outputs.values
    if marks := set(map(spelling_key, options.missing or ())):
        values = [BLANK if spelling_key(str(value)) in marks else value for value in values]
    texts: list[Any] = []
    try:
        texts.extend(map(coerce, values))
    except InputError as error:
        row = int(np.argmax(rows.outputs.value == len(texts)))
        line = row + 1 if rows.lines is None else int(rows.lines[row])
        placed = InputError(error.cause, file=rows.source, line=line)
        raise _at_position(placed, rows) if rows.lines is None else placed from None
    return replace(rows, outputs=replace(rows.outputs, values=texts))


def _as_scores(system: Predictions, gold_labels: Sequence[str]) -> Predictions:
    """Numbers with fractions where the gold has none are scores, and no labels."""
    outputs = system.outputs
    numbers = outputs.values
    if not outputs.numeric:
        numbers = [np.nan if _is_blank(v) or _is_mark(v) else _number(v) for v in numbers]
        if None in numbers or not _have_fractions(numbers):
            return system
    if outputs.scores or _have_fractions(map(_number, gold_labels)):
        return system
    column = np.append(numbers, np.nan)[outputs.value, np.newaxis]
    return replace(system, outputs=Outputs((), np.full(len(column), MISSING), Scores(None, column)))


def _with_truth_values(system: Predictions, kind: Kind, known: Sequence[str]) -> Predictions:
    """True and false, where the gold writes them as 1 and 0 or the other way round."""
    gold = {_TRUTHS.get(label.lower()): label for label in known}
    if len(known) != 2 or set(gold) != {True, False}:
        return system
    outputs = system.outputs
    names = {
        label: gold.get(_TRUTHS.get(label.lower()), label) for label in labels_used(outputs, kind)
    }
    if all(spelling == name for spelling, name in names.items()):
        return system
    values = [kind.relabel(value, names) for value in outputs.values]
    notices = [*system.notices, *filter(None, [spelling_notice(names)])]
    return replace(system, outputs=outputs.recoded(*code_values(values)), notices=notices)


def labels_used(outputs: Outputs, kind: Kind) -> list[str]:
    """The labels in normalized outputs."""
    if outputs.columnar or outputs.numeric or not kind.uses_labels:
        return []
    return kind.labels_among(outputs.values)


def _as_sentences(rows: Predictions) -> Predictions | None:
    """Lists of tags are sentences, and one flat list of tags is a single sentence."""
    outputs = rows.outputs
    lists, value = outputs.values, outputs.value
    if (first := next(filter(None, map(entries_in, lists)), None)) is None:
        if rows.unit != "value" or not all(isinstance(tag, str) for tag in outputs.cells()):
            return None
        rows = replace(rows, items=Items.numbered(1), has_ids=False)
        lists, value = [outputs.cells()], np.arange(1)
    elif not isinstance(first[0], str):
        return None
    elif set(map(type, lists)) != {list}:
        lists = list(map(entries_in, lists))
        value = np.where(np.array([row is None for row in lists] + [True])[value], MISSING, value)
    try:
        tags = coded([row or () for row in lists])
    except TypeError:
        tags = None
    if tags is None or not all(isinstance(tag, str) for tag in tags.vocabulary):
        raise rows.error("bad_tag", "Every tag has to be a string.")
    tags = replace(tags, vocabulary=standard_tags(tags.vocabulary))
    return replace(rows, outputs=Outputs(Sentences(tags), value), unit="sentence")
