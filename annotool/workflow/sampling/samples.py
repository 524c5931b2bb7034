"""A project's samples."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import PurePath
from typing import TYPE_CHECKING, Any

import numpy as np

from annotool.model.errors import InputError
from annotool.model.items import Items
from annotool.model.sample import Sample
from annotool.model.selection import Selection
from annotool.reports.blocks import Cell, Section, Table
from annotool.reports.result import Result
from annotool.storage import samples
from annotool.storage.database import Tx
from annotool.storage.items import add_items
from annotool.workflow.sampling.request import sample
from annotool.workflow.sampling.result import SampleResult, chances_text, design_text

if TYPE_CHECKING:
    from annotool.workflow.project import Project


@dataclass(frozen=True)
class SampleList(Result):
    samples: Sequence[Sample]

    @property
    def title(self) -> str:
        return "Samples"

    def table(self) -> Table:
        columns = ["Name", "Items", "Population", "Source", "Design", "Chance of an item"]
        return Table("", columns, [_row(sample) for sample in self.samples], whole=True)

    def sections(self) -> Sequence[Section]:
        return [Section("Samples", lambda: [self.table()])]

    def to_json(self) -> dict[str, Any]:
        return {
            "samples": [
                {
                    "name": sample.name,
                    "source": sample.source,
                    "population": sample.population,
                    "size": len(sample.items),
                    "design": sample.design.to_json(),
                }
                for sample in self.samples
            ]
        }


def _row(sample: Sample) -> list[str | int | Cell]:
    members = Selection(f"The sample {sample.name}", lambda: sample.items)
    return [
        sample.name,
        Cell(len(sample.items), members),
        sample.population,
        sample.source,
        design_text(sample.design),
        chances_text(sample.probabilities),
    ]


class Samples:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._database = project.database

    @property
    def names(self) -> list[str]:
        with self._database.read() as tx:
            return samples.names(tx)

    def get(self, name: str) -> Sample:
        with self._database.read() as tx:
            return samples.read(tx, name)

    def all(self) -> list[Sample]:
        with self._database.read() as tx:
            return samples.read_all(tx)

    def overview(self) -> SampleList:
        return SampleList(self.all())

    def draw(self, n: int, method: str = "random", **options: Any) -> SampleResult:
        """Draw from the project's items and keep the sample, as `annotool.sample` does."""
        return sample(self._project, n, method, **options)

    def preview(self, n: int, method: str = "random", **options: Any) -> SampleResult:
        """Like `draw`, but nothing is stored until the result is passed to `keep`."""
        return sample(self._project, n, method, keep=False, **options)

    def keep(
        self,
        result: SampleResult,
        name: str | None = None,
        *,
        new_items: Items | None = None,
        force: bool = False,
    ) -> SampleResult:
        """Store a draw from the project's items or, with `new_items`, from somewhere else.

        Without a name, the same draw made twice is stored once.
        """
        if name is not None and not (name := name.strip()):
            raise InputError("A sample needs a name.")
        with self._database.write() as tx:
            indexes = result.indexes if new_items is None else add_items(tx, new_items).indexes
            items, first = np.unique(indexes, return_index=True)
            chances = None if result.probabilities is None else result.probabilities[first]
            # A project travels, and should not tell where files lay on this computer.
            source = result.source if new_items is None else PurePath(result.source).name
            new = Sample("", result.design, source, result.population, items, chances)
            if name is None and (twin := _twin(tx, new)):
                return replace(result, name=twin)
            name = name or _free_name(tx)
            if name in samples.names(tx):
                if not force:
                    raise _taken(name)
                samples.remove(tx, name)
            samples.add(tx, replace(new, name=name))
        return replace(result, name=name)

    def remove(self, name: str) -> None:
        """Its items, and any work on them, stay in the project."""
        with self._database.write() as tx:
            samples.remove(tx, name)

    def free_name(self) -> str:
        with self._database.read() as tx:
            return _free_name(tx)

    def refuse_taken(self, name: str) -> None:
        if name.strip() in self.names:
            raise _taken(name)


def _free_name(tx: Tx) -> str:
    taken = samples.names(tx)
    return next(name for n in count(len(taken) + 1) if (name := f"sample-{n}") not in taken)


def _twin(tx: Tx, new: Sample) -> str | None:
    for old in samples.read_all(tx):
        same_draw = (old.design, old.population) == (new.design, new.population)
        if same_draw and np.array_equal(old.items, new.items):
            return old.name
    return None


def _taken(name: str) -> InputError:
    return InputError(
        f"The project already has a sample called {name!r}. "
        "Choose another name, or replace it with --force."
    )
