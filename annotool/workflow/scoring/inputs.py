"""From what a file says to values of the task's kind, in one spelling."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from operator import attrgetter, methodcaller
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from annotool.formats.cell_parsing import NOT_AVAILABLE
from annotool.formats.options import ReadOptions
from annotool.formats.predictions.base import BLANK, Predictions, Request
from annotool.formats.predictions.reading import read_listing
from annotool.formats.predictions.recognition import (
    entries_in,
    finite_number,
    kinds_with,
    recognise_kind,
)
from annotool.formats.spelling import spelling_key, spelling_notice, unify
from annotool.kinds import Form, Kind, kind_named
from annotool.kinds.multilabel import SEPARATOR
from annotool.kinds.scoring import MISSING, Outputs, Scores, Sentences
from annotool.model.answers import code_values
from annotool.model.defaults import TASK_NAME
from annotool.model.errors import InputError
from annotool.model.messages import Notice, counted
from annotool.model.progress import Progress
from annotool.model.task import Label, Task
from annotool.stats.text.tokens import coded
from annotool.workflow.scoring.joining import joined, labels_used, with_unlisted
from annotool.workflow.scoring.reference import Reference, refuse_strays, together, without_repeats

_MOST_LABELS_AS_COLUMNS = 10_000
_TRUTHS = {"1": True, "true": True, "0": False, "false": False}


def labels_written(listing: Predictions) -> list[str]:
    """What may be labels in a listing whose kind is not yet known, in order."""
    values = listing.outputs.values
    if (
        listing.labels
        or listing.outputs.columnar
        or listing.outputs.numeric
        or len(values) > _MOST_LABELS_AS_COLUMNS
    ):
        return list(listing.labels)
    if all(isinstance(value, int | float) for value in values):
        return [
            f"{value:g}" if isinstance(value, float) else str(value) for value in sorted(values)
        ]
    parts = (entries_in(value) or str(value).split(SEPARATOR) for value in values)
    return sorted({str(label) for labels in parts for label in labels} - {BLANK})


def without_gaps(listing: Predictions, missing: Sequence[str] | None) -> Predictions:
    """With no value for the cells that mean none: those named, or else NA among numbers."""
    values = listing.outputs.values
    if not isinstance(values, list) or (missing is None and (listing.verbatim or listing.kind)):
        return listing
    words = set(NOT_AVAILABLE if missing is None else map(spelling_key, missing))
    gaps = [isinstance(value, str) and value.strip().casefold() in words for value in values]
    if not any(gaps):
        return listing
    rest = [value for value, gap in zip(values, gaps, strict=True) if not gap and value != BLANK]
    if missing is None and (not rest or None in map(finite_number, rest)):
        return listing
    cells = [BLANK if gap else value for value, gap in zip(values, gaps, strict=True)]
    count = int(np.append(gaps, False)[listing.outputs.value].sum())
    message = f"{listing.source}: NA among numbers was read as no value, {counted(count, 'time')}."
    notices = [*listing.notices, *[Notice("missing_values", message)] * (missing is None)]
    return replace(listing, outputs=replace(listing.outputs, values=cells), notices=notices)


def as_scores(listing: Predictions, gold_labels: Sequence[str]) -> Predictions:
    """Numbers with fractions where the gold has none are scores, and no labels."""
    outputs = listing.outputs
    numbers = outputs.values
    if not outputs.numeric:
        numbers = [np.nan if value == BLANK else finite_number(value) for value in numbers]
        if None in numbers or not _fractional(numbers):
            return listing
    if outputs.scores or _fractional(map(finite_number, gold_labels)):
        return listing
    column = np.append(numbers, np.nan)[outputs.value, np.newaxis]
    return replace(
        listing, outputs=Outputs((), np.full(len(column), MISSING), Scores(None, column))
    )


def with_tags_split(sides: Sequence[Predictions], by_token: bool) -> list[Predictions]:
    """A table's cell may hold a sentence's tags, as "B-PER O" does, or one token's.

    Rows of single tags do not say where sentences end, so only a measure `by_token` can use them.
    """

    def split(side: Predictions) -> Predictions:
        cells = side.outputs.values
        if side.lines is None or not isinstance(cells, list):
            return side
        if not all(isinstance(cell, str) and not cell.startswith(("[", "{")) for cell in cells):
            return side
        sentences = [cell.split() for cell in cells]
        if not by_token and all(len(tags) < 2 for tags in sentences):
            return side
        return replace(side, outputs=replace(side.outputs, values=sentences))

    return list(map(split, sides))


def coerced(listing: Predictions, task: Task, kind: Kind) -> Predictions:
    """Every value as the kind's scoring takes it. A bad one is refused with its line."""
    outputs, scoring = listing.outputs, kind.scoring
    if scoring.takes(outputs):
        return listing
    if Form.TAGS in kind.forms and (tagged := _as_sentences(listing)):
        return tagged
    values: list[Any] = []
    try:
        for raw in outputs.values:
            if isinstance(raw, str) and kind.uses_labels:
                raw = raw if raw.strip() else BLANK
                number = (
                    finite_number(raw)
                    if Form.NUMBER in kind.forms and raw not in task.label_names
                    else None
                )
                raw = raw if number is None else number
            blank = isinstance(raw, str) and raw == BLANK
            values.append(scoring.blank if blank else scoring.coerce(task, raw))
    except InputError as error:
        row = int(np.argmax(outputs.value == len(values)))
        place = "" if listing.lines is not None else f"At position {row}: "
        raise listing.error(place + str(error.cause), row) from None
    if not kind.uses_labels:
        return replace(listing, outputs=replace(outputs, values=values))
    return replace(listing, outputs=outputs.recoded(*code_values(values)))


