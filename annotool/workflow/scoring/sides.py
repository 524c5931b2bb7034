"""Reading the gold and the systems into one kind and one spelling of the labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import attrgetter, methodcaller
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from annotool.formats.evaluation.listing import Listing, Request
from annotool.formats.evaluation.reading import read_listing
from annotool.formats.evaluation.recognition import kinds_with, recognise_kind
from annotool.formats.options import ReadOptions
from annotool.formats.typing_habits import NOT_AVAILABLE
from annotool.kinds import Kind, kind_named
from annotool.kinds.scoring import Outputs
from annotool.model.defaults import TASK_NAME
from annotool.model.errors import InputError
from annotool.model.progress import Progress
from annotool.model.task import Label, Task
from annotool.workflow.scoring import values
from annotool.workflow.scoring.joining import joined, with_unlisted
from annotool.workflow.scoring.standard import Standard, refuse_strays, together, without_repeats


@dataclass(frozen=True)
class Sides:
    kind: Kind
    standard: Standard
    systems: Sequence[Listing]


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
        labels = self.options.labels or values.labels_written(wanted)
        request = replace(request, like=wanted.format, labels=labels)
        said = self._systems(systems or [gold], request)
        kind = named or recognise_kind(wanted, said, possible)
        self._refuse_unclear_na(wanted, said, kind)
        if kind.anchored:
            by_token = [name.lower() for name in self.measures or ()] == ["token_accuracy"]
            wanted, *said = values.with_tags_split([wanted, *said], by_token)
        labels = self.options.labels or wanted.labels
        task = Task(TASK_NAME, kind.name, tuple(map(Label, labels)), declared=bool(labels))
        wanted = values.respelled(values.coerced(wanted, task, kind), kind, labels)
        refuse_strays(wanted, used := values.labels_used(wanted.outputs, kind), task)
        said = [self._settled(system, task, kind, labels or used) for system in said]
        standard = Standard.of(with_unlisted(without_repeats(wanted, kind), said), task)
        return Sides(kind, standard, said)

    def against_version(self, standard: Standard, systems: Sequence[Any]) -> Sides:
        task, own = standard.task, kind_named(standard.task.kind)
        kind = kind_named(self.options.kind or task.kind)
        if type(kind.scoring) not in map(type, (own.scoring, own.scoring.for_votes)):
            raise InputError(f"The task {task.name!r} is of the kind {own.name}, not {kind.name}.")
        request = Request(self.options, True, kind=kind, labels=task.label_names)
        said = self._systems(systems, replace(request, like="trec" * kind.scoring.by_query))
        return Sides(kind, standard, [self._settled(s, task, kind, task.label_names) for s in said])

    def with_references(self, sides: Sides, references: Sequence[Any]) -> Sides:
        """Further texts that are right, from files like the gold's."""
        standard, kind = sides.standard, sides.kind
        if not references:
            return sides
        if not kind.scoring.several_references:
            raise InputError("Only written answers can have further references.")
        request = Request(self.options, True, None, kind, like=standard.listing.format)
        further = []
        for number, reference in enumerate(references, 2):
            listing = self._read(reference, f"reference {number}", request)
            listing = values.coerced(listing, standard.task, kind)
            further.append(joined(standard, listing, kind).outputs.cells())
        first = standard.listing.outputs
        rows = [together(texts, kind) for texts in zip(first.cells(), *further, strict=True)]
        outputs = Outputs(rows, np.where(first.answered, np.arange(len(rows)), first.value))
        listing = replace(standard.listing, outputs=outputs)
        return replace(sides, standard=replace(standard, listing=listing))

    def _systems(self, systems: Sequence[Any], request: Request) -> list[Listing]:
        request = replace(request, is_gold=False, column=self.system_column)
        names = names_of(systems)
        return [self._read(data, name, request) for data, name in zip(systems, names, strict=True)]

    def _read(self, data: Any, name: str, request: Request) -> Listing:
        self.progress(f"Reading {name}")
        if isinstance(data, Listing):
            return data
        if isinstance(data, str | PathLike) and (
            Path(data).is_dir() or Path(data).suffix == ".zip"
        ):
            from annotool.formats.evaluation.folders import read_folder

            return read_folder(data, request)
        return values.without_gaps(read_listing(data, name, request), self.options.missing)

    def _settled(self, system: Listing, task: Task, kind: Kind, labels: Sequence[str]) -> Listing:
        if system.outputs.columnar and system.kind not in (None, kind):
            raise system.error(f"It is no output for a task of the kind {kind.name}.")
        if kind.single and not kind.ordered:
            system = values.as_scores(system, labels)
        return values.respelled(values.coerced(system, task, kind), kind, labels)

    def _refuse_unclear_na(self, gold: Listing, systems: Sequence[Listing], kind: Kind) -> None:
        """NA among words is a label if a system gives it too, or if an option says so."""
        if gold.verbatim or not kind.single or gold.outputs.columnar:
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
    plain = [s.source if isinstance(s, Listing) else "system" for s in systems]
    for spelled in (attrgetter("stem"), attrgetter("name"), methodcaller("as_posix")):
        names = [spelled(path) if path else name for path, name in zip(paths, plain, strict=True)]
        files = [name for name, path in zip(names, paths, strict=True) if path]
        if len(set(files)) == len(set(filter(None, paths))):
            break
    return [f"{name} {n}" if names.count(name) > 1 else name for n, name in enumerate(names, 1)]
