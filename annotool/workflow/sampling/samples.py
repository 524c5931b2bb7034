"""A project's samples."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Unpack

from annotool.model.items import Items
from annotool.model.sample import Sample
from annotool.model.selection import Selection
from annotool.reports.blocks import Cell, Section, Table
from annotool.reports.result import Result
from annotool.storage import operations, samples
from annotool.storage.database import Database
from annotool.workflow.locations import OpenProject
from annotool.workflow.sampling import keeping
from annotool.workflow.sampling.request import DrawKeywords, sample
from annotool.workflow.sampling.result import SampleResult, chances_text, design_text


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
        return [Section("Samples", [self.table()])]


def _row(sample: Sample) -> list[str | int | Cell]:
    members = Selection(f"The sample {sample.name}", sample.items)
    return [
        sample.name,
        Cell(len(sample.items), members),
        sample.population,
        sample.source,
        design_text(sample.design),
        chances_text(sample.probabilities),
    ]


class Samples:
    """Draw samples of a project's items, and look up the stored samples."""

    def __init__(self, database: Database) -> None:
        self._database = database

    @property
    def names(self) -> list[str]:
        """The names of the stored samples."""
        with self._database.read() as tx:
            return samples.names(tx)

    def get(self, name: str) -> Sample:
        """The sample called `name`."""
        with self._database.read() as tx:
            return samples.read(tx, name)

    def all(self) -> list[Sample]:
        """All stored samples."""
        with self._database.read() as tx:
            return samples.read_all(tx)

    def overview(self) -> SampleList:
        """List the stored samples as a table that can be printed."""
        return SampleList(self.all())

    def draw(self, n: int, method: str = "random", **options: Unpack[DrawKeywords]) -> SampleResult:
        """Draw `n` items and store the sample. `method` and `options` are those of `sample`."""
        return sample(OpenProject(self._database), n, method, **options)

    def preview(
        self, n: int, method: str = "random", **options: Unpack[DrawKeywords]
    ) -> SampleResult:
        """Draw `n` items and store nothing. `method` and `options` are those of `sample`."""
        return sample(OpenProject(self._database), n, method, keep=False, **options)

    def keep(
        self,
        result: SampleResult,
        name: str | None = None,
        *,
        new_items: Items | None = None,
        force: bool = False,
    ) -> SampleResult:
        """Store a sample that `preview` drew.

        Args:
            result: The sample.
            name: Its name. Without a name, two identical samples are stored only once.
            new_items: The drawn items, if they come from outside the project. They are added to it.
            force: Replace a sample with the same name.
        """
        return keeping.keep_sample(self._database, result, name, new_items, force=force)

    def remove(self, name: str) -> None:
        """Remove the sample `name`. Its items and their answers stay in the project."""
        with operations.record(self._database, "sample", f"Removed the sample {name!r}") as tx:
            samples.remove(tx, name)

    def free_name(self) -> str:
        """The next unused default name, such as "sample-2"."""
        with self._database.read() as tx:
            return keeping.free_name(tx)