def respelled(listing: Predictions, kind: Kind, known: Sequence[str]) -> Predictions:
    """With the `known` spelling of each label, or else the file's commonest."""
    outputs = listing.outputs
    if not (labels := labels_used(outputs, kind)):
        return listing
    if kind.forms[0] is Form.LABEL and not listing.verbatim:
        uses = np.bincount(outputs.value + 1, minlength=len(outputs.values) + 1)[1:]
        commonest = (outputs.values[code] for code in np.argsort(-uses, kind="stable"))
        labels = [value for value in commonest if isinstance(value, str)]
    names = dict(zip(labels, labels, strict=True)) if listing.verbatim else unify(labels, known)
    names |= _truth_values(labels, known)
    if all(spelling == name for spelling, name in names.items()):
        return listing
    values = [kind.relabel(value, names) for value in outputs.values]
    notices = [*listing.notices, *filter(None, [spelling_notice(names)])]
    return replace(listing, outputs=outputs.recoded(*code_values(values)), notices=notices)


def _truth_values(labels: Sequence[str], known: Sequence[str]) -> dict[str, str]:
    """True and false, where the gold writes them as 1 and 0 or the other way round."""
    truths = [[_TRUTHS.get(name.lower()) for name in side] for side in (labels, known)]
    if len(known) != 2 or set(truths[1]) != {True, False}:
        return {}
    gold = dict(zip(truths[1], known, strict=True))
    return {
        name: gold[truth] for name, truth in zip(labels, truths[0], strict=True) if truth in gold
    }


def _fractional(numbers: Iterable[float | None]) -> bool:
    return any(number is not None and number % 1 > 0 for number in numbers)


def _as_sentences(listing: Predictions) -> Predictions | None:
    """Lists of tags are sentences, and one flat list of tags is a single sentence."""
    outputs = listing.outputs
    rows, value = outputs.values, outputs.value
    if (first := next(filter(None, map(entries_in, rows)), None)) is None:
        if listing.unit != "value" or not all(isinstance(tag, str) for tag in outputs.cells()):
            return None
        sentence = Sentences(coded([outputs.cells()]))
        return replace(listing, outputs=Outputs.each(sentence), ids=None, unit="sentence")
    if not isinstance(first[0], str):
        return None
    if set(map(type, rows)) != {list}:
        rows = list(map(entries_in, rows))
        value = np.where(np.array([row is None for row in rows] + [True])[value], MISSING, value)
    try:
        tags = coded([row or () for row in rows])
    except TypeError:
        tags = None
    if tags is None or not all(isinstance(tag, str) for tag in tags.vocabulary):
        raise listing.error("Every tag has to be a string.")
    return replace(listing, outputs=Outputs(Sentences(tags), value), unit="sentence")


@dataclass(frozen=True)
class Sides:
    kind: Kind
    reference: Reference
    systems: Sequence[Predictions]


