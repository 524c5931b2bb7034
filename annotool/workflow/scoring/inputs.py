"""Reading the gold and the systems of one comparison, each in the light of the other."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter, methodcaller
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from annotool.formats.applicability import options_of, refuse_inapplicable
from annotool.formats.predictions.base import Predictions, Side, SideOptions
from annotool.formats.predictions.normalizing import (
    labels_used,
    labels_written,
    normalized,
    normalized_system,
    recognise_kind,
    with_tags_split,
)
from annotool.formats.predictions.reading import read_predictions
from annotool.kinds import KINDS, Form, Kind, kind_named
from annotool.kinds.scoring import Outputs
from annotool.model.defaults import TASK_NAME
from annotool.model.errors import InputError
from annotool.model.messages import listed
from annotool.model.progress import Progress
from annotool.model.task import Label, Task
from annotool.workflow.scoring.joining import joined, with_unlisted
from annotool.workflow.scoring.reference import Reference, together, without_repeats

_OF_PREFERENCES = ("candidate_columns", "system_names", "winners")
_OF_EXPORTS = ("task", "empty_lists", "annotator_names", "annotator_column", "label_columns")


@dataclass(frozen=True)
class Sides:
    kind: Kind
    reference: Reference
    systems: Sequence[Predictions]


@dataclass(frozen=True)
class Inputs:
    """What the caller gave. Each method reads it all, so that other options can be tried."""

    systems: Sequence[Any]
    # Further texts that are right, in files like the gold's.
    references: Sequence[Any]
    # Those asked for by name, which rule out the kinds that lack them.
    measures: Sequence[str]
    split: str | None
    progress: Progress

    def against_file(self, gold: Any, options: SideOptions) -> Sides:
        """With no system, the gold's file holds a system's outputs too."""
        possible = [kind_named(options.kind)] if options.kind else self._kinds_with_measures()
        side = Side(
            options,
            is_gold=True,
            kind=possible[0] if len(possible) == 1 else None,
            combined=not self.systems,
            named_twice=any(_same_file(gold, system) for system in self.systems),
        )
        wanted = self._read(gold, "the gold", side)
        seen = () if side.kind and side.kind.is_written else labels_written(wanted)
        side = replace(side, gold=wanted, labels=options.labels or seen)
        said = self._read_systems(self.systems or [gold], side)
        kind = possible[0] if options.kind else recognise_kind(wanted, said, possible, options)
        _refuse_unused(options, kind, wanted, said)
        if Form.TAGS in kind.forms:
            by_token = [name.lower() for name in self.measures] == ["token_accuracy"]
            wanted, *said = (with_tags_split(rows, by_token=by_token) for rows in (wanted, *said))
        labels = options.labels or wanted.labels
        task = Task(TASK_NAME, kind.name, tuple(map(Label, labels)), declared=bool(labels))
        wanted = normalized(wanted, task, kind, options)
        _refuse_strays(wanted, used := labels_used(wanted.outputs, kind), task)
        said = [normalized_system(rows, task, kind, labels or used, options) for rows in said]
        reference = Reference.of(with_unlisted(without_repeats(wanted, kind), said), task)
        reference = reference.within(self.split)
        return Sides(kind, self._with_references(reference, kind, options), said)

    def against_version(self, reference: Reference, options: SideOptions) -> Sides:
        task, own = reference.task, kind_named(reference.task.kind)
        kind = kind_named(options.kind or task.kind)
        if type(kind.scoring) not in map(type, (own.scoring, own.scoring.for_votes)):
            raise InputError(
                "wrong_kind",
                "The task {task!r} is of the kind {own}, not {kind}.",
                task=task.name,
                own=own.name,
                kind=kind.name,
            )
        labels = task.label_names
        side = Side(options, is_gold=False, kind=kind, gold=reference.rows, labels=labels)
        side = replace(side, task_column=task.column)
        said = self._read_systems(self.systems, side)
        _refuse_unused(options, kind, reference.rows, said)
        said = [normalized_system(rows, task, kind, labels, options) for rows in said]
        return Sides(kind, self._with_references(reference, kind, options), said)

    def _kinds_with_measures(self) -> list[Kind]:
        kinds = KINDS.values()
        return [kind for kind in kinds if all(map(kind.scoring.measure_named, self.measures))]

    def _with_references(self, reference: Reference, kind: Kind, options: SideOptions) -> Reference:
        if not self.references:
            return reference
        if not kind.scoring.several_references:
            raise InputError(
                "references_not_used", "Only written answers can have further references."
            )
        side = Side(replace(options, gold_column=None), True, kind, reference.rows)
        further = []
        for number, data in enumerate(self.references, 2):
            rows = self._read(data, f"reference {number}", side)
            rows = normalized(rows, reference.task, kind, options)
            further.append(joined(reference, rows, kind).outputs.cells())
        first = reference.rows.outputs
        texts = [together(own, kind) for own in zip(first.cells(), *further, strict=True)]
        outputs = Outputs(texts, np.where(first.answered, np.arange(len(texts)), first.value))
        return replace(reference, rows=replace(reference.rows, outputs=outputs))

    def _read_systems(self, systems: Sequence[Any], side: Side) -> list[Predictions]:
        side, names = replace(side, is_gold=False), names_of(systems)
        return [self._read(data, name, side) for data, name in zip(systems, names, strict=True)]

    def _read(self, data: Any, name: str, side: Side) -> Predictions:
        self.progress(f"Reading {name}")
        return data if isinstance(data, Predictions) else read_predictions(data, name, side)


def _same_file(gold: Any, system: Any) -> bool:
    are_paths = isinstance(gold, str | PathLike) and isinstance(system, str | PathLike)
    return are_paths and Path(gold) == Path(system)


def _refuse_unused(
    options: SideOptions, kind: Kind, gold: Predictions, systems: Sequence[Predictions]
) -> None:
    """An option has to apply to at least one side."""

    def have_columns(sides: Sequence[Predictions]) -> bool:
        return any(rows.understood or rows.format == "run" for rows in sides)

    formats = {rows.format for rows in (gold, *systems)}
    applicable = {"kind", "missing", *options_of(formats)}
    conditions = {
        "task": gold.format == "project",
        "labels": gold.format != "project" and kind.uses_labels,
        "label_separator": Form.LABELS in kind.forms,
        "label_columns": len(options.label_columns or ()) == 1 and have_columns([gold, *systems]),
        **dict.fromkeys(_OF_PREFERENCES, kind.ranks_candidates),
        "gold_column": have_columns([gold]),
        "system_column": have_columns(systems),
    }
    applicable |= {name for name, holds in conditions.items() if holds}
    if "export" in formats:
        applicable |= {*_OF_EXPORTS, *options_of(["csv"])}
    if "run" in formats:
        # A kept run was read from a file once, with options that the caller may still be giving.
        applicable |= options_of(["csv", "xlsx"])
    sources = dict.fromkeys(rows.source for rows in (gold, *systems))
    refuse_inapplicable(options, applicable, f"scoring {listed(sources, 3)}")


def _refuse_strays(gold: Predictions, used: Sequence[str], task: Task) -> None:
    """Declared labels are all that the gold may have."""
    if task.declared and (strays := [label for label in used if label not in task.label_names]):
        raise gold.error(
            "unknown_label",
            "{strays} is none of the labels {labels}.",
            strays=listed(strays, 3),
            labels=listed(task.label_names),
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