@dataclass(frozen=True)
class Reader:
    options: ReadOptions
    measures: Sequence[str] | None
    gold_column: str | None
    system_column: str | None
    progress: Progress

    def against_file(self, gold: Any, systems: Sequence[Any]) -> Sides:
        """With no system, the gold's file holds a system's outputs too."""
        possible = kinds_with(self.measures)
        named = kind_named(self.options.kind) if self.options.kind else None
        hint = named or (possible[0] if len(possible) == 1 else None)
        request = Request(self.options, True, self.gold_column, hint, combined=not systems)
        if isinstance(gold, str | PathLike):
            twice = any(
                isinstance(one, str | PathLike) and Path(one) == Path(gold) for one in systems
            )
            request = replace(request, named_twice=twice)
        wanted = self._read(gold, "the gold", request)
        labels = self.options.labels or labels_written(wanted)
        request = replace(request, like=wanted.format, labels=labels)
        said = self._systems(systems or [gold], request)
        kind = named or recognise_kind(wanted, said, possible)
        self._refuse_unclear_na(wanted, said, kind)
        if Form.TAGS in kind.forms:
            by_token = [name.lower() for name in self.measures or ()] == ["token_accuracy"]
            wanted, *said = with_tags_split([wanted, *said], by_token)
        labels = self.options.labels or wanted.labels
        task = Task(TASK_NAME, kind.name, tuple(map(Label, labels)), declared=bool(labels))
        wanted = respelled(coerced(wanted, task, kind), kind, labels)
        refuse_strays(wanted, used := labels_used(wanted.outputs, kind), task)
        said = [self._settled(system, task, kind, labels or used) for system in said]
        reference = Reference.of(with_unlisted(without_repeats(wanted, kind), said), task)
        return Sides(kind, reference, said)

    def against_version(self, reference: Reference, systems: Sequence[Any]) -> Sides:
        task, own = reference.task, kind_named(reference.task.kind)
        kind = kind_named(self.options.kind or task.kind)
        if type(kind.scoring) not in map(type, (own.scoring, own.scoring.for_votes)):
            raise InputError(f"The task {task.name!r} is of the kind {own.name}, not {kind.name}.")
        request = Request(self.options, True, kind=kind, labels=task.label_names)
        said = self._systems(systems, replace(request, like="trec" * kind.scoring.by_query))
        return Sides(
            kind, reference, [self._settled(s, task, kind, task.label_names) for s in said]
        )

    def with_references(self, sides: Sides, references: Sequence[Any]) -> Sides:
        """Further texts that are right, from files like the gold's."""
        reference, kind = sides.reference, sides.kind
        if not references:
            return sides
        if not kind.scoring.several_references:
            raise InputError("Only written answers can have further references.")
        request = Request(self.options, True, None, kind, like=reference.rows.format)
        further = []
        for number, other in enumerate(references, 2):
            listing = self._read(other, f"reference {number}", request)
            listing = coerced(listing, reference.task, kind)
            further.append(joined(reference, listing, kind).outputs.cells())
        first = reference.rows.outputs
        rows = [together(texts, kind) for texts in zip(first.cells(), *further, strict=True)]
        outputs = Outputs(rows, np.where(first.answered, np.arange(len(rows)), first.value))
        listing = replace(reference.rows, outputs=outputs)
        return replace(sides, reference=replace(reference, rows=listing))

    def _systems(self, systems: Sequence[Any], request: Request) -> list[Predictions]:
        request = replace(request, is_gold=False, column=self.system_column)
        names = names_of(systems)
        return [self._read(data, name, request) for data, name in zip(systems, names, strict=True)]

    def _read(self, data: Any, name: str, request: Request) -> Predictions:
        self.progress(f"Reading {name}")
        if isinstance(data, Predictions):
            return data
        if isinstance(data, str | PathLike) and (
            Path(data).is_dir() or Path(data).suffix == ".zip"
        ):
            from annotool.formats.predictions.folders import read_folder

            return read_folder(data, request)
        return without_gaps(read_listing(data, name, request), self.options.missing)

    def _settled(
        self, system: Predictions, task: Task, kind: Kind, labels: Sequence[str]
    ) -> Predictions:
        if system.outputs.columnar and system.kind not in (None, kind):
            raise system.error(f"It is no output for a task of the kind {kind.name}.")
        if kind.forms == (Form.LABEL,):
            system = as_scores(system, labels)
        return respelled(coerced(system, task, kind), kind, labels)

    def _refuse_unclear_na(
        self, gold: Predictions, systems: Sequence[Predictions], kind: Kind
    ) -> None:
        """NA among words is a label if a system gives it too, or if an option says so."""
        if gold.verbatim or kind.forms[0] is not Form.LABEL or gold.outputs.columnar:
            return
        if self.options.labels or self.options.missing is not None:
            return
        for code, cell in enumerate(gold.outputs.values):
            if str(cell).lower() in NOT_AVAILABLE and not any(
                cell in s.outputs.values for s in systems
            ):
                raise gold.error(
                    f"{cell!r} may be a label, or mean that the item has none. Say --missing "
                    f"{cell}, or list the labels with --labels.",
                    int(np.argmax(gold.outputs.value == code)),
                )


def names_of(systems: Sequence[Any]) -> list[str]:
    """The shortest names that tell the systems apart."""
    paths = [Path(system) if isinstance(system, str | PathLike) else None for system in systems]
    plain = [s.source if isinstance(s, Predictions) else "system" for s in systems]
    for spelled in (attrgetter("stem"), attrgetter("name"), methodcaller("as_posix")):
        names = [spelled(path) if path else name for path, name in zip(paths, plain, strict=True)]
        files = [name for name, path in zip(names, paths, strict=True) if path]
        if len(set(files)) == len(set(filter(None, paths))):
            break
    return [f"{name} {n}" if names.count(name) > 1 else name for n, name in enumerate(names, 1)]
